"""What is chosen once, on the data before the first scored forecast: the scale and the neighbours."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from airtail.numerics import Array
from airtail.numerics.quantiles import quantiles
from airtail.prediction.series import Pace, PlaceSeries
from airtail.prediction.trailing import change, lagged, usual_level

USUAL_DAYS = 28
NEIGHBOURS = 12
_CANDIDATES = 60
_LEAD_HOURS = (3, 6, 12)
_POWERS = (0.35, 0.5, 0.75)
_OFFSET = 0.1  # of a place's mean, so that noise near zero is not magnified
_HIGHEST = 1000  # times a place's mean
_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class PowerScale:
    """A Box-Cox scale of each place's values over their mean, on which places can share one model."""

    means: Array
    power: float

    def forward(self, values: Array) -> Array:
        """Places lie along the first axis."""
        ratios = np.clip(values / self._means_for(values), 0, _HIGHEST)
        return ((ratios + _OFFSET) ** self.power - 1) / self.power

    def back(self, scaled: Array) -> Array:
        ratios = np.maximum(self.power * scaled + 1, 0) ** (1 / self.power)
        return np.maximum(ratios - _OFFSET, 0) * self._means_for(scaled)

    def at(self, places: Array | slice) -> Self:
        return replace(self, means=self.means[places])

    def _means_for(self, values: Array) -> Array:
        return self.means.reshape(-1, *[1] * (values.ndim - 1))


@dataclass(frozen=True, eq=False)
class Settings:
    """`neighbours` has a row of places for each place, which `likeness` and `lead` weight in two means."""

    scale: PowerScale
    neighbours: Array
    likeness: Array
    lead: Array
    covariate_spreads: Array

    def alone(self) -> Self:
        """The same with nothing but each place's own past."""
        cut = {name: getattr(self, name)[:, :0] for name in ("neighbours", "likeness", "lead")}
        return replace(self, covariate_spreads=self.covariate_spreads[:0], **cut)


def choose_settings(earlier: PlaceSeries, is_allowed: Array | None = None) -> Settings:
    """`is_allowed` is places by places, and says which may serve as neighbours."""
    values = np.minimum(earlier.values, quantiles(earlier.values, 0.995)[:, None]).astype(np.float32)
    scale = _scale(values, earlier.pace)
    anomalies = np.nan_to_num(anomalies_of(scale.forward(values), earlier.pace))
    spreads = [np.sqrt(_mean(anomalies_of(values, earlier.pace) ** 2)) for values in earlier.covariates]
    # Dividing by infinity silences a variable that these data say nothing about.
    usable = np.where(np.array(spreads) > _TINY, spreads, np.inf).astype(np.float32)
    return Settings(scale, *_neighbours(anomalies, earlier.pace, is_allowed), usable)


def anomalies_of(values: Array, pace: Pace) -> Array:
    return values - usual_level(values, pace.per_day, USUAL_DAYS)


def _mean(values: Array, axis: int | None = None) -> Array:
    return np.nansum(values, axis) / np.maximum(np.sum(~np.isnan(values), axis), 1)


def _scale(values: Array, pace: Pace) -> PowerScale:
    """The power under which changes over a day are likeliest, taken as Laplace variables."""
    means = _mean(np.maximum(values, 0), axis=1)
    means = np.where(means > 0, means, np.median(means[means > 0]) if means.any() else 1).astype(np.float32)
    mean_log = _mean(np.log(np.maximum(values, 0) / means[:, None] + _OFFSET))

    def misfit(scale: PowerScale) -> float:
        changes = np.abs(change(scale.forward(values), pace.per_day))
        return np.log(_mean(changes) + _TINY) - (scale.power - 1) * mean_log

    return min((PowerScale(means, power) for power in _POWERS), key=misfit)


def _neighbours(anomalies: Array, pace: Pace, is_allowed: Array | None) -> tuple[Array, Array, Array]:
    """Half are the places most alike, and half those that lead most among the fairly alike."""
    places = len(anomalies)
    levels, changes = (
        part / (np.linalg.norm(part, axis=1, keepdims=True) + _TINY)
        for part in (anomalies, change(anomalies, pace.steps(3)))
    )
    likeness = levels @ levels.T
    lead = changes @ np.sum([lagged(changes, pace.steps(hours)) for hours in _LEAD_HOURS], axis=0).T
    lead = lead - lead.T
    is_open = ~np.eye(places, dtype=bool) & anomalies.any(1) & (True if is_allowed is None else is_allowed)
    alike = np.argsort(np.where(is_open, -likeness, np.inf), kind="stable")[:, : min(places - 1, _CANDIDATES)]
    nearest, rest = np.split(alike, [NEIGHBOURS // 2], axis=1)
    by_lead = np.argsort(np.take_along_axis(np.where(is_open, -lead, np.inf), rest, 1), kind="stable")
    neighbours = np.hstack([nearest, np.take_along_axis(rest, by_lead, 1)])[:, :NEIGHBOURS]
    weights = (
        np.take_along_axis(np.where(is_open, np.maximum(score, 0) ** power, 0), neighbours, 1)
        for score, power in ((likeness, 6), (lead, 2))
    )
    return neighbours, next(weights), next(weights)
