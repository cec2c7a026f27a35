"""Time and peak memory of `airtail network` on a national month, from the files to the report."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

import airtail
from benchmarks.timing import DATA, Row, command, second_core

FOLDER = DATA / "china-2019-08"
FILES = sorted(FOLDER.glob("china_sites_*"))
NETWORK = ["network", *FILES, "--pollutant=O3", f"--stations={FOLDER / 'stations.csv'}"]


def rows(seed: int) -> Iterator[Row]:
    """Each size against the one before it, scaled up by the number of pairs."""
    runs = [run(count, seed) for count in (400, 800, 0)] if FILES else []
    for (fewer, their_seconds, _), (pairs, seconds, gigabytes) in pairwise(runs):
        work = f"National month, {pairs:,} pairs, peak memory {gigabytes:.2f} GB"
        yield Row(work, f"{fewer:,} pairs, scaled up", seconds, their_seconds * pairs / fewer, 1)
    if runs:
        yield second_core("National month", *NETWORK)


def run(count: int, seed: int) -> tuple[int, float, float]:
    """Pairs, seconds and peak gigabytes, for `count` stations at random, or all for 0."""
    names = pd.Series(airtail.read(FILES[0], pollutant="O3").stations)
    chosen = [f"--station={name}" for name in names.sample(count, random_state=seed)]
    with TemporaryDirectory() as folder:
        out = Path(folder, "report")
        seconds, gigabytes = command(*NETWORK, *chosen, "--jobs=1", f"--out={out}")
        return int(pd.read_csv(out / "periods.csv").station_pairs.sum()), seconds, gigabytes
