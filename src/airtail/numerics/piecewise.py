"""Smooth functions as tables of short polynomials, which are faster than SciPy's scalar loops."""

import numpy as np
from numpy.polynomial import chebyshev

from airtail.numerics import Array
from airtail.numerics.compiled import compiled
from airtail.numerics.elementary import polynomial

TERMS = 8  # of each polynomial, which then fills one line of the cache; `_evaluate` spells them out


class PiecewisePolynomial:
    """A polynomial on each of `per_unit` equal pieces of every unit from `low` to `high`.

    The object holds the pieces, and a table holds one function's coefficients: a row for each piece and a
    column for each power, from the highest.
    """

    def __init__(self, low: float, high: float, per_unit: int) -> None:
        self.low, self.high, self._per_unit = low, high, per_unit
        self.count = int((high - low) * per_unit) + 1
        within = (chebyshev.chebpts1(TERMS) + 1) / 2
        self.nodes = low + (within[:, None] + np.arange(self.count)) / per_unit
        series = chebyshev.chebvander(2 * within - 1, TERMS - 1)
        self._to_series, self._to_powers = (
            np.linalg.inv(series),
            np.linalg.solve(np.vander(within), series).round(),
        )

    def table(self, values: Array) -> Array:
        """The table of the function that has these values at the nodes."""
        # Differences, and by way of Chebyshev's series, or the powers would magnify rounding.
        table = self._to_powers @ (self._to_series @ (values - values[0]))
        table[-1] += values[0]
        return table.T.copy()

    def evaluate(self, table: Array, x: Array, offset: Array | int = 0) -> Array:
        """At x within the range. Where tables are stacked, `offset` is the first row of x's own."""
        x = np.asarray(x, float)
        if np.ndim(offset):
            x, offset = np.broadcast_arrays(x, offset)
        values = np.empty(x.shape)
        first = np.ravel(offset - round(self.low * self._per_unit))
        _evaluate(table, x.flatten(), float(self._per_unit), first, values.ravel())
        return values


@compiled
def _evaluate(table: Array, x: Array, per_unit: float, first: Array, values: Array) -> None:
    last = len(table) - 1.0
    rows = np.empty(x.size, np.uint32)
    for i in range(x.size):  # a loop of its own, which vectorises
        scaled = x[i] * per_unit
        whole = np.floor(scaled)
        values[i], piece = scaled - whole, whole + first[i if first.size > 1 else 0]
        rows[i] = np.int32(min(piece, last) if piece > 0 else 0.0)  # a missing x reads any piece
    for i in range(x.size):
        row = rows[i]
        pairs = (
            (table[row, 0], table[row, 1]), (table[row, 2], table[row, 3]),
            (table[row, 4], table[row, 5]), (table[row, 6], table[row, 7]),
        )  # fmt: skip
        values[i] = polynomial(pairs, values[i])
