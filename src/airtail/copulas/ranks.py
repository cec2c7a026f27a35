"""From raw values to the probabilities that they stand for."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from airtail.errors import AirtailError
from airtail.numerics import Array

Ties = Literal["interval", "average"]


@dataclass(frozen=True, eq=False)
class Ranks:
    """For each observation, the interval of probability that it stands for, as `rank` returns it.

    Attributes
    ----------
    low, high
        The ends of each interval. They are equal for a value that is neither tied nor censored.
    """

    low: Array
    high: Array

    def __len__(self) -> int:
        return len(self.low)

    def __getitem__(self, index: Any) -> Ranks:
        return Ranks(self.low[index], self.high[index])

    @property
    def middle(self) -> Array:
        """The middle of each interval."""
        return (self.low + self.high) / 2

    @property
    def flipped(self) -> Ranks:
        """The ranks of the variable with its sign changed."""
        return Ranks(1 - self.high, 1 - self.low)


def rank(x: ArrayLike, ties: Ties = "interval", censored: ArrayLike | None = None) -> Ranks:
    """Rank a sample. A value that is not tied becomes the point rank / (n + 1).

    Parameters
    ----------
    x
        The values, none of them missing.
    ties
        With "interval", a tied value stands for the whole jump that the empirical CDF makes there. With
        "average", it becomes the point at its average rank.
    censored
        Marks values that are only lower bounds. Each stands for all probabilities from its own upwards, and
        the CDF becomes Kaplan and Meier's.

    Returns
    -------
    Ranks
        In the order of x.

    Raises
    ------
    AirtailError
        If `ties` is neither of the two.

    References
    ----------
    Kaplan and Meier (1958), *Journal of the American Statistical Association* 53(282), 457-481.

    Examples
    --------
    >>> ranks = rank([1, 1, 2, 5])
    >>> ranks.low, ranks.high
    (array([0. , 0. , 0.6, 0.8]), array([0.5, 0.5, 0.6, 0.8]))
    """
    if ties not in ("interval", "average"):
        raise AirtailError(f"ties must be 'interval' or 'average'; got {ties!r}.")
    _, group, counts = np.unique(np.asarray(x, float), return_inverse=True, return_counts=True)
    n = group.size
    before = np.cumsum(counts) - counts
    if censored is None or not np.any(censored):
        point = (before + (counts + 1) / 2) / (n + 1)
        if ties == "average" or counts.size == n:
            return Ranks(point[group], point[group])
        tied = counts > 1
        return Ranks(
            np.where(tied, before / n, point)[group], np.where(tied, (before + counts) / n, point)[group]
        )
    bounded = np.asarray(censored, bool)
    exact = np.bincount(group, ~bounded)
    # A lower bound at x says "at least x", so it is not known to have been at risk of ending there.
    at_risk = n - before - (counts - exact)
    above = 1 - np.cumprod(1 - exact / np.maximum(at_risk, 1))
    below = np.concatenate([[0], above[:-1]])
    point = below + (above - below) * (1 - above / (1 + above - below))
    if ties == "average":
        point = np.where(exact > 1, (below + above) / 2, point)
    tied = (exact > 1) & (ties == "interval")
    low, high = np.where(tied, below, point)[group], np.where(tied, above, point)[group]
    return Ranks(np.where(bounded, np.minimum(below[group], n / (n + 1)), low), np.where(bounded, 1, high))


def kendall_tau(x: ArrayLike, y: ArrayLike) -> float:
    """Kendall's tau-b, which allows for ties. Importing SciPy's takes longer than a whole fit.

    Parameters
    ----------
    x, y
        Equally long samples, with no value missing.

    Returns
    -------
    float
        From -1 to 1, or NaN if a variable is constant.

    References
    ----------
    Kendall (1945), *Biometrika* 33(3), 239-251.

    Examples
    --------
    >>> round(kendall_tau([1, 1, 1, 2, 5], [101, 105, 110, 230, 700]), 5)
    0.83666
    """
    (_, x, x_counts), (_, y, y_counts) = (
        np.unique(values, return_inverse=True, return_counts=True) for values in (x, y)
    )
    both, counts = np.unique(x * y_counts.size + y, return_counts=True)
    pairs, x_ties, y_ties, ties = (
        float(np.sum(n * (n - 1)) / 2) for n in (x.size, x_counts, y_counts, counts)
    )
    if pairs in (x_ties, y_ties):
        return np.nan
    discordant = _inversions((both % y_counts.size).repeat(counts))
    return (pairs - x_ties - y_ties + ties - 2 * discordant) / ((pairs - x_ties) * (pairs - y_ties)) ** 0.5


def _inversions(values: Array) -> int:
    """How many pairs are out of order. Each is counted at the highest bit in which its two values differ."""
    total = 0
    for bit in reversed(range(int(values.max()).bit_length())):
        head = values >> bit
        ones = head & 1
        before = ones.cumsum() - ones
        # Values that agree above this bit lie together, in their original order.
        starts = np.append(True, head[1:] ^ head[:-1] > 1)
        total += int((before - np.maximum.accumulate(before * starts)) @ (1 - ones))
        values = values[np.argsort(ones.astype(bool), kind="stable")]
    return total
