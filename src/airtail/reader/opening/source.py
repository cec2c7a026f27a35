"""What a caller may give to be read, and the grids in it."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

from airtail.errors import AirtailError
from airtail.options.reading import ReadOptions
from airtail.options.types import ArrowStream
from airtail.progress import track
from airtail.reader.opening.containers import file_grids, list_files
from airtail.reader.opening.frames import frame_grid
from airtail.reader.opening.grid import CellGrid, HeaderFinder

type FilePath = str | PathLike[str]
#: A file, folder or pattern, or a table, or several of either kind.
type Source = FilePath | ArrowStream | Iterable[FilePath | ArrowStream]


def open_source(
    source: Source, options: ReadOptions, find_header: HeaderFinder
) -> tuple[list[Path], Iterable[CellGrid]]:
    """The files of a source (none for data frames), and its grids, which are opened one at a time."""
    if hasattr(source, "__arrow_c_stream__"):
        return [], [frame_grid(source)]
    items: list[Any] = (
        list(source) if isinstance(source, Iterable) and not isinstance(source, str) else [source]
    )
    if items and all(hasattr(item, "__arrow_c_stream__") for item in items):
        return [], (frame_grid(frame, f"data frame {count}") for count, frame in enumerate(items, 1))
    if not all(isinstance(item, str | PathLike) for item in items):
        raise AirtailError(f"Expected paths or a data frame to read; got {type(source).__name__}.")
    files = list_files(items)
    return files, (
        grid
        for path in track(files, "Reading", len(files))
        for grid in file_grids(path, options, find_header)
    )
