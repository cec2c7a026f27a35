"""Forecast distributions for many places, issue times and targets."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from airtail.numerics import Array
from airtail.prediction.series import DAILY_MAX, DAILY_MEAN, WITHIN, Target
from airtail.prediction.settings import PowerScale
from airtail.prediction.shapes import chance_above, error_deciles


@dataclass(frozen=True, eq=False)
class Forecasts:
    """`centre` and `spread` are places by issue times by targets, on the power scale, or NaN if not issued.

    `shapes` are fits by targets by levels by grid points. `fit` says which served each issue time.
    """

    targets: tuple[Target, ...]
    scale: PowerScale
    centre: Array
    spread: Array
    shapes: Array
    fit: Array

    def during(self, rows: slice | Array) -> Self:
        used, fit = np.unique(self.fit[rows], return_inverse=True)
        centre, spread = self.centre[:, rows], self.spread[:, rows]
        return replace(self, centre=centre, spread=spread, shapes=self.shapes[used], fit=fit)

    def at(self, places: Array | slice) -> Self:
        return replace(
            self, scale=self.scale.at(places), centre=self.centre[places], spread=self.spread[places]
        )

    def of(self, *targets: Target) -> Self:
        kept = [self.targets.index(target) for target in targets]
        centre, spread = self.centre[..., kept], self.spread[..., kept]
        return replace(self, targets=targets, centre=centre, spread=spread, shapes=self.shapes[:, kept])

    def deciles(self) -> Array:
        """In the unit of the readings, along a new last axis."""
        errors = error_deciles(self.shapes, self._which, self.centre)
        return self.scale.back(self.centre[..., None] + self.spread[..., None] * errors)

    def errors(self, values: Array) -> Array:
        """The standardised errors that these values would be. Places lie along their first axis."""
        return (self.scale.forward(values) - self.centre) / self.spread

    @property
    def _which(self) -> Array:
        return self.fit[:, None] * len(self.targets) + np.arange(len(self.targets))

    def chances(self, levels: Array) -> Array:
        """The chance of passing each place's level. No event is less likely than one that implies it."""
        errors = self.errors(levels.astype(np.float32)[:, None, None])
        chances = chance_above(self.shapes, self._which, self.centre, errors)
        for k, target in enumerate(self.targets):
            if target.kind in (WITHIN, DAILY_MAX):
                implying = [j for j, other in enumerate(self.targets) if _implies(other, target)]
                chances[..., k] = chances[..., implying].max(-1)
        return chances


def _implies(event: Target, wider: Target) -> bool:
    if wider.kind == DAILY_MAX:
        return event.kind in (DAILY_MEAN, DAILY_MAX)
    return event.steps <= wider.steps
