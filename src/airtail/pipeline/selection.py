"""The first stage of every analysis: check the input, and choose the series to work on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from airtail.aqi.compute import index_of
from airtail.aqi.series import OVERALL, NetworkIndex
from airtail.aqi.standard import load_standard
from airtail.core.wording import counted
from airtail.errors import AirtailError, TooLittleData
from airtail.observations import Observations, Panel, Weather
from airtail.observations.calendar import on_days
from airtail.observations.geography import city_centres
from airtail.observations.labels import same_pollutant
from airtail.observations.stations import place_stations
from airtail.options.shared import CityOptions, RegionOptions, ScreeningOptions, SeriesOptions
from airtail.options.types import ArrowStream
from airtail.pipeline.cities import as_cities, city_members
from airtail.pipeline.region import REGION, Region
from airtail.pipeline.screening import screen
from airtail.pipeline.suspect import no_suspects, suspect_on_days
from airtail.reader import Source, read, read_stations
from airtail.reader.weather import with_weather

type Data = Observations | Source


@dataclass(frozen=True, eq=False)
class Selection:
    """The readings, or the index of them, that the options ask for.

    `chosen` are the stations to use, or all if it is empty, and `suspect` lists what screening found. With
    `cities`, the observations and the weather are the cities', `members` has the stations behind them, and
    `notes` say by pollutant what their means leave out.
    """

    observations: Observations
    options: SeriesOptions
    chosen: tuple[str, ...]
    suspect: pd.DataFrame
    weather: Weather
    index: NetworkIndex | None = None
    members: pd.DataFrame | None = None
    notes: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def pollutants(self) -> list[str]:
        """Those that were measured. An overall index is not one, as it is only the largest of them."""
        return [name for name in self.observations.pollutants if not (self.index and name == OVERALL)]

    def by_place(self, pollutant: str | None, average: str | None) -> Panel:
        """The whole record of a pollutant, or else of the overall index, at the chosen stations or cities."""
        if self.index and not pollutant and OVERALL not in self.observations.pollutants:
            raise self.index.too_little()
        panel = self.observations.panel(pollutant or (OVERALL if self.index else None), self.chosen, average)
        cautions = self.index.cautions if self.index else ()
        return replace(panel, notes=(*self.city_notes(panel.pollutant), *cautions, *panel.notes))

    def panel(self, pollutant: str | None, average: str | None, *, whole: bool = False) -> Panel:
        """The series to analyse: those of `by_place` or, with `at_least`, the region's one.

        They are averaged first and then cut to the chosen days, unless the `whole` record is wanted.
        """
        panel = self.by_place(pollutant, average)
        if isinstance(self.options, RegionOptions) and self.options.at_least:
            region = Region.of(panel, self.options.at_least, self.options.place_nouns)
            threshold = getattr(self.options, "threshold", None)
            panel = region.panel(None if threshold is None else panel.level(threshold))
            panel = replace(panel, notes=(*panel.notes, *region.changes))
        if whole or not (self.options.start or self.options.end):
            return panel
        values = panel.values[on_days(panel.values.index, self.options.days)]
        if not values.count().any():
            raise nothing_on_days(f"valid {panel.pollutant} reading")
        return replace(panel, values=values)

    def city_notes(self, pollutant: str = OVERALL) -> list[str]:
        """What should be said of the cities' means of a pollutant, or of all that make up an index."""
        if self.members is None:
            return []
        own = [note for name, notes in self.notes.items() if pollutant in (name, OVERALL) for note in notes]
        column = " In the tables, `station` holds the city." if _uses_hindsight(self.options) else ""
        what = (
            f"Each series is the mean of a city's stations ({len(self.members):,} in "
            f"{counted(self.members.city.nunique(), 'city', 'cities')}), "
            f"adjusted for those not reporting.{column}"
        )
        return [what, *dict.fromkeys(own)]

    def places(
        self, stations: Sequence[str], station_list: Path | ArrowStream | None
    ) -> tuple[pd.DataFrame, list[str]]:
        """These stations' cities and coordinates, with notes on what the list lacks."""
        if self.members is not None:
            centres = city_centres(self.members).reindex(pd.Index(stations, name="station"))
            return centres.assign(city=centres.index)[["city", "lon", "lat"]], []
        listed = None if station_list is None else read_stations(station_list, self.observations.encoding)
        return place_stations(stations, listed)


def select(data: Data, options: SeriesOptions, pollutant: str | None = None) -> Selection:
    """The readings as `select_readings` gives them, turned into an index if the options name one."""
    selection = select_readings(data, options, pollutant)
    if isinstance(options, RegionOptions) and options.at_least and (weather := selection.weather):
        observations = selection.observations
        mean = weather.hourly(observations.stations_named(selection.chosen) or observations.stations)
        selection = replace(selection, weather=replace(weather, tables={REGION: mean} if mean.size else {}))
    if not options.standard:
        return selection
    index = index_of(selection.observations, load_standard(options.standard), selection.chosen)
    return replace(selection, observations=index.observations, index=index)


def select_readings(data: Data, options: SeriesOptions, pollutant: str | None = None) -> Selection:
    """Read the data if need be, screen them and take the cities' means, as far as the options offer those.

    The `pollutant` is screened, or all if it is None. That comes first, since a mean or an index would smear
    a spike and hide it.
    """
    observations = with_weather(as_observations(data, pollutant), getattr(options, "weather", None))
    chosen, suspect, members = options.station, no_suspects(), None
    if isinstance(options, CityOptions) and options.cities:
        if options.stations is None:
            raise AirtailError("The means of `cities` need a station list that names them: give `stations`.")
        listed = read_stations(options.stations, observations.encoding)
        members, unlisted = city_members(observations.stations, listed, chosen)
        chosen = tuple(members.index)
    if isinstance(options, ScreeningOptions):
        names = _measured(observations, options, pollutant)
        observations, suspect = screen(observations, names, chosen, options.keep_suspect)
        suspect = suspect_on_days(suspect, options.days)
    if members is None:
        return Selection(observations, options, chosen, suspect, observations.weather)
    observations, notes = as_cities(observations, members.city, _uses_hindsight(options))
    suspect = suspect.assign(place=suspect.station.map(members.city))
    notes = {name: [*unlisted, *own] for name, own in notes.items()}
    return Selection(observations, options, (), suspect, observations.weather, members=members, notes=notes)


def _uses_hindsight(options: SeriesOptions) -> bool:
    return isinstance(options, CityOptions) and options.uses_hindsight


def _measured(observations: Observations, options: SeriesOptions, pollutant: str | None) -> list[str]:
    """The pollutants behind the one named, which may be an index."""
    if options.standard and (pollutant is None or same_pollutant(pollutant, OVERALL)):
        return [
            name for name in load_standard(options.standard).pollutants if name in observations.pollutants
        ]
    return [observations.pollutant_named(pollutant)] if pollutant else [*observations.pollutants]


def as_observations(
    data: Data, pollutant: str | None = None, *, all_pollutants: bool = False
) -> Observations:
    """The data, read if they are not yet. `pollutant` names what was measured, where they do not say."""
    if isinstance(data, Observations):
        return data
    return read(data, pollutant=pollutant, all_pollutants=all_pollutants)


def nothing_on_days(what: str) -> TooLittleData:
    return TooLittleData(f"There is no {what} in the period analysed. Widen `start` or `end`.")
