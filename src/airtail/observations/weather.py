"""The weather at the stations. It is held apart from the readings, so it never counts as a pollutant."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy

#: Each variable and its unit. A direction is where the wind comes from, clockwise from north.
WEATHER_UNITS = {
    "wind_speed": "m/s",
    "wind_direction": "°",
    "temperature": "°C",
    "humidity": "%",
    "dew_point": "°C",
    "pressure": "hPa",
    "rain": "mm/h",
    "radiation": "W/m2",
    "mixing_height": "m",
}
COMPASS = ("N", "NNE", "NE", "ENE", "E", "ESE", "SE", "SSE", "S", "SSW", "SW", "WSW", "W", "WNW", "NW", "NNW")
EVERYWHERE = ""  # stands for a station's name in a series that serves them all
_SUMMARY_COLUMNS = ["station", "variable", "unit", "start", "end", "capture", "min", "mean", "max"]
_HOUR = pd.Timedelta(hours=1)


@dataclass(frozen=True, eq=False, repr=False)
class Weather:
    """Hourly weather by station. It is false if there is none.

    Attributes
    ----------
    tables
        For each station, hours x variables, on the clock of its readings. The columns are among `wind_speed`
        (m/s), `wind_direction` (degrees), `temperature` and `dew_point` (°C), `humidity` (%), `pressure`
        (hPa), `rain` (mm/h), `radiation` (W/m2) and `mixing_height` (m). The name "" serves all stations.
    notes
        Sentences on what was left out or assumed.
    """

    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.tables)

    def hourly(self, stations: str | Iterable[str]) -> pd.DataFrame:
        """The weather at a station, or its mean over several, such as those of a city.

        Parameters
        ----------
        stations
            One name or several.

        Returns
        -------
        pandas.DataFrame
            Hours x variables, with no row for an hour that has none. Humidity is worked out from the dew
            point where it was not measured. It is empty if these stations have no weather.

        Examples
        --------
        >>> import airtail
        >>> frame = pd.DataFrame({"time": "2024-01-01 09:00", "site": ["A", "B"], "O3": 31, "wd": [350, 30]})
        >>> airtail.read(frame).weather.hourly(["A", "B"]).wind_direction.round().tolist()
        [10.0]
        """
        names = [stations] if isinstance(stations, str) else stations
        held = dict.fromkeys(name if name in self.tables else EVERYWHERE for name in names)
        tables = [_with_humidity(self.tables[name]) for name in held if name in self.tables]
        if len(tables) < 2:
            return tables[0] if tables else pd.DataFrame(index=pd.DatetimeIndex([]))
        zone = tables[0].index.tz
        joined = pd.concat([table.tz_convert(zone) if zone else table for table in tables])
        return mean_weather(joined, joined.index)

    def at(self, stations: str | Iterable[str], times: pd.DatetimeIndex) -> pd.DataFrame:
        """The weather on the time grid of a panel.

        Parameters
        ----------
        stations
            One name, or several for their mean.
        times
            The starts of hours, or of days for daily means, as in the index of `Panel.values`.

        Returns
        -------
        pandas.DataFrame
            A row for each time, with NaN where the weather is not known, and no column if none is.

        Examples
        --------
        >>> import airtail
        >>> hours = pd.date_range("2024-01-01", periods=3, freq="h")
        >>> frame = pd.DataFrame({"time": hours, "O3": 31, "air_temp": [-20, -200, 4]})
        >>> observations = airtail.read(frame, station_name="Alder")
        >>> observations.weather.at("Alder", observations.panel("O3").values.index).temperature.tolist()
        [-20.0, nan, 4.0]
        """
        return on_times(self.hourly(stations), times)

    def under(self, other: Weather) -> Weather:
        """This weather with another laid over it, variable by variable."""
        tables = {}
        for name in {**self.tables, **other.tables}:
            layers = [weather.tables.get(name, weather.tables.get(EVERYWHERE)) for weather in (self, other)]
            columns = {key: table[key] for table in layers if table is not None for key in table}
            tables[name] = in_order(pd.concat(columns, axis=1, sort=True))
        return Weather(tables, self.notes + other.notes)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each station and variable. `end` is exclusive."""
        rows = []
        for station, table in self.tables.items():
            for variable in table:
                values = table[variable].dropna()
                start, end = values.index[0], values.index[-1] + _HOUR
                mean = mean_weather(table, np.zeros(len(table)))[variable].item()
                capture = len(values) * _HOUR / (end - start)
                where = (station or "all stations", variable, WEATHER_UNITS[variable], start, end)
                rows.append((*where, capture, values.min(), mean, values.max()))
        return pd.DataFrame(rows, columns=_SUMMARY_COLUMNS)


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    return table[[variable for variable in WEATHER_UNITS if variable in table]]


def on_times(hourly: pd.DataFrame, times: pd.DatetimeIndex) -> pd.DataFrame:
    """Hourly weather at these hours, or its daily means if they are the midnights of days."""
    if hourly.empty:
        return pd.DataFrame(index=times)
    if times.tz is None and len(times) > 1 and times.is_normalized:
        return mean_weather(hourly, hourly.index.tz_localize(None).normalize()).reindex(times)
    return hourly.reindex(times, method="nearest", tolerance=_HOUR / 2)


def wind_components(weather: pd.DataFrame) -> pd.DataFrame:
    """How strongly the wind comes from the east and from the north. Without a speed it counts as 1."""
    angle = np.radians(weather.wind_direction)
    speed = weather.get("wind_speed", pd.Series(1.0, weather.index))
    parts = pd.DataFrame({"east": speed * np.sin(angle), "north": speed * np.cos(angle)})
    return parts.mask(speed == 0, 0.0, axis=0)


def mean_weather(weather: pd.DataFrame, groups: pd.Index | np.ndarray) -> pd.DataFrame:
    """The mean in each group of rows. Directions average as vectors, so 350° and 10° give north."""
    means = weather.groupby(groups).mean()
    if "wind_direction" in weather:
        speed = weather.get("wind_speed", pd.Series(1.0, weather.index))
        # A calm or an unknown speed still leaves its direction to a group that has no other.
        vectors = wind_components(weather.assign(wind_speed=speed.fillna(0) + 1e-9))
        means["wind_direction"] = _direction(vectors.groupby(groups))
    return means


def _direction(vectors: DataFrameGroupBy) -> pd.Series:
    mean = vectors.mean()
    return np.degrees(np.arctan2(mean.east, mean.north)).round(6) % 360


def _with_humidity(table: pd.DataFrame) -> pd.DataFrame:
    """Relative humidity by the Magnus formula, where only the dew point is known."""
    if "humidity" in table or not {"temperature", "dew_point"} <= set(table):
        return table
    dew, air = (17.625 * table[name] / (243.04 + table[name]) for name in ("dew_point", "temperature"))
    return in_order(table.assign(humidity=(100 * np.exp(dew - air)).clip(upper=100)))
