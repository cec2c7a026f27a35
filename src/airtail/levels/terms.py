"""The terms of the weather model: what the weather is now, and has been over the last hours and days."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import ndimage

from airtail.levels.cycles import fitted
from airtail.numerics import Array
from airtail.numerics.harmonics import YEAR, annual_waves
from airtail.numerics.recursion import accumulate
from airtail.observations.weather import wind_components

_MEMORIES = (1, 8, 24, 72)  # hours
_BENDS = (0.2, 0.5, 0.8)  # quantiles
_SECTORS, _PATTERNS = 8, 100
_BRIDGED = 6  # hours
_SKEWED = ("rain", "mixing_height")


class Terms(NamedTuple):
    """Columns with a row for each part of each day, and the ridge penalty on each of their coefficients."""

    columns: Array
    penalty: float


def calendar_terms(days: int, parts: int) -> list[Terms]:
    """The time of day, the season, their product, and the weekday."""
    time, part = _clock(days, parts)
    waves = annual_waves(time, 3)
    return [
        Terms(part, 1e-6),
        Terms(np.column_stack([waves, _products(part[:, 1:], waves[:, :2])]), 5),
        Terms(_standardised(np.eye(7)[time.astype(int) % 7]), 500),
    ]


def drift_terms(days: int, parts: int) -> list[Terms]:
    """A trend and slow swings, so that a change in emissions is not put down to the weather."""
    time, _ = _clock(days, parts)
    knots = np.linspace(0, days, max(round(2 * days / YEAR), 1) + 1)
    hats = np.maximum(1 - abs(time[:, None] - knots) / knots[1], 0)
    return [Terms((time[:, None] - days / 2) / YEAR, 1), Terms(hats, 100)]


def weather_terms(hourly: pd.DataFrame, parts: int) -> list[Terms]:
    """`hourly` has a row for each hour of whole days. Its gaps get what is usual for the hour and season."""
    days = len(hourly) // 24
    time, part = _clock(days, parts)
    part, waves = part.astype(np.float32), annual_waves(time, 2).astype(np.float32)
    variables, sectors = _variables(hourly)

    def remembered(values: Array, memory: float) -> Array:
        decay, mean = np.exp(-1 / memory), values.mean(axis=1, keepdims=True)
        smooth = accumulate(np.full(24 * days, decay), (1 - decay) * (values - mean)) + mean
        return (smooth.reshape(len(values), days * parts, 24 // parts) @ np.ones(24 // parts)).T

    recent = [_standardised(remembered(variables, memory)) for memory in _MEMORIES]
    cycles = np.column_stack([part, waves])
    now, hours, day = (_standardised(values - fitted(cycles, values)) for values in recent[:3])
    first, second = np.triu_indices(len(variables))
    terms = [
        Terms(np.column_stack(recent), 15),
        Terms(np.column_stack([_bends(recent[0]), _bends(recent[2])]), 200),
        Terms(_products(np.column_stack([now, day]), waves[:, :2]), 400),
        Terms(_products(hours, part), 400),
        Terms(_standardised(np.clip(hours[:, first] * hours[:, second], -5, 5)), 1000),
        Terms(_likeness(np.column_stack([hours, 0.6 * day, 1.5 * waves[:, :2]])), 300),
    ]
    if len(sectors):
        exposure = np.column_stack([remembered(sectors, memory) for memory in (4, 16)])
        terms.append(Terms(_standardised(np.sqrt(np.maximum(exposure, 0))), 200))
    return terms


def _variables(hourly: pd.DataFrame) -> tuple[Array, Array]:
    """The variables x hours, without gaps; and how strongly the wind blows from each sector."""
    table = hourly.drop(columns="wind_direction", errors="ignore")
    table = table.assign(**{name: np.sqrt(table[name]) for name in _SKEWED if name in table})
    if "wind_direction" in hourly:
        table = table.join(wind_components(hourly))
    values = dict(zip(table, map(_filled, table.to_numpy().T), strict=True))
    if "temperature" in values:  # a wide range marks clear, still weather
        values["range"] = ndimage.morphological_gradient(values["temperature"], size=24)
    sectors = np.empty((0, len(hourly)))
    if "east" in values:
        wind = np.array([values["east"], values["north"]])
        angles = np.linspace(0, 2 * np.pi, _SECTORS, endpoint=False)
        along = np.maximum(np.column_stack([np.sin(angles), np.cos(angles)]) @ wind, 0)
        sectors = along**2 / (np.hypot(*wind) ** 1.5 + 1e-9)
    return np.array(list(values.values())), sectors


def _filled(values: Array) -> Array:
    hours, known = np.arange(len(values)), ~np.isnan(values)
    line = np.interp(hours, hours[known], values[known])
    far = ~ndimage.maximum_filter1d(known, _BRIDGED + 1)
    if not far.any():
        return line
    by_hour = np.where(far, np.nan, line).reshape(-1, 24)
    whole = np.isnan(by_hour).sum(axis=1) == 0
    if not whole.any():
        return line
    days = np.arange(len(by_hour))
    usual = fitted(np.column_stack([np.ones(len(days)), annual_waves(days, 2)]), by_hour, whole)
    return np.where(far, usual.ravel(), line)


def _clock(days: int, parts: int) -> tuple[Array, Array]:
    """Each row's time in days, and a column that marks each part of the day."""
    rows = np.arange(days * parts)
    return rows / parts, np.eye(parts)[rows % parts]


def _standardised(columns: Array) -> Array:
    centred = np.subtract(columns, columns.mean(axis=0), dtype=np.float32)
    return centred / (np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(centred)) + 1e-6)


def _products(left: Array, right: Array) -> Array:
    return np.column_stack([left * column[:, None] for column in right.T] or [left[:, :0]])


def _bends(columns: Array) -> Array:
    """Linear splines, which go on straight beyond the weather that was seen."""
    return _standardised(
        np.column_stack([abs(columns - knot) for knot in np.quantile(columns, _BENDS, axis=0)])
    )


def _likeness(states: Array) -> Array:
    """How like each of some patterns from the record the weather is, for effects that need several causes."""
    patterns = states[np.linspace(0, len(states) - 1, _PATTERNS).astype(int)]
    distance = (states**2).sum(axis=1)[:, None] + (patterns**2).sum(axis=1) - 2 * states @ patterns.T
    return _standardised(np.exp(-distance / (2 * states.var(axis=0).sum())))
