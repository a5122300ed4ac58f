"""A class on loopback, in real Chromium: every tab moves a slider while five of them fit.

The baseline is the first tab, alone. Nothing is compiled beforehand, which takes the most memory.
"""

import argparse
import os
import statistics
import tempfile
import time
from contextlib import ExitStack

import pandas as pd
import psutil
from browser import TIME_A_MOVE, Dashboard, chromium, watched_page
from inspection import peak_memory, processes_with, survivors
from serving import served_class

FITTING = 5
# The sliders go on until the fits are done, within these bounds.
FEWEST_ROUNDS, MOST_SECONDS = 3, 90
PATIENCE_MS = 240_000
MOVE_OR_NOTHING = f"Promise.race([timedMove, new Promise((end) => setTimeout(end, {PATIENCE_MS}))])"


def measure(options: argparse.Namespace) -> pd.DataFrame:
    """Raises if any tab fails to open, repaint, preview or fit, or logs an error."""
    with (
        tempfile.TemporaryDirectory() as cache,
        chromium() as browser,
        served_class(options.tabs, env=os.environ | {"JAX_COMPILATION_CACHE_DIR": cache}) as server,
    ):
        with ExitStack() as stack:
            peak = stack.enter_context(peak_memory(psutil.Process(server.process.pid), every=2))
            apps = [
                Dashboard(stack.enter_context(watched_page(browser))) for _ in range(options.tabs)
            ]
            alone = _open(apps[:1], server.url) | _summary([_move(apps[:1]) for _ in range(3)])
            alone["peak memory (MB)"] = peak[0] / 1e6
            together = _open(apps[1:], server.url) | _work(apps)
            together["peak memory (MB)"] = peak[0] / 1e6
            kernels = processes_with(server, "ipykernel")
        together["kernels after the tabs close (one is spare)"] = len(survivors(kernels, 10))
        family = processes_with(server, "")
    together["processes after the server stops"] = len(survivors(family, 10))
    name = f"{options.tabs} tabs"
    table = pd.DataFrame({"1 tab": alone, name: together}).loc[list(together)]
    return table.assign(ratio=table[name] / table["1 tab"])


def _open(apps, url):
    start = time.perf_counter()
    for app in apps:
        app.page.set_default_timeout(PATIENCE_MS)
        app.page.goto(url, wait_until="commit")
    for app in apps:
        app.wait_for_plot().wait_for("preview")
    return {"until all have a plot and a preview (s)": time.perf_counter() - start}


def _work(apps):
    fitters = apps[:FITTING]
    for app in fitters:
        app.pin("A", "D")
        app.unfold("Data")
    start = time.perf_counter()
    for app in fitters:
        app.button("Fit").click()
        app.button("Cancel").wait_for()
    queued = sum("in the queue" in app.status.inner_text() for app in fitters)
    rounds = []
    while len(rounds) < FEWEST_ROUNDS or (
        time.perf_counter() - start < MOST_SECONDS
        and any(app.button("Cancel").is_visible() for app in fitters)
    ):
        rounds.append(_move(apps, condition=len(rounds) // 8 % 4))
    for app in fitters:
        app.button("Go back to it").click()
        app.wait_for("fit")
    seconds = time.perf_counter() - start
    assert not any(app.errors.count() for app in apps)
    return _summary(rounds) | {
        "fits finished": len(fitters),
        "fits shown a place in the queue": queued,
        "until the last fit is shown (s)": seconds,
    }


def _move(apps, condition=1):
    """Every tab moves before any is waited for."""
    for app in apps:
        handle = app.mean_slider(condition, 1).locator(".noUi-handle")
        handle.evaluate(TIME_A_MOVE)
        handle.press("ArrowRight")
    moves = [app.page.evaluate(MOVE_OR_NOTHING) for app in apps]
    assert all(moves), "a tab never answered its slider"
    return moves


def _summary(rounds):
    moves = [move for each in rounds for move in each]
    return {"slider moves": len(moves)} | {
        f"slider to {step}, {name} (s)": summarise(move[step] for move in moves)
        for step in ("repaint", "preview")
        for name, summarise in (("median", statistics.median), ("worst", max))
    }
