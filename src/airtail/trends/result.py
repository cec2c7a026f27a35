"""What the trends analysis returns."""

import pandas as pd
lazy from matplotlib.axes import Axes

from airtail.core.briefing import Briefing
from airtail.core.drawing import draw
from airtail.core.result import Result
from airtail.errors import TooLittleData, among
from airtail.trends.present import plots
from airtail.trends.present.findings import briefing
from airtail.trends.tables import TrendTables


class TrendResult(TrendTables, Result):
    """Trends, steps and the weather behind exceedances, as `analyse_trends` returns them.

    Each plot is of the `station` named, or else of the one most often above the threshold. It is drawn on
    `ax`, or on new axes, and returns them.

    Attributes
    ----------
    threshold : float
        The level that exceedances are above, in the readings' unit.
    skipped : mapping of str to str
        The reason for each station that was left out.
    """

    def _brief(self) -> Briefing:
        return briefing(self)

    @property
    def summary(self) -> pd.DataFrame:
        return self.stations

    def plot_level(self, station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """Monthly means as observed and in average weather, with the level and its steps."""
        return draw(plots.level(self, self.rows("days", station), self.rows("changes", station)), ax)

    def plot_years(
        self, measure: str = "mean", station: str | None = None, *, ax: Axes | None = None
    ) -> Axes:
        """One of the measures in `years`, in each whole year."""
        years = self._having("years", "measure", measure, station)
        return draw(plots.years(self, years, measure), ax)

    def plot_wind(self, station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """The chance of an exceedance by wind direction and speed. The polar plot is set inside the axes."""
        if (wind := self.rows("wind", station)).empty:
            raise TooLittleData("The wind's speed and direction are not known there. Give them as `weather`.")
        return draw(plots.wind(self, wind), ax)

    def plot_weather(self, variable: str, station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """The chance of an exceedance against one variable, such as "humidity"."""
        return draw(
            plots.weather(self, self._having("by_weather", "variable", variable, station), variable), ax
        )

    def plot_timing(self, kind: str = "month", station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """The chance of an exceedance by "month", "weekday" or "hour"."""
        return draw(plots.timing(self, self._having("timing", "kind", kind, station), kind), ax)

    def plot_held_out(self, station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """Daily means against their held-out predictions."""
        return draw(plots.held_out(self, self.rows("days", station)), ax)

    def plot_stations(self, *, ax: Axes | None = None) -> Axes:
        """The trends of the mean and the extremes, at the stations most often above the threshold."""
        if self.trends.empty:
            raise TooLittleData("No record is long enough for a trend.")
        return draw(plots.stations(self), ax)

    def _having(self, table: str, column: str, name: str, station: str | None) -> pd.DataFrame:
        """A station's rows of a table, which must have this name in this column."""
        rows = self.rows(table, station)
        if rows.empty:
            raise TooLittleData("The weather is not known there. Give it as `weather`.")
        among(column, name, rows[column].unique().tolist())
        return rows
