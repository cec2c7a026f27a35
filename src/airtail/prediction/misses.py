"""How far forecasts miss: a regression gives the spread, and earlier errors give the shape.

Both lag behind a change of season, so the spread is also widened or narrowed as the 10-90% band has lately
held too few outcomes or too many.
"""

from dataclasses import dataclass

import numpy as np

from airtail.numerics import Array
from airtail.prediction.forecasts import Forecasts
from airtail.prediction.ridge import RunningRidge
from airtail.prediction.series import AT, Pace, Target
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
        centre, predictors = _centres(signals, paths, rows, pace.targets)
        spread, fit = _by_place(law.spread(predictors), len(centre)), np.zeros(centre.shape[1], int)
        return Forecasts(pace.targets, signals.settings.scale, centre, spread, law.shapes[None], fit)

    def spread(self, predictors: Array) -> Array:
        """From predictors that are targets by rows by predictors."""
        return np.maximum((predictors @ self.coefficients)[..., 0], _LEAST_SPREAD * self.typical[:, None])


class MissLearner:
    """Learns a `MissLaw` from forecasts as their outcomes arrive, and keeps those forecasts.

    With `is_plain`, the spread is the same in all conditions.
    """

    def __init__(self, signals: Signals, is_plain: bool = False) -> None:
        self.signals, self.is_plain, self.pace = signals, is_plain, signals.series.pace
        (self.places, length), targets = signals.series.values.shape, len(self.pace.scored)
        penalty = _PENALTY * self.pace.per_day * self.places**0.5
        self.sums = RunningRidge(penalty, self.pace.memory(_SPREAD_HALF_LIFE))
        self.counts = np.zeros((targets, len(LEVELS), BINS))
        self.widening = np.zeros(targets)
        self.totals = np.outer([_FIRST_SPREAD, 1], np.ones(targets))
        self.centre, self.spread = np.empty((2, self.places, length, targets), np.float32)
        self.fit, self.shapes = np.empty(length, int), list[Array]()

    def advance(self, known: slice, rows: slice, paths: Array) -> None:
        """Learn from the `known` issue times, and then issue these paths at `rows`."""
        centre, predictors = _centres(self.signals, paths, rows, self.pace.scored, self.is_plain)
        if rows.start:
            self._learn(known)
        else:
            coefficients = np.zeros((len(predictors), predictors.shape[-1], 1), np.float32)
            coefficients[:, 0] = _FIRST_SPREAD
            self.law = MissLaw(coefficients, coefficients[:, 0, 0], shape_of(self.counts, 1))
            self.waiting = predictors[:, :0]
        self.centre[:, rows], self.spread[:, rows] = (
            centre,
            _by_place(self.law.spread(predictors), self.places),
        )
        self.fit[rows] = len(self.shapes)
        self.shapes.append(self.law.shapes)
        self.waiting = np.concatenate([self.waiting, predictors], 1)

    def outlook(self) -> Forecasts:
        scale = self.signals.settings.scale
        return Forecasts(self.pace.scored, scale, self.centre, self.spread, np.array(self.shapes), self.fit)

    def _learn(self, known: slice) -> None:
        predictors, self.waiting = np.split(self.waiting, [(known.stop - known.start) * self.places], axis=1)
        outcomes = self.signals.settings.scale.forward(self.signals.series.outcomes[:, known])
        centre = _by_target(self.centre[:, known])
        errors = _by_target(outcomes) - centre
        is_known = ~np.isnan(errors)
        if not is_known.any():
            return
        sizes = np.where(is_known, np.abs(errors), 0)
        self.totals = self.sums.memory * self.totals + [sizes.sum(1), is_known.sum(1)]
        typical = np.maximum(self.totals[0] / self.totals[1], 1e-3).astype(np.float32)
        spread = _by_target(self.spread[:, known]) if self.counts.any() else typical[:, None]
        weights = (is_known * np.sqrt(typical[:, None] / spread))[..., None]
        sizes = np.minimum(sizes, _WIDEST_ERROR * spread)[..., None]
        coefficients = self.sums.updated(predictors * weights, sizes * weights)
        counts, memory = counts_of(errors / spread, centre), self.pace.memory(_SHAPE_HALF_LIFE)
        if self.counts.any():
            shortfall = band_shortfall(self.law.shapes, counts) / errors.shape[1]
            self.widening = memory * self.widening + _WIDENING * shortfall
        self.counts = memory * self.counts + counts
        factor = np.exp(self.widening, dtype=np.float32)
        shapes = shape_of(self.counts, _POOLED_ERRORS * self.pace.spell)
        self.law = MissLaw(factor[:, None, None] * coefficients, factor * typical, shapes)


def _centres(
    signals: Signals, paths: Array, rows: slice, targets: tuple[Target, ...], is_plain: bool = False
) -> tuple[Array, Array]:
    """The targets' centres, and the predictors of their spread."""
    series, scale = signals.series, signals.settings.scale
    summaries = scale.forward(series.summarised(scale.back(paths), rows))
    centre = np.concatenate([paths, summaries], axis=-1)[..., series.pace.positions(targets)]
    centre[~signals.is_fresh[:, rows]] = np.nan
    if is_plain:
        return centre, np.ones((len(targets), centre[..., 0].size, 1), np.float32)
    conditions = _by_target(signals.conditions(rows))
    level, move = (
        np.nan_to_num(_by_target(part)) for part in (centre, centre - signals.believed[:, rows, None])
    )
    steps = np.array([target.steps for target in targets])[:, None]
    angle = 2 * np.pi * series.phase[steps + np.arange(rows.start, rows.stop)]
    waves = [wave(k * angle).repeat(len(centre), 1) for k in (1, 2) for wave in (np.sin, np.cos)]
    own = [level, np.abs(move), level**2, *waves]
    predictors = np.empty((len(targets), len(conditions) + len(own), conditions.shape[1]), np.float32)
    predictors[:, : len(conditions)], predictors[:, len(conditions) :] = conditions, np.stack(own, 1)
    return centre, predictors.mT


def _blend(pace: Pace) -> Array:
    """Targets by scored targets: weights that interpolate in the logarithm of the horizon."""
    knots = np.log([target.steps for target in pace.scored if target.kind == AT])
    blend = np.array([[target == scored for scored in pace.scored] for target in pace.targets], np.float32)
    for column, hat in enumerate(np.eye(len(knots))):
        blend[: pace.reach, column] = np.interp(np.log(np.arange(1, pace.reach + 1)), knots, hat)
    return blend


def _by_target(values: Array) -> Array:
    """Places by times by targets, as targets by rows. The rows of one time lie together."""
    return values.T.reshape(values.shape[-1], -1)


def _by_place(values: Array, places: int) -> Array:
    return values.reshape(len(values), -1, places).T
