"""Layouts and standards: TOML files, built in or the user's own."""

import tomllib
from dataclasses import fields
from pathlib import Path
from typing import Any

lazy from pydantic import ValidationError

from airtail.errors import AirtailError, unknown
from airtail.options.base import validator, what_is_wrong


def read_toml(path: Path, noun: str) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise AirtailError(f"Cannot read the {noun} {path}: {error.strerror}.") from None
    except ValueError as error:
        raise AirtailError(f"The {noun} {path} is not valid TOML in UTF-8: {error}.") from None
    except RecursionError:
        raise AirtailError(
            f"The {noun} {path} is not valid: its keys or brackets are nested too deeply."
        ) from None


def load_description[Described](name: str, kind: type[Described], folder: Path, noun: str = "") -> Described:
    """Read a TOML file, or the one of this name in `folder`, into a checked dataclass."""
    noun = noun or kind.__name__.lower()
    built_in = {path.stem: path for path in sorted(folder.glob("*.toml"))}
    path = built_in.get(name.lower(), Path(name))
    if path.suffix != ".toml":
        raise unknown(noun, name, built_in)
    try:
        return validator(kind)({"name": path.stem} | read_toml(path, noun))  # type: ignore[arg-type]
    except ValidationError as error:
        problem = error.errors()[0]
        if problem["type"] == "unexpected_keyword_argument" and len(problem["loc"]) == 1:
            keys = [key.name for key in fields(kind)]  # type: ignore[arg-type]
            raise unknown(f"key in {path}", str(problem["loc"][0]), keys) from None
        raise AirtailError(f"The {noun} {path} is not valid. {what_is_wrong(problem)}.") from None
