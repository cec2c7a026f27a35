"""The public interface of every copula, documented once for all families."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.optimize import brentq

from airtail.copulas.likelihood import RankLikelihood
from airtail.copulas.probability import Probability
from airtail.copulas.ranks import Ranks
from airtail.copulas.rotated import RotatedFamily, float_or_array
from airtail.errors import AirtailError
from airtail.numerics import Array, Seed
from airtail.numerics.elementary import exp


@dataclass(frozen=True)
class Copula(RotatedFamily):
    """A copula of two variables, at given parameters.

    Rotated by 90, 180 and 270 degrees, the density c(u, v) becomes c(v, 1-u), c(1-u, 1-v) and c(1-v, u),
    as in VineCopula and vinecopulib. Arguments and parameters broadcast against each other.

    Parameters
    ----------
    rotation
        0, 90, 180 or 270 degrees.

    References
    ----------
    Joe (1997), *Multivariate Models and Dependence Concepts*.

    Examples
    --------
    >>> from airtail import copulas
    >>> clayton = copulas.Clayton(theta=2, rotation=180)
    >>> round(clayton.cdf(0.3, 0.6), 6), clayton.tau, round(clayton.upper_tail, 4)
    (0.27035, 0.5, 0.7071)
    >>> clayton.sample(1000, rng=0).shape
    (1000, 2)
    """

    @property
    def tau(self) -> Any:
        """Kendall's tau."""
        with np.errstate(all="ignore"):
            return float_or_array(type(self).kendall(*self._values) * (-1 if self.rotation % 180 else 1))

    @property
    def lower_tail(self) -> Any:
        """The limit of P(V <= t | U <= t) as t falls to 0."""
        return self._tail(upper=False)

    @property
    def upper_tail(self) -> Any:
        """The limit of P(V > t | U > t) as t rises to 1."""
        return self._tail(upper=True)

    @property
    def transposed(self) -> Copula:
        """The copula of (V, U)."""
        return self._transposed

    @classmethod
    def from_tau(cls, tau: float, rotation: int | None = None) -> Self:
        """The member of a one-parameter family with this tau, rotated by 90 degrees if it must be.

        Parameters
        ----------
        tau
            Kendall's tau, between -1 and 1.
        rotation
            By default 0, or 90 where tau is negative and the family has only positive dependence.

        Returns
        -------
        Copula
            The member of this family.

        Raises
        ------
        AirtailError
            If the family has another number of parameters, or no member with this tau in this rotation.
        """
        if len(cls.PARAMETERS) != 1:
            raise AirtailError(f"Tau alone settles one parameter; {cls.__name__} has {len(cls.PARAMETERS)}.")
        if rotation is None:
            rotation = 90 if tau < 0 and not cls.SIGNED else 0
        unrotated = -tau if rotation % 180 else tau
        if not abs(tau) < 0.99999 or (unrotated < 0 and not cls.SIGNED):
            raise AirtailError(f"No {cls.__name__} copula rotated by {rotation} degrees has a tau of {tau}.")
        low, high = np.clip(cls.PARAMETERS[0].limits, -1e7, 1e7)
        with np.errstate(all="ignore"):
            root = brentq(lambda x: cls.kendall(x) - unrotated, low, high, xtol=1e-16, maxiter=500)
        return cls(root, rotation=rotation)  # type: ignore[misc]

    def logpdf(self, u: ArrayLike, v: ArrayLike) -> Any:
        """The log of the density.

        Parameters
        ----------
        u, v
            Probabilities from 0 to 1.

        Returns
        -------
        float or numpy.ndarray
            In the shape to which the arguments and parameters broadcast.

        Raises
        ------
        AirtailError
            If a probability lies outside 0 to 1.
        """
        return self._at(Copula._logpdf, u, v)

    def pdf(self, u: ArrayLike, v: ArrayLike) -> Any:
        """The density.

        Parameters
        ----------
        u, v
            Probabilities from 0 to 1.

        Returns
        -------
        float or numpy.ndarray
            In the shape to which the arguments and parameters broadcast.

        Raises
        ------
        AirtailError
            If a probability lies outside 0 to 1.
        """
        return self._at(lambda copula, u, v: exp(copula._logpdf(u, v)), u, v)

    def cdf(self, u: ArrayLike, v: ArrayLike) -> Any:
        """The distribution function, P(U <= u, V <= v).

        Parameters
        ----------
        u, v
            Probabilities from 0 to 1.

        Returns
        -------
        float or numpy.ndarray
            In the shape to which the arguments and parameters broadcast.

        Raises
        ------
        AirtailError
            If a probability lies outside 0 to 1.
        """
        return self._at(
            lambda copula, u, v: _feasible(copula._cdf(Probability.of(u), Probability.of(v)), u, v), u, v
        )

    def survival(self, u: ArrayLike, v: ArrayLike) -> Any:
        """P(U > u, V > v), accurate even where it is tiny.

        Parameters
        ----------
        u, v
            Probabilities from 0 to 1.

        Returns
        -------
        float or numpy.ndarray
            In the shape to which the arguments and parameters broadcast.

        Raises
        ------
        AirtailError
            If a probability lies outside 0 to 1.
        """
        return opposite(self).cdf(1 - np.asarray(u), 1 - np.asarray(v))

    def cdf_given_u(self, u: ArrayLike, v: ArrayLike) -> Any:
        """P(V <= v | U = u), the derivative of the CDF in u.

        Parameters
        ----------
        u, v
            Probabilities from 0 to 1.

        Returns
        -------
        float or numpy.ndarray
            In the shape to which the arguments and parameters broadcast.

        Raises
        ------
        AirtailError
            If a probability lies outside 0 to 1.
        """
        return self._at(lambda copula, u, v: copula._along_v("log_conditional", u, v), u, v)

    def cdf_given_v(self, u: ArrayLike, v: ArrayLike) -> Any:
        """P(U <= u | V = v), the derivative of the CDF in v.

        Parameters
        ----------
        u, v
            Probabilities from 0 to 1.

        Returns
        -------
        float or numpy.ndarray
            In the shape to which the arguments and parameters broadcast.

        Raises
        ------
        AirtailError
            If a probability lies outside 0 to 1.
        """
        return self.transposed.cdf_given_u(v, u)

    def ppf_given_u(self, u: ArrayLike, p: ArrayLike) -> Any:
        """The v at which `cdf_given_u(u, v)` is p."""
        return self._at(lambda copula, u, p: copula._along_v("log_quantile", u, p), u, p)

    def ppf_given_v(self, p: ArrayLike, v: ArrayLike) -> Any:
        """The u at which `cdf_given_v(u, v)` is p."""
        return self.transposed.ppf_given_u(v, p)

    def sample(self, n: int, rng: Seed = None) -> Array:
        """Draw pairs at random.

        Parameters
        ----------
        n
            How many.
        rng
            A seed or a NumPy generator.

        Returns
        -------
        numpy.ndarray
            n rows (u, v).
        """
        draws = np.random.default_rng(rng).random((2, n))
        draws[1] = self.ppf_given_u(*draws)
        return draws.T

    def log_likelihood(self, x: Ranks, y: Ranks) -> Array:
        """Each observation's log-likelihood relative to independence: the log of its mean density.

        Parameters
        ----------
        x, y
            The ranks of the two variables, from `rank`.

        Returns
        -------
        numpy.ndarray
            One value for each observation.
        """
        with np.errstate(all="ignore"):
            cases, values = ((0, self.rotation),), np.array([self._values])
            return RankLikelihood((x, y)).pointwise(type(self), cases, values)[0]

    def to_dict(self) -> dict[str, Any]:
        """What `copulas.from_dict` needs to make this copula again."""
        return {"family": self.family, "rotation": self.rotation, **self.parameters}


def opposite(copula: Copula) -> Copula:
    """The copula of (1 - U, 1 - V), whose small probabilities are this one's upper tail."""
    return replace(copula, rotation=(copula.rotation + 180) % 360)


def _feasible(cdf: Array, u: Array, v: Array) -> Array:
    """Hold a CDF within the Frechet bounds, which makes it exact on the edges of the square."""
    most = np.minimum(u, v)
    return np.minimum(np.maximum(cdf, (most - (1 - np.maximum(u, v))).clip(0, 1)), most)
