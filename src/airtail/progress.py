"""Progress of long work. Silent unless a caller, such as the command line, asks to see it."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

lazy from rich.console import Console
lazy from rich.markup import escape
lazy from rich.progress import Progress

from airtail.errors import printable

_display: ContextVar[Progress | None] = ContextVar("display", default=None)


@contextmanager
def shown() -> Iterator[None]:
    """Draw progress bars on standard error for the work done inside this block."""
    console = Console(stderr=True)
    display = Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    )
    with display:
        token = _display.set(display)
        try:
            yield
        finally:
            _display.reset(token)


def say(line: str) -> None:
    """Write a line to standard error. If nobody reads that any more, the work still goes on."""
    try:
        print(printable(line), file=sys.stderr, flush=True)
    except OSError:
        with Path(os.devnull).open("wb") as null:
            os.dup2(null.fileno(), sys.stderr.fileno())


def mention(line: str) -> None:
    """Say what the work is waiting for, if progress is shown."""
    if _display.get() is not None:
        say(line)


def track[T](items: Iterable[T], label: str, total: int) -> Iterator[T]:
    """Yield the items, moving a progress bar if one is shown."""
    display = _display.get()
    if display is None:
        yield from items
        return
    if not display.console.is_terminal and not display.tasks:
        say(f"{label} ...")
    task = display.add_task(escape(printable(label)), total=total)
    try:
        for item in items:
            yield item
            display.advance(task)
    finally:
        display.remove_task(task)
