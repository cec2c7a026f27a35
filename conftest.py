import os
import shutil
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path
from types import SimpleNamespace

import pytest
from filelock import FileLock
from hypothesis import settings

from airtail.cli import main
from airtail.tuning import ONE_BLAS_THREAD

os.environ |= ONE_BLAS_THREAD  # the tests have the cores
os.environ.setdefault("MPLBACKEND", "Agg")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def unavailable():
    """Skip a test for want of something, except in CI, where a skip would pass unseen."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def shared(unavailable):
    """The folder that holds data/ and reference/."""
    folder = os.environ.get("AIRTAIL_SHARED")
    if not folder or not Path(folder, "data").is_dir():
        unavailable("needs the real data: set AIRTAIL_SHARED to the folder that holds data/")
    return Path(folder)


@pytest.fixture
def cli(capsys, monkeypatch):
    """Run the command line in this process; returns the exit status and all that it printed."""
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # starting workers only adds time; the demo runs with them

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        return stop.value.code or 0, "".join(capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """What `airtail demo` leaves: its `folder`, and all that it `said`. Parallel tests share one run."""
    root = tmp_path_factory.getbasetemp()
    root = root.parent if "PYTEST_XDIST_WORKER" in os.environ else root
    folder, transcript = root / "demo", root / "demo.txt"
    with FileLock(root / "demo.lock"):
        if not transcript.exists():
            with redirect_stdout(StringIO()) as said, pytest.raises(SystemExit) as stop:
                main(["demo", "--out", str(folder)])
            assert not stop.value.code
            transcript.write_text(said.getvalue())
    return SimpleNamespace(folder=folder, said=transcript.read_text())


@pytest.fixture
def among_demo_files(demo, tmp_path, monkeypatch):
    """Work in a copy of the demo's input folder, as the manual tells its reader to."""
    monkeypatch.chdir(shutil.copytree(demo.folder / "input", tmp_path / "work"))


@pytest.fixture(scope="module")
def cluster():
    """A client of two Dask workers on loopback."""
    distributed = pytest.importorskip("distributed")
    settings = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", scheduler_kwargs=settings
        ) as own,
        distributed.Client(own, set_as_default=False) as client,
    ):
        yield client
