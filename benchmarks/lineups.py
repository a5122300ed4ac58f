"""Lineups: speed against plain baselines, and the simulations that docs/lineups.md reports."""

import argparse
import math
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

import stan_free_models as sfm
from explorer.plots.lineup_svg import sheet_svg
from stan_free_models import lineups

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "browser"))

ALPHAS = (0.01, 0.05, 0.1, 0.3, 1, 5, math.inf)
CLASSES = {
    "15 picks": {"evaluations": 15},
    "30 picks": {},
    "100 picks": {"evaluations": 100},
    "30 picks and a Rorschach": {"rorschachs": 1},
    "30 picks, two targets": {"targets": 2},
    "30 picks, 40% spot the target": {"detection": 0.4},
    "the same with a Rorschach": {"detection": 0.4, "rorschachs": 1},
}
ENDS = {"A": (-0.9, -1.0), "D": (1.0, 0.9)}
TRUTHS = {
    "monotonic, B and C tie on y": ENDS | {"B": (-0.3, 0.0), "C": (0.4, 0.0)},
    "monotonic, well apart": ENDS | {"B": (-0.3, -0.35), "C": (0.4, 0.3)},
    "monotonic, 8 close conditions": {
        label: (0.12 * n, 0.12 * n) for n, label in enumerate("ABCDEFGH")
    },
    "crossing": ENDS | {"B": (-0.3, 0.25), "C": (0.4, -0.25)},
}


def seconds(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def measure(options: argparse.Namespace) -> pd.DataFrame:
    """Each drawing is made, written as SVG and painted by Chromium, against Matplotlib's PNG."""
    from serving import chromium

    rng = np.random.default_rng(options.seed)
    alphas = np.geomspace(1e-3, 1e3, 121)[:, None]
    hits = np.arange(400, 3001)
    rows = {
        "p-values at 121 alphas, 3,000 picks (SciPy)": (
            seconds(lambda: lineups.p_value(400, 3000, alpha=alphas)),
            seconds(lambda: stats.betabinom.pmf(hits, 3000, alphas, 19 * alphas).sum(axis=1)),
        )
    }
    preview = sfm.Model(sfm.simulate(random_seed=options.seed)).preview()
    makers = {"state trace": lambda: lineups.state_trace(preview)}
    for size in (200, 5000):
        table = pd.DataFrame(rng.normal(size=(size, 2)), columns=["x", "y"])
        makers[f"scatter, {size:,} points"] = lambda t=table: lineups.make(t, "scatter", "x", "y")
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1366, "height": 768})

        def paint(make: Callable[[], lineups.Lineup]) -> None:
            page.set_content(f'<div style="width:1100px">{sheet_svg(make())}</div>')
            page.screenshot()

        for name, make in makers.items():
            rows[f"20 panels, {name} (Matplotlib)"] = (
                seconds(lambda make=make: paint(make)),
                seconds(lambda make=make: with_matplotlib(make())),
            )
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["ours (s)", "baseline (s)"])
    return table.assign(**{"baseline / ours": table["baseline (s)"] / table["ours (s)"]})


def with_matplotlib(lineup: lineups.Lineup) -> None:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 7))
    axes = figure.subplots(4, 5, sharex=True, sharey=True, subplot_kw={"xticks": [], "yticks": []})
    for each, x, y in zip(axes.flat, lineup.values(lineup.x), lineup.values(lineup.y), strict=True):
        each.plot(x, y, ".", alpha=0.65)
    FigureCanvasAgg(figure).draw()


def measure_size(options: argparse.Namespace) -> pd.DataFrame:
    """Percent of lineups with p < 0.05. Each cell has 20 lineups for each of --studies."""
    columns = {
        f"α = {alpha:g}": pd.concat(
            {
                name: lineups.rejection_rates(
                    alpha, lineups=20 * options.studies, random_seed=options.seed, **settings
                )
                for name, settings in CLASSES.items()
            }
        )
        for alpha in ALPHAS
    }
    return 100 * pd.DataFrame(columns)


def measure_ranks(options: argparse.Namespace) -> pd.DataFrame:
    """Percent of simulated studies, each previewed, by the target's rank among 20 panels."""
    base = sfm.Simulation(trial_correlation=0.4, subject_correlation=0.5, item_correlation=0.5)
    rows = {}
    for name, means in TRUTHS.items():
        ranks = pd.DataFrame(
            lineups.target_ranks(
                sfm.Model(replace(base, means=means, random_seed=seed).data()).preview(), 20, seed
            )
            for seed in range(options.seed, options.seed + options.studies)
        )
        for statistic, column in ranks.items():
            quarters = np.bincount((column - 1) // 5, minlength=4) / len(column)
            rows[name, statistic] = 100 * np.append((column == 1).mean(), quarters)
    return pd.DataFrame(rows, index=["first", "1-5", "6-10", "11-15", "16-20"]).T
