"""Maximum likelihood for many models, or many samples, in one run of the optimiser."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

import numpy as np

from airtail.copulas.copula import Copula
from airtail.copulas.families import Independence
from airtail.copulas.likelihood import Cases, RankLikelihood
from airtail.copulas.search import SearchBox, SearchRange, search_for
from airtail.numerics import Array
from airtail.numerics.optimise import by_differences, maximise

Model = tuple[type[Copula], int]  # a family and a rotation

_TOLERANCE = 2e-3  # of log-likelihood; the last Newton step then leaves far less than this to gain
_NEGLIGIBLE = 1e-5  # a family that gains less than this over one that it contains takes that one's fit
_PILOT = 600  # a sample several times this size is first fitted on a part of itself


@dataclass(frozen=True, eq=False)
class Estimate:
    """Where the search for one model ended. `pointwise` is each observation's share of `loglik`."""

    parameters: Array
    pointwise: Array
    loglik: float
    at_bound: bool


@dataclass(frozen=True, eq=False)
class Problem:
    """One family on several cases, with a row of coordinates for each."""

    likelihood: RankLikelihood
    search: SearchBox
    cases: Cases
    start: Array


def estimate(
    likelihood: RankLikelihood, models: Iterable[Model], box: SearchRange, tau: float
) -> dict[Model, Estimate]:
    """Fit the models and, before them, those that they contain, so that none ends below one of those."""
    models = _with_contained(models)
    with np.errstate(all="ignore"):
        return _estimate(likelihood, models, box, tau, _TOLERANCE)


def climb(problems: Sequence[Problem], tolerance: float = _TOLERANCE) -> Iterator[list[Estimate]]:
    """Maximise problems with equally many parameters. Each gives an estimate a case."""
    owners = [(problem, case) for problem in problems for case in problem.cases]
    low, high = np.concatenate([each.search.ends_for(each.start) for each in problems], axis=1)

    def totals(rows: Array, x: Array) -> Array:
        logliks, start = np.empty(x.shape[:2]), 0
        for problem, group in groupby(rows.tolist(), lambda row: owners[row][0]):
            cases = tuple(owners[row][1] for row in group)
            part = slice(start, start := start + len(cases))
            logliks[part] = _totals(problem.likelihood, problem.search, cases, x[part])
        return logliks

    # The probability of a pair tied in both variables carries more rounding error, so it needs wider steps.
    spacing = 1e-3 if any(problem.likelihood.has_boxes for problem in problems) else 1e-4
    start = np.concatenate([problem.start for problem in problems])
    best = maximise(
        by_differences(totals, low, high, spacing), start, low, high, tolerance=tolerance, radius=0.7
    )
    polished, row = np.clip(best.x + best.step, low, high), 0
    for problem in problems:
        part = slice(row, row := row + len(problem.cases))
        estimates = _evaluated(problem, polished[part], list(range(len(problem.cases))))
        floors = (best.value[part] - _NEGLIGIBLE).tolist()
        if worse := [case for case, fit in estimates.items() if not fit.loglik > floors[case]]:
            estimates |= _evaluated(problem, best.x[part], worse)
        yield list(estimates.values())


def _estimate(
    likelihood: RankLikelihood, models: Sequence[Model], box: SearchRange, tau: float, tolerance: float
) -> dict[Model, Estimate]:
    n = len(likelihood)
    pilot = _estimate(_pilot_sample(likelihood), models, box, tau, 0.05) if n > 4 * _PILOT else {}
    fits: dict[Model, Estimate] = {(Independence, 0): Estimate(np.empty(0), np.zeros(n), 0.0, at_bound=False)}
    for size in sorted({len(family.PARAMETERS) for family, _ in models} - {0}):
        pairs: dict[Model, list[int]] = {}
        for family, rotation in models:
            if len(family.PARAMETERS) == size:
                pairs.setdefault((family, rotation % 180), []).append(rotation)
        problems = []
        for (family, _), rotations in pairs.items():
            search = search_for(family, box, tau, n)
            rough = [pilot[family, rotation] for rotation in rotations if pilot]
            if rough and not (family.PEAKS_AT_EDGE and any(fit.at_bound for fit in rough)):
                start = search.coordinates(np.array([fit.parameters for fit in rough]))
            else:
                start = _likeliest_start(likelihood, search, tuple(rotations), tau, fits)
            problems.append(Problem(likelihood, search, likelihood.cases(rotations), start))
        for problem, estimates in zip(problems, climb(problems, tolerance), strict=True):
            for (_, rotation), own in zip(problem.cases, estimates, strict=True):
                fits[problem.search.family, rotation] = _best_of_nested(own, problem.search, rotation, fits)
    return fits


def _pilot_sample(likelihood: RankLikelihood) -> RankLikelihood:
    """An even spread of the sample, which does not depend on the order of its rows."""
    x, y = likelihood.samples[0]
    stride = len(x) // max(_PILOT, len(x) // 16)
    rows = np.argsort(x.middle + np.pi / 4 * y.middle)[stride // 2 :: stride]
    return RankLikelihood((x[rows], y[rows]))


def _likeliest_start(
    likelihood: RankLikelihood,
    search: SearchBox,
    rotations: tuple[int, ...],
    tau: float,
    fits: Mapping[Model, Estimate],
) -> Array:
    family = search.family
    unrotated = -tau if rotations[0] % 180 else tau
    guesses = search.coordinates(
        np.array(family.guesses(np.clip(unrotated, -0.99 if family.SIGNED else 0.02, 0.99)))
    )
    if len(guesses) == 1:
        return guesses.repeat(len(rotations), 0)
    starts = []
    everywhere = guesses[None].repeat(len(rotations), 0)
    scores = _totals(likelihood, search, likelihood.cases(rotations), everywhere)
    for rotation, score in zip(rotations, np.nan_to_num(scores, nan=-np.inf), strict=True):
        start = guesses[score.argmax()]
        inner = max(_contained(family, rotation, fits), key=lambda fit: fit.loglik)
        if inner.loglik > max(score.max(), 0):
            edge = search.coordinates(inner.parameters[None])[0]
            start = (start + edge) / 2 if family.PEAKS_AT_EDGE else edge
        starts.append(start)
    return np.array(starts)


def _best_of_nested(
    own: Estimate, search: SearchBox, rotation: int, fits: Mapping[Model, Estimate]
) -> Estimate:
    """The family's own estimate, or that of a family inside it where it gains nothing over that one."""
    for inner in _contained(search.family, rotation, fits):
        if not own.loglik > inner.loglik + _NEGLIGIBLE and (
            not search.plain or search.is_inside(inner.parameters)
        ):
            signed = search.family.SIGNED and inner.loglik == 0  # independence lies inside their range
            own = Estimate(inner.parameters, inner.pointwise, inner.loglik, at_bound=not signed)
    return own


def _contained(family: type[Copula], rotation: int, fits: Mapping[Model, Estimate]) -> Iterator[Estimate]:
    """The fits of the families inside this one, in its own parameters."""
    for inner, embed in family.CONTAINS.items():
        fitted = fits[canonical(inner, rotation)]
        parameters = embed(*(-fitted.parameters if inner.SIGNED and rotation % 180 else fitted.parameters))
        if parameters[0] >= family.PARAMETERS[0].limits[0]:  # a signed family may have fitted the other sign
            yield Estimate(np.array(parameters, float), fitted.pointwise, fitted.loglik, at_bound=True)


def canonical(family: type[Copula], rotation: int) -> Model:
    """A signed family needs fitting in one rotation only."""
    return family, 0 if family.SIGNED else rotation


def _with_contained(models: Iterable[Model]) -> tuple[Model, ...]:
    closed = dict.fromkeys(model for each in models for model in _and_inside(*each))  # type: ignore[arg-type]
    return tuple(sorted(closed, key=lambda model: model[1]))


@cache
def _and_inside(family: Any, rotation: int) -> tuple[Model, ...]:
    return canonical(family, rotation), *_with_contained((inner, rotation) for inner in family.CONTAINS)


def _totals(likelihood: RankLikelihood, search: SearchBox, cases: Cases, coordinates: Array) -> Array:
    return likelihood.totals(search.family, cases, search.parameters(coordinates))


def _evaluated(problem: Problem, coordinates: Array, rows: list[int]) -> dict[int, Estimate]:
    parameters = problem.search.reported(coordinates)[rows]
    cases = tuple(problem.cases[row] for row in rows)
    pointwise = problem.likelihood.pointwise(problem.search.family, cases, parameters)
    at_bound = problem.search.on_bound(coordinates)[rows].tolist()
    estimates = map(Estimate, parameters, pointwise, pointwise.sum(1).tolist(), at_bound, strict=True)
    return dict(zip(rows, estimates, strict=True))
