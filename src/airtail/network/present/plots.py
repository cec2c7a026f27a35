"""Charts of the network's tables."""

from calendar import month_abbr
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd

from airtail.core.colours import BLACK, BLUE, COLOURS, GREY, RED, VIRIDIS, WHITE, Shades
from airtail.core.plot import (
    MARKERS,
    Axis,
    Cells,
    Labels,
    Line,
    Mark,
    Plot,
    Points,
    boxes,
    grouting,
    listed,
    nothing,
    rule,
    segments,
    short,
    swatches,
)
from airtail.core.wording import stated, typeset
from airtail.errors import unknown
from airtail.network import warning
from airtail.network.tables import NetworkTables

STATISTICS = {
    "chi0": "Joint exceedance rate at lag 0, chi0",
    "chi_max": "Joint exceedance rate at the best lag, chi_max",
    "q0": "TQCC at lag 0, q0",
    "q_max": "TQCC at the best lag, q_max",
}
MOST_ROWS, MOST_PERIODS = 30, 48
_MOST_MATRIX_NAMES = 90


def threshold_label(result: NetworkTables) -> str:
    unit = f" ({typeset(result.unit)})" if result.unit else ""
    return f"{stated(result.options.quantile)} quantile of {result.pollutant}{unit}"


def tiling(count: int) -> tuple[int, int]:
    """Rows and columns for small multiples, which share one axes because each axes is slow to draw."""
    columns = count if count <= 3 else 2 if count == 4 else 3 if count <= 6 else 4
    return -(-count // columns), columns


def thresholds(result: NetworkTables) -> Plot:
    table = result.thresholds.groupby("month").threshold.quantile([0, 0.25, 0.5, 0.75, 1]).unstack()
    years, year = np.unique(table.index.str[:4].to_numpy(str), return_inverse=True)
    months, month = np.unique(table.index.str[5:].astype(int), return_inverse=True)
    width = min(0.8 / len(years), 0.07 * len(months))
    x = month + (year - (len(years) - 1) / 2) * width
    low, lower, median, upper, high = table.to_numpy().T
    left, right, count = x - 0.425 * width, x + 0.425 * width, len(years)
    colours = COLOURS if count <= len(COLOURS) else Shades(VIRIDIS, 0, count - 1).of(range(count))
    marks: list[Mark] = [segments(x, low, x, high, GREY, 0.8)]
    for k, name in enumerate(years):
        marks.append(
            boxes(left, np.where(year == k, lower, np.nan), right, upper, colours[k], label=str(name))
        )
    marks.append(segments(left, median, right, median, BLACK, 1.2))
    across = Axis(
        "", (-0.6, len(months) - 0.4), ticks={k: month_abbr[number] for k, number in enumerate(months)}
    )
    return Plot(marks, across, Axis(threshold_label(result), (min(low.min(), 0), None)), height=2.5)


@dataclass(frozen=True)
class Lattice:
    """What all of a network's matrices share: the stations' order, and the cell of each row of `pairs`."""

    cities: pd.Series
    regions: pd.Series
    period: np.ndarray
    a: np.ndarray
    b: np.ndarray

    @classmethod
    def of(cls, result: NetworkTables) -> Lattice:
        cities = result.stations.city[result.stations.index.isin(result.thresholds.station)]
        cities = cities.iloc[np.argsort(result.region_of.index.get_indexer(cities), kind="stable")]
        period = _positions(result.pairs.period, pd.Index(result.periods))
        a, b = (_positions(result.pairs[end], cities.index) for end in ("station_a", "station_b"))
        return cls(cities, cities.map(result.region_of), period, a, b)


def matrices(result: NetworkTables, lattice: Lattice, statistic: str, periods: Sequence[str]) -> Plot:
    if statistic not in STATISTICS:
        raise unknown("statistic", statistic, STATISTICS)
    cities, regions = lattice.cities, lattice.regions
    size, (rows, columns) = len(cities), tiling(len(periods))
    pitch = size + (0 if len(periods) == 1 else max(size // 6, 1))
    image = np.full(((rows - 1) * pitch + size, (columns - 1) * pitch + size), np.nan, np.float32)
    down, across = np.multiply(np.divmod(np.arange(len(periods)), columns), pitch)
    for period, y, x in zip(periods, down, across, strict=True):
        own = lattice.period == result.periods.index(period)
        a, b = lattice.a[own], lattice.b[own]
        image[y + a, x + b] = image[y + b, x + a] = result.pairs[statistic].to_numpy()[own]
    known = image[np.isfinite(image)]
    top = (
        1
        if statistic.startswith("chi") or not known.size
        else max(np.ceil(10 * np.quantile(known, 0.99)) / 10, 0.1)
    )
    shades = Shades(VIRIDIS, 0, round(float(top), 1), STATISTICS[statistic])
    wide, tall = (-0.5, image.shape[1] - 0.5), (image.shape[0] - 0.5, -0.5)
    if len(periods) > 1:
        ticks = {y + at: str(region) for y in down for at, region in _middles(regions).items() if region}
        marks = [
            Cells(wide, tall[::-1], image, shades),
            Labels(across - 0.5, down - 0.5, periods, sides=(1, 1)),
        ]
        axes = Axis("Stations, by city", wide, ticks={}), Axis("Region" if ticks else "", tall, ticks=ticks)
        return Plot(marks, *axes, height=4, aspect=1, framed=False, bar=shades)
    marks = [Cells(wide, tall[::-1], image, shades, cities.index.tolist())]
    if is_named := len(result.centres) <= _MOST_MATRIX_NAMES:
        ticks = names = {at: short(city) for at, city in _middles(cities).items()}
        marks += _rules(cities, WHITE, 0.6) if len(names) < size else []
    else:
        named = {0: "No region"} | {row.region: region_name(row) for row in result.by_region.itertuples()}
        middles = _middles(regions) if regions.any() else {}
        ticks, names = (
            {at: str(own or "") for at, own in middles.items()},
            {at: named[own] for at, own in middles.items()},
        )
    label = "" if names else "Stations, by city"
    axes = Axis(label, wide, ticks=ticks, upright=is_named), Axis(label, tall, ticks=names)
    height = max(3.6, 0.115 * len(names)) if is_named else 6
    return Plot(
        [*marks, *_rules(regions, RED, 1.2)],
        *axes,
        periods[0],
        height=height,
        aspect=None if is_named else 1,
        framed=False,
        bar=shades,
    )


def region_name(region: Any) -> str:
    return f"{region.region}: around {short(region.around)}"


def _middles(blocks: pd.Series) -> dict[float, Any]:
    codes, names = pd.factorize(blocks)
    return dict(zip(np.bincount(codes, np.arange(len(codes))) / np.bincount(codes), names, strict=True))


def _rules(blocks: pd.Series, colour: str, width: float) -> list[Line]:
    edges = np.flatnonzero(~blocks.duplicated())[1:] - 0.5
    return [rule(x=edges, colour=colour, width=width), rule(y=edges, colour=colour, width=width)]


def _positions(names: pd.Series, among: pd.Index) -> np.ndarray:
    codes, distinct = pd.factorize(names)
    return among.get_indexer(distinct)[codes]


def distance(result: NetworkTables) -> Plot:
    bands = result.distance
    if bands.empty:
        return nothing("Distances need a station list with lon and lat.")
    lines = {
        "linked_share": "Pairs linked",
        "chi_max": "Extremes shared, best lag",
        "chi0": "Extremes shared at once",
        "q0": "TQCC at once",
    }
    marks = [
        Line(bands.distance_km, bands[column], colour, marker=marker, label=label)
        for (column, label), colour, marker in zip(lines.items(), COLOURS, MARKERS, strict=False)
    ]
    marks.append(Line(bands.distance_km, bands.chi_chance, GREY, dash="dot", label="Shared if unrelated"))
    axes = Axis("Distance between stations (km)", (0, None)), Axis("Share or coefficient", (0, 1.03))
    return Plot(marks, *axes, height=2.4)


def profiles(result: NetworkTables, period: str) -> Plot:
    table = result.profiles[result.profiles.period == period]
    if table.empty:
        return nothing(f"No two cities were linked in {period}.")
    cities, marks = result.cities[result.cities.period == period], []
    orders = dict(zip(zip(cities.city_a, cities.city_b, strict=True), cities.order, strict=True))
    lag, chi, reach = table.lag.to_numpy(), table.chi.to_numpy(), table.lag.max()
    for ((a, b), rows), colour in zip(
        table.groupby(["city_a", "city_b"], sort=False).indices.items(), cycle(COLOURS)
    ):
        sign, is_led = -1 if orders[a, b] == "b" else 1, orders[a, b] in ("a", "b")
        label = (" → " if is_led else " and ").join((short(a), short(b))[::sign])
        marks.append(
            Line(sign * lag[rows], chi[rows], colour, dash="solid" if is_led else "dash", label=label)
        )
    step = max(12, result.step) * -(-max(reach, 1) // 48)
    ticks = {at: f"{at:g}".replace("-", "−") for at in np.arange(-(reach // step), reach // step + 1) * step}
    axes = (
        Axis("Hours by which the first city leads", ticks=ticks),
        Axis("Joint exceedance rate, chi", (0, 1)),
    )
    return Plot(marks, *axes, period, height=2.3)


def persistence(result: NetworkTables) -> Plot:
    lasting, periods = result.persistence.head(MOST_ROWS), list(result.periods[-MOST_PERIODS:])
    if lasting.empty:
        return nothing("No two cities were linked.")
    states = {
        "a": ("First city leads", BLUE),
        "b": ("Second city leads", RED),
        "simultaneous": ("Simultaneous", "#F3DFA2"),
        "undetermined": ("Order undetermined", "#AAAAAA"),
        "": ("Not linked", "#F2F2F2"),
    }
    rows = lasting[["city_a", "city_b"]].reset_index(names="row").merge(result.cities)
    rows["state"] = pd.Index(states).get_indexer(rows.order.where(rows.linked, ""))
    grid = rows.pivot(index="row", columns="period", values="state").reindex(columns=periods)
    wide, colours = (-0.5, len(periods) - 0.5), dict(states.values())
    cells = Cells(wide, (-0.5, len(grid) - 0.5), grid, Shades.numbered(list(colours.values())))
    across = Axis("", wide, ticks=dict(list(enumerate(periods))[:: -(-len(periods) // 12)]), upright=True)
    names = listed([f"{short(a)}, {short(b)}" for a, b in zip(lasting.city_a, lasting.city_b, strict=True)])
    marks = [cells, *grouting(len(grid), len(periods), 0.5), *swatches(colours)]
    return Plot(marks, across, names, height=0.3 + 0.16 * len(grid), framed=False)


def warnings(result: NetworkTables) -> Plot:
    best = best_warnings(result)
    if best.empty:
        return nothing("No warning could be scored.")
    marks: list[Mark] = [rule(x=0)]
    for verdict, colour, marker in [(warning.SKILL, BLUE, "circle"), (warning.NO_SKILL, GREY, "square")]:
        if len(own := best[best.verdict == verdict]):
            marks.append(segments(own.skill_low, own.index, own.skill_high, own.index, colour, 1.2))
            marks.append(Points(own.skill, own.index, colour, 4.5, marker, label=verdict.capitalize()))
    names = [f"{short(row.warned_by)} → {short(row.city)}, {row.horizon:g} h" for row in best.itertuples()]
    label = f"Skill over the city's own forecast,\nwith {stated(result.options.confidence)} interval"
    return Plot(marks, Axis(label), listed(names), height=0.25 + 0.22 * len(best))


def best_warnings(result: NetworkTables) -> pd.DataFrame:
    """Each city's first choice, for the cities where it did best."""
    best = warning.first_choices(result.warnings).dropna(subset="skill")
    return best.sort_values("skill", ascending=False, ignore_index=True).head(MOST_ROWS)
