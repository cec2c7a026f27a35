"""The averages that a limit applies to, from the readings as delivered."""

from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta, timezone
from functools import cache, cached_property, reduce

import numpy as np
import pandas as pd

from airtail.errors import TooLittleData
from airtail.limits.standard import Limit
from airtail.numerics import Array
from airtail.numerics.rounding import round_to
from airtail.observations import Observations, Panel
from airtail.observations.averaging import DAILY, clock_means
from airtail.observations.calendar import on_days
from airtail.observations.labels import DAY, HOUR, MINUTE
from airtail.observations.record import PollutantRecord, check_size


@dataclass(frozen=True, eq=False)
class Averages:
    """One station's averages over whole calendar years: a row a day, and a column a time of day."""

    days: pd.DatetimeIndex
    values: Array

    @classmethod
    def of(cls, times: Array, readings: Array, step: int) -> Averages:
        """From readings that are not missing, whose intervals are `step` seconds long."""
        days = _days_of_years(*(times[[0, -1]].astype("M8[Y]").astype(int) + 1970).tolist())
        check_size(len(days) * DAY // step, len(readings))
        values = np.full((len(days), DAY // step), np.nan)
        np.put(values, (times - days.values[0]) // np.timedelta64(step, "s"), readings)
        return cls(days, values)

    @cached_property
    def valid(self) -> Array:
        """The share of each day that has values."""
        return np.isfinite(self.values).mean(axis=1)

    @cached_property
    def totals(self) -> Array:
        """Each day's mean times its valid share, so that sums of the two give a mean."""
        return np.nansum(self.values, axis=1) / self.values.shape[1]

    def between(self, first: date, last: date) -> Averages:
        rows = self.days.slice_indexer(pd.Timestamp(first), pd.Timestamp(last))
        return Averages(self.days[rows], self.values[rows])

    def year(self, year: int) -> Averages:
        return self.between(date(year, 1, 1), date(year, 12, 31))

    def by_month(self, daily: Array) -> Array:
        return np.bincount(self._months, daily, 12)

    @cached_property
    def _months(self) -> Array:
        return self.days.values.astype("M8[M]").astype(int) % 12


def averages_for(
    limit: Limit, observations: Observations, temperature: float, days: tuple[date, date], notes: list[str]
) -> dict[str, Averages]:
    """Each station's averages on these days, in the limit's unit. `observations` hold only its pollutant."""
    records = [_as_stated(record, limit, observations, temperature, notes) for record in observations.records]
    values, step = _averaged(limit, replace(observations, records=tuple(records)), notes)
    values = round_to(values[on_days(values.index, days)], limit.truncate, "down")
    times, readings = values.index.to_numpy(), values.to_numpy().T
    return {
        station: Averages.of(times[known], own[known], step)
        for station, own in zip(values.columns, readings, strict=True)
        if (known := ~np.isnan(own)).any()
    }


@cache
def _days_of_years(first: int, last: int) -> pd.DatetimeIndex:
    return pd.date_range(date(first, 1, 1), date(last, 12, 31))


def in_standard_time(record: PollutantRecord) -> PollutantRecord:
    """On the local clock without summer time, as laws count their days, so that each has 24 hours."""
    times = record.values.index
    if times.tz is not None and record.step < DAY:
        offsets = [datetime(times[-1].year, month, 15, tzinfo=times.tz).utcoffset() for month in (1, 7)]
        times = times.tz_convert(timezone(min(offset or timedelta() for offset in offsets)))
    return replace(record, values=record.values.set_axis(times.tz_localize(None)))


def _as_stated(
    record: PollutantRecord, limit: Limit, observations: Observations, temperature: float, notes: list[str]
) -> PollutantRecord:
    """In the limit's unit and digits. Both come before averaging, which is when laws truncate readings."""
    panel = Panel(
        record.values,
        record.pollutant,
        record.unit,
        pd.Timedelta(seconds=record.step),
        temperature=observations.temperature,
        agency_temperature=record.temperature,
        conversions=record.conversions,
    ).in_unit(limit.unit, temperature)
    notes += panel.conversions
    truncate = limit.truncate if record.step >= HOUR else None
    return replace(record, unit=limit.unit, values=round_to(panel.values, truncate, "down"))


def _averaged(limit: Limit, observations: Observations, notes: list[str]) -> tuple[pd.DataFrame, int]:
    """Times by stations, and the length of a step in seconds."""
    if limit.average.endswith("min"):
        return _minutes(observations, int(limit.average.removesuffix("min")) * MINUTE)
    if limit.average in DAILY:
        return _days(limit, limit.average, observations, notes), DAY
    if limit.average == "peak-season":
        return _days(limit, "daily-max-8h", observations, notes), DAY
    if limit.is_mean and limit.mean_of != "hours":
        return _days(limit, "daily-mean", observations, notes), DAY
    if limit.is_mean:
        return _hours_or_days(limit, observations, notes), HOUR
    panel = observations.panel(average=limit.average)
    notes += panel.notes
    return panel.values, HOUR


def _hours_or_days(limit: Limit, observations: Observations, notes: list[str]) -> pd.DataFrame:
    """Hourly means. Where there are only longer readings, a day's mean stands for each of its hours."""
    parts = []
    if hourly := tuple(record for record in observations.records if record.step <= HOUR):
        panel = replace(observations, records=hourly).panel()
        notes += panel.notes
        parts.append(panel.values)
    if longer := tuple(
        record for record in observations.records if record.step > HOUR and not record.statistic
    ):
        days = _days(limit, "daily-mean", replace(observations, records=longer), notes)
        hours = pd.date_range(days.index[0], periods=24 * len(days), freq="h")
        parts.append(days.reindex(hours, method="ffill"))
    if not parts:
        raise TooLittleData
    return reduce(pd.DataFrame.combine_first, parts)


def _minutes(observations: Observations, length: int) -> tuple[pd.DataFrame, int]:
    means = [
        clock_means(record.values, record.step, length)
        for record in observations.records
        if length % record.step == 0
    ]
    if not means:
        raise TooLittleData
    return pd.concat(means).groupby(level=0).first(), length


def _days(limit: Limit, average: str, observations: Observations, notes: list[str]) -> pd.DataFrame:
    panel = observations.panel(average=average, capture=(limit.day_needs or 1) / limit.day_holds)
    notes += panel.notes
    hourly = tuple(record for record in observations.records if record.step <= HOUR)
    if not (limit.short_days_count and hourly):
        return panel.values
    # A day with too few hours counts if it is above the level whatever the missing ones were.
    if average == "daily-mean":
        least = replace(observations, records=hourly).panel().values.resample("D").sum() / 24
    else:
        least = observations.panel(average=average, capture=1 / 24).values
    return panel.values.fillna(least.where(limit.exceeded_by(least)))
