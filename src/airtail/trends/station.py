"""All the work on one station."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date
from typing import NamedTuple

import numpy as np
import pandas as pd

from airtail.levels.change import Change
from airtail.levels.history import History
from airtail.levels.record import DailyRecord, daily_record
from airtail.numerics import Array
from airtail.numerics.harmonics import YEAR
from airtail.numerics.parallel import Workers
from airtail.options.trends import TrendOptions
from airtail.pipeline.level_wording import level_sentence
from airtail.trends import exceedances
from airtail.trends.normalising import normalised_days, usual_mean
from airtail.trends.rule import best_rule
from airtail.trends.tables import StationDetails
from airtail.trends.years import Years

DAYS_AROUND_CHANGE = 14


class Readings(NamedTuple):
    series: pd.Series
    weather: pd.DataFrame


@dataclass(frozen=True)
class StationTrends:
    interventions: list[date]
    details: StationDetails
    tables: dict[str, pd.DataFrame]


def analyse_station(
    threshold: float, first_month: int, options: TrendOptions, station: str, given: Readings, workers: Workers
) -> StationTrends:
    record = daily_record(*given)
    interventions = _testable(record, options.interventions)
    history = History(record, options.confidence, list(interventions.values()))
    plain = History(replace(record, weather=None, known=np.ones(len(record.days), bool)), options.confidence)
    years = Years(history, threshold, options.long, first_month)
    high = exceedances.Exceedances(given.series, given.weather, threshold, options.confidence)
    trends = dict(_trends(history, plain))
    overview = {
        "days": int(record.valid.sum()),
        "mean": np.nanmean(record.means),
        "share": high.share,
        **_percent(trends["mean", "included"] if trends else None, "trend"),
        "steps": len(history.found),
        "r2": np.nan if record.weather is None else _held_out_r2(history),
        "r2_calendar": _held_out_r2(plain),
    }
    tables = {
        "stations": pd.DataFrame([overview]),
        "trends": pd.DataFrame(
            {"of": of, "steps": steps, **_percent(trend), "clear": trend.is_clear}
            for (of, steps), trend in trends.items()
        ),
        "changes": pd.DataFrame(_changes(history)),
        "years": years.table,
        "explained": years.explained(),
        "wind": high.by_wind(),
        "by_weather": high.by_weather(),
        "timing": high.by_time(),
        "days": _days(history),
    }
    details = StationDetails(
        weather=() if record.weather is None else tuple(record.weather),
        sentence=level_sentence(history, "{subject}") if trends else "",
        trends=trends,
        extremes_fared=_extremes_fared(history),
        effects={day: history.posterior.step(row, options.confidence) for day, row in interventions.items()},
        rule=best_rule(high),
    )
    return StationTrends(list(interventions), details, tables)


def _testable(record: DailyRecord, days: list[date]) -> dict[date, int]:
    """The row of each of these days that has enough readings on both sides, up to its neighbours."""
    rows = record.days.searchsorted(pd.DatetimeIndex(days))
    between = np.diff(np.r_[0, record.valid.cumsum()][np.r_[0, rows, len(record.days)]])
    enough = np.minimum(between[:-1], between[1:]) >= DAYS_AROUND_CHANGE
    return {day: int(row) for day, row, is_enough in zip(days, rows, enough, strict=True) if is_enough}


def _trends(history: History, plain: History) -> Iterator[tuple[tuple[str, str], Change]]:
    """Each yearly change, under what it is of and how it treats the steps."""
    if not history.record.has_trend:
        return
    posteriors = {"mean": history.posterior, "extremes": history.extremes}
    if history.record.weather is not None:
        posteriors["observed mean"] = plain.model.fit(history.posterior.steps)
    for name, posterior in posteriors.items():
        if posterior:
            yield (name, "included"), posterior.overall(history.confidence)
            if posterior.steps:
                yield (name, "left out"), posterior.slope(history.confidence)


def _extremes_fared(history: History) -> str:
    gap = (
        history.divergence.overall(history.confidence)
        if history.record.has_trend and history.divergence
        else None
    )
    return "" if not (gap and gap.is_clear) else "better" if gap.value < 0 else "worse"


def _changes(history: History) -> Iterator[dict[str, object]]:
    record, posterior, extremes = history.record, history.posterior, history.extremes
    found = {step.day: step for step in history.found}
    for day, end in zip(posterior.steps, [*posterior.steps[1:], len(record.days)], strict=False):
        step = posterior.step(day, history.confidence)
        after = np.nanmean(record.means[day:end][record.valid[day:end]][: round(YEAR)])
        yield {
            "time": record.days[day],
            "kind": "found" if day in found else "given",
            **_percent(step),
            "earliest": record.days[found[day].earliest] if day in found else pd.NaT,
            "latest": record.days[found[day].latest] if day in found else pd.NaT,
            **_percent(extremes.step(day, history.confidence) if extremes else None, "extremes"),
            "observed": after,
            "otherwise": after / np.exp(step.value),
        }


def _days(history: History) -> pd.DataFrame:
    record = history.record
    normalised = normalised_days(history)
    level = np.exp(history.posterior.level) if record.has_trend or history.given else np.nan
    table = pd.DataFrame(
        {
            "time": record.days,
            "observed": record.means,
            "normalised": normalised,
            "held_out": history.weather_fit.held_out,
            "level": level * usual_mean(history),
        }
    )
    return table[record.valid]


def _held_out_r2(history: History) -> float:
    fit = history.weather_fit
    observed, predicted = (
        np.log(np.maximum(days, 0) + fit.offset) for days in (history.record.means, fit.held_out)
    )
    both: Array = ~np.isnan(observed - predicted)
    if both.sum() < 2 or not observed[both].var():
        return np.nan
    return float(1 - np.mean((observed - predicted)[both] ** 2) / observed[both].var())


def _percent(change: Change | None, name: str = "percent") -> dict[str, float]:
    ends = change.percent if change else (np.nan,) * 3
    return dict(zip((name, f"{name}_low", f"{name}_high"), ends, strict=True))
