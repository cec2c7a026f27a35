"""Run a study: read, analyse, write, and say what was found."""

from collections import ChainMap
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from airtail import progress
from airtail.cli.study import Section, Study
from airtail.errors import AirtailError, printable
from airtail.numerics import pool
from airtail.numerics.parallel import Workers
from airtail.observations import Observations
from airtail.options.base import Options
from airtail.options.reading import ReadOptions
from airtail.options.shared import ResumableOptions, RunOptions
from airtail.pipeline.checkpoints import clear_checkpoints
from airtail.reader.reading import read_leniently
from airtail.report import folder, tables
from airtail.report.parts import Part, Report
from airtail.report.writer import write

_CHECKPOINTS = ".airtail-checkpoints"
_MOST_DRAWING = 4  # processes; a report has about ten figures
_DRAWING_MODULES = ("matplotlib.figure", "matplotlib.backends.backend_agg", "matplotlib.backends.backend_svg")


def run(study: Study) -> None:
    given = [_with_defaults(study, section) for section in study.sections]
    options = [
        section.analysis.options.build(**own) for section, own in zip(study.sections, given, strict=True)
    ]
    with folder.claimed(study.out) if study.out else nullcontext():
        parts = _analyse_and_write(study, given, options)
    _tell(study, parts)


def _analyse_and_write(study: Study, given: list[dict[str, Any]], options: list[Options]) -> list[Part]:
    workers = Workers(min(_MOST_DRAWING, *(Workers(getattr(own, "jobs", None)).cores for own in options)))
    modules = [*(section.analysis.chapter_module for section in study.sections), *_DRAWING_MODULES]
    with pool.kept(workers.cores - 1 if study.out else 0, modules), progress.shown():
        data = _read(study, workers)
        parts = [
            _part(section, own, *data[section.files])
            for section, own in zip(study.sections, given, strict=True)
        ]
        if study.out:
            write(Report(parts, study.title, study.note, study.attachments), study.out, workers)
    for section in study.sections:
        if own_folder := _checkpoints(study, section):
            clear_checkpoints(own_folder)
    return parts


def _read(study: Study, workers: Workers) -> dict[tuple[Path, ...], tuple[Observations, Mapping[str, Any]]]:
    """Each set of files, and how it was read. A reading option need apply to only one of them."""
    data: dict[tuple[Path, ...], tuple[Observations, Mapping[str, Any]]] = {}
    idle = []
    for files in dict.fromkeys(section.files for section in study.sections):
        needs = [
            section.analysis.reading(section.given) for section in study.sections if section.files == files
        ]
        # Where every analysis of some files names the same pollutant, that is what unlabelled columns hold.
        named = {own["pollutant"] for own in needs}
        given = {**ChainMap(*map(dict, needs)), "pollutant": named.pop() if len(named) == 1 else None}
        given |= study.reading
        observations, messages = read_leniently(files, ReadOptions.build(**given), workers)
        data[files] = observations, given
        idle.append(messages)
    for option, message in idle[0].items():
        if all(option in messages for messages in idle):
            raise AirtailError(message)
    return data


def _with_defaults(study: Study, section: Section) -> dict[str, Any]:
    """Unlike a library call, a command uses all cores and can be resumed."""
    defaults: dict[str, Any] = {"jobs": None} if issubclass(section.analysis.options, RunOptions) else {}
    if own_folder := _checkpoints(study, section):
        defaults["checkpoints"] = own_folder
    return defaults | dict(section.given)


def _part(
    section: Section, given: Mapping[str, Any], observations: Observations, reading: Mapping[str, Any]
) -> Part:
    chapter = section.analysis.chapter(observations, given)
    return Part(section.name, chapter, ReadOptions.build(**reading), observations.sources, observations.notes)


def _checkpoints(study: Study, section: Section) -> Path | None:
    """A hidden folder in the output, for a section that can resume and names no folder of its own."""
    if (
        study.out
        and issubclass(section.analysis.options, ResumableOptions)
        and "checkpoints" not in section.given
    ):
        return study.out / f"{_CHECKPOINTS}-{section.name}"
    return None


def _tell(study: Study, parts: list[Part]) -> None:
    lines = [study.note, ""] if study.note else []
    for part in parts:
        heading = filter(None, [part.chapter.title, part.chapter.scope])
        lines += [*heading, *(f"- {finding}" for finding in part.chapter.findings), ""]
        if part.chapter.printed is not None:
            lines += [tables.as_text(part.chapter.printed), "", *(f"- {note}" for note in part.quality), ""]
    if study.out:
        lines.append(f"Report: {study.out / 'report.html'}")
    try:
        print(printable("\n".join(lines).rstrip()), flush=True)
    except BrokenPipeError:  # as under `head`, which wants no message
        raise
    except OSError as error:
        written = f" The report is in {study.out}." if study.out else ""
        raise AirtailError(f"Cannot print the findings: {error.strerror}.{written}") from None
