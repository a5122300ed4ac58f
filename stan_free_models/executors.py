"""Running calls on any `concurrent.futures.Executor`, and again if their worker dies."""

from __future__ import annotations

import logging
import os
import queue
import signal
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import (
    BrokenExecutor,
    CancelledError,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, TypeVar

from .errors import InputError

T = TypeVar("T")
MAX_WORKERS = 1024
_ATTEMPTS = 4  # In a row, with no call finishing.
_TICK_SECONDS = 0.5
_KEEP_DYING = (
    "The worker processes keep stopping, perhaps for lack of memory. Use fewer workers, or less "
    "data."
)


def run_calls(
    calls: Sequence[Callable[[], T]],
    executor: Executor | None = None,
    on_result: Callable[[int, T], Any] | None = None,
    on_wait: Callable[[], Any] | None = None,
) -> list[T]:
    """The calls' results, in order. With no executor they run here, one after another.

    A call may run twice, so it should only compute. `on_result(index, result)` is called as each
    finishes, and `on_wait()` twice a second meanwhile, both in this thread. Raising from either
    cancels the calls that have not begun.
    """
    results: dict[int, T] = {}

    def keep(index: int, result: T) -> None:
        results[index] = result
        if on_result:
            on_result(index, result)

    with ExitStack() as pools:
        failures = 0
        while waiting := {i: call for i, call in enumerate(calls) if i not in results}:
            if executor is None:
                for index, call in waiting.items():
                    keep(index, call())
                break
            before = len(results)
            try:
                _attempt(waiting, executor, keep, on_wait)
            except BrokenExecutor as error:
                failures = 1 if len(results) > before else failures + 1
                if failures == _ATTEMPTS:
                    raise InputError(_KEEP_DYING) from error
                if isinstance(executor, ProcessPoolExecutor):  # It never recovers.
                    executor = pools.enter_context(ProcessPool(vars(executor)["_max_workers"]))
    return [results[index] for index in range(len(calls))]


def _attempt(
    calls: dict[int, Callable[[], T]],
    executor: Executor,
    keep: Callable[[int, T], None],
    on_wait: Callable[[], Any] | None,
) -> None:
    running: dict[Future[T], int] = {}
    finished: queue.SimpleQueue[Future[T]] = queue.SimpleQueue()
    try:
        for index, call in calls.items():
            running[future := executor.submit(call)] = index
            future.add_done_callback(finished.put)
        while running:
            try:
                future = finished.get(timeout=_TICK_SECONDS)
            except queue.Empty:
                if on_wait:
                    on_wait()
            else:
                keep(running.pop(future), _result(future))
    finally:
        for future in running:
            future.cancel()


def _result(future: Future[T]) -> T:
    try:
        return future.result()
    except CancelledError as error:
        raise InputError(
            "The executor dropped its work, as when a cluster's scheduler stops. Start it again."
        ) from error
    except Exception as error:
        # Dask retries by itself, and raises this once it has given up. It may not be installed.
        if type(error).__name__ == "KilledWorker":
            raise InputError(_KEEP_DYING) from error
        raise


class ProcessPool(Executor):
    """Worker processes that start afresh after one is killed, and end with their parent.

    There is one a core by default, within a container's limits. They are spawned, since JAX can
    deadlock after a fork, and by loky, which does not run the user's script again in each.
    """

    def __init__(self, workers: int | None = None) -> None:
        from joblib import cpu_count

        if workers is not None and not (isinstance(workers, int) and 1 <= workers <= MAX_WORKERS):
            raise InputError(
                f"workers is {workers!r}. Give a whole number from 1 to {MAX_WORKERS:,}."
            )
        self.workers = workers or cpu_count()
        self._cores_each = max(1, cpu_count() // self.workers)
        # Calls wait here, because loky fails to kill its workers if it holds a cancelled call.
        self._queue = ThreadPoolExecutor(self.workers)
        self._pool, self._lock = self._start(), threading.Lock()

    def submit(self, fn: Callable[..., T], /, *args: Any, **kwargs: Any) -> Future[T]:
        return self._queue.submit(self._call, partial(fn, *args, **kwargs))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        """Always waits. `cancel_futures` also kills the calls that have begun."""
        self._queue.shutdown(wait=not cancel_futures, cancel_futures=cancel_futures)
        with self._lock:
            pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(kill_workers=True)

    def __exit__(self, error_type: Any, *_: Any) -> None:
        self.shutdown(cancel_futures=error_type is not None)

    def _call(self, call: Callable[[], T]) -> T:
        with self._lock:
            if self._pool is None:
                raise CancelledError
            try:
                future = self._pool.submit(call)
            except BrokenExecutor:
                self._pool = self._start()
                future = self._pool.submit(call)
        return future.result()

    def _start(self) -> Any:
        from joblib.externals import loky

        # Loky replaces a worker that has grown by 300 MB, as one does by loading JAX. No work is
        # lost, but its own thread would tell the user of a memory leak.
        warnings.filterwarnings("ignore", "A worker stopped while", module=r"joblib\.")
        limits = thread_variables(self._cores_each)
        return loky.ProcessPoolExecutor(
            self.workers, initializer=_follow_parent, initargs=(os.getpid(),), env=limits
        )


def thread_variables(threads: int) -> dict[str, str]:
    """Left alone, BLAS and XLA start a thread for each of the host's cores, quota or not."""
    names = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "PJRT_NPROC", "LOKY_MAX_CPU_COUNT")
    return dict.fromkeys(names, str(threads))


def _follow_parent(parent: int) -> None:
    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_TICK_SECONDS)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is the parent's to answer.
    if os.name == "posix":  # Elsewhere an orphan keeps its parent's id.
        threading.Thread(target=watch, daemon=True).start()


@contextmanager
def dask_cluster(address: str, timeout: float = 10) -> Iterator[Executor]:
    """The Dask cluster whose scheduler is at `address`. Its workers need this package too."""
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError(
            "A cluster needs Dask, which is not installed. Install state-trace-explorer[dask]."
        ) from error
    try:
        if not address.strip():  # Dask would start a cluster of its own.
            raise ValueError("The address is empty.")
        client = Client(address, timeout=timeout, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answered at {address!r}. Start one with `dask scheduler`, and give "
            "the address that it prints, such as tcp://127.0.0.1:8786."
        ) from error
    with client:
        if not client.nthreads():
            logging.getLogger(__name__).warning("Waiting for a worker to join %s.", address)
        yield client.get_executor(pure=False)
