"""Effective draws a CPU second on the paper's data, warm-up included, and agreement with Stan."""

import argparse
import time

import baselines
import designs
import numpy as np
import pandas as pd

import stan_free_models as sfm
from stan_free_models.inference.diagnostics import r_hat_and_ess


def ours(data: sfm.Data, seed: int) -> baselines.Sampled:
    """With the approximation before it, and the diagnostics, WAIC and LOO after it."""
    model = sfm.Model.paper(data)
    model.warm_up()
    start = time.process_time()
    fit = model.fit_one(designs.PAPER_PAIR, seed)
    return baselines.Sampled(fit.posterior, time.process_time() - start)


def measure(options: argparse.Namespace) -> pd.DataFrame:
    data, _ = designs.paper_study(options.data)
    ours(data, 0)
    runs = {f"ours, seed {seed}": ours(data, seed) for seed in (1, 2, 3)}
    runs["plain NumPyro"] = baselines.plain_numpyro(data, designs.PAPER_PAIR, options.iterations)
    runs["Stan"] = baselines.stan(data, designs.PAPER_PAIR, options.iterations)

    summaries = {
        name: run.posterior.summary().assign(
            ess=r_hat_and_ess([*run.posterior.scalars().values()])[1]
        )
        for name, run in runs.items()
    }
    stan, rows = summaries["Stan"], {}
    for name, summary in summaries.items():
        seconds = runs[name].cpu_seconds
        error = np.sqrt(summary["sd"] ** 2 / summary["ess"] + stan["sd"] ** 2 / stan["ess"])
        rows[name] = {
            "CPU s": seconds,
            "worst ESS/s": summary["ess"].min() / seconds,
            "median ESS/s": summary["ess"].median() / seconds,
            "furthest mean from Stan's, in MC errors": (
                abs(summary["mean"] - stan["mean"]) / error
            ).max(),
        }
    table = pd.DataFrame(rows).T
    for kind in ("worst", "median"):
        table[f"{kind} / Stan"] = table[f"{kind} ESS/s"] / table.loc["Stan", f"{kind} ESS/s"]
    return table
