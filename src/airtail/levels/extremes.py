"""The level that the highest readings imply, which need not move as the mean does."""

import numpy as np
from scipy import ndimage, special

from airtail.numerics import Array
from airtail.numerics.harmonics import YEAR

QUANTILE = 0.95
_BAND = 0.03  # of the readings on each side of the quantile, over which their density is measured
_SEASON = 20  # days, as a standard deviation


def implied_level(readings: Array, day: Array, level: Array, expected: Array) -> tuple[Array, Array] | None:
    """Each day's log level, and its weight, as told by its share of the highest readings.

    `readings` fall on the rows `day`, `level` is a first guess, and `expected` is the log that the weather
    and season bring. A day with more high readings than its weather explains has a level above the guess:
    this is one step of a logistic regression. It is None if the highest readings are all alike.
    """
    level_free = readings / np.exp(level[day])
    below, cut, above = np.quantile(level_free, QUANTILE + _BAND * np.array([-1, 0, 1]))
    if not 0 < below < cut < above:
        return None
    counts = np.bincount(day, minlength=len(level))
    seen = counts > 0
    # A ramp in place of a sharp cut, so that rounded readings do not cross it all at once.
    high = np.interp(level_free, [below, cut, above], [0, 0.5, 1])
    share = np.bincount(day, high, len(level)) / np.maximum(counts, 1)
    chance = _chances(share, expected, seen)
    near = _by_season(chance * (1 - chance), seen)
    near = np.maximum(near / near[seen].mean(), 0.2)
    slope = np.gradient([0, 0.5, 1], np.log([below, cut, above]))
    inside = (level_free > below) & (level_free < above)
    response = np.mean(inside * np.where(level_free < cut, slope[0], slope[2])) * near / near[seen].mean()
    return np.where(seen, level + (share - chance) / response, np.nan), near


def _chances(share: Array, expected: Array, seen: Array) -> Array:
    """A logistic regression of the days' shares on what their weather brings."""
    columns = np.column_stack([np.ones(len(share)), (expected - expected.mean()) / (expected.std() + 1e-9)])
    known, coefficients = columns[seen], np.array([special.logit(1 - QUANTILE), 0])
    for _ in range(12):
        chance = special.expit(known @ coefficients)
        curvature = known.T * chance * (1 - chance) @ known + np.eye(2)
        coefficients += np.linalg.solve(curvature, (share[seen] - chance) @ known).clip(-1, 1)
    return special.expit(columns @ coefficients)


def _by_season(values: Array, seen: Array) -> Array:
    day = (np.arange(len(values)) % YEAR).astype(int)
    total, count = (
        ndimage.gaussian_filter1d(np.bincount(day, daily, 366), _SEASON, mode="wrap")
        for daily in (values * seen, seen)
    )
    return (total / np.maximum(count, 1e-9))[day]
