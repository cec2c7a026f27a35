"""Whether a record's level has clearly moved, and the factors that bring all of it to one time's level."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from airtail.errors import TooLittleData
from airtail.levels.change import UNKNOWN, Change
from airtail.levels.history import History
from airtail.levels.posterior import LevelModel, LevelPosterior
from airtail.levels.record import daily_record
from airtail.numerics.harmonics import YEAR
from airtail.pipeline.level_wording import level_sentence

#: How much years differ with no lasting change, which a few of them cannot show; and with their weather in.
YEAR_NOISE, WITH_WEATHER_IN = 0.08, 0.1
RECENT_DAYS = 456  # a step as late as this may be one odd year
_LARGE = 0.6  # on the log scale: a fall of 45% or a rise of 82%

#: Whether an index was worked out here from concentrations, or read as an agency gave it.
IndexKind = Literal["computed", "published"]


@dataclass(frozen=True, eq=False)
class PresentConditions:
    """What `present_conditions` found.

    Attributes
    ----------
    factors
        What to multiply each reading by, on the series' own index. All 1 unless the level has `moved`.
    moved
        Whether the level changed by clearly more than years differ anyway.
    shift
        The log of the chosen time's level over the record's average. Its `error` is the uncertainty of the
        factors: a draw of them is `factors * exp(error * z)`, with z standard normal. It is 0 unless `moved`.
    trend
        The yearly change in the log level, steps included, or NaN if the record is too short for one.
    sentence
        The trend and any steps in words, as `trends` gives them, or "" if the record is too short.
    recent_step
        Whether a step was left out of the judgement, being too late to tell from one odd year.
    """

    factors: pd.Series
    moved: bool = False
    shift: Change = Change(0, 0, 0, 0)  # noqa: RUF009
    trend: Change = UNKNOWN
    sentence: str = ""
    recent_step: bool = False


def present_conditions(
    series: pd.Series,
    weather: pd.DataFrame | None,
    subject: str,
    confidence: float,
    year: int | None = None,
    *,
    index: IndexKind | None = None,
) -> PresentConditions:
    """Rescale one place's series to the end of its record, or to a calendar `year`.

    The `series` is on a regular grid, `weather` is what `Weather.hourly` gives for the place, and `subject`
    names the pollutant in the sentence. It raises `TooLittleData` only if the `year` has no reading.
    An `index` is rescaled whole or not at all: see `_can_follow`.
    """
    if year is not None and not series[series.index.year == year].count():
        raise TooLittleData(f"It has no reading in {year}, so that year's conditions are not known.")
    unchanged = pd.Series(1.0, series.index)
    try:
        record = daily_record(series, weather)
    except TooLittleData:
        return PresentConditions(unchanged)
    if not record.has_trend:
        return PresentConditions(unchanged)

    history = History(record, confidence)
    trend, sentence = history.posterior.overall(confidence), level_sentence(history, subject)
    noise = WITH_WEATHER_IN if record.weather is None else YEAR_NOISE
    cautious = LevelModel(history.model.values, history.model.day_weights, noise)
    judged = cautious.fit(history.posterior.steps)
    recent = [day for day in judged.steps if _is_recent(judged, day)]
    lasting = [day for day in judged.steps if day not in recent]
    unmoved = PresentConditions(unchanged, trend=trend, sentence=sentence, recent_step=bool(recent))
    if recent and max(lasting, default=0) < recent[0]:  # then the years before it must show the change
        before = slice(recent[0])
        judged = LevelModel(cautious.values[before], cautious.day_weights[before], noise).fit(lasting)
    if not (_has_moved(judged) or _is_likely_large(judged)):
        return unmoved

    posterior = cautious.fit(lasting)
    if history.extremes and history.divergence and _has_moved(history.divergence):
        high = history.extremes.model
        posterior = LevelModel(high.values, high.day_weights, noise).fit(lasting)
    if index and not _can_follow(posterior, index):
        return unmoved
    days = record.day_of(series.index)
    chosen = days[-1:] if year is None else np.unique(days[series.index.year == year])
    factors = np.exp(posterior.level[chosen].mean() - posterior.level[days])
    shift = posterior.estimate(posterior.shapes[chosen].mean(axis=0), confidence)
    return replace(unmoved, factors=pd.Series(factors, series.index), moved=True, shift=shift)


def _has_moved(posterior: LevelPosterior) -> bool:
    steps = [posterior.step(day, 0.5) for day in posterior.steps]
    return any(change.is_clear for change in (posterior.overall(0.5), *steps))


def _is_likely_large(posterior: LevelPosterior) -> bool:
    """Ignoring a change costs more the larger it is, so a large one needs a little less evidence."""
    trend = posterior.overall(0.95)
    return trend.excludes_zero and abs(trend.value) * posterior.model.days / YEAR > _LARGE


def _can_follow(posterior: LevelPosterior, index: IndexKind) -> bool:
    """An index flattens as pollution rises, so scaling it up invents episodes: it must only have fallen.

    A published one also moves when its definition does, so its fall must be large and have lasted.
    """
    level = posterior.level
    fall, rebound = level[0] - level[-1], level[-1] - level.min()
    has_lasted = max(posterior.steps, default=0) <= posterior.model.days - RECENT_DAYS
    return rebound < YEAR_NOISE and (fall > 0 if index == "computed" else fall > _LARGE and has_lasted)


def _is_recent(posterior: LevelPosterior, day: int) -> bool:
    is_late = day > posterior.model.days - RECENT_DAYS
    return is_late and abs(posterior.step(day, 0.5).value) < _LARGE
