"""Finding the days on which the level stepped, as against drifting."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import special

from airtail.levels.posterior import SHORT, LevelModel
from airtail.numerics import Array
from airtail.numerics.harmonics import YEAR

ODDS = 1.5  # a step is claimed where the record is this many times likelier with one than without
MARGIN = 90  # days with readings that must lie between a step and an end of the record or another step
_USUAL_SIZE = 0.4  # on the log scale
_LASTING = 1 / 3  # of a step in a short record must show between the year before it and the year after
_NEAR = 120  # days
_MOST_STEPS = 6


class FoundStep(NamedTuple):
    """The first day of the new level, and the earliest and latest that it may be."""

    day: int
    earliest: int
    latest: int


def find_steps(model: LevelModel, given: Sequence[int], confidence: float) -> list[FoundStep]:
    """The steps besides those given. Each is added while the evidence holds, then judged again."""
    days: list[int] = []
    found: list[FoundStep] = []
    while len(days) < _MOST_STEPS and (step := _best_step(model, [*given, *days], confidence)):
        days.append(step.day)
        found.append(step)
    if len(days) > 1:
        found = []
        while days:
            days.pop(0)
            if step := _best_step(model, [*given, *days, *(step.day for step in found)], confidence):
                found.append(step)
    return sorted(found)


def _best_step(model: LevelModel, others: Sequence[int], confidence: float) -> FoundStep | None:
    edges = _allowed(model, model.edges, others)
    if not len(edges):
        return None
    posterior = model.fit(others, gentle=True)
    evidence, sizes = posterior.step_evidence(edges, _USUAL_SIZE)
    # A step that a slope the other way undoes is how the model would draw the end of a bad season.
    is_short = model.days < SHORT
    evidence[_yearly_contrasts(model, edges) / sizes < _LASTING * is_short] = -np.inf
    if not _is_enough(evidence):
        return None
    if is_short and not _is_enough(model.fit(others).step_evidence(edges, _USUAL_SIZE)[0]):
        return None
    chances = special.softmax(evidence)
    # Of several peaks, the one with most chance around it; and there, the mean day.
    reach = max(_NEAR, 4 * model.width)
    centre = edges[np.argmax(np.maximum(1 - abs(edges[:, None] - edges) / reach, 0) @ chances)]
    near = _allowed(model, model.seen[abs(model.seen - centre) <= reach], others)
    near = near[:: max(1, len(near) // 100)]
    mean = near @ special.softmax(posterior.step_evidence(near, _USUAL_SIZE)[0])
    day = int(near[abs(near - mean).argmin()])
    first, last = edges[np.searchsorted(chances.cumsum(), [(1 - confidence) / 2, (1 + confidence) / 2])]
    return FoundStep(day, int(min(first - model.width // 2, day)), int(max(last + model.width // 2, day)))


def _is_enough(evidence: Array) -> bool:
    return special.logsumexp(evidence) - np.log(len(evidence)) >= np.log(ODDS)


def _yearly_contrasts(model: LevelModel, days: Array) -> Array:
    """The mean of the year of readings from each day on, less that of the year before."""
    sums, at = np.r_[0, model.values[model.seen].cumsum()], np.searchsorted(model.seen, days)
    first, last = np.maximum(at - round(YEAR), 0), np.minimum(at + round(YEAR), len(model.seen))
    return (sums[last] - sums[at]) / (last - at) - (sums[at] - sums[first]) / (at - first)


def _allowed(model: LevelModel, days: Array, others: Sequence[int]) -> Array:
    taken = np.searchsorted(model.seen, [0, *others, model.days])
    return days[(abs(np.searchsorted(model.seen, days)[:, None] - taken) >= MARGIN).all(axis=1)]
