"""What a file of episode models must hold, in each version of its format."""

from collections.abc import Callable, Iterable, Mapping, Sized
from dataclasses import fields
from itertools import pairwise
from typing import Annotated, Any, Literal, TypedDict

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeFloat, PositiveFloat

from airtail import copulas
from airtail.copulas.families import family_named
from airtail.episodes.record import Definition
from airtail.errors import AirtailError, among, listing
from airtail.margins.sizes import SIZE_FAMILIES

_DEFINED_IN_VERSION_1 = (
    *("pollutant", "unit", "threshold", "step", "standard", "average", "inclusive"),
    *("max_gap", "merge", "min_duration", "months", "censoring"),
)


def _copula(entry: dict[str, Any]) -> copulas.Copula:
    family = family_named(str(entry.get("family")))
    names = ["rotation", *(parameter.name for parameter in family.PARAMETERS)]
    if len(entry) != len(names) + 1 or any(type(entry.get(name)) not in (int, float) for name in names):
        raise AirtailError(
            f"a {entry['family']} copula has a number for each of {listing(names)}, and no more"
        )
    return copulas.from_dict(entry)


def _with_keys(names: Iterable[str]) -> Callable[[Any], Any]:
    """A default must not stand in for a key that was lost."""

    def check(content: Any) -> Any:
        if isinstance(content, dict) and (missing := [name for name in names if name not in content]):
            raise AirtailError(f"it lacks {listing(missing)}")
        return content

    return check


type Some[T] = Annotated[list[T], Field(min_length=1)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
SavedCopula = Annotated[dict[str, Any], AfterValidator(_copula)]


class _ByVariable[T](TypedDict):
    duration: T
    severity: T
    intensity: T


_ByPair = TypedDict(
    "_ByPair",
    {
        "intensity-duration": list[SavedCopula],
        "intensity-severity": list[SavedCopula],
        "duration-severity": list[SavedCopula],
    },
)


class _Margin1(TypedDict):
    cut: NonNegativeFloat
    family: Annotated[str, AfterValidator(lambda name: among("family", name, SIZE_FAMILIES))]
    shape: list[float]
    scale: list[PositiveFloat]
    loglik: list[float | None]


class _Margin2(_Margin1):
    informed_by: Count | None


class _Episodes1(TypedDict):
    values: _ByVariable[list[float]]
    censored: _ByVariable[list[bool]]
    block: Some[Count]


class _Episodes2(_Episodes1):
    share: list[PositiveFloat]
    response: list[Annotated[float, Field(ge=-50, le=50)]]


class _Edges(TypedDict):
    edges: tuple[SavedCopula, SavedCopula, SavedCopula]
    draws: tuple[Some[SavedCopula], Some[SavedCopula], Some[SavedCopula]]


class _Vine1(_Edges):
    root: Literal[0, 1, 2]


class _Vine2(_Edges):
    root: Literal[0, 1]
    rivals: list[SavedCopula]


class _Spread(TypedDict):
    rates: Some[PositiveFloat]
    dispersions: list[NonNegativeFloat]


class _Model(TypedDict):
    station: str
    years: PositiveFloat
    confidence: Annotated[float, Field(ge=0.5, le=0.99)]
    pairs: _ByPair
    rivals: _ByPair
    block_counts: Some[list[Count]]
    rates: Some[NonNegativeFloat]


class _Model1(_Model):
    definition: Annotated[Definition, BeforeValidator(_with_keys(_DEFINED_IN_VERSION_1))]
    margins: _ByVariable[_Margin1]
    vine: _Vine1 | None
    episodes: _Episodes1


class _Model2(_Model):
    definition: Annotated[Definition, BeforeValidator(_with_keys([key.name for key in fields(Definition)]))]
    margins: _ByVariable[_Margin2]
    vine: _Vine2
    episodes: _Episodes2
    spread: _Spread
    conditions: Annotated[str, Field(pattern=r"^(average|present|\d{1,4})$")]
    shifts: list[Annotated[float, Field(ge=-10, le=10)]]


def _coherent(model: Mapping[str, Any]) -> Mapping[str, Any]:
    """Each part can be valid, and yet not fit the others."""
    episodes, definition, counts = model["episodes"], model["definition"], model["block_counts"]
    _check_lengths("episodes.block", episodes["block"], _lists_in(episodes, "episodes"))
    resampled = {key: model[key] for key in ("block_counts", "shifts") if key in model}
    resampled |= _lists_in(model["margins"], "margins")
    resampled |= _lists_in(model["pairs"], "pairs")
    resampled |= {key: rivals for key, rivals in _lists_in(model["rivals"], "rivals").items() if rivals}
    if model["vine"] and len(model["rates"]) > 1:
        resampled |= {f"vine.draws.{k}": draws for k, draws in enumerate(model["vine"]["draws"])}
        resampled |= {"vine.rivals": model["vine"]["rivals"]} if model["vine"].get("rivals") else {}
    _check_lengths("rates", model["rates"], resampled)
    _check_lengths("block_counts.0", counts[0], {f"block_counts.{k}": row for k, row in enumerate(counts)})
    spread = model.get("spread", {"rates": []})
    _check_lengths("spread.rates", spread["rates"], _lists_in(spread, "spread"))
    values, tails = episodes["values"], model["margins"].values()
    rules = {
        "the first of the rates must be above 0": model["rates"][0] > 0,
        "spread.rates must rise": all(low < high for low, high in pairwise(spread["rates"])),
        "definition.months must be from 1 to 12": set(definition.months) <= set(range(1, 13)),
        "each of episodes.block must be a column of block_counts": max(episodes["block"]) < len(counts[0]),
        "no duration can be shorter than definition.step": min(values["duration"]) >= definition.step,
        "no intensity can be below definition.threshold": min(values["intensity"]) >= definition.threshold,
        "only a gpd can have a shape of 0 or less": all(
            tail["family"] == "gpd" or min(tail["shape"]) > 0 for tail in tails
        ),
    }
    for rule, holds in rules.items():
        if not holds:
            raise AirtailError(rule)
    return model


def _lists_in(content: Any, key: str) -> dict[str, Sized]:
    if not isinstance(content, dict):
        return {key: content} if isinstance(content, list) else {}
    return {
        place: found
        for name, inner in content.items()
        for place, found in _lists_in(inner, f"{key}.{name}").items()
    }


def _check_lengths(name: str, reference: Sized, others: Mapping[str, Sized]) -> None:
    for key, other in others.items():
        if len(other) != len(reference):
            raise AirtailError(f"{key} has a length of {len(other)}, and {name} of {len(reference)}")


class Version1(TypedDict):
    models: Some[Annotated[_Model1, AfterValidator(_coherent)]]


class Version2(TypedDict):
    models: Some[Annotated[_Model2, AfterValidator(_coherent)]]
