"""The generalised extreme-value distribution, fitted to threshold exceedances as a point process."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from airtail.errors import AirtailError
from airtail.margins.gpd import FEWEST_EXCESSES, fit_rows, hazard, level
from airtail.numerics import Array
from airtail.numerics.quantiles import quantiles

_ROWS_AT_ONCE = 128


@dataclass(frozen=True)
class GEV:
    """The generalised extreme-value distribution.

    Its CDF is exp(-(1 + shape (x - location) / scale) ** (-1 / shape)). Parameters may be arrays that
    broadcast against the arguments.

    Parameters
    ----------
    location, scale
        In the unit of the values.
    shape
        Positive for a heavy upper tail. SciPy's `genextreme` has the opposite sign.

    Raises
    ------
    AirtailError
        If the scale is not positive.

    References
    ----------
    Coles (2001), *An Introduction to Statistical Modeling of Extreme Values*.

    Examples
    --------
    >>> round(float(GEV(location=100, scale=20, shape=0.2).ppf(0.99)), 4)
    250.9365
    """

    location: float | Array
    scale: float | Array
    shape: float | Array

    def __post_init__(self) -> None:
        if np.less_equal(self.scale, 0).any():
            raise AirtailError(f"A GEV's scale must be positive; got {np.nanmin(self.scale)}.")

    def frechet(self, x: ArrayLike) -> Array:
        """x on the unit Frechet scale, -1 / log(cdf): 0 below the support and infinite above it."""
        with np.errstate(over="ignore"):
            return np.exp(hazard(np.subtract(x, self.location) / self.scale, self.shape))

    def cdf(self, x: ArrayLike) -> Array:
        """The probability of a value at or below x."""
        with np.errstate(divide="ignore", over="ignore"):
            return np.exp(-1 / self.frechet(x))

    def ppf(self, p: ArrayLike) -> Array:
        """The value at which `cdf` is p."""
        with np.errstate(divide="ignore"):
            return self.location + self.scale * level(-np.log(-np.log(p)), self.shape)

    def maximum_of(self, count: float | Array) -> GEV:
        """The distribution of the largest of `count` independent values, such as a day's 24 hours."""
        location = self.location + self.scale * level(np.log(count), self.shape)
        return GEV(location, self.scale * np.power(count, self.shape), self.shape)


@dataclass(frozen=True, eq=False)
class PointProcessFit:
    """What `fit_point_process` returns, with one entry a series.

    Where a series has too few excesses, its estimates are NaN.

    Attributes
    ----------
    gev
        The distribution of one reading. `gev.maximum_of(24)` is that of the daily maximum of hourly ones.
    threshold
        The level above which readings were used.
    readings, excesses
        How many readings there are, and how many lie above the threshold.
    gpd_scale, gpd_loglik
        The scale and the log-likelihood of the excesses alone.
    at_bound
        Whether the fit ended on the edge of the search.
    """

    gev: GEV
    threshold: Array
    readings: Array
    excesses: Array
    gpd_scale: Array
    gpd_loglik: Array
    at_bound: Array


def fit_point_process(values: ArrayLike, quantile: float = 0.9) -> PointProcessFit:
    """Fit a GEV to each column from its readings above a quantile, counting observed time only.

    The point-process likelihood factors into a Poisson rate and a GPD for the excesses (Coles 2001, chapter
    7), so its maximum follows from theirs.

    Parameters
    ----------
    values
        One series, or readings in rows and series in columns. NaN is missing.
    quantile
        The threshold of each series, as a quantile of its readings.

    Returns
    -------
    PointProcessFit
        With one entry for each series.

    Raises
    ------
    AirtailError
        If the quantile is not between 0 and 1, or the values are empty or hold an infinity.

    References
    ----------
    Coles (2001), *An Introduction to Statistical Modeling of Extreme Values*.

    Examples
    --------
    >>> readings = GEV(50, 10, 0.1).ppf(np.arange(0.00005, 1, 0.0001))
    >>> fit_point_process(readings, quantile=0.98).gev.shape.round(1)
    array([0.1])
    """
    x = np.atleast_2d(np.asarray(values, dtype=float).T)
    if not 0 < quantile < 1:
        raise AirtailError(f"`quantile` must lie between 0 and 1; got {quantile}.")
    if x.ndim > 2 or not x.size or np.isinf(x).any():
        raise AirtailError("`values` must be a series or a table of finite readings, with NaN for missing.")
    threshold = quantiles(x, quantile)
    excess = np.sort(np.fmax(x - threshold[:, None], 0))
    readings, counts = np.isfinite(x).sum(1), np.count_nonzero(excess, axis=1)
    fits = np.full((4, len(x)), np.nan)
    fitted = np.flatnonzero(counts >= FEWEST_EXCESSES)
    for first in range(0, len(fitted), _ROWS_AT_ONCE):
        rows = fitted[first : first + _ROWS_AT_ONCE]
        fits[:, rows] = fit_rows(excess[rows, -counts[rows].max() :], counts[rows])
    shape, scale, loglik, at_bound = fits
    per_excess = GEV(threshold, scale, shape)
    gev = per_excess.maximum_of(np.maximum(counts, 1) / np.maximum(readings, 1))
    return PointProcessFit(gev, threshold, readings, counts, scale, loglik, at_bound == 1)
