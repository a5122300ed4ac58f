"""A few workers that serve every page, first come, first served. This runs in the server.

A page holds its place, and then its worker, by keeping a connection open. However the page
ends, the system closes that connection, so nothing is left holding the queue.
"""

import os
import pickle
import secrets
import selectors
import socket
import socketserver
import threading
from contextlib import suppress
from functools import partial

import psutil

from explorer import environment
from explorer.jobs import limits
from explorer.jobs.lane import Lane
from explorer.jobs.link import FINAL, LOOPBACK, Process, write

IDLE_SECONDS = 300
QUICK_TURN_SECONDS, HEAVY_TURN_SECONDS = 60, 600
CHECK_SECONDS = 1.0
TOO_LONG = (
    "This was stopped after {:g} min, because others were waiting for the class's computer. "
    "Ask for less, or try when it is quieter. A study resumes where it stopped."
)
TOO_LARGE = (
    "This was stopped, because it took too much of the memory that the class shares. "
    "Use less data, or run it on a computer of your own."
)


class SharedWorkers(socketserver.ThreadingTCPServer):
    """Heavy jobs and quick ones queue apart, so that a preview never waits for a fit.

    Kernels started after `start` send their jobs here. If the workers are `rationed`, as among
    different people, a job is stopped for taking too much memory or keeping others waiting.
    """

    daemon_threads = True
    request_queue_size = socket.SOMAXCONN

    def __init__(self, rationed: bool = False) -> None:
        super().__init__((LOOPBACK, 0), _Connection)
        self.rationed = rationed
        heavy = limits.heavy_jobs()
        threads = min(limits.cores(), max(2, limits.cores() // heavy))
        self.lanes = (
            Lane(limits.quick_jobs(), 1, IDLE_SECONDS, QUICK_TURN_SECONDS),
            # What one heavy job leaves in a worker may be more than the next can spare.
            Lane(heavy, threads, 0 if limits.is_small() else IDLE_SECONDS, HEAVY_TURN_SECONDS),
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
    refusal = ""

    def handle(self) -> None:
        # A task is code, and other users of this machine can reach the port.
        secret = self.server.secret.encode()
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            if secrets.compare_digest(self.rfile.read(len(secret)), secret):
                lane = self.server.lanes[self.rfile.read(1) == b"\1"]
                with lane.turn(partial(write, self.wfile)) as process:
                    write(self.wfile, 0)
                    self._run(pickle.load(self.rfile), process, lane)

    def _run(self, task: bytes, process: Process, lane: Lane) -> None:
        finished = threading.Event()
        relay = threading.Thread(target=self._relay, args=(task, process, finished), daemon=True)
        relay.start()
        try:
            with selectors.DefaultSelector() as hang_up:
                hang_up.register(self.connection, selectors.EVENT_READ)  # Nothing more is sent.
                while not (self.refusal or hang_up.select(CHECK_SECONDS)):
                    if self.server.rationed:
                        self.refusal = _refusal(process, lane)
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
            if self.refusal and not finished.is_set():
                write(self.wfile, ("error", pickle.dumps(self.refusal)))
            self.connection.shutdown(socket.SHUT_RDWR)


def _refusal(process: Process, lane: Lane) -> str:
    """Why a running job must stop, if it must."""
    with suppress(psutil.Error):
        worker = psutil.Process(process.pid)
        if any(map(limits.is_oversized, [worker, *worker.children(recursive=True)])):
            return TOO_LARGE
    return TOO_LONG.format(lane.turn_seconds / 60) if lane.must_give_way(process) else ""
