"""The forecaster, and the rolling origin that both fits and tests it."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from airtail.numerics import Array
from airtail.prediction.centres import CentreLaw, CentreLearner
from airtail.prediction.forecasts import Forecasts
from airtail.prediction.misses import MissLaw, MissLearner
from airtail.prediction.regional import Regional
from airtail.prediction.series import Patch
from airtail.prediction.settings import Settings
from airtail.prediction.signals import Signals


@dataclass(frozen=True, eq=False)
class PlaceForecaster:
    settings: Settings
    centres: CentreLaw
    errors: MissLaw
    region: Regional | None = None
    region_errors: MissLaw | None = None

    def outlooks(self, signals: Signals, rows: slice) -> tuple[Forecasts, Forecasts | None]:
        """The forecasts of every target that are issued at these steps, for the places and the region."""
        paths, regional = self.centres.paths(signals, rows), None
        if self.region and self.region_errors:
            own = Signals(self.region.series(signals.series), self.region.settings)
            regional = self.region_errors.outlook(own, self.region.paths(paths, self.settings.scale), rows)
        return self.errors.outlook(signals, paths, rows), regional


class Rolled(NamedTuple):
    """The last forecaster, and the scored forecasts that it and its forerunners issued at every step."""

    forecaster: PlaceForecaster
    outlook: Forecasts
    regional: Forecasts | None


def roll(signals: Signals, region: Regional | None = None) -> Rolled:
    """Go through the record, refitting every few days on the issue times whose outcomes are known by then."""
    series, settings = signals.series, signals.settings
    centres, errors = CentreLearner(signals), MissLearner(signals)
    regional = MissLearner(Signals(region.series(series), region.settings)) if region else None
    for known, rows in series.schedule():
        paths = centres.advance(known, rows)
        errors.advance(known, rows, paths)
        if region and regional:
            regional.advance(known, rows, region.paths(paths, settings.scale))
    forecaster = PlaceForecaster(
        settings, centres.law, errors.law, region, regional.law if regional else None
    )
    return Rolled(forecaster, errors.outlook(), regional.outlook() if regional else None)


def plain(signals: Signals, is_usual: bool) -> Forecasts:
    """The usual level at that time of day, or else the last reading, with its own past errors."""

    def paths(rows: slice) -> Array:
        now = signals.scaled[:, rows, None]
        return (
            signals.climate(Patch(slice(None), rows))
            if is_usual
            else np.repeat(now, signals.series.pace.reach, -1)
        )

    errors = MissLearner(signals, is_plain=True)
    for known, rows in signals.series.schedule():
        errors.advance(known, rows, paths(rows))
    return errors.outlook()
