"""The result of a forecast."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd
lazy from matplotlib.axes import Axes

from airtail.core.briefing import Briefing
from airtail.core.drawing import draw
from airtail.core.result import Result
from airtail.errors import AirtailError, TooLittleData, unknown
from airtail.forecast.model import ForecastModel
from airtail.forecast.present import plots
from airtail.forecast.present.findings import briefing
from airtail.forecast.tables import ForecastTables, by_window
from airtail.observations.words import in_any_case


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ForecastResult(ForecastTables, Result):
    """Forecasts and their past scores, as `analyse_forecast` returns them.

    Each plot is drawn on `ax`, or on new axes, and returns them.

    Attributes
    ----------
    model : ForecastModel
        The fitted forecaster, to save or to use on new readings.
    threshold : float
        The level whose chances are given, in `unit`.
    scored_from, scored_to : pandas.Timestamp
        The first and last issue times that were scored, on the local clock.
    """

    model: ForecastModel
    make_backtest: Callable[[], pd.DataFrame] | None = None

    @cached_property
    def backtest(self) -> pd.DataFrame:
        """The columns of `forecast` and `observed`, at some horizons of each scored issue time."""
        if self.make_backtest is None:
            raise AirtailError("A forecast from a saved model has no backtest. Leave out `model`.")
        return self.make_backtest()

    def _brief(self) -> Briefing:
        return briefing(self)

    @property
    def summary(self) -> pd.DataFrame:
        return by_window(self.risk)

    def plot_fan(self, place: str | None = None, *, ax: Axes | None = None) -> Axes:
        """A place's last readings and the deciles that follow. Default: the place most at risk."""
        if not (places := self.most_at_risk):
            raise TooLittleData("No place was forecast.")
        if not (name := in_any_case(places)(place) if place else places[0]):
            raise unknown("place", str(place), places)
        return draw(plots.fan(self, name), ax)

    def plot_risk(self, *, ax: Axes | None = None) -> Axes:
        """The chance of being above the threshold at each step ahead, for the places most at risk."""
        return draw(plots.risk(self), ax)

    def plot_scores(self, *, ax: Axes | None = None) -> Axes:
        """The quantile loss against the horizon, beside the baselines'."""
        return draw(plots.scores(self), ax)

    def plot_reliability(self, *, ax: Axes | None = None) -> Axes:
        """How often the threshold was passed, against the chance that had been given."""
        return draw(plots.reliability(self), ax)
