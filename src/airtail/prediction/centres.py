"""The centre of a forecast: a first guess, plus a regression that all places share, plus the place's own."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from airtail.numerics import Array
from airtail.prediction.ridge import RunningRidge
from airtail.prediction.series import Patch, batches
from airtail.prediction.signals import Signals

_SHARED_PENALTY, _LOCAL_PENALTY = 12.0, 18.0  # in spells of rows
_COVARIATES_TO_DOUBLE = (
    2  # the penalties and the memory, since each brings several predictors and little news
)
_HALF_LIFE = 70  # spells
_STIFF_FROM = 2  # days ahead
_LOCAL_SHARE = 0.8
_HUBER = 1.3  # mean absolute errors


class _Design(NamedTuple):
    """Some places by issue times by columns. The predictors are zero where no forecast is issued."""

    places: slice
    shared: Array
    local: Array
    first_guess: Array

    @classmethod
    def of(cls, signals: Signals, patch: Patch) -> _Design:
        design = cls(patch.places, signals.shared(patch), signals.local(patch), signals.first_guess(patch))
        is_stale = signals.age[patch] > signals.series.pace.lateness
        design.shared[is_stale], design.local[is_stale], design.first_guess[is_stale] = 0, 0, np.nan
        return design


@dataclass(frozen=True, eq=False)
class CentreLaw:
    """Coefficients, as predictors by steps ahead. `local` has such a table for each place."""

    shared: Array
    local: Array

    def paths(self, signals: Signals, rows: slice) -> Array:
        """The centres of the forecasts issued at these steps: places by issue times by steps ahead."""
        designs = (_Design.of(signals, patch) for patch in signals.series.patches(rows))
        return np.concatenate([own.first_guess + self.correction(own, _LOCAL_SHARE) for own in designs])

    def correction(self, design: _Design, local_share: float) -> Array:
        return design.shared @ self.shared + local_share * (design.local @ self.local[design.places])


class CentreLearner:
    """Learns a `CentreLaw` as outcomes arrive."""

    def __init__(self, signals: Signals) -> None:
        self.signals, pace, places = signals, signals.series.pace, len(signals.series.values)
        # Errors far ahead overlap from one issue time to the next, so the same rows say less about them.
        stiffening = np.minimum(np.arange(pace.reach) / (_STIFF_FROM * pace.per_day), 1)
        caution = 1 + len(signals.settings.covariate_spreads) / _COVARIATES_TO_DOUBLE
        self.shared_sums, *self.local_sums = (
            RunningRidge(spells * pace.spell * caution, pace.memory(_HALF_LIFE * caution), stiffening)
            for spells in (_SHARED_PENALTY * places**0.5, *(_LOCAL_PENALTY for _ in batches(places)))
        )
        first = _Design.of(signals, Patch(slice(1), slice(0, 1)))
        self.law = CentreLaw(
            np.zeros((first.shared.shape[-1], pace.reach), np.float32),
            np.zeros((places, first.local.shape[-1], pace.reach), np.float32),
        )

    def advance(self, known: slice, rows: slice) -> Array:
        """Learn from the `known` issue times, and then give the paths issued at `rows`."""
        if known.stop > known.start:
            self._learn(known)
        return self.law.paths(self.signals, rows)

    def _learn(self, known: slice) -> None:
        series = self.signals.series
        designs = [_Design.of(self.signals, patch) for patch in series.patches(known)]
        corrections = [self.law.correction(own, 1) for own in designs]
        outcomes = series.ahead(self.signals.scaled, known)
        errors = [
            outcomes[own.places] - own.first_guess - correction
            for own, correction in zip(designs, corrections, strict=True)
        ]
        pairs = [
            (own, correction + tamed)
            for own, correction, tamed in zip(designs, corrections, _tamed(errors), strict=True)
        ]
        # The shared part learns the whole response, so that it serves a place whose own part is young.
        shared = self.shared_sums.updated((_rows(own.shared), _rows(response)) for own, response in pairs)
        local = [
            sums.updated([(own.local, response - own.shared @ shared)])
            for sums, (own, response) in zip(self.local_sums, pairs, strict=True)
        ]
        self.law = CentreLaw(shared, np.concatenate(local))


def _rows(columns: Array) -> Array:
    return columns.reshape(-1, columns.shape[-1])


def _tamed(errors: list[Array]) -> Iterator[Array]:
    """Errors as in a step of Huber's regression. A missing one is zero, so all horizons share their sums."""
    count = sum(np.sum(~np.isnan(part), (0, 1), np.float32) for part in errors)
    errors = [np.where(np.isnan(part), 0, part) for part in errors]
    limit = _HUBER * sum(np.abs(part).sum((0, 1)) for part in errors) / np.maximum(count, 1)
    return (np.clip(part, -limit, limit) for part in errors)
