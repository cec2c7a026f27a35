"""Whole commands, from start to exit, in multiples of the time that importing pandas takes."""

import compileall
import os
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import airtail
from benchmarks.timing import DATA, Row, second_core

IMPORT = "import pandas"


def run(*arguments, **environment):
    start = perf_counter()
    subprocess.run(
        [sys.executable, *map(str, arguments)], check=True, capture_output=True, env=os.environ | environment
    )
    return perf_counter() - start


def rows(seed):
    compileall.compile_dir(airtail.__path__[0], quiet=1)  # as installing it would
    yield against_import("airtail --help", ["--help"], 1, 9)
    if not DATA.is_dir():
        return
    dongsi, beijing = DATA.glob("beijing/*Dongsi*"), sorted(DATA.glob("beijing/PRSA*"))
    dongsi = next(dongsi)
    with TemporaryDirectory() as folder:
        common = ["--seed", seed, "--out", Path(folder, "out")]
        episodes = ["episodes", "--pollutant", "PM2.5", "--threshold", 150, *common]
        dynamics = ["dynamics", "--base", "PM10", *common]
        network = [
            "network",
            DATA / "bth-2019/O3.csv.gz",
            "--pollutant",
            "O3",
            "--stations",
            DATA / "bth-2019/stations.csv",
            *common,
        ]
        limits = ["limits", "--standard", "eu-2030", *common]
        trends = ["trends", "--pollutant", "PM2.5", *common]
        for name, command, most in [
            ("episodes on Dongsi", [*episodes, dongsi], 9),
            ("episodes on 8 stations", [*episodes, *beijing], 40),
            ("dynamics on Dongsi", [*dynamics, dongsi], 10),
            ("network on bth-2019", network, 18),
            ("trends on 8 stations", [*trends, *beijing], 25),
            ("limits on 8 stations", [*limits, *beijing], 15),
        ]:
            yield against_import(name, [*command, "--jobs", 1], most, 3)
            if "8 stations" not in name:
                yield compiling(name, [*command, "--jobs", 1], Path(folder, "cache"))
        for name, command in [
            ("episodes on 8 stations", [*episodes, *beijing]),
            ("dynamics on 8 stations", [*dynamics, *beijing]),
            ("episodes --reselect on 2 stations", [*episodes, "--reselect", *beijing[2:4]]),
            ("episodes --reselect on 3 stations", [*episodes, "--reselect", *beijing[2:5]]),
        ]:
            yield second_core(name, *command)


def against_import(name, command, most, repeats):
    """Importing is quick and so noisy: each of its times is the median of five."""
    run("-m", "airtail", *command)
    times = [
        (run("-m", "airtail", *command), median(run("-c", IMPORT) for _ in range(5))) for _ in range(repeats)
    ]
    ours, theirs = map(median, zip(*times, strict=True))
    return Row(name, f"{most} x {IMPORT}", ours, most * theirs, 1)


def compiling(name, command, cache):
    shutil.rmtree(cache, ignore_errors=True)
    first, second = (run("-m", "airtail", *command, NUMBA_CACHE_DIR=str(cache)) for _ in range(2))
    return Row(
        f"{name}: compiling, first run only", f"10 x {IMPORT}", first - second, 10 * run("-c", IMPORT), 1
    )
