"""The forecasts that follow the last readings, as tables."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from airtail.forecast.inputs import Inputs
from airtail.forecast.tables import DECILE_NAMES
from airtail.numerics import Array
from airtail.prediction.forecaster import PlaceForecaster
from airtail.prediction.forecasts import Forecasts
from airtail.prediction.series import DAILY_MAX, DAILY_MEAN, WITHIN
from airtail.prediction.signals import Signals


@dataclass(frozen=True, eq=False)
class Issue:
    """Each place that is not stale is forecast from its own last reading, at the step `issued`.

    `deciles` and `chances` have a row for each of those `places`, and a column for each target.
    """

    inputs: Inputs
    signals: Signals
    threshold: float
    places: Array
    issued: Array
    deciles: Array
    chances: Array
    regional: Forecasts | None

    @classmethod
    def of(
        cls,
        forecaster: PlaceForecaster,
        inputs: Inputs,
        threshold: float,
        cap: float | None,
        signals: Signals | None = None,
    ) -> Self:
        """Give the `signals` of these inputs if they are at hand."""
        signals, length = signals or Signals(inputs.series(), forecaster.settings), len(inputs.times)
        age = signals.age[:, -1]
        places = np.flatnonzero(age <= signals.series.pace.lateness)
        issued = length - 1 - age[places].astype(int)
        first = issued.min(initial=length - 1)
        outlook, regional = forecaster.outlooks(signals, slice(first, length))
        own = places, issued - first
        deciles, chances = outlook.deciles()[own], outlook.chances(np.full(len(age), threshold))[own]
        return cls(inputs, signals, threshold, places, issued, deciles.clip(0, cap), chances, regional)

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = {"forecast": self.forecast(), "risk": self._risk(), "stale": self._stale()}
        if not self.signals.series.pace.is_daily:
            tables["tomorrow"] = self._tomorrow()
        if self.regional and not np.isnan(self.regional.centre).all():
            tables["region"] = self._region(self.regional)
        return tables

    def forecast(self) -> pd.DataFrame:
        pace = self.signals.series.pace
        columns, steps = self._whose(pace.reach), np.tile(np.arange(1, pace.reach + 1), len(self.places))
        when = {"horizon": pace.hours(1) * steps, "time": columns["issued"] + steps * self.inputs.step}
        return pd.DataFrame(
            columns | when | _numbers(self.deciles[:, : pace.reach], self.chances[:, : pace.reach])
        )

    def _risk(self) -> pd.DataFrame:
        windows, hours = self._windows()
        own = {
            "latest": self.signals.series.values[self.places, self.issued],
            "doubted": self.signals.is_doubted[self.places, self.issued],
        }
        return pd.DataFrame(
            self._whose(len(windows))
            | {name: column.repeat(len(windows)) for name, column in own.items()}
            | {"horizon": np.tile(hours, len(self.places)), "chance": self.chances[:, windows].ravel()}
        )

    def _tomorrow(self) -> pd.DataFrame:
        """The day's highest hour is never put below its mean, or below any one of its hours."""
        series = self.signals.series
        days, reach = series.clock.astype("datetime64[D]"), series.pace.reach
        tomorrow = days[self.issued] + np.timedelta64(1, "D")
        is_then = days[self.issued[:, None] + np.arange(1, reach + 1)] == tomorrow[:, None]
        deciles, chances = self.deciles[:, -2:].copy(), self.chances[:, -2:].copy()
        deciles[:, 1] = np.maximum(deciles.max(1), (self.deciles[:, :reach] * is_then[..., None]).max(1))
        chances[:, 1] = np.maximum(chances.max(1), (self.chances[:, :reach] * is_then).max(1))
        what = {"day": tomorrow.repeat(2), "statistic": [DAILY_MEAN, DAILY_MAX] * len(self.places)}
        return pd.DataFrame(self._whose(2) | what | _numbers(deciles, chances))

    def _stale(self) -> pd.DataFrame:
        places = np.setdiff1d(np.arange(len(self.inputs.places)), self.places)
        age = self.signals.age[places, -1]
        hours = np.where(np.isinf(age), np.nan, age) * self.signals.series.pace.hours(1)
        last = self.inputs.times[-1] - pd.to_timedelta(hours, "h")
        is_stuck = ~np.isnan(self.signals.series.values[places, -1])
        return pd.DataFrame(
            {"place": self.inputs.places[places], "last_reading": last, "hours": hours, "stuck": is_stuck}
        )

    def _region(self, outlook: Forecasts) -> pd.DataFrame:
        """From the last step at which enough places reported."""
        windows, hours = self._windows()
        chances = outlook.chances(np.array([self.threshold]))[0][:, windows]
        row = np.flatnonzero(~np.isnan(chances[:, 0]))[-1]
        issued = self.inputs.times[row - len(chances)]
        return pd.DataFrame({"issued": issued, "horizon": hours, "chance": chances[row]})

    def _windows(self) -> tuple[list[int], list[int]]:
        pace = self.signals.series.pace
        windows = [k for k, target in enumerate(pace.targets) if target.kind == WITHIN]
        return windows, [pace.hours(pace.targets[k].steps) for k in windows]

    def _whose(self, each: int) -> dict[str, pd.Index]:
        places, issued = self.places.repeat(each), self.issued.repeat(each)
        return {"place": self.inputs.places.take(places), "issued": self.inputs.times.take(issued)}


def _numbers(deciles: Array, chances: Array) -> dict[str, Array]:
    columns = {name: deciles[..., k].ravel() for k, name in enumerate(DECILE_NAMES)}
    return columns | {"chance": chances.ravel()}
