"""Looking at a served dashboard from outside: its replies, its processes and their memory."""

import http.client
import json
import threading
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import psutil


def get(server, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=60)
    connection.request("GET", path, headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status


def kernel_id(page):
    return json.loads(page.locator("#jupyter-config-data").text_content())["kernelId"]


def kernel_process(server, page):
    (kernel,) = processes_with(server, kernel_id(page))
    return kernel


def processes_with(server, text):
    """Those under the server that have `text` in their command."""
    found = []
    for process in psutil.Process(server.process.pid).children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            found += [process] if text in " ".join(process.cmdline()) else []
    return found


def survivors(processes, seconds=60):
    deadline = time.monotonic() + seconds
    while (processes := list(filter(_alive, processes))) and time.monotonic() < deadline:
        time.sleep(0.1)
    return processes


def total(tree, read):
    amount = 0
    for process in [tree, *tree.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            amount += read(process)
    return amount


@contextmanager
def peak_memory(tree, every=1.0):
    """Resident memory summed over the processes, with shared pages counted once."""
    peak, done = [0], threading.Event()

    def watch():
        while not done.wait(every):
            peak[0] = max(peak[0], total(tree, lambda each: each.memory_full_info().pss))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        done.set()
        watcher.join()


def _alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
