"""Figures of an index."""

import calendar as month_names
from collections.abc import Sequence

import numpy as np
import pandas as pd

from airtail.aqi.standard import Standard
from airtail.core import plot
from airtail.core.colours import BLUE, HEAT, RED, Shades
from airtail.core.plot import (
    Axis,
    Cells,
    Line,
    Plot,
    Points,
    boxes,
    clock,
    grouting,
    listed,
    rule,
    short,
    swatches,
)
from airtail.observations.labels import DAY

MOST_YEARS, MOST_STATIONS = 20, 30
_NO_INDEX = "#d9d9d9"


def calendar(days: pd.Series, standard: Standard) -> Plot:
    """A block for each year, with a row for each weekday and a column for each week."""
    dates, codes = days.index.tz_localize(None).to_numpy("M8[D]"), standard.category_codes(days.to_numpy())
    years = np.unique(dates.astype("M8[Y]"))[-MOST_YEARS:]
    cells, edges = np.full((8 * len(years) - 1, 54), np.nan), []
    for block, year in enumerate(years):
        every, top = np.arange(year, year + np.timedelta64(1, "Y"), dtype="M8[D]"), 8 * block
        week, weekday = np.divmod(np.arange(len(every)) + every[0].item().weekday(), 7)
        cells[top + weekday, week] = -1
        day = (dates[own := dates.astype("M8[Y]") == year] - every[0]).astype(int)
        cells[top + weekday[day], week[day]] = codes[own]
        for first in np.flatnonzero(every == every.astype("M8[M]"))[1:]:
            x, y = week[first], top + weekday[first]
            edges += [(x + (y > top), top), (x + (y > top), y), (x, y), (x, top + 7), (np.nan, np.nan)]
    wide, tall, (across, down) = (-0.5, 53.5), (-0.5, len(cells) - 0.5), np.transpose(edges) - 0.5
    marks = [
        Cells(wide, tall, cells + 1, Shades.numbered([_NO_INDEX, *_colours(standard)])),
        *grouting(*cells.shape, 0.4),
        Line(across, down, "#333333", 0.8, is_data=False),
        *_keys(standard),
        *swatches({"No index": _NO_INDEX}),
    ]
    months = {(month + 0.5) * 53 / 12.1: name for month, name in enumerate(month_names.month_abbr[1:])}
    up = Axis(
        "Monday to Sunday" if len(years) > 1 else "",
        tall[::-1],
        ticks={8 * k + 3: str(own) for k, own in enumerate(years)},
    )
    return Plot(
        marks, Axis("", wide, ticks=months), up, str(days.name), height=0.85 * len(years), framed=False
    )


def series(values: pd.Series, step: int, standard: Standard) -> Plot:
    values = values.asfreq("D" if step == DAY else "h")
    marks = [
        *plot.series(clock(values.index), values, BLUE, 0.6),
        rule(
            y=standard.unhealthy,
            colour=RED,
            width=1.2,
            dash="dash",
            label=f"Unhealthy above {standard.unhealthy:g}",
        ),
    ]
    up = Axis(f"{'Daily' if step == DAY else 'Hourly'} index", (0, None), "count")
    return Plot(marks, Axis(scale="time"), up, str(values.name), height=2.3)


def categories(table: pd.DataFrame, stations: Sequence[str], unit: str, standard: Standard) -> Plot:
    stations = stations[:MOST_STATIONS]
    rows = pd.Index(stations).get_indexer(table.station)
    return _shares(table.aqi, rows, list(map(short, stations)), unit, standard)


def categories_by_year(values: pd.Series, unit: str, standard: Standard) -> Plot:
    years, rows = np.unique(values.index.year, return_inverse=True)
    return _shares(values, rows, list(map(str, years)), unit, standard)


def _shares(values: pd.Series, rows: np.ndarray, names: Sequence[str], unit: str, standard: Standard) -> Plot:
    """A bar for each name. `rows` gives the bar of each value, or -1."""
    codes = standard.category_codes(values.to_numpy())
    counts = np.zeros((len(standard.categories), len(names)))
    counted = (rows >= 0) & (codes >= 0)
    np.add.at(counts, (codes[counted], rows[counted]), 1)
    shares, y = 100 * counts / np.maximum(counts.sum(0), 1), np.arange(len(names))
    bars = zip(shares.cumsum(0), shares, _colours(standard), strict=True)
    marks = [boxes(end - share, y - 0.4, end, y + 0.4, colour) for end, share, colour in bars]
    across = Axis(f"Share of {unit}s with an index (%)", (0, 100))
    return Plot([*marks, *_keys(standard)], across, listed(names), height=0.1 + 0.22 * len(names))


def _colours(standard: Standard) -> list[str]:
    """The agency's own colours, or light to dark where a standard gives none."""
    shades = Shades(HEAT, 0, 1).of(np.linspace(0, 1, len(standard.categories)))
    return [own.colour or shade for own, shade in zip(standard.categories, shades, strict=True)]


def _keys(standard: Standard) -> list[Points]:
    *bounded, last = standard.categories
    names = [*(f"{own.name} (to {own.upto:g})" for own in bounded), last.name]
    return swatches(dict(zip(names, _colours(standard), strict=True)))
