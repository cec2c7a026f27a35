"""Write chapters as one report: the page, results.json, the tables and the figures."""

from functools import partial
from operator import call
from pathlib import Path
from typing import Any

from airtail.core import stored
from airtail.numerics.parallel import ALONE, Workers
from airtail.report import provenance, tables
from airtail.report.figures import ANALYST_MEGABYTES, READER_MEGABYTES, render
from airtail.report.folder import drafted
from airtail.report.html import arranged, page
from airtail.report.parts import Report

_MOST_ROWS_COPIED = 500_000  # past this, copying a result to another process costs more than drawing it here


def write(report: Report, out: Path, workers: Workers) -> None:
    sources = list(dict.fromkeys(path for part in report.parts for path in part.inputs))
    is_large = any(
        len(table.frame) > _MOST_ROWS_COPIED for part in report.parts for table in part.chapter.tables
    )
    with drafted(out, sources) as draft:
        write_page = partial(_write_page, report, sources, draft)
        write_tables = partial(_write_tables, report, draft)
        if is_large:  # Arrow writes tables without the GIL
            workers.map(call, [partial(write_page, ALONE), write_tables], "Writing", threads=True)
        else:
            write_page(workers)
            write_tables()


def _write_tables(report: Report, draft: Path) -> None:
    for part in report.parts:
        for table in part.chapter.tables:
            tables.write_csv(table.frame, _place(draft, f"{report.folder_of(part)}{table.name}.csv"))


def _write_page(report: Report, sources: list[Path], draft: Path, workers: Workers) -> None:
    """The page, its figures, and the other files that are not tables."""
    origins = {"versions": provenance.versions(), "inputs": provenance.inputs(sources)}
    figures, megabytes = {}, []
    for part in report.parts:
        layout = arranged(part.chapter)
        for place, figure in enumerate(layout.figures):
            figures[f"{report.folder_of(part)}figures/{figure.name}"] = figure
            megabytes.append(READER_MEGABYTES if place < layout.reader_figures else ANALYST_MEGABYTES)
    pictures = dict(zip(figures, render(figures.values(), megabytes, workers), strict=True))
    texts = {
        "report.html": page(report, origins, pictures),
        "results.json": stored.dumps("results", _results(report) | origins),
        **report.files,
        **{
            report.folder_of(part) + name: text
            for part in report.parts
            for name, text in part.chapter.files.items()
        },
    }
    contents = {name: text.encode() for name, text in texts.items()}
    for name, drawn in pictures.items():
        contents |= {f"{name}.png": drawn.png, f"{name}.svg": drawn.svg}
    for name, data in contents.items():
        _place(draft, name).write_bytes(data)


def _place(folder: Path, name: str) -> Path:
    (folder / name).parent.mkdir(parents=True, exist_ok=True)
    return folder / name


def _results(report: Report) -> dict[str, Any]:
    analyses = {
        part.name: {
            "settings": provenance.settings(part.chapter.options),
            "reading": provenance.settings(part.reading),
            "scope": part.chapter.scope,
            "findings": part.chapter.findings,
            "details": part.chapter.details,
            "quality": part.quality,
            "results": part.chapter.numbers,
        }
        for part in report.parts
    }
    return {"title": report.title or report.parts[0].chapter.title, "note": report.note, "analyses": analyses}
