"""Maps, drawn from the stations' coordinates alone."""

from collections.abc import Sequence
from itertools import combinations, cycle
from typing import Any

import numpy as np
import pandas as pd
lazy from contourpy import contour_generator
lazy from scipy.spatial import KDTree

from airtail.core.colours import BLACK, BLUE, COLOURS, GREEN, HEAT, PURPLE, RED_TO_BLUE, WHITE, Shades
from airtail.core.plot import MARKERS, Area, Axis, Dash, Labels, Mark, Plot, Points, boxes, nothing, segments
from airtail.core.wording import rounded
from airtail.errors import unknown
from airtail.network.present import lags
from airtail.network.present.labels import Atlas, scale_bar
from airtail.network.present.plots import region_name, threshold_label, tiling
from airtail.network.regions import STABLE
from airtail.network.tables import NetworkTables
from airtail.numerics import Array
from airtail.observations.geography import unbroken

MOST_ARROWS = 25
_GROUPS: dict[str, tuple[str, Dash, float]] = {  # with the widest underneath
    "12h": ("#F3CF80", "solid", 4.0),
    "24-48h": (PURPLE, "dot", 2.0),
    "12-24h": (GREEN, "dash", 1.6),
    "simultaneous": (BLUE, "solid", 1.0),
}
_CELLS, _NEIGHBOURS, _BANDS = 50, 8, 12


def threshold_maps(result: NetworkTables, months: Sequence[str] = ()) -> Plot:
    known = result.thresholds.month.unique().tolist()
    months = [months] if isinstance(months, str) else list(months or known[-12:])
    for month in set(months) - set(known):
        raise unknown("month", month, known)
    table = result.thresholds.loc[result.thresholds.month.isin(months), ["month", "station", "threshold"]]
    table = table.join(result.stations[["lon", "lat"]], on="station").dropna().sort_values("threshold")
    if table.empty:
        return nothing("Maps need a station list with lon and lat.")
    lon, lat, values = np.asarray(unbroken(table.lon)), table.lat.to_numpy(), table.threshold.to_numpy()
    x, y = (lon - lon.min()) * np.cos(np.radians(lat.mean())), lat - lat.min()
    size = max(x.max(), y.max(), 0.01)
    width, height = (max(extent, 0.6 * size) + 0.12 * size for extent in (x.max(), y.max()))
    rows, columns = tiling(len(months))
    gap = 0.075 * columns * width + 0.04 * size  # over each map, for its month
    down, across = np.divmod(np.arange(len(months)), columns)
    left, bottom = across * (width + 0.04 * size), -down * (height + gap)
    at = np.column_stack([x + (width - x.max()) / 2, y + (height - y.max()) / 2])
    east, north = np.meshgrid(np.linspace(0, width, _CELLS), np.linspace(0, height, _CELLS))
    shades = Shades(HEAT, values[0], max(values[-1], values[0] + 1e-3), threshold_label(result))
    levels = np.linspace(shades.low, shades.high, _BANDS + 1)
    tile = pd.Index(months).get_indexer(table.month)
    outlines: list[list[Array]] = [[np.empty((0, 2))] for _ in range(_BANDS)]
    for k in np.unique(tile):
        surface = _surface(at[tile == k], values[tile == k], east, north, size)
        contoured = contour_generator(
            left[k] + east, bottom[k] + north, surface, fill_type="ChunkCombinedOffset"
        )
        # Each band is painted over all that is lower, so that no seam shows.
        for level, own in zip([shades.low - 1, *levels[1:-1]], outlines, strict=True):
            filled: Any = contoured.filled(level, shades.high + 1)
            (points,), (starts,) = filled
            if points is not None:
                own.append(np.insert(points, np.asarray(starts[1:], int), np.nan, axis=0))
    dots, names = (
        np.sqrt(np.clip(4_000 / len(table), 0.6, 24)),
        table.station + ": " + table.threshold.map(rounded),
    )
    bands = [np.vstack(own).T for own in outlines]
    right, top = left.max() + width, height + gap
    marks = [
        boxes(left, bottom, left + width, bottom + height, "#F2F2F2"),
        *(
            Area(x, y, colour)
            for (x, y), colour in zip(bands, shades.of((levels[1:] + levels[:-1]) / 2), strict=True)
        ),
        Points(
            left[tile] + at[:, 0],
            bottom[tile] + at[:, 1],
            shades.of(values),
            dots,
            edge="#333333",
            names=names.tolist(),
        ),
        Labels(left, bottom + height, months, sides=(1, 1)),
        *scale_bar(right, bottom.min() - gap / 2, 1, size / 3),
    ]
    extent = (
        f"Stations from longitude {lon.min():.1f}° to {lon.max():.1f}° "
        f"and latitude {lat.min():.1f}° to {lat.max():.1f}°; north is up"
    )
    axes = Axis(extent, (0, right), ticks={}), Axis("", (bottom.min() - gap, top), ticks={})
    return Plot(marks, *axes, height=min(6.5, 4.2 * rows), aspect=1, framed=False, bar=shades)


def _surface(at: Array, values: Array, east: Array, north: Array, size: float) -> Array:
    """Inverse-distance means of the nearest stations, and NaN where none is near. `size` is the network's."""
    spacing = size / np.sqrt(len(at))
    apart, nearest = KDTree(at).query(np.dstack([east, north]), range(1, min(_NEIGHBOURS, len(at)) + 1))
    means = np.average(values[nearest], axis=2, weights=(apart**2 + (spacing / 4) ** 2) ** -1.5)
    return np.where(apart[..., 0] <= np.clip(1.5 * spacing, size / 25, size / 5), means, np.nan)


def atlas_of(result: NetworkTables) -> Atlas:
    return Atlas.of(result.centres, result.region_of.index)


def regions(result: NetworkTables, atlas: Atlas) -> Plot:
    marks, members = [_cities(atlas, "#999999")], result.regions.join(atlas.places, on="city")
    looks, size = zip(cycle(COLOURS[:-1]), cycle(MARKERS)), 7.5 if atlas.is_few else 4.7
    for region, (colour, marker) in zip(result.by_region.itertuples(), looks, strict=False):
        own = members[members.region == region.region]
        label = region_name(region) + (
            "" if np.isnan(region.stability) else f" (stability {region.stability:.2f})"
        )
        unsure = own[own.stability < STABLE]
        marks.append(Points(own.lon, own.lat, colour, size, marker, colour, own.city.tolist(), label=label))
        marks.append(Points(unsure.lon, unsure.lat, WHITE, size, marker, colour, unsure.city.tolist()))
    return atlas.map(marks, "Regions" if len(members) else "No regions")


def groups(result: NetworkTables, atlas: Atlas, period: str) -> Plot:
    grouped = result.groups[result.groups.period == period]
    members: dict[tuple[str, object], list[int]] = {}
    for kind, group, row in zip(
        grouped.kind, grouped.group, atlas.places.index.get_indexer(grouped.city), strict=True
    ):
        if row >= 0:
            members.setdefault((kind, group), []).append(row)
    marks: list[Mark] = []
    drawn = np.empty((0, 2, 2))
    for kind, (colour, dash, width) in _GROUPS.items():
        if edges := {
            edge for (own, _), rows in members.items() if own == kind for edge in combinations(rows, 2)
        }:
            lines, label = atlas.places.to_numpy()[np.array(sorted(edges))], lags.kinds(result.step)[kind]
            drawn, (x0, y0, x1, y1) = np.vstack([drawn, lines]), lines.reshape(-1, 4).T
            width *= 1 if atlas.is_few else 0.6
            marks.append(segments(x0, y0, x1, y1, colour, width, dash=dash, label=label.capitalize()))
    return atlas.map(
        [*marks, _cities(atlas, BLACK)], f"{'Groups' if members else 'No groups'}, {period}", drawn
    )


def order(result: NetworkTables, atlas: Atlas, period: str) -> Plot:
    places, links = atlas.places, result.cities[result.cities.period == period]
    a, b = (places.index.get_indexer(links[end]) for end in ("city_a", "city_b"))
    led = np.flatnonzero(links.order.isin(["a", "b"]).to_numpy() & (a >= 0) & (b >= 0))
    led = led[np.argsort(-links.chi_max.to_numpy()[led], kind="stable")[:MOST_ARROWS]]
    if not led.size:
        return atlas.map([_cities(atlas, "#BBBBBB")], f"No leads, {period}")
    ends = places.to_numpy()[np.where(links.order == "a", [a, b], [b, a]).T[led]]
    lead = (
        result.order[result.order.period == period].set_index("city").mean_lead.reindex(places.index).dropna()
    )
    reach, known = np.fmax(lead.abs().quantile(0.95), 1), places.loc[lead.index]
    shades = Shades(RED_TO_BLUE, -reach, reach, "Mean lead over other cities (h)")
    names = [f"{city}: {hours:+.1f} h" for city, hours in lead.items()]
    dots = Points(
        known.lon, known.lat, shades.of(lead), 7.5 if atlas.is_few else 3.7, edge=BLACK, names=names
    )
    marks = [_cities(atlas, "#BBBBBB"), dots, *atlas.arrows(ends, "#555555")]
    return atlas.map(marks, f"Leads, {period}", ends, bar=shades)


def _cities(atlas: Atlas, colour: str) -> Mark:
    places = atlas.places
    return Points(places.lon, places.lat, colour, 3.7 if atlas.is_few else 2, names=places.index.tolist())
