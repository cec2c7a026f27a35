"""How complete each series is, as a table and in sentences."""

import numpy as np
import pandas as pd

from airtail.core.wording import only_if
from airtail.observations.averaging import CAPTURE
from airtail.observations.record import PollutantRecord
from airtail.observations.times import index_seconds

_LONG_RECORD = 180  # days; a shorter one is not read as a year's


def summarise(record: PollutantRecord) -> pd.DataFrame:
    values, times = record.values.to_numpy(), record.values.index
    present = ~np.isnan(values)
    first, last = present.argmax(axis=0), len(times) - 1 - present[::-1].argmax(axis=0)
    seconds, readings = index_seconds(times), present.sum(axis=0)
    expected = np.round((seconds[last] - seconds[first]) / record.step) + 1
    years = times.tz_localize(None).to_numpy().astype("M8[Y]")
    ends = years[last] + np.timedelta64(1, "Y")
    in_years = (ends.astype("M8[s]") - years[first].astype("M8[s]")).astype(float) / record.step
    return pd.DataFrame(
        {
            "station": record.values.columns,
            "pollutant": record.pollutant,
            "unit": record.unit,
            "start": times[first],
            "end": times[last] + pd.Timedelta(seconds=record.step),
            "step": record.averaging,
            "capture": np.minimum(readings / expected, 1),
            "readings": readings,
            "min": np.nanmin(values, axis=0),
            "mean": np.nanmean(values, axis=0),
            "max": np.nanmax(values, axis=0),
            "annual_capture": np.minimum(readings / in_years, 1),
        }
    )


def capture_sentences(summary: pd.DataFrame) -> list[str]:
    worst, poor = summary.loc[summary.capture.idxmin()], int((summary.capture < CAPTURE).sum())
    if len(summary) == 1:
        return [f"Data capture is {worst.capture:.1%}, at steps of {worst.step}."]
    return [
        f"Median data capture is {summary.capture.median():.1%}, and the lowest is {worst.capture:.1%} "
        f"({worst.pollutant} at {worst.station}).",
        only_if(poor, f"It is under {CAPTURE:.0%} in {poor:,} of {len(summary):,} series."),
        *_part_time(summary),
    ]


def _part_time(summary: pd.DataFrame) -> list[str]:
    """Point out series that opened late or closed early, whose capture counts only their own span."""
    days = pd.Series(
        [(end.date() - start.date()).days for start, end in zip(summary.start, summary.end, strict=True)]
    )
    short = summary[(days < CAPTURE * days.max()) & (days.max() >= _LONG_RECORD)]
    if short.empty:
        return []
    least = short.loc[short.annual_capture.idxmin()]
    return [
        f"Capture counts only a series' own span, and {len(short):,} of {len(summary):,} series "
        f"{'is' if len(short) == 1 else 'are'} much shorter than the longest. {least.pollutant} at "
        f"{least.station} starts on {least.start:%Y-%m-%d} and covers {least.annual_capture:.1%} of its "
        f"calendar {'year' if (least.end - pd.Timedelta(seconds=1)).year == least.start.year else 'years'}."
    ]
