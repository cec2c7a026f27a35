"""Share a map between the calling thread and loky's worker processes.

A worker takes over a second to start, so the caller works too, and a short map never waits for one.
"""

import os
import signal
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from multiprocessing import current_process, resource_tracker
from threading import Thread
from typing import Any
from uuid import UUID, uuid4

import cloudpickle
import loky
import psutil

from airtail.errors import AirtailError
from airtail.tuning import ONE_BLAS_THREAD, tune_memory

_MOST_BYTES = 2 << 30  # in all the workers' copies of a function
_LAST_FEW = 16  # items, none of which should wait behind another while a core is free
# loky would take a worker that holds a large job for one that leaks, and restart it with a warning.
_ENVIRONMENT = ONE_BLAS_THREAD | {"LOKY_MAX_MEMORY_LEAK_SIZE": "1e15"}
_kept: ContextVar[_Pool | None] = ContextVar("pool", default=None)
_received: dict[UUID, Callable[[Any], Any]] = {}  # in a worker, the function of its latest job


class _Pool(ExitStack):
    """Workers that start when first asked for, and are killed on exit."""

    def __init__(self, modules: Sequence[str]) -> None:
        super().__init__()
        self._modules = modules
        self._workers: list[Executor] = []  # an executor appears once for each of its processes

    def workers(self, count: int) -> list[Executor]:
        if (missing := count - len(self._workers)) > 0:
            executor = loky.ProcessPoolExecutor(
                missing, initializer=_prepare, initargs=(os.getpid(), self._modules), env=_ENVIRONMENT
            )
            self.callback(executor.shutdown, kill_workers=True)
            with _ctrl_c_held():
                executor.submit(os.getpid)  # the first call starts the processes
            self._workers += [executor] * missing
        return self._workers[:count]


@contextmanager
def kept(started: int = 0, modules: Sequence[str] = ()) -> Iterator[_Pool]:
    """Let all the maps in this block use the same workers, and end them with the outermost such block.

    `started` workers start at once, so as to have imported `modules` by the time that they are needed.
    """
    with ExitStack() as stack:
        if (pool := _kept.get()) is None:
            pool = stack.enter_context(_Pool(modules))
            stack.callback(_kept.reset, _kept.set(pool))
        pool.workers(started)
        yield pool


def shared_map(function: Callable[[Any], Any], items: Sequence[Any], processes: int) -> Iterator[Any]:
    """Yield the results in order, from this process and up to `processes - 1` workers.

    Each worker is sent the function once and an item at a time, so what items share belongs in the function.
    """
    job = _Job(function, items)
    with ExitStack() as stack:
        pool = _kept.get() or stack.enter_context(_Pool(()))
        stack.callback(job.waiting.clear)
        for worker in pool.workers(min(processes - 1, _MOST_BYTES // len(job.pickled))):
            Thread(target=job.feed, args=(worker,), daemon=True).start()
        for outcome in job.outcomes:
            while job.waiting and not outcome.done():
                job.run_next(lambda position: function(items[position]))
            yield outcome.result()


class _Job:
    """The items of one map, which the caller and the workers take in turn."""

    def __init__(self, function: Callable[[Any], Any], items: Sequence[Any]) -> None:
        self.key, self.items = uuid4(), items
        self.pickled = cloudpickle.dumps(function)  # now, since running may fill caches in it
        self.waiting = deque(range(len(items)))
        self.outcomes: list[Future] = [Future() for _ in items]

    def run_next(self, run: Callable[[int], Any]) -> None:
        try:
            position = self.waiting.popleft()
        except IndexError:  # another thread took the last one
            return
        try:
            self.outcomes[position].set_result(run(position))
        except Exception as error:
            self.waiting.clear()
            self.outcomes[position].set_exception(error)

    def feed(self, worker: Executor) -> None:
        """Once a worker is ready, give it items in turn. If it never is, the others do its share."""
        with suppress(RuntimeError):  # loky's errors for a pool that has broken or been shut down
            worker.submit(os.getpid).result()
            if self.waiting:
                worker.submit(_receive, self.key, self.pickled).result()
            # While the caller holds the GIL, results arrive slowly, so a long map keeps two items sent.
            Thread(target=self._keep_busy, args=(worker, _LAST_FEW), daemon=True).start()
            self._keep_busy(worker, 0)

    def _keep_busy(self, worker: Executor, leaving: int) -> None:
        while len(self.waiting) > leaving:
            self.run_next(partial(self._run_on, worker))

    def _run_on(self, worker: Executor, position: int) -> Any:
        try:
            try:
                return worker.submit(_run, self.key, self.items[position]).result()
            except _NotReceived:  # loky chooses the process, and chose one that lacks this job
                return worker.submit(_run, self.key, self.items[position], self.pickled).result()
        except BrokenExecutor:
            raise AirtailError(
                "A worker process died, most likely for want of memory. Try fewer `jobs`."
            ) from None


@contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """Processes started in this block inherit a blocked SIGINT, or Ctrl-C would print their tracebacks."""
    with ExitStack() as stack:
        if os.name == "posix":
            resource_tracker.ensure_running()  # loky needs it, and starting it unblocks the signal
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


# The rest runs in the workers.


class _NotReceived(Exception):
    pass


def _prepare(parent: int, modules: Sequence[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what an interruption means
    current_process().daemon = True  # so that it starts no workers of its own
    Thread(target=_exit_with, args=(parent,), daemon=True).start()
    tune_memory()
    for module in modules:
        import_module(module)


def _exit_with(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.2)
    os._exit(1)


def _receive(key: UUID, pickled: bytes | None) -> None:
    if key not in _received:
        if pickled is None:
            raise _NotReceived
        _received.clear()
        _received[key] = cloudpickle.loads(pickled)


def _run(key: UUID, item: Any, pickled: bytes | None = None) -> Any:
    _receive(key, pickled)
    return _received[key](item)
