"""Findings on what the record holds: how many episodes, or why none; the longest and the highest."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from airtail.core.wording import counted, dated, joined, only_if, rounded
from airtail.episodes.present.regional import extent, members_of, peak_meaning
from airtail.episodes.present.words import Words
from airtail.episodes.summaries import NEARLY_A_YEAR
from airtail.episodes.tables import EpisodeTables
from airtail.errors import listing
from airtail.observations.averaging import CAPTURE
from airtail.pipeline.suspect import caveat, doubtful

_AS_LARGE = {"duration": "as long", "intensity": "as high", "severity": "as large in total"}


def tally(result: EpisodeTables) -> Iterator[str]:
    words, table = Words(result), result.stations.set_index("station")
    who = table.index[0] if len(table) == 1 else f"The {counted(len(table), *result.options.place_nouns)}"
    who = "The region" if result.region else who
    count = counted(table.episodes.sum(), "episode") if table.episodes.any() else "no episode"
    opening = f"{who} had {count} of {words.subject}"
    if not table.episodes.any():
        at = only_if(len(table) > 1, f", at {table.highest_reading.idxmax()}")
        lasting = only_if(
            result.definition.min_duration,
            f" that lasted {words.size('duration', result.definition.min_duration)}",
        )
        yield f"{opening}{lasting}."
        yield (
            f"The highest {peak_meaning(result)} was "
            f"{words.size('intensity', table.highest_reading.max())}{at}."
        )
    elif result.options.model or table.observed_years.max() < NEARLY_A_YEAR:
        yield f"{opening}."
    elif len(table) == 1:
        row = table.iloc[0]
        is_gappy = result.definition.censoring == "bounds" and row.censored > 0.03 * row.episodes
        yield (
            f"{opening} in {words.years(row.observed_years)} of observed time: "
            f"{rounded(round(row.rate, 1) or row.rate)} a {words.year}."
        )
        yield only_if(is_gappy, f"That rate counts the {row.censored} cut short by a gap as half.")
        yield f"A typical one lasted {words.size('duration', result.episodes.duration.median())}."
    else:
        rates = table.rate[table.observed_years >= NEARLY_A_YEAR]
        yield f"{opening}."
        yield only_if(
            len(rates) > 1,
            f"They came most often at {rates.idxmax()} ({rounded(rates.max())} a {words.year} of observed "
            f"time) and least often at {rates.idxmin()} ({rounded(rates.min())}).",
        )
    clean = table.index[table.episodes == 0]
    if 0 < len(clean) < len(table):
        yield f"There was none at {listing(clean)}."


def unwatched(result: EpisodeTables) -> Iterator[str]:
    """Where no episode may mean a dead instrument, and not clean air."""
    (first, last), months = result.period, result.definition.months or range(1, 13)
    days = pd.date_range(first, last)
    steps = days.month.isin(months).sum() * 24 / result.definition.step
    doubts = []
    for station in result.stations.station[result.stations.episodes == 0]:
        readings = result.records[station].series.dropna()
        if len(readings) < CAPTURE * steps:
            doubts.append(
                f"{station} has readings for only {len(readings) / steps:.0%} of the time, the last on "
                f"{dated(readings.index[-1])}"
            )
        elif len(readings) > 1 and readings.nunique() == 1:
            doubts.append(f"the readings at {station} never vary")
    if doubts:
        yield f"The lack of episodes does not show clean air, since {listing(doubts)}. Check the instrument."


def records(result: EpisodeTables) -> Iterator[list[str]]:
    """The longest episode and the highest; the latest, where it is scored; and any still running."""
    episodes, holders = result.episodes, _holders(result)
    for index, titles in holders.items():
        yield list(_described(result, titles, episodes.loc[index]))
    if result.region and holders:
        yield list(extent(result, episodes.sort_values(["extent", "severity"]).iloc[-1]))
    if holders and len(running := episodes[episodes.ongoing & ~episodes.index.isin(holders)]):
        yield [f"An episode was still running at the last reading of {listing(running.station)}."]


def doubted_records(result: EpisodeTables) -> Iterator[str]:
    for index, titles in _holders(result).items():
        yield doubts(result, _name(result, titles), result.episodes.loc[[index]])


def _holders(result: EpisodeTables) -> dict[int, list[str]]:
    """The titles of each episode that holds any."""
    orders = {"latest": "end"} if result.options.model else {}
    orders |= {"longest": "duration", "highest": "intensity"}
    holders: dict[int, list[str]] = {}
    for title, column in orders.items() if len(result.episodes) else ():
        holders.setdefault(result.episodes.sort_values([column, "severity"]).index[-1], []).append(title)
    return holders


def _name(result: EpisodeTables, titles: list[str]) -> str:
    return f"The {joined(titles)} episode" if len(result.episodes) > 1 else "The episode"


def _described(result: EpisodeTables, titles: list[str], row: pd.Series) -> Iterator[str]:
    """What it holds the record for and how rare that is, then its other sizes."""
    words = Words(result)
    name = _name(result, titles) + only_if(len(result.records) > 1, f", at {row.station},")
    length, peak = (words.size(size, row[size]) for size in ("duration", "intensity"))
    if row.ongoing:
        lasted = f"began on {dated(row.start)} and was still running after {length}"
    else:
        lasted = f"lasted {only_if(row.censored, 'at least ')}{length} from {dated(row.start)}"
    peaked = f"peaked at {peak} on {dated(row.peak_time)}"
    if titles == ["highest"]:
        sizes, first, rest = ["intensity", "duration"], peaked, lasted
    else:
        sizes, first, rest = ["duration", "intensity"], lasted, peaked
    yield f"{name} {first}{only_if('highest' in titles[1:], f', peaking at {peak}')}."
    is_rated = row.station in result.models and (result.options.model or row.station not in words.brief)
    if is_rated:
        how_often = words.how_often(row, f"years_{sizes[0]}")
        yield f"{words.opening('one', row.station)} {_AS_LARGE[sizes[0]]} comes {how_often}."
    if is_rated or len(titles) == 1:
        yield f"It {rest}."
    if is_rated:
        second, total = (
            f"{_AS_LARGE[size]} comes {words.how_often(row, f'years_{size}', interval=False)}"
            for size in (sizes[1], "severity")
        )
        yield f"One {second}, and one {total}."
        yield only_if(row.ongoing, "It may yet become rarer.")


def passed_over(result: EpisodeTables) -> Iterator[str]:
    reasons = {
        True: "has one value a day. An analysis of days, with the average set to daily-mean, takes them in",
        False: (
            "is sampled too seldom to time an episode. To use them, give one value a day, such as the highest"
        ),
    }
    for is_daily, reason in reasons.items():
        if len(rows := result.passed_over[result.passed_over.is_daily == is_daily]):
            highest = rows.loc[rows.value.idxmax()]
            yield (
                f"Not counted: {counted(len(rows), 'reading')} above the threshold at "
                f"{listing(rows.station.unique())}, up to "
                f"{Words(result).size('intensity', highest.value)} on {dated(highest.time)}, from times when "
                f"the record {reason}."
            )


def doubts(result: EpisodeTables, subject: str, episodes: pd.DataFrame) -> str:
    """A sentence on a `subject` that rests on these episodes, if a doubtful reading is part of one."""
    if episodes.empty:
        return ""

    def places(row: Any) -> list[str]:
        return members_of(result, row.start).place.tolist() if result.region else [row.station]

    kept = pd.concat(
        [doubtful(result.suspect, places(row), row.start, row.end) for row in episodes.itertuples()]
    )
    # A pollutant that is stuck at a low value does not drive an index.
    return caveat(subject, kept[kept.kind == "spike"] if result.definition.standard else kept)
