"""Check the two series of probabilities that a time-varying copula takes, and find their complete days."""

import numpy as np
from numpy.typing import ArrayLike

from airtail.errors import AirtailError, TooLittleData
from airtail.numerics import Array

FEWEST_PAIRS = 30
#: How near to 0 and 1 a probability may come.
EDGE = 1e-12


def complete_before(complete: Array) -> Array:
    """How many complete pairs come before each day."""
    return np.cumsum(complete) - complete


def uniforms(u: ArrayLike, v: ArrayLike) -> tuple[Array, Array, Array]:
    """Checked probabilities, kept off 0 and 1, and which pairs are complete."""
    try:
        both = np.array([np.asarray(u, dtype=float), np.asarray(v, dtype=float)])
    except TypeError, ValueError:
        both = np.empty(0)
    if both.ndim != 2:
        raise AirtailError("u and v must be two equally long columns of numbers, with NaN for a missing one.")
    outside = (both < 0) | (both > 1)
    if outside.any():
        raise AirtailError(
            f"u and v must be probabilities from 0 to 1; got {both[outside][0]:g}. Pass the values through "
            "their distribution function, or use copulas.rank(x).middle."
        )
    both = np.clip(both, EDGE, 1 - EDGE)
    return both[0], both[1], ~np.isnan(both).any(0)


def complete_pairs(u: ArrayLike, v: ArrayLike) -> tuple[Array, Array]:
    u, v, complete = uniforms(u, v)
    u, v = u[complete], v[complete]
    if len(u) < FEWEST_PAIRS:
        raise TooLittleData(f"A time-varying copula needs {FEWEST_PAIRS} complete pairs; got {len(u)}.")
    if min(np.ptp(u), np.ptp(v)) == 0:
        raise TooLittleData("A time-varying copula needs values that vary; u or v is constant.")
    return u, v
