"""What the dynamics analysis returns, and its model, which returns another for each batch of new days."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
lazy from matplotlib.axes import Axes

from airtail.core.briefing import Briefing
from airtail.core.drawing import draw
from airtail.core.result import Result
from airtail.dynamics.change import adjusted
from airtail.dynamics.daily import Daily
from airtail.dynamics.model import StationModels
from airtail.dynamics.present import plots
from airtail.dynamics.present.findings import briefing, top_shares
from airtail.dynamics.station import StationDynamics, carry_station_on
from airtail.dynamics.tables import DynamicsTables
from airtail.errors import AirtailError, TooLittleData, listing
from airtail.options.dynamics import DynamicsOptions
from airtail.pipeline.selection import Data
from airtail.pipeline.stations import join_tables, map_stations


class DynamicsModel(StationModels):
    """What `analyse_dynamics` fitted, with the daily values that it has seen."""

    def filter(self, observations: Data, **options: Any) -> DynamicsResult:
        """Paths, forecasts and scores of the days after the model's last, without refitting.

        Parameters
        ----------
        observations
            What `airtail.read` returns, or anything that it reads.
        **options
            Of those of `analyse_dynamics`, `station`, `stations`, `end`, `limit` and `keep_suspect` apply.

        Returns
        -------
        DynamicsResult
            Its own `model` has moved on to the last new day.

        Raises
        ------
        AirtailError
            If the data have other pollutants or units than the model, or no new day.
        """
        return carry_on(self, observations, DynamicsOptions.build(**options))


class DynamicsResult(DynamicsTables, Result):
    """Dependence between pollutants, as `analyse_dynamics` returns it.

    A model carried on fills only paths, forecasts and scores. Each plot is of the `pair` and `station` named,
    or else of the first. It is drawn on `ax`, or on new axes, and returns them.

    Attributes
    ----------
    model : DynamicsModel
        What was fitted: it saves, simulates, and filters new days.
    skipped : mapping of str to str
        The reason for each station that was left out.
    change_p_value : float
        The p-value of no change in any pair at any station; NaN if none was tested.
    """

    model: DynamicsModel

    def _brief(self) -> Briefing:
        return briefing(self)

    @property
    def summary(self) -> pd.DataFrame:
        if not self.refitted:
            return self.tomorrow
        columns = ["station", "pair", "correlation", "p_adjusted", "selected"]
        return self.pairs[columns].merge(top_shares(self).reset_index(), how="left")

    def plot_coincidence(
        self,
        pair: str | None = None,
        station: str | None = None,
        *,
        basis: str = "readings",
        ax: Axes | None = None,
    ) -> Axes:
        """How often a pair's highest "readings" or "surprises" coincide, by level, beside the copulas."""
        return draw(plots.coincidence(self, pair, station, basis), ax)

    def plot_series(self, pollutant: str, station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """A pollutant's daily values, with its level and its threshold."""
        return draw(plots.series(self, pollutant, station), ax)

    def plot_tails(self, side: str = "upper", station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """The "upper" or "lower" tail of every pollutant's residuals, against its fitted GPD."""
        return draw(plots.tails(self, side, station), ax)

    def plot_distributions(self, station: str | None = None, *, ax: Axes | None = None) -> Axes:
        """The semi-parametric CDF of every pollutant's residuals."""
        return draw(plots.distributions(self, station), ax)

    def plot_path(
        self,
        pair: str | None = None,
        station: str | None = None,
        *,
        tails: bool = False,
        ax: Axes | None = None,
    ) -> Axes:
        """A pair's correlation, or its tail dependence, through time against the constant."""
        return draw(plots.path(self, pair, station, tails), ax)

    def plot_ranking(self, measure: str = "correlation", *, ax: Axes | None = None) -> Axes:
        """The pairs by "correlation", "upper_tail" or "lower_tail", with a mark for each station."""
        return draw(plots.ranking(self, measure), ax)

    def plot_periods(
        self, kind: str = "season", station: str | None = None, *, ax: Axes | None = None
    ) -> Axes:
        """Every pair's correlation by "season" or "year"."""
        return draw(plots.periods(self, kind, station), ax)

    def plot_forecast(
        self, pair: str | None = None, station: str | None = None, *, ax: Axes | None = None
    ) -> Axes:
        """The daily chance that both pollutants pass their limits, and the days on which they did."""
        return draw(plots.forecast(self, pair, station), ax)

    def plot_reliability(self, pair: str | None = None, *, ax: Axes | None = None) -> Axes:
        """How often both limits were passed on held-out days, by the chance given. Default: all pairs."""
        return draw(plots.reliability(self, pair), ax)


def carry_on(model: DynamicsModel, data: Data, options: DynamicsOptions) -> DynamicsResult:
    """Run a fitted model through the days that follow its last."""
    if options.cities and not model.cities:
        raise AirtailError("The model is of single stations. Leave out `cities`, or fit a new model.")
    options = replace(options, average=model.average, standard=model.standard, cities=model.cities)  # type: ignore[arg-type]
    daily = Daily.of(data, options, list(model.units))
    if len(daily.panels) < 2:
        raise TooLittleData(f"The model pairs {listing(model.units)}; the data hold fewer than two of these.")
    for name, unit in daily.units.items():
        if unit != model.units[name]:
            raise AirtailError(
                f"The model has {name} in {model.units[name] or 'no stated unit'}, and the data have it in "
                f"{unit or 'no stated unit'}. Read them with the model's `unit`."
            )
    work = partial(carry_station_on, model, daily.limits)
    return gather(*map_stations(work, daily.frames, options, "Filtering new days"), model, daily)


def gather(
    stations: Mapping[str, StationDynamics], skipped: Mapping[str, str], earlier: DynamicsModel, daily: Daily
) -> DynamicsResult:
    """The stations' work as one result. Its model keeps the `earlier` one's other stations."""
    tables = join_tables({name: station.tables for name, station in stations.items()})
    last = tables["forecasts"].groupby(["station", "pair"], sort=False).tail(1)
    models = {name: station.model for name, station in stations.items()}
    models |= {name: model for name, model in earlier.stations.items() if name not in models}
    notes = [f"{name}: {note}" for name, station in stations.items() for note in station.notes]
    ratios = np.array([x for station in stations.values() for x in station.ratios])
    return DynamicsResult(
        model=replace(earlier, stations=models),
        options=daily.options,
        skipped=skipped,
        notes=(*daily.notes, *notes),
        conversions=daily.conversions,
        change_p_value=float(adjusted(ratios).min()) if ratios.size else np.nan,
        suspect=daily.suspect,
        tomorrow=last.drop(columns=["both_observed", "held_out"]).reset_index(drop=True),
        **tables,
    )
