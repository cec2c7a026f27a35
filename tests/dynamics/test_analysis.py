import json
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import special, stats

import airtail
from airtail import copulas
from airtail.dynamics import DynamicsModel, analyse_dynamics
from airtail.dynamics.change import ChangeVerdict, adjusted, select
from airtail.dynamics.coincidence import _counted
from airtail.dynamics.present.chapter import chapter
from airtail.errors import AirtailError, TooLittleData
from airtail.report.figures import render

DAYS = pd.date_range("2019-01-01", periods=1095)
WAVE = np.sin(2 * np.pi * np.arange(len(DAYS)) / 365.25)
QUICK = {"permutations": 19, "jobs": 1}


def planted(seed=0):
    """Lognormal days. PM10 has a correlation of 0.6 with NO2, and one of 0.6 * WAVE with O3."""
    z, other, third = np.random.default_rng(seed).standard_normal((3, len(DAYS)))
    shocks = {
        "PM10": z,
        "NO2": 0.6 * z + 0.8 * other,
        "O3": 0.6 * WAVE * z + np.sqrt(1 - 0.36 * WAVE**2) * third,
    }
    memory = pd.DataFrame(shocks, DAYS).ewm(alpha=0.5, adjust=False).mean()
    return 50 * np.exp(memory.add(0.4 * WAVE, axis=0))


def observed(**stations):
    frames = {
        name: frame.rename_axis(index="time", columns="pollutant").stack() for name, frame in stations.items()
    }
    long = pd.concat(frames, names=["station"]).rename("value").dropna().reset_index()
    return airtail.read(long.assign(unit="ug/m3"))


@pytest.fixture(scope="module")
def result():
    return analyse_dynamics(observed(A=planted()), base="pm10", **QUICK)


def test_planted_dependence_is_found(result):
    steady, moving = (result.pairs.set_index("pair").loc[pair] for pair in ("PM10-NO2", "PM10-O3"))
    z, other = np.random.default_rng(0).standard_normal((2, len(DAYS)))
    assert steady.correlation == pytest.approx(np.corrcoef(z, 0.6 * z + 0.8 * other)[0, 1], abs=0.02)
    assert steady.correlation_high - steady.correlation_low == pytest.approx(4 * 0.64 / 1095**0.5, rel=0.15)
    assert (steady.changing, steady.selected, steady.correlation_rank) == (False, "gaussian", 1)
    assert (moving.changing, moving.selected) == (True, "student-gas")
    assert np.corrcoef(result.paths.query("pair == 'PM10-O3'").correlation, WAVE)[0, 1] > 0.75
    seasons = result.periods.query("pair == 'PM10-O3'").set_index("period").correlation
    assert seasons["Mar-May"] > 0.4 > -0.4 > seasons["Sep-Nov"]
    assert result.margins[["transform", "ar", "weekday"]].drop_duplicates().to_numpy().tolist() == [
        ["log", 1, False]
    ]
    assert any("PM10-NO2" in text and "constant" in text for text in result.details)


def test_tables_have_the_promised_columns(result):
    assert {"station", "pair", "model", "loglik", "aic", "bic", "selected"} <= set(result.copulas)
    assert list(result.parameters) == ["station", "subject", "model", "parameter", "estimate", "std_error"]
    assert list(result.paths)[:6] == ["station", "pair", "time", "correlation", "upper_tail", "lower_tail"]
    assert result.copulas.groupby("pair").selected.sum().eq(1).all()
    sjc = result.copulas.query("model == 'sjc-patton'")
    np.testing.assert_allclose(sjc.bic, 6 * np.log(1094) - 2 * sjc.loglik)


def test_forecasts_are_close_to_the_true_chances(result):
    frame, rows = planted(), result.forecasts.query("pair == 'PM10-NO2'").iloc[1:-1]
    centre = np.log(frame / 50).sub(0.4 * WAVE, axis=0).shift().iloc[1:].mul(0.5).add(0.4 * WAVE[1:], axis=0)
    limits = {"PM10": rows.limit_a.iloc[0], "NO2": rows.limit_b.iloc[0]}
    below = [special.ndtr((np.log(limit / 50) - centre[name]) / 0.5) for name, limit in limits.items()]
    truth = copulas.Gaussian(0.6).survival(*below)
    assert np.abs(rows.p_both - truth).mean() < 0.01 < np.abs(rows.p_both_independent - truth).mean()
    np.testing.assert_allclose(rows.p_b_given_a * rows.p_a, rows.p_both)
    scored, score = rows[rows.held_out], result.scores.query("pair == 'PM10-NO2' and forecaster").iloc[0]
    assert len(scored) == score.days == 365
    assert score.brier == pytest.approx(np.mean((scored.p_both - scored.both_observed) ** 2))
    assert score.log_score == pytest.approx(-np.log(0.64) / 2, abs=0.08)
    assert list(result.tomorrow.time) == [pd.Timestamp("2021-12-31")] * 2


@pytest.mark.parametrize("gaps", ["skip", "neighbours"])
def test_held_out_forecasts_use_nothing_from_the_future(gaps):
    frame = planted()[["PM10", "O3"]]
    frame.iloc[[729, 899]] = np.nan
    changed = frame.copy()
    changed.iloc[900:] *= 3
    before, after = (analyse_dynamics(observed(A=x), gaps=gaps, **QUICK).forecasts for x in (frame, changed))
    assert before.held_out[730:1095].all()
    np.testing.assert_allclose(before.p_both[730:901], after.p_both[730:901], rtol=0, atol=1e-14)
    assert after.p_both[901] > 2 * before.p_both[901]


def test_shared_seasons_do_not_pass_for_dependence():
    wave = 2 * np.sin(2 * np.pi * np.arange(7000) / 365.25)
    noise = np.random.default_rng(0).standard_normal((7000, 2))
    data = observed(
        A=pd.DataFrame(50 + wave[:, None] + noise, pd.date_range("2000", periods=7000), ["PM10", "CO"])
    )
    removed, kept = (analyse_dynamics(data, holdout=0, as_published=flag, **QUICK) for flag in (False, True))
    assert abs(removed.paths.correlation.mean()) < 0.03
    assert kept.paths.correlation.mean() == pytest.approx(0.12, abs=0.03)
    assert set(kept.other_paths.model) == {"sjc-latent"}
    assert list(kept.tail_dependence.dependence) == pytest.approx(
        kept.pairs[["upper_tail", "lower_tail"]].iloc[0].tolist()
    )


def test_coinciding_days_are_those_that_pandas_counts(result):
    days = planted()[["PM10", "NO2"]][1:]  # the first day has no forecast
    rows = result.coincidence.query("pair == 'PM10-NO2' and basis == 'readings'").set_index("share")
    for share, row in rows.iterrows():
        top = days > days.quantile(1 - share)
        assert (row.days, row.both_days) == (top.PM10.sum(), top.all(axis=1).sum())
        assert row.observed_low < row.observed < row.observed_high
    assert (
        f"{rows.both_days[0.1]} ({rows.observed[0.1]:.0%}) were in the top 10% for NO2" in result.findings[0]
    )
    assert result.summary.top_5[0] == rows.observed[0.05]
    ax = result.plot_coincidence("PM10-NO2", ax=Figure().add_subplot())
    np.testing.assert_array_equal(ax.lines[-1].get_ydata(), rows.observed)
    surprises = result.coincidence.query("pair == 'PM10-NO2' and basis == 'surprises' and share == 0.05")
    joint = stats.multivariate_normal(cov=[[1, r := result.pairs.correlation[0]], [r, 1]])
    np.testing.assert_allclose(surprises.gaussian, joint.cdf(special.ndtri([0.05] * 2)) / 0.05, rtol=1e-3)


def test_days_that_come_in_spells_widen_the_interval():
    rng = np.random.default_rng(0)
    first = rng.random(400) < 0.1
    second = np.where(rng.random(400) < 0.5, first, rng.random(400) < 0.1)
    once, spells = (_counted(first.repeat(n), second.repeat(n), 0.95) for n in (1, 4))
    assert spells["days"] == 4 * once["days"]
    assert spells["observed_low"] == pytest.approx(once["observed_low"], abs=0.03)


def test_gaussian_days_get_no_tail_dependence(result):
    assert result.pairs.upper_tail[0] > 0.2, "SJC's column stays"
    assert result.tail_dependence.empty
    assert any(text.startswith("No limiting tail dependence") for text in result.details)
    assert "This is upper tail dependence" not in " ".join(result.details)


def by_copula(copula):
    shocks = pd.DataFrame(special.ndtri(copula.sample(len(DAYS), rng=0)), DAYS, ["PM10", "NO2"])
    return observed(A=50 * np.exp(shocks.ewm(alpha=0.5, adjust=False).mean()))


@pytest.mark.parametrize(
    ("copula", "sides"),
    [(copulas.Student(0.6, 3), ["upper", "lower"]), (copulas.SJC(0.6, 0.02), ["upper"])],
    ids=["student", "upper only"],
)
def test_a_true_tail_dependence_is_quoted(copula, sides):
    result = analyse_dynamics(by_copula(copula), holdout=0, **QUICK)
    assert list(result.tail_dependence.side) == sides
    assert result.tail_dependence.dependence[0] == pytest.approx(copula.upper_tail, abs=0.08)
    assert any("This is upper tail dependence" in text for text in result.details)


def test_a_moving_correlation_does_not_pass_for_tail_dependence_nor_break_on_wild_days():
    result = analyse_dynamics(by_copula(copulas.Gaussian(0.85 + 0.13 * WAVE)), holdout=0, **QUICK)
    assert result.pairs.changing[0] and result.tail_dependence.empty
    wild = planted()[["PM10", "NO2"]][:200].shift(len(DAYS), freq="D")
    wild.iloc[::20] *= [30, 1 / 30]
    assert result.model.filter(observed(A=wild), keep_suspect=True).forecasts.p_both.between(0, 1).all()


def test_corrected_p_values_hold_their_level_over_many_pairs():
    ratios = np.random.default_rng(0).chisquare(2, (2000, 15, 40))
    assert np.mean([adjusted(run).min() <= 0.05 for run in ratios]) == pytest.approx(0.05, abs=0.015)
    ratios[:, :3, 0] = 40
    assert all((adjusted(run)[:3] == 0.025).all() for run in ratios[:100])


def test_a_change_needs_the_corrected_p_value_and_a_lower_bic(result):
    assert result.pairs.p_adjusted.ge(result.pairs.p_value).all()
    assert result.change_p_value == result.pairs.p_adjusted.min()
    for p_adjusted, bic, choice in ((0.05, -1, "student-gas"), (0.1, -1, "student"), (0.05, 1, "student")):
        fits = {"student": SimpleNamespace(aic=0, bic=0), "student-gas": SimpleNamespace(aic=-9, bic=bic)}
        tests = {"student-gas": ChangeVerdict(13, 0.01, p_adjusted)}
        assert select(fits, tests, result.options) == (choice, choice == "student-gas")
    slight = replace(result, pairs=result.pairs.assign(changing=False)).findings
    assert any("Any change for PM10-O3 is too slight" in text for text in slight)


def test_a_default_threshold_is_not_worded_as_a_limit(result):
    assert "not legal limits" in result.answers[-1]
    assert any("90% for PM10 and 90%" in text for text in result.details)
    new = observed(A=planted()[:5].shift(len(DAYS), freq="D"))
    said = " ".join(result.model.filter(new, limit="PM10=80").findings)
    assert "not a legal limit" in said and "PM10's level" not in said
    assert "limit" not in " ".join(result.model.filter(new, limit=["PM10=80", "NO2=80", "O3=80"]).findings)


def test_dongsi_has_tail_dependence_only_where_days_coincide(shared):
    data = airtail.read(list(shared.glob("data/beijing/*Dongsi*")))
    result = analyse_dynamics(data, base="PM10", against=["PM2.5", "NO2"], holdout=0, **QUICK)
    assert result.tail_dependence[["pair", "side"]].to_numpy().tolist() == [["PM10-PM2.5", "upper"]]
    assert result.pairs.changing.all()
    assert result.copulas.converged.all() and result.margins.converged.all()


def test_stations_are_independent_and_poor_ones_are_listed(result):
    flat = planted(1).assign(O3=2.0)
    many = analyse_dynamics(observed(B=flat, C=planted(2)[:60], A=planted()), base="PM10", **QUICK)
    pd.testing.assert_frame_equal(many.copulas.query("station == 'A'").reset_index(drop=True), result.copulas)
    assert list(many.pairs.query("station == 'B'").pair) == ["PM10-NO2"]
    assert "60 valid days" in many.skipped["C"]
    assert any(note.startswith("B: O3 was left out. It is 2 on 100%") for note in many.notes)
    assert "At the median station" in many.findings[0]
    by_chance = replace(many, change_p_value=0.2).findings
    assert any("nothing shows" in text and "chance alone" in text for text in by_chance)


def test_jobs_change_no_number():
    data = observed(**{f"S{seed}": planted(seed)[["PM10", "O3"]][:200] for seed in range(4)})
    one, two = (analyse_dynamics(data, permutations=19, jobs=jobs) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one.copulas, two.copulas, check_exact=True)


def test_all_pairs_extra_models_and_limits_with_a_unit():
    options = {"copula": "gumbel180-gas", "test": "student-patton", "limit": "o3=50 ppb", "holdout": 0}
    result = analyse_dynamics(observed(A=planted()[:400]), base="O3", all_pairs=True, **options, **QUICK)
    assert list(result.pairs.pair) == ["O3-PM10", "O3-NO2", "PM10-NO2"]
    assert {"gumbel180", "gumbel180-gas", "student", "student-patton"} < set(result.copulas.model)
    assert set(result.copulas.dropna(subset="p_value").model) == {"student-patton"}
    assert result.tomorrow.limit_a[0] == pytest.approx(99, abs=1.1)
    assert "50 ppb of O3 was taken as 98.09 ug/m3, at 25 °C" in " ".join(result.findings)
    assert result.scores.empty


@pytest.fixture(scope="module")
def hourly():
    hours = planted()[:300].resample("h").ffill()
    return hours.mul(1 + 0.5 * (hours.index.hour == 15), axis=0)


def test_daily_maxima_stand_in_for_means(hourly):
    result = analyse_dynamics(observed(A=hourly), base="PM10", against="O3", average="daily-max", **QUICK)
    np.testing.assert_allclose(result.model.stations["A"].history.O3, 1.5 * planted().O3[:299])


def test_index_values_stand_in_for_concentrations(hourly):
    result = analyse_dynamics(observed(A=hourly), standard="china-2012", limit="PM10=100", **QUICK)
    history = result.model.stations["A"].history
    assert set(history) == {"PM10", "NO2", "O3"}
    assert history.NO2.mean() == pytest.approx(hourly.NO2.mean() / 2, rel=0.03)
    assert any("SO2" in note for note in result.notes), "the index lacks pollutants, and must say so"


def test_a_saved_model_carries_on_as_the_held_out_fit_does(result, tmp_path):
    frame = planted()
    analyse_dynamics(observed(A=frame[:730]), base="PM10", holdout=0, **QUICK).model.save(
        tmp_path / "model.json"
    )
    model = DynamicsModel.load(tmp_path / "model.json")
    later = model.filter(observed(A=frame[700:]))
    for column in ("log_score", "brier"):
        np.testing.assert_allclose(later.scores[column], result.scores[column], atol=1e-12)
    in_two_steps = model.filter(observed(A=frame[730:900])).model.filter(observed(A=frame[900:]))
    pd.testing.assert_frame_equal(in_two_steps.tomorrow, later.tomorrow)
    with pytest.raises(TooLittleData, match="no valid day after 2020-12-30"):
        model.filter(observed(A=frame[:730]))
    with pytest.raises(TooLittleData, match="does not have it, only A"):
        model.filter(observed(Z=frame))


def test_simulated_days_resemble_the_record(result):
    simulated, real = (
        np.log(result.model.simulate(8000, "PM10-NO2", rng=0)),
        np.log(planted()[["PM10", "NO2"]]),
    )
    for measure in (pd.DataFrame.mean, pd.DataFrame.std, pd.DataFrame.corr, lambda x: x.corrwith(x.shift())):
        np.testing.assert_allclose(measure(simulated), measure(real), atol=0.05)


def test_command_line_fits_then_carries_on(cli, tmp_path):
    frame = planted()[["PM10", "NO2"]].rename_axis("time").assign(station="$x$ <b>")
    frame[:500].to_csv(tmp_path / "old.csv")
    frame[500:510].to_csv(tmp_path / "new.csv")
    status, printed = cli(
        "dynamics", tmp_path / "old.csv", "--base", "PM10", "--jobs", 1, "--out", tmp_path / "a"
    )
    assert status == 0, printed
    saved = tmp_path / "a" / "model.json"
    status, printed = cli(
        "dynamics", tmp_path / "new.csv", "--model", saved, "--jobs", 1, "--out", tmp_path / "b"
    )
    assert status == 0, printed
    assert len(pd.read_csv(tmp_path / "b" / "forecasts.csv")) == 11
    assert "$x$ <b>" not in (tmp_path / "a" / "report.html").read_text(encoding="utf-8")
    content = json.loads(saved.read_text(encoding="utf-8"))
    del content["stations"]["$x$ <b>"]["margins"]["NO2"]
    saved.write_text(json.dumps(content), encoding="utf-8")
    status, printed = cli("dynamics", tmp_path / "new.csv", "--model", saved, "--out", tmp_path / "c")
    assert status == 2 and "damaged" in printed


STATION = ("stations", "A")
MARGIN = (*STATION, "margins", "NO2")


@pytest.mark.parametrize(
    ("keys", "value", "message"),
    [
        (["average"], "weekly", "average: Input should be"),
        (["units"], {}, "units lacks NO2, O3, PM10"),
        (["stations"], {}, "at least 1 item"),
        ([*STATION, "colour"], "red", "stations.A.colour: there is no such key"),
        ([*STATION, "first_day"], "soon", "first_day: Input should be a valid date"),
        ([*STATION, "history", "NO2"], [1.0], "history must have the same days"),
        ([*STATION, "history", "NO2", 3], json.loads("[" * 200 + "]" * 200), "NO2.3: Input should be"),
        ([*STATION, "limits", "NO2"], float("nan"), "limits.NO2: Input should be a finite number"),
        ([*STATION, "pairs", 0, "selected"], "frank", "copulas lacks frank"),
        ([*STATION, "pairs", 0, "copulas", "gaussian", "recursion"], "gas", "a model of another name"),
        ([*MARGIN, "floor"], -1, "floor: Input should be greater than 0"),
        ([*MARGIN, "seasons", "weekday"], [0], "weekday needs 7 numbers"),
        ([*MARGIN, "residuals", "knots", 5], 99, "knots must rise"),
        ([*MARGIN, "residuals", "upper", "scale"], 0, "scale must be positive"),
        ([*MARGIN, "local_level", "weight"], 2, "weight: Input should be less than or equal to 1"),
        ([*MARGIN, "reshaping"], {"spread": 1}, "reshaping.shift: it is missing"),
    ],
)
def test_an_edited_model_is_refused(result, tmp_path, keys, value, message):
    result.model.save(path := tmp_path / "model.json")
    part = content = json.loads(path.read_text(encoding="utf-8"))
    for key in keys[:-1]:
        part = part[key]
    part[keys[-1]] = value
    path.write_text(json.dumps(content), encoding="utf-8")
    with pytest.raises(AirtailError, match=f"is damaged: .*{message}"):
        DynamicsModel.load(path)


@pytest.mark.parametrize(
    "name, arguments",
    [(name, ()) for name in ("tails", "distributions", "ranking", "periods", "reliability")]
    + [("series", ("O3",)), ("forecast", ("PM10-O3",))],
)
def test_every_plot_draws_marks_on_labelled_axes(result, name, arguments):
    ax = Figure().add_subplot()
    assert getattr(result, f"plot_{name}")(*arguments, ax=ax) is ax
    assert ax.has_data() and (ax.get_xlabel() or ax.get_ylabel())


def test_a_change_that_does_not_count_is_not_called_constant(result):
    slight = replace(result, pairs=result.pairs.assign(changing=False, p_adjusted=0.025))
    assert "too slight to count (p = 0.025)" in slight.plot_path("PM10-O3").get_title("left")


def test_plots_draw_what_the_tables_hold(result):
    ax = result.plot_path("PM10-O3", ax=Figure().add_subplot())
    np.testing.assert_array_equal(
        ax.lines[0].get_ydata(), result.paths.query("pair == 'PM10-O3'").correlation
    )
    assert all(len(render([figure])[0].views) == 1 + len(figure.others) for figure in chapter(result).figures)
    with pytest.raises(AirtailError, match="Did you mean 'PM10-O3'"):
        result.plot_forecast("PM10-03", ax=ax)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"base": "PM100"}, "Did you mean 'PM10'"),
        ({"base": "PM10", "against": "PM10"}, "needs two pollutants"),
        ({"copula": "sjc-gas"}, "Unknown copula model"),
        ({"test": "sjc"}, "time-varying model"),
        ({"permutations": 9}, "no test can reach"),
        ({"limit": "150"}, "as PM10=150"),
        ({"limit": "PM10=70 ppb"}, "ppb"),
        ({"start": "last year"}, "take a day"),
        ({"start": "2030-01-01"}, "no valid PM10 reading in the period"),
        ({"end": "2019-02-01"}, "32 valid days, and 150 are needed"),
    ],
)
def test_mistakes_are_explained(options, message):
    with pytest.raises(AirtailError, match=message):
        analyse_dynamics(observed(A=planted()), **options)
