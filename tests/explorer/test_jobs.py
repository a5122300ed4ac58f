"""The worker, on toy tasks in real processes."""

import asyncio
import importlib
import os
import pickle
import queue
import signal
import socket
import subprocess
import sys
import time
from functools import partial
from unittest.mock import AsyncMock, MagicMock

import psutil
import pytest

from explorer.jobs import limits
from explorer.jobs.shared import TOO_LARGE, SharedWorkers
from explorer.jobs.worker import DIED, Job, Worker
from explorer.serve.tabs import Tabs

PATIENCE = 120
TOYS = """
import os, subprocess, sys, time
from stan_free_models.errors import InputError

def echo(value, report):
    print("noise on stdout")
    report("halfway")
    return value

def wait_for(path, report):
    report(os.getpid())
    while not os.path.exists(path):
        time.sleep(0.01)
    return "released"

def spin_with_a_child(report):
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    report((os.getpid(), child.pid))
    while True:
        pass

def environment(report):
    import joblib
    return joblib.cpu_count(), os.environ["OPENBLAS_NUM_THREADS"]

def refuse(report):
    raise InputError("Cause. Remedy.")

def crash(report):
    return 1 / 0
"""


@pytest.fixture
def toys(tmp_path, monkeypatch):
    (tmp_path / "toy_tasks.py").write_text(TOYS)
    monkeypatch.syspath_prepend(tmp_path)
    return importlib.import_module("toy_tasks")


def wait_until_gone(processes):
    _, left = psutil.wait_procs(processes, timeout=10)
    assert all(process.status() == psutil.STATUS_ZOMBIE for process in left)


class Watched(Worker):
    def __init__(self):
        super().__init__()
        self.events = queue.SimpleQueue()

    def run(self, task, *arguments, patience=None, heavy=False):
        done, progress, error = (
            partial(self._note, kind) for kind in ("done", "progress", "error")
        )
        self.submit(Job(partial(task, *arguments), done, progress, error, patience, heavy))

    def next(self):
        return self.events.get(timeout=PATIENCE)

    def told(self):
        return self.next()[1].message

    def _note(self, kind, value):
        self.events.put((kind, value))


@pytest.fixture
def worker():
    worker = Watched()
    yield worker
    worker.close()


def test_errors_come_back_as_text_and_leave_the_process_running(worker, toys):
    worker.run(toys.refuse)
    assert worker.next() == ("error", "Cause. Remedy.")
    pid = worker.pid
    worker.run(toys.crash)
    assert "ZeroDivisionError" in worker.next()[1]
    worker.run(toys.echo, 7)
    assert [worker.next(), worker.next()] == [("progress", "halfway"), ("done", 7)]
    assert worker.pid == pid != os.getpid()


def test_of_a_burst_only_the_latest_is_computed(worker, toys, tmp_path):
    worker.run(toys.wait_for, tmp_path / "go")
    worker.next()
    for value in range(50):
        worker.run(toys.echo, value)
    (tmp_path / "go").touch()
    assert [worker.next()[1] for _ in range(3)] == ["released", "halfway", 49]


def test_a_slow_job_that_is_no_longer_wanted_is_killed(worker, toys, tmp_path):
    worker.run(toys.wait_for, tmp_path / "never", patience=0.05)
    _, pid = worker.next()
    worker.run(toys.echo, "newer")
    assert [worker.next()[1] for _ in range(2)] == ["halfway", "newer"]
    assert worker.pid != pid


def test_cancel_kills_the_work_and_whatever_it_started(worker, toys):
    worker.run(toys.spin_with_a_child)
    processes = [psutil.Process(pid) for pid in worker.next()[1]]
    worker.cancel()
    wait_until_gone(processes)
    worker.run(toys.echo, "next")
    assert [worker.next()[1] for _ in range(2)] == ["halfway", "next"]


@pytest.mark.fault
def test_a_dead_worker_is_reported_and_replaced(worker, toys, tmp_path):
    worker.run(toys.wait_for, tmp_path / "never")
    os.kill(worker.next()[1], signal.SIGKILL)
    assert worker.next() == ("error", DIED)
    worker.run(toys.echo, "next")
    assert [worker.next()[1] for _ in range(2)] == ["halfway", "next"]


@pytest.mark.fault
def test_a_busy_worker_ends_with_its_parent(toys, tmp_path):
    program = (
        "import time, toy_tasks; from explorer.jobs.worker import Job, Worker;"
        "say = lambda pids: print(*pids, flush=True);"
        "Worker().submit(Job(toy_tasks.spin_with_a_child, on_progress=say)); time.sleep(600)"
    )
    command = [sys.executable, "-c", program]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True,
                          env={**os.environ, "PYTHONPATH": str(tmp_path)}) as parent:  # fmt: skip
        processes = [psutil.Process(int(pid)) for pid in parent.stdout.readline().split()]
        parent.kill()
    assert len(processes) == 2
    wait_until_gone(processes)


def test_an_idle_worker_is_released_and_the_next_job_starts_another(worker, toys, monkeypatch):
    monkeypatch.setattr(limits, "memory", lambda: 2 * limits.GB)
    monkeypatch.setattr(limits, "cores", lambda: 1)
    monkeypatch.setattr("explorer.jobs.worker.IDLE_SECONDS_IF_SMALL", 0.05)
    worker.run(toys.wait_for, ".")
    _, pid = worker.next()
    assert worker.next() == ("done", "released")
    wait_until_gone([each for each in psutil.Process().children() if each.pid == pid])
    worker.run(toys.environment)
    assert worker.next() == ("done", (1, "1"))


@pytest.mark.parametrize(
    ("cores", "gigabytes", "heavy", "quick", "tabs"),
    [(1, 2, 1, 1, 2), (64, 2, 1, 1, 2), (2, 8, 2, 2, 25), (8, 16, 2, 8, 59), (32, 64, 8, 32, 100)],
)
def test_workers_and_tabs_follow_the_limits(cores, gigabytes, heavy, quick, tabs, monkeypatch):
    monkeypatch.setattr(limits, "cores", lambda: cores)
    monkeypatch.setattr(limits, "memory", lambda: gigabytes * limits.GB)
    assert (limits.heavy_jobs(), limits.quick_jobs(), limits.tabs()) == (heavy, quick, tabs)


def test_the_memory_is_the_least_of_the_machines_and_the_containers(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "CGROUP_FILES", [tmp_path / "memory.max", tmp_path / "absent"])
    monkeypatch.delenv("MEM_LIMIT", raising=False)
    (tmp_path / "memory.max").write_text("max\n")
    assert limits.memory() == psutil.virtual_memory().total
    (tmp_path / "memory.max").write_text("2000\n")
    assert limits.memory() == 2000
    monkeypatch.setenv("MEM_LIMIT", "1000")
    assert limits.memory() == 1000


@pytest.fixture
def shared(toys, monkeypatch):
    """A server's workers: one for heavy jobs and one for quick ones."""
    monkeypatch.setattr(limits, "heavy_jobs", lambda: 1)
    monkeypatch.setattr(limits, "quick_jobs", lambda: 1)
    monkeypatch.setattr(limits, "is_small", lambda: False)
    monkeypatch.setattr("explorer.jobs.shared.CHECK_SECONDS", 0.02)
    workers = SharedWorkers(rationed=True)
    workers.start()
    yield workers
    workers.close()


@pytest.mark.fault
def test_the_queue_is_first_come_tells_places_and_outlives_a_killed_holder(shared, toys, tmp_path):
    program = (
        "import time, toy_tasks; from explorer.jobs.worker import Job, Worker;"
        "say = lambda pids: print(*pids, flush=True);"
        "Worker().submit(Job(toy_tasks.spin_with_a_child, on_progress=say, heavy=True));"
        "time.sleep(600)"
    )
    first, leaver, last, quick = Watched(), Watched(), Watched(), Watched()
    with subprocess.Popen(
        [sys.executable, "-c", program], cwd=tmp_path, stdout=subprocess.PIPE, text=True
    ) as holder:
        try:
            held = [psutil.Process(int(pid)) for pid in holder.stdout.readline().split()]
            for each, place in [(first, "next"), (leaver, "number 2"), (last, "number 3")]:
                each.run(toys.wait_for, tmp_path / "go", heavy=True)
                assert f"you are {place} in" in each.told()
            quick.run(toys.refuse)
            assert quick.next() == ("error", "Cause. Remedy.")
            leaver.cancel()
            assert "number 2" in last.told()
        finally:
            holder.kill()
    wait_until_gone(held)
    assert "Your turn" in first.told()
    _, pid = first.next()
    assert "you are next" in last.told()
    (tmp_path / "go").touch()
    assert first.next() == ("done", "released")
    assert "Your turn" in last.told()
    assert [last.next(), last.next()] == [("progress", pid), ("done", "released")]
    assert leaver.events.empty()


def test_a_job_that_waits_for_a_shared_worker_gives_its_place_to_a_newer(shared, toys, tmp_path):
    holder, mover = Watched(), Watched()
    holder.run(toys.wait_for, tmp_path / "go", heavy=True)
    holder.next()
    mover.run(toys.echo, "old", heavy=True)
    mover.told()
    mover.run(toys.echo, "new", heavy=True)
    (tmp_path / "go").touch()
    assert "Your turn" in mover.told()
    assert [mover.next()[1] for _ in range(2)] == ["halfway", "new"]


def test_a_long_job_is_stopped_only_once_another_waits(shared, toys, tmp_path):
    shared.lanes[1].turn_seconds = 0
    holder, waiter = Watched(), Watched()
    holder.run(toys.wait_for, tmp_path / "never", heavy=True)
    holder.next()
    time.sleep(0.2)
    assert holder.events.empty()
    waiter.run(toys.echo, "mine", heavy=True)
    kind, message = holder.next()
    assert (kind, "others were waiting" in message) == ("error", True)
    assert [waiter.next()[1] for _ in range(4)][-1] == "mine"


def test_a_job_whose_own_child_takes_too_much_memory_is_stopped(shared, toys, monkeypatch):
    holder = Watched()
    holder.run(toys.spin_with_a_child, heavy=True)
    family = [psutil.Process(pid) for pid in holder.next()[1]]
    monkeypatch.setattr(limits, "is_oversized", lambda process: process == family[1])
    assert holder.next() == ("error", TOO_LARGE)
    wait_until_gone(family)


def test_a_kernel_that_takes_too_much_memory_is_closed(monkeypatch):
    kernels = MagicMock(shutdown_kernel=AsyncMock())
    kernels.__contains__.return_value = True
    kernels.get_kernel().provisioner.pid = os.getpid()
    tabs = Tabs(kernels, limit=2)
    tabs.claim("kernel", "browser")
    monkeypatch.setattr(limits, "memory", lambda: 1000 * limits.GB)
    asyncio.run(tabs.close_oversized())
    assert tabs.owns("browser", "kernel")
    monkeypatch.setattr(limits, "memory", lambda: 1000)
    monkeypatch.setattr(limits, "HEAVY_JOB_BYTES", 1000)
    asyncio.run(tabs.close_oversized())
    kernels.shutdown_kernel.assert_awaited_once_with("kernel", now=True)


def test_the_shared_workers_take_nothing_without_the_secret(shared, toys):
    with socket.create_connection(shared.server_address) as stranger:
        stranger.sendall(b"0" * len(shared.secret) + b"\0" + pickle.dumps(pickle.dumps(toys.crash)))
        assert stranger.recv(1) == b""
