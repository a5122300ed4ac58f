"""The two ways to reach a worker: start one, or wait in the server's queue for a shared one.

Tasks and replies travel as pickled bytes inside a pickle, so the threads that carry them, and
the server between them, never import what they hold.
"""

import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import psutil

from explorer.jobs import limits
from stan_free_models.executors import thread_variables

LOOPBACK = "127.0.0.1"
FINAL = ("done", "error")
MOST_RESTING_BYTES = 0.7 * limits.HEAVY_JOB_BYTES


def write(stream: IO[bytes] | Any, message: object) -> None:
    stream.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
    stream.flush()


class Process:
    """Started afresh, not forked, because JAX can deadlock after a fork."""

    def __init__(self, threads: int) -> None:
        # The parent's import path, but never the working directory's modules.
        path = {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-m", "explorer.jobs.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, **thread_variables(threads), **path},
            start_new_session=True,
        )
        self.pid: int | None = self._child.pid
        self._lock = threading.RLock()
        self._idle: threading.Timer | None = None
        self._killed = False

    def places(self) -> Iterator[int]:
        return iter(())

    def send(self, task: bytes) -> None:
        write(self._child.stdin, task)

    def receive(self) -> tuple[str, bytes]:
        return pickle.load(self._child.stdout)  # type: ignore[arg-type]

    def rest(self, seconds: float) -> None:
        """End the process unless it is woken in time, or at once if it has grown large."""

        def expire() -> None:
            with self._lock:
                if self._idle is timer:
                    self.kill()

        with suppress(psutil.Error):
            # A process never gives back what compiling took, and the code is cached on disk.
            if not seconds or psutil.Process(self.pid).memory_info().rss > MOST_RESTING_BYTES:
                return self.kill()
        timer = self._idle = threading.Timer(seconds, expire)
        timer.daemon = True
        timer.start()

    def wake(self) -> bool:
        """Whether it can take another task."""
        with self._lock:
            if self._idle:
                self._idle.cancel()
            self._idle = None
            return not self._killed and self._child.poll() is None

    def kill(self) -> None:
        with self._lock:
            if self._killed:
                return
            self._killed = True
            if self._child.returncode is None and hasattr(os, "killpg"):
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._child.pid, signal.SIGKILL)
            self._child.kill()
        threading.Thread(target=self._reap, daemon=True).start()

    def _reap(self) -> None:
        self._child.wait()
        for pipe in (self._child.stdin, self._child.stdout):
            with suppress(OSError):
                pipe.close()  # type: ignore[union-attr]


class Turn:
    """One task's connection to `shared.SharedWorkers`. Closing it gives up the place or worker."""

    pid = None

    def __init__(self, queue: str, heavy: bool) -> None:
        port, secret = queue.split(":")
        self._socket = socket.create_connection((LOOPBACK, int(port)))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._replies = self._socket.makefile("rb")
        self._socket.sendall(secret.encode() + bytes([heavy]))

    def places(self) -> Iterator[int]:
        """Each new place in the queue, 1 being next, until a worker is free."""
        last = 0
        while place := pickle.load(self._replies):
            if place != last:
                yield (last := place)

    def send(self, task: bytes) -> None:
        self._socket.sendall(pickle.dumps(task, pickle.HIGHEST_PROTOCOL))

    def receive(self) -> tuple[str, bytes]:
        return pickle.load(self._replies)

    def rest(self, _seconds: float) -> None:
        self.kill()

    def wake(self) -> bool:
        return False

    def kill(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)  # Unlike closing, this wakes a reader.
        self._replies.close()
        self._socket.close()
