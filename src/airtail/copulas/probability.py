"""Probabilities held as logarithms, which are accurate near both 0 and 1."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from airtail.numerics import Array, normal, student
from airtail.numerics.elementary import exp, expm1, log
from airtail.numerics.logs import log1mexp

#: How near to 0 and 1 the formulae are evaluated.
EDGE = 1e-100
LOG_EDGE = float(np.log(EDGE))


class Probability:
    """Probabilities p, with the transforms that the families need, each worked out once."""

    def __init__(self, log_p: Array) -> None:
        self.log = log_p
        self._last_student: tuple[float, Array] | None = None

    @classmethod
    def of(cls, p: ArrayLike) -> Self:
        p = np.asarray(p, float).clip(EDGE, 1)
        probability = cls(log(p).clip(LOG_EDGE, -EDGE))
        probability.p = p
        return probability

    def __getitem__(self, index: Any) -> Probability:
        return Probability(self.log[index])

    @cached_property
    def p(self) -> Array:
        return exp(self.log)

    @cached_property
    def q(self) -> Array:
        """1 - p"""
        return -expm1(self.log)

    @cached_property
    def log_q(self) -> Array:
        return log1mexp(self.log)

    @cached_property
    def flipped(self) -> Probability:
        """The probabilities 1 - p."""
        other = Probability(self.log_q)
        other.log_q = self.log
        return other

    @cached_property
    def loglog(self) -> Array:
        """log(-log(p))"""
        return log(-self.log)

    @cached_property
    def normal(self) -> Array:
        """The standard normal quantile."""
        return normal.quantile(self.loglog)

    def student(self, df: Any) -> Array:
        """Student's quantile. A time-varying fit asks again and again at one df."""
        if not isinstance(df, float):
            return student.quantile(self.normal, df)
        if not self._last_student or self._last_student[0] != df:
            self._last_student = df, student.quantile(self.normal, df)
        return self._last_student[1]


def rotate(u: Any, v: Any, rotation: int) -> tuple[Any, Any]:
    """Where the unrotated density equals the rotated one at (u, v). Takes anything that has `flipped`."""
    for _ in range(rotation // 90):
        u, v = v, u.flipped
    return u, v
