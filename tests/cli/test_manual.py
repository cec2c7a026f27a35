"""The demo, the example studies, and the examples in today's manual and in each released one."""

import json
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import pandas as pd
import pytest
from matplotlib import pyplot

from airtail.cli.analyses import ANALYSES
from airtail.cli.study import load

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
RELEASED_PAGES = sorted(ROOT.glob("tests/released/manual/*/*.md"))
NEW_DAYS = ("last-week.csv", "latest.csv")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def programs(page):
    """A page's Python blocks, which build on each other, as one program."""
    return ["\n".join(code)] if (code := blocks(page, "python")) else []


def command_chains(page):
    """A page's commands on the demo's files. One that takes a model follows the one that wrote it."""
    chains = []
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        if not re.match(rf"airtail \w+ ({'|'.join(['network.csv', *NEW_DAYS])})", line):
            continue
        command = shlex.join(shlex.split(line, comments=True)[1:])
        if model := re.search(r"--model (\S+)/", command):
            next(chain for chain in chains if f"--out {model[1]}" in chain[0]).append(command)
        else:
            chains.append([command])
    return map(tuple, chains)


def distinct(examples_of):
    """Every manual's examples as parameters. One that several manuals share runs once."""
    pages = {example: page for page in PAGES + RELEASED_PAGES for example in examples_of(page)}
    return [pytest.param(example, id=f"{page.parent.name}/{page.name}") for example, page in pages.items()]


def test_the_demo_says_that_it_is_simulated_and_finds_what_was_planted(demo):
    assert "simulated" in demo.said
    assert sorted(path.name for path in (demo.folder / "input").iterdir()) == [
        "network.csv",
        "stations.csv",
        "study.toml",
    ]
    assert list(pd.read_csv(demo.folder / "dynamics/pairs.csv").query("changing").pair) == ["PM10-NO2"]
    [fall] = pd.read_csv(demo.folder / "trends/changes.csv").itertuples()
    assert fall.percent_low < -30 < fall.percent_high < 0
    cities = pd.read_csv(demo.folder / "network/cities.csv").groupby(["city_a", "city_b"])
    assert cities.lag.median()["Alder"][["Birch", "Cedar"]].tolist() == pytest.approx([6, 12], abs=1)
    assert cities.linked_share.mean()["Alder", "Dunmore"] < 0.2
    warning = (
        pd.read_csv(demo.folder / "forecast/sources.csv").query("warns").set_index(["source", "place"]).lead
    )
    assert warning.to_dict() == {("Alder", "Birch"): 6, ("Alder", "Cedar"): 12, ("Birch", "Cedar"): 6}


def test_the_demos_findings_are_few_and_free_of_the_analysts_words(demo):
    for name, analysis in json.loads((demo.folder / "results.json").read_bytes())["analyses"].items():
        said = " ".join(analysis["findings"])
        assert len(analysis["findings"]) <= 6 and "202" in analysis["scope"], name
        assert all(finding in demo.said for finding in analysis["findings"])
        assert not re.search(r"copula|SJC|Brier|Ljung|\btau\b|\bp [=<]|--\w|\de-\d|\bnan\b", said), said
        for answer in analysis["findings"][:-1]:
            assert len(answer.split()) <= 35 and answer.count(". ") <= 1, answer


def test_the_demos_limits_say_what_their_figures_show(demo):
    said = " ".join(json.loads((demo.folder / "results.json").read_bytes())["analyses"]["limits"]["findings"])
    outlook = pd.read_csv(next(demo.folder.rglob("*outlook.csv"))).query("pollutant == 'PM2.5'")
    assert f"reaches {outlook.chance.max():.0%} for PM2.5" in said
    assert f"Cutting PM2.5 by {outlook.cut.max():.0f}%" in said
    assert "advisory levels of NO2 and O3 were passed" in said


@pytest.mark.parametrize("program", distinct(programs))
def test_the_python_examples_run(program, among_demo_files):
    exec(program, {"__name__": __name__})
    pyplot.close("all")


@pytest.mark.parametrize("commands", distinct(command_chains))
def test_the_commands_run(commands, among_demo_files, cli):
    for command in commands:
        arguments = shlex.split(command)
        if arguments[1] in NEW_DAYS:
            week = pd.read_csv("network.csv").query("time < '2021-01-08'")
            week.assign(time=week.time.str.replace("2021", "2024")).to_csv(arguments[1], index=False)
        status, said = cli(*arguments)
        assert status == 0, said


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_studies_are_valid_and_its_links_lead_somewhere(page, among_demo_files):
    for code in blocks(page, "toml"):
        if "files = " in code:
            Path("study.toml").write_text(code, encoding="utf-8")
            assert load(Path("study.toml"), {}).sections
    for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
        assert (page.parent / link).exists(), link


@pytest.mark.parametrize("example", sorted(ROOT.glob("examples/*.toml")), ids=lambda path: path.name)
def test_the_example_studies_run(example, shared, cli, tmp_path):
    (tmp_path / "data").symlink_to(shared / "data")
    status, said = cli("run", shutil.copy(example, tmp_path))
    assert status == 0, said
    study = tomllib.loads(example.read_text(encoding="utf-8"))
    analyses = json.loads((tmp_path / study["out"] / "results.json").read_bytes())["analyses"]
    assert {name.split("-")[0] for name in analyses} == study.keys() & ANALYSES.keys()
    assert all(analysis["findings"] for analysis in analyses.values())
    assert (tmp_path / study["out"] / "report.html").stat().st_size
