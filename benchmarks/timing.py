"""Time airtail and a peer side by side."""

import os
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

DATA = Path(os.environ.get("AIRTAIL_SHARED", "../shared"), "data")
_LONG_RUN = 20  # seconds; in a shorter one, starting up and the report limit what a second core can give


@dataclass(frozen=True)
class Row:
    """One line of the results. `margin` is our log-likelihood minus the peer's, at its worst."""

    work: str
    peer: str
    ours: float
    theirs: float
    target: float | None = None
    margin: float | None = None


def race(ours: Callable, theirs: Callable, repeats: int = 5):
    """Alternate the two after a warm-up of ours. Returns both median times, then both last results."""
    ours()
    times, results = ([], []), [None, None]
    for _ in range(repeats):
        for side, run in enumerate((ours, theirs)):
            start = perf_counter()
            results[side] = run()
            times[side].append(perf_counter() - start)
    return median(times[0]), median(times[1]), *results


def command(*arguments) -> tuple[float, float]:
    """The seconds that an airtail command takes from start to exit, and its main process's peak gigabytes."""
    start = perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "airtail", *map(str, arguments)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds, process.returncode = perf_counter() - start, os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit(f"airtail {arguments[0]} failed")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def second_core(work: str, *arguments) -> Row:
    """A command with two jobs against one: the medians of three runs of each, in turn."""
    with TemporaryDirectory() as folder:
        runs = [
            command(*arguments, "--jobs", jobs, "--out", Path(folder, str(turn)))
            for turn, jobs in enumerate((1, 2) * 3)
        ]
    (one, alone), (two, shared) = (map(median, zip(*runs[side::2], strict=True)) for side in (0, 1))
    work = f"{work}, --jobs 2; peak memory {shared:.1f} GB, and {alone:.1f} GB on one"
    return Row(work, "--jobs 1", two, one, 1.6 if one > _LONG_RUN else None)
