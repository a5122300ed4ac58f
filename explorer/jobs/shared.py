"""A few workers that serve every page, first come, first served. This runs in the server.

A page holds its place, and then its worker, by keeping a connection open. However the page
ends, the system closes that connection, so nothing is left holding the queue.
"""

import os
import pickle
import secrets
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

from explorer.jobs import limits
from explorer.jobs.link import FINAL, LOOPBACK, Process, write
from explorer.serve import environment

IDLE_SECONDS = 300
# A place is repeated this often, since only writing finds out that a waiting page has gone.
REPEAT_SECONDS = 0.5


class _Lane:
    def __init__(self, size: int, threads: int, idle_seconds: float) -> None:
        self._free, self._threads, self._idle_seconds = size, threads, idle_seconds
        self._line: list[object] = []
        self._resting: list[Process] = []
        self._working: set[Process] = set()
        self._changed = threading.Condition()

    @contextmanager
    def turn(self, report: Callable[[int], None]) -> Iterator[Process]:
        process = self._wait(report)
        try:
            yield process
        finally:
            with self._changed:
                self._working.remove(process)
                process.rest(self._idle_seconds)
                self._resting.append(process)
                self._free += 1
                self._changed.notify_all()

    def close(self) -> None:
        with self._changed:
            self._free = -len(self._working)
            for process in (*self._working, *self._resting):
                process.kill()

    def _wait(self, report: Callable[[int], None]) -> Process:
        ticket = object()
        with self._changed:
            self._line.append(ticket)
            try:
                while (ahead := self._line.index(ticket)) >= self._free:
                    report(ahead - max(self._free, 0) + 1)
                    self._changed.wait(REPEAT_SECONDS)
                process = self._process()
                self._working.add(process)
                self._free -= 1
                return process
            finally:
                self._line.remove(ticket)
                self._changed.notify_all()

    def _process(self) -> Process:
        """The one most recently used, so that those not needed run out their time."""
        while self._resting:
            if (process := self._resting.pop()).wake():
                return process
            process.kill()
        return Process(self._threads)


class SharedWorkers(socketserver.ThreadingTCPServer):
    """Heavy jobs and quick ones queue apart, so that a preview never waits for a fit.

    Kernels started after `start` send their jobs here.
    """

    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self) -> None:
        super().__init__((LOOPBACK, 0), _Connection)
        heavy = limits.heavy_jobs()
        threads = min(limits.cores(), max(2, limits.cores() // heavy))
        self.lanes = (
            _Lane(limits.quick_jobs(), 1, IDLE_SECONDS),
            # What one heavy job leaves in a worker may be more than the next can spare.
            _Lane(heavy, threads, 0 if limits.is_small() else IDLE_SECONDS),
        )
        self.secret = secrets.token_hex(32)

    def start(self) -> None:
        os.environ[environment.QUEUE] = f"{self.server_address[1]}:{self.secret}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self) -> None:
        del os.environ[environment.QUEUE]
        for lane in self.lanes:
            lane.close()
        self.shutdown()
        self.server_close()


class _Connection(socketserver.StreamRequestHandler):
    server: SharedWorkers
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # A task is code, and other users of this machine can reach the port.
        secret = self.server.secret.encode()
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            if secrets.compare_digest(self.rfile.read(len(secret)), secret):
                lane = self.server.lanes[self.rfile.read(1) == b"\1"]
                with lane.turn(partial(write, self.wfile)) as process:
                    write(self.wfile, 0)
                    self._run(pickle.load(self.rfile), process)

    def _run(self, task: bytes, process: Process) -> None:
        finished = threading.Event()
        relay = threading.Thread(target=self._relay, args=(task, process, finished), daemon=True)
        relay.start()
        try:
            self.rfile.read(1)  # Returns when either end hangs up.
        finally:
            if not finished.is_set():
                process.kill()
            relay.join()

    def _relay(self, task: bytes, process: Process, finished: threading.Event) -> None:
        with suppress(Exception):  # A pipe cut mid-message raises nearly anything.
            process.send(task)
            while not finished.is_set():
                reply = process.receive()
                if reply[0] in FINAL:
                    finished.set()
                write(self.wfile, reply)
        with suppress(OSError):
            self.connection.shutdown(socket.SHUT_RDWR)
