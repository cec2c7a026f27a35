"""How a family declares its parameters: the mathematical domain, and apart from it the search range."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from airtail.errors import AirtailError


class ChangeOfVariable(NamedTuple):
    """A change of variable under which the log-likelihood is close to quadratic."""

    forward: Callable[[Any], Any]
    back: Callable[[Any], Any]


LOG = ChangeOfVariable(np.log, np.exp)
LOG1P = ChangeOfVariable(np.log1p, np.expm1)
FISHER = ChangeOfVariable(np.arctanh, np.tanh)


def padded_logit(below: float, above: float) -> ChangeOfVariable:
    """A logit that reaches 0 and 1: the smaller a pad, the more that end is stretched."""
    return ChangeOfVariable(
        lambda p: np.log((p + below) / (1 + above - p)),
        lambda x: np.clip((1 + above + below) / (1 + np.exp(-x)) - below, 0, 1),
    )


@dataclass(frozen=True)
class Parameter:
    """`domain` is an interval as written in mathematics; `vinecopula` is that R package's search range."""

    name: str
    domain: str
    search: tuple[float, float]
    vinecopula: tuple[float, float]
    scale: ChangeOfVariable

    @cached_property
    def limits(self) -> tuple[float, float]:
        low, high = self.domain[1:-1].split(",")
        return float(low), float(high)

    def allows(self, value: Any) -> bool:
        low, high = self.limits
        above = value >= low if self.domain[0] == "[" else value > low
        below = value <= high if self.domain[-1] == "]" else value < high
        return bool(np.all(above & below))

    def checked(self, value: Any, family: str) -> Any:
        """The value as a float or an array of floats, if it lies in the domain."""
        if isinstance(value, float) and self.limits[0] < value < self.limits[1]:  # as in every refit
            return float(value)
        try:
            number = np.asarray(value, float)
        except TypeError, ValueError:
            number = np.array(np.nan)
        if not self.allows(number):
            raise AirtailError(f"The {family} copula's {self.name} must lie in {self.domain}; got {value!r}.")
        return number if number.ndim else float(number)
