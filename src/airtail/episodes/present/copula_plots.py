"""Plots of a pair's dependence, as observed and as modelled."""

from typing import Any

import numpy as np
from scipy import special
lazy from matplotlib.axes import Axes

from airtail.copulas import kendall_tau, rank
from airtail.core.colours import VIRIDIS, Shades
from airtail.core.drawing import style
from airtail.core.plot import Axis, Cells, Line, Plot, Points, contours
from airtail.episodes.diagnostics import copula_name
from airtail.episodes.model import EpisodeModel
from airtail.episodes.parts import PAIRS
from airtail.episodes.present.plots import NAMES
from airtail.episodes.record import EpisodeRecord
from airtail.numerics import Array

_LEVELS = (0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.3, 0.5)
_INKS = Shades(VIRIDIS[::-1], -0.15, _LEVELS[-1]).of(_LEVELS)
_SCORES = np.linspace(-3, 3, 121)
_RANKS = np.linspace(0.01, 0.99, 50)
HIGHEST_DRAWN = 8  # a density that is infinite in a corner must be cut somewhere


def ranks(record: EpisodeRecord, pair: str) -> Plot:
    u, v = _ranks(record, pair)
    return Plot([Points(u, v, size=2)], *_rank_axes(pair), f"Kendall's tau-b {kendall_tau(u, v):.2f}")


def scores(record: EpisodeRecord, pair: str) -> Plot:
    """A kernel estimate, with the kernel stretched along the data as in Scott's rule."""
    points = special.ndtri(_ranks(record, pair))
    spread = (np.cov(points) + 0.02 * np.eye(2)) * points.shape[1] ** (-1 / 3)
    whiten = np.linalg.cholesky(np.linalg.inv(spread))
    nodes = (np.stack(np.meshgrid(_SCORES[::2], _SCORES[::2]), axis=-1) @ whiten).astype(np.float32)
    centres = (points.T[:: 1 + points.shape[1] // 2000] @ whiten).T.astype(np.float32)
    density = [
        np.exp(-np.minimum((row[:, :1] - centres[0]) ** 2 + (row[:, 1:] - centres[1]) ** 2, 60) / 2).mean(1)
        for row in nodes
    ]
    return _contours(np.array(density) * np.linalg.det(whiten) / (2 * np.pi), pair)


def density(model: EpisodeModel, pair: str) -> Plot:
    """With normal margins."""
    copula = model.pairs[pair].estimate
    u, normal = special.ndtr(_SCORES), np.exp(-(_SCORES**2) / 2) / np.sqrt(2 * np.pi)
    heights = copula.pdf(u, u[:, None]) * np.outer(normal, normal)
    return _contours(heights, pair, copula_name(copula.family, copula.rotation))


def rank_density(model: EpisodeModel, pair: str) -> Plot:
    copula, shades = model.pairs[pair].estimate, Shades(VIRIDIS, 0, HIGHEST_DRAWN, "Density")
    cells = Cells((0, 1), (0, 1), copula.pdf(_RANKS, _RANKS[:, None]), shades)
    return Plot([cells], *_rank_axes(pair), copula_name(copula.family, copula.rotation), bar=shades)


def surface(model: EpisodeModel, pair: str, ax: Any) -> Axes:
    """`rank_density` on 3D axes."""
    copula, (across, up) = model.pairs[pair].estimate, _rank_axes(pair)
    # The mesh follows the diagonal, where a square one would turn a sharp ridge into teeth.
    along, off = np.meshgrid(np.linspace(0, 1, 21), np.linspace(-1, 1, 31) ** 3)
    u, v = (0.02 + 0.96 * (along * (1 - abs(off)) + np.maximum(side, 0)) for side in (off, -off))
    with style():
        ax.plot_surface(u, v, np.minimum(copula.pdf(u, v), HIGHEST_DRAWN), cmap="viridis", lw=0)
        ax.set(xlabel=across.label, ylabel=up.label, zlabel="Density", zlim=(0, HIGHEST_DRAWN))
        ax.set_title(copula_name(copula.family, copula.rotation))
    ax.view_init(28, -68)
    return ax


def _ranks(record: EpisodeRecord, pair: str) -> Array:
    return np.array([rank(record.episodes[name], "average").low for name in PAIRS[pair]])


def _rank_axes(pair: str) -> tuple[Axis, Axis]:
    ticks = {0: "0", 0.5: "0.5", 1: "1"}
    across, up = (Axis(f"Rank of {NAMES[name]}", (0, 1), ticks=ticks) for name in PAIRS[pair])
    return across, up


def _contours(density: Array, pair: str, title: str = "") -> Plot:
    scores = np.linspace(-3, 3, len(density))
    lines = zip(contours(scores, scores, density, _LEVELS), _INKS, strict=True)
    across, up = (Axis(f"Normal score of {NAMES[name]}", (-3, 3)) for name in PAIRS[pair])
    return Plot([Line(x, y, ink, 0.9, is_data=False) for (x, y), ink in lines], across, up, title)
