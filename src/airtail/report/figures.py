"""A figure's first view as PNG and SVG, and all its views as charts for the page."""

import gzip
import json
import warnings
from base64 import b64encode
from dataclasses import dataclass, replace
from io import BytesIO
from math import ceil, sqrt
from typing import Any

import numpy as np
import pandas as pd

from airtail.core import drawing
from airtail.core.chapter import Figure
from airtail.core.plot import Cells, Plot
from airtail.report.charts import chart

#: The most that one figure's views may add to the page, in the reader's part and in the analyst's.
READER_MEGABYTES, ANALYST_MEGABYTES = 8, 2
_NARROW, _WIDE = 6.4, 10  # inches
_MOST_CELLS = 250_000  # a finer grid is shown as the means of blocks


@dataclass(frozen=True)
class Rendering:
    """`views` has the zipped charts of the figure, and of as many of its others as fit in `megabytes`."""

    svg: bytes
    png: bytes
    views: list[str]
    megabytes: float


def render(figure: Figure, megabytes: float = READER_MEGABYTES) -> Rendering:
    views, size = [], 0
    for view in (figure, *figure.others):
        plots = [_coarsened(panel().settled()) for panel in view.panels]
        columns = min(view.columns, len(plots))
        inches = _WIDE if columns > 1 or view.wide else _NARROW
        is_named = len(plots) == 1 and plots[0].title in view.of.values()  # above the chart, by the page
        charts = [chart(replace(plot, title="") if is_named else plot) for plot in plots]
        packed = zipped({"caption": view.caption, "columns": columns, "inches": inches, "charts": charts})
        size += len(packed)
        if view is figure:
            svg, png = _pictures(plots, columns, inches)
        elif size > 1e6 * megabytes:
            break
        views.append(packed)
    return Rendering(svg, png, views, megabytes)


def _coarsened(plot: Plot) -> Plot:
    return replace(plot, marks=[_in_blocks(mark) if isinstance(mark, Cells) else mark for mark in plot.marks])


def _in_blocks(cells: Cells) -> Cells:
    values = np.asarray(cells.values, float)
    if values.size <= _MOST_CELLS:
        return cells
    block = ceil(sqrt(values.size / _MOST_CELLS))
    for _ in "xy":
        values = pd.DataFrame(values).groupby(np.arange(len(values)) // block).mean().to_numpy().T
    return replace(cells, values=values, names=())


def zipped(content: Any) -> str:
    """Bytes, or else JSON, as the page holds them."""
    data = content if isinstance(content, bytes) else json.dumps(content, separators=(",", ":")).encode()
    return b64encode(gzip.compress(data, 4, mtime=0)).decode()


def _pictures(*layout: Any) -> tuple[bytes, bytes]:
    png, svg = BytesIO(), BytesIO()
    with drawing.style(), warnings.catch_warnings():
        # The page shows the SVG, whose text the reader's own fonts draw.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        drawn = drawing.sheet(*layout)
        drawn.savefig(png, format="png", metadata={"Software": None}, pil_kwargs={"compress_level": 3})
        drawn.savefig(svg, format="svg", metadata={"Date": None, "Creator": None})
    return svg.getvalue(), png.getvalue()
