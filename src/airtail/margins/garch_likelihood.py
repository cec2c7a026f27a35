"""The GARCH likelihood with its exact gradient and Hessian, so that Newton's method needs few steps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from airtail.margins.garch import is_stationary, signed, variances
from airtail.margins.laws import log_likelihood, slopes
from airtail.numerics import Array
from airtail.numerics.elementary import log
from airtail.numerics.optimise import Maximum, maximise
from airtail.numerics.recursion import accumulate, carried_back

MOST_PERSISTENCE = 1 - 1e-6


@dataclass(frozen=True)
class GarchLikelihood:
    """A regression with GARCH errors. `target` and `regressors` (a row each) are zero where `unseen`.

    The natural parameters are the regression's, omega, the responses to a rise and to a fall, beta, and the
    law's shapes. The search replaces beta by its share of the largest value that keeps the variance
    stationary, so that the constraints form a box; and omega by its fourth root, so that steps slow near 0.
    """

    target: Array
    regressors: Array
    unseen: Array
    first_variance: float

    def natural(self, x: Array) -> tuple[Array, Array]:
        """The natural parameters at a point of the search, and their Jacobian."""
        beta = len(self.regressors) + 3
        room = MOST_PERSISTENCE - (x[beta - 2] + x[beta - 1]) / 2
        parameters, jacobian = x.copy(), np.eye(len(x))
        parameters[beta] *= room
        parameters[beta - 3], jacobian[beta - 3, beta - 3] = x[beta - 3] ** 4, 4 * x[beta - 3] ** 3
        jacobian[beta, beta - 2 : beta + 1] = -x[beta] / 2, -x[beta] / 2, room
        return parameters, jacobian

    def thinned(self, every: int, run: int = 200) -> GarchLikelihood:
        """One in `every` of the runs of days, end to end."""
        days = np.flatnonzero(np.arange(len(self.target)) // run % every == 0)
        return GarchLikelihood(
            self.target[days], self.regressors[:, days], self.unseen[days], self.first_variance
        )

    def climb(self, starts: Array, box: Array, tolerance: float) -> Maximum:
        highest = np.full(len(starts), -np.inf)

        def derivatives(rows: Array, points: Array) -> tuple[Array, Array, Array]:
            found = (self.at(x, to_beat=highest[row]) for row, x in zip(rows, points, strict=True))
            values, gradients, hessians = map(np.array, zip(*found, strict=True))
            highest[rows] = np.fmax(highest[rows], values + 0 * hessians.sum((1, 2)))  # as `maximise` judges
            return values, gradients, hessians

        return maximise(derivatives, starts, *box, tolerance=tolerance, radius=0.2)

    def at(self, x: Array, *, daily: bool = False, to_beat: float = np.nan) -> tuple[float, Array, Array]:
        """Log-likelihood, gradient and Hessian at a point of the search; if `daily`, each day's gradient.

        Stuck readings make many steps fail, so a point that is no better than `to_beat` gets no derivatives.
        """
        parameters, jacobian = self.natural(x)
        regressors, seen, means = self.regressors, self._seen, len(self.regressors)
        mean, inner, shape = slice(means), slice(means + 4), slice(means + 4, None)
        responses = parameters[means + 1 : means + 3]
        errors = self.target - parameters[mean] @ regressors
        parts = signed(errors)
        squares = parts * parts
        h, decay = variances(squares, self.unseen, parameters[means : means + 4], self.first_variance)
        precision = 1 / h[seen]
        root = np.sqrt(precision)
        z = errors[seen] * root
        value = log_likelihood(z, parameters[shape]) + log(precision).sum() / 2
        if not is_stationary(parameters[1:means]):
            value = -np.inf
        if value <= to_beat:
            return value, 0 * x, 0 * jacobian

        # How each variance responds to each parameter.
        reach = np.empty((means + 4, len(h)))
        reach[:, 0] = 0
        np.multiply(regressors[:, :-1], -2 * responses @ parts[:, :-1], out=reach[mean, 1:])
        squares[:, self._gaps] = h[self._gaps] / 2
        reach[means, 1:], reach[means + 1 : means + 3, 1:], reach[-1, 1:] = 1, squares[:, :-1], h[:-1]
        accumulate(decay, reach)

        # How each day's log density responds to its error and its variance.
        by_h, by_x, half = reach[:, seen], self._seen_regressors, -precision / 2
        law = slopes(z, parameters[shape])
        pull, bend = z * law.z + 1, z * law.zz + law.z
        slope_e, slope_h = law.z * root, np.zeros(len(h))
        slope_h[seen] = pull * half
        later = carried_back(decay, slope_h)

        # One triangle of the Hessian, with its diagonal blocks halved.
        part = np.zeros(jacobian.shape)
        part[inner, inner] = (by_h * ((z * bend / 2 + pull) * half * half)) @ by_h.T
        part[mean, inner] -= (by_x * (bend * half * root)) @ by_h.T
        direct = law.zz * half - later[seen] * np.where(z > 0, *responses)
        part[mean, mean] -= (by_x * direct) @ by_x.T
        part[means + 1 : means + 3, mean] -= 2 * (parts * later) @ regressors.T
        part[means + 1 : means + 3, inner] += reach[:, self._gaps] @ later[self._gaps] / 2
        part[means + 3, inner] += reach @ later
        part[shape, inner] = (law.zs * (z * half)) @ by_h.T
        part[shape, mean] -= (law.zs * root) @ by_x.T
        part[shape, shape] = law.ss / 2

        gradient = np.append(reach @ slope_h, law.s.sum(1))
        gradient[mean] -= by_x @ slope_e
        part = jacobian.T @ part @ jacobian
        part[means + 3, means + 1 : means + 3] -= gradient[means + 3] / 2
        part[means, means] += 6 * x[means] ** 2 * gradient[means]
        if daily:
            gradient = np.vstack([by_h * slope_h[seen], law.s])
            gradient[mean] -= by_x * slope_e
        return value, jacobian.T @ gradient, part + part.T

    @cached_property
    def _gaps(self) -> Array:
        return np.flatnonzero(self.unseen)

    @cached_property
    def _seen(self) -> Array | slice:
        """A slice where that is possible, since it spares a copy."""
        count = len(self._gaps)
        return slice(count, None) if self.unseen[:count].all() else np.flatnonzero(~self.unseen)

    @cached_property
    def _seen_regressors(self) -> Array:
        return self.regressors[:, self._seen]
