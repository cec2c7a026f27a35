"""Episode models as versioned JSON. One file holds the models of any number of stations."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from os import PathLike
from typing import Any

import numpy as np

from airtail import copulas
from airtail.copulas.draws import CopulaDraws
from airtail.copulas.vine import EDGES, Vine
from airtail.core import stored
from airtail.episodes.cloud import VINE_VARIABLES
from airtail.episodes.parts import AVERAGE, MAIN_PAIR, PAIRS, EpisodeVine, ModelParts
from airtail.episodes.probabilities import probabilities
from airtail.episodes.query import VARIABLES
from airtail.episodes.record import halved
from airtail.episodes.sample import Sample
from airtail.episodes.years import YearSpread
from airtail.errors import AirtailError
from airtail.margins.sizes import SizeFit
from airtail.margins.spliced import SplicedMargin
lazy from airtail.episodes.schema import Version1, Version2

_KIND = "episode-model"


def models_text(models: Iterable[ModelParts]) -> str:
    return stored.dumps(_KIND, _content(models))


def save_models(path: str | PathLike[str], models: Iterable[ModelParts]) -> None:
    stored.save(path, _KIND, _content(models))


def load_models[Model: ModelParts](path: str | PathLike[str], kind: type[Model]) -> dict[str, Model]:
    def current(content: Any) -> dict[str, Model]:
        return _models(kind, stored.checked(Version2, content)["models"])

    def first(content: Any) -> dict[str, Model]:
        return _models(kind, map(_from_version_1, stored.checked(Version1, content)["models"]))

    return stored.load(path, _KIND, current, {1: first})


def _content(models: Iterable[ModelParts]) -> dict[str, Any]:
    return {"models": [_to_dict(model) for model in models]}


def _to_dict(model: ModelParts) -> dict[str, Any]:
    sample, vine = model.sample, model.vine
    return {
        "station": model.station,
        "definition": asdict(model.definition),
        "years": model.years,
        "confidence": model.confidence,
        "conditions": model.conditions,
        "margins": {
            name: {"cut": margin.cut, "informed_by": margin.informed_by, **asdict(margin.tail)}
            for name, margin in model.margins.items()
        },
        "pairs": {
            pair: [copula.to_dict() for copula in draws.members] for pair, draws in model.pairs.items()
        },
        "rivals": {
            pair: [copula.to_dict() for copula in draws.rivals] for pair, draws in model.pairs.items()
        },
        "vine": {
            "root": vine.estimate.root,
            "edges": [vine.estimate.edges[edge].to_dict() for edge in EDGES],
            "draws": [
                [copula.to_dict() for copula in members]
                for members in (vine.pair.members, *(vine.draws[edge] for edge in EDGES[1:]))
            ],
            "rivals": [copula.to_dict() for copula in vine.pair.rivals],
        },
        "episodes": {
            "values": sample.values,
            "censored": sample.censored,
            "share": sample.shares,
            "response": sample.responses,
            "block": sample.blocks,
        },
        "spread": asdict(model.spread),
        "block_counts": sample.counts,
        "rates": sample.rates,
        "shifts": sample.shifts,
    }


def _models[Model: ModelParts](kind: type[Model], entries: Iterable[Mapping[str, Any]]) -> dict[str, Model]:
    models: dict[str, Model] = {}
    for model in (_from_dict(kind, saved) for saved in entries):
        if models.setdefault(model.station, model) is not model:
            raise AirtailError(f"it has two models of {model.station}")
        # Parts that do not fit together must fail here, and not at a later question.
        for names in PAIRS.values():
            model.periods(
                probabilities(model, {name: model.sample.values[name][:1] for name in names})["and"]
            )
    return models


def _from_dict[Model: ModelParts](kind: type[Model], saved: Mapping[str, Any]) -> Model:
    episodes, vine = saved["episodes"], saved["vine"]
    sample = Sample(
        saved["definition"],
        {name: np.array(episodes["values"][name], float) for name in VARIABLES},
        {name: np.array(episodes["censored"][name], bool) for name in VARIABLES},
        np.array(episodes["share"], float),
        np.array(episodes["block"], int),
        np.array(saved["block_counts"], int),
        np.array(saved["rates"], float),
        np.array(episodes["response"], float),
        np.array(saved["shifts"], float),
    )

    def margin(
        name: str, cut: float, informed_by: int | None, family: str, **arrays: list[float]
    ) -> SplicedMargin:
        tail = SizeFit(family, **{key: np.array(values, float) for key, values in arrays.items()})
        return SplicedMargin(sample.sizes(name), sample.weights, cut, tail, (), informed_by, sample.cap(name))

    pairs = {pair: CopulaDraws(tuple(saved["pairs"][pair]), tuple(saved["rivals"][pair])) for pair in PAIRS}
    estimate = Vine(vine["root"], dict(zip(EDGES, vine["edges"], strict=True)))
    draws = dict(zip(EDGES, vine["draws"], strict=True))
    return kind(
        station=saved["station"],
        years=saved["years"],
        confidence=saved["confidence"],
        conditions=saved["conditions"],
        sample=sample,
        margins={name: margin(name, **saved["margins"][name]) for name in VARIABLES},
        pairs=pairs,
        vine=EpisodeVine.around(CopulaDraws(tuple(draws[EDGES[0]]), tuple(vine["rivals"])), estimate, draws),
        spread=YearSpread(tuple(saved["spread"]["rates"]), tuple(saved["spread"]["dispersions"])),
    )


def _from_version_1(saved: Mapping[str, Any]) -> dict[str, Any]:
    """It knew nothing of hidden episodes, bad years or levels, and its vine could lack the main pair."""
    pair, cut = saved["pairs"][MAIN_PAIR], np.array(saved["episodes"]["censored"]["duration"], bool)
    independent = [copulas.Independence()] * len(pair)
    old = saved["vine"] or {"root": 1, "edges": independent[:1] * 3, "draws": [independent] * 3}
    root, edges, draws = old["root"], list(old["edges"]), [pair, *old["draws"][1:]]
    if VINE_VARIABLES[root] == "fill":  # its edge with duration holds for the new root too
        root, edges[1], draws[1] = 1, independent[0], independent
    vine = {"root": root, "edges": edges, "draws": draws, "rivals": saved["rivals"][MAIN_PAIR]}
    return {
        **saved,
        "vine": vine,
        "episodes": saved["episodes"] | {"share": halved(cut), "response": np.zeros(cut.size)},
        "conditions": AVERAGE,
        "shifts": np.zeros(len(pair)),
        "margins": {name: margin | {"informed_by": None} for name, margin in saved["margins"].items()},
        "spread": asdict(YearSpread()),
    }
