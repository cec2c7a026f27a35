"""The mean of a city's stations, as it would be if all of them reported."""

from collections.abc import Hashable
from itertools import pairwise

import numpy as np
import pandas as pd
lazy from scipy.sparse.csgraph import connected_components

from airtail.numerics import Array
from airtail.observations import Panel
from airtail.observations.calendar import month_numbers

_WEEK = pd.Timedelta(days=7)
_PARTS_OF_DAY, _SEASONS = 6, 4
_POOLED = 0.1  # the part of a cell's weights that comes from the whole record
_FIRST_RENEWALS = (1, 2, 4)  # days
_KEPT = 0.7  # of a pair's past, at each renewal that has news of it
_LEAST_RATIO, _HIGHEST_LEVEL = 0.1, 4
_EQUAL_READINGS = 0.01  # imagined for each pair of stations, which links those that have not met


def city_means(panel: Panel, city_of: pd.Series) -> tuple[pd.DataFrame, list[str]]:
    """Times x cities, and the stations left out because they cannot be compared with the rest of theirs.

    A station's weight is its usual ratio to the others in that season and part of the day. The sum of the
    readings over the sum of their weights is then the plain mean when all report, and keeps its level when
    some do not. A time is a gap if fewer than half of that month's stations report.
    """
    times, names, values = panel.values.index, panel.values.columns, panel.values.to_numpy(float)
    cells = _cells(times)
    _, firsts, month = np.unique(month_numbers(times), return_index=True, return_inverse=True)
    means, apart = {}, []
    for city, columns in names.to_series().groupby(city_of).indices.items():
        is_comparable = _comparable(~np.isnan(values[:, columns]), _WEEK // panel.step)
        apart += names[columns[~is_comparable]].tolist()
        readings = values[:, columns[is_comparable]]
        present = ~np.isnan(readings)
        at_work = np.logical_or.reduceat(present, firsts).sum(axis=1)[month]
        is_enough = 2 * present.sum(axis=1) >= np.maximum(at_work, 1)
        if is_enough.any():
            expected = (_weights(readings, cells)[cells] * present).sum(axis=1)
            means[city] = np.nansum(readings, axis=1) / np.where(is_enough, expected, np.nan)
    return _table(means, times), apart


def running_city_means(panel: Panel, city_of: pd.Series) -> pd.DataFrame:
    """Times x cities, adjusted as in `city_means` but by weights from earlier readings alone.

    The weights are renewed each week, and sooner at the start. One station is enough for a mean.
    """
    times, values = panel.values.index, panel.values.to_numpy(float)
    days = np.asarray((times - times[0]).days)
    renewals = np.unique(days.searchsorted([*_FIRST_RENEWALS, *range(0, days[-1] + 1, 7), np.inf]))
    cells, means = _cells(times), {}
    for city, columns in panel.values.columns.to_series().groupby(city_of).indices.items():
        readings = values[:, columns]
        expected = _running_weights(readings, cells, renewals).sum(axis=1, where=~np.isnan(readings))
        means[city] = np.nansum(readings, axis=1) / np.where(expected > 0, expected, np.nan)
    return _table(means, times)


def _cells(times: pd.DatetimeIndex) -> Array:
    return np.asarray(times.month % 12 // 3 * _PARTS_OF_DAY + times.hour * _PARTS_OF_DAY // 24)


def _table(means: dict[Hashable, Array], times: pd.DatetimeIndex) -> pd.DataFrame:
    # Sums leave noise in the last digits, which must not tip a mean over a threshold.
    return pd.DataFrame(means, times).rename_axis(columns="station").round(10)


def _comparable(present: Array, week: int) -> Array:
    """The stations, joined by overlapping records, that cover most time. No ratio is known without one."""
    overlap = present.T.astype(float) @ present
    have_met = overlap >= max(min(week, overlap.max() / 4), 1)
    if have_met.all():
        return have_met[0]
    count, groups = connected_components(have_met)
    return groups == np.argmax([present[:, groups == group].any(axis=1).sum() for group in range(count)])


def _weights(readings: Array, cells: Array) -> Array:
    """For each cell, the stations' ratios to their mean."""
    positive = np.maximum(readings, 1e-6 * (np.nanmean(np.abs(readings)) or 1))
    return _balanced(_pair_sums(positive, cells), len(np.unique(cells)))


def _running_weights(readings: Array, cells: Array, renewals: Array) -> Array:
    """Times x stations: the weights as of the last renewal. A station not yet seen has a weight of 1."""
    weights, stations = np.ones_like(readings), readings.shape[1]
    if stations == 1:
        return weights
    bounded = _bounded(readings)
    sums = np.zeros((_SEASONS * _PARTS_OF_DAY, stations, stations))
    for start, stop in pairwise(renewals):
        if len(seen := np.flatnonzero(sums.any(axis=(0, 1)))):
            known = sums[:, seen[:, None], seen] + _EQUAL_READINGS / len(seen)
            used = int(np.count_nonzero(sums.any(axis=(1, 2))))
            weights[start:stop, seen] = _balanced(known, used)[cells[start:stop]]
        latest = _pair_sums(bounded[start:stop], cells[start:stop])
        sums = np.where(latest > 0, _KEPT * sums + latest, sums)
    return weights


def _bounded(readings: Array) -> Array:
    """Unscreened readings over the city's mean so far, bounded so that no wild one decides a weight."""
    positive, reporting = np.maximum(readings, 1e-12), np.sum(~np.isnan(readings), axis=1, keepdims=True)
    level = np.nansum(positive, axis=1, keepdims=True) / np.maximum(reporting, 1)
    so_far = level.cumsum(axis=0) / np.maximum((level > 0).cumsum(axis=0), 1)
    return np.maximum(positive, _LEAST_RATIO * level) / np.maximum(so_far, level / _HIGHEST_LEVEL)


def _pair_sums(readings: Array, cells: Array) -> Array:
    """For each cell, S[i, j]: the sum of i's part in the mean, over the times when j reported too."""
    present = ~np.isnan(readings)
    shares = np.nan_to_num(readings) / np.maximum(present.sum(axis=1, keepdims=True), 1)
    sums = np.zeros((_SEASONS * _PARTS_OF_DAY, readings.shape[1], readings.shape[1]))
    for cell in np.unique(cells):
        sums[cell] = shares[cells == cell].T @ present[cells == cell]
    return sums


def _balanced(sums: Array, cells_used: int) -> Array:
    """For each cell, the weights w with a mean of 1.

    S[i, j] w[j] = S[j, i] w[i] if the stations keep fixed ratios. Summed over j, that is a linear system,
    which also links stations that never met.
    """
    sums, stations = sums + _POOLED * sums.sum(axis=0) / cells_used, sums.shape[1]
    balance = sums - np.eye(stations) * sums.sum(axis=1)[:, None]
    balance[:, 0] = 1 / stations  # the equations fix only ratios, so one gives way to a mean weight of 1
    return np.linalg.inv(balance)[:, :, 0]
