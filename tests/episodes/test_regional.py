"""Episodes of a region: the times when K or more places are above the threshold."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import airtail
from airtail import simulated
from airtail.episodes.present.chapter import chapter
from airtail.errors import AirtailError
from airtail.report.figures import render

QUICK = {"resamples": 0, "replicates": 0}
HOURS = pd.date_range("2023-01-01", periods=60, freq="h", name="time")


@pytest.fixture
def frame():
    """A is high from hour 10, B from 14, C from 16 and D for hour 18; all are clean from hour 20."""
    frame = pd.DataFrame(10.0, HOURS, list("ABCD"))
    frame.iloc[10:20, 0], frame.iloc[14:20, 1], frame.iloc[16:20, 2], frame.iloc[18, 3] = 90, 80, 70, 60
    return frame


def analysed(frame, **options):
    observations = airtail.read(frame.reset_index(), pollutant="PM10", unit="ug/m3")
    return airtail.analyse_episodes(
        observations, **{"threshold": 50, "at_least": 2, "keep_suspect": True} | options
    )


def test_an_episode_has_its_extent_its_members_and_who_went_first(frame):
    result = analysed(frame)
    (episode,) = result.episodes.itertuples()
    assert (episode.start, episode.duration, episode.intensity) == (HOURS[14], 6, 80)
    assert (episode.extent, episode.extent_time, episode.members, episode.leaders) == (
        4,
        HOURS[18],
        "A; B; C; D",
        "A",
    )
    assert result.members.joined.tolist() == HOURS[[10, 14, 16, 18]].tolist()
    assert result.members[["hours", "peak"]].to_numpy().tolist() == [[6, 90], [6, 80], [4, 70], [1, 60]]
    said = " ".join(result.findings)
    assert "at 2 or more of 4 stations" in said
    assert "4 of the 4 stations reporting on 1 January 2023. A went first" in said


def test_a_short_gap_does_not_hide_who_went_first_and_an_outage_does(frame):
    frame.iloc[12:14] = np.nan
    assert analysed(frame).members.joined[0] == HOURS[10]
    frame.iloc[8:14] = np.nan
    assert analysed(frame).episodes[["censored", "leaders"]].to_numpy().tolist() == [[True, ""]]


def test_an_outage_is_not_observed_time(frame):
    frame.iloc[30:50, :2] = np.nan
    assert analysed(frame).stations.observed_years.item() == pytest.approx(40 / 8766)


def test_no_regional_episode_is_a_result(frame):
    result = analysed(frame, threshold=85)
    assert "The highest level that 2 stations reached at once was 80" in result.findings[0]
    assert all(render([figure])[0].views for figure in chapter(result).figures)


def test_the_figure_has_the_places_in_the_order_of_joining(frame):
    result = analysed(frame[list("DCBA")].tz_localize("Asia/Shanghai"))
    ax = result.plot_places(0)
    assert [label.get_text() for label in ax.get_yticklabels()] == list("ABCD")
    assert (ax.images[0].get_array() > 50).sum(axis=1).tolist() == [10, 6, 4, 1]
    pyplot.close("all")
    with pytest.raises(AirtailError, match="counted from 0"):
        result.plot_places(1)
    with pytest.raises(AirtailError, match="at_least"):
        analysed(frame, at_least=None).plot_places()


def test_a_sweep_is_the_analysis_at_each_threshold(frame):
    frame.iloc[30:50, :2] = 30
    frame.iloc[35:45, 0] = np.nan
    swept = analysed(frame, sweep=[20]).sweep.iloc[0]
    alone = analysed(frame, threshold=20).stations.iloc[0]
    assert swept.censored == alone.censored == 2
    assert swept.rate == alone.rate


def test_a_saved_model_builds_the_same_series_from_new_data(tmp_path):
    readings, listed = simulated.readings().filter(regex="time|station|PM2.5"), simulated.stations()
    three = readings.query("station < 'Dunmore'")
    fit = airtail.analyse_episodes(three, threshold=80, stations=listed, cities=True, at_least=2, **QUICK)
    fit.model.save(path := tmp_path / "model.json")

    scored = airtail.analyse_episodes(readings, model=path, stations=listed)
    assert scored.definition == fit.definition
    columns = ["start", "duration", "intensity", "members", "years"]
    pd.testing.assert_frame_equal(scored.episodes[columns], fit.episodes[columns])
    assert "Left out Dunmore" in " ".join(scored.notes)

    week = readings[pd.to_datetime(readings.time) < "2021-01-08"]
    with pytest.raises(AirtailError, match="at_least is 3 here and 2 in the model"):
        airtail.analyse_episodes(week, model=path, stations=listed, at_least=3)
    with pytest.raises(AirtailError, match="model is of Alder, Birch, Cedar"):
        airtail.analyse_episodes(week.query("station > 'Cedar'"), model=path, stations=listed)


def test_bth_equals_a_plain_count(shared):
    folder = shared / "data/bth-2019"
    readings = pd.read_csv(folder / "PM25.csv.gz", index_col=0, parse_dates=True).shift(-1, freq="h")
    city = pd.read_csv(folder / "stations.csv", index_col="station").city
    days = readings.T.groupby(city).mean().T.resample("D")
    count = (days.mean().where(days.count() >= 18) > 75).sum(axis=1)
    runs = count[count >= 5].reset_index(name="cities").groupby((count < 5).cumsum()[count >= 5].to_numpy())

    episodes = airtail.analyse_episodes(
        airtail.read(folder / "PM25.csv.gz", pollutant="PM2.5", stamps="end"),
        threshold=75,
        average="daily-mean",
        stations=folder / "stations.csv",
        cities=True,
        at_least=5,
        **QUICK,
    ).episodes
    assert (len(episodes), episodes.duration.sum() / 24) == (27, 70)
    assert episodes.start.tolist() == runs.time.min().tolist()
    assert (episodes.duration / 24).tolist() == runs.size().tolist()
    assert episodes.extent.tolist() == runs.cities.max().tolist()
