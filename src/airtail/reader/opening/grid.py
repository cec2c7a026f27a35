"""A table as it stands in a file, before its columns have a meaning."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from airtail.errors import unknown
from airtail.observations.words import fold

Row = list[str]
#: Finds the header among the first rows of a table: its place and how well it fits, or None.
HeaderFinder = Callable[[Sequence[Row]], tuple[int, int] | None]
HEADER_WITHIN = 100
_SAMPLE = 60
_NO_FORMULA = re.compile(r"^'(?=[=+@-])")  # how a spreadsheet is told that a cell is text


@dataclass(frozen=True)
class CellGrid:
    """Rows above the header, the header, and columns of text, numbers (float64) or timestamps."""

    name: str
    stem: str
    preamble: Sequence[Row]
    header: Row
    columns: Sequence[pa.ChunkedArray]
    first_row: int
    separator: str = ""
    short_rows: Sequence[int] = ()  # the numbers of rows that had fewer fields than the header
    header_line: str = ""  # as it was written, in a text file
    is_sheet: bool = False

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @property
    def is_empty(self) -> bool:
        return len(self) <= _SAMPLE and not any(map(self.sample, range(len(self.columns))))

    def where(self, row: int) -> str:
        return f"{self.name}, row {self.first_row + row}"

    @cached_property
    def folded(self) -> list[str]:
        return [fold(name) for name in self.header]

    def position(self, name: str) -> int:
        """Where the column of this name is."""
        if name in self.header:
            return self.header.index(name)
        if fold(name) in self.folded:
            return self.folded.index(fold(name))
        raise unknown(f"column of {self.name}", name, self.header)

    def distinct(self, position: int) -> tuple[np.ndarray, pa.Array]:
        """A code for each row, and the trimmed texts that the codes stand for."""
        cells = self.columns[position].dictionary_encode(null_encoding="encode").combine_chunks()
        return cells.indices.to_numpy(), _as_text(cells.dictionary)

    def labels(self, positions: Sequence[int], joint: str = " ") -> tuple[np.ndarray, list[str]]:
        """Like `distinct`, for any number of columns joined, and with each text listed once."""
        codes, texts = np.zeros(len(self), np.int64), [""]
        for count, position in enumerate(positions):
            more_codes, more = self.distinct(position)
            words = [_NO_FORMULA.sub("", word) for word in more.to_pylist()]
            codes, pairs = pd.factorize(codes * len(words) + more_codes)
            lead = joint if count else ""
            texts = [texts[pair // len(words)] + lead + words[pair % len(words)] for pair in pairs.tolist()]
        merged, names = pd.factorize(np.array(texts, object))
        return merged[codes], list(names)

    def sample(self, position: int) -> list[str]:
        """The first few cells of a column that are not empty."""
        return [text for text in _as_text(self.columns[position][:_SAMPLE]).to_pylist() if text]

    def row(self, row: int) -> Row:
        return [_as_text(column[row : row + 1])[0].as_py() for column in self.columns]

    def rows(self, start: int, stop: int) -> CellGrid:
        columns = [column[start:stop] for column in self.columns]
        return replace(self, columns=columns, first_row=self.first_row + start)


def _as_text(cells: pa.Array) -> pa.Array:
    if pa.types.is_floating(cells.type):
        whole = pc.and_(pc.equal(pc.floor(cells), cells), pc.less(pc.abs(cells), 1e18))
        integers = pc.if_else(whole, cells, 0.0).cast(pa.int64(), safe=False)  # these print with no exponent
        others = pc.if_else(pc.is_nan(cells), "", cells.cast(pa.string()))
        cells = pc.if_else(whole, integers.cast(pa.string()), others)
    return pc.utf8_trim_whitespace(cells.cast(pa.string()).fill_null(""))
