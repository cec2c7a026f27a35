"""What the weather and the season bring each day: a ridge regression of the log reading on many terms."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import linalg

from airtail.levels.cycles import usual_for_season
from airtail.levels.terms import calendar_terms, drift_terms, weather_terms
from airtail.numerics import Array

FOLDS, BLOCK_DAYS = 5, 61
OFFSET_SHARE = 0.08  # of the mean, added before taking logarithms so that readings near 0 do not dominate


@dataclass(frozen=True, eq=False)
class WeatherFit:
    """Arrays by day. Logarithms are of the daily mean plus `offset`.

    `expected` is the log that the weather and season bring at a level of 1, `drift` is a rough log level,
    and `held_out` is the daily mean as predicted by a fit to the other folds.
    """

    offset: float
    expected: Array
    drift: Array
    held_out: Array


def fit_weather(readings: Array, hourly: pd.DataFrame | None, known: Array) -> WeatherFit:
    """Fit to `readings`, which are days x parts of a day, on the days whose weather is `known`.

    Without `hourly` weather, it fits the calendar alone. Other days get what is usual for their season.
    """
    days, parts = readings.shape
    slow, calendar = drift_terms(days, parts), calendar_terms(days, parts)
    terms = [*slow, *calendar, *([] if hourly is None else weather_terms(hourly, parts))]
    columns = np.hstack([term.columns for term in terms], dtype=np.float32)  # ample for weather, and faster
    # The parts of a day share much of their noise, so whole days need less restraint than their number says.
    penalty = (
        np.concatenate([np.full(term.columns.shape[1], term.penalty) for term in terms]) * (parts / 4) ** 0.5
    )
    drifting, timed = (sum(term.columns.shape[1] for term in group) for group in (slow, slow + calendar))
    offset = OFFSET_SHARE * float(np.nanmean(readings))
    values = readings.ravel()
    used = ~np.isnan(values) & known.repeat(parts)
    fold = np.arange(days) // BLOCK_DAYS % FOLDS
    ridge = FoldedRidge(columns, penalty, np.where(used, fold.repeat(parts), -1))

    def by_day(logs: Array) -> Array:
        return np.log(np.exp(logs).reshape(days, parts, *logs.shape[1:]).mean(axis=1))

    # A fit to logarithms of parts falls short of the log of their mean.
    logs = np.log(values + offset)
    predicted, daily = (
        by_day(_times(columns, ridge.without_each(logs))),
        np.log(readings.mean(axis=1) + offset),
    )
    training = (known & ~np.isnan(daily))[:, None] & (fold[:, None] != np.arange(FOLDS))
    shortfall = np.where(training, daily[:, None] - predicted, 0).sum(axis=0) / np.maximum(
        training.sum(axis=0), 1
    )
    held_out = np.exp(predicted + shortfall)[np.arange(days), fold] - offset

    # The offset hides part of a change in level, so the fit is repeated with the level taken out.
    drift = _times(columns[:, :drifting], ridge.whole(logs)[:drifting]) / responsiveness(values[used], offset)
    drift -= drift[used].mean()
    logs = np.log(values / np.exp(drift) + offset)
    # Each day's weather is judged by the other folds, since a fit explains some of its own noise away.
    coefficients = ridge.with_first_refitted(logs, ridge.without_each(logs), timed)
    expected = by_day(_times(columns[:, drifting:], coefficients[drifting:]))[np.arange(days), fold]
    expected += np.log(np.exp(_times(columns[:, :drifting], coefficients[:drifting]))[used].mean(axis=0))[
        fold
    ]
    return WeatherFit(
        offset=offset,
        expected=np.where(known, expected, usual_for_season(expected, known)),
        drift=drift.reshape(days, parts).mean(axis=1),
        held_out=np.where(known & training.any(axis=0)[fold], np.maximum(held_out, 0), np.nan),
    )


def _times(columns: Array, coefficients: Array) -> Array:
    """The product, without widening the columns to double precision first."""
    return (columns @ coefficients.astype(columns.dtype)).astype(float)


class FoldedRidge:
    """A ridge regression on all folds, and without each. Rows of fold -1 are never used."""

    def __init__(self, columns: Array, penalty: Array, folds: Array) -> None:
        self._members = folds == np.arange(FOLDS)[:, None]
        self._blocks = [columns[rows] for rows in self._members]
        grams = [(block.T @ block).astype(float) for block in self._blocks]
        self._gram = np.sum(grams, axis=0) + np.diag(penalty)
        self._whole, *self._others = (
            linalg.cho_factor(self._gram - gram, check_finite=False) for gram in (0, *grams)
        )

    def whole(self, values: Array) -> Array:
        return linalg.cho_solve(self._whole, self._moments(values).sum(axis=0))

    def without_each(self, values: Array) -> Array:
        """Coefficients x folds."""
        moments = self._moments(values)
        return np.column_stack(
            [*map(linalg.cho_solve, self._others, moments.sum(axis=0) - moments, strict=True)]
        )

    def with_first_refitted(self, values: Array, coefficients: Array, count: int) -> Array:
        """Each set of coefficients, with the first few fitted to all folds, given the rest."""
        left = (
            self._moments(values).sum(axis=0)[:count, None]
            - self._gram[:count, count:] @ coefficients[count:]
        )
        return np.vstack([linalg.solve(self._gram[:count, :count], left), coefficients[count:]])

    def _moments(self, values: Array) -> Array:
        return np.array(
            [
                values[rows].astype(block.dtype) @ block
                for rows, block in zip(self._members, self._blocks, strict=True)
            ],
            float,
        )


def responsiveness(values: Array, offset: float) -> float:
    """The share of a small change in the log of the values that shows in log(values + offset)."""
    return float(np.nanmean(values / (values + offset)))
