"""Plots drawn by Matplotlib, which loads only when something is drawn."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
lazy import matplotlib
lazy from matplotlib import colors, dates, font_manager, lines, patches, path, pyplot, ticker, transforms
lazy from matplotlib.axes import Axes
lazy from matplotlib.cm import ScalarMappable
lazy from matplotlib.figure import Figure
lazy from matplotlib.transforms import offset_copy

from airtail.core.colours import Shades
from airtail.core.plot import MARKERS, Area, Axis, Cells, Labels, Line, Mark, Plot, Points, ems

_CHINESE_FONTS = (
    "Noto Sans CJK SC",
    "Noto Sans CJK JP",
    "Source Han Sans SC",
    "Microsoft YaHei",
    "PingFang SC",
    "Hiragino Sans GB",
    "Arial Unicode MS",
    "WenQuanYi Zen Hei",
    "WenQuanYi Micro Hei",
)
CONTROL = re.compile("[\x00-\x09\x0b-\x1f]")  # these would break an SVG file
_DASHES = {"solid": "-", "dash": "--", "dot": ":"}
_MARKERS = dict(zip(MARKERS, "os^DvPX", strict=True))
_DATES: dict[str, Any] = {
    "formats": ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%H:%M"],
    "zero_formats": ["", "%Y", "%d %b", "%d %b", "%H:%M", "%H:%M"],
    "offset_formats": ["", "%Y", "%Y", "%Y", "%d %b %Y", "%d %b %Y"],
}
_LINE = 11.5  # points, for a line of text
_MOST_AS_VECTORS = 3000  # points in one mark
_COLUMNS = 1500  # a long line in a file keeps its range in each of this many columns


@contextmanager
def style() -> Iterator[None]:
    with matplotlib.rc_context(_settings()):
        yield


def draw(plot: Plot, ax: Axes | None = None) -> Axes:
    """Draw a plot on these axes, or on new ones."""
    with style():
        if ax is None:
            ax = pyplot.figure(figsize=(7, max(4.2, plot.height + 1.2)), layout="constrained").add_subplot()
        _draw(plot.settled(), ax)
        return ax


def sheet(plots: Sequence[Plot], columns: int, inches: float) -> Figure:
    """A figure of settled plots. Margins are reckoned, because automatic layout doubles the time taken."""
    cell = 72 * inches / columns
    left = max(_beside(plot.y) + _LINE * bool(plot.y.label) for plot in plots) + 6
    width = cell - left - (48 + 0.055 * cell if any(plot.bar for plot in plots) else 14)
    rows = [plots[first : first + columns] for first in range(0, len(plots), columns)]
    tops = [8 + max(_lines(plot.title) for plot in row) * 1.15 * _LINE for row in rows]
    heights = [max(min(72 * plot.height, width * plot.tallness) for plot in row) for row in rows]
    bottoms = [6 + max(_below(plot.x) + _legend(plot, width)[1] for plot in row) for row in rows]
    tall = top = sum(tops) + sum(heights) + sum(bottoms)
    figure = Figure(figsize=(inches, tall / 72))
    for row, above, height, below in zip(rows, tops, heights, bottoms, strict=True):
        top -= above + height + below
        for column, plot in enumerate(row):
            box = np.array([column * cell + left, top + below, width, height]) / np.tile(
                (72 * inches, tall), 2
            )
            ax = figure.add_axes(tuple(box))
            _draw(replace(plot, marks=[_thinned(mark) for mark in plot.marks]), ax)
            _lettered(ax, plot)
    return figure


def _lettered(ax: Any, plot: Plot) -> None:
    """Put plain lines and texts in place of the axes' own ticks and labels, which cost twice as much."""

    def write(x: float, y: float, text: str, base: Any, right: float, up: float, **look: Any) -> None:
        if text:
            ax.text(
                x, y, text, transform=transforms.offset_copy(base, ax.figure, right, up, "points"), **look
            )

    ax.set_axis_off()
    pen: dict[str, Any] = {"color": "black", "lw": 0.8, "clip_on": False}
    for axis, own, base in (
        (plot.x, ax.xaxis, ax.get_xaxis_transform()),
        (plot.y, ax.yaxis, ax.get_yaxis_transform()),
    ):
        places, formatter, is_level = own.get_majorticklocs(), own.get_major_formatter(), own is ax.xaxis
        low, high = sorted(axis.limits)
        ticks = {
            at: text
            for at, text in zip(places, formatter.format_ticks(places), strict=True)
            if low <= at <= high
        }
        look = {"size": tick_size(axis), "rotation": 90 * axis.upright}
        for at, text in ticks.items():
            if is_level:
                write(at, 0, text, base, 0, -6, ha="center", va="top", **look)
            else:
                write(0, at, text, base, -6, 0, ha="right", va="center_baseline", **look)
        if plot.framed:
            x, y = (list(ticks), [0] * len(ticks))[:: 1 if is_level else -1]
            ax.add_artist(
                lines.Line2D(
                    x, y, ls="none", marker=3 if is_level else 0, ms=3.5, mew=0.8, transform=base, **pen
                )
            )
    if plot.framed:
        ax.add_artist(lines.Line2D([0, 0, 1], [1, 0, 0], transform=ax.transAxes, **pen))
    write(1, 0, ax.xaxis.get_major_formatter().get_offset(), ax.transAxes, 0, -17, ha="right", va="top")
    write(0.5, 0, ax.get_xlabel(), ax.transAxes, 0, -_below(plot.x), ha="center", va="bottom")
    write(0, 0.5, ax.get_ylabel(), ax.transAxes, -_beside(plot.y), 0, ha="right", va="center", rotation=90)


def _draw(plot: Plot, ax: Any) -> None:
    drawn = [(mark.label, _mark(mark, ax, 1 + place / 1000)) for place, mark in enumerate(plot.marks)]
    for name, axis in (("x", plot.x), ("y", plot.y)):
        _axis(axis, ax, name)
    ax.set_title(_plain(plot.title))
    ax.set_aspect(plot.aspect or "auto")
    if not plot.framed:
        ax.set_frame_on(False)
        ax.tick_params(length=0)
    if plot.bar:
        share = min(1, 2.8 / plot.height)
        inset = ax.inset_axes((1.03, (1 - share) / 2, 0.025, share))
        ax.figure.colorbar(ScalarMappable(**_shading(plot.bar)), cax=inset, label=_plain(plot.bar.label))
    if keys := {_plain(label): artist for label, artist in drawn if label}:
        figure = ax.get_figure(root=True)
        ax.legend(
            keys.values(),
            keys,
            loc="upper right",
            bbox_to_anchor=(1, 0),
            bbox_transform=offset_copy(ax.transAxes, figure, y=-2 - _below(plot.x), units="points"),
            ncols=_legend(plot, _size(ax)[0])[0],
        )


def _mark(mark: Mark, ax: Any, order: float) -> Any:
    x, y = mark.x, mark.y
    common: dict[str, Any] = {"zorder": order, "label": _plain(mark.label)}
    match mark:
        case Line():
            look: dict[str, Any] = {
                "ls": _DASHES[mark.dash],
                "marker": _MARKERS.get(mark.marker, ""),
                "ms": 3.5,
            }
            return ax.add_line(
                lines.Line2D(x, y, lw=mark.width, color=mark.colour, solid_capstyle="butt", **look, **common)
            )
        case Points(colour=str(colour)):
            look = {"ms": mark.size, "mec": mark.edge or colour, "mew": 0.7 * bool(mark.edge), "ls": "none"}
            look |= {"marker": _MARKERS[mark.marker], "rasterized": x.size > _MOST_AS_VECTORS}
            return ax.add_line(lines.Line2D(x, y, color=colour, **look, **common))
        case Points():
            look = {"edgecolors": mark.edge or "none", "linewidths": 0.4, "rasterized": x.size > 500}
            return ax.scatter(x, y, mark.size**2, mark.colour, marker=_MARKERS[mark.marker], **look, **common)
        case Area():
            outline = path.Path(np.column_stack([x, y]))
            look = {"fc": mark.colour, "ec": "white", "lw": 0, "hatch": "////" if mark.hatched else None}
            return ax.add_artist(patches.PathPatch(outline, alpha=mark.opacity, **look, **common))
        case Cells():
            look = {"extent": (*x, *y[::-1]), "origin": "upper", "interpolation": "nearest", "aspect": "auto"}
            return ax.imshow(np.asarray(mark.values, np.float32), **_shading(mark.shades), **look, **common)
        case Labels():
            look = {"color": mark.colour, "size": mark.size, "zorder": order}
            look["bbox"] = {"fc": "white", "lw": 0, "pad": 0.5} if mark.on_white else None
            sides = np.broadcast_to(mark.sides, (x.size, 2))
            for *at, text, (right, up) in zip(x, y, mark.texts, sides, strict=True):
                ha, va = ("center", "left", "right")[right], ("center", "bottom", "top")[up]
                ax.text(*at, _plain(text), ha=ha, va=va, **look)
    return None


def _axis(axis: Axis, ax: Any, name: str) -> None:
    own, (low, high) = getattr(ax, f"{name}axis"), sorted(axis.limits)
    if axis.scale == "log":
        getattr(ax, f"set_{name}scale")("log")
        own.set_minor_locator(ticker.NullLocator())
    getattr(ax, f"set_{name}lim")(axis.limits)
    most = int(np.clip(_size(ax)[0] / 40 if name == "x" else _size(ax)[1] / 22, 4, 7))
    own.set_label_text(_plain(axis.label))
    if axis.ticks is not None:
        own.set_tick_params(labelsize=tick_size(axis), labelrotation=90 * axis.upright)
        own.set_major_locator(ticker.FixedLocator(list(axis.ticks)))
        own.set_major_formatter(ticker.FixedFormatter([_plain(text) for text in axis.ticks.values()]))
    elif axis.scale == "time":
        own.axis_date()
        own.set_major_locator(locator := dates.AutoDateLocator(minticks=3, maxticks=most + 1))
        own.set_major_formatter(dates.ConciseDateFormatter(locator, **_DATES))
    elif axis.scale == "log":
        own.set_major_locator(ticker.LogLocator(subs=(1, 2, 5) if high < 150 * low else (1,), numticks=9))
        own.set_major_formatter("{x:g}")
    else:
        own.set_major_locator(ticker.MaxNLocator(most, steps=[1, 2, 5, 10], integer=axis.scale == "count"))
        own.set_major_formatter((lambda x, _: f"{100 * x:g}%") if axis.scale == "share" else _number)


def _size(ax: Any) -> Any:
    return ax.bbox.size * 72 / ax.figure.dpi


def tick_size(axis: Axis) -> float:
    """Names are smaller than numbers, and smaller again where they are many."""
    return 9 if axis.ticks is None else 8 if len(axis.ticks) <= 30 else 6.5


def _number(value: float, _: Any = None) -> str:
    return f"{round(value, 12) + 0:.10g}".replace("-", "−")


def _plain(text: object) -> str:
    """A text that is safe from being read as mathematics."""
    return CONTROL.sub(" ", str(text)).replace("$", r"\$")


def _shading(shades: Shades) -> dict[str, Any]:
    steps = 32 * (len(shades.colours) - 1) + 1  # so that each colour is one of the steps
    ramp = colors.LinearSegmentedColormap.from_list("", list(shades.colours), steps)
    return {"cmap": ramp, "norm": colors.Normalize(shades.low, shades.high)}


def _thinned(mark: Mark) -> Mark:
    if not (isinstance(mark, Line) and mark.is_data and mark.x.size > 4 * _COLUMNS):
        return mark
    starts = np.arange(0, mark.x.size, mark.x.size // _COLUMNS)
    ranges = [extreme.reduceat(mark.y, starts) for extreme in (np.fmin, np.fmax)]
    return replace(mark, x=mark.x[starts].repeat(2), y=np.column_stack(ranges).ravel())


def _lines(text: str) -> int:
    return len(text.splitlines())


def _beside(axis: Axis) -> float:
    """The points that an axis's ticks take, when they are read across it."""
    if axis.ticks is not None:
        return 8 + tick_size(axis) * max(map(ems, axis.ticks.values()), default=0)
    reach, span = max(map(abs, axis.limits)), np.ptp(axis.limits)
    digits = len(f"{reach:.0f}") + (min(axis.limits) < -span / 5) + (2.3 - np.log10(span)) * (span < 4)
    return 11 + 9 * 0.62 * {"log": 5, "share": 4.6}.get(axis.scale, digits)


def _below(axis: Axis) -> float:
    """The points that the ticks and label of a level axis take."""
    rows = max(map(_lines, axis.ticks.values()), default=0) if axis.ticks is not None else 1
    rows += axis.scale == "time" and np.ptp(axis.limits) < 3 * 365  # the year then stands under the ticks
    return (_beside(axis) if axis.upright else 9 + 10 * rows) + _LINE * _lines(axis.label)


def _legend(plot: Plot, width: float) -> tuple[int, float]:
    """The columns of a legend under axes of this width, and its height."""
    widths = [8 * (ems(mark.label) + 2.6) for mark in plot.marks if mark.label]
    for columns in range(len(widths), 0, -1):
        if columns == 1 or sum(map(max, np.array_split(widths, columns))) <= width + _beside(plot.y):
            return columns, 7 + 12 * -(-len(widths) // columns)
    return 1, 0


@cache
def _settings() -> dict[Any, Any]:
    installed = set(font_manager.get_font_names())
    chinese = [name for name in _CHINESE_FONTS if name in installed][:1]
    return {
        "font.family": ["DejaVu Sans", *chinese, "sans-serif"],
        "font.size": 9,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlesize": 10,
        "axes.titlelocation": "left",
        "axes.titley": 1.0,  # a fixed height spares Matplotlib from measuring every tick label
        "legend.borderaxespad": 0,
        "legend.columnspacing": 0.8,
        "legend.fontsize": 8,
        "legend.frameon": False,
        "legend.handlelength": 1.5,
        "legend.handletextpad": 0.4,
        "savefig.dpi": 130,
        "text.hinting": "no_hinting",
        "svg.fonttype": "none",  # text stays text, so that the reader's own fonts show any script
        "svg.hashsalt": "airtail",
    }
