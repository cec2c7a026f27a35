"""Dates, as they are written, into days since 1970."""

import re
from collections.abc import Callable
from datetime import date

import numpy as np

from airtail.errors import AirtailError
from airtail.observations.words import tokens

FIRST_YEAR, LAST_YEAR = 1900, 2100
_ORDERS = ("dmy", "mdy", "ymd")
EPOCH_ORDINAL = date(1970, 1, 1).toordinal()
_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:size]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, len(name))
}
_IDLE_WORDS = re.compile(r"(mon|tue|wed|thu|fri|sat|sun)[a-z]*|st|nd|rd|th|of|at|[年月日]")
_LOOKS_DATED = re.compile(
    r"(?i)(?<![\d.:])(\d{4}\s?[-/.年]\s?\d\d?\s?[-/.月]\s?\d|\d\d?([-/])\d\d?\2\d\d|\d\d?\. ?\d\d?\. ?\d{4}"
    r"|^\d\d? \d\d? (19|20)\d\d\b|\d\d?\.(0?\d|1[012])\.\d\d(?!\d)|\d\w{0,2}[-/. ]*("
    + "|".join(_MONTHS)
    + r")[-/., ]*\d\d"
    r"|\b("
    + "|".join(_MONTHS)
    + r")[-/. ]+\d\d?\w{0,2}[-/, ]+\d\d|(19|20)\d\d[01]\d[0-3]\d(\d\d){0,3}(?!\d))"
)


class UnclearDates(AirtailError):
    """Day and month cannot be told apart. Other files of the same kind may settle it."""


def looks_dated(text: str) -> bool:
    return bool(_LOOKS_DATED.search(text[:80]))


def parse_dates(
    texts: list[str], order: str | None, where: Callable[[int], str]
) -> tuple[np.ndarray, str | None]:
    """Days since 1970, and the order of day and month if the dates settled it."""
    parts = [[word for word in tokens(text[:80]) if not _IDLE_WORDS.fullmatch(word)] for text in texts]
    readings = {
        candidate: np.array([_day(words, candidate) for words in parts])
        for candidate in ([order] if order else _ORDERS)
    }
    if order:
        return readings[order], None
    most = max(np.isfinite(days).sum() for days in readings.values())
    best = {candidate: days for candidate, days in readings.items() if np.isfinite(days).sum() == most}
    if not most:
        return readings["ymd"], None
    # Nearly any 15/03/19 can be read year first, but then a few days spread over decades.
    spans = {candidate: np.nanmax(days) - np.nanmin(days) for candidate, days in best.items()}
    year_last = [span for candidate, span in spans.items() if candidate != "ymd"]
    if "ymd" in best and year_last and spans["ymd"] >= min(year_last):
        del best["ymd"]
    (order, days), *others = best.items()
    for other, other_days in others:
        if (differs := np.isfinite(days) & (days != other_days)).any():
            first = int(differs.argmax())
            raise UnclearDates(
                f"{where(first)}: the date {texts[first]!r} can be read in two ways, and no other row "
                f"settles it. Give --date-order {order} or --date-order {other} (d is the day, m the month, "
                "y the year)."
            )
    _check_unswapped(parts, days, order, where)
    return days, None if others else order


def orders_of(text: str) -> list[str]:
    """The orders of day, month and year in which a text begins with a date."""
    return [order for order in _ORDERS if np.isfinite(_day(tokens(text[:80])[:3], order))]


def _check_unswapped(
    parts: list[list[str]], days: np.ndarray, order: str, where: Callable[[int], str]
) -> None:
    """Another country's spreadsheet turns the 1st to the 12th into wrong dates, and leaves the rest."""
    dated = np.flatnonzero(np.isfinite(days))
    converted = np.array([len(parts[position][0]) == 4 for position in dated])
    early = np.array([date.fromordinal(int(day) + EPOCH_ORDINAL).day <= 12 for day in days[dated]])
    if 1 < converted.sum() < len(dated) and (converted == early).all():
        raise AirtailError(
            f"{where(dated[converted.argmax()])}: dates up to the 12th are written one way and later ones "
            "another, as when a spreadsheet has swapped day and month. Export the file again, or confirm "
            f"the dates with --date-order {order}."
        )


def _day(words: list[str], order: str) -> float:
    if len(words) == 1 and len(words[0]) == 8:
        words = [words[0][:4], words[0][4:6], words[0][6:]]
    if len(words) != 3:
        return np.nan
    if len(words[0]) == 4 and words[0].isdecimal():
        order = "ymd"
    elif words[0] in _MONTHS:
        order = "mdy"
    elif words[1] in _MONTHS and (order == "mdy" or len(words[2]) == 4):
        order = "dmy"
    year, month, day = (words[order.index(part)] for part in "ymd")
    try:
        number = int(year) + {2: 2000 if int(year) < 69 else 1900, 4: 0}[len(year)]
        calendar_date = date(number, _MONTHS.get(month) or int(month), int(day))
    except ValueError, KeyError, OverflowError:
        return np.nan
    return (
        calendar_date.toordinal() - EPOCH_ORDINAL if FIRST_YEAR <= calendar_date.year <= LAST_YEAR else np.nan
    )
