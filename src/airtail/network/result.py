"""The result of the network analysis."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
lazy import networkx
lazy from matplotlib.axes import Axes

from airtail.core.briefing import Briefing
from airtail.core.drawing import draw
from airtail.core.result import Result
from airtail.errors import unknown
from airtail.network.present import exports, maps, plots
from airtail.network.present.findings import briefing
from airtail.network.tables import NetworkTables


class NetworkResult(NetworkTables, Result):
    """Links, leads and warnings across a network, as `analyse_network` returns them.

    Each plot is of the `period` named, or else of `worst_period`. It is drawn on `ax`, or on new axes, and
    returns them.

    Attributes
    ----------
    step : int
        The hours from one value to the next. Every lag is known only to within it.
    periods : tuple of str
        The periods that were analysed.
    stations : pandas.DataFrame
        Each station's city and coordinates.
    scored_from : pandas.Timestamp or None
        The time from which `warnings` were scored.
    """

    def _brief(self) -> Briefing:
        return briefing(self)

    @property
    def summary(self) -> pd.DataFrame:
        return self.by_period

    def to_graph(self, period: str | None = None) -> networkx.MultiGraph:
        """Cities as nodes, with an edge for each link in each period, or in the one given."""
        return exports.graph(self.centres, self._links(period))

    def to_geojson(self, period: str | None = None) -> dict[str, Any]:
        """Stations and cities as points, and links as lines, wherever there are coordinates."""
        return exports.features(self.stations, self.centres, self._links(period))

    def plot_threshold_maps(self, months: Sequence[str] = (), ax: Axes | None = None) -> Axes:
        """Contour maps of the stations' thresholds, for these months or the last twelve."""
        return draw(maps.threshold_maps(self, months), ax)

    def plot_thresholds(self, ax: Axes | None = None) -> Axes:
        """Box plots of the stations' thresholds, by month and year."""
        return draw(plots.thresholds(self), ax)

    def plot_matrix(
        self, statistic: str = "chi_max", period: str | None = None, ax: Axes | None = None
    ) -> Axes:
        """One of chi0, chi_max, q0 and q_max for every station pair, in one period or the last twelve."""
        return draw(
            plots.matrices(
                self,
                plots.Lattice.of(self),
                statistic,
                [self._period(period)] if period else self.periods[-12:],
            ),
            ax,
        )

    def plot_regions(self, ax: Axes | None = None) -> Axes:
        """A map of the regions, which are of all periods together. Uncertain members are hollow."""
        return draw(maps.regions(self, maps.atlas_of(self)), ax)

    def plot_groups(self, period: str | None = None, ax: Axes | None = None) -> Axes:
        """A map on which the cities of each group are joined."""
        return draw(maps.groups(self, maps.atlas_of(self), self._period(period)), ax)

    def plot_order(self, period: str | None = None, ax: Axes | None = None) -> Axes:
        """A map with arrows from earlier cities to later, by default for the period with the most leads."""
        leads = self.summary.set_index("period").leads
        most = max([self.worst_period, *self.periods], key=leads.get)
        return draw(maps.order(self, maps.atlas_of(self), self._period(period or most)), ax)

    def plot_profiles(self, period: str | None = None, ax: Axes | None = None) -> Axes:
        """Chi against lag for the strongest links."""
        return draw(plots.profiles(self, self._period(period)), ax)

    def plot_distance(self, ax: Axes | None = None) -> Axes:
        """Dependence against the distance between stations."""
        return draw(plots.distance(self), ax)

    def plot_persistence(self, ax: Axes | None = None) -> Axes:
        """The most lasting links, period by period."""
        return draw(plots.persistence(self), ax)

    def plot_warnings(self, ax: Axes | None = None) -> Axes:
        """The skill of each city's best warning, with its interval."""
        return draw(plots.warnings(self), ax)

    def _period(self, name: str | None) -> str:
        if name and name not in self.periods:
            raise unknown("period", name, self.periods)
        return name or self.worst_period

    def _links(self, period: str | None) -> pd.DataFrame:
        links = self.cities[self.cities.linked].drop(columns="linked")
        return links[links.period == self._period(period)] if period else links
