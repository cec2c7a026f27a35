"""All the readings that were read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from airtail.core.briefing import Briefing
from airtail.core.drawing import draw
from airtail.core.result import Result
from airtail.core.wording import counted, named, scope_line
from airtail.errors import AirtailError, TooLittleData, listing, unknown
from airtail.observations.averaging import CAPTURE
from airtail.observations.capture import capture_sentences, summarise
from airtail.observations.labels import HOUR, pollutant_named, same_pollutant
from airtail.observations.panel import Panel, build_panel
from airtail.observations.plots import daily_capture
from airtail.observations.record import PollutantRecord
from airtail.observations.sampling import sampling_steps
from airtail.observations.times import index_seconds
from airtail.observations.weather import Weather
from airtail.observations.words import in_any_case

ACCOUNT_COLUMNS = ["file", "counting", "outcome", "count"]
MOST_SERIES_DRAWN = 60


@dataclass(frozen=True, repr=False, eq=False)
class Observations(Result):
    """Valid readings by pollutant, station and time. `airtail.read` makes them.

    Attributes
    ----------
    records
        The readings, as a table of times x stations for each pollutant, sampling rate and time zone.
    notes
        Sentences on what was left out or assumed.
    sources
        The files that were read.
    account
        What became of each file's rows, and how many values were left out and why.
    temperature, encoding
        The options of those names, which later steps need too.
    weather
        The weather that stood beside the readings; false if none did. `weather.at(station, times)` gives it
        as times x variables on a panel's index, and takes several stations for their mean.

    Examples
    --------
    >>> import airtail
    >>> frame = pd.DataFrame({"time": "2024-01-01 09:00", "site": ["Alder", "Birch"], "O3": [31, 40]})
    >>> observations = airtail.read(frame)
    >>> observations.stations, observations.pollutants
    (('Alder', 'Birch'), ('O3',))
    """

    records: tuple[PollutantRecord, ...]
    notes: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()
    account: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=ACCOUNT_COLUMNS))
    temperature: float | None = None
    encoding: str | None = None
    weather: Weather = field(default_factory=Weather)

    @cached_property
    def stations(self) -> tuple[str, ...]:
        """The names of the stations that have a valid reading."""
        return tuple(
            dict.fromkeys(name for record in self.records for name in record.values.columns.tolist())
        )

    @cached_property
    def pollutants(self) -> tuple[str, ...]:
        """The pollutants that have a valid reading, in their usual spellings."""
        return tuple(dict.fromkeys(record.pollutant for record in self.records))

    def pollutant_named(self, name: str | None) -> str:
        """The pollutant that a name in any usual spelling stands for.

        Parameters
        ----------
        name
            Such as "pm25" or "Ozone". None stands for the only pollutant.

        Returns
        -------
        str
            One of `pollutants`.

        Raises
        ------
        AirtailError
            If the data lack this pollutant, or if `name` is None and they hold several.

        Examples
        --------
        >>> import airtail
        >>> frame = pd.DataFrame({"time": "2024-01-01 09:00", "site": ["Alder", "Birch"], "O3": [31, 40]})
        >>> airtail.read(frame).pollutant_named("ozone")
        'O3'
        """
        if name is None:
            if len(self.pollutants) > 1:
                raise AirtailError(f"The data hold {listing(self.pollutants)}. Choose one with --pollutant.")
            return self.pollutants[0]
        for pollutant in sorted(self.pollutants, key=lambda held: held != name):
            if same_pollutant(pollutant, name):
                return pollutant
        raise unknown("pollutant", pollutant_named(name), self.pollutants)

    def stations_named(self, names: str | Iterable[str]) -> tuple[str, ...]:
        """The stations of these names, in any letter case.

        Parameters
        ----------
        names
            One name or several.

        Returns
        -------
        tuple of str
            The names as `stations` spells them, in the order given, each once.

        Raises
        ------
        AirtailError
            If the data have no such station.

        Examples
        --------
        >>> import airtail
        >>> frame = pd.DataFrame({"time": "2024-01-01 09:00", "site": ["Alder", "Birch"], "O3": [31, 40]})
        >>> airtail.read(frame).stations_named(["BIRCH", "alder"])
        ('Birch', 'Alder')
        """
        spelt, stations = in_any_case(self.stations), []
        for name in [names] if isinstance(names, str) else map(str, names):
            if not (station := spelt(name)):
                raise unknown("station", name, self.stations)
            stations.append(station)
        return tuple(dict.fromkeys(stations))

    def panel(
        self,
        pollutant: str | None = None,
        stations: Sequence[str] = (),
        average: str | None = None,
        capture: float = CAPTURE,
    ) -> Panel:
        """One pollutant on a regular time grid.

        Parameters
        ----------
        pollutant
            In any usual spelling. It may be left out if there is only one.
        stations
            Default: all that measure it. One that does not gets an empty column.
        average
            None for the readings as recorded, but at least hourly; "8h", "24h" and so on for running means,
            each at the last hour of its window; or "daily-mean", "daily-max", "daily-max-8h" (windows that
            end on the day), "daily-max-8h-us" (windows that start from 07:00 to 23:00) or
            "daily-max-8h-china" (windows within the day).
        capture
            The share of its interval that an average over a day or more needs. Shorter ones need 75%.

        Returns
        -------
        Panel
            Its `values` are times x stations, with NaN where there is no valid reading.

        Raises
        ------
        AirtailError
            If the pollutant, a station or the average is unknown, or the grid would pass the size limit.
        TooLittleData
            If these stations have no readings of the pollutant that suit the average.

        Examples
        --------
        >>> import airtail
        >>> frame = pd.DataFrame({"time": pd.date_range("2024-01-01", periods=48, freq="h"), "O3": range(48)})
        >>> panel = airtail.read(frame, station_name="Alder").panel("O3", average="daily-max")
        >>> panel.values["Alder"].tolist()
        [23.0, 47.0]
        """
        pollutant = self.pollutant_named(pollutant)
        records = [record for record in self.records if record.pollutant == pollutant]
        if names := self.stations_named(stations):
            chosen = (
                record.values.loc[:, record.values.columns.isin(names)].dropna(how="all")
                for record in records
            )
            records = [
                replace(record, values=own) for record, own in zip(records, chosen, strict=True) if own.size
            ]
            if not records:
                raise TooLittleData(
                    f"There is no reading of {pollutant} at {listing(names)}. Try another station."
                )
        names = names or tuple(dict.fromkeys(name for record in records for name in record.values.columns))
        return build_panel(records, names, average, capture, self.temperature)

    def plot_capture(self, *, ax: Axes | None = None) -> Axes:
        """Data capture through time, for each series, or for each station where there are many.

        Parameters
        ----------
        ax
            The axes to draw on. Default: those of a new figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes that were drawn on.

        Examples
        --------
        >>> import airtail
        >>> from matplotlib.figure import Figure
        >>> frame = pd.DataFrame({"time": "2024-01-01 09:00", "site": ["Alder", "Birch"], "O3": [31, 40]})
        >>> ax = airtail.read(frame).plot_capture(ax=Figure().subplots())
        >>> [label.get_text() for label in ax.get_yticklabels()]
        ['Alder', 'Birch']
        """
        return draw(daily_capture(self.records).plot(self.drawn_by_series), ax)

    @property
    def drawn_by_series(self) -> bool:
        """Whether `plot_capture` draws a row for each series, and not for each station."""
        return len(self.pollutants) > 1 and len(self.summary) <= MOST_SERIES_DRAWN

    def to_frame(self) -> pd.DataFrame:
        """A row for each valid reading.

        Returns
        -------
        pandas.DataFrame
            With `time` (the start of the interval), `station`, `pollutant`, `value` and `unit`. The columns
            `averaging` and `timezone` follow, where they add something.

        Examples
        --------
        >>> import airtail
        >>> frame = pd.DataFrame({"time": "2024-01-01 09:00", "site": ["Alder", "Birch"], "O3": [31, 40]})
        >>> airtail.read(frame, unit="ppb").to_frame()
                         time station pollutant  value unit
        0 2024-01-01 09:00:00   Alder        O3   31.0  ppb
        1 2024-01-01 09:00:00   Birch        O3   40.0  ppb
        """
        frame = long_table(self)
        return frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each series. `end` is exclusive.

        `capture` is the share of its span that has readings, and `annual_capture` that of its calendar years.
        """
        table = pd.concat(map(summarise, self.records), ignore_index=True)
        rank = {name: place for place, name in enumerate(self.stations)}
        return table.sort_values(
            "station", key=lambda names: names.map(rank), kind="stable", ignore_index=True
        )

    def _brief(self) -> Briefing:
        """How many readings there are, of what, where and when, and how complete they are."""
        table, what, where = self.summary, listing(self.pollutants), named(self.stations)
        first = min(record.values.index[0].date() for record in self.records)
        last = max(record.values.index[-1].date() for record in self.records)
        amount = f"{counted(int(table.readings.sum()), 'valid reading')} of {what} at {where}."
        return Briefing.of(scope_line(what, where, first, last), [("", [amount])], capture_sentences(table))


def long_table(observations: Observations) -> pd.DataFrame:
    """As `to_frame`, with the names as categories: a national year has 80 million rows."""
    records, parts = observations.records, []
    labels = {"pollutant": [own.pollutant for own in records], "unit": [own.unit for own in records]}
    if not all(map(_plainly_hourly, records)):
        labels["averaging"] = [own.averaging for own in records]
    if any(isinstance(own.values.index.tz, ZoneInfo) for own in records):
        labels["timezone"] = [str(own.values.index.tz or "") for own in records]
    for record in records:
        values = record.values
        by_station = values.to_numpy().T
        station, time = np.nonzero(~np.isnan(by_station))
        stations = pd.Categorical(values.columns, observations.stations)[station]
        parts.append(
            pd.DataFrame(
                {"time": values.index[time], "station": stations, "value": by_station[station, time]},
                copy=False,
            )
        )
    sizes = list(map(len, parts))
    frame = pd.concat(parts, ignore_index=True).assign(
        **{name: pd.Categorical(own).repeat(sizes) for name, own in labels.items()}
    )
    frame.insert(2, "pollutant", frame.pop("pollutant"))
    return frame


def _plainly_hourly(record: PollutantRecord) -> bool:
    """Whether the times alone show that the readings are hourly."""
    if record.step != HOUR:
        return False
    seconds, present = index_seconds(record.values.index), record.values.notna().to_numpy()
    patchy = present.sum(axis=0) < CAPTURE * np.ptp(seconds) / HOUR
    return all((sampling_steps(seconds[own]) == HOUR).all() for own in present.T[patchy])
