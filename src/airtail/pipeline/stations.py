"""The last stage of an analysis by station: map over them, skip with a reason, and join the tables."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial

import pandas as pd

from airtail.errors import TooLittleData
from airtail.numerics.parallel import ALONE, Workers
from airtail.options.shared import RunOptions

_MOST_REASONS = 3


def map_stations[Input, Output](
    work: Callable[[str, Input, Workers], Output],
    inputs: Mapping[str, Input],
    options: RunOptions,
    label: str,
) -> tuple[dict[str, Output], dict[str, str]]:
    """What `work(station, input, workers)` gives at each station, and why any station was skipped.

    Work that raises `TooLittleData` skips its station, and it is an error only if all do. Stations are shared
    among the workers. One that would run alone is handed them instead, to share out its own loops.
    """
    workers, items = Workers(options.jobs, options.scheduler), list(inputs.items())
    ends_alone = len(items) == 1 or (not workers.scheduler and len(items) % workers.cores == 1)
    shared = len(items) - ends_alone
    attempts = workers.map(partial(_attempt, work, ALONE), items[:shared], label) if shared else []
    attempts += ALONE.map(partial(_attempt, work, workers), items[shared:], label) if ends_alone else []
    done, skipped = {}, {}
    for station, attempt in zip(inputs, attempts, strict=True):
        if isinstance(attempt, TooLittleData):
            skipped[station] = str(attempt)
        else:
            done[station] = attempt
    if not done:
        reasons = [f"{station}: {reason}" for station, reason in skipped.items()]
        raise TooLittleData(" ".join(["No station can be analysed.", *reasons[:_MOST_REASONS]]))
    return done, skipped


def join_tables(by_station: Mapping[str, Mapping[str, pd.DataFrame]]) -> dict[str, pd.DataFrame]:
    """Stack the stations' tables of each name, under a first column `station`. Empty ones are left out."""
    parts: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
    for station, tables in by_station.items():
        for name, table in tables.items():
            if len(table):
                parts[name][station] = table
    joined = {name: pd.concat(tables.values(), ignore_index=True) for name, tables in parts.items()}
    for name, tables in parts.items():
        joined[name].insert(0, "station", pd.Index(list(tables)).repeat(list(map(len, tables.values()))))
    return joined


def _attempt[Input, Output](
    work: Callable[[str, Input, Workers], Output], workers: Workers, item: tuple[str, Input]
) -> Output | TooLittleData:
    try:
        return work(*item, workers)
    except TooLittleData as error:
        return error.with_traceback(None)
