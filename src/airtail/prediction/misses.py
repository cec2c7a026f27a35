"""How far forecasts miss: a regression gives the spread, and earlier errors give the shape.

Both lag behind a change of season, so the spread is also widened or narrowed as the 10-90% band has lately
held too few outcomes or too many.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from airtail.numerics import Array
from airtail.prediction.forecasts import Forecasts
from airtail.prediction.ridge import RunningRidge
from airtail.prediction.series import AT, Pace, Patch, Target
from airtail.prediction.shapes import BINS, LEVELS, band_shortfall, counts_of, shape_of
from airtail.prediction.signals import Signals

_PENALTY = 10.0  # days of rows
_SPREAD_HALF_LIFE, _SHAPE_HALF_LIFE = 70, 200  # spells
_LEAST_SPREAD, _FIRST_SPREAD, _WIDEST_ERROR = 0.3, 0.3, 6.0
_POOLED_ERRORS = 30  # days of them
_WIDENING = 0.5  # of the spread's logarithm at a fit, times the share of outcomes that the band fell short by


@dataclass(frozen=True, eq=False)
class MissLaw:
    """For each scored target: the coefficients of the spread, the mean absolute error, and the shapes."""

    coefficients: Array
    typical: Array
    shapes: Array

    def outlook(self, signals: Signals, paths: Array, rows: slice) -> Forecasts:
        """The forecasts of every target. A horizon between two scored ones takes a blend of their laws."""
        pace = signals.series.pace
        blend = _blend(pace)
        law = MissLaw(
            *(np.tensordot(blend, part, 1) for part in (self.coefficients, self.typical, self.shapes))
        )
        parts = [
            law.issued(signals, paths[patch.places], patch, pace.targets)
            for patch in signals.series.patches(rows)
        ]
        centre, spread = np.concatenate(parts, axis=1)
        fit = np.zeros(centre.shape[1], int)
        return Forecasts(pace.targets, signals.settings.scale, centre, spread, law.shapes[None], fit)

    def issued(
        self,
        signals: Signals,
        paths: Array,
        patch: Patch,
        targets: tuple[Target, ...],
        is_plain: bool = False,
    ) -> tuple[Array, Array]:
        """The centre and the spread of each target, from this patch's paths."""
        series, scale = signals.series, signals.settings.scale.at(patch.places)
        summaries = scale.forward(series.summarised(scale.back(paths), patch.rows))
        centre = np.concatenate([paths, summaries], axis=-1)[..., series.pace.positions(targets)]
        centre[~signals.is_fresh[patch]] = np.nan
        spread = (_predictors(signals, centre, patch, targets, is_plain) @ self.coefficients)[..., 0]
        return centre, np.maximum(spread.T.reshape(centre.shape), _LEAST_SPREAD * self.typical)


class MissLearner:
    """Learns a `MissLaw` from forecasts as their outcomes arrive, and keeps those forecasts.

    With `is_plain`, the spread is the same in all conditions.
    """

    def __init__(self, signals: Signals, is_plain: bool = False) -> None:
        self.signals, self.is_plain, self.pace = signals, is_plain, signals.series.pace
        (places, length), targets = signals.series.values.shape, len(self.pace.scored)
        penalty = _PENALTY * self.pace.per_day * places**0.5
        self.sums = RunningRidge(penalty, self.pace.memory(_SPREAD_HALF_LIFE))
        self.counts = np.zeros((targets, len(LEVELS), BINS))
        self.widening = np.zeros(targets)
        self.totals = np.outer([_FIRST_SPREAD, 1], np.ones(targets))
        self.centre, self.spread = np.empty((2, places, length, targets), np.float32)
        self.fit, self.shapes = np.empty(length, int), list[Array]()
        first = _predictors(
            signals, self.centre[:1, :0], Patch(slice(1), slice(0, 0)), self.pace.scored, is_plain
        )
        coefficients = np.zeros((targets, first.shape[-1], 1), np.float32)
        coefficients[:, 0] = _FIRST_SPREAD
        self.law = MissLaw(coefficients, coefficients[:, 0, 0], shape_of(self.counts, 1))

    def advance(self, known: slice, rows: slice, paths: Array) -> None:
        """Learn from the `known` issue times, and then issue these paths at `rows`."""
        self._learn(known)
        for patch in self.signals.series.patches(rows):
            self.centre[patch], self.spread[patch] = self.law.issued(
                self.signals, paths[patch.places], patch, self.pace.scored, self.is_plain
            )
        self.fit[rows] = len(self.shapes)
        self.shapes.append(self.law.shapes)

    def outlook(self) -> Forecasts:
        scale = self.signals.settings.scale
        return Forecasts(self.pace.scored, scale, self.centre, self.spread, np.array(self.shapes), self.fit)

    def _learn(self, known: slice) -> None:
        series = self.signals.series
        errors = self.signals.settings.scale.forward(series.outcomes[:, known]) - self.centre[:, known]
        if not (count := np.sum(~np.isnan(errors), (0, 1))).any():
            return
        self.totals = self.sums.memory * self.totals + [np.nansum(np.abs(errors), (0, 1), float), count]
        typical = np.maximum(self.totals[0] / self.totals[1], 1e-3).astype(np.float32)
        counts, is_first = np.zeros_like(self.counts), not self.counts.any()

        def counted_rows() -> Iterator[tuple[Array, Array]]:
            for patch in series.patches(known):
                own, centre = _by_target(errors[patch.places]), self.centre[patch]
                spread = typical[:, None] if is_first else _by_target(self.spread[patch])
                counts[:] += counts_of(own / spread, _by_target(centre))
                weights = np.where(np.isnan(own), 0, np.sqrt(typical[:, None] / spread))[..., None]
                predictors = _predictors(self.signals, centre, patch, self.pace.scored, self.is_plain)
                predictors *= weights
                yield predictors, np.fmin(np.abs(own), _WIDEST_ERROR * spread)[..., None] * weights

        coefficients, memory = self.sums.updated(counted_rows()), self.pace.memory(_SHAPE_HALF_LIFE)
        if not is_first:
            shortfall = band_shortfall(self.law.shapes, counts) / errors[..., 0].size
            self.widening = memory * self.widening + _WIDENING * shortfall
        self.counts = memory * self.counts + counts
        factor = np.exp(self.widening, dtype=np.float32)
        shapes = shape_of(self.counts, _POOLED_ERRORS * self.pace.spell)
        self.law = MissLaw(factor[:, None, None] * coefficients, factor * typical, shapes)


def _predictors(
    signals: Signals, centre: Array, patch: Patch, targets: tuple[Target, ...], is_plain: bool
) -> Array:
    """Of the spread, as targets by rows by predictors."""
    if is_plain:
        return np.ones((len(targets), centre[..., 0].size, 1), np.float32)
    level, conditions = np.moveaxis(centre, -1, 0).copy(), signals.conditions(patch)
    level[np.isnan(level)] = 0
    steps = np.array([target.steps for target in targets])[:, None, None]
    angle = 2 * np.pi * signals.series.phase[steps + np.arange(patch.rows.start, patch.rows.stop)]
    waves = [wave(k * angle) for k in (1, 2) for wave in (np.sin, np.cos)]
    columns = [*conditions, level, np.abs(level - signals.believed[patch]), level**2, *waves]
    predictors = np.empty((len(targets), len(columns), *level.shape[1:]), np.float32)
    for position, column in enumerate(columns):
        predictors[:, position] = column
    return predictors.reshape(len(targets), len(columns), -1).mT


def _blend(pace: Pace) -> Array:
    """Targets by scored targets: weights that interpolate in the logarithm of the horizon."""
    knots = np.log([target.steps for target in pace.scored if target.kind == AT])
    blend = np.array([[target == scored for scored in pace.scored] for target in pace.targets], np.float32)
    for column, hat in enumerate(np.eye(len(knots))):
        blend[: pace.reach, column] = np.interp(np.log(np.arange(1, pace.reach + 1)), knots, hat)
    return blend


def _by_target(values: Array) -> Array:
    """Places by times by targets, as targets by rows."""
    return values.reshape(-1, values.shape[-1]).T.copy()
