"""How often a series was sampled, judged from its times."""

import numpy as np

from airtail.observations.labels import DAY, HOUR, MINUTE

_ESTABLISHED = 12  # this many equal gaps in a row establish a sampling rate
_JITTER, _RECURRING = 0.04, 0.1
_SPARSE_BURSTS, _SPARSE_HOURS = 6, 36


def commonest(values: np.ndarray) -> float:
    """The most frequent value, and the least of them in a tie."""
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[counts.argmax()].item()


def sampling_steps(wall: np.ndarray) -> np.ndarray:
    """The sampling interval in force at each time, in seconds.

    Readings a few times a day, at uneven hours, count as hourly values with long gaps.
    """
    times, place = np.unique(wall, return_inverse=True)
    gaps = np.diff(times)
    if not len(gaps):
        return np.full(len(wall), HOUR)
    gaps = _steadied(gaps)
    starts = np.flatnonzero(np.diff(gaps, prepend=-1))
    lengths = np.diff(starts, append=len(gaps))
    rates = gaps[starts]
    plausible = (rates <= HOUR // 2) | (rates == HOUR) | ((rates == DAY) & (times[starts] % DAY == 0))
    starts = starts[plausible & (lengths >= _ESTABLISHED)]
    if not len(starts):
        return np.full(len(wall), _single_step(times, gaps))
    steps = gaps[starts][np.maximum(np.searchsorted(starts, np.arange(len(times)), side="right") - 1, 0)]
    # Readings that come sooner than the rate in force belong to the finest one.
    soonest = np.minimum(np.r_[gaps, DAY], np.r_[DAY, gaps])
    early = (2 * np.r_[gaps, soonest[-1]] <= steps) | ((steps == DAY) & (times % DAY != 0))
    return np.where(early, min(steps.min(), HOUR), steps)[place]


def _steadied(gaps: np.ndarray) -> np.ndarray:
    """The gaps without the jitter of loggers' clocks: in whole minutes, or at a sensor's own pace."""
    rounded = np.where(gaps < 45, gaps, np.round(gaps / MINUTE).astype(np.int64) * MINUTE)
    usual = commonest(rounded)
    pace = int(np.median(gaps[rounded == usual]))
    if pace < HOUR // 2 and abs(pace - usual) > _JITTER * pace:  # such as 147 s
        near = abs(gaps - pace) <= pace / 4
        rounded[near] = np.median(gaps[near])
    return rounded


def _single_step(times: np.ndarray, gaps: np.ndarray) -> int:
    usual = int(commonest(gaps))
    # Where many readings are missing, the commonest gap is a multiple of the step.
    shorter = gaps[gaps < usual]
    if usual <= HOUR and len(shorter) >= max(2, _RECURRING * len(gaps)):
        for step in np.unique(shorter)[::-1].tolist():
            if (shorter == step).sum() >= 2 and np.mean(gaps % step == 0) > 0.95:
                return step
    if usual < HOUR:
        return HOUR if usual > 45 * MINUTE else usual
    if usual >= DAY - HOUR and gaps.min() >= DAY - HOUR and (len(gaps) >= 5 or not (times % DAY).any()):
        return DAY
    regular = (
        len(gaps) >= 5
        and DAY % usual == 0
        and np.mean(gaps % usual == 0) > 0.95
        and np.mean(gaps == usual) > 2 / 3
    )
    return usual if regular and usual % HOUR == 0 else HOUR


def too_sparse(present: np.ndarray, step: int) -> np.ndarray:
    """On a grid of times x stations, the readings in stretches that were sampled on a slower schedule."""
    padded = np.pad(present, ((1, 1), (0, 0)))
    isolated = present & ~padded[:-2] & ~padded[2:]
    sparse = np.zeros_like(present)
    for column in np.flatnonzero(isolated.sum(axis=0) >= _SPARSE_BURSTS - 1):
        begins, ends = np.flatnonzero(np.diff(padded[:, column])).reshape(-1, 2).T
        short = np.pad(ends - begins <= 2, 1)
        for first, stop in np.flatnonzero(np.diff(short)).reshape(-1, 2):
            begin, end, bursts = begins[first], ends[stop - 1], stop - first
            if bursts >= _SPARSE_BURSTS and (end - begin) * step >= _SPARSE_HOURS * HOUR:
                sparse[begin:end, column] = _is_schedule(
                    np.flatnonzero(present[begin:end, column]) * step, bursts
                )
    return sparse & present


def _is_schedule(times: np.ndarray, bursts: int) -> bool:
    """Whether isolated readings recur daily or evenly, unlike those of an instrument that often fails."""
    gaps = np.diff(times)
    daily = np.isin(times + DAY, times) | np.isin(times - DAY, times)
    return len(times) <= 1.2 * bursts and float(max(daily.mean(), np.mean(gaps == commonest(gaps)))) >= 0.75
