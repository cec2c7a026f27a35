"""One pollutant on a regular time grid, which is what the analyses work on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from airtail.core.wording import counted
from airtail.errors import AirtailError, TooLittleData, listing
from airtail.observations.averaging import CAPTURE, DAILY, clock_means, daily, running_means, window_hours
from airtail.observations.labels import DAY, HOUR, MINUTE
from airtail.observations.record import PollutantRecord, check_size, step_name
from airtail.observations.sampling import commonest, too_sparse
from airtail.observations.times import index_seconds, time_index
from airtail.observations.units import MASS_UNITS, conditions, crosses_kinds, factor, unit_named


@dataclass(frozen=True, eq=False)
class Panel:
    """One pollutant as times x stations, with NaN where there is no valid reading.

    Times are the local starts of intervals `step` long; days are naive midnights. `notes` say what was left
    out. The reference for converting gases is `temperature` if the user gave one, and `agency_temperature`
    is that of the files' layout. `conversions` are sentences that any finding from these values must carry.
    """

    values: pd.DataFrame
    pollutant: str
    unit: str
    step: pd.Timedelta
    notes: tuple[str, ...] = ()
    temperature: float | None = None
    agency_temperature: float | None = None
    conversions: tuple[str, ...] = ()

    def in_unit(self, unit: str, temperature: float | None = None) -> Panel:
        """The panel in another unit, such as that of a standard.

        Parameters
        ----------
        unit
            Such as "ug/m3" or "ppb".
        temperature
            The standard's reference in Celsius. The user's own comes before it, and so does the agency's
            where the readings are masses, as they were made with that one.

        Returns
        -------
        Panel
            Its `conversions` and `notes` state the conversion, if it rests on a temperature.

        Raises
        ------
        AirtailError
            If the panel has no unit, or it cannot be converted.

        Examples
        --------
        >>> panel = Panel(pd.DataFrame({"Alder": [105.0]}), "NO2", "ppb", pd.Timedelta(hours=1))
        >>> converted = panel.in_unit("ug/m3", 20)
        >>> round(converted.values.Alder.item(), 1), converted.conversions
        (200.8, ('NO2 was converted from ppb to ug/m3 at 20 °C and 101.325 kPa.',))
        """
        unit, celsius = unit_named(unit), self._reference(temperature)
        scale = factor(self.pollutant, self.unit, unit, celsius)
        converted = replace(self, values=self.values if scale == 1 else self.values * scale, unit=unit)
        if not crosses_kinds(self.unit, unit):
            return converted
        said = f"{self.pollutant} was converted from {self.unit} to {unit} {conditions(celsius)}."
        return replace(converted, notes=(*self.notes, said), conversions=(*self.conversions, said))

    def level(self, threshold: str | float) -> float:
        """A threshold such as 150 or "70 ppb", in this panel's unit.

        Parameters
        ----------
        threshold
            A number, which is taken to be in this panel's unit, or a number and its unit.

        Returns
        -------
        float

        Raises
        ------
        AirtailError
            If the threshold is not a number, or its unit is unknown or cannot be converted.

        Examples
        --------
        >>> Panel(pd.DataFrame(), "O3", "ppb", pd.Timedelta(hours=1)).level("0.07 ppm")
        70.0
        """
        number, unit = self.parse_level(threshold)
        scale = factor(self.pollutant, unit, self.unit, self._reference())
        return number if scale == 1 else float(f"{number * scale:.12g}")

    def conversions_for(self, *thresholds: str | float | None) -> tuple[str, ...]:
        """The sentences on conversion that a finding about these thresholds must carry.

        Parameters
        ----------
        *thresholds
            As for `level`. None is passed over.

        Returns
        -------
        tuple of str

        Raises
        ------
        AirtailError
            As `level` does.

        Examples
        --------
        >>> panel = Panel(pd.DataFrame(), "NO2", "ppb", pd.Timedelta(hours=1), temperature=20)
        >>> panel.conversions_for("200 ug/m3", 100)
        ('200 ug/m3 of NO2 was taken as 104.6 ppb, at 20 °C and 101.325 kPa.',)
        """
        celsius, said = self._reference(), list(self.conversions)
        advice = " For a European limit, set the temperature to 20." if celsius is None else ""
        for threshold in (given for given in thresholds if given is not None):
            number, unit = self.parse_level(threshold)
            if crosses_kinds(unit, self.unit):
                said.append(
                    f"{number:g} {unit} of {self.pollutant} was taken as {self.level(threshold):.4g} "
                    f"{self.unit}, {conditions(celsius)}.{advice}"
                )
        return tuple(dict.fromkeys(said))

    def _reference(self, standard: float | None = None) -> float | None:
        agency = self.agency_temperature
        ranked = (self.temperature, *((agency, standard) if self.unit in MASS_UNITS else (standard, agency)))
        return next((celsius for celsius in ranked if celsius is not None), None)

    def parse_level(self, threshold: str | float) -> tuple[float, str]:
        """A threshold's number and unit, as they were given."""
        match = re.fullmatch(
            r"\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d\d?)?)\s*([^\d\s.,].*)?", str(threshold)
        )
        if not match:
            raise AirtailError(
                f"A threshold is a number, with or without a unit, as in '70 ppb'; got {threshold!r}."
            )
        return float(match[1]), unit_named(match[2]) if match[2] else self.unit


def build_panel(
    records: Sequence[PollutantRecord],
    stations: Sequence[str],
    average: str | None,
    capture: float,
    temperature: float | None,
) -> Panel:
    """Bring one pollutant's records, which hold only these stations, onto one grid."""
    pollutant, hours = records[0].pollutant, window_hours(average)
    step = DAY if average in DAILY else max(min(record.step for record in records), HOUR)
    notes: list[str] = []
    frames = []
    if average is None and step == DAY:
        records = _of_one_statistic(records, notes)
    for record in sorted(records, key=lambda record: (record.step != step, bool(record.statistic))):
        if _suits(record, step, average, hours):
            frames.append(_prepared(record, average, capture, notes))
        else:
            use = f"the average {average}" if average else f"an analysis in steps of {step_name(step)}"
            notes.append(
                f"Left out {_extent(record.values.notna())} of {pollutant}: readings of {record.averaging} "
                f"do not suit {use}."
            )
    frames = [frame for frame in frames if len(frame)]
    if not frames:
        raise TooLittleData(
            " ".join([f"No readings of {pollutant} suit this analysis.", *notes, "Try another average."])
        )
    if step == DAY and len({record.step == DAY for record in records}) > 1 and len(frames) > 1:
        notes.append(f"Where {pollutant} has one value a day and no more, that value stands for the day.")
    if len({frame.index.tz for frame in frames}) > 1:
        zone = max(frames, key=lambda frame: frame.shape[1]).index.tz
        frames = [frame.tz_convert(zone) for frame in frames]
        notes.append(f"The stations lie in several time zones; all times are given in {zone}.")
    values = pd.concat(frames, axis=1, sort=True)
    if values.columns.has_duplicates:  # where records overlap, the one that needed no averaging comes first
        values = values.T.groupby(level=0).first().T
    values = values.reindex(columns=pd.Index(stations, name="station"))
    if len(frames) > 1 or step == DAY:  # a lone frame of hours is on its grid already
        values = _on_grid(values, step, notes)
    if hours and step < DAY:
        values = running_means(values, hours * HOUR // step, capture if hours >= 24 else CAPTURE)
    if average is None and {record.statistic for record in records} != {""}:
        notes.append(
            f"The daily values of {pollutant} are: {listing({record.averaging for record in records})}."
        )
    return Panel(
        values,
        pollutant,
        records[0].unit,
        pd.Timedelta(seconds=step),
        tuple(dict.fromkeys(notes)),
        temperature,
        records[0].temperature,
        tuple(dict.fromkeys(said for record in records for said in record.conversions)),
    )


def _of_one_statistic(records: Sequence[PollutantRecord], notes: list[str]) -> list[PollutantRecord]:
    """Keep one daily statistic for each station, the mean if it has one, so that no series is a mixture."""
    statistics: dict[str, str] = {}
    kept = []
    for record in sorted(records, key=lambda record: (bool(record.statistic), -len(record.statistic))):
        own = [statistics.setdefault(name, record.statistic) == record.statistic for name in record.values]
        if not all(own):
            notes.append(
                f"{record.pollutant} also has values of {record.averaging}; name that average to use them."
            )
        if any(own):
            kept.append(replace(record, values=record.values.loc[:, own]))
    return kept


def _suits(record: PollutantRecord, step: int, average: str | None, hours: int | None) -> bool:
    if average not in DAILY:
        whole_steps = hours is None or (hours == 24 if step == DAY else hours * HOUR % step == 0)
        return max(record.step, HOUR) == step and whole_steps and not (hours and record.statistic)
    if record.step == DAY:
        return (record.statistic or "daily-mean") == re.sub("(?<=8h)-.*", "", average)
    return record.step <= HOUR or average == "daily-mean"


def _prepared(record: PollutantRecord, average: str | None, capture: float, notes: list[str]) -> pd.DataFrame:
    """A record's values by the hour or longer, or by the day if the average is daily."""
    values, step = record.values, record.step
    if step == DAY:
        return values.set_axis(values.index.tz_localize(None).normalize())
    if step < HOUR:
        values, step = clock_means(values, step), HOUR
        notes.append(
            f"Readings of {record.pollutant} every {record.averaging} became hourly means, "
            f"where they cover {CAPTURE:.0%} of the hour."
        )
    values = _on_grid(values, step, notes)
    sparse = too_sparse(values.notna().to_numpy(), step)
    if sparse.any():
        notes.append(
            f"Left out {_extent(pd.DataFrame(sparse, values.index, values.columns))} of {record.pollutant}: "
            f"there the record is sampled too seldom for steps of {step_name(step)}."
        )
        values = values.mask(sparse)
        kept = np.flatnonzero(values.notna().any(axis=1))
        values = values.iloc[kept[0] : kept[-1] + 1] if len(kept) else values.iloc[:0]
    return daily(values, step, average, capture) if average in DAILY and len(values) else values


def _on_grid(values: pd.DataFrame, step: int, notes: list[str]) -> pd.DataFrame:
    """Give absent times a row, and move any reading that is off the grid to the nearest time on it."""
    seconds = index_seconds(values.index)
    zone = values.index.tz
    if seconds[0] % MINUTE or (np.diff(seconds) != step).any():
        phase = int(commonest((seconds + MINUTE // 2) // MINUTE * MINUTE % step))
        slots = (seconds - phase + (step - 1) // 2) // step
        check_size(int(slots[-1] - slots[0] + 1) * values.shape[1], values.size)
        values = values.set_axis(slots)
        if (off_grid := seconds != slots * step + phase).any():
            moved = counted(int(values[off_grid].count().sum()), "reading")
            notes.append(f"Moved {moved} to the nearest time on a grid of {step_name(step)}.")
            values = values.groupby(level=0).mean()
        every = np.arange(slots[0], slots[-1] + 1)
        values, seconds = values.reindex(every), every * step + phase
    freq = "D" if step == DAY else pd.Timedelta(seconds=step)
    return values.set_axis(pd.DatetimeIndex(time_index(seconds, zone), freq=freq))


def _extent(marked: pd.DataFrame) -> str:
    """Say how many readings are marked, where and when."""
    times, stations = marked.index[marked.any(axis=1)], marked.columns[marked.any()]
    days = times.tz_localize(None).normalize().unique()
    breaks = np.flatnonzero(np.diff(days) > pd.Timedelta(days=45))
    spans = [
        f"{days[a]:%Y-%m-%d} to {days[b]:%Y-%m-%d}"
        for a, b in zip([0, *(breaks + 1)], [*breaks, -1], strict=True)
    ]
    place = listing(stations) if len(stations) <= 3 else counted(len(stations), "station")
    return f"{counted(int(marked.to_numpy().sum()), 'reading')} ({place}; {listing(spans)})"
