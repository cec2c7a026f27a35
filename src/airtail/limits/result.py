"""The result of judging readings against limits."""

import pandas as pd
lazy from matplotlib.axes import Axes

from airtail.core.briefing import Briefing
from airtail.core.drawing import draw
from airtail.core.result import Result
from airtail.errors import unknown
from airtail.limits.present import plots
from airtail.limits.present.findings import briefing
from airtail.limits.present.ranking import hardest_first, worst_station
from airtail.limits.tables import LimitTables, rows_of
from airtail.observations.labels import same_pollutant
from airtail.observations.words import in_any_case


class LimitResult(LimitTables, Result):
    """Verdicts on legal limits and the chances of a breach, as `analyse_limits` returns them.

    Attributes
    ----------
    standard : LimitStandard
        The limits and rules that were applied.
    end : datetime.date
        The record's last day. "Next year" is the year after its year.
    notes : tuple of str
        What was assumed or left out.
    """

    @property
    def summary(self) -> pd.DataFrame:
        """The verdicts on the last full year."""
        return self.compliance[self.compliance.year == self.year].reset_index(drop=True)

    def _brief(self) -> Briefing:
        return briefing(self)

    def plot_verdicts(self, year: int | None = None, *, ax: Axes | None = None) -> Axes:
        """The verdict and statistic for each station and limit in a year (default: the last full one)."""
        if year is not None and year not in set(self.compliance.year):
            raise unknown("year", str(year), map(str, self.compliance.year.unique()))
        return draw(plots.all_verdicts(self, year or self.year), ax)

    def plot_chances(self, *, ax: Axes | None = None) -> Axes:
        """The chance of a breach next year, and the cut that it needs, for each station and limit."""
        return draw(plots.all_chances(self), ax)

    def plot_years(
        self, pollutant: str | None = None, station: str | None = None, *, ax: Axes | None = None
    ) -> Axes:
        """Past years and the outlook on a pollutant's hardest limit, at a station (default: the worst)."""
        limits = [own for own in self.limits if pollutant is None or same_pollutant(own.pollutant, pollutant)]
        if not limits:
            raise unknown("pollutant", str(pollutant), self.compliance.pollutant.unique())
        limit = hardest_first(self, limits)[0]
        stations = rows_of(self.compliance, limit).station.unique()
        name = worst_station(self, limit) if station is None else in_any_case(stations)(station)
        if name is None:
            raise unknown("station", str(station), stations)
        past, coming = (
            plots.listed_rows(own[own.station == name]) for own in (self.compliance, self.outlook)
        )
        return draw(plots.years(past, coming, limit, self.options.confidence), ax)
