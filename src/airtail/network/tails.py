"""One period's stations, each reduced to the forms of its upper tail that the pair statistics read."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from airtail.margins.gev import PointProcessFit, fit_point_process
from airtail.network.anomalies import anomalies
from airtail.numerics import Array
from airtail.numerics.quantiles import quantiles

TQCC_QUANTILE, LEAD_QUANTILE = 0.95, 0.7
_FEWEST_FOR_GEV = 10
_BRIDGED_HOURS = 3
_VECTOR = 16


@dataclass(frozen=True)
class Grid:
    """Time within a period: `per_day` steps a day, lags up to `reach` steps, and each month's steps."""

    per_day: int
    reach: int
    months: Sequence[slice]

    @property
    def hours(self) -> int:
        """The length of a step."""
        return 24 // self.per_day

    @property
    def days(self) -> int:
        return -(-self.months[-1].stop // self.per_day)

    @property
    def width(self) -> int:
        """The number of lags, rounded up so that loops over them run in whole vectors."""
        return -(-(2 * self.reach + 1) // _VECTOR) * _VECTOR

    @property
    def lags(self) -> Array:
        """Every lag in steps, in the order that settles ties: 0, 1, -1, 2, -2, ..."""
        size = np.arange(1, 2 * self.reach + 2) // 2
        return np.where(np.arange(len(size)) % 2, size, -size)


@dataclass(frozen=True, eq=False)
class Tails:
    """Arrays with a row a station. Step t is in column t + reach, and padding on both sides is missing.

    Attributes
    ----------
    frechet, level, half, largest
        Readings on the unit Frechet scale (-1 where missing), their 95% quantile, half the number above it,
        and the columns of the readings from the largest down.
    observed, exceeds, tested
        Bits for: there is a reading; it exceeds the threshold; its anomaly exceeds the same quantile.
        Each column holds the day that starts there, so that a lag is an offset and a count is a popcount.
    month_of_day
        The month within which each day may be moved by a permutation, or -1 if it is mostly missing.
    excess
        How far each anomaly's rank lies above LEAD_QUANTILE, or 0. It fades towards long gaps and the ends.
    rate_by_hour
        The share of readings that exceed the threshold, at each step of the day.
    """

    grid: Grid
    names: Array
    frechet: Array
    level: Array
    half: Array
    largest: Array
    observed: Array
    exceeds: Array
    tested: Array
    month_of_day: Array
    excess: Array
    rate_by_hour: Array

    def for_testing(self) -> Tails:
        """Without the large arrays that the permutation test does not read."""
        unread = ("frechet", "largest", "observed", "exceeds", "excess")
        return replace(self, **{name: getattr(self, name)[:, :0] for name in unread})

    def take(self, stations: Array) -> Tails:
        return replace(self, **{part.name: getattr(self, part.name)[stations] for part in fields(self)[1:]})


def reduce_to_tails(
    values: Array, names: Array, grid: Grid, quantile: float
) -> tuple[Tails, list[PointProcessFit]]:
    """The tails of `values`, which is stations by steps, and the fits behind them, one a month."""
    shape = len(values), grid.days * grid.per_day + grid.reach + grid.width + grid.per_day + 4
    frechet, excess = np.full(shape, -1.0), np.zeros(shape, np.float32)
    exceeds, tested = np.zeros(shape, bool), np.zeros(shape, bool)
    month_of_day, fits = np.full((len(values), grid.days), -1), []
    for number, steps in enumerate(grid.months):
        month, columns = values[:, steps], slice(steps.start + grid.reach, steps.stop + grid.reach)
        fits.append(fit := fit_point_process(month.T, quantile))
        rank = _anomaly_ranks(month, fit, grid.per_day)
        frechet[:, columns] = _on_frechet_scale(month, fit)
        excess[:, columns] = np.fmax(rank - LEAD_QUANTILE, 0)
        exceeds[:, columns] = month > fit.threshold[:, None]
        tested[:, columns] = _bridged(rank > quantile, np.isnan(month), _BRIDGED_HOURS // grid.hours)
        month_of_day[:, round(steps.start / grid.per_day) : round(steps.stop / grid.per_day)] = number
    observed = _words(frechet >= 0, grid.per_day)
    month_of_day[2 * np.bitwise_count(by_day(observed, grid)) < grid.per_day] = -1
    whole_days = slice(grid.reach, grid.reach + grid.days * grid.per_day)
    above, read = (
        bits[:, whole_days].reshape(len(values), grid.days, -1).sum(1) for bits in (exceeds, frechet >= 0)
    )
    level = quantiles(np.where(frechet < 0, np.nan, frechet), TQCC_QUANTILE)
    tails = Tails(
        grid=grid,
        names=names,
        frechet=frechet,
        level=level,
        half=(np.count_nonzero(frechet > level[:, None], axis=1) + 1) // 2,
        largest=np.argsort(-frechet).astype(np.uint32),
        observed=observed,
        exceeds=_words(exceeds, grid.per_day),
        tested=_words(tested, grid.per_day),
        month_of_day=month_of_day,
        excess=excess * _fade(frechet >= 0, grid.per_day),
        rate_by_hour=above / np.maximum(read, 1),
    )
    return tails, fits


def by_day(words: Array, grid: Grid) -> Array:
    """The one word of each whole day."""
    return words[:, grid.reach :: grid.per_day][:, : grid.days]


def uses_ranks(fit: PointProcessFit) -> Array:
    """Where a fit is too poor to transform by. At shape -1 it would send the largest reading to infinity."""
    return fit.at_bound | (fit.excesses < _FEWEST_FOR_GEV)


def _ranks(month: Array) -> Array:
    """Each reading's plotting position, the lowest among equals."""
    missing = np.isnan(month)
    filled = np.where(missing, np.inf, month)
    order = np.argsort(filled) + month.shape[1] * np.arange(len(month))[:, None]
    ordered, rises = filled.ravel()[order], np.ones(month.shape, bool)
    rises[:, 1:] = ordered[:, 1:] > ordered[:, :-1]
    rank = np.empty(month.size)
    rank[order] = np.maximum.accumulate(rises * np.arange(1, month.shape[1] + 1), axis=1)
    return np.where(missing, np.nan, rank.reshape(month.shape) / ((~missing).sum(1, keepdims=True) + 1))


def _on_frechet_scale(month: Array, fit: PointProcessFit) -> Array:
    frechet, poor = fit.gev.frechet(month.T).T, uses_ranks(fit)
    frechet[poor] = -1 / np.log(_ranks(month[poor]))
    return np.fmax(frechet, -1)


def _anomaly_ranks(month: Array, fit: PointProcessFit, per_day: int) -> Array:
    rank, threshold = _ranks(anomalies(month, per_day)), fit.threshold[:, None]
    # Where the threshold is the usual reading, the fitted cycles alone would make extremes of it.
    is_flat = 4 * np.count_nonzero(month == threshold, axis=1) > fit.readings
    rank[is_flat[:, None] & (month <= threshold)] = 0
    return rank


def _bridged(above: Array, missing: Array, steps: int) -> Array:
    """Let an exceedance last through a few missing steps, or a shared outage would pass for dependence."""
    for _ in range(steps):
        above[:, 1:] |= above[:, :-1] & missing[:, 1:]
    return above


def _fade(is_read: Array, per_day: int) -> Array:
    """Weights that fall to 0 over the day beside a day-long gap or an end.

    An episode that is cut off at the same hour in two stations would pull their lag towards zero.
    """
    day = per_day | 1
    near_reading = maximum_filter1d(np.pad(is_read, ((0, 0), (day, day))), day)
    clear_of_gaps = minimum_filter1d(near_reading, 2 * day - 1)
    return uniform_filter1d(clear_of_gaps, day, output=np.float32)[:, day:-day]


def _words(bits: Array, per_day: int) -> Array:
    words, filled = bits.astype(np.uint32), 1
    while filled < per_day:
        words[:, :-filled] |= words[:, filled:] << filled
        filled *= 2
    return words & ((1 << per_day) - 1)
