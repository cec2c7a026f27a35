"""The annual cycle in a daily series' mean and scale, and its weekday effect."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy import special

from airtail.errors import AirtailError, TooLittleData
from airtail.numerics import Array
from airtail.numerics.harmonics import annual_waves
from airtail.numerics.optimise import maximise

SEASONS = ("Dec-Feb", "Mar-May", "Jun-Aug", "Sep-Nov")
MEAN_HARMONICS, SCALE_HARMONICS = 3, 2
WEEKDAY_LEVEL = 0.01
_FEWEST_FOR_TREND = 650  # two years, less the usual gaps


def season_of(days: pd.DatetimeIndex) -> Array:
    """Each day's position in SEASONS."""
    return days.month.to_numpy() % 12 // 3


@dataclass(frozen=True)
class Seasons:
    """The annual and weekly cycles of a daily series. The defaults change nothing.

    value = mean(day) + scale(day) * (weekday effect + anomaly).

    Parameters
    ----------
    mean, log_scale
        Each holds a constant, then the cosine and sine of each harmonic of the year.
    weekday
        Seven effects, from Monday on.

    Raises
    ------
    AirtailError
        If one of them has the wrong length.

    Examples
    --------
    >>> Seasons(mean=(50.0,)).at(pd.date_range("2024-01-01", periods=2))
    (array([50., 50.]), array([1., 1.]))
    """

    mean: tuple[float, ...] = (0.0,)
    log_scale: tuple[float, ...] = (0.0,)
    weekday: tuple[float, ...] = (0.0,) * 7

    def __post_init__(self) -> None:
        if len(self.weekday) != 7 or not len(self.mean) % 2 == len(self.log_scale) % 2 == 1:
            raise AirtailError("weekday needs 7 numbers, and mean and log_scale an odd number each.")

    def at(self, days: pd.DatetimeIndex) -> tuple[Array, Array]:
        """The level and the scale of each day."""
        waves = _waves(days, max(len(self.mean), len(self.log_scale)) // 2)
        scale = np.exp(self.log_scale @ waves[: len(self.log_scale)])
        return self.mean @ waves[: len(self.mean)] + scale * np.take(self.weekday, days.day_of_week), scale

    def phase(self, days: pd.DatetimeIndex) -> Array:
        """The cosine and sine of the year; or zeros, unless the cycles were fitted to all twelve months."""
        return _waves(days, 1)[1:] * (len(self.mean) > 3)

    def rescaled(self, anomalies: Array, days: pd.DatetimeIndex) -> Self:
        """The same cycles in level, with the scale fitted to what an AR(1) leaves of these anomalies.

        It gets as many harmonics as BIC supports. Noise in a scale is shared by pollutants that move
        together, and passes for a change in their dependence.
        """
        sizes = np.abs(whitened(anomalies))
        seen = ~np.isnan(sizes)
        sizes, waves = sizes[seen], _waves(days[1:], len(self.log_scale) // 2)[:, seen]

        def bic(log_scale: Array) -> float:
            logs = log_scale @ waves[: len(log_scale)]
            misfit = 2 * np.sum(logs + sizes * np.exp(-logs)) / dispersion
            return float(misfit + len(log_scale) * np.log(len(sizes)))

        fits = [_log_scale(sizes, waves[:count]) for count in range(1, len(waves) + 1, 2)]
        dispersion = np.var(sizes * np.exp(-fits[-1] @ waves))
        log_scale = min(fits, key=bic)
        weekday = np.multiply(self.weekday, np.exp(self.log_scale[0] - log_scale[0]))
        return replace(self, log_scale=tuple(log_scale.tolist()), weekday=tuple(weekday.tolist()))


def fit_seasons(
    series: pd.Series, *, annual: bool = True, weekday: bool | None = None, trend: bool = False
) -> Seasons:
    """Fit the annual cycle in a daily series' mean and scale, and its weekday effect.

    A record that lacks some month of the year gets one harmonic, since more would swing wildly there.

    Parameters
    ----------
    series
        Values indexed by date, with a row for every day and NaN for a missing one.
    annual
        Whether to fit the annual cycle.
    weekday
        Whether to fit the weekday effect. With None, it is kept only if a test at 1% finds it.
    trend
        Whether to keep a straight trend from bending the annual cycle, given two years of values or more.
        The trend itself stays in the anomalies.

    Returns
    -------
    Seasons
        The fitted cycles.

    Raises
    ------
    TooLittleData
        If the annual cycle explains every value.

    Examples
    --------
    >>> days = pd.date_range("2020-01-01", "2023-12-31")
    >>> values = 50 + 20 * np.cos(2 * np.pi * days.day_of_year.to_numpy() / 365.25)
    >>> noise = np.random.default_rng(0).normal(size=len(days))
    >>> [round(term) for term in fit_seasons(pd.Series(values + noise, days)).mean[:2]]
    [50, 20]
    """
    days, y = pd.DatetimeIndex(series.index), series.to_numpy(float)
    seen = ~np.isnan(y)
    most = MEAN_HARMONICS if days[seen].month.nunique() == 12 else 1
    mean, log_scale, anomaly = np.zeros(1), np.zeros(1), y
    if annual:
        waves = _waves(days, most)
        terms = waves
        if trend and seen.sum() >= _FEWEST_FOR_TREND:
            terms = np.vstack([waves, (np.arange(len(y)) - np.flatnonzero(seen).mean()) / len(y)])
        mean = np.linalg.lstsq(terms[:, seen].T, y[seen])[0][: len(waves)]
        anomaly = y - mean @ waves
        if np.abs(anomaly[seen]).max() <= 1e-9 * np.abs(y[seen]).max():
            raise TooLittleData("The annual cycle explains every value, so there is no variation to model.")
        waves = waves[: 1 + 2 * min(most, SCALE_HARMONICS)]
        log_scale = _log_scale(np.abs(anomaly[seen]), waves[:, seen])
        anomaly = anomaly / np.exp(log_scale @ waves)
    effects, weekdays = np.zeros(7), days.day_of_week.to_numpy()
    if weekday or (weekday is None and weekday_p_value(anomaly, weekdays) < WEEKDAY_LEVEL):
        effects = _weekday_means(anomaly - np.nanmean(anomaly), weekdays)[0]
    return Seasons(tuple(mean.tolist()), tuple(log_scale.tolist()), tuple(effects.tolist()))


def whitened(y: Array) -> Array:
    """What an AR(1) leaves of a series, from its second value on. A missing lag counts as the mean."""
    y = y - np.nanmean(y)
    lags = np.nan_to_num(y[:-1])
    return y[1:] - np.nansum(y[1:] * lags) / np.nansum(y * y) * lags


def weekday_p_value(y: Array, weekdays: Array) -> float:
    """Analysis of variance across the days of the week, after removing the day-to-day memory."""
    errors = whitened(y)
    means, counts = _weekday_means(errors, weekdays[1:])
    if counts.min() < 5:
        return 1.0
    between = counts @ (means - np.nanmean(errors)) ** 2
    return float(special.chdtrc(6, between / np.nanvar(errors)))


def _weekday_means(y: Array, weekdays: Array) -> tuple[Array, Array]:
    seen = ~np.isnan(y)
    counts = np.bincount(weekdays[seen], minlength=7)
    return np.bincount(weekdays[seen], y[seen], minlength=7) / np.maximum(counts, 1), counts


def _waves(days: pd.DatetimeIndex, harmonics: int) -> Array:
    numbers = days.to_numpy().astype("datetime64[D]").astype(float)
    return np.vstack([np.ones(len(days)), annual_waves(numbers, harmonics).T])


def _log_scale(sizes: Array, waves: Array) -> Array:
    """Model the mean absolute anomaly, which one haze episode sways far less than the variance."""

    def derivatives(_rows: Array, x: Array) -> tuple[Array, Array, Array]:
        log_scale = x @ waves
        ratio = sizes * np.exp(-log_scale)
        return -(log_scale + ratio).sum(1), (ratio - 1) @ waves.T, (-(waves * ratio) @ waves.T)[None]

    start = np.log(sizes.mean()) * np.eye(1, len(waves))
    return maximise(derivatives, start, -np.inf, np.inf).x[0]
