"""Years that could come, pieced together from stretches of the record at the same time of year."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from airtail.errors import TooLittleData
from airtail.limits.averages import Averages
from airtail.limits.standard import Limit
from airtail.limits.years import legal_year, lower_of_two_days, yearly_mean
from airtail.numerics import Array
from airtail.numerics.harmonics import YEAR

DRAWS = 1000
_NEARBY = 20  # days either side of its time of year that a stretch may come from
_STEP, _STEPS = 0.01, 800  # the grid of log concentrations, downwards from the highest
_HALVINGS = 11


class Tally:
    """How many values of any run of days pass any level, found without looking at them again."""

    def __init__(self, values: Array) -> None:
        days, slots = np.nonzero(values > 0)
        logs = np.log(values[days, slots])
        self.top = logs.max(initial=-20) + _STEP
        steps = np.minimum((self.top - logs) / _STEP + 1, _STEPS - 1).astype(int)
        counts = np.zeros((_STEPS, len(values) + 1), np.int32)
        np.add.at(counts, (steps, days + 1), np.int32(1))
        # A row a level, since a call asks for a few levels on all days.
        self._counts = counts.cumsum(1, out=counts)
        for step in range(1, _STEPS):  # NumPy's cumsum is slow down columns
            counts[step] += counts[step - 1]

    def above(self, starts: Array, stops: Array, log_level: Array) -> Array:
        """The count in each row of stretches, above that row's level."""
        step = np.clip(np.rint((self.top - log_level) / _STEP), 0, _STEPS - 1).astype(int)
        row = step[:, None] * self._counts.shape[1]
        return np.einsum("ij->i", self._counts.take(row + stops) - self._counts.take(row + starts))


class Stock:
    """The days that future years are drawn from."""

    def __init__(self, limit: Limit, record: Averages) -> None:
        self.limit, self.record = limit, record
        self.totals, self.valid = (np.r_[0, daily.cumsum()] for daily in (record.totals, record.valid))
        self._day = record.days.day_of_year.to_numpy()

    @cached_property
    def values(self) -> Tally:
        # Windows that may not overlap are taken at fixed hours.
        return Tally(self.record.values[:, 7::8] if self.limit.not_overlapping else self.record.values)

    @cached_property
    def pairs(self) -> Tally:
        return Tally(lower_of_two_days(self.record)[:, None])

    def year(self, so_far: Averages, days: pd.DatetimeIndex, rng: np.random.Generator) -> FutureYears:
        """Draws of a year with these days to come. A stretch is a third of a month."""
        thirds = 3 * (days.month.to_numpy() - 1) + np.minimum((days.day.to_numpy() - 1) // 10, 2)
        thirds, firsts, lengths = np.unique(thirds, return_index=True, return_counts=True)
        starts = np.zeros((DRAWS, len(thirds)), int)
        for place, day in enumerate(days.day_of_year.to_numpy()[firsts]):
            if len(choices := self._stretches(day, lengths[place])):
                starts[:, place] = rng.choice(choices, DRAWS)
            elif thirds[place] // 3 + 1 in self.limit.months:
                raise TooLittleData(f"no readings near {days[firsts[place]]:%B} to draw on")
            else:
                lengths[place] = 0  # a monitor that runs only in its season
        return FutureYears(self, so_far, starts, starts + lengths, thirds // 3, np.zeros(DRAWS))

    def _stretches(self, day: int, length: int) -> Array:
        """The first rows of those near this day of the year that have half the data of the best, or more."""
        near = np.flatnonzero(np.abs((self._day - day + 182) % 365 - 182) <= _NEARBY)
        near = near[near + length <= len(self._day)]
        valid = self.valid[near + length] - self.valid[near]
        return near[valid > max(valid.max(initial=0) / 2, 1e-6)]


@dataclass(frozen=True, eq=False)
class FutureYears:
    """Draws of one year: what it has had `so_far`, then stretches of the stock times exp(`shift`).

    A `share` below 1 is what a cut leaves of the concentrations, in a year that has not begun.
    """

    stock: Stock
    so_far: Averages
    starts: Array
    stops: Array
    months: Array
    shift: Array

    def shifted(self, shift: Array) -> FutureYears:
        return replace(self, shift=shift)

    def statistic(self, share: float = 1) -> Array:
        limit = self.stock.limit
        if not limit.is_count:
            return self.concentration * share
        return self.exceedances(share) * (YEAR / self._valid if limit.scaled_for_gaps else 1)

    def exceedances(self, share: float = 1) -> Array:
        return self._exceedances_so_far + self._above(self.stock.values, self.stock.limit.threshold / share)

    def consecutive(self, share: float = 1) -> Array:
        """Whether the level is exceeded on two days in a row, where the law forbids that."""
        limit = self.stock.limit
        if not limit.not_consecutive:
            return np.zeros(DRAWS, bool)
        already = limit.exceeded_by(lower_of_two_days(self.so_far)).any()
        return already | (self._above(self.stock.pairs, limit.threshold / share) > 0)

    @cached_property
    def concentration(self) -> Array:
        """The year's mean, or the value that decides."""
        limit = self.stock.limit
        if not limit.is_mean:
            return self.at_rank(np.rint(limit.deciding_rank(self._valid * self.stock.record.values.shape[1])))
        months = np.eye(12)[self.months]
        totals = self._sums(self.stock.totals) @ months * np.exp(self.shift)[:, None]
        valid = self._sums(self.stock.valid) @ months
        so_far = self.so_far
        return yearly_mean(
            limit, totals + so_far.by_month(so_far.totals), valid + so_far.by_month(so_far.valid)
        )

    @property
    def capture(self) -> float:
        """The share of the days to come that has values, within the monitor's season."""
        return float(self._sums(self.stock.valid).sum() / max((self.stops - self.starts).sum(), 1))

    def mean_to_come(self) -> Array:
        return self._sums(self.stock.totals).sum(1) / np.maximum(self._sums(self.stock.valid).sum(1), 1e-9)

    def at_rank(self, rank: Array | float) -> Array:
        """Each draw's value at this rank from the highest, by bisection."""
        tally, seen = self.stock.values, np.sort(np.log(self.so_far.values[self.so_far.values > 0]))
        high = np.maximum(tally.top + self.shift, seen.max(initial=-np.inf))
        low = tally.top + self.shift - _STEP * _STEPS
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            count = len(seen) - np.searchsorted(seen, middle) + self._above(tally, np.exp(middle))
            low, high = np.where(count >= rank, middle, low), np.where(count >= rank, high, middle)
        return np.exp((low + high) / 2)

    @cached_property
    def _exceedances_so_far(self) -> float:
        return legal_year(self.stock.limit, self.so_far).exceedances if len(self.so_far.days) else 0

    @cached_property
    def _valid(self) -> Array:
        return self.so_far.valid.sum() + self._sums(self.stock.valid).sum(1)

    def _above(self, tally: Tally, level: Array | float) -> Array:
        return tally.above(self.starts, self.stops, np.log(level) - self.shift)

    def _sums(self, cumulative: Array) -> Array:
        return cumulative[self.stops] - cumulative[self.starts]
