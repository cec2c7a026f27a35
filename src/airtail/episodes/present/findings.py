"""What was found, in sentences: what the record holds, then what the model says."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from airtail.core.briefing import Briefing
from airtail.core.wording import counted, joined, named, only_if, percent, rounded, scope_line
from airtail.episodes.diagnostics import copula_name
from airtail.episodes.fitting import CUT_SHORT, FEWEST_EPISODES, FEWEST_FOR_ALL_FAMILIES, TOO_FEW
from airtail.episodes.parts import FAR_BEYOND, MAIN_PAIR
from airtail.episodes.present import observed, regional
from airtail.episodes.present.words import Words, p_value
from airtail.episodes.query import VARIABLES
from airtail.episodes.tables import EpisodeTables
from airtail.errors import listing

SIGNIFICANT = 0.05
_FAR = f"Return periods of over {FAR_BEYOND} times the record's length rest on the model alone."
_AT_LEAST = {"duration": "lasting at least", "intensity": "reaching", "severity": "totalling at least"}
_NO_MODEL = {  # why, and what the analyst can do
    TOO_FEW: (f"a model needs {FEWEST_EPISODES} complete ones", "lower the threshold or use a longer record"),
    CUT_SHORT: (
        "gaps cut most of them, or of the longest, short",
        "raise --max-gap, or analyse daily values",
    ),
}
_MOST_YEARS_LISTED = 10
_LARGEST_CHECKED = 5  # episodes, in which a doubtful reading would move a return level


def briefing(result: EpisodeTables) -> Briefing:
    is_fitted, is_alone = bool(result.models) and not result.options.model, len(result.records) == 1
    overview = "places" if result.region else "series" if is_alone or result.options.model else "stations"
    levels = (_ten_year_levels if is_alone else _levels_across_stations)(result) if is_fitted else ()
    level = list(_level(result))
    return Briefing.of(
        _scope(result),
        [
            (overview, [*observed.tally(result), *regional.meaning(result)]),
            *(("queries", answer) for answer in _queries(result)),
            ("places" if result.region else "stations", level[:1]),
            *(("episodes", record) for record in observed.records(result)),
            ("places", regional.usual_leaders(result)),
            ("return-levels" if is_alone else "stations", levels),
        ],
        [*(_verdict(result) if is_fitted else _scored_by(result)), *_cautions(result)],
        [
            *level[1:],
            *(_design(result) if is_fitted and is_alone else ()),
            *(_dependence(result) if is_fitted and is_alone else ()),
            *_worst_miss(result),
            *_advice(result),
        ],
    )


def _scope(result: EpisodeTables) -> str:
    region = result.region
    where = (
        named(region.places.values.columns, region.nouns)
        if region
        else named(result.records, result.options.place_nouns)
    )
    first = min(record.watched[0] for record in result.records.values())
    return scope_line(result.definition.pollutant, where, first, result.period[1]) + Words(result).months


def _cautions(result: EpisodeTables) -> Iterator[str]:
    yield from observed.unwatched(result)
    yield from observed.doubted_records(result)
    for reason, at in _not_fitted(result):
        yield f"The episodes{at} are described only, with no return periods: {_NO_MODEL[reason][0]}."
    yield from observed.passed_over(result)
    yield from result.region.changes if result.region else ()
    if result.skipped:
        yield (
            f"Not analysed, for want of readings{only_if(result.options.model, ' or of a saved model')}: "
            f"{listing(result.skipped)}."
        )
    yield from result.conversions


def _advice(result: EpisodeTables) -> Iterator[str]:
    for reason, at in _not_fitted(result):
        yield f"For return periods{at}, {_NO_MODEL[reason][1]}."
    if result.passed_over.is_daily.any():
        yield "To count the times that have one value a day, give --average daily-mean."
    if result.region and result.region.changes:
        yield "To compare years, name the places that have a whole record with --station."


def _not_fitted(result: EpisodeTables) -> Iterator[tuple[str, str]]:
    """Each reason for having no model, and the words for where it holds."""
    table = result.stations[result.stations.episodes > 0]
    for reason in _NO_MODEL:
        if len(stations := table.station[table.not_fitted == reason]):
            yield reason, only_if(len(result.records) > 1, f" at {listing(stations)}")


def _scored_by(result: EpisodeTables) -> Iterator[str]:
    if result.episodes.empty or not result.options.model:
        return
    model, *others = dict.fromkeys(result.models.values())
    source = (
        f"each {result.options.place_nouns[0]}'s saved model"
        if others
        else (
            f"a saved model of {counted(model.sample.blocks.size, 'episode')} in "
            f"{Words(result).years(model.years)} at {model.station}"
        )
    )
    yield f"How often such episodes come is taken, with no refitting, from {source}."


def _queries(result: EpisodeTables) -> Iterator[list[str]]:
    words = Words(result)
    answers = result.queries[result.queries.kind.isin(["and", "single"])]
    for _, rows in answers.groupby("query", sort=False):
        row = rows.iloc[0]
        episode = "episode " + joined(
            f"{_AT_LEAST[name]} {words.size(name, row[name], as_read=True)}"
            for name in VARIABLES
            if pd.notna(row[name])
        )
        if row.intensity > (result.definition.cap or np.inf):
            yield [f"An {episode} cannot occur: the index stops at {result.definition.cap:g}."]
        elif len(rows) > 1:
            most, least = rows.loc[rows.years.idxmin()], rows.loc[rows.years.idxmax()]
            yield [
                f"{words.opening('an')} {episode} comes most often at {most.station}, "
                f"{words.how_often(most, interval=False)}.",
                f"It is rarest at {least.station}, {words.how_often(least, interval=False)}.",
            ]
        else:
            yield list(_answer(result, row, episode))


def _answer(result: EpisodeTables, row: pd.Series, episode: str) -> Iterator[str]:
    words, within = Words(result), result.options.within
    conditions, years = words.conditions(row.station), result.query_years
    counts = years.observed[(years["query"] == row["query"]) & (years.station == row.station)]
    by_year = only_if(
        counts.any() and len(counts) <= _MOST_YEARS_LISTED,
        f" (by {words.year}: {', '.join(map(str, counts))})",
    )
    seen = f"{row.years_with_one:.0f} of the {words.years(row.years_counted)} had one{by_year}."
    where = only_if(len(result.records) > 1, f" at {row.station}")
    span = f"a {words.year}" if within == 1 else words.years(within, 6)
    chance = f"The chance of one within {span} is {percent(row.chance)}."
    yield f"An {episode} comes {words.how_often(row)}{where}{conditions}."
    yield only_if(within != 1, chance)  # it was asked for
    if conditions and pd.notna(row.years_average):
        yield f"The record's average is {words.how_often(row, 'years_average', interval=False)}."
    yield f"The record holds {row.observed:.0f}."
    yield chance
    yield only_if(len(counts) > 1, seen)


def _headline_design(result: EpisodeTables) -> pd.Series | None:
    """That of the period nearest to ten years that the record can bear, or else of the shortest."""
    design = result.design[result.design.kind == "and"]
    distance = (design.years - 10).abs() + 1e3 * design.beyond_record * design.years
    return design.loc[distance.idxmin()] if len(design) and not Words(result).brief else None


def _ten_year_levels(result: EpisodeTables) -> Iterator[str]:
    words, row = Words(result), _headline_design(result)
    if row is None:
        return
    levels = result.return_levels[result.return_levels.years == row.years].set_index("variable")
    duration, peak = (
        words.size(name, *levels.loc[name, ["level", "level_low", "level_high"]])
        for name in ("duration", "intensity")
    )
    seldom = f"{words.opening('about')} once in {words.years(row.years, 6)}"
    yield f"{seldom}, an episode lasts at least {duration}."
    yield f"As seldom, one reaches {peak}."
    usual = levels.level_average[["duration", "intensity"]]
    if words.conditions() and usual.notna().all():
        yield f"On the record's average these are {joined(words.size(*each) for each in usual.items())}."


def _design(result: EpisodeTables) -> Iterator[str]:
    words, row = Words(result), _headline_design(result)
    if row is None:
        return
    span = f"{row.years:g}-{words.year}"
    top = result.counts[result.counts.variables == MAIN_PAIR].iloc[-1]
    if top.agrees:
        yield (
            f"For length and peak together, the most likely {span} episode lasts "
            f"{words.size('duration', row.duration)} and peaks at {words.size('intensity', row.intensity)}: "
            f"one at least as long and as high comes {words.how_often(row)}."
        )
    else:
        yield (
            f"For length and peak together, go by the record:{words.conditions()} it holds "
            f"{top.observed:.0f} of at least {words.size('duration', top.duration)} and "
            f"{words.size('intensity', top.intensity)}, where the model expects {top.expected:.0f}."
        )


def _levels_across_stations(result: EpisodeTables) -> Iterator[str]:
    words = Words(result)
    table = result.stations.set_index("station").drop(words.brief)
    years = words.years(table.level_years.max(), 6)
    subjects = {"duration": f"{words.opening('the')} length reached once in {years}", "intensity": "The peak"}
    for name, subject in subjects.items():
        if table[name].notna().any():
            ends = dict.fromkeys((table[name].idxmin(), table[name].idxmax()))
            levels = " to ".join(f"{words.size(name, table[name][at])} at {at}" for at in ends)
            yield f"{subject} {'runs from' if len(ends) > 1 else 'is'} {levels}."


def _doubted_peak(result: EpisodeTables) -> str:
    peaks = result.stations.set_index("station").intensity.dropna()
    episodes = result.episodes[result.episodes.station.isin(peaks.nlargest(1).index)]
    return observed.doubts(
        result, "The estimate of rare peaks", episodes.nlargest(_LARGEST_CHECKED, "intensity")
    )


def _quotes_far_periods(result: EpisodeTables) -> bool:
    if result.queries.beyond_record.any():
        return True
    if len(result.records) == 1:
        row = _headline_design(result)
        return row is not None and row.beyond_record
    quoted = result.models.keys() - Words(result).brief
    return any(result.models[name].is_far(result.stations.level_years.max()) for name in quoted)


def _dependence(result: EpisodeTables) -> Iterator[str]:
    row = result.dependence.iloc[0]
    if (
        row.independence_p < SIGNIFICANT
        and row.family != "independence"
        and not row.tau_low < 0 < row.tau_high
    ):
        yield (
            f"Longer episodes peak {'higher' if row.tau > 0 else 'lower'}: Kendall's tau is "
            f"{row.sample_tau:.2f}. The selected copula, {copula_name(row.family, row.rotation)}, "
            f"implies {row.tau:.2f}"
            f"{Words(result).interval(row.tau_low, row.tau_high, '{:.2f}'.format)}."
        )
    elif row.independence_p >= SIGNIFICANT:
        yield (
            "The record does not show that an episode's peak depends on its length "
            f"({p_value(row.independence_p)})."
        )


def _level(result: EpisodeTables) -> Iterator[str]:
    """How the level moved, in one sentence; then more for the analyst."""
    if result.options.model:
        return
    words, table = Words(result), result.stations.set_index("station")
    adjusted = table[table.adjusted_rate.notna()] if "adjusted_rate" in table else table[:0]
    if len(table) == 1 and result.level_sentences:
        (sentences,) = result.level_sentences.values()
        yield from sentences.splitlines()
        for rate in adjusted.get("adjusted_rate", ()):
            yield f"{words.opening('episodes')} come {rounded(round(rate, 1) or rate)} times a {words.year}."
    elif len(adjusted):
        yield (
            f"{result.definition.pollutant} has clearly changed at "
            f"{named(adjusted.index, result.options.place_nouns)}, which{words.conditions()} can expect "
            f"{rounded(adjusted.adjusted_rate.mean(), 2)} episodes a {words.year}"
            f"{only_if(len(adjusted) > 1, ' on average')}, against {rounded(adjusted.rate.mean(), 2)} over "
            "the record."
        )


def _verdict(result: EpisodeTables) -> Iterator[str]:
    """How far to trust the model that gave the answers, from its counts of joint exceedances."""
    counts = result.counts
    if counts.agrees.all():
        yield f"The model agrees with the record's own counts of episodes in all {len(counts)} checks."
    else:
        yield (
            f"The model misses the record's own counts of episodes in {(~counts.agrees).sum()} of "
            f"{len(counts)} checks, so its return periods are to be taken with care."
        )
    words = Words(result)
    span = words.years(max(model.years for model in result.models.values()))
    if words.brief:
        at = only_if(len(words.brief) < len(result.models), f" at {listing(words.brief)}")
        yield (
            f"With only part of a {words.year} observed{at}, return periods in the tables hold only if the "
            "rest is like that part."
        )
    if len(words.brief) < len(result.models):
        yield (
            f"With {span} of record, longer return periods are extrapolated."
            if words.conditions()
            else f"Return periods are for the average of {span}, and longer ones are extrapolated."
        )
    yield only_if(_quotes_far_periods(result), _FAR)
    if not any(observed.doubted_records(result)):
        yield _doubted_peak(result)
    thin = [
        name
        for name, model in result.models.items()
        if np.count_nonzero(~model.sample.censored["duration"]) < FEWEST_FOR_ALL_FAMILIES
    ]
    at = only_if(len(result.records) > 1, f" at {listing(thin)}")
    if thin:
        yield f"With under {FEWEST_FOR_ALL_FAMILIES} complete episodes{at}, the figures are rough."


def _worst_miss(result: EpisodeTables) -> Iterator[str]:
    misses = result.counts[~result.counts.agrees.astype(bool)]
    if len(misses) and not result.options.model:
        worst = misses.loc[
            ((misses.expected - misses.observed).abs() / np.sqrt(misses.expected + 1)).idxmax()
        ]
        yield (
            f"The model is furthest off at the {worst.levels} of {worst.variables}"
            f"{only_if(len(result.records) > 1, f' at {worst.station}')}: {rounded(worst.expected)} "
            f"expected, {worst.observed:.0f} observed."
        )
