"""The annual cycle as columns of a regression."""

import numpy as np

from airtail.numerics import Array

YEAR = 365.2425  # days


def annual_waves(days: Array, harmonics: int) -> Array:
    """The cosine and sine of each harmonic of the year, at these times in days."""
    angles = np.multiply.outer(2 * np.pi * days / YEAR, np.arange(1, harmonics + 1))
    return np.stack([np.cos(angles), np.sin(angles)], axis=-1).reshape(len(days), 2 * harmonics)
