"""Past forecasts beside what came to pass, and their scores beside the baselines'."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from airtail.forecast.inputs import Inputs
from airtail.forecast.tables import CLIMATOLOGY, DECILE_NAMES, FORECAST, OWN_PAST, PERSISTENCE
from airtail.numerics import Array
from airtail.prediction import forecaster
from airtail.prediction.forecasts import Forecasts
from airtail.prediction.scores import Onsets, ScoreSums, share, skill
from airtail.prediction.series import AT, WITHIN, PlaceSeries
from airtail.prediction.signals import Signals
from airtail.prediction.sources import confirmed, trials

BASELINES = (OWN_PAST, PERSISTENCE, CLIMATOLOGY)
CUTOFFS = (0.25, 0.5)
_BINS = np.array([0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.8, 0.9, 1])


class Scored(NamedTuple):
    sums: ScoreSums
    reliability: pd.DataFrame
    onsets: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Backtest:
    """Scores the forecasts issued from the step `split`. An outlook holds those of the whole record."""

    signals: Signals
    split: int
    threshold: float
    confidence: float

    @property
    def series(self) -> PlaceSeries:
        return self.signals.series

    def table(self, outlook: Forecasts, inputs: Inputs, cap: float | None) -> pd.DataFrame:
        """A row for each place, issue time and scored horizon."""
        pace = self.series.pace
        targets = [target for target in pace.scored if target.kind == AT]
        outlook = outlook.during(self._later).of(*targets)
        is_issued = ~np.isnan(outlook.centre)
        place, row, column = np.nonzero(is_issued)
        steps, issued = np.array([target.steps for target in targets])[column], inputs.times[self.split + row]
        deciles = outlook.deciles()[is_issued].clip(0, cap)
        return pd.DataFrame(
            {
                "place": inputs.places.take(place),
                "issued": issued,
                "horizon": pace.hours(1) * steps,
                "time": issued + steps * inputs.step,
                **dict(zip(DECILE_NAMES, deciles.T, strict=True)),
                "chance": outlook.chances(self._levels)[is_issued],
                "observed": self.series.outcomes[place, self.split + row, column],
            }
        )

    def scored(self, outlook: Forecasts) -> Scored:
        outcomes = self.series.outcomes[:, self._later]
        sums = ScoreSums.of(outlook.during(self._later), outcomes, self._levels, self.series.pace)
        return Scored(
            sums, pd.concat(self._reliability(sums.chances)), pd.DataFrame(self._onsets(sums.chances))
        )

    def baseline(self, name: str) -> Scored:
        if name == OWN_PAST:
            return self.scored(self._own_past)
        return self.scored(forecaster.plain(self.signals, is_usual=name == CLIMATOLOGY))

    def scores(self, models: Mapping[str, Scored], places: pd.Index) -> dict[str, pd.DataFrame]:
        """The tables `scores`, `place_scores`, `reliability` and `onsets`."""
        parts = defaultdict(list)
        for model in (FORECAST, *BASELINES):
            sums, reliability, onsets = models[model]
            for name, table in (
                ("scores", self._overall(sums, models[FORECAST].sums)),
                ("place_scores", self._by_place(sums, places)),
                ("reliability", reliability),
                ("onsets", onsets),
            ):
                table.insert(table.columns.get_loc("forecasts"), "model", model)
                parts[name].append(table[table.forecasts > 0])
        # Sorting by the rows' first numbers puts each baseline under the forecast that it is compared with.
        return {
            name: pd.concat(own).sort_index(kind="stable").reset_index(drop=True)
            for name, own in parts.items()
        }

    def sources(self, places: pd.Index) -> dict[str, pd.DataFrame]:
        """The table `sources`, if there are any."""
        pace, parts = self.series.pace, []
        for trial in trials(self.signals, self._own_past, self.split, AT):
            outcomes = self.series.outcomes[trial.places, self._later, pace.scored.index(trial.target), None]
            helped, alone = (
                ScoreSums.of(outlook.during(self._later), outcomes, self._levels[trial.places], pace).loss[
                    ..., 0
                ]
                for outlook in (trial.helped, trial.alone)
            )
            saved = skill(helped, alone, self.confidence)
            columns = {"place": places[trial.places], "rank": trial.ranks, "source": places[trial.sources]}
            columns |= {"lead": pace.hours(1) * trial.lead, "horizon": pace.hours(trial.target.steps)}
            columns |= {"skill": saved.estimate, "skill_low": saved.low, "skill_high": saved.high}
            parts.append(pd.DataFrame(columns | {"p_value": np.maximum(saved.p_value, trial.lead_p)}))
        if not parts:
            return {}
        table = pd.concat(parts).sort_values(["place", "rank"], ignore_index=True)
        return {"sources": table.assign(warns=confirmed(table.p_value.to_numpy(), self.confidence))}

    @property
    def _later(self) -> slice:
        return slice(self.split, self.series.values.shape[1])

    @property
    def _levels(self) -> Array:
        return np.full(len(self.series.values), self.threshold, np.float32)

    @cached_property
    def _own_past(self) -> Forecasts:
        return forecaster.roll(self.signals.alone).outlook

    def _overall(self, tally: ScoreSums, ours: ScoreSums) -> pd.DataFrame:
        pace = self.series.pace
        columns = {
            "target": [target.kind for target in pace.scored],
            "horizon": [pace.hours(steps) if kind in (AT, WITHIN) else np.nan for kind, steps in pace.scored],
        }
        saved: dict[str, Array | float] = {}
        for name, part in (("skill", "loss"), ("brier_skill", "brier")):
            own = skill(getattr(ours, part).sum(0).T, getattr(tally, part).sum(0).T, self.confidence)
            names = (name, f"{name}_low", f"{name}_high")
            saved |= {
                column: np.nan if tally is ours else end for column, end in zip(names, own, strict=False)
            }
        return pd.DataFrame(columns | _means(tally, (0, 1)) | saved)

    def _by_place(self, tally: ScoreSums, places: pd.Index) -> pd.DataFrame:
        pace = self.series.pace
        hours = [pace.hours(target.steps) for target in pace.scored if target.kind == AT]
        means = {name: values[:, : len(hours)].ravel() for name, values in _means(tally, (1,)).items()}
        return pd.DataFrame({"place": places.repeat(len(hours)), "horizon": hours * len(places)} | means)

    def _reliability(self, chances: Array) -> Iterator[pd.DataFrame]:
        kinds, bins = np.array([target.kind for target in self.series.pace.scored]), len(_BINS) - 1
        for k, kind in enumerate(dict.fromkeys(kinds.tolist())):
            own, outcomes = (
                part[..., kinds == kind] for part in (chances, self.series.outcomes[:, self._later])
            )
            is_scored = ~np.isnan(own)
            own, passed = own[is_scored], outcomes[is_scored] > np.float32(self.threshold)
            which = np.searchsorted(_BINS[1:-1].astype(np.float32), own, side="right")
            count, said, seen = (np.bincount(which, weights, bins) for weights in (None, own, passed))
            columns = {"target": kind, "chance_from": _BINS[:-1], "chance_to": _BINS[1:], "forecasts": count}
            means = {"chance": share(said, count), "observed": share(seen, count)}
            yield pd.DataFrame(columns | means, k * bins + np.arange(bins))

    def _onsets(self, chances: Array) -> Iterator[dict[str, float]]:
        pace = self.series.pace
        events = Onsets.of(self.series.values, self._levels, pace).at(slice(None), self._later)
        for k, (kind, steps) in enumerate(pace.scored):
            for cutoff in CUTOFFS if kind == WITHIN else ():
                onsets, caught, notice, alarms, false = events.alarms(chances[..., k], cutoff, steps).sum(1)
                yield {
                    "horizon": pace.hours(steps),
                    "cutoff": cutoff,
                    "forecasts": np.sum(events.quiet & ~np.isnan(chances[..., k])),
                    "onsets": onsets,
                    "caught": caught,
                    "alarms": alarms,
                    "hit_rate": float(share(caught, onsets)),
                    "notice": pace.hours(1) * float(share(notice, caught)),
                    "false_alarm_ratio": float(share(false, alarms)),
                }


def _means(tally: ScoreSums, axes: tuple[int, ...]) -> dict[str, Array]:
    count = tally.count.sum(axes)
    sums = {"quantile_loss": tally.loss, "coverage": tally.inside, "brier": tally.brier}
    return {"forecasts": count.astype(int)} | {
        name: share(part.sum(axes), count) for name, part in sums.items()
    }
