"""How options are declared and checked."""

import reprlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import MISSING, Field, dataclass, field, fields, replace
from datetime import date
from functools import cache
from os import PathLike
from typing import Any, ClassVar, Literal, Self, dataclass_transform, get_args, get_origin

lazy from pydantic import TypeAdapter, ValidationError

from airtail.errors import AirtailError, unknown


def option(default: Any, description: str, *, takes_frame: bool = False, **limits: float) -> Any:
    """Declare an option. `limits` are any of ge, gt, le and lt; a default of MISSING makes it required.

    With `takes_frame`, Python callers may give a data frame in place of a file.
    """
    return field(default=default, metadata={"description": description, "takes_frame": takes_frame, **limits})


@dataclass_transform(kw_only_default=True)
class Options:
    """A checked, frozen dataclass. Rules that span options go in `__post_init__` and raise AirtailError."""

    __pydantic_config__: ClassVar[dict[str, bool]] = {"coerce_numbers_to_str": True, "allow_inf_nan": False}

    __dataclass_fields__: ClassVar[dict[str, Field]]

    #: What `as_published` stands for. Options given explicitly win over these.
    published: ClassVar[Mapping[str, Any]] = {}

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    @classmethod
    def build(cls, **given: Any) -> Self:
        """Check and convert options as a user gave them. A data frame is checked when it is read."""
        declared = cls.declared()
        for name in given.keys() - declared.keys():
            raise unknown("option", name, declared)
        frames = {name: value for name, value in given.items() if _is_frame_for(declared[name], value)}
        values = {name: _shaped(value, declared[name]) for name, value in given.items() if name not in frames}
        validate = validator(cls)  # type: ignore[arg-type]
        try:
            options = validate(values)
            if getattr(options, "as_published", False):
                options = validate({**cls.published, **values})
        except ValidationError as error:
            raise _explained(error.errors()[0], declared) from None
        return replace(options, **frames) if frames else options

    @classmethod
    def declared(cls) -> dict[str, Field]:
        return {declared.name: declared for declared in fields(cls)}


def explained(declared: Field) -> Iterator[str]:
    """The sentences of an option's help: what it does, its choices and its default."""
    yield declared.metadata["description"]
    if choices := [word for kind in member_types(declared) for word in get_args(kind)]:
        yield f"One of: {' | '.join(choices)}."
    default = declared.default
    if is_required(declared):
        yield "Required."
    elif has_plain_default(declared) and default != () and default is not False:
        yield f"Default: {', '.join(map(str, default)) if isinstance(default, tuple) else default}."


def is_required(declared: Field) -> bool:
    return declared.default is MISSING


def has_plain_default(declared: Field) -> bool:
    """Whether the default is a value to show, and not absent or put in words by the description."""
    return declared.default not in (MISSING, None) and "Default:" not in declared.metadata["description"]


def member_types(declared: Field) -> set[Any]:
    """The types that an option's values may have, looking inside unions and tuples."""

    def members(kind: Any) -> set[Any]:
        inside = get_args(kind) if get_origin(kind) is not Literal else ()
        return set().union(*map(members, inside)) if inside else {kind}

    return members(declared.type)


@cache
def validator(kind: type, *, strict: bool = False) -> Callable[[Any], Any]:
    """What checks and converts a value. `strict` refuses unknown keys and infinities at every depth."""
    if not strict:
        return TypeAdapter(kind).validate_python
    # A dataclass takes its settings only from a type that holds it.
    optional: Any = kind | None
    holder = TypeAdapter(optional, config={"extra": "forbid", "allow_inf_nan": False})
    return lambda value: holder.validate_python({} if value is None else value)


def what_is_wrong(problem: Mapping[str, Any]) -> str:
    """One of pydantic's complaints about a file, as the key, the rule and the value found."""
    key = ".".join(map(str, problem["loc"]))
    if isinstance(cause := problem.get("ctx", {}).get("error"), ValueError):
        rule = str(cause).removesuffix(".")
    elif problem["type"] == "missing":
        rule = "it is missing"
    elif problem["type"] in ("unexpected_keyword_argument", "extra_forbidden"):
        rule = "there is no such key"
    else:
        rule = f"{problem['msg']}; got {reprlib.repr(problem['input'])}"
    return f"{key}: {rule}" if key else rule


def _is_frame_for(declared: Field, value: Any) -> bool:
    return declared.metadata["takes_frame"] and hasattr(value, "columns")


def _shaped(value: Any, declared: Field) -> Any:
    """Let one value stand for a list of one, and a path or a date for its text."""
    if isinstance(value, list | tuple):
        return [_spelt(item) for item in value]
    value = _spelt(value)
    is_single = isinstance(value, str) or not hasattr(value, "__iter__")
    return (value,) if get_origin(declared.type) is tuple and is_single else value


def _spelt(value: Any) -> Any:
    return str(value).removesuffix(" 00:00:00") if isinstance(value, PathLike | date) else value


def _explained(problem: Mapping[str, Any], declared: Mapping[str, Field]) -> AirtailError:
    if isinstance(cause := problem.get("ctx", {}).get("error"), AirtailError):
        return cause
    name = problem["loc"][0]
    if problem["type"] == "missing":
        return AirtailError(f"The option {name!r} is needed. {declared[name].metadata['description']}")
    return AirtailError(f"Option {name!r}: {problem['msg']}; got {reprlib.repr(problem['input'])}.")
