"""One pollutant's model: a power, seasons, a local level, GARCH and tails, which turn days into uniforms."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from airtail.errors import TooLittleData
from airtail.margins import Garch, GarchFit, Seasons, TailedDistribution, fit_garch, fit_seasons, fit_tails
from airtail.margins.garch import GarchWalk
from airtail.margins.local_level import LocalLevel, fit_local_level
from airtail.margins.reshaping import Reshaping, conditions_of, fit_reshaping
from airtail.margins.seasons import whitened
from airtail.margins.tailed import TailedFit
from airtail.numerics import Array
from airtail.options.dynamics import DynamicsOptions

FEWEST_DAYS = 150
_FEWEST_IN_TAIL = 10
_ROOTS = (0.25, 0.5, 0.75)


class Transform(NamedTuple):
    """With a `floor`, values are raised to `power` (0 for logarithms); lower ones count as the floor."""

    floor: float | None = None
    power: float = 0.0

    @property
    def name(self) -> str:
        return "none" if self.floor is None else f"power {self.power:g}" if self.power else "log"

    def forward(self, values: ArrayLike) -> Array:
        values = np.asarray(values, dtype=float)
        if self.floor is None:
            return values
        values = np.maximum(values, self.floor)
        return values**self.power / self.power if self.power else np.log(values)

    def back(self, y: Array) -> Array:
        if self.floor is None:
            return y
        if not self.power:
            return np.exp(y)
        return np.maximum(self.power * y, self.floor**self.power) ** (1 / self.power)

    def log_slope(self, values: ArrayLike) -> Array | float:
        return 0.0 if self.floor is None else (self.power - 1) * np.log(np.maximum(values, self.floor))


@dataclass(frozen=True)
class DailyMargin:
    """The fields with defaults came with format version 2; at those defaults they change nothing."""

    floor: float | None
    seasons: Seasons
    garch: Garch
    residuals: TailedDistribution
    power: float = field(default=0.0, metadata={"ge": 0, "lt": 1})
    local_level: LocalLevel = LocalLevel()  # noqa: RUF009 (frozen)
    reshaping: Reshaping | None = None

    @property
    def transform(self) -> Transform:
        return Transform(self.floor, self.power)

    def outlook(self, series: pd.Series) -> Outlook:
        y, days = self.transform.forward(series), pd.DatetimeIndex(series.index)
        level, scale = self.seasons.at(days)
        level = level + self.local_level.at(y - level)
        expected, spread = (x[:-1] for x in self.garch.filter((y - level) / scale))
        conditions = conditions_of(expected, self.seasons.phase(days))
        return Outlook(self, level, level + scale * expected, scale * spread, conditions)

    def driven_by(self, u: Array, days: pd.DatetimeIndex) -> Array:
        """The values on these days whose probability transforms are u."""
        walk, local, before, values = GarchWalk(self.garch), 0.0, 0.0, []
        calendar = *self.seasons.at(days), self.seasons.phase(days).T
        for z, level, scale, phase in zip(self.residuals.ppf(u), *calendar, strict=True):
            conditions, before = np.array([walk.mean, before, *phase]), walk.mean
            residual = float(self.reshaping.back(z, conditions) if self.reshaping else z)
            anomaly = local + scale * walk.step(residual)
            values.append(level + anomaly)
            local = self.local_level.after(local, anomaly)
        return self.transform.back(np.array(values))


@dataclass(frozen=True)
class Outlook:
    """The distribution of each day's value, given the days before it. `level` leaves out the last few."""

    margin: DailyMargin
    level: Array
    mean: Array
    spread: Array
    conditions: Array

    def standardised(self, values: ArrayLike) -> Array:
        z = (self.margin.transform.forward(values) - self.mean) / self.spread
        return self.margin.reshaping.forward(z, self.conditions) if self.margin.reshaping else z

    def cdf(self, values: ArrayLike) -> Array:
        return self.margin.residuals.cdf(self.standardised(values))


@dataclass(frozen=True)
class DailyMarginFit:
    """`residuals` are what is left of each day, after any reshaping."""

    margin: DailyMargin
    garch: GarchFit
    tails: TailedFit
    residuals: Array

    @property
    def uniforms(self) -> Array:
        return self.margin.residuals.cdf(self.residuals)


class _Anomalies(NamedTuple):
    """A series on one scale, with the likelihood a day by which Box and Cox (1964) compare scales."""

    transform: Transform
    seasons: Seasons
    local_level: LocalLevel
    values: Array
    likelihood: float


def fit_margin(series: pd.Series, options: DynamicsOptions) -> DailyMarginFit:
    values, needed = series.dropna().to_numpy(), max(FEWEST_DAYS, round(_FEWEST_IN_TAIL / options.tail))
    if len(values) < needed:
        raise TooLittleData(
            f"It has {len(values)} valid days, and {needed} are needed. Use a longer record; a day needs 75% "
            "of its hours."
        )
    levels, counts = np.unique(values, return_counts=True)
    if counts.max() > len(values) / 2:
        raise TooLittleData(
            f"It is {levels[counts.argmax()]:g} on {counts.max() / len(values):.0%} of its days, which "
            "leaves too little variation to model. Check the instrument and its detection limit."
        )
    transform, seasons, local_level, anomalies, _ = max(
        (_anomalies(series, transform, options) for transform in _transforms(values, options.transform)),
        key=lambda candidate: candidate.likelihood,
    )
    garch = fit_garch(anomalies, ar="bic" if options.ar is None else options.ar, errors=options.errors)
    z, reshaping = garch.residuals, None
    if options.middle == "empirical":
        phase = seasons.phase(pd.DatetimeIndex(series.index))
        conditions = conditions_of(garch.model.filter(anomalies)[0][:-1], phase)
        if reshaping := fit_reshaping(z, conditions):
            z = reshaping.forward(z, conditions)
    tails = fit_tails(z, options.tail, garch.model.law.cdf if options.middle == "law" else None)
    margin = DailyMargin(
        transform.floor, seasons, garch.model, tails.distribution, transform.power, local_level, reshaping
    )
    return DailyMarginFit(margin, garch, tails, z)


def _transforms(values: Array, choice: str) -> list[Transform]:
    """The scales to try."""
    positive = values[values > 0]
    if choice != "none" and len(positive) >= 0.99 * len(values):
        log = Transform(float(positive.min() / 2))
        return [log] if choice == "log" else [log, *(Transform(log.floor, x) for x in _ROOTS), Transform()]
    if choice == "log":
        raise TooLittleData(
            f"It is zero or less on {len(values) - len(positive)} days, too many for logarithms. Set "
            "`transform` to auto."
        )
    return [Transform()]


def _anomalies(series: pd.Series, transform: Transform, options: DynamicsOptions) -> _Anomalies:
    y, days, annual = transform.forward(series), pd.DatetimeIndex(series.index), options.seasons == "remove"
    weekday = {"auto": None, "remove": True, "keep": False}[options.weekday]
    follow = options.drift == "follow"
    seasons = fit_seasons(pd.Series(y, days), annual=annual, weekday=weekday, trend=follow)
    level, scale = seasons.at(days)
    local_level = fit_local_level(y - level, scale) if follow else LocalLevel()
    if annual:
        seasons = seasons.rescaled(y - level - local_level.at(y - level), days)
        level, scale = seasons.at(days)
    anomalies = (y - level - local_level.at(y - level)) / scale
    stretch = (np.log(scale) - transform.log_slope(series.to_numpy()))[~np.isnan(y)]
    likelihood = -np.log(np.nanstd(whitened(anomalies))) - stretch.mean()
    return _Anomalies(transform, seasons, local_level, anomalies, likelihood)
