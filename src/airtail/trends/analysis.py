"""The trends analysis, from observations to a result."""

from functools import partial
from typing import Any

import numpy as np

from airtail.core.wording import dated, two_digits
from airtail.errors import AirtailError
from airtail.levels.extremes import QUANTILE
from airtail.levels.record import SHORTEST_FOR_TREND
from airtail.numerics.harmonics import YEAR
from airtail.observations import Panel
from airtail.options.signatures import takes
from airtail.options.trends import TrendOptions
from airtail.pipeline.selection import Data, Selection, select
from airtail.pipeline.stations import join_tables, map_stations
from airtail.pipeline.suggestion import FirstLook
from airtail.pipeline.suspect import suspect_notes
from airtail.trends.result import TrendResult
from airtail.trends.station import DAYS_AROUND_CHANGE, Readings, analyse_station
from airtail.trends.years import best_first_month


@takes(TrendOptions)
def analyse_trends(observations: Data, options: TrendOptions) -> TrendResult:
    """Tell changes in pollution from changes in the weather, and find the weather that brings the extremes.

    Without weather, all that does not need it is still given. No number depends on the seed.

    Parameters
    ----------
    observations
        What `airtail.read` returns, or anything that it reads.

    Returns
    -------
    TrendResult
        Trends, steps and interventions; each year as observed and under average weather; and the chance of
        an exceedance by weather and by time.

    Raises
    ------
    AirtailError
        If an option is not valid, the data cannot be read, no station has 90 valid days, or none has
        readings on both sides of a `change`.

    Examples
    --------
    >>> import airtail, numpy as np, pandas as pd
    >>> rng, days = np.random.default_rng(0), pd.date_range("2020-01-01", "2023-12-31")
    >>> wind = rng.gamma(4, 0.8, len(days))
    >>> value = 90 / wind * rng.lognormal(0, 0.1, len(days)) * np.where(days >= "2022-06-01", 0.7, 1)
    >>> frame = pd.DataFrame({"time": days, "NO2 (ug/m3)": value, "wind speed (m/s)": wind})
    >>> airtail.analyse_trends(frame, change="2022-06-01").changes.percent.round(-1).tolist()
    [-30.0]
    """
    selection = select(observations, options, options.pollutant)
    panel = selection.panel(options.pollutant, options.average)
    threshold = _threshold(selection, panel, options)
    first_month = options.first_month or best_first_month(panel.values)
    inputs = {name: Readings(series, selection.weather.hourly(name)) for name, series in panel.values.items()}
    work = partial(analyse_station, threshold, first_month, options)
    stations, skipped = map_stations(work, inputs, options, "Allowing for the weather")
    for day in options.interventions:
        if not any(day in station.interventions for station in stations.values()):
            raise AirtailError(
                f"Option 'change': no {options.place_nouns[0]} has {DAYS_AROUND_CHANGE} valid days on each "
                f"side of {dated(day)}, before the record ends or another change comes."
            )
    return TrendResult(
        options=options,
        pollutant=panel.pollutant,
        unit=panel.unit,
        step=panel.step,
        threshold=threshold,
        conversions=panel.conversions_for(options.threshold),
        notes=(*panel.notes, *selection.weather.notes, *suspect_notes(selection.suspect)),
        suspect=selection.suspect,
        skipped=skipped,
        by_station={name: station.details for name, station in stations.items()},
        **join_tables({name: station.tables for name, station in stations.items()}),
    )


def suggest(look: FirstLook) -> dict[str, Any] | None:
    times = look.series.index
    if (times[-1] - times[0]).days < SHORTEST_FOR_TREND * YEAR:
        return None
    return {"pollutant": look.pollutant, "station": [look.station]}


def _threshold(selection: Selection, panel: Panel, options: TrendOptions) -> float:
    if options.threshold is not None:
        return panel.level(options.threshold)
    if selection.index:
        return selection.index.standard.unhealthy
    return two_digits(np.nanquantile(panel.values, QUANTILE))
