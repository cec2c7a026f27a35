"""What must hold on hourly series that behave like air."""

import re
from pathlib import Path
from runpy import run_path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import airtail
from airtail import copulas
from airtail.episodes.corner import choose_for_corner
from airtail.episodes.present.chapter import chapter
from airtail.episodes.years import YearSpread
from airtail.margins.averaged_tail import fit_averaged
from airtail.margins.spliced import Sizes
from airtail.report.figures import render
from airtail.report.tables import cells

PARTICLES = run_path(Path(__file__).parents[2] / "validation/air.py")["PARTICLES"]
QUICK = {"threshold": 75, "resamples": 0, "replicates": 0, "family": "gumbel"}


@pytest.fixture(scope="module")
def air():
    return PARTICLES.series(4, np.random.default_rng(3))


@pytest.fixture(scope="module")
def analyse(long_table):
    def run(series, pollutant="PM2.5", **options):
        stations = series if isinstance(series, dict) else {"A": series}
        return airtail.analyse_episodes(long_table(stations, pollutant), **QUICK | options)

    return run


def said(result):
    return " ".join(result.findings)


def holed(series, share):
    return series.mask(np.random.default_rng(0).random(len(series)) < share)


def test_frequent_episodes_have_ten_year_levels_near_the_truth(analyse):
    series = PARTICLES.series(300, np.random.default_rng(4))
    truth = airtail.find_episodes(series, 35)[["duration", "severity", "intensity"]].apply(np.sort).iloc[-30]
    records = {str(year): series.loc[str(year) : str(year + 7)] for year in range(2001, 2041, 8)}
    levels = analyse(records, threshold=35, years=10).return_levels.groupby("variable")["level"].median()
    assert levels[truth.index].tolist() == pytest.approx(truth.tolist(), rel=0.2)


@pytest.mark.parametrize("shape", [-0.1, 0, 0.2])
def test_the_averaged_tail_finds_a_planted_law_above_another_body(shape):
    rng, law, found = np.random.default_rng(1), stats.genpareto(shape, 100, 50), []
    for _ in range(15):
        values = np.r_[rng.uniform(0, 100, 900), law.rvs(100, rng)].round() + 1
        sizes = Sizes.above(values, np.zeros(1000, bool), 0)
        found.append(fit_averaged(sizes, np.ones((1, 1000)), np.arange(1000), 0, rng).level(0.001).item())
    assert np.median(found) == pytest.approx(law.isf(0.01), rel=0.1)


def test_the_largest_episodes_choose_the_copula_that_answers():
    """A body without tail dependence, and 30 top episodes whose length and peak rise together."""
    rng = np.random.default_rng(2)
    body = copulas.Frank(8).sample(5000, rng=rng)
    top = 1 + np.linspace(0, 1, 30)[:, None] + 0.1 * rng.random((30, 2))
    x, y = map(copulas.rank, np.r_[body, top].T)
    comparison = copulas.compare(x, y, ["frank", "gumbel"])
    chosen, rivals = choose_for_corner(comparison, x, y, 50, rng)
    assert (comparison.best.family, chosen.family) == ("frank", "gumbel")
    assert set(rivals) == {chosen.copula} and len(rivals) == 51


def test_hours_lost_at_random_change_no_rate(analyse, air):
    whole, thinned = analyse(air), analyse(holed(air, 0.25))
    assert whole.stations.hours_a_year.item() == pytest.approx(8766 * (air > 75).mean(), rel=0.01)
    assert thinned.stations.hours_a_year.item() == pytest.approx(8766 * (air > 75).mean(), rel=0.03)
    assert thinned.model.rate == pytest.approx(whole.model.rate, rel=0.05)


def test_episodes_mostly_cut_short_are_only_described(analyse, air):
    result = analyse(holed(air, 0.7))
    assert not result.models and "gaps cut most of them" in said(result)


def test_an_index_never_passes_its_cap(analyse, air):
    result = analyse(air * 2.5, standard="china-2012", threshold=200, query="intensity>=501", resamples=19)
    assert (result.episodes.intensity == 500).sum() > 3
    assert result.queries.years.item() == np.inf and "the index stops at 500" in said(result)
    peaks = result.return_levels.query("variable == 'intensity'").level_high
    assert peaks.max() == result.model.simulate(5000, rng=0).intensity.max() == 500


def test_the_chance_follows_the_negative_binomial_law():
    law = stats.nbinom(1 / 2, 1 / (1 + 2 * 1.5))
    assert YearSpread((1.5,), (2,)).chance(np.array(1.5), 1) == pytest.approx(law.sf(0), rel=1e-3)
    assert YearSpread((1.5,), (2,)).chance(np.array(1.5), 3) == pytest.approx(1 - law.pmf(0) ** 3, rel=1e-3)


def test_episodes_crowded_into_bad_years_lower_the_chance(analyse):
    series = PARTICLES.series(12, np.random.default_rng(5))
    crowded = series.where(series.index.year % 4 == 2, series.clip(upper=140))
    result = analyse(crowded, threshold=150, query="duration>=3")
    assert result.queries.chance.item() == pytest.approx(0.25, abs=0.12) and result.queries.years.item() < 0.8
    assert "3 of the 12 years had one" in " ".join(result.details)


def test_the_longest_and_the_highest_are_named_and_dated(analyse, air):
    result, top = analyse(air), air.idxmax()
    assert f"peaked at {air.max():.0f} µg/m³" in said(result) and f"{top.day} {top:%B %Y}" in said(result)
    assert result.episodes.peak_time[result.episodes.intensity.idxmax()] == top
    rarest = result.episodes.nlargest(4, "years")
    assert rarest.duration.max() == result.episodes.duration.max() and rarest.intensity.max() == air.max()


def test_a_clean_week_is_a_result_and_a_dead_instrument_is_told_from_it(analyse, air):
    week = air[:168].clip(upper=60)
    clean, dead = analyse(week), analyse({"A": week, "B": week[:30]})
    assert "A had no episode" in said(clean) and "instrument" not in said(clean)
    assert "B has readings for only 18% of the time" in said(dead)
    assert all(render([figure])[0].views for figure in chapter(clean).figures)


def test_a_clean_week_ends_with_status_0(cli, air, long_table, tmp_path):
    long_table({"A": air[:168]}).to_csv(tmp_path / "week.csv", index=False)
    status, printed = cli("episodes", tmp_path / "week.csv", "--threshold", 900, "--out", tmp_path / "out")
    assert status == 0 and "no episode" in printed
    assert pd.read_csv(tmp_path / "out/episodes.csv").empty


def test_scoring_a_week_says_what_is_running_and_gives_no_yearly_rate(analyse, air, tmp_path):
    analyse(air).model.save(tmp_path / "model.json")
    week = air[:168].clip(upper=60)
    week.iloc[-10:] = np.arange(100, 110)
    result = analyse(week, model=tmp_path / "model.json")
    assert "still running after 10 h" in said(result)
    assert result.stations.rate.isna().all() and "10-year" not in said(result)


def test_a_finding_and_its_table_give_the_same_numbers(analyse, air):
    result = analyse(air, query="duration>=6")
    (answer,) = (answer for answer in result.answers if answer.evidence == "queries")
    (table,) = (table for table in chapter(result).tables if table.name == "queries")
    row = dict(zip(table.on_page, cells(table.on_page, table.forms)[0], strict=True))
    rate = re.search(r"about (\S+) times a year", answer)[1]
    assert row["years"].endswith(f"({rate} a year)")
    assert any(text.startswith(answer) and f"a year is {row['chance']}" in text for text in result.details)


def test_findings_speak_in_the_users_terms(analyse, air):
    assert "above 40 ppb" in said(analyse(air, "O3", threshold="40 ppb"))
    assert " a winter." in said(analyse(air, months=[11, 12, 1, 2]))
    daily = said(analyse(air, average="daily-max"))
    assert " days" in daily and " h " not in daily


def test_a_year_with_a_few_gaps_is_a_year(analyse, air):
    year = air[:8760].mask(np.arange(8760) % 1000 < 12)
    result = analyse(year)
    assert "under a year" not in " ".join([said(result), *chapter(result).quality]).lower()
    assert " a year" in result.findings[0]


def test_exceedances_sampled_daily_are_named_with_an_option_that_takes_them_in(long_table, air, tmp_path):
    daily = air[:8760].resample("D").mean().round()
    long_table({"A": daily}).to_csv(tmp_path / "daily.csv", index=False)
    long_table({"A": air[8760:]}).to_csv(tmp_path / "hourly.csv", index=False)
    hourly, averaged = (
        airtail.analyse_episodes(sorted(tmp_path.iterdir()), average=average, **QUICK)
        for average in (None, "daily-mean")
    )
    assert f"Not counted: {(daily > 75).sum()} readings" in said(hourly) and "daily-mean" in said(hourly)
    assert "Not counted" not in said(averaged) and averaged.episodes.start.min().year == 2001
