"""Layouts: short descriptions of what an agency's files leave unsaid."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal

from airtail.core.descriptions import load_description
from airtail.observations.units import TEMPERATURES
from airtail.observations.words import fold
from airtail.options.reading import ReadOptions
from airtail.reader.opening.grid import CellGrid

Role = Literal[
    "time",
    "end",
    "utc",
    "timezone",
    "station",
    "instrument",
    "pollutant",
    "value",
    "unit",
    "flag",
    "averaging",
]
Facet = Literal["station", "pollutant", "unit", "averaging"]


@dataclass(frozen=True, kw_only=True)
class Statistic:
    """A column that gives one of a day's statistics, in the rows that meet the conditions.

    `where` has a pattern for each column's cells, and `at_least` a least number.
    """

    __pydantic_config__ = {"extra": "forbid", "coerce_numbers_to_str": True}  # noqa: RUF012

    column: str
    average: Literal["daily-mean", "daily-max", "daily-max-8h"]
    where: dict[str, str] = field(default_factory=dict)
    at_least: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Layout:
    """What a layout's TOML file holds. Whatever it leaves out is detected."""

    __pydantic_config__ = {"extra": "forbid", "coerce_numbers_to_str": True}  # noqa: RUF012

    name: str = ""
    recognise: tuple[str, ...] = ()
    recognise_text: tuple[str, ...] = ()
    rows: dict[Facet, int | str] = field(default_factory=dict)
    columns: dict[Role, str | tuple[str, ...]] = field(default_factory=dict)
    pollutant: str | None = None
    timezone: str | None = None
    stamps: Literal["start", "end"] | None = None
    daily_stamps: Literal["start", "end"] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    separator: str | None = None
    missing: tuple[float, ...] = ()
    valid_flag: tuple[str, ...] = ()
    unratified_flag: tuple[str, ...] = ()
    flag_beside: Literal["left", "right"] | None = None
    unit: tuple[str, ...] = ()
    temperature: float | None = field(default=None, metadata=TEMPERATURES)
    names: dict[str, str] = field(default_factory=dict)
    names_over_columns: bool = False
    site: tuple[str, ...] = ()
    skip: dict[str, str] = field(default_factory=dict)
    statistics: tuple[Statistic, ...] = ()

    def __post_init__(self) -> None:
        conditions = (pattern for statistic in self.statistics for pattern in statistic.where.values())
        for pattern in (*self.recognise_text, *self.site, *self.skip.values(), *conditions):
            try:
                groups = re.compile(pattern).groupindex
            except re.error as error:
                raise ValueError(f"{pattern!r} is not a regular expression: {error}") from None
            if pattern in self.site and "site" not in groups:
                raise ValueError(f"the pattern {pattern!r} needs a group (?P<site>...)")

    def site_of(self, point: str) -> str:
        """The site that a sampling point's name holds, or else that name."""
        matches = (re.search(pattern, point) for pattern in self.site)
        return next((match["site"] for match in matches if match and match["site"]), point)

    def named(self, role: Role) -> tuple[str, ...] | None:
        """The columns that have this role, or None if they are to be detected."""
        names = self.columns.get(role)
        return (names,) if isinstance(names, str) else names

    def with_options(self, options: ReadOptions, header: Sequence[str] = ()) -> Layout:
        """This layout, with the user's options laid over it. A value column may be given as "P1=PM10"."""
        roles: tuple[Role, ...] = ("time", "station", "instrument", "pollutant", "value", "unit", "flag")
        given = {role: names for role in roles if (names := getattr(options, f"{role}_column"))}
        chosen = [
            (entry, "") if entry in header else _column_and_name(entry) for entry in options.value_column
        ]
        if chosen:
            given["value"] = tuple(column for column, _ in chosen)
        spelt = {fold(name): name for name in header}
        settings = ("stamps", "date_order", "decimal", "encoding", "separator", "valid_flag")
        return replace(
            self,
            columns=self.columns | {role: () if names == "none" else names for role, names in given.items()},
            names=self.names | {spelt.get(fold(column), column): name for column, name in chosen if name},
            statistics=() if chosen else self.statistics,
            daily_stamps=options.stamps or self.daily_stamps,
            missing=self.missing + options.missing,
            **{name: value for name in settings if (value := getattr(options, name))},
        )


def _column_and_name(entry: str) -> tuple[str, str]:
    column, _, name = entry.rpartition("=")
    return (column.strip(), name.strip()) if column else (entry, "")


_FOLDER = Path(__file__).parents[1] / "layouts"
_LONGEST_LINE = 500


def load_layout(name: str) -> Layout:
    return Layout() if name == "none" else load_description(name, Layout, _FOLDER)


def recognise(grid: CellGrid) -> Layout:
    """The built-in layout whose column names and phrases (of three words or more) are all here.

    If it has patterns, one must match the file's name, titles, header and first cell, a line for each.
    The header is tried as it was written, and parted by plain commas.
    """
    head = "|".join(_form(cell) for row in (*grid.preamble, grid.header) for cell in row)
    names = set(map(_form, grid.header))
    first = grid.sample(0)[:1] if grid.columns else []
    texts = [
        "\n".join(line[:_LONGEST_LINE] for line in (grid.stem, *map(",".join, grid.preamble), header, *first))
        for header in (grid.header_line, ",".join(grid.header))
    ]
    fitting = [
        layout
        for layout in _built_in()
        if all(_form(word) in (head if word.count(" ") > 1 else names) for word in layout.recognise)
        and any(
            re.search(pattern, text, re.MULTILINE)
            for pattern in layout.recognise_text or ("",)
            for text in texts
        )
    ]
    return max(fitting, key=lambda layout: len(layout.recognise), default=Layout())


@lru_cache(maxsize=50_000)
def _form(text: str) -> str:
    return re.sub(r"\d", "0", fold(text))


@cache
def _built_in() -> list[Layout]:
    return [load_layout(path.stem) for path in sorted(_FOLDER.glob("*.toml"))]
