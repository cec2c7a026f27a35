"""What one analysis contributes to a report. All text is plain: the page escapes it."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from airtail.core.briefing import Finding
from airtail.core.plot import Plot
from airtail.core.result import Result
from airtail.core.tables import Column, declarations
from airtail.options.base import Options


@dataclass(frozen=True)
class Picker:
    """A choice that the reader makes for a whole chapter.

    A table with any of the `columns` then shows the rows where one of them holds the value, or a time in it.
    """

    name: str
    label: str
    values: Sequence[str]
    columns: Sequence[str] = ()


@dataclass(frozen=True)
class Figure:
    """A figure, saved as figures/NAME.png and .svg. Its `panels` may be made in another process.

    They stand in `columns` where there is room, and one alone is narrow unless it is `wide`. `of` says what
    the figure shows, by the pickers' names. The page puts one of the `others` in its place when the reader
    picks what that one is of.
    """

    name: str
    caption: str
    panels: Sequence[Callable[[], Plot]]
    of: Mapping[str, str] = field(default_factory=dict)
    columns: int = 3
    wide: bool = False
    others: Sequence[Figure] = ()


@dataclass(frozen=True)
class Table:
    """A table, saved whole as NAME.csv. The page shows `on_page`, under `headings`, in any `forms`."""

    name: str
    caption: str
    frame: pd.DataFrame
    on_page: pd.DataFrame
    headings: Sequence[str]
    forms: Mapping[str, Callable[[float], str]] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Chapter:
    """What any reader needs, and then a section for the analyst.

    The first figure is the main one. The reader's part also has the figures and tables that are `featured` by
    name, and those that an answer gives as evidence. Where both have a name, the table is "NAME.csv".

    `findings` are the `answers` followed by the `verdict`, as on a result, which describes all five.
    `numbers` goes into results.json, and `files` maps the names of further files to their text. A `printed`
    table follows the findings in the terminal, with the notes on data quality.
    """

    title: str
    findings: Sequence[str]
    scope: str = ""
    answers: Sequence[Finding] = ()
    verdict: str = ""
    details: Sequence[str] = ()
    quality: Sequence[str] = ()
    figures: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
    featured: Collection[str] = ()
    pickers: Sequence[Picker] = ()
    methods: Sequence[str] = ()
    options: Options | None = None
    numbers: Mapping[str, Any] = field(default_factory=dict)
    files: Mapping[str, str] = field(default_factory=dict)
    printed: pd.DataFrame | None = None


def words_of(result: Result) -> dict[str, Any]:
    """The fields of a chapter that hold what a result says."""
    return {name: getattr(result, name) for name in ("findings", "scope", "answers", "verdict", "details")}


def gathered(figures: Iterable[Figure]) -> list[Figure]:
    """The first figure of each name, with the rest of that name as its `others`."""
    named: dict[str, list[Figure]] = {}
    for figure in figures:
        named.setdefault(figure.name, []).append(figure)
    return [replace(first, others=others) for first, *others in named.values()]


def place_picker(noun: str, names: Iterable[str], columns: Sequence[str] = ("station",)) -> Picker:
    return Picker("station", noun.capitalize(), sorted(set(names)), columns)


def year_picker(years: Iterable[int], *columns: str) -> Picker:
    return Picker("year", "Year", [str(year) for year in sorted(set(years))], columns)


def tables_of(result: Any, hidden: Collection[str] = (), **words: object) -> list[Table]:
    """A result's declared tables. `words` fill their placeholders, and `hidden` columns stay off the page."""
    tables = []
    forms = {
        column + end: form
        for form, columns in getattr(result, "column_forms", {}).items()
        for column in columns.split()
        for end in ("", "_low", "_high")
    }
    for name, declared in declarations(result).items():
        frame = getattr(result, name)
        if frame.empty and not declared.always:
            continue
        rows = declared.rows(frame, result) if declared.rows else frame
        shown = rows.filter([column for column in declared.page or rows.columns if column not in hidden])
        headings = [
            _heading(declared.columns[column], words) if column in declared.columns else column
            for column in shown
        ]
        caption = f"{declared.caption} {declared.note.format(**words)}".strip()
        tables.append(Table(declared.file or name, caption, frame, shown, headings, forms))
    return tables


def headline_tables(result: Any) -> dict[str, pd.DataFrame]:
    """The tables that go into results.json."""
    return {
        declared.file or name: getattr(result, name)
        for name, declared in declarations(result).items()
        if declared.headline
    }


def _heading(column: Column, words: Mapping[str, object]) -> str:
    label, unit = (text.format(**words) for text in column)
    return f"{label} ({unit})" if unit else label
