"""The distribution of standardised errors, held as its tail chances on a fixed grid.

Clean air can only get worse and foul air clears abruptly, so each of a few levels has a shape of its own.
"""

import numpy as np

from airtail.numerics import Array

DECILES = np.arange(1, 10) / 10
LEVELS = np.arange(
    -1, 2.5, 1
)  # of the forecast's centre, on the power scale; between two, shapes are blended
BINS, _END = 160, 5.0
_EDGES = np.linspace(-_END, _END, BINS + 1)  # of asinh(error), which is fine in the middle and reaches far
#: Imagined errors, with tails that fall as a power, so that nothing beyond the record has a chance of zero.
_PRIOR = 30 * np.diff(1 / (1 + np.exp(-_EDGES / 0.5)))


def counts_of(errors: Array, centres: Array) -> Array:
    """Histograms as targets by levels by bins, from errors that are targets by rows."""
    is_known = ~np.isnan(errors)
    level, share = _between(centres[is_known])
    cells = (np.nonzero(is_known)[0] * len(LEVELS) + level) * BINS + _position(errors[is_known]).astype(int)
    size = len(errors) * len(LEVELS) * BINS
    counts = np.bincount(cells, 1 - share, size) + np.bincount(cells + BINS, share, size)
    return counts.reshape(len(errors), len(LEVELS), BINS)


def shape_of(counts: Array, pooled: float) -> Array:
    """The chance of passing each edge. Each level borrows `pooled` errors from all levels together."""
    overall = counts.sum(1, keepdims=True) + _PRIOR
    above = np.cumsum((counts + pooled * overall / overall.sum(-1, keepdims=True))[..., ::-1], -1)[..., ::-1]
    return np.pad(above / above[..., :1], ((0, 0), (0, 0), (0, 1))).astype(np.float32)


def band_shortfall(shapes: Array, counts: Array) -> Array:
    """For each target, how many fewer of these errors lie in the 10-90% band than should."""
    low, high = DECILES[[0, -1]].tolist()
    inside = np.diff(shapes.clip(low, high)) / np.minimum(np.diff(shapes), -1e-9)
    return np.sum(counts * (high - low - inside), axis=(1, 2))


def error_deciles(shapes: Array, which: Array, centres: Array) -> Array:
    """The deciles of the errors, along a new last axis. `which` numbers the fit and the target."""
    tails = (1 - DECILES).astype(np.float32)
    lower = (shapes[..., None, :] >= tails[:, None]).sum(-1) - 1
    high, low = (np.take_along_axis(shapes, edge, -1) for edge in (lower, lower + 1))
    deciles = np.sinh(_EDGES[lower] + (high - tails) / (high - low) * 2 * _END / BINS).astype(np.float32)
    level, share = _between(centres)
    below, above = (
        deciles.reshape(-1, len(tails)).T.take(which * len(LEVELS) + level + k, 1) for k in (0, 1)
    )
    # In memory each decile stays a plane, since arithmetic along runs of nine is slow.
    return np.moveaxis(below + share * (above - below), 0, -1)


def chance_above(shapes: Array, which: Array, centres: Array, errors: Array) -> Array:
    """The chance of a larger error."""
    (level, share), (edge, part) = _between(centres), _split(_position(errors))
    first = (which * len(LEVELS) + level) * (BINS + 1) + edge
    below, above = (
        (1 - part) * shapes.take(cell) + part * shapes.take(cell + 1) for cell in (first, first + BINS + 1)
    )
    return below + share * (above - below)


def _between(centres: Array) -> tuple[Array, Array]:
    return _split(np.clip(centres - float(LEVELS[0]), 0, len(LEVELS) - 1.001))


def _position(errors: Array) -> Array:
    sizes = np.minimum(np.abs(errors), np.float32(np.sinh(_END)))
    arcsinh = np.copysign(np.log(sizes + np.sqrt(sizes * sizes + 1)), errors)  # NumPy's own is not vectorised
    return np.clip((arcsinh + _END) * (BINS / 2 / _END), 0, BINS - 0.5)


def _split(position: Array) -> tuple[Array, Array]:
    """The whole part, which is zero for NaN, and the rest."""
    whole = np.floor(np.fmax(position, 0))
    return whole.astype(np.int32), position - whole
