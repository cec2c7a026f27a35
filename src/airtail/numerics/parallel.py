"""One map over local cores or a Dask cluster."""

import zlib
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import AbstractContextManager
from contextvars import copy_context
from dataclasses import dataclass
from functools import cache, partial
from multiprocessing import current_process
from pkgutil import resolve_name
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController
lazy from loky import cpu_count

from airtail.errors import AirtailError
from airtail.progress import mention, track
lazy from airtail.numerics.pool import shared_map

_PATIENCE_SECONDS, _WORKER_PATIENCE_SECONDS = 10, 30


def stream(seed: int, *labels: object) -> np.random.Generator:
    """Random numbers for one named piece of work, the same wherever and in whatever order it runs."""
    return np.random.default_rng([seed, *(zlib.crc32(str(label).encode()) for label in labels)])


@dataclass(frozen=True)
class Workers:
    """Where work runs: on `jobs` local cores (None for all), or on the Dask cluster at `scheduler`."""

    jobs: int | None = 1
    scheduler: str | None = None

    @property
    def cores(self) -> int:
        if self.jobs == 1 or current_process().daemon:  # a daemon may start no process
            return 1
        return min(self.jobs or cpu_count(), cpu_count())

    def nested(self, across: bool) -> tuple[Workers, Workers]:
        """Workers for an outer loop and for the loops inside it. Only one of the two is shared out."""
        return (self, ALONE) if across else (ALONE, self)

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item], label: str, *, threads: bool = False
    ) -> list[Result]:
        """Apply the function to each item, in order. `threads` suits functions that release the GIL."""
        return list(self.each(function, items, label, threads=threads))

    def each[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item], label: str, *, threads: bool = False
    ) -> Iterator[Result]:
        """As `map`, but yield each result as soon as those before it are done."""
        return track(self._results(function, items, threads), label, len(items))

    def ahead[Item](self, items: Iterator[Item]) -> Iterator[Item]:
        """Yield the items while a second local core, if there is one, makes the next. None may be None."""
        if self.cores == 1:
            yield from items
            return
        following = partial(copy_context().run, next, items, None)
        with ThreadPoolExecutor(1) as executor:
            coming = executor.submit(following)
            while (item := coming.result()) is not None:
                coming = executor.submit(following)
                yield item

    def _results[Item, Result](
        self, function: Callable[[Item], Result], items: Sequence[Item], threads: bool
    ) -> Iterator[Result]:
        if self.scheduler:
            yield from _on_cluster(self.scheduler, function, items)
            return
        with _one_thread():
            if len(items) < 2 or self.cores == 1:
                yield from map(function, items)
            elif threads:
                with ThreadPoolExecutor(self.cores) as executor:
                    yield from executor.map(function, items)
            else:
                yield from shared_map(function, items, min(self.cores, len(items)))


ALONE = Workers()


def _one_thread() -> AbstractContextManager:
    """BLAS's own threads would compete with ours, and the last digits would depend on their number."""
    return _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()


def _on_cluster[Item, Result](
    address: str, function: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[Result]:
    """Tasks carry their own data, so that the scheduler can run them again if a worker dies."""
    try:
        import dask
        from distributed import Client, KilledWorker
    except ImportError:
        raise AirtailError("A scheduler needs Dask: install airtail with its `dask` extra.") from None
    try:
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise AirtailError(f"Cannot reach a Dask scheduler at {address}: {error}") from None
    with client:
        _check_cluster(client, address)
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            futures = deque(client.submit(_OpaqueCall(function, item), pure=False) for item in items)
        try:
            while futures:
                yield futures.popleft().result()
        except KilledWorker:
            raise AirtailError("Dask workers kept dying on one task. Give them more memory.") from None
        except CancelledError:
            raise AirtailError(f"The Dask scheduler at {address} stopped before the work was done.") from None


def _check_cluster(client: Any, address: str) -> None:
    _check_installed(client.run_on_scheduler, f"The Dask scheduler at {address}")
    if not client.nthreads():
        mention(f"Waiting up to {_WORKER_PATIENCE_SECONDS} s for a worker at {address} ...")
    try:
        client.wait_for_workers(1, timeout=_WORKER_PATIENCE_SECONDS)
    except TimeoutError:
        raise AirtailError(f"The Dask scheduler at {address} has no workers. Start some first.") from None
    _check_installed(client.run, f"A worker of the Dask scheduler at {address}")


def _check_installed(run: Callable[..., Any], who: str) -> None:
    try:
        run(resolve_name, __name__)
    except ImportError as error:
        raise AirtailError(
            f"{who} cannot import airtail ({error}). Install this release of it for the scheduler and every "
            "worker."
        ) from None
    except OSError:  # a worker that has just died is the scheduler's to deal with
        pass


@dataclass(frozen=True, eq=False, repr=False)
class _OpaqueCall:
    """A call that Dask cannot look into, or it would take an item's tuples for parts of its graph."""

    function: Callable[[Any], Any]
    item: Any

    def __call__(self) -> Any:
        with _one_thread():
            return self.function(self.item)
