"""The result of computing an index."""

import pandas as pd
lazy from matplotlib.axes import Axes

from airtail.core.briefing import Briefing
from airtail.core.drawing import draw
from airtail.core.result import Result
from airtail.errors import TooLittleData, unknown
from airtail.indices.present import plots
from airtail.indices.present.findings import briefing
from airtail.indices.tables import IndexTables
from airtail.observations import Observations
from airtail.observations.words import in_any_case


class IndexResult(IndexTables, Result):
    """An air quality index, as `compute_index` returns it.

    Attributes
    ----------
    standard : Standard
        The rules that were applied.
    notes : tuple of str
        What was assumed or left out.
    """

    @property
    def observations(self) -> Observations:
        """The whole record's index as the pollutant "AQI", and each sub-index under its pollutant's name."""
        return self.whole.observations

    @property
    def summary(self) -> pd.DataFrame:
        return self.by_station

    def _brief(self) -> Briefing:
        return briefing(self)

    def plot_calendar(self, station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """Each day's category at a station (default: the worst), week by week."""
        return draw(plots.calendar(self._days_at(station), self.standard), ax)

    def plot_series(self, station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """The index through time at a station (default: the worst), with its unhealthy level."""
        values, step = self.index_at(self._station(station))
        return draw(plots.series(values, step, self.standard), ax)

    def plot_categories(self, *, ax: Axes | None = None) -> Axes:
        """The share of days in each category, at the worst stations."""
        table, unit = self.summarised
        return draw(plots.categories(table, self.worst_stations, unit, self.standard), ax)

    def _station(self, name: str | None) -> str:
        station = self.worst_stations[0] if name is None else in_any_case(self.worst_stations)(name)
        if station is None:
            raise unknown("station", str(name), self.worst_stations)
        return station

    def _days_at(self, station: str | None) -> pd.Series:
        name = self._station(station)
        days = self.days[self.days.station == name]
        if days.empty:
            raise TooLittleData(f"No day at {name} has enough readings for a daily index. Try plot_series.")
        return days.set_index("time").aqi.rename(name)
