"""Time zones and UTC offsets, as they are written."""

import re
from datetime import timedelta, timezone, tzinfo
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

import numpy as np

from airtail.errors import unknown
from airtail.observations.labels import HOUR, MINUTE

# Abbreviations with one meaning. CST, IST and their like have several.
_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3}
_HOURS |= {"EST": -5, "EDT": -4, "MDT": -6, "PDT": -7, "HKT": 8, "SGT": 8, "MYT": 8, "JST": 9, "KST": 9}
OFFSET = rf"(?:UTC|GMT)?\s?[+-]\d\d?(?::?\d\d)?|{'|'.join(_HOURS)}"


def offset_seconds(text: str) -> float:
    """The UTC offset that a text such as +05:30, UTC+8 or Z states, or NaN."""
    if text.upper() in _HOURS:
        return _HOURS[text.upper()] * HOUR
    if not (match := re.fullmatch(r"(?ai)(?:UTC|GMT)?\s?([+-])(\d\d?)(?::?([0-5]\d))?", text)):
        return np.nan
    seconds = int(match[2]) * HOUR + int(match[3] or 0) * MINUTE
    return np.nan if seconds > 14 * HOUR else -seconds if match[1] == "-" else seconds


@cache
def zone_named(name: str) -> tzinfo:
    """The zone of a name such as Asia/Shanghai, or of a fixed offset."""
    name = name.strip()
    if name.upper() not in ("CET", "EET") and np.isfinite(offset := offset_seconds(name)):
        return fixed_zone(offset)
    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        raise unknown("time zone", name, sorted(available_timezones())) from None


def fixed_zone(offset: float) -> tzinfo:
    return timezone(timedelta(seconds=offset))
