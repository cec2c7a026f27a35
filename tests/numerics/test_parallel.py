import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from inspect import getsource

import numpy as np
import psutil
import pytest

from airtail import AirtailError
from airtail.numerics import pool
from airtail.numerics.parallel import Workers, stream

pytestmark = pytest.mark.skipif(Workers(2).cores < 2, reason="needs two cores")


def meeting(folder, processes=2):
    """A task that returns its process's number, and dawdles until enough processes have had one."""

    def task(item):
        (folder / str(os.getpid())).touch()
        time.sleep(0.1 * (len(list(folder.iterdir())) < processes))
        return item, os.getpid()

    return task


def processes_used(folder):
    folder.mkdir()
    return {process for _, process in Workers(2).map(meeting(folder), range(300), "Meeting")}


def workers_of(parent):
    return [child for child in parent.children() if "popen_loky" in " ".join(child.cmdline())]


def is_over(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def soon(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (answer := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return answer


@contextmanager
def started(*arguments, folder):
    """Python in a process group of its own, as a terminal starts it."""
    with psutil.Popen(
        [sys.executable, *arguments],
        cwd=folder,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def script(folder, code):
    """A user's script with no main guard."""
    imports = "import multiprocessing, os, time\nfrom pathlib import Path\n"
    imports += "from airtail.numerics.parallel import Workers\n"
    (folder / "script.py").write_text(imports + getsource(meeting) + getsource(processes_used) + code)
    return started("script.py", folder=folder)


def test_workers_join_in_and_the_order_is_kept(tmp_path):
    items, where = zip(*pool.shared_map(meeting(tmp_path, 4), range(300), 4), strict=True)
    assert items == tuple(range(300))
    assert len(set(where)) == 4


class Unsendable:
    def __reduce__(self):
        raise TypeError("it was sent")


def test_an_item_that_the_caller_runs_is_not_copied():
    assert Workers(2).map(lambda item: type(item), [Unsendable(), 1], "Typing") == [Unsendable, int]


def test_reading_ahead_keeps_the_order_stays_one_item_ahead_and_raises_in_its_place():
    made = []

    def items():
        for item in range(5):
            made.append(threading.get_ident())
            yield item
        raise AirtailError("damaged")

    seen = []
    with pytest.raises(AirtailError, match="damaged"):
        for item in Workers(2).ahead(items()):
            time.sleep(0.01)
            assert len(made) <= item + 2
            seen.append(item)
    assert seen == [0, 1, 2, 3, 4] and threading.get_ident() not in made


def test_a_call_leaves_no_worker_and_no_thread(tmp_path):
    threads = set(threading.enumerate())
    (worker,) = processes_used(tmp_path / "long") - {os.getpid()}
    assert not psutil.pid_exists(worker)
    assert Workers(2).map(len, [bytes(1 << 20)] * 2, "Over before a worker is ready") == [1 << 20] * 2
    assert not workers_of(psutil.Process())
    soon(lambda: set(threading.enumerate()) <= threads)


def test_kept_workers_start_early_and_serve_every_map(tmp_path):
    with pool.kept(1):
        (worker,) = soon(lambda: workers_of(psutil.Process()))
        with pool.kept():
            assert processes_used(tmp_path / "first") == {os.getpid(), worker.pid}
        assert processes_used(tmp_path / "second") == {os.getpid(), worker.pid}
    assert not worker.is_running()


def test_numbers_are_the_same_in_a_worker(tmp_path):
    def solved(item):
        matrix = stream(1, item).normal(size=(150, 150))
        return np.linalg.solve(matrix, matrix @ matrix[0]).tobytes()

    meet = meeting(tmp_path)
    numbers, where = zip(*Workers(2).map(lambda i: (solved(i), meet(i)[1]), range(200), ""), strict=True)
    assert len(set(where)) == 2
    assert list(numbers) == Workers(1).map(solved, range(200), "")
    assert list(numbers) == Workers(2).map(solved, range(200), "", threads=True)


def test_a_job_that_changes_as_it_runs_is_copied_first(tmp_path):
    cache, task = dict.fromkeys(range(200_000)), meeting(tmp_path)

    def caching(item):
        cache[-item] = task(item)
        return cache[-item][1]

    assert len(set(Workers(2).map(caching, range(300), "Caching"))) == 2


def test_an_error_in_a_worker_reaches_the_caller():
    here = os.getpid()
    with pytest.raises(ZeroDivisionError):
        Workers(2).map(lambda _: time.sleep(0.1) if os.getpid() == here else 1 / 0, range(300), "Failing")


def test_a_worker_that_dies_gives_a_clear_error_and_the_next_map_works():
    here = os.getpid()
    with pool.kept():
        with pytest.raises(AirtailError, match="worker process died"):
            Workers(2).map(
                lambda _: time.sleep(0.1) if os.getpid() == here else os._exit(1), range(300), "Dying"
            )
        assert Workers(2).map(abs, [-1, -2], "Living") == [1, 2]


def test_a_script_can_call_again_after_a_fork_and_in_a_daemon(tmp_path):
    code = """
def report(name):
    print(name, len(processes_used(Path(name))), flush=True)

def in_daemon(number):
    return Workers(2).map(abs, [-number, number], "")

report("parent")
forking = multiprocessing.get_context("fork")
child = forking.Process(target=report, args=["child"])
child.start()
child.join()
with forking.Pool(1) as daemons:
    print("daemon", *daemons.apply(in_daemon, [7]))
"""
    with script(tmp_path, code) as process:
        assert process.communicate(timeout=60)[0].splitlines() == ["parent 2", "child 2", "daemon 7 7"]


def test_a_busy_worker_stops_when_its_parent_is_killed(tmp_path):
    code = """
def endless(item):
    Path(f"busy-{os.getpid()}").touch()
    while True:
        pass

Workers(2).map(endless, range(2), "")
"""
    with script(tmp_path, code) as process:
        soon(lambda: len(list(tmp_path.glob("busy-*"))) == 2)
        children = process.children()
        process.kill()
        soon(lambda: all(map(is_over, children)), seconds=10)


@pytest.mark.parametrize(
    ("send", "number", "worked_seconds"),
    [(os.killpg, signal.SIGINT, 0.02), (os.killpg, signal.SIGINT, 1), (os.kill, signal.SIGTERM, 1)],
    ids=["Ctrl-C as a worker starts", "Ctrl-C", "SIGTERM"],
)
def test_a_signal_ends_the_command_promptly_and_quietly(send, number, worked_seconds, tmp_path):
    with started("-m", "airtail", "demo", "--jobs", "2", "--out", "out", folder=tmp_path) as process:
        (worker,) = soon(lambda: workers_of(process))
        soon(lambda: worker.cpu_times().user >= worked_seconds)
        send(process.pid, number)
        said, _ = process.communicate(timeout=10)
        assert process.wait() == 130
        assert is_over(worker)
    assert [line for line in said.splitlines() if not line.endswith(" ...")] == []
    assert not (tmp_path / "out/report.html").exists()
