"""What a label such as "Ozone (O₃) One hour average in µg/m³" says."""

import re
import tomllib
from dataclasses import dataclass, replace
from functools import lru_cache
from importlib.resources import files

from airtail.observations.units import split_unit
from airtail.observations.words import fold, tokens

MINUTE, HOUR, DAY = 60, 3600, 86_400
INDEX_NAMES = ("AQI", "API", "AQHI")
_LONGEST_LABEL = 300

_NAMES = tomllib.loads((files(__package__) / "pollutants.toml").read_text(encoding="utf-8"))
_FILLER = set(map(fold, _NAMES["filler"]))
_INDEX_WORDS = set(map(fold, _NAMES["index"]))
_POLLUTANTS = {
    " ".join(tokens(spelling)): name
    for name, spellings in _NAMES["pollutants"].items()
    for spelling in (name, *spellings)
}
_POLLUTANT = re.compile(rf"\b(?:{'|'.join(sorted(_POLLUTANTS, key=len, reverse=True))})\b")
_SPAN = re.compile(
    r"\b(?:(\d{1,4}|one|eight) (h|hrs?|hours?|hourly|小时|min|mins|minutes?|d|days?|s|weeks?|months?)"
    r"|(daily|day|weekly|monthly|annual|yearly))\b"
)
_SECONDS = {"s": 1, "mi": MINUTE, "h": HOUR, "小": HOUR, "d": DAY, "w": 7 * DAY, "mo": 30 * DAY}
_SECONDS |= {"annual": 365 * DAY, "yearly": 365 * DAY}
_UNSPACED = re.compile("浓度|濃度|농도|(?=指数|指數|지수)")  # these join the word before them
# Text of another script, decoded as Western. Without its accents, "Ò³" would pass for O3.
_GARBLED = re.compile(r"[\x80-\x9f\xa1-\xff]{4,}|[\xc0-\u024f][¹²³]")
_RUNNING = re.compile(r"\b(?:running|rolling|moving|floating|gleitend\w*|nowcast|run|滑动平均)\b")
_ODD_UNIT = re.compile(r"[(\[]([^\s()\[\]]{1,6}/[ck]?m[^\s()\[\]]{1,2}|ppt)[)\]]")
_PEAK = re.compile(r"\b(?:max|maximum)\b")


@dataclass(frozen=True)
class Label:
    """The parts of a label. `span` is its averaging time in seconds (0 if unstated); `rest` is all else."""

    text: str
    pollutant: str
    unit: str
    span: int
    running: bool
    peak: bool
    rest: tuple[str, ...]

    @property
    def name(self) -> str:
        """The pollutant's usual name, or the whole label where it says more: "Sulfate PM2.5" is not PM2.5."""
        return self.pollutant if self.pollutant and not self.rest else self.text

    @property
    def is_index(self) -> bool:
        """Whether the values are an index, as under "AQI" or "PM10 sub-index", and so no concentrations."""
        return self.pollutant in INDEX_NAMES or (not self.unit and not _INDEX_WORDS.isdisjoint(self.rest))

    @property
    def without_index(self) -> Label:
        return replace(self, rest=tuple(word for word in self.rest if word not in {*_INDEX_WORDS, "sub"}))

    @property
    def is_rolled_up(self) -> bool:
        """Whether a value with this label stands for more than an hour."""
        return self.running or self.peak or self.span > HOUR

    @property
    def daily_statistic(self) -> str:
        """What a daily value with this label is, where it is not the mean."""
        if self.span == 8 * HOUR:
            return "daily-max-8h"
        return "daily-max" if self.peak else ""


@lru_cache(maxsize=50_000)
def parse_label(text: str) -> Label:
    """
    >>> label = parse_label("PM₂,₅ 24-hour running mean (µg/m³)")
    >>> label.name, label.unit, label.span // HOUR, label.running
    ('PM2.5', 'ug/m3', 24, True)
    """
    short = _UNSPACED.sub(" ", re.sub("</?su[bp]>", "", text[:_LONGEST_LABEL]))
    short = _GARBLED.sub("garbled", short)
    unit, words = split_unit(short)
    if not unit and (odd := _ODD_UNIT.search(short)):
        unit, words = odd[1], short.replace(odd[0], " ")
    words = " ".join(tokens(words))
    names = [_POLLUTANTS[spelling] for spelling in _POLLUTANT.findall(words)]
    pollutant = min(names, key=lambda name: name in INDEX_NAMES, default="")
    words = _POLLUTANT.sub(lambda match: "" if _POLLUTANTS[match[0]] == pollutant else match[0], words)
    spans = [_seconds(count, kind or word) for count, kind, word in _SPAN.findall(words)]
    words, running = _RUNNING.subn("", _SPAN.sub("", words))
    words, peak = _PEAK.subn("", words)
    rest = tuple(word for word in words.split() if word not in _FILLER)
    return Label(text, pollutant, unit, min(spans, default=0), bool(running), bool(peak), rest)


@lru_cache(maxsize=50_000)
def pollutant_named(text: str) -> str:
    """The usual spelling of a pollutant. Any other name, such as O3_8h, stays as it is.

    >>> pollutant_named("pm25"), pollutant_named("Ozone"), pollutant_named("O3_8h")
    ('PM2.5', 'O3', 'O3_8h')
    """
    label = parse_label(text.strip())
    return label.text if label.is_rolled_up else label.name


@lru_cache(maxsize=50_000)
def same_pollutant(one: str, other: str) -> bool:
    return fold(pollutant_named(one)) == fold(pollutant_named(other))


def _seconds(count: str, kind: str) -> int:
    length = next(seconds for start, seconds in _SECONDS.items() if kind.startswith(start))
    return int({"one": "1", "eight": "8", "": "1"}.get(count, count)) * length
