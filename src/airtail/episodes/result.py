"""What the episodes analysis returns."""

import pandas as pd
lazy from matplotlib.axes import Axes

from airtail.core.briefing import Briefing
from airtail.core.drawing import draw
from airtail.core.result import Result
from airtail.core.tables import declarations
from airtail.episodes.model import EpisodeModel
from airtail.episodes.parts import KINDS, PAIRS
from airtail.episodes.present import copula_plots, margin_plots, plots, region_plots
from airtail.episodes.present.findings import briefing
from airtail.episodes.present.regional import members_of
from airtail.episodes.query import VARIABLES
from airtail.episodes.tables import EpisodeTables
from airtail.errors import AirtailError, TooLittleData, among, listing
from airtail.pipeline.region import REGION

_PAIR = "intensity-duration"


class EpisodeResult(EpisodeTables, Result):
    """Episodes, their models and their return periods, as `analyse_episodes` returns them.

    Each plot is of the `station` named, which may be left out if only one was analysed. It is drawn on `ax`,
    or on new axes, and returns them.

    Attributes
    ----------
    models : mapping of str to EpisodeModel
        The model of each station that has enough episodes.
    skipped : mapping of str to str
        The reason for each station that was left out.
    """

    def _brief(self) -> Briefing:
        return briefing(self)

    @property
    def summary(self) -> pd.DataFrame:
        if len(self.records) > 1:
            return self.stations
        return self.design if len(self.design) else self.statistics

    @property
    def model(self) -> EpisodeModel:
        """The model, where one station was analysed."""
        return self._model(None)

    def rows(self, table: str, station: str | None = None) -> pd.DataFrame:
        """One station's rows of a table."""
        frame = getattr(self, among("table", table, declarations(self)))
        return frame[frame.station == self._station(station)]

    def plot_series(self, station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """The readings, with the threshold and the episodes."""
        return draw(plots.series(self.records[self._station(station)]), ax)

    def plot_places(self, episode: int | None = None, *, ax: Axes | None = None) -> Axes:
        """A region's places against time: over the whole record, or around this row of `episodes`."""
        if not self.region:
            raise AirtailError("There is no region to plot; give `at_least`.")
        if episode is None:
            return draw(region_plots.places(self.records[REGION], self.region, None), ax)
        if episode not in self.episodes.index:
            raise AirtailError(f"`episodes` has {len(self.episodes)} rows, counted from 0; got {episode!r}.")
        members = members_of(self, self.episodes.start[episode])
        return draw(region_plots.places(self.records[REGION], self.region, members), ax)

    def plot_histogram(
        self, variable: str, station: str | None = None, *, ranked: bool = False, ax: Axes | None = None
    ) -> Axes:
        """One variable's values, or their ranks."""
        record = self.records[self._station(station)]
        return draw(plots.histogram(record, among("variable", variable, VARIABLES), ranked), ax)

    def plot_ranks(self, pair: str = _PAIR, station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """A pair's ranks against each other."""
        record = self.records[self._station(station)]
        return draw(copula_plots.ranks(record, among("pair", pair, PAIRS)), ax)

    def plot_scores(self, pair: str = _PAIR, station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """Contours of a pair's normal scores."""
        record = self.records[self._station(station)]
        return draw(copula_plots.scores(record, among("pair", pair, PAIRS)), ax)

    def plot_copula(self, pair: str = _PAIR, station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """The selected copula's density: contours with normal margins, or a surface on 3D axes."""
        model, pair = self._model(station), among("pair", pair, PAIRS)
        if ax is not None and ax.name == "3d":
            return copula_plots.surface(model, pair, ax)
        return draw(copula_plots.density(model, pair), ax)

    def plot_return_periods(
        self, pair: str = _PAIR, station: str | None = None, *, kind: str = "and", ax: Axes | None = None
    ) -> Axes:
        """Contours of the "and", "or" or "kendall" return period, over the observed episodes."""
        model, episodes = self._model(station), self.rows("episodes", station)
        pair, kind = among("pair", pair, PAIRS), among("kind", kind, KINDS)
        return draw(plots.contours(model, episodes, self.rows("design", station), pair, kind), ax)

    def plot_return_levels(
        self, variable: str, station: str | None = None, *, ax: Axes | None = None
    ) -> Axes:
        """One variable's return levels, with their interval and the record's own."""
        model = self._model(station)
        return draw(margin_plots.return_levels(model, among("variable", variable, VARIABLES)), ax)

    def plot_qq(self, variable: str, station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """Observed against fitted quantiles of one variable."""
        return draw(margin_plots.qq(self._model(station), among("variable", variable, VARIABLES)), ax)

    def plot_tails(self, station: str | None = None, *, show: str = "shape", ax: Axes | None = None) -> Axes:
        """The "shape" or "mean_excess" of each tail, against the share of episodes in it."""
        self._model(station)
        show = among("quantity", show, ("shape", "mean_excess"))
        return draw(margin_plots.tails(self.rows("tails", station), show), ax)

    def plot_counts(self, station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """Observed against expected counts of joint exceedances."""
        return draw(plots.counts(self.counts if station is None else self.rows("counts", station)), ax)

    def plot_stations(self, column: str = "rate", *, most: int = 30, ax: Axes | None = None) -> Axes:
        """The rates, or one variable's return levels, at the `most` stations of highest rate."""
        column = among("column", column, [name for name in ("rate", *VARIABLES) if name in self.stations])
        return draw(plots.stations(self.stations.nlargest(most, "rate"), self.definition, column), ax)

    def plot_sweep(self, column: str = "rate", *, ax: Axes | None = None) -> Axes:
        """The rate, or one variable's return level, against the threshold."""
        if self.sweep.empty:
            raise AirtailError("There is no sweep to plot; give other thresholds as `sweep`.")
        column = among("column", column, [name for name in ("rate", *VARIABLES) if name in self.sweep])
        return draw(plots.sweep(self.sweep, self.definition, column), ax)

    def _station(self, station: str | None) -> str:
        if station is None and len(self.records) > 1:
            raise AirtailError(f"Several stations were analysed; name one of {listing(self.records)}.")
        return among("station", station or next(iter(self.records)), self.records)

    def _model(self, station: str | None) -> EpisodeModel:
        if (name := self._station(station)) not in self.models:
            raise TooLittleData(
                f"{name} has no model, for {self.rows('stations', name).not_fitted.item()}. Lower the "
                "threshold, or use a fuller record."
            )
        return self.models[name]
