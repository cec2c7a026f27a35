"""Summaries of the recent past, along the last axis. Gaps are NaN."""

import numpy as np

from airtail.numerics import Array


def lagged(values: Array, steps: int) -> Array:
    """The values some steps earlier. The first stands for those before the record."""
    return values.take(np.maximum(np.arange(values.shape[-1]) - steps, 0), axis=-1)


def change(values: Array, steps: int) -> Array:
    return values - lagged(values, steps)


def trailing_sum(values: Array, steps: int) -> Array:
    """The sum over the last `steps`, the present one included."""
    sums = values.astype(float)
    np.cumsum(sums, axis=-1, out=sums)
    sums[..., steps:] -= sums[..., :-steps]
    return sums


def trailing_mean(values: Array, steps: int) -> Array:
    """The mean of what is known among the last `steps`, or zero if nothing is.

    >>> trailing_mean(np.array([1, 3, np.nan, np.nan]), 2).tolist()
    [1.0, 2.0, 3.0, 0.0]
    """
    is_known = ~np.isnan(values)
    if is_known.all():
        counts = np.minimum(np.arange(1, values.shape[-1] + 1), steps)
        return (trailing_sum(values, steps) / counts).astype(np.float32)
    sums = trailing_sum(np.where(is_known, values, 0), steps)
    return (sums / np.maximum(trailing_sum(is_known, steps), 1)).astype(np.float32)


def usual_level(values: Array, per_day: int, days: int) -> Array:
    """The mean at this time of day over the last days, drawn towards the overall mean if few are known."""
    places, length = values.shape
    padded = np.pad(values, ((0, 0), (0, -length % per_day)), constant_values=np.nan)
    by_time_of_day = padded.reshape(places, -1, per_day).mT
    sums, counts = (
        trailing_sum(part, days).mT.reshape(places, -1)[:, :length]
        for part in (np.nan_to_num(by_time_of_day), ~np.isnan(by_time_of_day))
    )
    return ((sums + trailing_mean(values, days * per_day)) / (counts + 1)).astype(np.float32)


def steps_since(flags: Array) -> Array:
    """How many steps ago a flag was last set. The start of the record counts as one."""
    steps = np.arange(flags.shape[-1])
    return steps - np.maximum.accumulate(np.where(flags, steps, 0), axis=-1)


def faded(values: Array, memory: int) -> Array:
    """Gaps filled with the last known value, which fades to zero over about `memory` steps."""
    age = steps_since(~np.isnan(values))
    last = np.take_along_axis(values, np.arange(values.shape[-1]) - age, axis=-1)
    return np.nan_to_num(last * np.exp(-age.astype(np.float32) / memory))
