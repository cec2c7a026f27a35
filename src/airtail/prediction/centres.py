"""The centre of a forecast: a first guess, plus a regression that all places share, plus the place's own."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from airtail.numerics import Array
from airtail.prediction.ridge import RunningRidge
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
    """Places by issue times by columns. The predictors are zero where no forecast is issued."""

    shared: Array
    local: Array
    first_guess: Array

    @classmethod
    def of(cls, signals: Signals, rows: slice) -> "_Design":
        design = cls(signals.shared(rows), signals.local(rows), signals.first_guess(rows))
        is_stale = signals.age[:, rows] > signals.series.pace.lateness
        design.shared[is_stale], design.local[is_stale], design.first_guess[is_stale] = 0, 0, np.nan
        return design

    def part(self, rows: slice) -> "_Design":
        return _Design(*(columns[:, rows] for columns in self))


@dataclass(frozen=True, eq=False)
class CentreLaw:
    """Coefficients, as predictors by steps ahead. `local` has such a table for each place."""

    shared: Array
    local: Array

    def paths(self, signals: Signals, rows: slice) -> Array:
        """The centres of the forecasts issued at these steps: places by issue times by steps ahead."""
        return self.applied(_Design.of(signals, rows))

    def applied(self, design: _Design, local_share: float = _LOCAL_SHARE) -> Array:
        return design.first_guess + design.shared @ self.shared + local_share * (design.local @ self.local)


class CentreLearner:
    """Learns a `CentreLaw` as outcomes arrive."""

    def __init__(self, signals: Signals) -> None:
        pace, places = signals.series.pace, len(signals.series.values)
        self.signals, self.waiting = signals, _Design.of(signals, slice(0, 1)).part(slice(0))
        # Errors far ahead overlap from one issue time to the next, so the same rows say less about them.
        stiffening = np.minimum(np.arange(pace.reach) / (_STIFF_FROM * pace.per_day), 1)
        caution = 1 + len(signals.series.covariates) / _COVARIATES_TO_DOUBLE
        self.shared_sums, self.local_sums = (
            RunningRidge(spells * pace.spell * caution, pace.memory(_HALF_LIFE * caution), stiffening)
            for spells in (_SHARED_PENALTY * places**0.5, _LOCAL_PENALTY)
        )
        self.law = CentreLaw(
            np.zeros((self.waiting.shared.shape[-1], pace.reach), np.float32),
            np.zeros((places, self.waiting.local.shape[-1], pace.reach), np.float32),
        )

    def advance(self, known: slice, rows: slice) -> Array:
        """Learn from the `known` issue times, and then give the paths issued at `rows`."""
        if count := known.stop - known.start:
            ripe, self.waiting = self.waiting.part(slice(count)), self.waiting.part(slice(count, None))
            self._learn(ripe, self.signals.series.ahead(self.signals.scaled, known))
        design = _Design.of(self.signals, rows)
        self.waiting = _Design(
            *(np.concatenate(parts, 1) for parts in zip(self.waiting, design, strict=True))
        )
        return self.law.applied(design)

    def _learn(self, design: _Design, outcomes: Array) -> None:
        fitted = self.law.applied(design, 1)
        responses = np.nan_to_num(fitted - design.first_guess) + _tamed(outcomes - fitted)
        # The shared part learns the whole response, so that it serves a place whose own part is young.
        shared = self.shared_sums.updated(np.concatenate(design.shared), np.concatenate(responses))
        self.law = CentreLaw(
            shared, self.local_sums.updated(design.local, responses - design.shared @ shared)
        )


def _tamed(errors: Array) -> Array:
    """Errors as in a step of Huber's regression. A missing one is zero, so all horizons share their sums."""
    is_missing = np.isnan(errors)
    errors = np.where(is_missing, 0, errors)
    limit = _HUBER * np.abs(errors).sum((0, 1)) / np.maximum(np.sum(~is_missing, (0, 1), np.float32), 1)
    return np.clip(errors, -limit, limit)
