"""What is usual for the season."""

import numpy as np

from airtail.numerics import Array
from airtail.numerics.harmonics import annual_waves


def fitted(columns: Array, values: Array, rows: Array | slice = slice(None)) -> Array:
    """The least-squares fit to these rows, at every row. A little ridge tames unseen seasons."""
    known, mean = columns[rows], values[rows].mean(axis=0)
    gram = known.T @ known + 1e-3 * len(known) * np.eye(known.shape[1])
    return mean + columns @ np.linalg.solve(gram, known.T @ (values[rows] - mean))


def usual_for_season(values: Array, rows: Array) -> Array:
    """The annual cycle of a daily series, fitted to these days."""
    days = np.arange(len(values))
    return fitted(np.column_stack([np.ones(len(days)), annual_waves(days, 3)]), values, rows)
