"""Scores of past forecasts, summed in blocks of days, since neighbouring forecasts share their errors."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtr, stdtrit

from airtail.numerics import Array
from airtail.prediction.forecasts import Forecasts
from airtail.prediction.series import Pace, batches
from airtail.prediction.shapes import DECILES
from airtail.prediction.trailing import lagged, trailing_sum

QUIET_HOURS = 6
_FEWEST_BLOCKS = 3


@dataclass(frozen=True, eq=False)
class ScoreSums:
    """Sums as places by blocks by targets; and the `chances` of each step, NaN where they are not scored."""

    count: Array
    loss: Array
    inside: Array
    brier: Array
    chances: Array

    @classmethod
    def of(cls, outlook: Forecasts, outcomes: Array, levels: Array, pace: Pace) -> Self:
        """`loss` is the quantile loss over the deciles, and `inside` counts outcomes in the 10-90% band."""
        parts = (
            cls._of_few(outlook.at(few), outcomes[few], levels[few], pace) for few in batches(len(levels))
        )
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    @staticmethod
    def _of_few(outlook: Forecasts, outcomes: Array, levels: Array, pace: Pace) -> tuple[Array, ...]:
        sums, chances, shares = [], [], DECILES.astype(np.float32)
        for start in range(0, outcomes.shape[1], pace.block):
            rows = slice(start, start + pace.block)
            issued, observed = outlook.during(rows), outcomes[:, rows]
            misses = observed[..., None] - issued.deciles()
            is_scored = ~np.isnan(misses[..., 0])
            loss = (shares * misses - np.minimum(misses, 0)).mean(-1)
            is_inside = (misses[..., 0] >= 0) & (misses[..., -1] <= 0)
            chances.append(np.where(is_scored, issued.chances(levels), np.nan))
            brier = (chances[-1] - (observed > levels[:, None, None])) ** 2
            sums.append([np.nansum(part, 1, float) for part in (is_scored, loss, is_inside, brier)])
        return *np.stack(sums, axis=2), np.concatenate(chances, 1)


class Skill(NamedTuple):
    """The share of a baseline's loss that is saved. The p-value is 1 unless some is, and else two-sided."""

    estimate: Array
    low: Array
    high: Array
    p_value: Array


def skill(ours: Array, theirs: Array, confidence: float) -> Skill:
    """From losses summed by block, along the last axis: a ratio of sums, with Student's interval."""
    total, blocks = theirs.sum(-1), np.count_nonzero(theirs, axis=-1)
    ratio = share(ours.sum(-1), total)
    freedom = np.where(blocks >= _FEWEST_BLOCKS, blocks - 1, np.nan)
    error = share(np.sqrt(np.square(ours - ratio[..., None] * theirs).sum(-1) * blocks / freedom), total)
    reach = error * stdtrit(freedom, (1 + confidence) / 2)
    p_value = np.fmin(2 * chance_of_mean(theirs - ours), 1)
    return Skill(1 - ratio, 1 - ratio - reach, 1 - ratio + reach, p_value)


def chance_of_mean(sums: Array) -> Array:
    """The one-sided p-value that these sums by block are positive on average. Empty blocks do not count."""
    total, blocks = sums.sum(-1), np.count_nonzero(sums, axis=-1)
    freedom = np.where(blocks >= _FEWEST_BLOCKS, blocks - 1, np.nan)
    variance = np.maximum(blocks * np.square(sums).sum(-1) - total**2, 0) / freedom
    return np.nan_to_num(stdtr(freedom, -share(total, np.sqrt(variance))), nan=1.0)


def by_block(values: Array, pace: Pace) -> Array:
    """Sums along the last axis, in which a gap counts as zero."""
    return np.add.reduceat(np.nan_to_num(values), range(0, values.shape[-1], pace.block), -1, float)


def share(part: Array, whole: Array) -> Array:
    """A ratio that is NaN where the whole is nothing."""
    return part / np.where(whole > 0, whole, np.nan)


class Onsets(NamedTuple):
    """Places by steps. An onset is an exceedance after some hours without one, which are `quiet`."""

    begins: Array
    quiet: Array

    @classmethod
    def of(cls, values: Array, levels: Array, pace: Pace) -> Onsets:
        above = values > levels.astype(values.dtype)[:, None]
        is_calm = trailing_sum(above, pace.steps(QUIET_HOURS)) == 0
        return cls(above & lagged(is_calm, 1), is_calm & ~np.isnan(values))

    def at(self, places: Array | slice, rows: slice) -> Onsets:
        return Onsets(self.begins[places, rows], self.quiet[places, rows])

    def alarms(self, chances: Array, cutoffs: Array | float, steps: int) -> Array:
        """For each place: the onsets, those caught, their steps of notice, the alarms, and the false ones.

        An alarm is a quiet step whose chance of an exceedance within `steps` reaches the cut-off.
        """
        length = chances.shape[1]
        times = np.arange(length)
        later = np.where(self.begins, times, 2 * length + steps)
        upcoming = np.minimum.accumulate(later[:, ::-1], axis=1)[:, ::-1]
        is_watched = self.quiet & ~np.isnan(chances)
        is_due, is_alarm = upcoming - times <= steps, is_watched & (chances >= cutoffs)

        def firsts(flags: Array) -> Array:
            """Of the flags that come before each onset, the first."""
            reached = np.maximum.accumulate(np.where(flags, upcoming, 0), axis=1)
            return np.diff(reached, prepend=0) > 0

        caught = firsts(is_alarm & is_due)
        counted = (
            firsts(is_watched & is_due),
            caught,
            caught * (upcoming - times),
            is_alarm,
            is_alarm & ~is_due,
        )
        return np.array([part.sum(1) for part in counted])
