"""The likelihood of ranks that may be points or intervals, at many sets of parameters at once.

An observation contributes the log of the copula's mean density over what it stands for: a point, a strip
where one variable is tied, or a box where both are.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np

from airtail.copulas.distinct import distinct_pairs
from airtail.copulas.family import Family
from airtail.copulas.probability import Probability, rotate
from airtail.copulas.ranks import Ranks
from airtail.numerics import Array
from airtail.numerics.elementary import exp, log
from airtail.numerics.logs import log1mexp
from airtail.numerics.quadrature import gauss_legendre

_BLOCK = 6144  # evaluations for each set of parameters in one call, so that temporaries stay in the cache
_CANCELLED = 1e-10  # a box with less mass than this is lost in the rounding of its corners


#: The number of a sample, and a rotation. Cases that share a call are 0 or 180 degrees apart.
Cases = tuple[tuple[int, int], ...]


class RankLikelihood:
    """The likelihoods of samples of ranks. Parameters and results have a row for each case."""

    def __init__(self, *samples: tuple[Ranks, Ranks]) -> None:
        self.samples = samples
        self._kinds, self._columns = distinct_pairs(samples)
        self._blocks: dict[Cases, list[_Block]] = {}

    def __len__(self) -> int:
        return len(self.samples[0][0])

    @property
    def has_boxes(self) -> bool:
        return self._kinds[-1].corners == 4

    def cases(self, rotations: Sequence[int]) -> Cases:
        return tuple(product(range(len(self.samples)), rotations))

    def totals(self, family: type[Family], cases: Cases, parameters: Sequence[Array]) -> Array:
        """The log-likelihood. Each parameter, and the result, has a column for each set."""
        total = np.zeros(parameters[0].shape)
        for block in self._blocks_of(cases):
            terms = block.pairs.terms(family, [parameter[block.rows, :, None] for parameter in parameters])
            total[block.rows] += np.matvec(terms, block.weights)
        return total

    def pointwise(self, family: type[Family], cases: Cases, parameters: Array) -> Array:
        """Each observation's share, and 0 past the end of a shorter sample."""
        terms = np.zeros((len(cases), 1 + sum(kind.weights.shape[1] for kind in self._kinds)))
        for rows, columns, pairs, _ in self._blocks_of(cases):
            terms[rows, columns] = pairs.terms(family, parameters[rows].T[..., None, None])[:, 0]
        if self._columns is None:
            return terms[:, :-1]
        return np.take_along_axis(terms, self._columns[[sample for sample, _ in cases]], axis=1)

    def _blocks_of(self, cases: Cases) -> list[_Block]:
        if cases not in self._blocks:
            self._blocks[cases] = list(self._split(cases))
        return self._blocks[cases]

    def _split(self, cases: Cases) -> Iterator[_Block]:
        samples, rotations = np.array(cases).T
        opposite, before = (rotations > rotations.min())[:, None, None], 0
        for kind in self._kinds:
            turned = rotate(kind.x[samples, None], kind.y[samples, None], rotations.min())
            u, v = (_flipped_in(opposite, ranks) for ranks in turned)
            weights = kind.weights[samples]
            shape: Any = {1: _Points, 2: _Strips, 4: _Boxes}[kind.corners]
            for rows in _evenly(len(cases), _BLOCK // (kind.corners * weights.shape[1])):
                for columns in _evenly(int(weights[rows].any(0).sum()), _BLOCK // kind.corners):
                    place = slice(before + columns.start, before + columns.stop)
                    pairs = shape(u[rows, :, columns], v[rows, :, columns])
                    yield _Block(rows, place, pairs, weights[rows, columns])
            before += weights.shape[1]


class _Block(NamedTuple):
    rows: slice
    columns: slice
    pairs: Any
    weights: Array


def _flipped_in(rows: Array, ranks: Ranks) -> Ranks:
    return Ranks(np.where(rows, 1 - ranks.high, ranks.low), np.where(rows, 1 - ranks.low, ranks.high))


def _evenly(count: int, most: int) -> list[slice]:
    parts = -(-count // max(most, 1))
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]


class _Points:
    """Observations that are tied in neither variable."""

    def __init__(self, u: Ranks, v: Ranks) -> None:
        self.u, self.v = Probability.of(u.low), Probability.of(v.low)

    def terms(self, family: type[Family], parameters: Sequence[Array]) -> Array:
        return family.log_density(self.u, self.v, *parameters)


class _Strips:
    """Observations that are all tied in the same one variable."""

    def __init__(self, u: Ranks, v: Ranks) -> None:
        self.transposed = bool((u.low < u.high).any())
        given, wide = (v, u) if self.transposed else (u, v)
        self.given, self.ends = Probability.of(given.low), Probability.of([wide.low, wide.high])
        self.log_width = log(wide.high - wide.low)

    def terms(self, family: type[Family], parameters: Sequence[Array]) -> Array:
        if self.transposed:
            family, parameters = family.transpose(*parameters)
        low, high = family.log_conditional(self.given, self.ends, *parameters)
        return high + log1mexp(np.minimum(low - high, -1e-300)) - self.log_width


class _Boxes:
    """Observations that are tied in both variables."""

    def __init__(self, u: Ranks, v: Ranks) -> None:
        self.u, self.v = u, v
        self.u_ends, self.v_ends = Probability.of([[u.low], [u.high]]), Probability.of([[v.low, v.high]])
        self.area = (u.high - u.low) * (v.high - v.low)

    def terms(self, family: type[Family], parameters: Sequence[Array]) -> Array:
        corners = family.distribution(self.u_ends, self.v_ends, *parameters)
        sides = corners[1] - corners[0]
        mass = sides[1] - sides[0]
        terms, lost = log(mass / self.area), ~(mass > _CANCELLED)
        if lost.any():
            narrow_u = self.u.high - self.u.low <= self.v.high - self.v.low + 1e-12
            for along_u in (True, False):  # integrate along the narrower side
                these = lost & (narrow_u == along_u)
                if (columns := np.flatnonzero(these.any((0, 1)))).size:
                    averaged = self._averaged(family, parameters, columns, along_u)
                    terms[..., columns] = np.where(these[..., columns], averaged, terms[..., columns])
        return terms

    def _averaged(
        self, family: type[Family], parameters: Sequence[Array], columns: Array, along_u: bool
    ) -> Array:
        """The mean density as a mean of strips, in which nothing cancels."""
        nodes, weights = gauss_legendre(8)
        u, v = self.u[..., columns], self.v[..., columns]
        narrow, wide = (u, v) if along_u else (v, u)
        points = narrow.low + (narrow.high - narrow.low) * nodes[:, None, None, None]
        pair = Ranks(points, points), wide[None]
        strips = _Strips(*(pair if along_u else pair[::-1])).terms(family, parameters)
        peak = strips.max(0)
        return peak + log(np.tensordot(weights, exp(strips - peak), 1))
