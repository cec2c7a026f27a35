"""The commands. Nothing heavy is imported until one runs."""

from dataclasses import replace
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any
lazy from importlib.metadata import version

import typer

from airtail.cli.analyses import ANALYSES, Analysis
from airtail.cli.flags import flags, typed
from airtail.cli.study import Section, Study, load
from airtail.options.reading import ReadOptions
from airtail.options.shared import RunOptions
lazy from airtail.cli.demo import run_demo
lazy from airtail.cli.running import run as run_study
lazy from airtail.cli.template import write_study

app = typer.Typer(
    help="Answers about extreme air pollution from monitoring files. Start with: airtail demo",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
Files = Annotated[list[Path], typer.Argument(metavar="FILE", help="Monitoring files, or folders of them.")]
Out = Annotated[
    Path | None, typer.Option(metavar="DIR", help="Folder for the report. Default: airtail-COMMAND.")
]
_RUN_FLAGS = flags(RunOptions, "More options")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"airtail {version('airtail')}")
        raise typer.Exit


@app.callback()
def _before(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def _command(extra: dict[str, Parameter], name: str | None = None, summary: str | None = None) -> Any:
    """Register a function whose `**values` stand for the extra flags."""

    def register(function: Any) -> None:
        *own, _values = signature(function).parameters.values()
        parameters = [*own, *extra.values()]
        function.__signature__ = signature(function).replace(parameters=parameters)
        function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        app.command(name, help=summary, short_help=summary or function.__doc__)(function)

    return register


@_command(_RUN_FLAGS)
def demo(out: Out = None, **values: Any) -> None:
    """The analyses on a simulated network."""
    run_demo(out or Path("airtail-demo"), typed(RunOptions, values))


def _register(analysis: Analysis) -> None:
    own, unplaced = flags(analysis.options, "More options"), flags(ReadOptions) | flags(analysis.options)
    main = {name: unplaced[name] for name in analysis.main.split()}
    every = main | own | flags(ReadOptions, "Reading the files") | own | main

    @_command(every, analysis.name, analysis.question)
    def command(files: Files, out: Out = None, **values: Any) -> None:
        section = Section(analysis.name, analysis, tuple(files), typed(analysis.options, values))
        default = Path(f"airtail-{analysis.name}") if analysis.writes_unasked else None
        run_study(Study([section], typed(ReadOptions, values), out or default))


for _analysis in ANALYSES.values():
    _register(_analysis)


@_command(flags(ReadOptions, "Reading the files"))
def init(
    files: Files,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Folder for study.toml, or a name ending in .toml.")
    ] = Path(),
    **values: Any,
) -> None:
    """Write a short study file that fits the data."""
    target = out if out.suffix == ".toml" else out / "study.toml"
    write_study(files, typed(ReadOptions, values), target)
    print(f"Wrote {target}. Look it over, then: airtail run {target}")


@_command(_RUN_FLAGS)
def run(
    study: Annotated[Path, typer.Argument(metavar="STUDY", help="A study file.")],
    out: Out = None,
    **values: Any,
) -> None:
    """Run the analyses of a study file into one report."""
    loaded = load(study, typed(RunOptions, values))
    run_study(replace(loaded, out=out or loaded.out or Path("airtail-run")))
