"""Weighted points that stand for the joint distribution of an episode's duration, severity and intensity.

The vine gives intensity, duration and fill, and so a severity. Only its rank is kept, since severity has a
margin of its own. Each variable is held as a rarity: the probability of a larger value.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from airtail.copulas.vine import Vine
from airtail.episodes.query import VARIABLES
from airtail.episodes.sample import Sample
from airtail.margins.spliced import SplicedMargin
from airtail.numerics import Array
from airtail.numerics.compiled import compiled

VINE_VARIABLES = ("intensity", "duration", "fill")
FINE_POINTS, COARSE_POINTS, _POINTS_FOR_KENDALL = 16384, 512, 2048
_STRETCH = 3  # a share s of the points lies in the top s ** 3 of intensity, and likewise of duration
TINY = 1e-12


@dataclass(frozen=True, eq=False)
class Cloud:
    """`rarities` is variables by rows by points, with a row for each vine. `severity` is the vine's own."""

    rarities: Array
    weights: Array
    severity: Array
    _kendall: dict[frozenset[str], tuple[Array, Array]] = field(default_factory=dict)

    @classmethod
    def of(
        cls, vine: Vine, sample: Sample, margins: Mapping[str, SplicedMargin], count: int, rows: int = 1
    ) -> Cloud:
        """Halton's evenly spread sequence, crowded into the upper tails. Its first points are even too."""
        even = np.array([_radical_inverse(count, base) for base in (2, 3, 5)])
        weights = (even[0] * even[1]) ** (_STRETCH - 1)
        weights /= weights.sum()
        uniforms = np.vstack([1 - even[:2] ** _STRETCH, even[2]]).clip(max=1 - TINY)
        u = vine.invert(list(uniforms[:, None].repeat(rows, 1)), first=1)
        severity = vine_episodes(sample, margins, u)["severity"]
        order = np.lexsort((-u[0], -severity))
        rarity = np.empty(severity.shape)
        np.put_along_axis(rarity, order, weights[order].cumsum(1) - weights[order] / 2, 1)
        return cls(np.array([1 - u[1], rarity, 1 - u[0]]), weights, severity[0])

    def all_of(self, chances: Mapping[str, Array]) -> Array:
        """The probability of reaching several levels, from that of reaching each: rows by sets of levels."""
        always = np.full(next(iter(chances.values())).shape, np.inf)
        return _below(
            self.rarities, self.weights, np.array([chances.get(name, always) for name in VARIABLES])
        )

    def kendall(self, names: Sequence[str], p_or: Array) -> Array:
        """The probability of an episode whose own OR probability is below `p_or`, in the first row."""
        if (key := frozenset(names)) not in self._kendall:
            weights = self.weights[:_POINTS_FOR_KENDALL] / self.weights[:_POINTS_FOR_KENDALL].sum()
            commonness = -self.rarities[:, :1, : weights.size]
            unused = np.array([name not in names for name in VARIABLES])[:, None, None]
            own = 1 - _below(commonness, weights, np.where(unused, np.inf, commonness))[0]
            self._kendall[key] = _distribution(own, weights)
        return np.interp(p_or, *self._kendall[key])

    def as_rare_in_any(self, p: Array) -> Array:
        """The probability that one variable or another reaches its own level of probability p."""
        shares = np.interp(p, *_distribution(self.rarities[:, 0].min(0), self.weights))
        return np.clip(shares, p, np.minimum(len(VARIABLES) * p, 1))

    def rarity_of(self, severity: Array) -> Array:
        """Of a severity as the vine gives it."""
        order = np.argsort(-self.rarities[1, 0])
        return np.interp(severity, self.severity[order], self.rarities[1, 0, order])


def vine_episodes(
    sample: Sample, margins: Mapping[str, SplicedMargin], u: Sequence[Array], **fixed: float
) -> dict[str, Array]:
    """The episodes at given probabilities of intensity, duration and fill, under the estimated margins."""
    intensity, duration = (
        np.full(p.shape, fixed[name])
        if name in fixed
        else margins[name].first.level(np.maximum(1 - p, TINY).ravel()).reshape(p.shape)
        for name, p in zip(VINE_VARIABLES[:2], u, strict=False)
    )
    severity = sample.fill.to_severity(np.round(duration / sample.definition.step), intensity, u[2])
    return {"duration": duration, "severity": severity, "intensity": intensity}


def _distribution(values: Array, weights: Array) -> tuple[Array, Array]:
    order = np.argsort(values)
    return np.r_[0, values[order]], np.r_[0, weights[order].cumsum()]


def _below(points: Array, weights: Array, bounds: Array) -> Array:
    """The weight of the points that lie below each bound in all three variables."""
    totals = np.zeros(bounds.shape[1:])
    _add_below(np.ascontiguousarray(points), weights, np.ascontiguousarray(bounds), totals)
    return totals


@compiled
def _add_below(points: Array, weights: Array, bounds: Array, totals: Array) -> None:
    for row in range(len(totals)):
        for point in range(len(weights)):
            x, y, z, weight = (
                points[0, row, point],
                points[1, row, point],
                points[2, row, point],
                weights[point],
            )
            for k in range(totals.shape[1]):
                totals[row, k] += weight * (
                    (x < bounds[0, row, k]) & (y < bounds[1, row, k]) & (z < bounds[2, row, k])
                )


def _radical_inverse(count: int, base: int) -> Array:
    """The numbers from 1 to `count`, with their digits mirrored behind the point."""
    places = base ** np.arange(1 + int(np.emath.logn(base, count + 1)))
    return np.arange(1, count + 1)[:, None] // places % base @ (1 / (base * places))
