"""What judging readings against limits gives."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd

from airtail.core.tables import declare_table, with_interval
from airtail.limits.standard import Limit, LimitStandard
from airtail.limits.verdicts import BREACHED, is_over
from airtail.options.limits import LimitOptions

_LIMIT = {
    "station": "Station",
    "year": "Year",
    "pollutant": "Pollutant",
    "average": "Average",
    "level": "Level",
    "unit": "Unit",
    "kind": "Kind",
}


def chance_in_words(chance: float) -> str:
    """To a whole percent: a few years of readings bear no more."""
    return "under 1%" if chance < 0.01 else "over 99%" if chance > 0.99 else f"{chance:.0%}"


def _latest_first(table: pd.DataFrame, result: LimitTables) -> pd.DataFrame:
    table = table.assign(capture=(100 * table.capture).astype(int).map("{}%".format))
    is_advisory = table.kind == "advisory"
    table = table.assign(age=(result.year - table.year) % 10_000, is_advisory=is_advisory)
    table.loc[is_advisory & (table.verdict == BREACHED), "verdict"] = "above, but no breach"
    return table.sort_values(["age", "is_advisory", "verdict"], kind="stable").drop(
        columns=["age", "is_advisory"]
    )


def _likeliest_first(table: pd.DataFrame, result: LimitTables) -> pd.DataFrame:
    table = table.sort_values(["year", "chance"], ascending=False, kind="stable")
    return table.assign(chance=table.chance.map(chance_in_words))


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class LimitTables:
    options: LimitOptions
    standard: LimitStandard
    end: date
    notes: tuple[str, ...]

    compliance: pd.DataFrame = declare_table(
        "The verdict on each limit. The concentration is the year's mean, or the value at the rank that "
        "decides. The law compares a count or a concentration, averaged over years "
        "and rounded as the law says.",
        _LIMIT
        | {
            "verdict": "Verdict",
            "statistic": "Figure compared with the limit",
            "exceedances": "Exceedances",
            "allowed": "Allowed",
            "concentration": "Concentration",
            "capture": "Data capture",
            "reason": "Reason",
        },
        rows=_latest_first,
        note="The last full year comes first.",
        headline=True,
    )
    outlook: pd.DataFrame = declare_table(
        "The chance of a breach under present conditions, with the median and range of the year's count or "
        "concentration. The cut brings next year's chance under 10%, and is empty if none would. The lasting "
        "cut does so once it has held for all the years of a limit's mean.",
        _LIMIT
        | {
            "chance": "Chance of a breach",
            "cut": ("Cut needed", "%"),
            "lasting_cut": ("Lasting cut needed", "%"),
        }
        | with_interval("exceedances", "Exceedances")
        | with_interval("concentration", "Concentration"),
        rows=_likeliest_first,
        note="The likeliest breaches of next year come first.",
        headline=True,
        always=True,
    )

    @cached_property
    def year(self) -> int:
        """The last year that the record covers to its end, or failing that the year under way."""
        years = self.compliance.year
        ended = years[years < self.end.year + is_over(self.end.year, self.end)]
        return int(ended.max() if len(ended) else years.max())

    @cached_property
    def limits(self) -> list[Limit]:
        """Those of the standard that could be judged."""
        return [limit for limit in self.standard.limits if len(rows_of(self.compliance, limit))]


def rows_of(table: pd.DataFrame, *limits: Limit) -> pd.DataFrame:
    chosen = np.zeros(len(table), bool)
    for limit in limits:
        chosen |= (
            (table.pollutant == limit.pollutant)
            & (table.average == limit.average)
            & (table.level == limit.level)
        )
    return table[chosen]
