"""What the regressions see at each issue time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import add

import numpy as np

from airtail.numerics import Array
from airtail.prediction.series import Patch, PlaceSeries
from airtail.prediction.settings import USUAL_DAYS, Settings, anomalies_of
from airtail.prediction.trailing import change, faded, lagged, steps_since, trailing_mean, usual_level

JUMP = 10  # mean changes from step to step
_WILD = 5  # mean deviations
_STUCK_SHARE = 0.25  # of a place's mean: lower values may sit at the detection limit
_FURTHEST_COVARIATE = 4
_TINY = 1e-9


def history_steps(per_day: int) -> int:
    """How much of the past bears on a forecast."""
    return (USUAL_DAYS + 16) * per_day if per_day > 1 else 4 * USUAL_DAYS


@dataclass(frozen=True, eq=False)
class Signals:
    """Arrays are places by steps, on the power scale. An anomaly is a departure from the usual level."""

    series: PlaceSeries
    settings: Settings

    @cached_property
    def scaled(self) -> Array:
        """The values, less those that have not moved for a whole spell."""
        values, scale = self.series.values, self.settings.scale
        is_stuck = steps_since(change(values, 1) != 0) >= self.series.pace.spell
        return scale.forward(
            np.where(is_stuck & (values > _STUCK_SHARE * scale.means[:, None]), np.nan, values)
        )

    @cached_property
    def is_fresh(self) -> Array:
        return ~np.isnan(self.scaled)

    @cached_property
    def usual(self) -> Array:
        return usual_level(self._bounded, self.series.pace.per_day, USUAL_DAYS)

    @cached_property
    def age(self) -> Array:
        """The steps since the last usable reading, which are infinite before the first."""
        return np.where(np.logical_or.accumulate(self.is_fresh, 1), steps_since(self.is_fresh), np.inf)

    @cached_property
    def alone(self) -> Signals:
        """The same with no other place and no covariate to look at."""
        return Signals(self.series, self.settings.alone())

    @cached_property
    def anomaly(self) -> Array:
        """With no gaps: a missing place moves with its neighbours."""
        (known, around), spell = self._credible, self.series.pace.spell
        return np.where(np.isnan(around), faded(known, spell), around + faded(known - around, spell))

    @cached_property
    def believed(self) -> Array:
        return self.usual + self.anomaly

    @property
    def is_doubted(self) -> Array:
        return np.abs(self.scaled - self.usual - self._credible[0]) > 0

    def courses(self) -> Array:
        """Each place's anomaly and its recent changes: places by steps by predictors."""
        return np.stack([*self._own, change(self.anomaly, 6), change(self.anomaly, 12)], axis=-1)

    def climate(self, patch: Patch) -> Array:
        """The usual level at each step ahead of these."""
        pace = self.series.pace
        return _earlier(self.usual, patch, -np.arange(1, pace.reach + 1) % pace.per_day)

    def first_guess(self, patch: Patch) -> Array:
        """The usual level plus today's anomaly, fading. The regressions learn what to add to it."""
        pace = self.series.pace
        fading = np.exp(-np.arange(1, pace.reach + 1, dtype=np.float32) / pace.per_day)
        return self.climate(patch) + self.anomaly[patch][..., None] * fading

    def shared(self, patch: Patch) -> Array:
        """The predictors whose coefficients all places share: places by steps by predictors."""
        pace, waves = self.series.pace, self._waves(patch)
        plain, by_time_of_day = (_stacked(columns, patch) for columns in self._shared_columns)
        lags = np.arange(2, pace.spell + 1)
        parts = [waves, plain, by_time_of_day, _earlier(self.anomaly, patch, lags) - by_time_of_day[..., :1]]
        if not pace.is_daily:
            thirds = np.arange(0, pace.per_day, pace.steps(3))
            parts.append(_earlier(self.usual, patch, thirds) - self._level[patch][..., None])
            parts += [by_time_of_day * waves[..., wave, None] for wave in range(1, 5)]
        return np.concatenate(parts, axis=-1)

    def local(self, patch: Patch) -> Array:
        """The predictors that have their own coefficients at each place."""
        parts = [self._waves(patch)[..., :5], self._offered[patch]]
        parts += [self._offered[places, patch.rows] for places in self.settings.neighbours[patch.places].T]
        return np.concatenate(
            [*parts, *(column[patch][..., None] for column in self._local_columns)], axis=-1
        )

    def conditions(self, patch: Patch) -> list[Array]:
        """The predictors of how large the errors will be."""
        return [column[patch] for column in self._condition_columns]

    @cached_property
    def _bounded(self) -> Array:
        """For slow averages, in which one wild reading would otherwise linger for weeks."""
        steps = USUAL_DAYS * self.series.pace.per_day
        level = trailing_mean(self.scaled, steps)
        return np.minimum(self.scaled, level + _WILD * trailing_mean(np.abs(self.scaled - level), steps))

    @cached_property
    def _credible(self) -> tuple[Array, Array]:
        """The measured anomalies, and those of the neighbours.

        A leap from both the last reading and the neighbours is cut short until the next reading bears it out.
        """
        raw, spell = self.scaled - self.usual, self.series.pace.spell
        before, around = lagged(faded(raw, spell), 1), self._around(raw, self.settings.likeness, np.nan)
        changes = np.abs(change(faded(self._bounded - self.usual, spell), 1))
        leap = JUMP * trailing_mean(np.where(self.is_fresh, changes, np.nan), 7 * spell)
        return np.clip(raw, np.fmin(before, around) - leap, np.fmax(before, around) + leap), around

    @cached_property
    def _level(self) -> Array:
        return trailing_mean(self._bounded, USUAL_DAYS * self.series.pace.per_day)

    @cached_property
    def _own(self) -> list[Array]:
        return self._course(self.anomaly)

    @property
    def _weights(self) -> list[Array]:
        return [self.settings.likeness, self.settings.lead] if self.settings.neighbours.size else []

    @cached_property
    def _regional(self) -> list[Array]:
        """The mean anomaly of the neighbours that are most alike, and of those that lead."""
        return [self._around(self.anomaly, weights, self.anomaly) for weights in self._weights]

    @cached_property
    def _covariates(self) -> list[tuple[Array, Array]]:
        """Each one's anomaly at the place, and among its neighbours, whose mean is less noisy."""
        pace, pairs = self.series.pace, []
        for values, spread in zip(self.series.covariates, self.settings.covariate_spreads, strict=False):
            own = np.clip(anomalies_of(values, pace) / spread, -_FURTHEST_COVARIATE, _FURTHEST_COVARIATE)
            around = self._around(own, self.settings.likeness, own)
            pairs.append((faded(own, pace.spell), faded(around, pace.spell)))
        return pairs

    @cached_property
    def _shared_columns(self) -> tuple[list[Array], list[Array]]:
        """Those that stand alone, and those whose effect changes with the time of day."""
        spell = self.series.pace.spell
        plain = [trailing_mean(self.anomaly, spells * spell) for spells in (3, 7)]
        by_time_of_day = [*self._own, self._level]
        for regional in self._regional:
            now, step, swing, settled, lately = self._course(regional)
            plain += [step, settled, *(change(regional, spell * part // 4) for part in (1, 2, 3, 4))]
            by_time_of_day += [now, swing, lately]
        # How long air lingers, and how much it takes after the neighbours', changes with the season.
        gaps = (regional - self.anomaly for regional in self._regional)
        plain += [self.series.season * part for part in (self.anomaly, self._own[-1], *gaps)]
        plain += self._fronts()
        for own, around in self._covariates:
            now, step, swing, settled, lately = self._course(around)
            plain += [own, change(own, 3), step, settled, lately, change(lately, spell)]
            # A wind clears more from foul air than from clean.
            plain += [part * self.believed for part in (now, swing, lately)]
            by_time_of_day += [now, swing]
        return plain, by_time_of_day

    @cached_property
    def _offered(self) -> Array:
        """What each place gives to its own regression and to its neighbours'."""
        now, _, swing, _, lately = self._own
        angle = 2 * np.pi * self.series.phase[: now.shape[1]]
        by_time_of_day = [] if self.series.pace.is_daily else [now * np.sin(angle), now * np.cos(angle)]
        return np.stack([now, swing, lately, *by_time_of_day], axis=-1)

    @cached_property
    def _local_columns(self) -> list[Array]:
        """Those of the shared predictors whose effect differs most from place to place."""
        columns = [own for own, _ in self._covariates]
        for regional in self._regional:
            columns += [regional - self.anomaly, change(regional, 1), change(regional, 3)]
        return columns

    @cached_property
    def _condition_columns(self) -> list[Array]:
        spell, anomaly = self.series.pace.spell, self.anomaly
        step, swing = (np.where(self.is_fresh, np.abs(change(anomaly, steps)), np.nan) for steps in (1, 6))
        columns = [
            np.ones_like(anomaly),
            np.broadcast_to(self.series.phase[: anomaly.shape[1]], anomaly.shape),
            self.believed,
            self._level,
            *(trailing_mean(step, steps) for steps in (3, spell, 7 * spell)),
            *(trailing_mean(swing, steps) for steps in (spell, 7 * spell)),
            *(trailing_mean(np.abs(anomaly), steps) for steps in (spell, 14 * spell)),
        ]
        if self._regional:
            gaps, unrest = [regional - anomaly for regional in self._regional], trailing_mean(step, 3)
            disagreement = reduce(add, map(np.abs, self._gaps())) / self.settings.neighbours.shape[1]
            columns += [*gaps, *map(np.abs, gaps), disagreement]
            columns.append(self._around(unrest, self.settings.likeness, unrest))
        return columns + [own for own, _ in self._covariates]

    def _gaps(self) -> Iterator[Array]:
        """From each place's anomaly to that of its first neighbour, of its second, and so on."""
        return (self.anomaly[places] - self.anomaly for places in self.settings.neighbours.T)

    def _fronts(self) -> Iterator[Array]:
        """Clean air reaches one neighbour at a time, so falls are averaged apart from rises."""
        for weights in self._weights:
            shares = (weights / np.maximum(weights.sum(1, keepdims=True), _TINY)).T[..., None]
            yield reduce(
                add, (share * np.minimum(gap, 0) for share, gap in zip(shares, self._gaps(), strict=True))
            )
            for steps in (1, 3, 6, 12):
                yield self._around(np.minimum(change(self.anomaly, steps), 0), weights, 0)

    def _course(self, anomaly: Array) -> list[Array]:
        """Now; the changes over one step and three; the last six against now; and the last spell."""
        settled, lately = (trailing_mean(anomaly, steps) for steps in (6, self.series.pace.spell))
        return [anomaly, change(anomaly, 1), change(anomaly, 3), settled - anomaly, lately]

    def _around(self, values: Array, weights: Array, default: Array | float) -> Array:
        """The weighted mean over the neighbours that have a value."""
        sums, total = np.zeros((2, *values.shape), np.float32)
        known, is_known = np.nan_to_num(values), ~np.isnan(values)
        for places, weight in zip(self.settings.neighbours.T, weights.T[..., None], strict=True):
            sums += weight * known[places]
            total += weight * is_known[places]
        return np.where(total > 0, sums / np.where(total > 0, total, 1), default)

    def _waves(self, patch: Patch) -> Array:
        """A constant and three harmonics of the day."""
        angle = 2 * np.pi * self.series.phase[patch.rows]
        waves = [np.ones_like(angle), *(wave(k * angle) for k in (1, 2, 3) for wave in (np.sin, np.cos))]
        return np.broadcast_to(np.transpose(waves), (*self.anomaly[patch].shape, len(waves)))


def _earlier(values: Array, patch: Patch, lags: Array) -> Array:
    steps = np.arange(patch.rows.start, patch.rows.stop)
    return values[patch.places].take(np.maximum(steps[:, None] - lags, 0), axis=1)


def _stacked(columns: list[Array], patch: Patch) -> Array:
    return np.stack([column[patch] for column in columns], axis=-1)
