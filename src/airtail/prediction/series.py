"""What the forecaster is given, and what it is asked for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from airtail.numerics import Array
from airtail.numerics.harmonics import annual_waves

AT, WITHIN, DAILY_MEAN, DAILY_MAX = "at", "within", "daily-mean", "daily-max"
CAPTURE = 0.75
_BATCH = 48
_SCORED_HOURS, _WINDOW_HOURS, _DAYS_AHEAD = (1, 2, 3, 6, 12, 24, 48), (3, 6, 12, 24, 48), 3


class Patch(NamedTuple):
    """An index into arrays of places by steps."""

    places: slice
    rows: slice


def batches(count: int) -> list[slice]:
    """A few places at a time. All of a large network's predictors at once would fit in no cache."""
    return [slice(first, first + _BATCH) for first in range(0, count, _BATCH)]


class Target(NamedTuple):
    """The value `steps` ahead, the highest within `steps`, or a statistic of tomorrow."""

    kind: str
    steps: int


@dataclass(frozen=True)
class Pace:
    """The steps in a day, and the spans that follow from that."""

    per_day: int

    def steps(self, hours: int) -> int:
        return max(hours * self.per_day // 24, 1)

    def hours(self, steps: int) -> int:
        return steps * 24 // self.per_day

    @property
    def is_daily(self) -> bool:
        return self.per_day == 1

    @property
    def reach(self) -> int:
        """The furthest step that is forecast."""
        return _DAYS_AHEAD if self.is_daily else 2 * self.per_day

    @property
    def spell(self) -> int:
        """What counts as lately: a day, or a week of daily values."""
        return 7 if self.is_daily else self.per_day

    @property
    def between_fits(self) -> int:
        return 14 if self.is_daily else 3 * self.per_day

    @property
    def block(self) -> int:
        """The steps over which forecasts' errors are taken to be dependent."""
        return 14 if self.is_daily else 5 * self.per_day

    @property
    def lateness(self) -> int:
        """The steps by which a place may trail the newest reading, and not be stale."""
        return self.steps(3)

    def memory(self, half_life: float) -> float:
        """The weight that the past keeps from one fit to the next, for a half-life in spells."""
        return 0.5 ** (self.between_fits / (half_life * self.spell))

    @cached_property
    def targets(self) -> tuple[Target, ...]:
        """Every step ahead, then the windows, then tomorrow."""
        windows = sorted({self.reach, *map(self.steps, _WINDOW_HOURS)})
        return (
            *(Target(AT, steps) for steps in range(1, self.reach + 1)),
            *(Target(WITHIN, steps) for steps in windows),
            *(Target(kind, self.reach) for kind in (DAILY_MEAN, DAILY_MAX) if not self.is_daily),
        )

    @cached_property
    def scored(self) -> tuple[Target, ...]:
        """The targets whose past forecasts are kept."""
        kept = {self.reach, *map(self.steps, _SCORED_HOURS)}
        return tuple(target for target in self.targets if target.kind != AT or target.steps in kept)

    def positions(self, targets: tuple[Target, ...]) -> list[int]:
        return [self.targets.index(target) for target in targets]


@dataclass(frozen=True, eq=False)
class PlaceSeries:
    """`values` are places by steps, and `covariates` are variables by places by steps, on one regular grid.

    `clock` is each step's local time as numpy.datetime64, and goes on for `pace.reach` steps after the last.
    """

    values: Array
    covariates: Array
    clock: Array
    pace: Pace

    @classmethod
    def on_grid(cls, layers: Array, start: pd.Timestamp, step: pd.Timedelta) -> Self:
        """From the values and then the covariates, as layers by places by steps."""
        pace = Pace(pd.Timedelta(days=1) // step)
        clock = pd.date_range(start, periods=layers.shape[-1] + pace.reach, freq=step)
        return cls(layers[0], layers[1:], clock.tz_localize(None).to_numpy(), pace)

    def before(self, step: int) -> Self:
        clock = self.clock[: step + self.pace.reach]
        return replace(
            self, values=self.values[:, :step], covariates=self.covariates[..., :step], clock=clock
        )

    def schedule(self) -> list[tuple[slice, slice]]:
        """For each fit: the issue times whose outcomes came in since the last, and those that it serves."""
        length, every, reach = self.values.shape[1], self.pace.between_fits, self.pace.reach
        return [
            (slice(max(at - every - reach, 0), max(at - reach, 0)), slice(at, min(at + every, length)))
            for at in range(0, length, every)
        ]

    @cached_property
    def phase(self) -> Array:
        """The share of the day that has passed at each step; for daily values, of the week."""
        hours, cycle = self.clock.astype("datetime64[h]").astype(int), 168 if self.pace.is_daily else 24
        return (hours % cycle / cycle).astype(np.float32)

    @cached_property
    def season(self) -> Array:
        """At each step, from 1 at New Year to -1 at midyear. So autumn can be learnt from spring."""
        days = self.clock[: self.values.shape[1]].astype("datetime64[h]").astype(int) / 24
        return annual_waves(days, 1)[:, 0].astype(np.float32)

    def patches(self, rows: slice) -> list[Patch]:
        return [Patch(places, rows) for places in batches(len(self.values))]

    def ahead(self, values: Array, rows: slice) -> Array:
        """For each of these steps, the values that follow it, along a new last axis."""
        following = values[:, rows.start + 1 : rows.stop + self.pace.reach]
        short = rows.stop - rows.start + self.pace.reach - 1 - following.shape[1]
        padded = np.pad(following, ((0, 0), (0, short)), constant_values=np.nan)
        return sliding_window_view(padded, self.pace.reach, axis=1)

    def summarised(self, paths: Array, rows: slice) -> Array:
        """The targets other than single steps, from paths that start after these steps.

        A window or a day needs three quarters of its values.
        """
        pace = self.pace
        # With the steps ahead first, each reduction runs over whole planes, which is several times as fast.
        paths = np.moveaxis(paths, -1, 0).copy()
        is_known, windows = ~np.isnan(paths), [steps for kind, steps in pace.targets if kind == WITHIN]
        columns = [
            np.where(
                is_known[:steps].sum(0, np.int8) >= CAPTURE * steps, np.fmax.reduce(paths[:steps]), np.nan
            )
            for steps in windows
        ]
        if not pace.is_daily:
            days = self.clock[rows.start : rows.stop + pace.reach].astype("datetime64[D]").astype(int)
            is_tomorrow = sliding_window_view(days[1:], paths.shape[-1]) == days[: -pace.reach] + 1
            is_used = is_known & is_tomorrow[:, None]
            count, used = is_used.sum(0, np.int8), np.where(is_used, paths, 0)
            for value in (used.sum(0) / np.maximum(count, 1), used.max(0)):
                columns.append(np.where(count >= CAPTURE * pace.per_day, value, np.nan))
        return np.stack(columns, axis=-1)

    @cached_property
    def outcomes(self) -> Array:
        """What came to pass: places by issue times by scored targets."""
        kept, parts = self.pace.positions(self.pace.scored), []
        for _, rows in self.schedule():
            paths = self.ahead(self.values, rows)
            parts.append(np.concatenate([paths, self.summarised(paths, rows)], axis=-1)[..., kept])
        return np.concatenate(parts, axis=1)
