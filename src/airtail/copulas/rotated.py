"""Evaluate a family's formulae at checked parameters, in any rotation and without losing digits."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from airtail.copulas.family import Family
from airtail.copulas.probability import EDGE, LOG_EDGE, Probability, rotate
from airtail.errors import AirtailError
from airtail.numerics import Array
from airtail.numerics.elementary import exp
from airtail.numerics.logs import log1mexp
from airtail.numerics.quadrature import integrate

ROTATIONS = (0, 90, 180, 270)
_BLOCK = 32_768  # points at a time, so that a formula's temporaries stay in the cache
_CANCELLED = 1e-8  # a probability this small has lost half its digits if it came from a subtraction


def checked_rotation(rotation: int) -> int:
    if rotation not in ROTATIONS:
        raise AirtailError(f"rotation must be 0, 90, 180 or 270; got {rotation!r}.")
    return int(rotation)


@dataclass(frozen=True)
class RotatedFamily(Family):
    """The machinery behind `Copula`, which adds the public methods and their documentation."""

    rotation: int = field(default=0, kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "rotation", checked_rotation(self.rotation))
        for parameter in self.PARAMETERS:
            object.__setattr__(
                self, parameter.name, parameter.checked(getattr(self, parameter.name), self.family)
            )

    @property
    def family(self) -> str:
        """The family's name in lower case, as `fit` takes it."""
        return type(self).__name__.lower()

    @property
    def parameters(self) -> dict[str, Any]:
        """The parameters by name, without the rotation."""
        return {parameter.name: getattr(self, parameter.name) for parameter in self.PARAMETERS}

    @property
    def _values(self) -> tuple[Any, ...]:
        return tuple(self.parameters.values())

    @property
    def _transposed(self) -> Any:
        family, values = self.transpose(*self._values)
        return family(*values, rotation=-self.rotation % 360)

    def _tail(self, upper: bool) -> Any:
        values = self._values
        if self.rotation % 180 and values:
            if not self.SIGNED:
                return float_or_array(0 * sum(values))
            values = (-values[0], *values[1:])
        with np.errstate(all="ignore"):
            tails = type(self).tails(*map(np.asarray, values))
        return float_or_array(tails[upper != (self.rotation == 180)] + 0 * sum(values))

    def _at(self, function: Callable[[Self, Array, Array], Array], u: ArrayLike, v: ArrayLike) -> Any:
        """Check and broadcast the arguments, and apply the function a block at a time."""
        varying = {name: value for name, value in self.parameters.items() if np.ndim(value)}
        arrays = np.broadcast_arrays(_probabilities(u), _probabilities(v), *varying.values())
        u, v, *values = (array.reshape(-1) for array in arrays)
        result = np.empty(u.size)
        with np.errstate(all="ignore"):
            for start in range(0, u.size, _BLOCK):
                block = slice(start, start + _BLOCK)
                changes: dict[str, Any] = {
                    name: value[block] for name, value in zip(varying, values, strict=True)
                }
                result[block] = function(replace(self, **changes) if changes else self, u[block], v[block])
        return float_or_array(result.reshape(arrays[0].shape))

    def _logpdf(self, u: Array, v: Array) -> Array:
        return type(self).log_density(
            *rotate(Probability.of(u), Probability.of(v), self.rotation), *self._values
        )

    def _log_along_v(self, formula: str, u: Probability, v: Probability) -> Array:
        """The log conditional or its inverse, which rotate alike."""
        family, values = self.transpose(*self._values) if self.rotation % 180 else (type(self), self._values)
        given = u.flipped if self.rotation in (90, 180) else u
        if self.rotation < 180:
            return getattr(family, formula)(given, v, *values)
        return log1mexp(getattr(family, formula)(given, v.flipped, *values))

    def _along_v(self, formula: str, u: Array, v: Array) -> Array:
        result = exp(self._log_along_v(formula, Probability.of(u), Probability.of(v))).clip(0, 1)
        np.copyto(result, v, where=(v == 0) | (v == 1))
        return result

    def _cdf(self, u: Probability, v: Probability) -> Array:
        unrotated = type(self).distribution(*rotate(u, v, self.rotation), *self._values)
        if self.rotation == 0 and not self.SUBTRACTS:
            return unrotated
        if self.rotation % 180:
            result = (v.p if self.rotation == 90 else u.p) - unrotated
        else:
            result = unrotated + (u.p - v.q) if self.rotation else unrotated
        lost = (
            (result < _CANCELLED) & (np.minimum(u.log, v.log) > LOG_EDGE) & (np.maximum(u.log, v.log) < -EDGE)
        )
        if lost.any():
            along_u = u.log <= v.log
            result[lost & along_u] = self._integrated_cdf(u, v, lost & along_u)
            result[lost & ~along_u] = self._transposed._integrated_cdf(v, u, lost & ~along_u)
        return result

    def _integrated_cdf(self, u: Probability, v: Probability, where: Array) -> Array:
        """C(u, v) as the integral of the conditional from 0 to u, in which nothing cancels."""
        chosen = np.flatnonzero(where)[:, None]

        def conditional(rows: Array, log_share: Array) -> Array:
            at = chosen[rows]
            copula = replace(self, **{name: x[at] for name, x in self.parameters.items() if np.ndim(x)})
            given = Probability(np.maximum(u.log[at] + log_share, LOG_EDGE))
            return exp(copula._log_along_v("log_conditional", given, v[at]))

        return u.p[where] * integrate(conditional, chosen.size) if chosen.size else np.empty(0)


def _probabilities(values: ArrayLike) -> Array:
    array = np.asarray(values, float)
    if (
        array.size
        and not 0 <= array.min() <= array.max() <= 1
        and (outside := (array < 0) | (array > 1)).any()
    ):
        raise AirtailError(f"A copula takes probabilities from 0 to 1; got {array[outside][0]}.")
    return array


def float_or_array(value: Any) -> Any:
    return value if np.ndim(value) else float(value)
