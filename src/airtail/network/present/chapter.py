"""The network analysis as a chapter of a report."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

lazy import networkx

from airtail.core.chapter import (
    Chapter,
    Figure,
    Picker,
    gathered,
    headline_tables,
    tables_of,
    words_of,
)
from airtail.core.wording import only_if, typeset
from airtail.network.present import maps, plots
from airtail.network.present.labels import Atlas
from airtail.network.present.methods import methods, quality
from airtail.network.regions import STABLE
from airtail.network.result import NetworkResult

_MATRICES = (
    ("chi-matrix", "chi_max", "The strength of"),
    ("q0-matrices", "q0", "TQCC at lag 0 for"),
    ("q-max-matrices", "q_max", "TQCC at the best lag for"),
)


def chapter(result: NetworkResult) -> Chapter:
    files = {
        "network.graphml": "\n".join(
            networkx.generate_graphml(result.to_graph(), named_key_ids=True, prettyprint=False)
        )
    }
    if (collection := result.to_geojson())["features"]:
        files["network.geojson"] = json.dumps(collection, ensure_ascii=False, allow_nan=False)
    months = result.thresholds.month.unique().tolist()
    return Chapter(
        title=f"Extreme {result.pollutant} across the network",
        **words_of(result),
        quality=list(quality(result)),
        figures=gathered(_figures(result)),
        featured=("groups-and-order", "groups", "order", "regions", "early-warning", "periods", "by_region"),
        pickers=[
            Picker("period", "Period", result.periods, ("period",)),
            *([] if _month_picker(result) == "period" else [Picker("month", "Month", months, ("month",))]),
            Picker("city", "City", sorted(result.centres.index), ("city", "city_a", "city_b", "warned_by")),
        ],
        tables=tables_of(result, unit=typeset(result.unit)),
        methods=list(methods(result)),
        options=result.options,
        numbers={
            "pollutant": result.pollutant,
            "unit": result.unit,
            "stations": result.thresholds.station.nunique(),
            "cities": len(result.centres),
            "warnings_scored_from": result.scored_from,
        }
        | headline_tables(result),
        files=files,
    )


def _figures(result: NetworkResult) -> Iterator[Figure]:
    periods = list(dict.fromkeys([result.worst_period, *reversed(result.periods)]))
    is_placed, atlas = result.centres.lon.notna().any(), maps.atlas_of(result)
    if is_placed and len(result.regions):
        yield Figure(
            "regions",
            "Regions whose cities go extreme on the same days. A hollow city was put elsewhere by over "
            f"{1 - STABLE:.0%} of random halves of the record, and a grey one is in no region.",
            [partial(maps.regions, result, atlas)],
        )
    for period in periods if len(result.centres) > 1 else ():
        yield from _maps(result, atlas, period, is_placed)
    if len(plots.best_warnings(result)):
        yield Figure(
            "early-warning",
            f"The first choice of warning city and horizon, for up to {plots.MOST_ROWS} cities where it did "
            "best. Skill is the share by which it cuts the squared error of the city's own forecast, on "
            "later data.",
            [partial(plots.warnings, result)],
        )
    if len(periods) > 1 and (lasting := min(len(result.persistence), plots.MOST_ROWS)):
        when = _last(result.periods, plots.MOST_PERIODS, "period")
        caption = f"The {lasting} most lasting city links, in {when}."
        yield Figure("persistence", caption, [partial(plots.persistence, result)])
    for period in filter(set(result.profiles.period.unique()).__contains__, periods):
        yield Figure(
            "lag-profiles",
            f"Joint exceedance by lag in {period}, for the strongest links with a lead (solid) and without "
            "(dashed). "
            + (
                "These are anomalies: each station's own cycles have been removed."
                if result.options.lead == "excess"
                else "Peaks a day apart come from the daily cycle."
            ),
            [partial(plots.profiles, result, period)],
            {"period": period},
        )
    if len(result.distance) > 1:
        yield Figure(
            "distance",
            "Dependence between stations against their distance, as medians in bands, over all periods. "
            "The dotted line is what their daily cycles alone would give.",
            [partial(plots.distance, result)],
        )
    ordered = "Stations are grouped by city" + (", from north to south." if is_placed else ".")
    if len(result.regions):
        ordered = "Stations are in the order of their regions, with like cities side by side."
    ruled, lattice = (
        only_if(result.region_of.nunique() > 1, " Red lines part the regions."),
        plots.Lattice.of(result),
    )
    for period in periods:
        for name, statistic, what in _MATRICES:
            caption = f"{what} every station pair in {period}. {ordered}{ruled} White is missing."
            matrix = partial(plots.matrices, result, lattice, statistic, [period])
            yield Figure(name, caption, [matrix], {"period": period}, wide=not atlas.is_few)
    months, picker = result.thresholds.month.unique().tolist(), _month_picker(result)
    for shown in ([months, *([month] for month in months[::-1] if len(months) > 1)]) if is_placed else ():
        yield Figure(
            "threshold-maps",
            f"Contours of the stations' thresholds, in {_last(shown, 12, 'month')}. They are interpolated "
            "by inverse distance, and left out far from any station. Each dot has its station's own value.",
            [partial(maps.threshold_maps, result, shown[-12:])],
            {picker: shown[0]} if len(shown) == 1 else {},
            wide=len(shown) > 2,
        )
    caption = "The stations' thresholds by month and year: median, quartiles and range."
    yield Figure("thresholds", caption, [partial(plots.thresholds, result)])


def _month_picker(result: NetworkResult) -> str:
    """Thresholds are by month, so months need a picker of their own unless they are the periods."""
    return "period" if set(result.periods) <= set(result.thresholds.month.unique()) else "month"


def _maps(result: NetworkResult, atlas: Atlas, period: str, is_placed: bool) -> Iterator[Figure]:
    """Groups beside leads, or each at full width where cities are many."""
    circle = "" if is_placed else " There are no coordinates, so the cities stand in a circle."
    groups = f"Cities joined by the groups that they share in {period}."
    order = (
        f"Leads in {period}, with arrows from "
        f"the earlier city to the later for up to {maps.MOST_ARROWS} of the strongest links."
    )
    grouped, ordered = (partial(plot, result, atlas, period) for plot in (maps.groups, maps.order))
    if atlas.is_few:
        caption, columns = f"{groups} {order}{circle}", 2 if atlas.fits_a_phone else 1
        yield Figure("groups-and-order", caption, [grouped, ordered], {"period": period}, columns)
    elif is_placed:
        yield Figure("groups", groups, [grouped], {"period": period}, wide=True)
        yield Figure("order", order, [ordered], {"period": period}, wide=True)


def _last(names: Sequence[str], most: int, noun: str) -> str:
    return f"the last {most} {noun}s" if len(names) > most else f"each {noun}" if len(names) > 1 else names[0]
