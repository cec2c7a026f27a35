"""The forecast from end to end."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from operator import call
from typing import Any

import numpy as np
import pandas as pd

from airtail.aqi.standard import load_standard
from airtail.core.wording import counted, dated, two_digits
from airtail.errors import AirtailError, TooLittleData, unknown
from airtail.forecast.backtest import BASELINES, Backtest, Scored
from airtail.forecast.inputs import Inputs, gather_covariates
from airtail.forecast.issuing import Issue
from airtail.forecast.model import ForecastModel, threshold_in
from airtail.forecast.result import ForecastResult
from airtail.forecast.saved import SCORES, Subject
from airtail.forecast.tables import CLIMATOLOGY, FORECAST, OWN_PAST, PERSISTENCE
from airtail.numerics.parallel import Workers
from airtail.observations import Panel
from airtail.observations.labels import same_pollutant
from airtail.observations.words import in_any_case
from airtail.options.forecast import ForecastOptions
from airtail.options.signatures import takes
from airtail.pipeline.region import REGION
from airtail.pipeline.selection import Data, as_observations, select
from airtail.pipeline.suggestion import FirstLook
from airtail.prediction.forecaster import Rolled, roll
from airtail.prediction.regional import Regional
from airtail.prediction.series import PlaceSeries
from airtail.prediction.settings import choose_settings
from airtail.prediction.signals import Signals, history_steps

_FEWEST_SPELLS = 10
_DRAWN_SPELLS = 3


@takes(ForecastOptions)
def analyse_forecast(observations: Data, options: ForecastOptions) -> ForecastResult:
    """Forecast each station or city for two days after its last reading, and score past forecasts.

    The forecaster learns from a place's own past, the other places, the other pollutants and the weather. It
    goes through the record in order, refitting every three days, so no forecast uses anything from after its
    issue time. Daily values are forecast for three days.

    Parameters
    ----------
    observations
        What `airtail.read` returns, or anything that it reads.

    Returns
    -------
    ForecastResult
        With the tables `forecast`, `risk`, `tomorrow`, `scores`, `backtest` and more, and the `model`.

    Raises
    ------
    AirtailError
        If an option is not valid, the data cannot be read or do not suit the saved model, or fewer than ten
        days of readings (ten weeks of daily ones) come before `score_from`.

    Examples
    --------
    >>> import airtail, numpy as np, pandas as pd
    >>> air = np.convolve(np.random.default_rng(0).gamma(1, 4, 1469), np.ones(24), "valid")
    >>> hours = pd.date_range("2024-01-01", periods=1440, freq="h")
    >>> table = pd.DataFrame({"time": hours, "Upton": air[6:], "Downham": air[:-6]})
    >>> result = airtail.analyse_forecast(table, pollutant="PM2.5", threshold=120)
    >>> result.sources.query("warns")[["place", "source", "lead"]]
         place source  lead
    0  Downham  Upton     6
    """
    if options.model:
        return _from_model(observations, options, ForecastModel.load(options.model))
    observations = as_observations(observations, options.pollutant, all_pollutants=True)
    selection = select(observations, options, options.pollutant)
    panel = selection.panel(options.pollutant, options.average)
    frames, units = gather_covariates(selection, panel, options.average)
    inputs = Inputs.of(panel, frames)
    series = inputs.series()
    split = _split(series, options.score_from)
    earlier, standard = series.before(split), load_standard(options.standard) if options.standard else None
    if options.threshold is not None:
        threshold = threshold_in(panel, options.threshold)
    else:
        threshold = standard.unhealthy if standard else _high_level(earlier)

    signals, region = Signals(series, choose_settings(earlier)), _region(earlier, options)
    past = Backtest(signals, split, threshold, options.confidence)
    # The forecast is from what a saved model keeps, so that the two agree.
    recent = inputs.last(history_steps(series.pace.per_day))
    at_hand = signals if recent.times.equals(inputs.times) else None
    cap = standard.cap if standard and np.isfinite(standard.cap) else None

    def forecast() -> tuple[Rolled, Scored, dict[str, pd.DataFrame]]:
        rolled = roll(signals, region)
        return (
            rolled,
            past.scored(rolled.outlook),
            Issue.of(rolled.forecaster, recent, threshold, cap, at_hand).tables(),
        )

    # Places share one model, so the work is shared out by part, on this machine.
    parts: list[Callable[[], Any]] = [
        forecast,
        lambda: {name: past.baseline(name) for name in (PERSISTENCE, CLIMATOLOGY)},
        lambda: (past.baseline(OWN_PAST), past.sources(inputs.places)),
    ]
    (rolled, ours, issued), plain, (alone, sources) = Workers(options.jobs).map(
        call, parts, "Forecasting", threads=True
    )
    tables = past.scores({FORECAST: ours, OWN_PAST: alone, **plain}, inputs.places) | sources | issued
    if region and rolled.regional:
        whole = replace(past, signals=Signals(region.series(series), region.settings))
        models = {FORECAST: whole.scored(rolled.regional)} | {
            name: whole.baseline(name) for name in BASELINES
        }
        tables["region_scores"] = whole.scores(models, pd.Index([REGION]))["scores"]

    subject = Subject(
        pollutant=panel.pollutant,
        named=panel.pollutant if options.pollutant or not standard else None,
        unit=panel.unit,
        average=options.average,
        standard=options.standard,
        cap=cap,
        city_of={} if selection.members is None else selection.members.city.to_dict(),
        covariates=units,
        at_least=options.at_least,
        threshold=threshold,
        scored_from=inputs.times[split].tz_localize(None),
    )
    model = ForecastModel(
        subject, rolled.forecaster, recent, {name: tables[name] for name in SCORES if name in tables}
    )
    # Copies leave behind the predictors and baselines that these have cached.
    table = partial(replace(past, signals=replace(signals)).table, rolled.outlook, inputs, subject.cap)
    return _result(options, model, panel, threshold, tables, (), make_backtest=table)


def suggest(look: FirstLook) -> dict[str, Any] | None:
    is_long = look.series.index.normalize().nunique() >= 14 * _FEWEST_SPELLS + 2
    return {"pollutant": look.pollutant} if is_long else None


def reading(given: Mapping[str, Any]) -> dict[str, Any]:
    """How the command reads its files: with the other pollutants, and a saved model names its own."""
    options = ForecastOptions.build(**given)
    if options.model and not options.pollutant:
        return {"all_pollutants": True, "pollutant": ForecastModel.load(options.model).subject.named}
    return {"all_pollutants": True}


def _from_model(observations: Data, options: ForecastOptions, model: ForecastModel) -> ForecastResult:
    subject = model.subject
    if options.pollutant and not same_pollutant(options.pollutant, subject.pollutant):
        raise AirtailError(f"The model forecasts {subject.pollutant}, not {options.pollutant}.")
    inputs, panel, cautions = model.continued(observations, options)
    threshold = subject.threshold if options.threshold is None else threshold_in(panel, options.threshold)
    tables = Issue.of(model.forecaster, inputs, threshold, subject.cap).tables()
    # The readings that the model kept are not these places' last ones.
    stale = tables["stale"]
    stale.loc[stale.last_reading < panel.values.index[0], ["last_reading", "hours"]] = None
    if options.station:
        spelt = in_any_case(inputs.places)
        for name in (name for name in options.station if not spelt(name)):
            raise unknown("place", name, inputs.places)
        wanted = [spelt(name) for name in options.station]
        tables |= {name: own[own.place.isin(wanted)] for name, own in tables.items() if "place" in own}
    options = replace(options, at_least=subject.at_least)
    return _result(options, model, panel, threshold, tables | dict(model.scores), cautions)


def _result(
    options: ForecastOptions,
    model: ForecastModel,
    panel: Panel,
    threshold: float,
    tables: Mapping[str, Any],
    cautions: Sequence[str],
    **more: Any,
) -> ForecastResult:
    subject = model.subject
    last = panel.values.index.get_loc(panel.values.last_valid_index())
    drawn = _DRAWN_SPELLS * model.recent.series().pace.spell
    return ForecastResult(
        options=options,
        model=model,
        pollutant=subject.pollutant,
        unit=subject.unit,
        threshold=threshold,
        nouns=replace(options, cities=bool(subject.city_of)).place_nouns,
        covariates=tuple(subject.covariates),
        scored_from=pd.Timestamp(subject.scored_from),
        scored_to=model.recent.times[-1].tz_localize(None),
        scored_threshold=subject.threshold,
        readings=panel.values.iloc[max(last + 1 - drawn, 0) : last + 1],
        cautions=(*cautions, *panel.conversions_for(options.threshold)),
        notes=panel.notes,
        **tables,
        **more,
    )


def _split(series: PlaceSeries, score_from: str | None) -> int:
    """The first step that is scored."""
    days = series.clock[: series.values.shape[1]].astype("datetime64[D]")
    present = days[~np.isnan(series.values).all(0)]
    try:
        day = np.datetime64(date.fromisoformat(score_from)) if score_from else present[len(present) // 2]
    except ValueError:
        raise AirtailError(
            f"Option 'score_from' takes a day such as 2019-07-01; got {score_from!r}."
        ) from None
    if day > days[-1]:
        raise AirtailError(f"Option 'score_from' is after the last reading, of {dated(days[-1].item())}.")
    pace = series.pace
    had, needed = (present < day).sum() // pace.per_day, _FEWEST_SPELLS * pace.spell // pace.per_day
    if had < needed:
        advice = "Make `score_from` later" if score_from else "Give a longer record, or a saved `model`"
        raise TooLittleData(
            f"The forecaster needs {needed} days of readings to learn from before it is scored, but there "
            f"are {had} before {dated(day.item())}. {advice}."
        )
    return int(np.argmax(days >= day))


def _high_level(earlier: PlaceSeries) -> float:
    if (level := two_digits(np.nanquantile(earlier.values, 0.9))) <= 0:
        raise TooLittleData("Nine tenths of the readings are zero or less. Give a `threshold`.")
    return level


def _region(earlier: PlaceSeries, options: ForecastOptions) -> Regional | None:
    if not options.at_least:
        return None
    if (most := int(np.sum(~np.isnan(earlier.values), 0).max())) < options.at_least:
        raise TooLittleData(
            f"Option 'at_least' is {options.at_least}, but no more than "
            f"{counted(most, *options.place_nouns)} reported at once before `score_from`. Lower it."
        )
    return Regional.chosen_on(earlier, options.at_least)
