"""Statistics, tests and leads for the station pairs of one period."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from airtail.network import leads
from airtail.network.chi import chi_by_chance, chi_by_lag
from airtail.network.permutation import count_losses
from airtail.network.tails import Tails
from airtail.network.tqcc import chi_square_p, tqcc_by_lag
from airtail.numerics import Array, Columns
from airtail.numerics.discoveries import discovery_cutoff
from airtail.numerics.parallel import Workers
from airtail.options.network import MOST_PERMUTATIONS, NetworkOptions

#: A block holds the pairs between two runs of this many stations.
BLOCK_STATIONS = 192
#: The cut-off of the p-values is resolved once it stands for this many losing permutations.
_RESOLUTION = 10
_MARGIN, _MOST_GROWTH = 1.2, 4
_PAIRS_IN_CACHE = 256


def measure_pairs(
    tails: Tails, a: Array, b: Array, period: str, options: NetworkOptions, workers: Workers
) -> Columns:
    """The numbers of the pairs table. `a` and `b` are rows of `tails`; lags are in hours."""

    squares = a // BLOCK_STATIONS * len(tails.names) + b // BLOCK_STATIONS

    def in_blocks(
        work: Callable[..., Columns],
        rows: Array,
        label: str,
        tails: Tails = tails,
        blocks: Array = squares,
        **settings: object,
    ) -> Columns:
        block = blocks[rows]
        order = np.argsort(block, kind="stable")
        split = np.split(order, np.flatnonzero(np.diff(block[order])) + 1)
        items = [(tails, a[rows[own]], b[rows[own]]) for own in split]
        items = list(map(_to_send, items)) if workers.scheduler else items
        parts = workers.each(partial(work, **settings), items, f"{period}: {label}", threads=True)
        columns: Columns = {}
        for part, own in zip(parts, split, strict=True):
            for name, values in part.items():
                columns.setdefault(name, np.empty(len(rows), values.dtype))[own] = values
        return columns

    everything = np.arange(len(a))
    pairs = in_blocks(_describe, everything, "measuring pairs", options=options)
    if options.test == "permutation":
        # A strip holds all the pairs in which a station is the shuffled one, so it is shuffled only once.
        # The longest strips go first, so that the cores finish together.
        strips: dict[str, Any] = {"tails": tails.for_testing(), "blocks": -(4 * b // BLOCK_STATIONS)}
        permute = partial(in_blocks, _permute, label="testing pairs", **strips)
        pairs |= _permutation_p(permute, len(a), period, options)
    pairs["significant"] = pairs["p_value"] <= _cutoff(pairs["p_value"], options)
    pairs["lag_low"], pairs["lag_high"] = np.full((2, len(a)), np.nan)
    if options.lead == "excess" and len(linked := np.flatnonzero(pairs["significant"])):
        ends = in_blocks(
            _intervals, linked, "timing leads", key=(options.seed, period), confidence=options.confidence
        )
        pairs["lag_low"][linked] = np.minimum(ends["low"], pairs["lag"][linked])
        pairs["lag_high"][linked] = np.maximum(ends["high"], pairs["lag"][linked])
        pairs["order"] = leads.order_of(pairs["lag"], pairs["lag_low"], pairs["lag_high"])
    return pairs


def pairs_table(pairs: Columns, names: pd.Index, a: Array, b: Array) -> pd.DataFrame:
    shown = ["q0", "q_max", "d_biggest", "q_one_sided", "chi0", "chi_max", "chi_chance"]
    shown += ["lag", "lag_low", "lag_high"]
    return pd.DataFrame(
        {"station_a": names.take(a), "station_b": names.take(b)}
        | {name: pairs[name] for name in shown}
        | {"order": pd.Index(leads.ORDERS).take(pairs["order"])}
        | {name: pairs[name] for name in ["p_value", "permutations", "significant"]},
        copy=False,
    )


def joined(parts: list[Columns]) -> Columns:
    if len(parts) == 1:  # a national table is large to copy
        return parts[0]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _to_send(block: tuple[Tails, Array, Array]) -> tuple[Tails, Array, Array]:
    """With the tails of its own stations alone."""
    tails, a, b = block
    stations, rows = np.unique(np.concatenate([a, b]), return_inverse=True)
    return tails.take(stations), rows[: len(a)], rows[len(a) :]


def _describe(block: tuple[Tails, Array, Array], options: NetworkOptions) -> Columns:
    tails, a, b = block
    cuts = [slice(first, first + _PAIRS_IN_CACHE) for first in range(0, len(a), _PAIRS_IN_CACHE)]
    return joined([_describe_few(tails, a[cut], b[cut], options) for cut in cuts])


def _describe_few(tails: Tails, a: Array, b: Array, options: NetworkOptions) -> Columns:
    grid, pair = tails.grid, np.arange(len(a))
    (q, is_one_sided), chi = tqcc_by_lag(tails, a, b), chi_by_lag(tails, a, b)
    q_max = np.fmax.reduce(q, axis=1)
    biggest = grid.lags[(q == q_max[:, None]).take(grid.lags + grid.reach, axis=1).argmax(1)]
    columns = {
        "q0": q[:, grid.reach],
        "q_max": q_max,
        "d_biggest": np.where(np.isnan(q_max), np.nan, biggest * grid.hours),
        "q_one_sided": is_one_sided[pair, biggest + grid.reach] & ~np.isnan(q_max),
        "chi0": chi[:, grid.reach].astype(float).round(6),
        "chi_max": np.fmax.reduce(chi, axis=1).astype(float).round(6),
        "chi_chance": chi_by_chance(tails, a, b).round(6),
        "order": np.full(len(a), leads.UNDETERMINED),
    }
    if options.lead == "excess":
        columns["lag"] = leads.best_lags(tails, a, b) * grid.hours
    else:
        columns["lag"] = biggest * grid.hours
        is_clear = q[pair, grid.reach - biggest] != q_max
        columns["order"] = np.select(
            [np.isnan(q_max), biggest == 0, is_clear & (biggest > 0), is_clear],
            [leads.UNDETERMINED, leads.SIMULTANEOUS, leads.A_LEADS, leads.B_LEADS],
        )
    if options.test == "chi-square":
        columns |= {"p_value": chi_square_p(tails, a, b, q_max, biggest), "permutations": np.zeros_like(a)}
    return columns


def _permutation_p(
    permute: Callable[..., Columns], count: int, period: str, options: NetworkOptions
) -> Columns:
    """Test every pair, then go on with the smallest p-values until the cut-off between them is resolved."""
    losses, tried = np.zeros((2, count), int)
    p_value, rows = np.full(count, np.nan), np.arange(count)
    done, goal = 0, options.permutations
    enough = max(math.ceil(options.alpha * (goal + 1)), _RESOLUTION)
    while goal > done and len(rows):
        batch = permute(rows, permutations=goal - done, enough=enough, key=(options.seed, period, done))
        losses[rows] += batch["losses"]
        tried[rows] += batch["tried"]
        p_value = (losses + 1) / (tried + 1)
        shortfall = _RESOLUTION / (_cutoff(p_value, options) * (goal + 1))
        if shortfall <= 1:
            break
        rows, enough = np.flatnonzero(losses < _RESOLUTION), _RESOLUTION
        done, goal = goal, min(int(min(_MARGIN * shortfall, _MOST_GROWTH) * (goal + 1)), MOST_PERMUTATIONS)
    return {"p_value": p_value, "permutations": tried}


def _cutoff(p_values: Array, options: NetworkOptions) -> float:
    return options.alpha if options.control == "none" else discovery_cutoff(p_values, options.alpha)


def _permute(block: tuple[Tails, Array, Array], permutations: int, enough: int, key: tuple) -> Columns:
    losses, tried = count_losses(*block, permutations=permutations, enough=enough, key=key)
    return {"losses": losses, "tried": tried}


def _intervals(block: tuple[Tails, Array, Array], key: tuple[int, str], confidence: float) -> Columns:
    tails, a, b = block
    _, low, high = (
        leads.leads_with_intervals(tails, a, b, np.arange(len(a)), key, confidence) * tails.grid.hours
    )
    return {"low": low, "high": high}
