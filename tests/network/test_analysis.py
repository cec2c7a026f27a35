import json
from itertools import combinations

import networkx
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import airtail
from airtail import AirtailError
from airtail.errors import TooLittleData
from airtail.network import periods, summaries
from airtail.network.present import methods
from airtail.network.present.chapter import chapter
from airtail.observations.geography import distances
from airtail.report.figures import render

DELAYS = {"Up": 0, "Twin": 0, "Down": 6, "Far": 18}


def test_planted_links_and_leads(result):
    cities = result.cities
    truth = cities.city_b.map(DELAYS) - cities.city_a.map(DELAYS)
    related = cities[truth.notna()]
    assert related.linked.mean() > 0.9
    assert cities.linked[truth.isna()].mean() < 0.1
    assert ((related.lag_low <= truth.dropna()) & (truth.dropna() <= related.lag_high)).mean() > 0.9
    assert (related.order == np.sign(truth.dropna()).map({1: "a", -1: "b", 0: "simultaneous"})).mean() > 0.85
    assert (cities.order[~cities.linked] == "undetermined").all()


def test_groups_order_and_persistence(result):
    groups = result.groups.groupby(["period", "kind", "group"]).city.agg(tuple)
    assert groups.xs("simultaneous", level="kind").mode().item() == ("Twin", "Up")
    assert ("Down", "Twin", "Up") in set(groups.xs("12h", level="kind"))
    assert all("Far" in group for group in groups.xs("12-24h", level="kind"))
    ranks = result.order.groupby("city")["rank"].median()
    assert ranks["Up"] == ranks["Twin"] < ranks["Down"] < ranks["Far"]
    lasting = result.persistence.set_index(["city_a", "city_b"]).loc["Down", "Up"]
    assert (lasting.linked, lasting.a_leads) == (8, 0)
    assert result.distance.linked_share.iloc[1] > 0.95 > 0.1 > result.distance.linked_share.iloc[-1]


def test_groups_are_maximal_cliques_that_cover_every_linked_city():
    graph = networkx.gnp_random_graph(40, 0.4, seed=1)
    found = list(summaries._cliques(networkx.to_numpy_array(graph)))
    assert all(clique in map(sorted, networkx.find_cliques(graph)) for clique in found)
    assert set().union(*found) == set(graph)


def test_station_order_changes_nothing(region, analyse, result):
    frame, stations = region
    other = analyse(frame.iloc[:, ::-1], stations=stations[::-1])
    for table in ["pairs", "cities", "regions", "groups", "warnings"]:
        pd.testing.assert_frame_equal(getattr(other, table), getattr(result, table), check_exact=True)


def test_the_station_list_may_use_another_letter_case(region, analyse, result):
    frame, stations = region
    other = analyse(frame, stations=stations.assign(station=stations.station.str.upper()))
    pd.testing.assert_frame_equal(other.cities, result.cities, check_exact=True)


def test_the_methods_give_a_level_as_it_was_set(region, analyse):
    found = analyse(region[0], period="2023-03", alpha=0.025)
    assert "about 2.5% in each period" in " ".join(methods.methods(found))


def test_one_period_alone_is_as_in_the_whole_run(region, analyse, result):
    alone = analyse(region[0], stations=region[1], period="2023-03")
    pd.testing.assert_frame_equal(
        alone.pairs, result.pairs.query("period == '2023-03'").reset_index(drop=True)
    )
    assert "needs at least two months" in alone.findings[-1]


def test_early_warning_finds_the_upwind_city(result):
    best = result.warnings.query("rank == 1").set_index("city")
    assert best.warned_by["Down"] in {"Up", "Twin"}
    assert best.hours_ahead["Down"] == pytest.approx(6, abs=1)
    assert best.verdict[["Down", "Far", "Lone"]].tolist() == ["skill", "skill", "no skill"]
    assert best.false_alarm_ratio["Down"] < best.baseline_false_alarm_ratio["Down"]
    assert any("no clear skill" in finding and "Lone" in finding for finding in result.details)


def test_a_simultaneous_city_gives_no_warning(result):
    twins = result.warnings.query("city in ('Up', 'Twin')")
    assert {"Up", "Twin"} <= set(twins.warned_by)
    assert (twins.verdict == "no skill").all()


def test_later_data_play_no_part_in_choosing_warnings(region, analyse, result):
    frame = region[0].copy()
    later = frame.index >= result.scored_from
    frame[later] = 1.2 * frame[later].to_numpy()[::-1]
    other = analyse(frame, stations=region[1], permutations=0).warnings
    chosen = ["city", "level", "rank", "warned_by", "hours_ahead", "horizon"]
    pd.testing.assert_frame_equal(other[chosen], result.warnings[chosen])
    assert other.verdict[other.city == "Down"].iloc[0] == "no skill"


@pytest.mark.parametrize("cities", [False, True])
def test_warnings_take_the_readings_as_they_were_known(region, analyse, cities):
    """Only the hours after a spike show it to be false, and only a month's end that it has too many gaps."""
    frame, stations = region[0][:"2023-04"].copy(), region[1]
    frame.iloc[100::150, 4] = 3000
    frame.loc["2023-03-10":"2023-03-31", ["Up 1", "Up 2"]] = np.nan
    found = analyse(frame, stations=stations, cities=cities, permutations=0, warning_level=70)
    assert found.suspect.removed.sum() > 10
    means = frame.T.groupby(stations.set_index("station").city).mean().T
    above = means > 70
    onsets = (above & (means.where(~above).shift().rolling(6).count() == 6))[found.scored_from :].sum()
    assert found.warnings.groupby("city").onsets.first().to_dict() == onsets.to_dict()


def test_warning_level_and_date(region, analyse):
    found = analyse(region[0], permutations=0, warning_level="5 mg/m3", warning_from="2023-06-15")
    assert found.scored_from == pd.Timestamp("2023-06-15")
    assert set(zip(found.warnings.level, found.warnings.verdict, strict=True)) == {(5000, "too few onsets")}


def test_findings_state_the_conversion_of_a_warning_level(air):
    frame = air({"Alder": 0, "Birch": 3}, days=59).reset_index()
    data = airtail.read(frame, pollutant="NO2", unit="ppb", temperature=20)
    found = airtail.analyse_network(data, permutations=0, warning_level="200 ug/m3")
    assert "200 ug/m3 of NO2 was taken as 104.6 ppb, at 20 °C and 101.325 kPa." in found.findings[-1]


@pytest.mark.parametrize(
    ("by", "wanted", "expected"),
    [
        ("season", (), {"2023-DJF": 3, "2023-MAM": 3, "2023-JJA": 3, "2023-SON": 3, "2024-DJF": 3}),
        ("pooled-season", (), {"DJF": 5, "MAM": 3, "JJA": 3, "SON": 3}),
        ("month", ("2023-8", "2023-amjjas", "2023-08"), {"2023-AMJJAS": 6, "2023-08": 1}),
        ("month", ("2024",), {"2024-01": 1, "2024-02": 1}),
    ],
)
def test_periods(by, wanted, expected):
    found = periods.choose_periods(range(12 * 2023, 12 * 2024 + 2), by, wanted)
    assert [(period.name, len(period.months)) for period in found] == list(expected.items())


def test_a_pooled_season_keeps_monthly_thresholds_and_ignores_shared_seasons(air, analyse):
    frame = air({"a": 0, "b": 6} | {f"s{k}": None for k in range(12)}, days=730)
    frame = frame.mul(frame.index.month, axis=0)
    found = analyse(frame, period="JJA")
    assert found.periods == ("JJA",)
    july = found.thresholds.query("month == '2024-07' and station == 'a'").threshold.item()
    assert (july, found.thresholds.month.nunique()) == (pytest.approx(frame.a["2024-07"].quantile(0.9)), 6)
    assert found.pairs[found.pairs.significant][["station_a", "lag"]].to_numpy().tolist() == [["a", 6]]


def test_no_lag_spans_the_gap_between_pooled_years():
    laid, grid = periods.lay_out({0: np.ones((1, 743)), 1: np.ones((1, 672)), 12: np.ones((1, 744))}, 24, 48)
    assert grid.months[0].stop == grid.months[1].start
    assert np.isnan(laid[0, grid.months[1].stop :][:48]).all()


def test_averages_come_after_screening(air, analyse):
    frame = air({"a": 0, "b": 24, "witness": 0}, days=365)
    frame.loc["2023-07-10 12:00", "a"] = 9000
    found = analyse(frame, station=["a", "b"], average="daily-max", period="2023-JJA")
    assert found.pairs[["lag", "order"]].to_numpy().tolist() == [[24, "a"]]
    assert found.suspect.value.tolist() == [9000]
    clean = frame.a.mask(frame.a == 9000).resample("D").max()["2023-07"].quantile(0.9)
    assert found.thresholds.query("month == '2023-07' and station == 'a'").threshold.item() == pytest.approx(
        clean
    )


def test_months_are_local_across_a_clock_change(air, analyse):
    frame = air({"a": 0, "b": 6}, days=70, start="2023-02-25").tz_localize("UTC").tz_convert("Europe/Berlin")
    found = analyse(frame)
    assert found.thresholds.readings.tolist() == [743, 743, 720, 720]
    assert found.pairs.lag.tolist() == [6, 6]
    assert "2023-02, 2023-05" in found.notes[-1]


def test_distance_limit(region, analyse, result):
    near = analyse(region[0], stations=region[1], max_distance=100, period="2023-01").pairs
    expected = result.pairs.query("period == '2023-01' and distance_km <= 100").reset_index(drop=True)
    assert len(near) == 17
    pd.testing.assert_frame_equal(near.loc[:, :"lag"], expected.loc[:, :"lag"])
    pole_to_equator = distances(pd.DataFrame({"lon": [0, 77], "lat": [90, 0]}), 0, np.array([1]))
    assert pole_to_equator == pytest.approx(10_007.5, abs=0.1)


def test_as_published_follows_the_papers_steps(region, analyse):
    frame, stations = region
    found = analyse(frame, stations=stations, as_published=True, tqcc_cutoff=0.3, period="2023-02")
    pairs, city = found.pairs, stations.set_index("station").city
    assert pairs.lag.equals(pairs.d_biggest.astype(int))
    assert pairs.significant.equals(pairs.p_value <= 0.05)
    within_12 = 0
    for (a, b), row in zip(combinations(sorted(set(city)), 2), found.cities.itertuples(), strict=True):
        own = pairs[(pairs.station_a.map(city) == a) & (pairs.station_b.map(city) == b)]
        assert row.linked_share == (own.q0 >= 0.3).mean()
        winners = own.order[own.order != "undetermined"].mode()
        assert row.order == (winners[0] if len(winners) == 1 else "undetermined")
        within_12 += (own.d_biggest.abs() <= 12).mean() >= 0.7
    assert found.sensitivity_lag.query("lags == '12h' and share == 0.7").city_pairs.item() == within_12
    assert found.sensitivity_tqcc.query("tqcc_cutoff == 0.3").city_pairs.iloc[0] == found.cities.linked.sum()


def test_stations_that_lack_data_are_listed_and_the_rest_run(air, analyse):
    frame = air({"a": 0, "b": 0, "gappy": 0}, days=59).assign(flat=7.0)
    frame.loc["2023-02-01":"2023-02-14", "gappy"] = np.nan
    found = analyse(frame)
    assert found.left_out.query("station == 'gappy'").to_numpy().tolist() == [
        ["2023-02", "gappy", "50% missing"]
    ]
    assert found.left_out.query("station == 'flat'").reason.str.contains("constant").all()
    assert found.pairs.period.value_counts().to_dict() == {"2023-01": 3, "2023-02": 1}
    assert found.cities.city_a.equals(found.pairs.station_a)


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"station": "a"}, TooLittleData, "at least two stations"),
        ({"station": "nope"}, AirtailError, "Unknown station"),
        ({"period": "2031-01"}, TooLittleData, "runs from 2023-01"),
        ({"period": "2023-13"}, AirtailError, "not a period"),
        ({"period": "summer"}, AirtailError, "not a period"),
        ({"max_distance": 5}, AirtailError, "station list"),
        ({"warning_from": "soon"}, AirtailError, "warning_from"),
        ({"stations": pd.DataFrame({"station": ["x"], "city": ["X"]})}, AirtailError, "none of the stations"),
    ],
)
def test_mistakes(air, analyse, options, error, words):
    with pytest.raises(error, match=words):
        analyse(air({"a": 0, "b": 0}), **options)


def test_too_many_pairs_are_refused(air, analyse, monkeypatch):
    monkeypatch.setattr(periods, "MOST_PAIRS", 2)
    with pytest.raises(AirtailError, match="max_distance"):
        analyse(air({"a": 0, "b": 0, "c": 0}))


def test_exports_read_back(result):
    files, links = chapter(result).files, result.cities[result.cities.linked]
    graph = networkx.parse_graphml(files["network.graphml"])
    assert (set(graph), graph.number_of_edges()) == ({*DELAYS, "Lone"}, len(links))
    assert sorted(lag for *_, lag in graph.edges(data="lag")) == sorted(links.lag)
    lines = [
        each
        for each in json.loads(files["network.geojson"])["features"]
        if each["properties"]["kind"] == "link"
    ]
    assert len(lines) == len(links)
    assert lines[0]["geometry"] == {"type": "LineString", "coordinates": [[11, 50.075], [13, 50.075]]}


def test_every_figure_draws(result):
    figures = chapter(result).figures
    assert len(figures) == 11
    assert all(render([figure])[0].svg.count(b"<text") > 3 for figure in figures)


@pytest.mark.parametrize("city", [None, "One city"])
def test_sparse_results_and_odd_names_still_report(air, analyse, city):
    names = ["<script>", "$x^$", "_a"]
    stations = city and pd.DataFrame({"station": names, "city": city, "lon": 1, "lat": 2})
    found = analyse(air(dict.fromkeys(names)), stations=stations)
    report = chapter(found)
    assert "No two cities" in " ".join(report.findings)
    assert {"pairs", "cities", "groups"} <= {table.name for table in report.tables}
    for name in dir(found):
        if name.startswith("plot_"):
            getattr(found, name)().figure.draw_without_rendering()
            pyplot.close()
