"""What a user of the dashboard waits for, timed in real Chromium.

Slider times are taken inside the page, from the key press to the frame after the repaint.
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd
import psutil
from playwright.sync_api import expect

import stan_free_models as sfm

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "browser"))

from driver import Dashboard
from inspection import peak_memory, total
from serving import chromium, served, watched_page

# (subjects, items): the opening example's size, and the largest that the sliders reach.
SIZES = {"small": (30, 64), "large": (200, 256)}
MOVES = 9
TIME_A_MOVE = """(handle) => {
    const view = document.querySelector(".stx-trace .bokeh-view");
    const stage = () => document.querySelector(".stx-verdict").dataset.stage;
    window.timedMove = new Promise((resolve) => handle.addEventListener("keydown", () => {
        const start = performance.now(), paints = view.dataset.paints, times = {};
        const watcher = new MutationObserver(() => {
            const now = (performance.now() - start) / 1000;
            if (view.dataset.paints !== paints) times.repaint ??= now;
            if (stage() === "stale") times.stale = true;
            if (times.stale && stage() === "preview") times.preview ??= now;
            if (times.repaint && times.preview) { watcher.disconnect(); resolve(times); }
        });
        watcher.observe(document.body, {subtree: true, childList: true, attributes: true});
    }, {once: true, capture: true}));
}"""


def measure(_options: argparse.Namespace) -> pd.DataFrame:
    figures = {}
    with chromium() as browser:
        for size, (subjects, items) in SIZES.items():
            with served() as server, watched_page(browser) as page:
                tree = psutil.Process(server.process.pid)
                with peak_memory(tree) as peak:
                    taken = _visit(
                        Dashboard(page), server.url, tree, subjects, items, cold=size == "small"
                    )
                taken["peak memory (MB)"] = peak[0] / 1e6
            figures[size] = taken
    return pd.DataFrame(figures).eval("ratio = large / small")


def _visit(app, url, tree, subjects, items, *, cold):
    taken = {}
    if not cold:
        _wait_for_quiet(tree)
    start = time.perf_counter()
    app.open(url)
    name = "first plot, opened as the server starts (s)" if cold else "first plot (s)"
    taken[name] = time.perf_counter() - start

    app.set_slider(app.slider("Subjects"), subjects)
    app.set_slider(app.slider("Items"), items)
    expect(app.page.locator(".stx-notes")).to_contain_text(f"{subjects} subjects, {items} items")
    app.wait_for("preview")
    _wait_for_quiet(tree)
    moves = [_time_a_move(app) for _ in range(MOVES)]
    for name in ("repaint", "preview"):
        taken[f"slider to {name}, median (s)"] = statistics.median(move[name] for move in moves)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "simulated.csv"
        data = sfm.simulate(subjects=subjects, items=items, trial_correlation=0.3, random_seed=11)
        data.table.drop(columns="count").to_csv(path, index=False)
        start = time.perf_counter()
        app.upload(path, {"First (x)": "x", "Second (y)": "y"})
        app.wait_for("preview")
        taken["upload to preview (s)"] = time.perf_counter() - start
    app.pin("A", "D")
    _wait_for_quiet(tree)
    start = time.perf_counter()
    app.fit()
    taken["Fit to verdict (s)"] = time.perf_counter() - start
    taken["Cancel to work stopped (s)"] = _time_cancel(app, tree)
    return taken


def _time_a_move(app):
    handle = app.mean_slider(1, 1).locator(".noUi-handle")
    handle.evaluate(TIME_A_MOVE)
    handle.press("ArrowRight")
    times = app.page.evaluate("window.timedMove")
    app.page.wait_for_timeout(300)
    return times


def _time_cancel(app, tree):
    worker = max(tree.children(recursive=True), key=lambda each: sum(each.cpu_times()[:2]))
    app.unfold("Seed and sampling")
    app.fill("Seed", 1)
    app.start_fit()
    start = time.perf_counter()
    app.button("Cancel").click()
    worker.wait(timeout=60)
    return time.perf_counter() - start


def _wait_for_quiet(tree):
    """Until the server's processes, warm-up included, use under a tenth of a core."""
    used = -1.0
    while (now := total(tree, lambda each: sum(each.cpu_times()[:2]))) - used > 0.2:
        used = now
        time.sleep(2)
