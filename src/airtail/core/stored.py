"""Versioned JSON, for results and fitted models."""

import json
import math
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from secrets import token_hex
from typing import Any

import numpy as np
lazy from pydantic import ValidationError

from airtail.errors import AirtailError
from airtail.options.base import validator, what_is_wrong

#: The format version of each kind of file that is past its first.
_VERSIONS = {"episode-model": 2, "dynamics-model": 2}


def dumps(kind: str, content: Mapping[str, Any]) -> str:
    """Strictly valid JSON, headed by its kind and version. Numbers that are not finite become null."""
    document = {"format": f"airtail-{kind}", "version": _VERSIONS.get(kind, 1), **_plain(content)}
    return json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def save(path: str | PathLike[str], kind: str, content: Mapping[str, Any]) -> None:
    """Write the file whole or not at all. Only an earlier file of the same kind is replaced."""
    target = Path(path)
    if target.exists():
        try:
            load(target, kind, dict)
        except AirtailError as error:
            raise AirtailError(f"{error} It was left as it is; save under another name.") from None
    draft = target.with_name(f".airtail-{token_hex(8)}")
    try:
        draft.write_text(dumps(kind, content), encoding="utf-8")
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def load[Model](
    path: str | PathLike[str],
    kind: str,
    build: Callable[[dict[str, Any]], Model],
    earlier: Mapping[int, Callable[[dict[str, Any]], Model]] | None = None,
) -> Model:
    """Read a file of this kind and hand its content to `build`, which should start with `checked`.

    `earlier` gives what takes the place of `build` for a file of an earlier version.
    """
    try:
        document = json.loads(Path(path).read_bytes())
        saved_kind, version = document.pop("format"), document.pop("version")
    except OSError as error:
        raise AirtailError(f"Cannot read {path}: {error.strerror}.") from None
    except ValueError, KeyError, TypeError, AttributeError, RecursionError:
        saved_kind = None
    if saved_kind != f"airtail-{kind}" or type(version) is not int or version < 1:
        raise AirtailError(f"{path} is not an airtail {kind} file.")
    if version > _VERSIONS.get(kind, 1):
        raise AirtailError(f"{path} has format version {version}; upgrade airtail to open it.")
    try:
        return (earlier or {}).get(version, build)(document)
    except (LookupError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        reason = str(error).removesuffix(".") if isinstance(error, AirtailError) else repr(error)
        raise AirtailError(f"{path} is damaged: {reason}{'' if reason.endswith('?') else '.'}") from None


def checked[Model](schema: type[Model], content: Any) -> Model:
    """The content as a dataclass or TypedDict, whose types and limits are checked as those of options are.

    Unknown keys and numbers that are not finite are refused.
    """
    try:
        return validator(schema, strict=True)(content)  # type: ignore[arg-type]
    except ValidationError as error:
        raise AirtailError(what_is_wrong(error.errors()[0])) from None


def _plain(value: Any) -> Any:
    match value:
        case np.ndarray() | np.generic():
            return _plain(value.tolist())
        case float():
            return value if math.isfinite(value) else None
        case None | str() | int():
            return value
        case Mapping():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
    if hasattr(value, "columns"):
        return _plain(value.astype(object).where(value.notna(), None).to_dict("records"))
    return value.isoformat() if hasattr(value, "isoformat") else str(value)
