"""A series and its weather, arranged by day."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from airtail.errors import TooLittleData
from airtail.numerics import Array
from airtail.numerics.harmonics import YEAR
from airtail.observations.averaging import CAPTURE
from airtail.observations.runs import DAY

FEWEST_DAYS = 90
SHORTEST_FOR_TREND = 1.5  # years; in less, a trend cannot be told from the seasons
WEATHER_NEEDED = 2 / 3  # of the days with readings
_PARTS = 4  # of a day


@dataclass(frozen=True, eq=False)
class DailyRecord:
    """A series by local day, from its first valid day to its last.

    `readings` is days x parts of a day. `weather` has every hour of those days, and is None if there is too
    little. `known` marks the days whose weather is known, which without weather is all of them.
    """

    series: pd.Series
    step: pd.Timedelta
    days: pd.DatetimeIndex
    means: Array
    readings: Array
    weather: pd.DataFrame | None
    known: Array

    @property
    def valid(self) -> Array:
        return ~np.isnan(self.means)

    @property
    def is_daily(self) -> bool:
        return self.step >= DAY

    @property
    def has_trend(self) -> bool:
        """Whether it is long enough, with three months or more that were seen in two different years."""
        visits = np.bincount(self.days.day_of_year[self.valid])
        return len(self.days) >= SHORTEST_FOR_TREND * YEAR and int((visits > 1).sum()) >= FEWEST_DAYS

    def day_of(self, times: pd.DatetimeIndex) -> Array:
        """The row of each time. One outside the record gets the nearest."""
        return day_numbers(times, self.days[0]).clip(0, len(self.days) - 1)


def day_numbers(times: pd.DatetimeIndex, first: pd.Timestamp) -> Array:
    return (times.tz_localize(None).values.astype("M8[D]") - np.datetime64(first, "D")).astype(int)


def daily_record(series: pd.Series, weather: pd.DataFrame | None) -> DailyRecord:
    """From a series on a regular grid and its hourly weather."""
    wall = series.index.tz_localize(None)
    step = pd.Series(wall).diff().median() if len(wall) > 1 else DAY
    per_day = max(round(DAY / step), 1)
    parts, values = _PARTS if per_day >= _PARTS else 1, series.to_numpy(float)
    day = day_numbers(wall, wall[0])
    means = _means(day, values, day[-1] + 1, CAPTURE * per_day)
    valid = np.flatnonzero(~np.isnan(means))
    if len(valid) < FEWEST_DAYS:
        raise TooLittleData(f"It has {len(valid)} valid days, and {FEWEST_DAYS} are needed.")
    if not np.nanmax(means) > max(np.nanmin(means), 0):
        raise TooLittleData("Its daily means never vary, or are never above 0.")
    span = slice(valid[0], valid[-1] + 1)
    days = pd.date_range(wall[0].normalize(), periods=len(means), name="time")[span]
    cells = day * parts + wall.hour.to_numpy() * parts // 24
    readings = _means(cells, values, len(means) * parts, per_day / parts / 2).reshape(-1, parts)[span]
    hourly, known = _usable_weather(weather, days, ~np.isnan(means[span]))
    return DailyRecord(series, step, days, means[span], np.maximum(readings, 0), hourly, known)


def _means(groups: Array, values: Array, size: int, fewest: float) -> Array:
    seen = ~np.isnan(values)
    counts = np.bincount(groups[seen], minlength=size)
    sums = np.bincount(groups[seen], values[seen], minlength=size)
    return np.where(counts >= fewest, sums / np.maximum(counts, 1), np.nan)


def _usable_weather(
    weather: pd.DataFrame | None, days: pd.DatetimeIndex, valid: Array
) -> tuple[pd.DataFrame | None, Array]:
    """The variables that vary and cover enough of the record, and the days that have most of them."""
    if weather is not None and weather.size:
        hours = weather.set_axis(weather.index.tz_localize(None).floor("h"))
        hours = hours[~hours.index.duplicated()].reindex(
            pd.date_range(days[0], periods=24 * len(days), freq="h")
        )
        covered = hours.notna().to_numpy().reshape(len(days), 24, -1).sum(axis=1) >= 6
        usable = (covered[valid].mean(axis=0) >= WEATHER_NEEDED) & (hours.max() > hours.min()).to_numpy()
        if usable.any():
            return hours.loc[:, usable], covered[:, usable].mean(axis=1) > 0.5
    return None, np.ones(len(days), bool)
