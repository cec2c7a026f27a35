"""Fit margins, pair copulas and a vine to a record and to each of its resamples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from airtail import copulas
from airtail.copulas import Comparison, Copula, Fit, Ranks
from airtail.copulas.draws import CopulaDraws, favoured
from airtail.copulas.vine import EDGES, VineFit, fit_jointly, fit_structures, refit_vine
from airtail.episodes.cloud import VINE_VARIABLES
from airtail.episodes.corner import choose_for_corner
from airtail.episodes.model import EpisodeModel
from airtail.episodes.parts import AVERAGE, MAIN_PAIR, PAIRS, EpisodeVine
from airtail.episodes.query import VARIABLES
from airtail.episodes.record import EpisodeRecord
from airtail.episodes.sample import Sample, resample
from airtail.episodes.years import year_spread
from airtail.margins.averaged_tail import fit_averaged
from airtail.margins.spliced import SplicedMargin, fit_parametric, fit_spliced
from airtail.numerics import Array
from airtail.numerics.parallel import ALONE, Workers, stream
from airtail.options.episodes import EpisodeOptions

#: Complete episodes needed for any model, and for two-parameter families; longer than a step, for a vine.
FEWEST_EPISODES, FEWEST_FOR_ALL_FAMILIES, FEWEST_FOR_VINE = 10, 30, 20
TOO_FEW, CUT_SHORT = "too few episodes", "too many gaps"
_ONE_PARAMETER = ("independence", "gaussian", "clayton", "gumbel", "frank", "joe")
_TOGETHER = 200_000  # resampled episodes in memory at once
#: Where the prior on a tail's shape centres. Long episodes end at a steady rate, and their totals less so.
_USUAL_SHAPES = {"duration": 0.0, "severity": 0.06, "intensity": 0.05}
_MOST_ADDED, _ADDED_FOR_ONE = 0.15, 14


@dataclass(frozen=True, eq=False)
class Fitted:
    """A model, with the candidates that it was chosen from. `structures` are the sequential vine fits."""

    model: EpisodeModel
    comparisons: dict[str, Comparison]
    structures: Sequence[VineFit] = ()
    joint: VineFit | None = None


class _Subject(NamedTuple):
    """A copula to fit again in each resample."""

    pair: str
    copula: Copula
    reselect: bool


def why_not_fitted(record: EpisodeRecord) -> str | None:
    cut = record.censored["duration"]
    if np.count_nonzero(~cut) < FEWEST_EPISODES and 2 * cut.sum() <= max(cut.size, FEWEST_EPISODES):
        return TOO_FEW
    longest = np.argsort(-record.episodes.duration.to_numpy(), kind="stable")[
        : max(cut.size // 10, 2 * FEWEST_EPISODES)
    ]
    return CUT_SHORT if cut.mean() > 1 / 2 or cut[longest].mean() > 3 / 4 else None


def fit_model(
    record: EpisodeRecord,
    options: EpisodeOptions,
    workers: Workers = ALONE,
    *,
    pairs: Sequence[str] = tuple(PAIRS),
    with_vine: bool = True,
    adjust: Callable[[Sample, np.random.Generator], Sample] | None = None,
) -> Fitted | None:
    """None if the episodes can carry no model. `adjust` suits the resamples to a rescaled record."""
    if why_not_fitted(record):
        return None
    complete = np.count_nonzero(~record.censored["duration"])
    sample = resample(record, options.resamples, stream(options.seed, "resamples", record.station))
    if adjust:
        sample = adjust(sample, stream(options.seed, "level", record.station))
    families = options.family or (_ONE_PARAMETER if complete < FEWEST_FOR_ALL_FAMILIES else None)
    compare = partial(_compare, families=families, options=options)
    carries_vine = complete >= FEWEST_FOR_ALL_FAMILIES and sample.fill.known.sum() >= FEWEST_FOR_VINE

    ranks = {
        name: copulas.rank(sample.values[name], options.ties, sample.censored[name]) for name in VARIABLES
    }
    comparisons = {pair: compare(*(ranks[name] for name in PAIRS[pair])) for pair in pairs}
    rng = stream(options.seed, "rivals", record.station)
    corner, corner_rivals = choose_for_corner(
        comparisons[MAIN_PAIR], ranks["intensity"], ranks["duration"], options.resamples, rng
    )
    structures, joint = [], None
    if with_vine and carries_vine:
        ranks["fill"] = Ranks(sample.fill.scores, sample.fill.scores)
        triple = [ranks[name] for name in VINE_VARIABLES]
        structures = fit_structures(triple, partial(_select_edge, compare), {EDGES[0]: corner})
        start = next(fit for fit in structures if fit.vine.top != EDGES[0])
        joint = fit_jointly(start, triple, options.search, held=EDGES[:1])

    subjects = {pair: _Subject(pair, comparisons[pair].best.copula, options.reselect) for pair in pairs}
    edge_subject = _Subject(MAIN_PAIR, corner.copula, reselect=False)
    members = {subject: [subject.copula] for subject in (*subjects.values(), edge_subject)}
    edges = {edge: [copula] for edge, copula in start.vine.edges.items()} if joint else {}
    for batch in _resampled_ranks(sample, ranks, options):
        outer, inner = workers.nested(not options.reselect)
        work = partial(_refitted, batch, compare, options, inner)
        refits = dict(zip(members, outer.map(work, list(members), "Resampling"), strict=True))
        for subject, refitted in refits.items():
            members[subject] += refitted
        if joint:
            triples = [[resample[name] for name in VINE_VARIABLES] for resample in batch]
            known = {EDGES[0]: refits[edge_subject]}
            for edge, edge_copulas in refit_vine(start.vine, triples, known, options.search).items():
                edges[edge] += edge_copulas

    rivals = {pair: favoured(comparisons[pair], sample.repeats) for pair in pairs if not options.reselect}
    draws = {pair: CopulaDraws(tuple(members[subjects[pair]]), rivals.get(pair, ())) for pair in pairs}
    edge_draws = CopulaDraws(tuple(members[edge_subject]), corner_rivals)
    model = EpisodeModel(
        station=record.station,
        years=record.years,
        confidence=options.confidence,
        sample=sample,
        margins={name: fit_margin(sample, name, record.station, options) for name in VARIABLES},
        pairs=draws,
        vine=EpisodeVine.around(edge_draws, joint.vine if joint else None, edges),
        spread=year_spread(record),
        conditions=str(options.conditions) if adjust else AVERAGE,
    )
    return Fitted(model, comparisons, structures, joint)


def _refitted(
    batch: list[dict[str, Ranks]],
    compare: Callable[..., Comparison],
    options: EpisodeOptions,
    workers: Workers,
    subject: _Subject,
) -> list[Copula]:
    x, y = PAIRS[subject.pair]
    samples = [(resample[x], resample[y]) for resample in batch]
    if subject.reselect:
        return workers.map(lambda sample: compare(*sample).best.copula, samples, "Selecting again")
    return [fit.copula for fit in copulas.refit(subject.copula, samples, search=options.search)]


def fit_margin(sample: Sample, name: str, station: str, options: EpisodeOptions) -> SplicedMargin:
    sizes = sample.sizes(name)
    if options.margins == "parametric":
        margin = fit_parametric(sizes, sample.weights)
    elif options.tail:
        margin = fit_spliced(sizes, sample.weights, options.tail)
    else:
        # Short runs follow a power law, and the fewer the episodes, the nearer their tail lies to those.
        added = 0 if name == "intensity" else min(_ADDED_FOR_ONE / sizes.values.size, _MOST_ADDED)
        rng = stream(options.seed, "tail", station, name)
        margin = fit_averaged(sizes, sample.weights, sample.blocks, _USUAL_SHAPES[name] + added, rng)
    # The estimate is shifted only for episodes that barely pass, which shorten faster than the level falls.
    shifts = sample.shifts + (name != "intensity") * sample.shifts[0]
    tail = replace(margin.tail, scale=margin.tail.scale * np.exp(shifts))
    return replace(margin, tail=tail, cap=sample.cap(name))


def _compare(x: Ranks, y: Ranks, families: Sequence[str] | None, options: EpisodeOptions) -> Comparison:
    """A variable that never varies is independent of everything."""
    varies = all(np.nanmin(ranks.middle) < np.nanmax(ranks.middle) for ranks in (x, y))
    return copulas.compare(
        x, y, families if varies else ["independence"], options.criterion, search=options.search
    )


def _select_edge(compare: Callable[..., Comparison], x: Ranks, y: Ranks) -> Fit:
    """The best of many families nearly always beats independence by AIC, so it must do so by BIC."""
    best = compare(x, y).best
    return best if best.bic < 0 else copulas.fit(x, y, "independence")


def _resampled_ranks(
    sample: Sample, ranks: dict[str, Ranks], options: EpisodeOptions
) -> Iterator[list[dict[str, Ranks]]]:
    """Batches of resamples, each ranked afresh. An episode drawn twice is no tie."""
    everyone, resamples = np.arange(sample.blocks.size), sample.repeats[1:]
    size = 1 + _TOGETHER // everyone.size

    def ranked(repeats: Array) -> dict[str, Ranks]:
        rows, ranked = everyone.repeat(repeats), {}
        for name in VARIABLES:
            fresh = copulas.rank(sample.values[name][rows], options.ties, sample.censored[name][rows])
            is_point = (ranks[name].low == ranks[name].high)[rows]
            ranked[name] = Ranks(*np.where(is_point, fresh.middle, [fresh.low, fresh.high]))
        if "fill" in ranks:
            scores, known = sample.fill.scores[rows], sample.fill.known[rows]
            if (
                known.sum() < FEWEST_FOR_VINE // 4
            ):  # too thin a resample for the vine keeps the record's ranks
                return ranks
            scores[known] = copulas.rank(scores[known], "average").low
            ranked["fill"] = Ranks(scores, scores)
        return ranked

    for start in range(0, len(resamples), size):
        yield [ranked(repeats) for repeats in resamples[start : start + size]]
