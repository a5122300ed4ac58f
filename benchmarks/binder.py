"""The dashboard and the lessons as Binder runs them, on one core, with nothing compiled.

It follows repo2docker without Docker: a base environment, then binder/postBuild, then JupyterLab's
server under binder/start. The 2 GB are stated in MEM_LIMIT, as on Binder, and measured against,
but not enforced. Linux only.
"""

import argparse
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pandas as pd
import psutil
from browser import Dashboard, chromium, watched_page
from inspection import peak_memory

REPOSITORY = Path(__file__).parents[1]
LIMIT = 2 * 10**9
LESSONS_LEFT_OPEN = 2
# What repo2docker 2026.4 locks for Python 3.11, of the packages that the dashboard touches.
BASE = [
    "ipykernel==7.0.1",
    "ipywidgets==8.1.7",
    "jupyter-client==8.6.3",
    "jupyter-server==2.17.0",
    "jupyterlab==4.4.9",
    "jupyterlab-widgets==3.0.15",
    "nbconvert==7.16.6",
    "pyzmq==27.1.0",
    "tornado==6.5.2",
]


def measure(options: argparse.Namespace) -> pd.DataFrame:
    with tempfile.TemporaryDirectory() as home:
        prefix = (options.prefix or Path(home) / "environment").resolve()
        if not prefix.exists():
            _build(prefix)
        with (
            _server(prefix, Path(home)) as (tree, address),
            chromium() as browser,
            ExitStack() as tabs,
        ):
            steps = _visit(lambda: tabs.enter_context(watched_page(browser)), address)
            table = pd.DataFrame(dict(_timed(steps, tree))).T
    return table.assign(**{"share of 2 GB": table["peak memory (MB)"] * 1e6 / LIMIT})


def _build(prefix):
    python = (REPOSITORY / "binder" / "runtime.txt").read_text().strip().replace("-", "")
    subprocess.run([shutil.which(python) or python, "-m", "venv", prefix], check=True)
    quiet = {"env": _activated(prefix), "stdout": subprocess.DEVNULL, "check": True}
    subprocess.run(["python", "-m", "pip", "install", *BASE], **quiet)
    subprocess.run(["binder/postBuild"], cwd=REPOSITORY, **quiet)


def _activated(prefix):
    return os.environ | {"PATH": f"{prefix / 'bin'}{os.pathsep}{os.environ['PATH']}"}


@contextmanager
def _server(prefix, home):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    token, base = secrets.token_hex(), "/user/visitor/"
    core = str(min(os.sched_getaffinity(0)))
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"]
    options += [f"--ServerApp.base_url={base}", "--log-level=ERROR"]
    variables = {"HOME": str(home), "JUPYTER_TOKEN": token, "MEM_LIMIT": str(LIMIT)}
    with subprocess.Popen(
        ["taskset", "-c", core, "binder/start", "jupyter-lab", *options],
        cwd=REPOSITORY,
        env=_activated(prefix) | variables | {"JAX_COMPILATION_CACHE_DIR": str(home / "compiled")},
    ) as lab:
        try:
            while lab.poll() is None and not list(home.rglob("jpserver-*.json")):
                time.sleep(0.2)
            page = f"http://127.0.0.1:{port}{base}voila/render/{{}}?token={token}"
            yield psutil.Process(lab.pid), page.format
        finally:
            lab.terminate()


def _visit(new_page, address):
    """Yields the name of each step once it is done."""
    app = Dashboard(new_page()).open(address("explorer/serve/dashboard.ipynb"))
    app.wait_for("preview")
    yield "open the dashboard"
    app.pin("A", "D")
    app.fit()
    yield "fit"
    pages = [new_page() for _ in range(LESSONS_LEFT_OPEN)]
    for number, lesson in enumerate(sorted(REPOSITORY.glob("notebooks/[0-9]-*.ipynb")), 1):
        page = pages[number % len(pages)]
        page.goto(address(f"notebooks/{lesson.name}"), wait_until="commit")
        page.wait_for_selector(".stx :is(button, .bokeh-view[data-paints]):visible")
        yield f"open lesson {number}"
    app.unfold("Seed and sampling")
    app.fill("Seed", 1)
    app.wait_for("preview")
    app.fit()
    yield f"fit again, beside {LESSONS_LEFT_OPEN} lessons"


def _timed(steps, tree):
    while True:
        start = time.perf_counter()
        with peak_memory(tree, every=0.25) as peak:
            name = next(steps, None)
        if name is None:
            return
        yield name, {"seconds": time.perf_counter() - start, "peak memory (MB)": peak[0] / 1e6}
