"""Plots of a record, its return periods, and stations side by side."""

from itertools import cycle

import numpy as np
import pandas as pd

from airtail.copulas import rank
from airtail.core import plot
from airtail.core.colours import BLACK, BLUE, COLOURS, GREY, RED, WHITE
from airtail.core.plot import (
    MARKERS,
    Area,
    Axis,
    Labels,
    Line,
    Mark,
    Plot,
    Points,
    Stretch,
    band,
    clock,
    listed,
    rule,
    segments,
    short,
)
from airtail.core.wording import dated, only_if, rounded
from airtail.episodes.model import EpisodeModel
from airtail.episodes.parts import PAIRS
from airtail.episodes.record import Definition, EpisodeRecord

KIND_NAMES = {"and": "AND", "or": "OR", "kendall": "Kendall"}
NAMES = {"duration": "duration", "severity": "severity", "intensity": "peak"}
_CONTOUR_YEARS = (0.1, 1, 5, 10)


def label(definition: Definition, variable: str) -> str:
    return f"{NAMES[variable].capitalize()} ({definition.unit_of(variable) or definition.pollutant})"


def series(record: EpisodeRecord) -> Plot:
    definition, threshold = record.definition, record.definition.threshold
    marks = plot.series(clock(record.series.index), record.series, "#6FA8CC", 0.7)
    marks.append(rule(y=threshold, dash="dash", label="Threshold"))
    stretches: list[Stretch] = []
    if len(episodes := record.episodes.sort_values("severity", ascending=False)):
        start, end, peak = (clock(episodes[name]) for name in ("start", "end", "peak_time"))
        marks.append(segments(np.sort(start), threshold, np.sort(end), threshold, RED, 3.5, label="Episode"))
        marks.append(Points(peak, episodes.intensity, RED, 2, label="Its peak"))
        if (cut := episodes.censored.to_numpy()).any():
            marks.append(
                Points(peak[cut], episodes.intensity[cut], BLACK, 4, "triangle-up", label="Cut short")
            )
        sizes = zip(episodes.start, episodes.duration, episodes.intensity, strict=True)
        names = [f"{dated(day)}: {rounded(hours)} h, peak {rounded(top)}" for day, hours, top in sizes]
        stretches = list(map(Stretch, start, end, names, strict=True))
    unit = definition.unit_of("intensity")
    up = Axis(definition.pollutant + only_if(bool(unit), f" ({unit})"))
    return Plot(marks, Axis(scale="time"), up, record.station, height=2.3, episodes=stretches)


def histogram(record: EpisodeRecord, variable: str, ranked: bool = False) -> Plot:
    values = record.episodes[variable].to_numpy()
    if ranked:
        heights, edges = np.histogram(rank(values, "average").low, 10, (0, 1))
    else:
        heights, edges = np.histogram(values, min(25, 2 + values.size // 2))
    name = f"Rank of {NAMES[variable]} (0 to 1)" if ranked else label(record.definition, variable)
    stairs = Area(edges.repeat(2), np.r_[0, heights.repeat(2), 0])
    return Plot([stairs], Axis(name), Axis("Episodes", (0, None), "count"), height=1.25)


def contours(model: EpisodeModel, episodes: pd.DataFrame, design: pd.DataFrame, pair: str, kind: str) -> Plot:
    model, (up, across) = model.estimate, PAIRS[pair]
    years = [period for period in _CONTOUR_YEARS if period * model.rate > 1.5] or [2 / model.rate]
    seen, cut, axes = [episodes[name].to_numpy() for name in (across, up)], episodes.censored.to_numpy(), []
    for name, values in zip((across, up), seen, strict=True):
        margin = model.margins[name]
        top = max(margin.level(0.35 / (model.rate * years[-1])).item(), 1.1 * values.max())
        steps = 1 + np.ceil(margin.sizes.to_steps(top) * np.linspace(0, 1, 40) ** 1.5)
        axes.append(margin.sizes.from_steps(np.unique(steps)))
    x, y = np.meshgrid(*axes)
    p = model.probabilities({across: x.ravel(), up: y.ravel()})[kind].reshape(x.shape)
    lines = plot.contours(x, y, -np.log(np.maximum(model.rate * p, 1e-12)), np.log(years).tolist())
    marks: list[Mark] = [
        Points(seen[0][~cut], seen[1][~cut], GREY, 2),
        Points(seen[0][cut], seen[1][cut], WHITE, 4, "triangle-up", BLACK),
        *(Line(line[0], line[1], is_data=False) for line in lines),
    ]
    if pair == "intensity-duration":
        chosen = (design.kind.to_numpy() == kind) & np.isin(design.years, years)
        marks.append(
            Points(design[across].to_numpy()[chosen], design[up].to_numpy()[chosen], RED, 5, "diamond")
        )
    # Each contour is named just inside the edge that it runs to, which few episodes reach.
    inwards = 1 if kind == "and" else -1
    for step, (period, line) in enumerate(zip(years, lines, strict=True)):
        if line.size:
            end = line[:, np.nanargmin(inwards * line[1])] + (
                0,
                inwards * (0.05 + 0.07 * (step % 2)) * np.ptp(y),
            )
            marks.append(Labels(end[:1], end[1:], [f"{period:.2g}"], BLUE, on_white=True))
    return Plot(
        marks,
        Axis(label(model.definition, across), (x.min() - 0.02 * np.ptp(x), x.max())),
        Axis(label(model.definition, up), (y.min() - 0.02 * np.ptp(y), y.max())),
        f"{KIND_NAMES[kind]} return period (years)",
        height=2.3,
    )


def counts(table: pd.DataFrame) -> Plot:
    top = 1.05 * max(table.observed_high.max(), table.expected.max()) if len(table) else 1
    marks: list[Mark] = [segments(0, 0, top, top, BLACK, 0.8, dash="dash")]
    for (name, rows), colour, marker in zip(
        table.groupby("variables", sort=False), COLOURS, MARKERS, strict=False
    ):
        words = ", ".join(NAMES[own] for own in PAIRS[str(name)]) if name in PAIRS else "all three"
        marks.append(
            segments(rows.expected, rows.observed_low, rows.expected, rows.observed_high, colour, 0.8)
        )
        marks.append(Points(rows.expected, rows.observed, colour, 4, marker, label=words.capitalize()))
    return Plot(marks, Axis("Episodes expected"), Axis("Episodes observed"), "Joint exceedances", height=2.3)


def stations(table: pd.DataFrame, definition: Definition, column: str) -> Plot:
    place = np.arange(len(table))
    marks: list[Mark] = [Points(table[column], place)]
    if f"{column}_low" in table:
        marks.append(segments(table[f"{column}_low"], place, table[f"{column}_high"], place, BLUE))
    names = listed([short(name) for name in table.station])
    return Plot(marks, Axis(_quantity(table, definition, column)), names, height=0.3 + 0.18 * len(table))


def sweep(table: pd.DataFrame, definition: Definition, column: str) -> Plot:
    groups = table.groupby("station", sort=False)
    is_named = 1 < len(groups) <= len(COLOURS) and column == "rate"
    marks: list[Mark] = [
        Line(
            rows.threshold,
            rows[column],
            colour,
            marker="circle",
            label=only_if(is_named, short(str(station))),
        )
        for (station, rows), colour in zip(groups, cycle(COLOURS), strict=False)
    ]
    if len(groups) == 1 and f"{column}_low" in table:
        marks.insert(0, band(table.threshold, table[f"{column}_low"], table[f"{column}_high"]))
    unit = definition.unit_of("intensity") or definition.pollutant
    return Plot(marks, Axis(f"Threshold ({unit})"), Axis(_quantity(table, definition, column)))


def _quantity(table: pd.DataFrame, definition: Definition, column: str) -> str:
    if column == "rate":
        return "Episodes a year"
    name = label(definition, column)
    return f"{table.level_years.max():g}-year {name[0].lower()}{name[1:]}"
