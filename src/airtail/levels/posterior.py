"""A daily log level as season + gradual change + steps + noise whose memory is not known.

Days are averaged in blocks. The noise is white plus an autoregression, and the gradual change a line that
may bend. Every result is averaged over a grid of memories, strengths and courses, each weighted by how well
it accounts for the record, so intervals carry the doubt about how slow the noise is.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, special

from airtail.levels.change import Change, from_mixture
from airtail.numerics import Array
from airtail.numerics.harmonics import YEAR, annual_waves

_MOST_BLOCKS, _SHORTEST_BLOCK = 150, 7
#: Each memory in days with its prior weight, and the slow noise's variance over that of a week's white noise.
_MEMORIES = {10: 0.2, 30: 0.3, 90: 0.3, 270: 0.2}
_STRENGTHS = (0.03, 0.1, 0.3, 1, 3, 10)
_ONLY_WHITE = 0.05
#: The usual yearly slope and its usual change at each half year, with their prior weight.
_COURSES = {(0.07, 1e-4): 0.55, (0.4, 1e-4): 0.15, (0.1, 0.04): 0.1, (0.15, 0.12): 0.15, (0.6, 0.36): 0.05}
_WIDE, _SEASONAL = 2.0, 0.5  # prior standard deviations: of what may be any size, and of a harmonic
_SEASON_LEFT = 0.03  # of a harmonic that the weather model has already fitted to several years
_HARMONICS = 3
SHORT = 2.5 * YEAR  # in less, a steep line looks like a step and a shift in the seasons
_YEAR_MEMORY = 180  # days; noise with this memory has yearly means that are nearly independent
_YEAR_SHARE = 0.56  # of its variance is left in a yearly mean


class LevelModel:
    """Daily `values` (NaN where missing) with their `weights`, ready to be fitted with any steps.

    `year_noise` is the standard deviation of further swings from year to year, which are taken as given.
    """

    def __init__(self, values: Array, weights: Array, year_noise: float = 0) -> None:
        self.day_weights, self.days = weights, len(values)
        self.seen = np.flatnonzero(~np.isnan(values) & (weights > 0))
        self.width = max(_SHORTEST_BLOCK, -(-len(self.seen) // _MOST_BLOCKS))
        self._weights = weights[self.seen] / weights[self.seen].mean()
        self._starts = np.flatnonzero(np.diff(self.seen // self.width, prepend=-1))
        self._totals = np.add.reduceat(self._weights, self._starts)
        self._white = _SHORTEST_BLOCK / self._totals
        self._take(values)
        times = self.block_means(np.arange(self.days)[:, None])
        apart = abs(times - times.T)
        base = np.diag(self._white)
        base += year_noise**2 / _YEAR_SHARE / self.scale * np.exp(-apart / _YEAR_MEMORY)
        self._slow = [(0.0, 1.0), *((strength, memory) for memory in _MEMORIES for strength in _STRENGTHS)]
        shares = [share * (1 - _ONLY_WHITE) / len(_STRENGTHS) for share in _MEMORIES.values()]
        patterns = {memory: self._slow_pattern(apart, memory) for memory in (1.0, *_MEMORIES)}
        roots = np.linalg.cholesky([base + strength * patterns[memory] for strength, memory in self._slow])
        self._whiteners = np.array([linalg.lapack.dtrtri(root, lower=True)[0] for root in roots])
        self._log_prior = np.log([_ONLY_WHITE, *np.repeat(shares, len(_STRENGTHS))])
        self._log_prior -= np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(axis=1)

    def with_values(self, values: Array) -> LevelModel:
        """For other values on the same days. It shares the noise's factors, which are most of the work."""
        other = copy(self)
        other._take(values)
        return other

    def _take(self, values: Array) -> None:
        means = self.block_means(values[:, None]).ravel()
        self.values, self._centred = values, means - np.average(means, weights=self._totals)
        #: Roughly a week's white variance, which is the unit of every other.
        self.scale = max(float(np.mean(np.diff(means) ** 2 / (self._white[1:] + self._white[:-1]))), 1e-8)

    @property
    def edges(self) -> Array:
        """The first day of each block."""
        return self.seen[self._starts]

    def block_means(self, columns: Array) -> Array:
        weighted = columns[self.seen] * self._weights[:, None]
        return np.add.reduceat(weighted, self._starts) / self._totals[:, None]

    def whitened_steps(self, days: Array) -> Array:
        """For each kind of noise, a column for a step on each of these days."""
        before = np.r_[0, self._weights.cumsum()]
        ends = before[np.r_[self._starts[1:], len(self.seen)]]
        share = (ends[:, None] - before[np.searchsorted(self.seen, days)]) / self._totals[:, None]
        return self._whiteners @ share.clip(0, 1)

    @cached_property
    def gradual(self) -> Array:
        """Days x columns: the time in years, then a bend at each half year, or at 20 places at most."""
        years = np.arange(self.days) / YEAR
        knots = np.linspace(0, years[-1], min(round(2 * years[-1]), 20) + 1)[1:-1]
        bends = abs(years[:, None] - knots) / 2 * np.sqrt(2 * years[-1] / (len(knots) + 1))
        line = np.column_stack([np.ones(self.days), years - years.mean()])
        return np.column_stack([line[:, 1], bends - line @ np.linalg.lstsq(line, bends)[0]])

    @cached_property
    def _whitened_terms(self) -> Array:
        cycle = np.column_stack([np.ones(self.days), annual_waves(np.arange(self.days), _HARMONICS)])
        return self._whiteners @ self.block_means(np.column_stack([cycle, self.gradual]))

    def fit(self, steps: Sequence[int] = (), *, gentle: bool = False) -> LevelPosterior:
        """The posterior, given that the level steps on these days.

        With `gentle`, a steep slope or a shift in the seasons is held unlikely. That helps to find a step,
        and keeps it from being paired with a slope the other way, but would bias a trend that stands alone.
        """
        seasonal = _SEASON_LEFT if gentle and self.days >= SHORT else _SEASONAL
        courses = [(slope if gentle else _WIDE, bend) for slope, bend in _COURSES]
        terms = np.concatenate([self._whitened_terms, self.whitened_steps(np.array(steps, int))], axis=2)
        cycle, bends = [100, *[seasonal] * 2 * _HARMONICS], self.gradual.shape[1] - 1
        spreads = np.array(
            [[*cycle, slope, *[bend] * bends, *[_WIDE] * len(steps)] for slope, bend in courses]
        )
        penalties, response = self.scale / spreads**2, self._whiteners @ self._centred
        precision = (terms.mT @ terms)[:, None] + penalties[:, :, None] * np.eye(terms.shape[2])
        moments = np.vecmat(response, terms)[:, None]
        inverse = np.linalg.inv(precision)
        means = np.matvec(inverse, moments)
        squares = np.vecdot(response, response)[:, None] - np.vecdot(means, moments) + 1e-12
        log_weights = (
            self._log_prior[:, None]
            + np.log(list(_COURSES.values()))
            + (np.log(penalties).sum(axis=1) - np.linalg.slogdet(precision).logabsdet) / 2
            - terms.shape[1] / 2 * np.log(squares)
        )
        weights = special.softmax(log_weights)
        return LevelPosterior(self, tuple(steps), weights, means, inverse, squares, terms, response)

    def yearly_variances(self) -> Array:
        """For each kind of noise, the variance of a year's mean, in units of a week's white variance."""
        strength, memory = np.array(self._slow).T
        return _SHORTEST_BLOCK / YEAR + strength * _share_left(YEAR / memory)

    def _slow_pattern(self, apart: Array, memory: float) -> Array:
        """The covariance of the block means of an autoregression of variance 1."""
        half = self.width / memory / 2
        between = np.exp(-np.maximum(apart, self.width) / memory) * (np.sinh(half) / half) ** 2
        return np.where(apart == 0, _share_left(2 * half), between)


def _share_left(memories: Array | float) -> Array:
    """The share of an autoregression's variance that is left in a mean over this many memories."""
    return 2 * (memories + np.expm1(-memories)) / memories**2


@dataclass(frozen=True, eq=False)
class LevelPosterior:
    """The arrays have an entry for each kind of noise and each course."""

    model: LevelModel
    steps: tuple[int, ...]
    weights: Array
    means: Array
    inverse: Array
    squares: Array
    terms: Array
    response: Array

    @cached_property
    def shapes(self) -> Array:
        """Days x columns whose sum, by the last coefficients, is the log level. Each has a mean of 0."""
        shapes = np.column_stack([self.model.gradual, np.arange(self.model.days)[:, None] >= self.steps])
        return shapes - shapes[self.model.seen].mean(axis=0)

    @cached_property
    def level(self) -> Array:
        """Each day's log level, relative to the record's average."""
        return self.shapes @ np.tensordot(self.weights, self.means)[-self.shapes.shape[1] :]

    @property
    def yearly_noise(self) -> float:
        """The standard deviation of a year's mean about the level."""
        return float(np.sqrt(np.sum(self.weights * self._variances * self.model.yearly_variances()[:, None])))

    def slope(self, confidence: float) -> Change:
        """The gradual change in a year, on average over the record."""
        return self.estimate(np.eye(self.shapes.shape[1])[0], confidence)

    def overall(self, confidence: float) -> Change:
        """The change in a year of the line through the whole level, steps included."""
        years = self.shapes[self.model.seen, 0]
        return self.estimate(years @ self.shapes[self.model.seen] / (years @ years), confidence)

    def step(self, day: int, confidence: float) -> Change:
        return self.estimate(
            np.eye(self.shapes.shape[1])[self.steps.index(day) - len(self.steps)], confidence
        )

    def estimate(self, contrast: Array, confidence: float) -> Change:
        """The median and the interval of a weighted sum of the coefficients of `shapes`."""
        size = len(contrast)
        centres = (self.means[..., -size:] @ contrast).ravel()
        spreads = np.sqrt(self._variances * (self.inverse[..., -size:, -size:] @ contrast @ contrast)).ravel()
        return from_mixture(self.weights.ravel(), centres, spreads, confidence)

    def step_evidence(self, days: Array, usual_size: float) -> tuple[Array, Array]:
        """The log Bayes factor for one more step on each of these days, and the size that it would have."""
        steps = self.model.whitened_steps(days)
        overlap = (self.terms.mT @ steps)[:, None]
        penalty = self.model.scale / usual_size**2
        novelty = (steps**2).sum(axis=1)[:, None] - (overlap * (self.inverse @ overlap)).sum(axis=2) + penalty
        signal = np.vecmat(self.response, steps)[:, None] - np.vecmat(self.means, overlap)
        left = np.maximum(1 - signal**2 / novelty / self.squares[..., None], 1e-300)
        factors = (np.log(penalty / novelty) - self.terms.shape[1] * np.log(left)) / 2
        factors += np.log(self.weights + 1e-300)[..., None]
        sizes = np.sum(special.softmax(factors, axis=(0, 1)) * signal / novelty, axis=(0, 1))
        return special.logsumexp(factors, axis=(0, 1)), sizes

    @property
    def _variances(self) -> Array:
        return self.squares / (self.terms.shape[1] - 3)
