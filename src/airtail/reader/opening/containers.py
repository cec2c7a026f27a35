"""Files, folders, archives and workbooks into grids."""

import bz2
import csv
import glob
import gzip
import json
import lzma
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from itertools import takewhile, zip_longest
from os import PathLike
from pathlib import Path, PurePath
from typing import IO, Any

import pyarrow as pa
lazy from pyarrow import parquet
lazy from python_calamine import CalamineError, CalamineWorkbook

from airtail.core.manifest import without_output
from airtail.errors import AirtailError, unknown
from airtail.options.reading import ReadOptions
from airtail.reader.opening.delimited import delimited_grid
from airtail.reader.opening.frames import cell_text, frame_grid
from airtail.reader.opening.grid import HEADER_WITHIN, CellGrid, HeaderFinder
from airtail.reader.opening.limits import check_bytes, check_extent, check_workbook, whole_content

_DECOMPRESSORS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_PARQUET = (".parquet", ".pq")
_SUFFIXES = {".csv", ".tsv", ".txt", ".dat", ".zip", *_DECOMPRESSORS, *_WORKBOOKS, *_PARQUET}
_DAMAGE = (OSError, EOFError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, csv.Error)


def list_files(names: Iterable[str | PathLike[str]]) -> list[Path]:
    """The files that paths, folders and patterns stand for, each once."""
    files: list[Path] = []
    for name in names:
        path = Path(name).expanduser()
        matches = [path] if path.exists() else _matching(path)
        if not matches:
            raise AirtailError(f"There is no file or folder {str(name)!r}.")
        for match in matches:
            inside = (
                file for file in match.rglob("*") if file.is_file() and _is_table(file.relative_to(match))
            )
            files += without_output(sorted(inside), match) if match.is_dir() else [match]
    if not files:
        raise AirtailError(
            "There are no files to read. Give CSV, Excel or Parquet files, or a folder of them. In a folder, "
            "airtail's own output is passed over."
        )
    return list(dict.fromkeys(files))


def _matching(pattern: Path) -> list[Path]:
    """What a pattern matches, without airtail's own output unless there is nothing else."""
    matches = sorted(map(Path, glob.glob(str(pattern))))  # noqa: PTH207
    fixed = takewhile(lambda part: not set("*?") & set(part), pattern.parent.parts)
    depth = len(list(fixed))
    return matches and (without_output(matches, Path(*matches[0].parts[:depth])) or matches)


def file_grids(path: Path, options: ReadOptions, find_header: HeaderFinder) -> Iterator[CellGrid]:
    """Each table in a file. One whose header was not found has no columns, and its first rows as preamble."""
    try:
        check_bytes(path.name, path.stat().st_size)
        with path.open("rb") as stream:
            yield from _grids(path.name, stream, options, find_header)
    except MemoryError:  # which Arrow's own is a kind of
        raise
    except (*_DAMAGE, pa.ArrowException) as error:
        raise AirtailError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from None


def _is_table(path: PurePath) -> bool:
    hidden = any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts)
    return path.suffix.lower() in _SUFFIXES and not hidden


def _grids(
    name: str, stream: IO[bytes], options: ReadOptions, find_header: HeaderFinder
) -> Iterator[CellGrid]:
    path = PurePath(name)
    suffix = path.suffix.lower()
    if suffix in _DECOMPRESSORS:
        path, stream = PurePath(path.stem), _DECOMPRESSORS[suffix](stream)
        suffix = path.suffix.lower()
    stem = path.stem if suffix in _SUFFIXES else path.name
    if suffix == ".zip":
        with zipfile.ZipFile(stream) as archive:
            for member in archive.infolist():
                if _is_table(PurePath(member.filename)) and not member.filename.lower().endswith(".zip"):
                    check_bytes(member.filename, member.file_size)
                    with archive.open(member) as inner:
                        yield from _grids(f"{name}/{member.filename}", inner, options, find_header)
    elif suffix in _WORKBOOKS:
        yield from _sheets(name, stem, stream, options.sheet, find_header)
    elif suffix in _PARQUET:
        yield frame_grid(parquet.ParquetFile(stream).read(), name, stem)
    else:
        yield delimited_grid(
            name, stem, _text(name, stream, options.encoding), options.separator, find_header
        )


def _text(name: str, stream: IO[bytes], encoding: str | None) -> bytes:
    """The content in UTF-8."""
    data = whole_content(name, stream)
    try:
        return data.decode(encoding or json.detect_encoding(data)).removeprefix("\ufeff").encode()
    except LookupError:
        raise AirtailError(f"Unknown encoding {encoding!r}. Try cp1252, gb18030 or big5.") from None
    except UnicodeError:
        raise AirtailError(
            f"{name} is not {encoding or 'UTF-8'} text. Name its encoding with --encoding, by where it comes "
            "from: cp1252 (Western Europe and the Americas), cp1250 (Central Europe), gb18030 (mainland "
            "China), big5 (Taiwan), cp949 (Korea) or cp932 (Japan)."
        ) from None


def _sheets(
    name: str, stem: str, stream: IO[bytes], sheet: str | None, find_header: HeaderFinder
) -> Iterator[CellGrid]:
    size = check_workbook(name, stream)
    try:
        book = CalamineWorkbook.from_filelike(stream)
        if sheet is not None and sheet not in book.sheet_names:
            raise unknown("sheet", sheet, book.sheet_names)
        titles = book.sheet_names if sheet is None else [sheet]
        sheets = {}
        for title in titles:
            content = book.get_sheet_by_name(title, load_merged_cells=False)
            check_extent(name, content.total_height + 1, content.total_width + 1, size)
            sheets[title] = content.to_python(skip_empty_area=False)
    except CalamineError as error:
        raise AirtailError(f"Cannot read {name} as a workbook: {error}.") from None
    tables = {title: [[cell_text(cell) for cell in row] for row in rows] for title, rows in sheets.items()}
    headers = {title: find_header(rows[:HEADER_WITHIN]) for title, rows in tables.items()}
    several = sum(map(bool, headers.values())) > 1
    for title, rows in tables.items():
        label = f"{name}, sheet {title}" if len(tables) > 1 else name
        if fit := headers[title]:
            position = fit[0]
            cells = zip_longest(*rows[position:], fillvalue="")
            columns = [pa.chunked_array([column[1:]], pa.string()) for column in cells]
            yield CellGrid(
                label,
                title if several else stem,
                rows[:position],
                rows[position],
                columns,
                position + 2,
                is_sheet=True,
            )
        else:
            yield CellGrid(label, stem, rows[:HEADER_WITHIN], [], [], 1)
