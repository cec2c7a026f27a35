"""The search for the order and the coefficients of an AR-GJR-GARCH model."""

from dataclasses import dataclass

import numpy as np

from airtail.errors import TooLittleData
from airtail.margins.garch import Garch, is_stationary, lagged, signed, variances
from airtail.margins.garch_likelihood import MOST_PERSISTENCE, GarchLikelihood
from airtail.margins.laws import SHAPES, ErrorLaw
from airtail.numerics import Array
from airtail.numerics.elementary import log

FEWEST_VALUES = 50
BIC_ORDER = 7
#: Starts, as (response, beta), from a short memory to a long one.
_STARTS = np.array([(0.15, 0.15), (0.15, 0.7), (0.07, 0.9), (0.015, 0.98)])
#: With less gain than this over a constant variance, several maxima are common, so every start is tried.
_CLEAR_GAIN = 25.0
#: A series several times this long is first fitted on a part of itself.
_PILOT = 8000


@dataclass(frozen=True)
class GarchSearch:
    """The problem in standard units: the series has mean 0, and its least-squares errors variance 1."""

    likelihood: GarchLikelihood
    centre: float
    scale: float
    least_squares: Array
    shapes: int

    @classmethod
    def of(cls, y: Array, order: int, shapes: int) -> GarchSearch:
        centred, centre = _centred(y, order)
        target, regressors, unseen = _regression(centred, order)
        coefficients = _least_squares(target, regressors)
        errors = (target - coefficients @ regressors)[~unseen]
        scale = float(np.sqrt(errors @ errors / len(errors)))
        if scale <= 1e-7 * np.abs(target).max():
            raise TooLittleData("Each value follows from the earlier ones, so there is no variance to model.")
        regressors[1:] /= scale
        coefficients[0] /= scale
        weights = 0.94 ** np.arange(min(75, len(errors)))
        first = max(np.average((errors[: len(weights)] / scale) ** 2, weights=weights), 1e-6)
        return cls(
            GarchLikelihood(target / scale, regressors, unseen, first), centre, scale, coefficients, shapes
        )

    @property
    def box(self) -> Array:
        order, response = len(self.least_squares) - 1, (0, MOST_PERSISTENCE)
        phi = [(-MOST_PERSISTENCE, MOST_PERSISTENCE) if order == 1 else (-np.inf, np.inf)] * order
        shapes = [(1 / 500, 1 / 2.05), (-0.98, 0.98)][: self.shapes]
        return np.array([(-np.inf, np.inf), *phi, (0.01, 3.2), response, response, (0, 1), *shapes]).T

    def run(self, *, rough: bool = False) -> tuple[Array, bool]:
        starts, gains = self._starts()
        if rough or gains.max() > _CLEAR_GAIN:
            starts = starts[gains >= gains.max() - (0 if rough else 2)]
        if len(starts) == 1 and (every := len(self.likelihood.target) // _PILOT) >= 4:
            pilot = self.likelihood.thinned(every)
            starts = pilot.climb(starts, self.box, 0.1).x
        peaks = self.likelihood.climb(starts, self.box, 0.1 if rough else 1e-4)
        best = peaks.value.argmax()
        return peaks.x[best], bool(peaks.converged[best])

    def model(self, point: Array) -> Garch:
        parameters, means = self.likelihood.natural(point)[0].tolist(), len(self.least_squares)
        (mu, *phi), (omega, rise, fall, beta, *shapes) = parameters[:means], parameters[means:]
        return Garch(
            mu=self.scale * mu + self.centre * (1 - sum(phi)),
            phi=tuple(phi),
            omega=omega * self.scale**2,
            alpha=rise,
            gamma=fall - rise,
            beta=beta,
            first_variance=float(self.likelihood.first_variance * self.scale**2),
            law=ErrorLaw(1 / shapes[0], *shapes[1:]) if shapes else ErrorLaw(),
        )

    def _starts(self) -> tuple[Array, Array]:
        """Points to start from, and each one's gain over a constant variance, under Laplace errors."""
        data, seen = self.likelihood, ~self.likelihood.unseen
        errors = data.target - self.least_squares @ data.regressors
        squares, sizes = signed(errors) ** 2, np.abs(errors)
        starts, gains = [], []
        for response, beta in _STARTS:
            omega = 1 - response - beta
            h, _ = variances(
                squares, data.unseen, np.array([omega, response, response, beta]), data.first_variance
            )
            gains.append(seen.sum() * np.log(sizes.sum() / (sizes @ (1 / np.sqrt(h)))) - log(h) @ seen / 2)
            share = beta / (MOST_PERSISTENCE - response)
            starts.append(
                [*self.least_squares, omega**0.25, response, response, share, *(0.15, 0)[: self.shapes]]
            )
        return np.array(starts), np.array(gains)


def _centred(y: Array, order: int) -> tuple[Array, float]:
    values, needed = y[~np.isnan(y)], FEWEST_VALUES + 5 * order
    if len(values) < needed:
        raise TooLittleData(
            f"This GARCH model needs {needed} values; got {len(values)}. Use a longer record."
        )
    if values.min() == values.max():
        raise TooLittleData(f"Every value is {values[0]:g}, so there is no variance to model.")
    return y - values.mean(), float(values.mean())


def _consecutive(y: Array) -> Array:
    return np.append(False, ~np.isnan(y[1:] + y[:-1]))


def _regression(centred: Array, order: int) -> tuple[Array, Array, Array]:
    """Target, regressors and unseen days. Gaps are crossed by the forecasts of a first, rough fit."""

    def crossing(phi: Array) -> tuple[Array, Array, Array]:
        lags, widening = lagged(centred, 0.0, phi)
        rows = np.vstack([centred, np.ones(len(centred)), lags]) / widening
        unseen = np.isnan(rows[0])
        rows[:, unseen] = 0
        return rows[0], rows[1:], unseen

    target, regressors, unseen = crossing(np.zeros(order))
    if not order or not np.isnan(centred).any():
        return target, regressors, unseen
    whole = _consecutive(centred)
    if whole.sum() < FEWEST_VALUES:
        raise TooLittleData(
            f"An autoregression needs {FEWEST_VALUES} values that directly follow another; got "
            f"{whole.sum()}. Set ar to 0."
        )
    return crossing(_least_squares(target * whole, regressors * whole)[1:])


def _least_squares(target: Array, regressors: Array) -> Array:
    """Intercept and autoregressive coefficients, shrunk if need be until they are stationary."""
    gram = regressors @ regressors.T
    sizes = np.sqrt(gram.diagonal()) + 1e-300
    coefficients = np.linalg.lstsq(gram / sizes / sizes[:, None], regressors @ target / sizes)[0] / sizes
    while not is_stationary(coefficients[1:]):
        coefficients[1:] *= 0.99 ** np.arange(1, len(coefficients))
    return coefficients


def order_by_bic(y: Array) -> int:
    """Compare the orders on the same days, by least squares weighted with a GARCH variance.

    The weights keep volatile spells from passing for longer memory.
    """
    if _consecutive(y).sum() < FEWEST_VALUES + 5 * BIC_ORDER:
        return int(_consecutive(y).sum() >= FEWEST_VALUES + 5)
    search = GarchSearch.of(y, BIC_ORDER, SHAPES["t"])
    data, point = search.likelihood, search.run(rough=True)[0]
    errors = data.target - point[: BIC_ORDER + 1] @ data.regressors
    coefficients = data.natural(point)[0][BIC_ORDER + 1 : BIC_ORDER + 5]
    h, _ = variances(signed(errors) ** 2, data.unseen, coefficients, data.first_variance)
    triangle = np.linalg.qr((np.vstack([data.regressors, data.target]) / np.sqrt(h)).T).R
    squares = np.cumsum(triangle[::-1, -1] ** 2)[-2::-1]
    count = (~data.unseen).sum()
    return int(np.argmin(count * np.log(squares) + np.arange(BIC_ORDER + 1) * np.log(count)))
