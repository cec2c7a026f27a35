"""The distribution of an episode's size: Kaplan-Meier up to a cut, and a parametric family beyond it.

Everything has a row for each weighting of the sample, so that a whole bootstrap is one object.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from airtail.margins.sizes import SIZE_FAMILIES, SizeFit, fit_sizes
from airtail.numerics import Array
from airtail.numerics.resampling import search_rows

FEWEST_IN_TAIL, THIN_TAIL = 25, 50
_SLACK = 1e-6  # of a step, for rounding error


@dataclass(frozen=True, eq=False)
class Sizes:
    """Values counted in whole steps above an origin. Censored ones are lower bounds."""

    values: Array
    censored: Array
    origin: float
    step: float

    @classmethod
    def above(cls, values: Array, censored: Array, floor: float) -> Sizes:
        """Values from `floor` up, in steps of their last decimal, or so fine that they do not matter."""
        finest = int(np.floor(np.log10(np.mean(values - floor) or 1))) - 3
        for power in range(max(0, finest), finest - 1, -1):
            step = 10.0**power
            if np.allclose(values / step, np.round(values / step), rtol=0, atol=_SLACK):
                break
        below = min(np.floor(floor / step + _SLACK), np.ceil(values.min() / step - _SLACK) - 1)
        return cls(values, censored, float(below * step), step)

    @cached_property
    def steps(self) -> Array:
        return self.to_steps(self.values)

    def to_steps(self, x: ArrayLike) -> Array:
        return np.ceil(np.subtract(x, self.origin) / self.step - _SLACK)

    def from_steps(self, steps: ArrayLike) -> Array:
        return np.round(self.origin + np.multiply(steps, self.step), 12)

    def cut(self, count: int) -> float:
        """The highest observed step that has at least `count` values above it, or one below them all."""
        ordered = np.sort(self.steps)
        return float(ordered[ordered < ordered[-count]].max(initial=ordered[0] - 1))

    def fit_above(self, cut: float, family: str, weights: Array, *, pulled: bool = False) -> SizeFit:
        above = self.steps > cut
        return fit_sizes(
            family, self.steps[above] - cut, self.censored[above], weights[:, above], pulled=pulled
        )


@dataclass(frozen=True, eq=False)
class SplicedMargin:
    """A distribution on whole steps. With the cut at 0 it is wholly parametric.

    `candidates` are the families that were tried, fitted to the unweighted sample. `informed_by` counts the
    values behind a tail that also learnt from some below its cut. No value passes the `cap`.
    """

    sizes: Sizes
    weights: Array
    cut: float
    tail: SizeFit
    candidates: tuple[SizeFit, ...] = ()
    informed_by: int | None = None
    cap: float = np.inf

    def at_least(self, x: ArrayLike) -> Array:
        """P(X >= x), with a row a weighting and a column a level."""
        below = np.maximum(self.sizes.to_steps(np.atleast_1d(x)) - 1, 0)
        points, survival = self._body
        body = survival[:, np.searchsorted(points, below, side="right") - 1]
        return body * self.tail.sf(np.maximum(below - self.cut, 0)) * np.less_equal(x, self.cap)

    def level(self, p: ArrayLike) -> Array:
        """The highest value that is reached with probability above p. A uniform p gives a random draw."""
        p = np.minimum(np.atleast_2d(p), 1 - 1e-9)
        points, survival = self._body
        in_tail = p < survival[:, -1:]
        body = points[np.minimum(search_rows(1 - survival, 1 - p), points.size - 1)]
        excess = self.tail.isf(p / np.where(in_tail, survival[:, -1:], 1))
        steps = np.where(in_tail, self.cut + np.maximum(np.ceil(excess), 1), body)
        return np.minimum(self.sizes.from_steps(steps), self.cap)

    @property
    def first(self) -> SplicedMargin:
        """The margin under the first row of weights alone."""
        tail = SizeFit(self.tail.family, self.tail.shape[:1], self.tail.scale[:1], self.tail.loglik[:1])
        return replace(self, weights=self.weights[:1], tail=tail)

    @cached_property
    def _body(self) -> tuple[Array, Array]:
        points, survival = kaplan_meier(self.sizes.steps, self.sizes.censored, self.weights)
        keep = points <= self.cut
        return np.r_[0, points[keep]], np.column_stack([np.ones(len(survival)), survival[:, keep]])


def kaplan_meier(values: Array, censored: Array, weights: Array) -> tuple[Array, Array]:
    """The distinct values, and P(X > value) under each row of weights. A censored value means "at least"."""
    order = np.argsort(values)
    points, first = np.unique(values[order], return_index=True)
    seen = np.add.reduceat(weights[:, order], first, axis=1)
    ended = np.add.reduceat((weights * ~censored)[:, order], first, axis=1)
    at_risk = seen.sum(1, keepdims=True) - seen.cumsum(1) + ended
    return points, np.cumprod(1 - ended / np.where(ended > 0, at_risk, 1), axis=1)


def fit_spliced(sizes: Sizes, weights: Array, share: float) -> SplicedMargin:
    """An empirical body, with a generalised Pareto tail for the highest `share` of the values.

    With few values in the tail its shape would often end on a bound, so a penalty draws it towards 0.1.
    """
    count = sizes.values.size
    cut = sizes.cut(max(round(share * count), min(FEWEST_IN_TAIL, (count + 1) // 2)))
    is_thin = np.count_nonzero(sizes.steps > cut) < THIN_TAIL
    tail = sizes.fit_above(cut, "gpd", weights, pulled=bool(is_thin))
    return SplicedMargin(sizes, weights, cut, _recentred(tail))


def _recentred(tail: SizeFit) -> SizeFit:
    """Move the resamples' fits by twice their mean bias, onto the bias-corrected estimate.

    Maximum likelihood makes a tail too light, and a resample's fit does so a second time. Uncorrected,
    intervals for long return periods would make large episodes seem rarer than they are.
    """
    if len(tail.shape) == 1 or tail.at_bound[0]:
        return tail
    shape, log_scale = (
        np.r_[draws[0], draws[1:] - 2 * (draws[1:].mean() - draws[0])]
        for draws in (tail.shape, np.log(tail.scale))
    )
    family = SIZE_FAMILIES[tail.family]
    return replace(
        tail, shape=shape.clip(family.low, family.high), scale=np.r_[tail.scale[0], np.exp(log_scale[1:])]
    )


def fit_parametric(sizes: Sizes, weights: Array) -> SplicedMargin:
    """The family of lowest AIC under the first row of weights, fitted under every row."""
    fits = sorted(
        (sizes.fit_above(0, name, weights[:1]) for name in SIZE_FAMILIES), key=lambda fit: fit.aic[0]
    )
    return SplicedMargin(sizes, weights, 0, sizes.fit_above(0, fits[0].family, weights), tuple(fits))
