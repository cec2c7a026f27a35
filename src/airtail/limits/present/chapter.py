"""The chapter on legal limits."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from airtail.core.chapter import (
    Chapter,
    Figure,
    gathered,
    headline_tables,
    place_picker,
    tables_of,
    words_of,
    year_picker,
)
from airtail.core.plot import Plot
from airtail.core.wording import only_if, stated
from airtail.limits.present import plots
from airtail.limits.present.methods import methods
from airtail.limits.present.plots import MOST_STATIONS, PART_YEAR, Rows
from airtail.limits.present.ranking import hardest_first, worst_station
from airtail.limits.result import LimitResult
from airtail.limits.standard import Limit

_MOST_PANELS = 6
_MOST_COLUMNS = 4  # of limits in a panel, which must fit a phone


def chapter(result: LimitResult) -> Chapter:
    standard = result.standard
    secondary = [f"Not read in the legal text itself: {standard.secondary}"] if standard.secondary else []
    return Chapter(
        title=f"Compliance with the {standard.title}",
        **words_of(result),
        quality=[*result.notes, *secondary],
        figures=gathered(_figures(result)),
        featured=("chances", "years", "compliance", "outlook"),
        pickers=[
            place_picker("station", result.compliance.station),
            year_picker([*result.compliance.year, *result.outlook.year], "year"),
        ],
        tables=tables_of(result),
        methods=methods(result),
        options=result.options,
        numbers={"standard": standard.name, "end": result.end, **headline_tables(result)},
    )


def _figures(result: LimitResult) -> Iterator[Figure]:
    past, coming = (_grouped(table, "station") for table in (result.compliance, result.outlook))
    verdicts = "Each number is the count or concentration that the law compares with its limit."
    verdicts += only_if(
        any(own.kind == "advisory" for own in result.limits), " To pass an advisory level is no breach."
    )
    chances = "The chance of a breach, and the lasting cut in concentrations that would bring it under 10%."
    which = only_if(
        len(past) > MOST_STATIONS, f" Shown: the {MOST_STATIONS} stations with most breaches. Pick any other."
    )
    for name, plot, caption, titles, table, first, by_station in (
        (
            "verdicts",
            plots.verdicts,
            verdicts,
            ("Verdicts", "Advisory levels"),
            result.compliance,
            result.year,
            past,
        ),
        (
            "chances",
            plots.chances,
            chances,
            ("Chance of a breach", "Chance of passing advisory levels"),
            result.outlook,
            result.end.year + 1,
            coming,
        ),
    ):
        for year, rows in sorted(_grouped(table, "year").items(), key=lambda own: (own[0] != first, -own[0])):
            grid = partial(plot, rows, by="station", names=plots.most_breaching(result, rows))
            yield Figure(
                name,
                caption + which,
                _panels(result.limits, grid, titles, f" in {year}"),
                {"year": str(year)},
                2,
            )
        for station, rows in by_station.items() if len(past) > 1 else ():
            grid = partial(plot, rows, by="year", names=sorted({row.year for row in rows}))
            yield Figure(name, caption, _panels(result.limits, grid, titles, ""), {"station": station}, 2)
    caption = (
        "Each pollutant's hardest limit, the one that needs the largest cut. Bars are red where it "
        "was breached, blue where it was met, and grey where there is too little data. Where the law "
        "averages several years, the colour is the verdict on their mean. A hatched bar rests on "
        f"under {stated(PART_YEAR)} of its year."
    )
    limits = hardest_first(result, result.limits)
    for station in [None, *past] if len(past) > 1 else past:
        hardest: dict[str, Limit] = {}
        for limit in limits:
            if any(plots.of_limit(past[name], limit) for name in ([station] if station else past)):
                hardest.setdefault(limit.pollutant, limit)
        shown = [
            (limit, station or worst_station(result, limit))
            for limit in list(hardest.values())[:_MOST_PANELS]
        ]
        yield Figure(
            "years",
            caption
            + only_if(any(own.kind == "advisory" for own, _ in shown), " Yellow is above an advisory level."),
            [
                partial(plots.years, past[at], coming.get(at, ()), own, result.options.confidence)
                for own, at in shown
            ],
            {"station": station or "Each pollutant's hardest case"},
            columns=2,
        )


def _grouped(table: pd.DataFrame, column: str) -> dict[Any, Rows]:
    groups: dict[Any, Any] = {}
    for row in plots.listed_rows(table):
        groups.setdefault(getattr(row, column), []).append(row)
    return groups


def _panels(
    limits: Sequence[Limit], grid: Callable[..., Plot], titles: Sequence[str], when: str
) -> list[Callable[[], Plot]]:
    """The limits a few at a time, and advisory levels apart from them."""
    panels: list[Callable[[], Plot]] = []
    for is_advisory, title in zip((False, True), titles, strict=True):
        if own := [limit for limit in limits if (limit.kind == "advisory") == is_advisory]:
            parts = np.array_split(np.arange(len(own)), -(-len(own) // _MOST_COLUMNS))
            panels += [partial(grid, [own[k] for k in part], title=title + when) for part in parts]
    return panels
