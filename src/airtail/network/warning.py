"""Early warning: whose readings foretell the onset of a city's own exceedances, judged on later data.

At each quiet hour, the forecaster gives the chance of an exceedance within a horizon: from the city's own
past for the baseline, and with one other city's help for the warning.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from airtail.numerics import Array
from airtail.prediction.forecaster import roll
from airtail.prediction.scores import Onsets, by_block, share, skill
from airtail.prediction.series import WITHIN, PlaceSeries
from airtail.prediction.settings import choose_settings
from airtail.prediction.signals import Signals
from airtail.prediction.sources import Trial, confirmed, trials

FEWEST_ONSETS = 8
SKILL, NO_SKILL, TOO_FEW = "skill", "no skill", "too few onsets"


@dataclass(frozen=True, eq=False)
class Cities:
    """The cities' series, and each one's level to warn of. Steps before `split` are earlier."""

    names: pd.Index
    series: PlaceSeries
    levels: Array
    split: int

    @cached_property
    def onsets(self) -> Onsets:
        return Onsets.of(self.series.values, self.levels, self.series.pace)


def warn_cities(cities: Cities, is_allowed: Array, confidence: float) -> pd.DataFrame:
    """Each city's best sources, best first. `is_allowed` is cities by cities, and says which may warn."""
    earlier, later = (part.sum(1) for part in np.split(cities.onsets.begins, [cities.split], axis=1))
    has_enough = np.minimum(earlier, later) >= FEWEST_ONSETS
    verdicts = np.where(has_enough, NO_SKILL, TOO_FEW)
    table = pd.DataFrame(
        {"city": cities.names, "level": cities.levels, "rank": 1, "onsets": later, "verdict": verdicts}
    )[~np.isnan(cities.series.values).all(1)]
    if not has_enough.any():
        return table
    signals = Signals(cities.series, choose_settings(cities.series.before(cities.split), is_allowed))
    found = trials(
        signals, roll(signals.alone).outlook, cities.split, WITHIN, is_allowed & has_enough[:, None]
    )
    if not (parts := [_scored(cities, trial, confidence) for trial in found]):
        return table
    scored = pd.concat(parts)
    has_skill = confirmed(scored.p_value.to_numpy(), confidence) & (scored.hit_rate > 0)
    scored["verdict"] = np.where(has_skill, SKILL, NO_SKILL)
    return pd.concat([scored, table[~table.city.isin(scored.city)]]).sort_values(["city", "rank"])


def first_choices(warnings: pd.DataFrame) -> pd.DataFrame:
    """For each city, its first choice among those with skill, or else its first."""
    return warnings.loc[(warnings.verdict == SKILL).groupby(warnings.city).idxmax()]


def _scored(cities: Cities, trial: Trial, confidence: float) -> pd.DataFrame:
    pace, places, steps = cities.series.pace, trial.places, trial.target.steps
    levels, later = cities.levels[places].astype(np.float32), slice(cities.split, None)
    earlier = slice(max(cities.split - steps, 0))
    highest = cities.series.outcomes[places, :, pace.scored.index(trial.target)]
    passed, is_scored = highest > levels[:, None], cities.onsets.quiet[places] & ~np.isnan(highest)
    columns: dict[str, Any] = {
        "city": cities.names[places],
        "level": cities.levels[places],
        "rank": trial.ranks,
        "warned_by": cities.names[trial.sources],
        "hours_ahead": pace.hours(1) * np.array([*_steps_ahead(cities, trial)]),
        "horizon": pace.hours(steps),
    }
    errors = []
    for model, forecasts in (("", trial.helped), ("baseline_", trial.alone)):
        chances = np.where(is_scored, forecasts.chances(levels)[..., 0], np.nan)
        cutoffs = _alarm_levels(chances[:, earlier], passed[:, earlier])
        onsets, caught, _, alarms, false = cities.onsets.at(places, later).alarms(
            chances[:, later], cutoffs, steps
        )
        columns |= {
            f"{model}hit_rate": share(caught, onsets),
            f"{model}false_alarm_ratio": share(false, alarms),
        }
        errors.append(by_block(np.square(chances - passed)[:, later], pace))
    saved = skill(errors[0], errors[1], confidence)
    columns |= {"onsets": onsets, "skill": saved.estimate, "skill_low": saved.low, "skill_high": saved.high}
    return pd.DataFrame(columns | {"p_value": np.maximum(saved.p_value, trial.lead_p)})


def _steps_ahead(cities: Cities, trial: Trial) -> Iterator[float]:
    """The median time before an earlier onset, within the horizon, at which the source first exceeded."""
    steps = trial.target.steps
    for place, source in zip(trial.places, trial.sources, strict=True):
        onsets = steps + np.flatnonzero(cities.onsets.begins[place, steps : cities.split])
        before = onsets[:, None] - np.arange(steps, 0, -1)
        above = cities.series.values[source, before] > cities.levels[source]
        yield float(np.median(steps - above[above.any(1)].argmax(1))) if above.any() else np.nan


def _alarm_levels(chances: Array, passed: Array) -> Array:
    """For each row, the chance from which to raise the alarm: that with the best critical success index."""
    order = np.argsort(-chances, axis=1, kind="stable")
    hits = np.cumsum(np.take_along_axis(passed & ~np.isnan(chances), order, 1), axis=1)
    success = hits / (np.arange(1, hits.shape[1] + 1) + hits[:, -1:] - hits)
    return np.take_along_axis(chances, np.take_along_axis(order, success.argmax(1, keepdims=True), 1), 1)
