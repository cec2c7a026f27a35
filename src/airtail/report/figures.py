"""A figure's first view as PNG and SVG, and all its views as charts for the page."""

import gzip
import json
import warnings
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from itertools import batched, chain, repeat
from math import ceil, sqrt
from typing import Any

import numpy as np
import pandas as pd

from airtail.core import drawing
from airtail.core.chapter import Figure
from airtail.core.plot import Cells, Plot
from airtail.numerics.parallel import ALONE, Workers
from airtail.report.charts import chart

#: The most that one figure's views may add to the page, in the reader's part and in the analyst's.
READER_MEGABYTES, ANALYST_MEGABYTES = 8, 2
_AS_FOR_READERS = repeat(READER_MEGABYTES)
_NARROW, _WIDE = 6.4, 10  # inches
_RUN = 32  # views
_MOST_CELLS = 250_000  # a finer grid is shown as the means of blocks


@dataclass(frozen=True)
class Rendering:
    """`views` has the zipped charts of the figure, and of as many of its others as fit in `megabytes`."""

    svg: bytes
    png: bytes
    views: list[str]
    megabytes: float


def render(
    figures: Iterable[Figure], megabytes: Iterable[float] = _AS_FOR_READERS, workers: Workers = ALONE
) -> list[Rendering]:
    """The figures' first views show about how many more will fit, and those are shared out in runs."""
    tasks = list(zip(figures, megabytes, strict=False))
    begun = workers.map(partial(_begun, tasks), range(len(tasks)), "Drawing figures")
    runs = [
        (place, run)
        for place, ((figure, _), drawn) in enumerate(zip(tasks, begun, strict=True))
        for run in batched(range(_RUN, min(len(figure.others), _expected(drawn))), _RUN, strict=False)
    ]
    others = {place: tasks[place][0].others for place, _ in runs}
    made = workers.map(partial(_views, others), runs, "Drawing their other views") if runs else []
    for (place, _), views in zip(runs, made, strict=True):
        begun[place].views.extend(views)
    return [replace(drawn, views=_fitting(drawn.views, drawn.megabytes)) for drawn in begun]


def _begun(tasks: Sequence[tuple[Figure, float]], place: int) -> Rendering:
    figure, megabytes = tasks[place]
    layout = _layout(figure)
    views = chain([_view(figure, *layout)], (_view(other, *_layout(other)) for other in figure.others[:_RUN]))
    return Rendering(*_pictures(*layout), _fitting(views, megabytes), megabytes)


def _expected(drawn: Rendering) -> int:
    """How many other views to make. A few too many, so that the limit decides."""
    sizes = list(map(len, drawn.views[1:]))
    return ceil(1.1e6 * drawn.megabytes / np.mean(sizes)) if len(sizes) == _RUN else 0


def _views(others: Mapping[int, Sequence[Figure]], run: tuple[int, Sequence[int]]) -> list[str]:
    place, numbers = run
    return [_view(figure, *_layout(figure)) for figure in map(others[place].__getitem__, numbers)]


def _fitting(views: Iterable[str], megabytes: float) -> list[str]:
    """The first view, and those after it that fit."""
    kept, size = list[str](), 0
    for view in views:
        if (size := size + len(view)) > 1e6 * megabytes and kept:
            break
        kept.append(view)
    return kept


def _layout(figure: Figure) -> tuple[list[Plot], int, float]:
    """The plots, their columns, and the width in inches."""
    plots = [_coarsened(panel().settled()) for panel in figure.panels]
    columns = min(figure.columns, len(plots))
    return plots, columns, _WIDE if columns > 1 or figure.wide else _NARROW


def _view(figure: Figure, plots: list[Plot], columns: int, inches: float) -> str:
    is_named = len(plots) == 1 and plots[0].title in figure.of.values()  # above the chart, by the page
    charts = [chart(replace(plot, title="") if is_named else plot) for plot in plots]
    return zipped({"caption": figure.caption, "columns": columns, "inches": inches, "charts": charts})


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
