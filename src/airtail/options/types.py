"""Types of options that are given in one form and held in another.

To a type checker each is a descriptor: its `__set__` says what may be passed, and its `__get__` what the
checked options hold. At run time each is the held type alone, which `Options.build` converts to.
"""

from collections.abc import Iterable
from datetime import date
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, TypeVar


class ArrowStream(Protocol):
    """A table that offers the Arrow stream protocol, as those of pandas, Polars and PyArrow do."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


if TYPE_CHECKING:

    class _Converted[Given, Held]:
        def __get__(self, options: object, owner: type) -> Held: ...
        def __set__(self, options: object, value: Given) -> None: ...

    type Several[Item] = _Converted[Item | Iterable[Item], tuple[Item, ...]]
    type Texts = _Converted[str | float | Iterable[str | float], tuple[str, ...]]
    type Day = _Converted[str | date | None, str | None]
    type Days = _Converted[str | date | Iterable[str | date], tuple[str, ...]]
    type File = _Converted[str | PathLike[str] | None, Path | None]
    type FileOrTable = _Converted[str | PathLike[str] | ArrowStream | None, Path | ArrowStream | None]
    type NameOrFile = _Converted[str | PathLike[str] | None, str | None]
else:
    Item = TypeVar("Item")  # a `type` statement would hide the tuple from `get_origin`
    Several = tuple[Item, ...]
    Texts = Days = tuple[str, ...]
    Day = NameOrFile = str | None
    File = FileOrTable = Path | None
