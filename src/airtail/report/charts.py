"""Plots as Plotly's JSON, which the page draws. Plotly itself is never imported."""

from html import escape
from math import floor, log10
from typing import Any

import numpy as np

from airtail.core.colours import Shades
from airtail.core.drawing import CONTROL, tick_size
from airtail.core.plot import Area, Axis, Cells, Labels, Line, Mark, Plot, Points
from airtail.numerics import Array

_PIXELS = 96 / 72  # in a point
_MINUTES = 1440  # in a day


def chart(plot: Plot) -> dict[str, Any]:
    """A settled plot's traces and layout, and what page/charts.js needs to fit it to the screen."""
    traces = [_trace(mark, plot) for mark in plot.marks if (mark.x.size or mark.label) and not _is_note(mark)]
    if plot.bar:
        bar = {
            "title": {"text": _literal(plot.bar.label), "side": "right"},
            "thickness": 10,
            "outlinewidth": 0,
        }
        shading = {"color": [plot.bar.low], "cmin": plot.bar.low, "cmax": plot.bar.high, "colorbar": bar}
        marker = shading | {"colorscale": _scale(plot.bar), "showscale": True}
        traces.append({"x": [None], "y": [None], "mode": "markers", "marker": marker, "showlegend": False})
    across, up = _axis(plot.x, plot.framed), _axis(plot.y, plot.framed)
    across |= {"tickangle": -90} if plot.x.upright else {"autotickangles": [0, -90]}
    up |= {"scaleanchor": "x", "scaleratio": plot.aspect} if plot.aspect else {}
    layout = {
        "title": {"text": _literal(plot.title)},
        "xaxis": across,
        "yaxis": up | {"fixedrange": plot.x.scale == "time"},
        "annotations": [note for mark in plot.marks if _is_note(mark) for note in _notes(mark)],
    }
    starts, ends, names = zip(*plot.episodes, strict=True) if plot.episodes else ((), (), ())
    return {
        "data": traces,
        "layout": layout,
        "height": round(96 * plot.height),
        "tallness": plot.aspect and plot.tallness,
        "episodes": {"starts": _times(np.array(starts)), "ends": _times(np.array(ends)), "names": names},
    }


def _trace(mark: Mark, plot: Plot) -> dict[str, Any]:
    if isinstance(mark, Cells):
        return _heatmap(mark, plot)
    trace = {"x": _along(mark.x, plot.x), "y": _along(mark.y, plot.y), "name": _literal(mark.label)}
    trace |= {"showlegend": bool(mark.label), "hoverinfo": "skip"}
    match mark:
        case Line():
            dash = {"solid": "solid", "dash": "6px,4px", "dot": "2px,3px"}[mark.dash]
            trace |= {"mode": "lines", "line": {"color": mark.colour, "width": _px(mark.width), "dash": dash}}
            trace |= (
                {"mode": "lines+markers", "marker": {"symbol": mark.marker, "size": 5}} if mark.marker else {}
            )
            trace |= {"hoverinfo": _pointed(plot) + "+name" * bool(mark.label)} if mark.is_data else {}
        case Points():
            marker = {"color": mark.colour, "size": _px(mark.size), "symbol": mark.marker}
            marker |= {"line": {"color": mark.edge, "width": 0.8}} if mark.edge else {}
            trace |= {"mode": "markers", "marker": marker, "hoverinfo": _pointed(plot)}
            trace |= {"text": list(map(_literal, mark.names)), "hoverinfo": "text"} if len(mark.names) else {}
        case Area():
            trace |= {"mode": "none", "fill": "toself", "fillcolor": mark.colour, "opacity": mark.opacity}
            hatch = {"shape": "/", "bgcolor": mark.colour, "fgcolor": "white", "fgopacity": 1, "size": 6}
            trace |= {"fillpattern": hatch} if mark.hatched else {}
        case Labels():
            font = {"color": mark.colour, "size": _px(mark.size)}
            trace |= {"mode": "text", "text": list(map(_literal, mark.texts)), "textfont": font}
    return trace


def _heatmap(cells: Cells, plot: Plot) -> dict[str, Any]:
    values, shades = np.asarray(cells.values, float), cells.shades
    rows, columns = values.shape
    return {
        "type": "heatmap",
        "x": _along(np.linspace(cells.x[0], cells.x[1], columns + 1), plot.x),
        "y": _along(np.linspace(cells.y[0], cells.y[1], rows + 1), plot.y),
        "z": _packed(values.ravel(), floor(log10(shades.high - shades.low)) - 2) | {"columns": columns},
        "zmin": shades.low,
        "zmax": shades.high,
        "colorscale": _scale(shades),
        "showscale": False,
        "hoverongaps": False,
        "hoverinfo": "skip" if not shades.label else "text+z" if len(cells.names) else "z",
        "names": [_literal(name) for name in cells.names],
    }


def _is_note(mark: Mark) -> bool:
    """Only an annotation can have a background, or a side that holds at any size."""
    return isinstance(mark, Labels) and (mark.on_white or bool(np.any(mark.sides)))


def _notes(labels: Any) -> list[dict[str, Any]]:
    look = {"showarrow": False, "borderpad": 0, "font": {"color": labels.colour, "size": _px(labels.size)}}
    look |= {"bgcolor": "white"} if labels.on_white else {}
    sides = np.broadcast_to(labels.sides, (labels.x.size, 2))
    return [
        {"x": float(f"{x:.7g}"), "y": float(f"{y:.7g}"), "text": _literal(text), **look}
        | {"xanchor": ("center", "left", "right")[right], "yanchor": ("middle", "bottom", "top")[up]}
        for x, y, text, (right, up) in zip(labels.x, labels.y, labels.texts, sides, strict=True)
    ]


def _axis(axis: Axis, framed: bool) -> dict[str, Any]:
    look: dict[str, Any] = {"title": {"text": _literal(axis.label)}, "type": "linear", "range": axis.limits}
    look |= {"tickfont": {"size": min(11, _px(tick_size(axis)))}}
    look |= {} if framed else {"showline": False, "ticks": "", "ticklabelstandoff": 3}
    if axis.scale == "time":
        look |= {"type": "date", "range": _times(np.array(axis.limits)), "hoverformat": "%-d %b %Y, %H:%M"}
    elif axis.scale == "log":
        look |= {"type": "log", "range": np.log10(axis.limits).tolist(), "tickformat": "~g"}
        look |= {
            "dtick": "D2" if max(axis.limits) < 150 * min(axis.limits) else 1,
            "minorloglabels": "complete",
        }
    elif axis.scale == "share":
        look["tickformat"] = ".2~%"
    elif axis.scale == "count" and np.ptp(axis.limits) < 6:
        look["dtick"] = 1
    if axis.ticks is not None:
        look |= {"tickmode": "array", "tickvals": list(map(float, axis.ticks))}
        look["ticktext"] = list(map(_literal, axis.ticks.values()))
    return look


def _pointed(plot: Plot) -> str:
    """The coordinates that mean something to a reader who points at a mark."""
    return "+".join(name for name in "xy" if getattr(plot, name).ticks is None) or "y"


def _along(values: Array, axis: Axis) -> Any:
    """Coordinates to three or four digits, which an outlier does not coarsen."""
    if not values.size:
        return [None]
    if axis.scale == "time":
        return _times(values)
    sizes, span = np.sort(abs(values[abs(values) > 0])), abs(axis.limits[1] - axis.limits[0])
    usual = 10 * sizes[0 if axis.scale == "log" else sizes.size // 2] if sizes.size else span
    return _packed(values, floor(log10(min(max(usual, span / 1e5), span))) - 3)


def _times(days: Array) -> dict[str, Any]:
    return _packed(_MINUTES * days, 0) | {"minutes": True}


def _packed(values: Array, power: int) -> dict[str, Any]:
    """Numbers as steps from each to the next, in whole multiples of a power of ten. Those compress well."""
    known = np.isfinite(values)
    steps = np.full(values.size, None)
    steps[known] = np.diff(np.rint(values[known] / 10.0**power).astype(np.int64), prepend=0)
    return {"steps": steps.tolist(), "power": power}


def _scale(shades: Shades) -> list[tuple[float, str]]:
    return list(zip(np.linspace(0, 1, len(shades.colours)).tolist(), shades.colours, strict=True))


def _literal(text: str) -> str:
    """Plotly reads tags in a text, and mathematics between dollars."""
    return escape(CONTROL.sub(" ", str(text)), quote=False).replace("$", "&#36;").replace("\n", "<br>")


def _px(points: float) -> float:
    return round(points * _PIXELS, 1)
