"""Whole studies from a cold start, on every core, each beside a baseline from the same run."""

import argparse
import time

import numpy as np
import pandas as pd

import stan_free_models as sfm

_BASELINE_DATA_SETS = 2  # At each point.


def seconds(study: sfm.studies.Study, workers: int | None = None) -> tuple[float, pd.DataFrame]:
    start = time.perf_counter()
    rows = study.run(workers=workers).rows
    return time.perf_counter() - start, rows


def one_by_one(study: sfm.studies.CMRPower) -> float:
    """`sfm.cmr` on a few data sets of each point, scaled up to the whole study."""
    rng, start = np.random.default_rng(0), time.perf_counter()
    conditions = np.repeat(list("ABCD"), study.trials)
    for noise_sd in study.noise_sds:
        for x, y in study.scores("trial", 0, noise_sd, _BASELINE_DATA_SETS, rng):
            table = {"subject": 1, "condition": conditions, "x": x.ravel(), "y": y.ravel()}
            data = sfm.Data(pd.DataFrame(table), kinds=("continuous", "continuous"))
            sfm.cmr(data, samples=study.samples, check_direction=False)
    curves = len(study.levels) * len(study.correlations)
    return (time.perf_counter() - start) * curves * study.studies / _BASELINE_DATA_SETS


def measure(options: argparse.Namespace, scale: float = 1.0) -> pd.DataFrame:
    power = sfm.studies.CMRPower(studies=round(200 * scale), random_seed=options.seed)
    figures = {"Fig. 3; baseline sfm.cmr, one by one": (seconds(power)[0], one_by_one(power))}
    model = sfm.Model(sfm.simulate(random_seed=options.seed), sfm.Orders("ABCD", "A", "D"))
    for name, study in {
        "planning": sfm.studies.Planning(studies=max(1, round(50 * scale))),
        "sensitivity": sfm.studies.Sensitivity(model),
    }.items():
        (parallel, rows), (serial, same_rows) = seconds(study), seconds(study, workers=1)
        pd.testing.assert_frame_equal(rows, same_rows, check_exact=True)
        figures[f"{name}; baseline one process"] = (parallel, serial)
    table = pd.DataFrame.from_dict(figures, orient="index", columns=["seconds", "baseline"])
    return table.assign(ratio=table["baseline"] / table["seconds"])
