"""A stored file that was edited or damaged gives a message that names it, and never a traceback."""

import json
import re
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

from airtail import AirtailError
from airtail.cli import study
from airtail.copulas.dynamic import DynamicCopula
from airtail.dynamics import DynamicsModel
from airtail.episodes import EpisodeModel
from airtail.indices import load_standard
from airtail.margins import Garch
from airtail.reader.structure.layout import load_layout

RELEASED = Path(__file__).parent / "released"
DELETED = object()
MODELS = {
    "garch.json": Garch.load,
    "dynamic-copula.json": DynamicCopula.load,
    "dynamics-model.json": DynamicsModel.load,
    "episode-model.json": EpisodeModel.load,
}
DESCRIPTIONS = {
    "study.toml": lambda path: study.load(path, {}),
    "layout.toml": lambda path: load_layout(str(path)),
    "standard.toml": load_standard,
}


def released_model(name):
    return json.loads((RELEASED / "stored/6437849" / name).read_bytes())


def thinned(value, resamples):
    """Episode models with only their first two resamples, which load sooner."""
    if isinstance(value, dict):
        return {key: thinned(item, resamples) for key, item in value.items()}
    if isinstance(value, list):
        return [thinned(item, resamples) for item in (value[:2] if len(value) == resamples else value)]
    return value


@pytest.fixture(scope="module", params=[1, 2], ids="version {}".format)
def episode_models(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "episode-model.json"
    content = released_model(path.name)
    path.write_text(json.dumps(thinned(content, len(content["models"][0]["rates"]))))
    if request.param == 2:
        EpisodeModel.load(path).save(path)
    EpisodeModel.load(path)
    content = json.loads(path.read_bytes())
    assert content["version"] == request.param
    return content


def load_edited(folder, name, place, value, content=None):
    edited = json.loads(json.dumps(content or released_model(name)))
    holder = reduce(getitem, place[:-1], edited)
    if value is DELETED:
        del holder[place[-1]]
    else:
        holder[place[-1]] = value
    (folder / name).write_text(json.dumps(edited))
    return MODELS[name](folder / name)


def places(value, place=()):
    """The path to each part, and the part, taking only the first item of each list."""
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value[:1]):
            yield (*place, key), item
            yield from places(item, (*place, key))


@pytest.mark.parametrize("name", ["garch.json", "dynamic-copula.json"])
@pytest.mark.parametrize("value", ["text", [[1]], {"a": 1}, float("inf")], ids=repr)
def test_nothing_else_passes_for_a_number(tmp_path, name, value):
    content = released_model(name)
    numbers = [place for place, part in places(content) if type(part) in (int, float)]
    assert len(numbers) > 5
    for place in numbers:
        with pytest.raises(AirtailError, match=re.escape(name)):
            load_edited(tmp_path, name, place, value, content)


@pytest.mark.parametrize(
    ("name", "place", "value", "message"),
    [
        ("garch.json", ["law", "df"], 1, "law.df: .* greater than 2; got 1"),
        ("garch.json", ["law", "skew"], 5, "law.skew"),
        ("garch.json", ["beta"], 5, "below 1"),
        ("garch.json", ["mu"], None, "mu: "),
        ("garch.json", ["gama"], 0, "gama: there is no such key"),
        ("garch.json", ["version"], 0, "not an airtail garch file"),
        ("dynamic-copula.json", ["limits", 0], [0.001, 5], "limits"),
        ("dynamic-copula.json", ["rails", 0], [1, -1], "rails"),
        ("dynamic-copula.json", ["first", 0], 5, "damaged"),
        ("dynamic-copula.json", ["rotation"], 45, "rotation"),
    ],
)
def test_a_value_out_of_range_is_named(tmp_path, name, place, value, message):
    with pytest.raises(AirtailError, match=message):
        load_edited(tmp_path, name, place, value)


@pytest.mark.parametrize("value", [DELETED, [[{}]], float("inf")], ids=["deleted", "nested", "infinite"])
def test_any_part_of_an_episode_model_that_is_lost_or_mistyped_is_named(tmp_path, episode_models, value):
    parts = [place for place, _ in places(episode_models) if place[0] == "models"]
    assert len(parts) > 100
    for place in parts:
        with pytest.raises(AirtailError, match=r"episode-model\.json is damaged: models") as refusal:
            load_edited(tmp_path, "episode-model.json", place, value, episode_models)
        assert any(str(key) in str(refusal.value) for key in place[2:] or place), place


@pytest.mark.parametrize(
    ("place", "value", "message"),
    [
        ("confidence", 5, "models.0.confidence: .* 0.99; got 5"),
        ("confidense", 0.9, "confidense: there is no such key"),
        ("years", 0, "years: .* greater than 0"),
        ("rates.0", 0, "rates must be above 0"),
        ("rates.1", -1, "rates.1"),
        ("definition.step", 0, "step"),
        ("definition.months", [13], "months"),
        ("definition.threshold", 5000, "threshold"),
        ("definition.censoring", "none", "censoring"),
        ("margins.duration.family", "gdp", "Did you mean 'gpd'"),
        ("margins.duration.scale.0", -1, "scale"),
        ("margins.intensity.family", "weibull", "shape"),
        ("pairs.intensity-duration.0.theta", -5, "pairs.intensity-duration.0: .*theta"),
        ("pairs.intensity-duration.0.rotation", 45, "rotation"),
        ("episodes.block.0", 1000, "episodes.block"),
        ("episodes.values.duration.0", -3, "duration"),
        ("vine.root", 3, "vine.root"),
    ],
)
def test_an_impossible_episode_model_is_explained(tmp_path, episode_models, place, value, message):
    keys = [int(key) if key.isdigit() else key for key in f"models.0.{place}".split(".")]
    with pytest.raises(AirtailError, match=message):
        load_edited(tmp_path, "episode-model.json", keys, value, episode_models)


@pytest.mark.parametrize("depth", [200, 100_000])
@pytest.mark.parametrize("name", [*MODELS, *DESCRIPTIONS])
def test_deep_nesting(tmp_path, name, depth):
    nested = "[" * depth + "]" * depth
    if name in MODELS:
        content = released_model(name)
        text = json.dumps(content | {list(content)[-1]: "here"}).replace('"here"', nested)
    else:
        text = f"{'title' if name == 'study.toml' else 'name'} = {nested}"
    (tmp_path / name).write_text(text)
    with pytest.raises(AirtailError, match=re.escape(name)) as refusal:
        (MODELS | DESCRIPTIONS)[name](tmp_path / name)
    assert len(str(refusal.value)) < 400


@pytest.mark.parametrize(
    ("name", "line", "message"),
    [
        ("study.toml", "confidence = 5", "confidence"),
        ("study.toml", "title" + ".a" * 900 + " = 1", "title"),
        ("study.toml", "title" + ".a" * 2000 + " = 1", "keys or brackets are nested too deeply"),
        ("study.toml", "read = 3", "must be a section"),
        ("layout.toml", "temperature = 293", "temperature: .* 60; got 293"),
        ("layout.toml", "names_over_columns = [1]", "names_over_columns"),
        ("layout.toml", "name" + ".a" * 900 + " = 1", "name"),
        ("layout.toml", "name" + ".a" * 2000 + " = 1", "keys or brackets are nested too deeply"),
        ("standard.toml", "temperature = -273.15", "temperature"),
        ("standard.toml", "capture = 75", "capture"),
        ("standard.toml", "lowest = nan", "lowest"),
        ("standard.toml", "least_pollutants = 'two'", "least_pollutants"),
    ],
    ids=lambda value: value[:20],
)
def test_an_edited_description(tmp_path, name, line, message):
    (tmp_path / "network.csv").touch()
    text = (RELEASED / "manual/6437849" / name).read_text(encoding="utf-8")
    text = 'files = ["network.csv"]\n[network]' if name == "study.toml" else re.sub("(?m)^name =.*", "", text)
    (tmp_path / name).write_text(f"{line}\n{text}", encoding="utf-8")
    with pytest.raises(AirtailError, match=f"{name}.*{message}"):
        DESCRIPTIONS[name](tmp_path / name)
