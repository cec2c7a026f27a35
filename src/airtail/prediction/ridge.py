"""Ridge regression from running sums, so that a refit costs only the new rows and one solve."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from airtail.numerics import Array

_LEAST_VARIANCE = 1e-4
_STIFFER = 50


@dataclass(eq=False)
class RunningRidge:
    """Leading axes are separate regressions. The first predictor is the constant, or zero to skip the row.

    `penalty` is in rows of standardised predictors. At an update, the past keeps `memory` of its weight.
    Each response takes its share `stiffening` of the coefficients from a fit with a far heavier penalty.
    """

    penalty: float
    memory: float
    stiffening: Array | None = None
    gram: Array | float = 0.0
    moments: Array | float = 0.0

    def updated(self, parts: Iterable[tuple[Array, Array]]) -> Array:
        """The coefficients, once these predictors and responses are added."""
        self.gram, self.moments = self.memory * self.gram, self.memory * self.moments
        for predictors, responses in parts:
            self.gram += (predictors.mT @ predictors).astype(float)
            self.moments += (predictors.mT @ responses).astype(float)
        gram = np.asarray(self.gram)
        rows = np.maximum(gram[..., :1, 0], 1)
        variances = np.diagonal(gram, axis1=-2, axis2=-1) / rows - (gram[..., 0, :] / rows) ** 2
        penalties = self.penalty * np.maximum(variances, _LEAST_VARIANCE)
        diagonal = penalties[..., None] * np.eye(gram.shape[-1])
        coefficients = np.linalg.solve(gram + diagonal, self.moments)
        if self.stiffening is not None:
            stiff = np.linalg.solve(gram + _STIFFER * diagonal, self.moments)
            coefficients += self.stiffening * (stiff - coefficients)
        return coefficients.astype(np.float32)
