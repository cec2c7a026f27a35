"""Finished periods on disk, so that an interrupted run resumes."""

import hashlib
import re
from contextlib import suppress
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import BadZipFile

import numpy as np

from airtail.errors import AirtailError
from airtail.numerics import Array, Columns

_OURS = re.compile(r"airtail-period-[0-9a-f]{64}\.(npz|\w+\.part)")


def checkpoint_path(folder: Path, readings: Array, settings: object) -> Path:
    """A name that changes with the readings, the settings and airtail's version."""
    digest = hashlib.sha256(repr((version("airtail"), readings.shape, settings)).encode())
    digest.update(np.ascontiguousarray(readings).data)
    return Path(folder, f"airtail-period-{digest.hexdigest()}.npz")


def load(path: Path) -> dict[str, Columns] | None:
    """The tables that were saved, or None if the file is absent or damaged."""
    tables: dict[str, Columns] = {}
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            for key in arrays:
                table, column = key.split(".", 1)
                tables.setdefault(table, {})[column] = arrays[key]
    except OSError, ValueError, EOFError, BadZipFile:
        return None
    return tables


def save(path: Path, tables: dict[str, Columns]) -> None:
    """Write the file whole or not at all."""
    arrays = {
        f"{table}.{name}": column for table, columns in tables.items() for name, column in columns.items()
    }
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(
            prefix=f"{path.stem}.", suffix=".part", dir=path.parent, delete=False
        ) as draft:
            np.savez(draft, allow_pickle=False, **arrays)
        Path(draft.name).replace(path)
    except OSError as error:
        raise AirtailError(f"Cannot write a checkpoint in {path.parent}: {error.strerror}.") from None


def clear_checkpoints(folder: str | PathLike[str]) -> None:
    """Remove airtail's checkpoints from a folder, and then the folder if nothing else is in it."""
    for path in Path(folder).glob("airtail-period-*"):
        if _OURS.fullmatch(path.name):
            path.unlink(missing_ok=True)
    with suppress(OSError):
        Path(folder).rmdir()
