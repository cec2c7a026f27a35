"""Which other places help to forecast each place: chosen on earlier data, to be tried on later.

A source corrects the forecast from the place's own past. A simultaneous neighbour can do that too, merely by
averaging out noise, so a source must also be shown to move first.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from airtail.numerics import Array
from airtail.numerics.discoveries import discovery_cutoff
from airtail.prediction.forecasts import Forecasts
from airtail.prediction.ridge import RunningRidge
from airtail.prediction.scores import by_block, chance_of_mean, share
from airtail.prediction.series import Pace, PlaceSeries, Target, batches
from airtail.prediction.signals import Signals
from airtail.prediction.trailing import change, lagged

MOST_SOURCES = 3
_PENALTY, _HALF_LIFE = 10.0, 120  # in spells
_LEAST_GAIN, _MOST_GAIN = 1e-4, 0.99
_WIDEST = 4  # mean absolute values, so that no spike decides


@dataclass(frozen=True, eq=False)
class Trial:
    """Pairs of a place and a source that did best at one target. The outlooks have a row for each pair.

    `lead` is the steps by which the source moved first in the earlier data, and `lead_p` tests that later.
    """

    target: Target
    places: Array
    sources: Array
    ranks: Array
    lead: Array
    lead_p: Array
    alone: Forecasts
    helped: Forecasts


def trials(
    signals: Signals, alone: Forecasts, split: int, kind: str, is_allowed: Array | None = None
) -> Iterator[Trial]:
    """Each place's best few neighbours, at targets of this kind. `alone` is from the places' own past."""
    series, neighbours = signals.series, signals.settings.neighbours
    pace, everywhere = series.pace, np.arange(len(series.values))
    if not neighbours.size:
        return
    targets = [target for target in pace.scored if target.kind == kind]
    alone, courses, moves = alone.of(*targets), signals.alone.courses(), _moves(signals)
    outcomes = series.outcomes[..., [pace.scored.index(target) for target in targets]]
    errors = alone.spread * alone.errors(outcomes).clip(-_WIDEST, _WIDEST)

    earlier = slice(0, max(split - pace.reach, 0))
    gains = np.empty((neighbours.shape[1], len(everywhere), len(targets)))
    for few, (rank, sources) in product(batches(len(everywhere)), enumerate(neighbours.T)):
        own, source = courses[few, earlier], courses[sources[few], earlier]
        gains[rank, few] = _Correction(pace, 1).learn(own, source, errors[few, earlier])
    is_open = ~np.eye(len(everywhere), dtype=bool) & (True if is_allowed is None else is_allowed)
    gains *= is_open[everywhere, neighbours.T, None]
    best = gains.max(-1)
    ranked = np.argsort(-best, axis=0, kind="stable")[:MOST_SOURCES]
    chosen = np.where(best > _LEAST_GAIN, gains.argmax(-1), -1)[ranked, everywhere]

    for k, target in enumerate(targets):
        ranks, places = np.nonzero(chosen == k)
        if len(places):
            sources, base = neighbours[places, ranked[ranks, places]], alone.of(target).at(places)
            helped = _helped(base, courses[places], courses[sources], errors[places, :, k, None], series)
            lead, lead_p = _leads(moves[sources], moves[places], split, pace)
            yield Trial(target, places, sources, ranks + 1, lead, lead_p, base, helped)


class _Correction:
    """Regressions of errors on a place's own course, with and without a source's: it earns the difference."""

    def __init__(self, pace: Pace, memory: float) -> None:
        self.sums = [RunningRidge(_PENALTY * pace.spell, memory) for _ in range(2)]
        self.fits = list[Array]()
        self.squares: Array | float = 0.0

    def learn(self, own: Array, source: Array, errors: Array) -> Array:
        """The share of the squared errors that the source has removed, for each place and target."""
        is_known, errors = ~np.isnan(errors).all(-1, keepdims=True), np.nan_to_num(errors)
        designs = [design * is_known for design in self._designs(own, source)]
        self.fits = [
            sums.updated([(design, errors)]) for sums, design in zip(self.sums, designs, strict=True)
        ]
        left = [
            np.square(errors - design @ fit).sum(1) for design, fit in zip(designs, self.fits, strict=True)
        ]
        self.squares = squares = self.sums[0].memory * self.squares + np.array(left)
        return np.nan_to_num(1 - share(squares[1], squares[0])).clip(0, _MOST_GAIN)

    def shift(self, own: Array, source: Array) -> Array:
        without, both = self._designs(own, source)
        return both @ self.fits[1] - without @ self.fits[0]

    @staticmethod
    def _designs(own: Array, source: Array) -> list[Array]:
        constant = np.ones_like(own[..., :1])
        return [np.concatenate(parts, -1) for parts in ([constant, own], [constant, own, source])]


def _helped(base: Forecasts, own: Array, source: Array, errors: Array, series: PlaceSeries) -> Forecasts:
    """The forecasts with the source's correction, which is refitted when they are."""
    centre, spread = base.centre.copy(), base.spread.copy()
    correction = _Correction(series.pace, series.pace.memory(_HALF_LIFE))
    for known, rows in series.schedule():
        gain = correction.learn(own[:, known], source[:, known], errors[:, known])
        centre[:, rows] += correction.shift(own[:, rows], source[:, rows])
        spread[:, rows] *= np.sqrt(1 - gain[:, None])
    return replace(base, centre=centre, spread=spread)


def confirmed(p_values: Array, confidence: float) -> Array:
    """Which trials stand, with the false-discovery rate held to one less the confidence."""
    return p_values <= discovery_cutoff(p_values, 1 - confidence)


def _moves(signals: Signals) -> Array:
    """Changes of the anomaly, with no gap filled in: filling would make a place seem late."""
    moves = np.nan_to_num(change(signals.scaled - signals.usual, signals.series.pace.steps(3)))
    limit = _WIDEST * np.abs(moves).mean(1, keepdims=True)
    return moves.clip(-limit, limit)


def _leads(first: Array, second: Array, split: int, pace: Pace) -> tuple[Array, Array]:
    """The lag at which the first foretold the second most, beyond the reverse; and its later p-value."""
    a, b = first[:, :split], second[:, :split]
    lags = range(1, pace.reach + 1)
    excess = [np.vecdot(a[:, :-lag], b[:, lag:]) - np.vecdot(b[:, :-lag], a[:, lag:]) for lag in lags]
    lead = np.argmax(excess, axis=0) + 1
    products = np.array(
        [lagged(a, lag) * b - lagged(b, lag) * a for a, b, lag in zip(first, second, lead, strict=True)]
    )
    return lead, chance_of_mean(by_block(products[:, split:], pace))
