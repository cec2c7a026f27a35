"""An index through time, at each station."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd

from airtail.aqi.standard import Standard
from airtail.core.wording import counted
from airtail.errors import TooLittleData
from airtail.observations import Observations
from airtail.observations.calendar import on_days
from airtail.observations.labels import DAY
from airtail.observations.record import PollutantRecord

OVERALL = "AQI"


@dataclass(frozen=True, eq=False)
class IndexSeries:
    """The overall index and each pollutant's sub-index, as times x stations, at steps of `step` seconds.

    Where the data are not `complete`, the overall index is given only if it is high.
    """

    step: int
    times: pd.DatetimeIndex
    stations: pd.Index
    overall: np.ndarray
    complete: np.ndarray
    parts: dict[str, np.ndarray]

    @property
    def indexed_stations(self) -> pd.Index:
        """Those that have an overall index at some time."""
        return self.stations[~np.isnan(self.overall).all(axis=0)]

    def at(self, stations: Sequence[str]) -> IndexSeries | None:
        """The series at those of these stations that have a sub-index, if any has."""
        empty = np.all([np.isnan(part).all(axis=0) for part in self.parts.values()], axis=0)
        kept = self.stations.isin(stations) & ~empty
        return self._cut(slice(None), kept) if kept.any() else None

    def on(self, days: tuple[date, date]) -> IndexSeries | None:
        """The series from the first day to the last, at the stations that have an overall index then."""
        series = self._cut(on_days(self.times, days), slice(None))
        return series.at(series.indexed_stations)

    def _cut(self, rows: np.ndarray | slice, columns: np.ndarray | slice) -> IndexSeries:
        return IndexSeries(
            self.step,
            self.times[rows],
            self.stations[columns],
            self.overall[rows, columns],
            self.complete[rows, columns],
            {name: part[rows, columns] for name, part in self.parts.items()},
        )

    def in_doubt(self, level: float) -> np.ndarray:
        """Where the index is at most `level`, but a pollutant is missing that was above it within a day."""
        doubt = np.zeros(self.overall.shape, bool)
        for part in self.parts.values():
            if (part > level).any():
                before, after = self._carried(part)
                doubt |= (before > level) | (after > level)
        return doubt & (self.overall <= level)

    @cached_property
    def stranded(self) -> np.ndarray:
        """Where the index is given only for being high, and is not complete at any time within a day."""
        stranded = ~self.complete & ~np.isnan(self.overall)
        if stranded.any():
            stranded &= np.isnan(np.fmax(*self._carried(np.where(self.complete, 1.0, np.nan))))
        return stranded

    def _carried(self, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values carried forward, and backward, over up to a day of a gap."""
        frame, reach = pd.DataFrame(values), DAY // self.step
        return frame.ffill(limit=reach).to_numpy(), frame.bfill(limit=reach).to_numpy()

    def records(self, doubtful: np.ndarray) -> list[PollutantRecord]:
        overall = np.where(doubtful | self.stranded, np.nan, self.overall)
        frames = {
            name: pd.DataFrame(values, self.times, self.stations).dropna(how="all").dropna(how="all", axis=1)
            for name, values in {OVERALL: overall, **self.parts}.items()
        }
        return [PollutantRecord(name, "", self.step, frame) for name, frame in frames.items() if frame.size]

    def table(self, standard: Standard) -> pd.DataFrame:
        station, time = np.nonzero(~np.isnan(self.overall.T))
        index = self.overall[time, station]
        parts = {name: part[time, station] for name, part in self.parts.items()}
        # Pollutants may tie for the lead, so each row's leaders are a set of bits.
        leaders = sum((part == index).astype(np.int64) << bit for bit, part in enumerate(parts.values()))
        if standard.dominant_above is not None:
            leaders = leaders * (index > standard.dominant_above)
        codes, sets = pd.factorize(leaders)
        names = ["+".join(name for bit, name in enumerate(parts) if leading >> bit & 1) for leading in sets]
        categories = pd.Index([category.name for category in standard.categories])
        return pd.DataFrame(
            {
                "station": self.stations[station],
                "time": self.times[time],
                "aqi": index,
                "category": categories[standard.category_codes(index)],
                "dominant": pd.Index(names)[codes],
                **parts,
                "complete": self.complete[time, station],
            }
        )


@dataclass(frozen=True, eq=False)
class NetworkIndex:
    """`series` holds the hourly stations and the daily ones, and `daily` all of them by the daily rule."""

    standard: Standard
    series: tuple[IndexSeries, ...]
    daily: IndexSeries | None
    notes: tuple[str, ...]
    source: Observations
    conversions: Mapping[str, tuple[str, ...]]

    def conversions_of(self, name: str) -> tuple[str, ...]:
        """What a finding about a sub-index, or the overall index, must say of how it was made."""
        own = (said for pollutant, said in self.conversions.items() if name in (pollutant, OVERALL))
        return tuple(chain.from_iterable(own))

    def too_little(self) -> TooLittleData:
        """The error for an overall index that has no value."""
        opening, held = f"No time has enough data for the {self.standard.title}.", set(self.source.pollutants)
        if absent := [" or ".join(group) for group in self.standard.needed_groups if held.isdisjoint(group)]:
            return TooLittleData(f"{opening} It needs {', and '.join(absent)}, which the data do not hold.")
        return TooLittleData(" ".join([opening, *self.standard.needs, *self.notes]))

    @cached_property
    def _doubtful(self) -> list[np.ndarray]:
        return [series.in_doubt(self.standard.unhealthy) for series in self.series]

    @cached_property
    def cautions(self) -> tuple[str, ...]:
        """What an analysis of `observations` should say about them."""
        cautions = list(self.notes)
        if doubtful := sum(int(marks.sum()) for marks in self._doubtful):
            cautions.append(
                f"Left out {counted(doubtful, 'value')} of the index that may be low only because a "
                "pollutant is missing that was unhealthy just before or after."
            )
        if stranded := sum(int(series.stranded.sum()) for series in self.series):
            cautions.append(
                f"Left out {counted(stranded, 'value')} of the index from spells in which the data were too "
                "incomplete for any but high values to be given."
            )
        return tuple(cautions)

    @cached_property
    def observations(self) -> Observations:
        """The index as the pollutant "AQI", and each sub-index under its pollutant's name, for the analyses.

        A gap in the pollutant that drives an episode must not pass for clean air: here it is a gap in AQI.
        """
        records = tuple(
            replace(record, conversions=self.conversions_of(record.pollutant))
            for series, doubtful in zip(self.series, self._doubtful, strict=True)
            for record in series.records(doubtful)
        )
        return replace(self.source, records=records, notes=self.source.notes + self.cautions)
