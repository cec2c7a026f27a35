"""Tables as CSV files, and as the cells of a page."""

import re
from collections.abc import Callable, Mapping, Sequence
from math import isfinite, isnan
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import compute, csv

from airtail.core.chapter import Table
from airtail.core.wording import rounded
from airtail.numerics import Array

MOST_ROWS = 25_000  # of a table that the page holds whole
ROWS_OF_EXCERPT = 100
_ROWS_PRINTED = 150
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"  # how a cell starts if a spreadsheet would run it
_PERCENTAGE = re.compile(r"(under |over |<|>)?(-?\d+\.?\d*)%")
_NUDGES = {"under ": -1e-6, "<": -1e-6, "over ": 1e-6, ">": 1e-6, None: 0}
_LONGEST_UNWRAPPED = 40
_Form = Callable[[float], str]
_SMALLEST = 0.0001


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """UTF-8, with times in ISO 8601. Text that a spreadsheet would run gets a leading apostrophe."""
    names = _defused(pa.array(map(str, frame.columns), pa.string())).to_pylist()
    csv.write_csv(pa.table([_column(values) for _, values in frame.items()], names), path)


def cells(frame: pd.DataFrame, forms: Mapping[str, _Form] | None = None) -> list[tuple[str, ...]]:
    columns = (
        [_text(value, (forms or {}).get(str(name))) for value in _timed(values)]
        for name, values in frame.items()
    )
    return list(zip(*columns, strict=True))


def packed(table: Table) -> dict[str, Any]:
    """A table for the page's script: all its rows, or an excerpt that the script must not sort or search."""
    is_whole = len(table.on_page) <= MOST_ROWS
    frame = table.on_page if is_whole else table.on_page.head(ROWS_OF_EXCERPT)
    columns = [
        {"name": str(name), "heading": str(heading), **_packed(values, table.forms.get(str(name)))}
        for (name, values), heading in zip(frame.items(), table.headings, strict=True)
    ]
    return {"name": table.name, "whole": is_whole, "columns": columns}


def letters_across(columns: Sequence[Mapping[str, Any]]) -> int:
    """How wide packed columns are once headings and long cells wrap, by which print picks a type size."""
    longest = (max(map(len, [*column["heading"].split(), *column["texts"]])) for column in columns)
    return sum(
        1 + (length if length <= _LONGEST_UNWRAPPED else _LONGEST_UNWRAPPED // 2) for length in longest
    )


def as_text(frame: pd.DataFrame) -> str:
    """The same cells in columns, for a terminal."""
    shown = pd.DataFrame(cells(frame.head(_ROWS_PRINTED)), columns=frame.columns)
    with pd.option_context("display.unicode.east_asian_width", True):
        text = shown.to_string(index=False)
    rest = len(frame) - len(shown)
    return f"{text}\n... and {rest:,} more rows; --out DIR saves them all." if rest else text


def _column(values: pd.Series) -> pa.Array:
    if values.dtype.kind in "fiub":
        return pa.array(values)
    codes, distinct = pd.factorize(values)  # names and times repeat, so each is spelt once
    if values.dtype == object and pd.api.types.infer_dtype(distinct) in (
        "floating",
        "integer",
        "mixed-integer-float",
    ):
        return pa.array(values.astype(float))
    texts = [value.isoformat() if hasattr(value, "isoformat") else str(value) for value in distinct]
    positions = pa.array(codes.astype(np.int32), mask=codes < 0)
    return pa.DictionaryArray.from_arrays(positions, _defused(pa.array(texts, pa.string())))


def _defused(texts: pa.Array) -> pa.Array:
    return compute.replace_substring_regex(texts, _FORMULA, r"'\1")


def _timed(values: pd.Series) -> pd.Series:
    if values.dtype.kind != "M":
        return values
    daily = (values.dropna() == values.dropna().dt.normalize()).all()
    return values.dt.strftime("%Y-%m-%d" if daily else "%Y-%m-%d %H:%M")


def _packed(values: pd.Series, form: _Form | None) -> dict[str, Any]:
    """Each distinct cell once, as text and as a number if it is one, and which of them each row holds."""
    values = values.astype(str) if values.dtype == "category" else _timed(values)
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    listed = distinct.tolist()
    return {
        "isText": pd.api.types.is_string_dtype(distinct),
        "codes": codes.tolist(),
        "texts": [_text(value, form) for value in listed],
        "numbers": _numbers(distinct.to_numpy())
        if distinct.dtype.kind == "f"
        else list(map(_number, listed)),
    }


def _text(value: Any, form: _Form | None) -> str:
    if isinstance(value, float | np.floating):
        return "" if isnan(value) else (form if form and isfinite(value) else _decimal)(float(value))
    if pd.isna(value) is True:
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | np.integer):
        return f"{value:,}" if abs(int(value)) > 9999 else str(value)
    return str(value)


def _decimal(value: float) -> str:
    if 0 < value < _SMALLEST:
        return f"<{_SMALLEST}"
    text = f"{value:,.1f}".removesuffix(".0") if 100 <= abs(value) < 10_000 else rounded(value + 0.0)
    return text.replace("inf", "∞")


def _numbers(values: Array) -> list[float | None]:
    """To seven digits, which is enough to sort by."""
    values = values.astype(float).clip(-1e300, 1e300)
    scale = 10 ** (6 - np.floor(np.log10(np.abs(values).clip(1e-300, 1e6))))
    return [None if isnan(value) else value for value in (np.rint(values * scale) / scale).tolist()]


def _number(value: Any) -> float | None:
    """What a cell sorts by, if not by its text."""
    if isinstance(value, str) and (match := _PERCENTAGE.fullmatch(value)):
        return float(match[2]) + _NUDGES[match[1]]
    if isinstance(value, bool) or not isinstance(value, float | Real) or value != value:
        return None
    return _numbers(np.array([value]))[0] if isinstance(value, float) else float(value)
