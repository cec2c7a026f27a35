"""The chapter on a forecast."""

from collections.abc import Iterator
from dataclasses import fields
from functools import partial

from airtail.core import stored
from airtail.core.chapter import (
    Chapter,
    Figure,
    gathered,
    headline_tables,
    place_picker,
    tables_of,
    words_of,
)
from airtail.core.wording import only_if, typeset
from airtail.forecast.model import KIND
from airtail.forecast.present import plots
from airtail.forecast.present.findings import level
from airtail.forecast.present.methods import methods
from airtail.forecast.present.plots import MOST_ROWS
from airtail.forecast.result import ForecastResult
from airtail.forecast.tables import ForecastTables

_FANS = 4


def chapter(result: ForecastResult) -> Chapter:
    return Chapter(
        title=f"Forecast of {result.pollutant}",
        **words_of(result),
        quality=result.notes,
        figures=gathered(_figures(result)),
        featured=("risk", "risk.csv", "region", "tomorrow", "stale"),
        pickers=[place_picker(result.nouns[0], result.most_at_risk, ("place",))],
        tables=tables_of(result, unit=typeset(result.unit)),
        methods=methods(result),
        options=result.options,
        numbers={
            "pollutant": result.pollutant,
            "unit": result.unit,
            "threshold": result.threshold,
            "scored_from": result.scored_from,
            "scored_to": result.scored_to,
            "scored_threshold": result.scored_threshold,
            **headline_tables(result),
        },
        files={"model.json": stored.dumps(KIND, result.model.to_dict())},
    )


def _figures(whole: ForecastResult) -> Iterator[Figure]:
    # Figures may be drawn in other processes, where the model and past forecasts would be slow to send.
    result = ForecastTables(**{own.name: getattr(whole, own.name) for own in fields(ForecastTables)})
    places, threshold = result.most_at_risk, level(result, result.threshold)
    fan = f"the forecast: its median, and its deciles from 10% to 90%. The dashed line is {threshold}."
    if places:
        yield Figure(
            "fans",
            f"The last readings{only_if(len(places) > _FANS, ' at the places most at risk')}, and {fan}",
            [partial(plots.fan, result, place) for place in places[:_FANS]],
            {"station": ", ".join(places[:_FANS])},
            columns=2,
        )
    for place in places if len(places) > 1 else ():
        yield Figure(
            "fans", f"The last readings, and {fan}", [partial(plots.fan, result, place)], {"station": place}
        )
    if len(places) > 1:
        yield Figure(
            "risk",
            f"The chance of being above {threshold} at each step ahead"
            f"{only_if(len(places) > MOST_ROWS, f', at the {MOST_ROWS} places most at risk')}.",
            [partial(plots.risk, result)],
        )
    if len(result.reliability):
        yield Figure(
            "scores",
            "Past forecasts: their errors beside the baselines' (lower is better), and whether their chances "
            "came true.",
            [partial(plots.scores, result), partial(plots.reliability, result)],
        )
