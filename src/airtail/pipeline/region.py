"""A region as one series: the K-th highest of its places, which passes a threshold just when K of them do."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from airtail.core.wording import counted, ordinal
from airtail.errors import TooLittleData, listing
from airtail.observations import Panel
from airtail.observations.averaging import CAPTURE
from airtail.observations.runs import HOUR, MAX_GAP, in_reach

REGION = "the region"
_RECALLED = pd.Timedelta(days=7)  # how far a reading speaks for a place that is silent
_LONGEST_OUTAGE = pd.Timedelta(days=31)


@dataclass(frozen=True, eq=False)
class Region:
    """`places` have their short gaps bridged. Air counts as clean only while `quorum` of them report."""

    places: Panel
    at_least: int
    quorum: int
    nouns: tuple[str, str]

    @classmethod
    def of(
        cls,
        panel: Panel,
        at_least: int,
        nouns: tuple[str, str],
        max_gap: float = MAX_GAP,
        names: Sequence[str] = (),
        quorum: int | None = None,
    ) -> Region:
        """The places that have readings, or else the `names` and `quorum` of a saved model's region.

        `nouns` say what one place is, and what several are.
        """
        values, notes = panel.values.dropna(axis=1, how="all"), panel.notes
        if names:
            if len(others := values.columns.difference(names)):
                notes += (f"Left out {listing(others)}, as not in the model's region.",)
            values = values.reindex(columns=pd.Index(names, name="station"))
        values = _bridged(values, int(max_gap // (panel.step / HOUR)))
        reporting = values.count(axis=1)
        if reporting.max() < at_least:
            advice = f"The model is of {listing(names)}." if names else f"Lower it, or give more {nouns[1]}."
            raise TooLittleData(
                f"Option 'at_least' is {at_least}, but no more than {counted(reporting.max(), *nouns)} "
                f"had {panel.pollutant} at once. {advice}"
            )
        quorum = quorum or max(at_least, math.ceil(CAPTURE * reporting[reporting > 0].median()))
        return cls(replace(panel, values=values, notes=notes), at_least, quorum, nouns)

    def above(self, threshold: float, inclusive: bool = False) -> pd.DataFrame:
        """Times x places: which are above the threshold."""
        return self.places.values >= threshold if inclusive else self.places.values > threshold

    def series(self, threshold: float | None = None, inclusive: bool = False) -> pd.Series:
        """The K-th highest value, with a gap wherever the silent places leave it in doubt.

        That is when fewer than the quorum report, or when K would be reached with those that were above the
        threshold both before and after their silence. K places measured above it stand, except in an outage
        so long that its episodes would be counted without the clean time between them.
        """
        values, step = self.places.values, self.places.step
        level, has_quorum = self._kth(values), values.count(axis=1).to_numpy() >= self.quorum
        if threshold is None:
            return level.where(has_quorum)
        passes = np.greater_equal if inclusive else np.greater
        reach = max(_RECALLED // step, 1)
        might = passes(self._kth(np.fmin(values.ffill(limit=reach), values.bfill(limit=reach))), threshold)
        is_watched = in_reach(np.r_[True, has_quorum, True], _LONGEST_OUTAGE // step)[1:-1]
        return level.where((passes(level, threshold) & is_watched) | (has_quorum & ~might))

    def panel(self, threshold: float | None = None, inclusive: bool = False) -> Panel:
        """That series as a panel of one place, with notes on what it is."""
        values = self.series(threshold, inclusive).to_frame(REGION).rename_axis(columns="station")
        if values[REGION].isna().all():
            raise TooLittleData(
                f"Too few {self.nouns[1]} report to show that the region was clean: it takes {self.quorum} "
                f"at once. Check the instruments, starting with {self.places.values.count().idxmin()}."
            )
        what = (
            f"The region's series is the {ordinal(self.at_least)} highest value among "
            f"{counted(self.places.values.shape[1], *self.nouns)}. A time when fewer than {self.quorum} "
            f"report is a gap, and not clean air; gaps are {values[REGION].isna().mean():.1%} of the record."
        )
        return replace(self.places, values=values, notes=(*self.places.notes, what))

    @property
    def changes(self) -> list[str]:
        """A sentence for the findings, if the number of places differs between years by over a tenth."""
        reporting = self.places.values.count(axis=1)
        reporting = reporting[reporting >= self.quorum]
        usual = reporting.groupby(reporting.index.year).median()
        if not usual.max() > 1.1 * usual.min():
            return []
        ends = (f"{usual[year]:.0f} in {year}" for year in sorted([usual.idxmin(), usual.idxmax()]))
        return [
            f"The number of {self.nouns[1]} reporting went from {' to '.join(ends)}, and {self.at_least} are "
            "reached sooner among more. Years can be compared only among those with a whole record."
        ]

    def _kth(self, values: pd.DataFrame) -> pd.Series:
        place = self.at_least - 1  # missing values sort last
        return pd.Series(-np.partition(-values.to_numpy(float), place)[:, place], values.index)


def _bridged(values: pd.DataFrame, most: int) -> pd.DataFrame:
    """Straight lines over each place's gaps of up to `most` steps. A gap that all share stays a gap."""
    if values.empty:
        return values
    valid = values.notna().to_numpy()
    is_short = np.apply_along_axis(in_reach, 0, valid, most)
    return values.interpolate(limit_area="inside").where(is_short & valid.any(axis=1, keepdims=True))
