"""A plot as plain data. Matplotlib draws it in `core.drawing`, and the page's Plotly in `report.charts`.

Coordinates are floats: times are days from `clock`, NaN is a gap, and an infinity is the plot's edge. All
text is plain, and sizes are in points unless they are said to be in inches.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
lazy from contourpy import contour_generator

from airtail.core.colours import BLACK, BLUE, Shades
from airtail.numerics import Array

Dash = Literal["solid", "dash", "dot"]
MARKERS = ("circle", "square", "triangle-up", "diamond", "triangle-down", "cross", "x")
_LONGEST_NAME = 22


@dataclass(frozen=True)
class Mark:
    """A mark with a `label` has an entry in the legend."""

    x: Any
    y: Any
    _: KW_ONLY
    label: str = ""


@dataclass(frozen=True)
class Line(Mark):
    colour: str = BLUE
    width: float = 1.2
    dash: Dash = "solid"
    marker: str = ""
    is_data: bool = True  # pointing at data shows their values


@dataclass(frozen=True)
class Points(Mark):
    colour: str | Sequence[str] = BLUE
    size: float = 4
    marker: str = "circle"
    edge: str = ""
    names: Sequence[str] = ()  # shown on pointing


@dataclass(frozen=True)
class Area(Mark):
    """Polygons, parted by gaps. One that runs the other way round inside another is a hole."""

    colour: str = BLUE
    opacity: float = 1
    hatched: bool = False


@dataclass(frozen=True)
class Cells(Mark):
    """An even grid, from the first row's and column's edges to the last's."""

    values: Any
    shades: Shades
    names: Sequence[str] = ()  # of both the rows and the columns, shown on pointing


@dataclass(frozen=True)
class Labels(Mark):
    """Each text is centred on its point, or lies to one of its `sides`, such as (1, 0) for the right."""

    texts: Sequence[str]
    colour: str = BLACK
    size: float = 8
    sides: Any = (0, 0)
    on_white: bool = False


@dataclass(frozen=True)
class Axis:
    """A limit that is None follows the marks. `ticks` gives texts by position, in place of round numbers."""

    label: str = ""
    limits: tuple[Any, Any] = (None, None)
    scale: Literal["linear", "log", "time", "count", "share"] = "linear"
    ticks: Mapping[Any, str] | None = None
    upright: bool = False


class Stretch(NamedTuple):
    start: float
    end: float
    name: str


@dataclass(frozen=True)
class Plot:
    """One panel, with later marks on top.

    `height` is that of the axes, in inches. `aspect` fixes the length of a unit of y in units of x, as on a
    map. `bar` is explained by a colour bar, and the page offers to zoom to each of the `episodes`.
    """

    marks: Sequence[Mark]
    x: Axis = Axis()
    y: Axis = Axis()
    title: str = ""
    _: KW_ONLY
    height: float = 2.0
    aspect: float | None = None
    framed: bool = True
    bar: Shades | None = None
    episodes: Sequence[Stretch] = ()

    def settled(self) -> Plot:
        """The same plot with all its limits, and with arrays that have no infinities."""
        xs, ys = ([np.asarray(getattr(mark, name), float).ravel() for mark in self.marks] for name in "xy")
        across, up = _limited(self.x, xs), _limited(self.y, ys)
        marks = [
            replace(mark, x=_finite(x, across), y=_finite(y, up))
            for mark, x, y in zip(self.marks, xs, ys, strict=True)
        ]
        return replace(self, marks=marks, x=across, y=up)

    @property
    def tallness(self) -> float:
        """A settled plot's height for its width, if it has an `aspect`."""
        return (self.aspect or np.inf) * np.ptp(self.y.limits) / np.ptp(self.x.limits)


def clock(times: Any) -> Array:
    """Times as days since 1970 on their own clock."""
    return (pd.DatetimeIndex(times).tz_localize(None).to_numpy() - np.datetime64(0, "s")) / np.timedelta64(
        1, "D"
    )


def short(name: str) -> str:
    """A name cut to fit beside an axis. Its end stays, since that often tells stations apart."""
    half = _LONGEST_NAME // 2
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"


def ems(text: str) -> float:
    """About how wide a text's longest line is, in multiples of its size."""
    return max(sum(0.62 if letter < "\u2e80" else 1 for letter in line) for line in text.split("\n"))


def listed(names: Sequence[str], label: str = "") -> Axis:
    """An upright axis with a row for each name, from the top down."""
    return Axis(label, (max(len(names), 1) - 0.5, -0.5), ticks=dict(enumerate(names)))


def parted(*columns: Any) -> Array:
    """The first of each column and a gap, then the second of each and a gap, and so on."""
    return np.stack(np.broadcast_arrays(*(np.asarray(own, float) for own in (*columns, np.nan))), -1).ravel()


def segments(x0: Any, y0: Any, x1: Any, y1: Any, colour: str, width: float = 1, **look: Any) -> Line:
    x0, y0, x1, y1 = np.broadcast_arrays(x0, y0, x1, y1)
    return Line(parted(x0, x1), parted(y0, y1), colour, width, is_data=False, **look)


def rule(*, x: Any = None, y: Any = None, colour: str = BLACK, width: float = 0.8, **look: Any) -> Line:
    """Lines right across the plot, at each `x` or at each `y`."""
    x0, y0, x1, y1 = (-np.inf, y, np.inf, y) if x is None else (x, -np.inf, x, np.inf)
    return segments(x0, y0, x1, y1, colour, width, **look)


def boxes(x0: Any, y0: Any, x1: Any, y1: Any, colour: str, **look: Any) -> Area:
    x0, y0, x1, y1 = np.broadcast_arrays(x0, y0, x1, y1)
    known = ~(np.isnan(x0) | np.isnan(y0) | np.isnan(x1) | np.isnan(y1))
    x0, y0, x1, y1 = (own[known] for own in (x0, y0, x1, y1))
    return Area(parted(x0, x1, x1, x0), parted(y0, y0, y1, y1), colour, **look)


def band(x: Any, low: Any, high: Any, colour: str = BLUE, opacity: float = 0.2, label: str = "") -> Area:
    x, low, high = (np.asarray(own, float) for own in (x, low, high))
    runs = np.ma.clump_unmasked(np.ma.masked_invalid(x + low + high))
    across = [np.r_[x[run], x[run][::-1], np.nan] for run in runs]
    up = [np.r_[low[run], high[run][::-1], np.nan] for run in runs]
    return Area(np.concatenate([[], *across]), np.concatenate([[], *up]), colour, opacity, label=label)


def series(x: Any, y: Any, colour: str, width: float, label: str = "") -> list[Mark]:
    """A line, and dots for the values that it would miss because they stand between gaps."""
    x, y = np.asarray(x, float), np.asarray(y, float)
    missing = np.r_[True, np.isnan(y), True]
    alone = missing[:-2] & ~missing[1:-1] & missing[2:]
    return [Line(x, y, colour, width, label=label), Points(x[alone], y[alone], colour, 1 + width)]


def contours(x: Array, y: Array, heights: Array, levels: Sequence[float]) -> list[Array]:
    """Each level's lines on a grid, as a row of x and a row of y."""
    lines: Any = contour_generator(x, y, heights, line_type="ChunkCombinedNan").multi_lines(levels)
    return [np.empty((2, 0)) if points is None else points.T for ((points,),) in lines]


def grouting(rows: int, columns: int, width: float = 1) -> list[Line]:
    """White lines between the cells of a grid whose centres are whole numbers from 0."""
    return [
        rule(x=np.arange(1, columns) - 0.5, colour="#FFFFFF", width=width),
        rule(y=np.arange(1, rows) - 0.5, colour="#FFFFFF", width=width),
    ]


def swatches(colours: Mapping[str, str]) -> list[Points]:
    """Entries in the legend for colours, by their meaning."""
    return [Points((), (), colour, 8, "square", "#999999", label=label) for label, colour in colours.items()]


def nothing(why: str) -> Plot:
    bare = Axis(ticks={})
    return Plot([Labels([0], [0], [why], "#777777", 9)], bare, bare, height=0.6, framed=False)


def _limited(axis: Axis, arrays: Sequence[Array]) -> Axis:
    low, high = axis.limits
    if low is None or high is None:
        values, is_log = (
            np.concatenate([[own for own in axis.limits if own is not None], *arrays]),
            axis.scale == "log",
        )
        values = np.log10(values[values > 0]) if is_log else values
        values = values[np.isfinite(values)]
        ends = np.array([values.min(), values.max()] if values.size else [0, 1])
        spare = np.ptp(ends) * (0.005 if axis.scale == "time" else 0.05) or 1
        ends = ends + spare * np.array([-1, 1])
        ends = 10**ends if is_log else ends
        low, high = ends[0] if low is None else low, ends[1] if high is None else high
    return replace(axis, limits=(float(low), float(high)))


def _finite(values: Array, axis: Axis) -> Array:
    infinite = np.isinf(values)
    return np.where(infinite, np.clip(values, *sorted(axis.limits)), values) if infinite.any() else values
