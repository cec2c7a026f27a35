"""Student's t from normal scores and back, many times faster than inverting the incomplete beta function.

With w = sqrt(df log(1 + t^2 / df)), the normal score z of the same probability is w times a slowly varying
factor. For each df, a Chebyshev series through a few of SciPy's values holds that factor to about 1e-11, and
fills a table of it.
"""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import ArrayLike
from scipy import special

from airtail.numerics import Array
from airtail.numerics.elementary import expm1, log1p
from airtail.numerics.piecewise import PiecewisePolynomial

Factor = Callable[[Array, Any], Array]

_TERMS = 36
_PIECES = PiecewisePolynomial(0, 21.5, 6)  # up to a probability of 1e-102
_BEND = 6.0
_SPAN = log1p(_PIECES.nodes.max() ** 2 / _BEND) / 2
_NODES = chebyshev.chebpts1(_TERMS)
_SIZES = np.sqrt(_BEND * expm1((_NODES + 1) * _SPAN))


def quantile(z: Array, df: ArrayLike) -> Array:
    """The t with the same probability below it as the normal score z has."""
    return np.copysign(_t_of(z * _factors(_root_per_score, z, df), df), z)


def normal_score(t: Array, df: ArrayLike) -> Array:
    """The inverse of `quantile`."""
    root = _root_of(t, df)
    return np.copysign(root * _factors(_score_per_root, root, df), t)


def _root_of(t: Array, df: Any) -> Array:
    return np.sqrt(df * log1p(t * t / df))


def _t_of(root: Array, df: Any) -> Array:
    return np.sqrt(df * expm1(root * root / df))


def _root_per_score(z: Array, df: Any) -> Array:
    return _root_of(special.stdtrit(df, special.ndtr(-z)), df) / z


def _score_per_root(root: Array, df: Any) -> Array:
    return -special.ndtri(special.stdtr(df, -_t_of(root, df))) / root


def _factors(factor: Factor, x: Array, df: ArrayLike) -> Array:
    size, df = np.abs(x).clip(1e-6, _PIECES.high), np.asarray(df, float)
    distinct = sorted(set(df.ravel().tolist()))
    if len(distinct) == 1:
        return _PIECES.evaluate(_table(factor, distinct[0]), size)
    if len(distinct) * _TERMS > np.broadcast(size, df).size:  # tables would cost more than they save
        return factor(size, df)
    tables = np.vstack([_table(factor, value) for value in distinct])
    return _PIECES.evaluate(tables, size, np.searchsorted(distinct, df) * _PIECES.count)


@lru_cache(512)
def _table(factor: Factor, df: float) -> Array:
    return _PIECES.table(_interpolation() @ factor(_SIZES, df))


@cache
def _interpolation() -> Array:
    """From values at the series' nodes to values at the table's."""
    at = log1p(_PIECES.nodes**2 / _BEND) / _SPAN - 1
    return chebyshev.chebvander(at, _TERMS - 1) @ np.linalg.inv(chebyshev.chebvander(_NODES, _TERMS - 1))
