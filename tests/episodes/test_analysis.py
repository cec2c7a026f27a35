import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import airtail
from airtail import AirtailError, copulas
from airtail.episodes.present.chapter import chapter
from airtail.report.figures import render

QUICK = {"threshold": 100, "resamples": 0, "replicates": 0, "family": "gumbel", "jobs": 1}
QUICK_FLAGS = ("--resamples", 19, "--replicates", 0, "--family", "gumbel", "--jobs", 1)


@pytest.fixture(scope="module")
def analyse(long_table):
    def run(series, **options):
        stations = series if isinstance(series, dict) else {"A": series}
        return airtail.analyse_episodes(airtail.read(long_table(stations)), **QUICK | options)

    return run


def said(result):
    return " ".join(result.findings)


def drawn(result):
    """The names of the report's figures, all of which must draw."""
    return {figure.name for figure in chapter(result).figures if render([figure])[0].views}


def test_the_default_tables(result):
    assert result.copulas.groupby("pair").selected.agg(["size", "sum"]).to_numpy().tolist() == [[22, 1]] * 3
    periods = result.return_periods
    assert set(periods.kind) == {"and", "or", "kendall"}
    assert ((periods.years_low <= periods.years) & (periods.years <= periods.years_high)).all()
    assert set(periods[["duration", "severity", "intensity"]].count(axis=1)) == {2, 3}
    assert result.queries.groupby("query").size().sort_values().tolist() == [1, 3, 3]
    assert result.vine.groupby("method").root.nunique().to_dict() == {"joint": 1, "sequential": 3}
    assert (result.parameters.std_error > 0).all()


def test_descriptive_statistics_match_scipy(result):
    row, values = result.statistics.set_index("variable").loc["severity"], result.episodes.severity
    assert (row["skewness"], row["kurtosis"]) == pytest.approx(
        (stats.skew(values), stats.kurtosis(values, fisher=False))
    )


def test_the_planted_dependence_is_found(result):
    row = result.dependence.iloc[0]
    assert (row.family, row.tau) == ("gumbel", pytest.approx(0.5, abs=0.08))
    assert row.tau_low < row.tau < row.tau_high and row.independence_p < 1e-9 and row.fit_p > 0.05


def test_the_verdict_is_of_the_model_that_answers(analyse, planted, result):
    assert "misses the record's own counts" in said(analyse(planted, family="frank"))
    assert "agrees with the record's own counts" in said(result) and result.counts.agrees.all()


def test_outages_do_not_inflate_the_rate_of_long_episodes(analyse, truth):
    whole, holed = (truth.series(copulas.Gumbel(2), np.random.default_rng(1), 30, gaps) for gaps in (0, 60))
    before, after = (analyse(each).model for each in (whole, holed))
    dropped = analyse(holed, censoring="ignore").model
    periods = [each.query("duration>=48").years[0] for each in (before, after, dropped)]
    assert periods[1] == pytest.approx(periods[0], rel=0.25) and periods[1] < periods[2]


def test_clustered_episodes_widen_the_interval_of_the_rate(analyse, planted):
    hours = np.arange(len(planted))
    bunched = planted.copy()
    bunched[:] = np.where((hours // 720 % 6 == 0) & (hours % 48 == 5), 101 + hours % 97, 50)
    even, clustered = (analyse(each, resamples=99).parameters.iloc[0] for each in (planted, bunched))
    assert clustered.estimate == pytest.approx(even.estimate, rel=0.15)
    assert clustered.std_error > 2.5 * even.std_error


@pytest.mark.parametrize(("days", "families"), [(60, 0), (240, 9)])
def test_few_episodes_are_fitted_only_as_far_as_they_carry(analyse, planted, days, families):
    result = analyse(
        planted[: 24 * days],
        family=(),
        resamples=19,
        replicates=19,
        query="duration>=2,severity>=1,intensity>=1",
    )
    assert len(result.copulas) == 3 * families and result.vine.empty
    assert ("the figures are rough" if families else "described only") in said(result)
    assert len(result.queries) == (3 if families else 0)
    assert "series" in drawn(result)


def test_episodes_that_are_all_alike(analyse, planted):
    spikes = pd.Series(
        np.where(np.arange(9000) % 100 == 50, 150.0, np.arange(9000) % 7), planted.index[:9000]
    )
    result = analyse(spikes, resamples=19, replicates=19)
    assert set(result.copulas.family) == {"independence"}
    assert result.model.query("duration>=1,intensity>=150").years[0] == pytest.approx(100 / 8766, rel=0.01)
    assert "return-periods" in drawn(result) and "ceiling" in " ".join(chapter(result).quality)


def test_stations_are_compared_and_their_order_changes_nothing(analyse, planted):
    stations = {"$x$": planted[:30000], "B": planted[30000:60000], "Clean": planted[:9000] / 100}
    options = {"resamples": 19, "sweep": [120, "0.9 mg/m3"]}
    result = analyse(stations, **options)
    assert result.stations.station.tolist() == list(stations) and "none at Clean" in result.details[0]
    assert result.rows("sweep", "B").threshold.tolist() == [100, 120, 900]
    assert result.rows("sweep", "B").episodes.is_monotonic_decreasing
    alone = analyse({"B": stations["B"]}, **options)
    pd.testing.assert_frame_equal(alone.design, result.rows("design", "B").reset_index(drop=True))
    assert {"stations", "sweep"} <= drawn(result)
    with pytest.raises(AirtailError, match="name one of"):
        result.plot_series()


def test_daily_data_have_whole_days(analyse, planted):
    result = analyse(planted, average="daily-max")
    assert set(result.episodes.duration % 24) == {0} == set(result.design.duration % 24)
    one_day = result.episodes[result.episodes.duration == 24]
    assert (one_day.severity == one_day.intensity).all()
    assert result.model.query("duration>=25").years[0] == result.model.query("duration>=48").years[0]


def test_merged_episodes_of_a_least_length_simulate_within_their_limits(analyse, planted):
    dipping = planted.mask(np.arange(len(planted)) % 5 == 0, 60)
    simulated = analyse(dipping, merge=1, min_duration=3).model.simulate(2000, rng=0)
    assert simulated.duration.min() == 3
    assert simulated.severity.between(
        simulated.intensity + 60 * (simulated.duration - 1), simulated.intensity * simulated.duration
    ).all()


def test_parametric_margins_and_reselection(analyse, planted):
    result = analyse(
        planted, margins="parametric", family=["gumbel", "gaussian"], resamples=19, reselect=True
    )
    durations = result.margins[result.margins.variable == "duration"]
    assert len(durations) == 6 and durations.aic.is_monotonic_increasing
    assert durations[durations.selected].family.item() == "weibull"
    assert result.selection.groupby("pair").wins.sum().tolist() == [19] * 3
    assert result.selection.iloc[0][["family", "rotation"]].tolist() == ["gumbel", 0]


def test_a_standard_sets_the_threshold(analyse, planted):
    result = analyse(planted[:20000] / 2, standard="us-2024", threshold=None)
    assert (result.definition.pollutant, result.definition.threshold) == ("AQI", 100)
    assert result.episodes.intensity.min() > 100
    assert any("O3" in note for note in result.notes), "the index lacks pollutants, and must say so"


def test_a_threshold_converts_to_the_readings_unit(planted, long_table):
    ozone = airtail.read(long_table({"A": planted[:3000]}, "O3"), temperature=20)
    result = airtail.analyse_episodes(ozone, **QUICK | {"threshold": "70 ppb"})
    assert result.definition.threshold == pytest.approx(139.7, abs=0.05)


def test_part_of_a_year_does_not_speak_for_a_whole_one(analyse, planted):
    part = planted[:5000]
    result = analyse(part, threshold=60, query="duration>=6")
    rated = [sentence for sentence in result.findings if "times a year" in sentence or "once " in sentence]
    assert len(rated) == 1 and "if a whole year were like the days observed" in rated[0]
    assert "only part of a year observed," in said(result) and len(result.return_levels)
    mixed = analyse({"A": planted, "B": part}, threshold=60)
    assert "only part of a year observed at B" in said(mixed)
    assert re.search(r"reached once in 10 years is [^.]* at A\. ", said(mixed))


@pytest.mark.parametrize(
    "name, arguments",
    [(name, ()) for name in ("series", "ranks", "scores", "copula", "tails", "counts", "stations")]
    + [(name, ("duration",)) for name in ("histogram", "return_levels", "qq")],
)
def test_every_plot_draws_marks_on_labelled_axes(result, name, arguments):
    ax = Figure().add_subplot()
    assert getattr(result, f"plot_{name}")(*arguments, ax=ax) is ax
    assert ax.has_data() and (ax.get_xlabel() or ax.get_ylabel())


def test_the_sweep_is_drawn_as_tabled(analyse, planted):
    result = analyse(planted, sweep=[90, 120])
    (line, *_) = result.plot_sweep(ax=Figure().add_subplot()).lines
    assert line.get_xydata().tolist() == result.sweep[["threshold", "rate"]].to_numpy().tolist()


def test_plots_use_the_axes_given(result):
    ax = Figure().add_subplot()
    assert result.plot_return_periods(kind="kendall", ax=ax) is ax
    assert ax.get_ylabel() == "Peak (µg/m³)"
    with pytest.raises(AirtailError, match="Did you mean 'severity'"):
        result.plot_qq("severty")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"threshold": None}, "give a `threshold`"),
        ({"months": 13}, "1 to 12"),
        ({"start": "last week"}, "2015-01-31"),
        ({"start": "2015-01-01", "end": "2014-01-01"}, "not be after"),
        ({"start": "2050-01-01"}, "no valid PM2.5 reading"),
        ({"family": "gumble"}, "Did you mean 'gumbel'"),
        ({"resamples": 3}, "at least 19"),
        ({"years": 0}, "above 0"),
        ({"query": "duration"}, "quote them"),
    ],
)
def test_bad_options_are_explained(analyse, planted, options, message):
    with pytest.raises(AirtailError, match=message):
        analyse(planted[:500], **options)


def test_fit_then_score_from_the_command_line(cli, planted, long_table, tmp_path):
    old, new, model = tmp_path / "old.csv", tmp_path / "new.csv", tmp_path / "fit/model.json"
    long_table({"A": planted[:40000]}).to_csv(old, index=False)
    long_table({"A": planted[40000:42000]}).to_csv(new, index=False)
    assert cli("episodes", old, "--threshold", 100, "--merge", 2, *QUICK_FLAGS, "--out", model.parent)[0] == 0
    status, printed = cli("episodes", new, "--model", model, "--out", tmp_path / "scored")
    assert status == 0 and "no refitting" in printed
    found = airtail.find_episodes(planted[40000:42000], 100, merge=2)
    expected = airtail.episodes.EpisodeModel.load(model).score(found)
    assert pd.read_csv(tmp_path / "scored/episodes.csv").years.tolist() == pytest.approx(
        expected.years.tolist()
    )
    status, printed = cli("episodes", new, "--model", model, "--threshold", 120)
    assert status == 2 and "threshold is 120.0 here and 100.0 in the model" in printed
