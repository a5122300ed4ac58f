"""Simulation-based calibration (Talts et al. 2018).

Truths are drawn from the priors as the paper writes them. If sampling is right, each truth's rank
among its posterior draws is uniform.
"""

import argparse

import numpy as np
import pandas as pd
from scipy.special import softmax
from scipy.stats import chisquare

import stan_free_models as sfm
from stan_free_models.spread import covariance_matrix

SUBJECTS, ITEMS, CONDITIONS = 12, 32, tuple("ABCD")
PAIR = sfm.OrderPair(CONDITIONS, tuple("ACBD"))
SAMPLING = sfm.Sampling(chains=2, min_draws=150, max_draws=150)
KEPT, BINS = 49, 10


def truth_and_data(effects: str, rng: np.random.Generator) -> tuple[dict, sfm.Data]:
    truth = {"trial_correlation": 2 * rng.beta(1.5, 1.5, 4) - 1}

    def level(name: str, size: tuple[int, ...]) -> np.ndarray:
        scale = truth[f"{name}_scale"] = rng.gamma(2, 1 / 4, 2)
        rho = truth[f"{name}_correlation"] = np.array(2 * rng.beta(1.5, 1.5) - 1)
        return rng.multivariate_normal([0, 0], covariance_matrix(scale, rho), size)

    if effects == "unconstrained":
        own, cells = rng.standard_normal((1, 4, 2)), level("deviation", (SUBJECTS, 4))
    else:
        groups, first = SUBJECTS if effects == "subject" else 1, ((0, 0), (1, 0), (0, 0))
        shares = softmax(np.pad(rng.normal(0, 3, (groups, 2, 2)), first), axis=1)
        gaps = shares * abs(rng.normal(0, 0.5, (groups, 1, 2)))
        if effects == "pooled":
            spread = truth["gap_scale"] = rng.gamma(2, 1 / 4, 2)
            gaps = gaps * rng.lognormal(-(spread**2) / 2, spread, (SUBJECTS, 3, 2))
        steps = np.pad(gaps.cumsum(axis=1), first)
        own = np.stack(
            [steps[:, [order.index(c) for c in CONDITIONS], m] for m, order in enumerate(PAIR)], -1
        )
        own, cells = own + rng.normal(0, 0.5, 2), 0
    truth["condition_effect"] = own.mean(axis=0)
    cells = own + cells + level("subject", (SUBJECTS, 1))
    subject, item = np.divmod(np.arange(SUBJECTS * ITEMS), ITEMS)
    condition = (subject + item) % 4
    roots = np.linalg.cholesky(covariance_matrix((1, 1), truth["trial_correlation"]))
    noise = np.einsum("nij,nj->ni", roots[condition], rng.standard_normal((len(item), 2)))
    x, y = (cells[subject, condition] + level("item", (ITEMS,))[item] + noise > 0).T
    table = {
        "subject": subject,
        "item": item,
        "condition": np.array(CONDITIONS)[condition],
        "x": x,
        "y": y,
    }
    return truth, sfm.Data(pd.DataFrame(table))


def ranks(effects: str, rng: np.random.Generator) -> np.ndarray:
    truth, data = truth_and_data(effects, rng)
    free = effects == "unconstrained"
    model = sfm.Model(data, effects="shared" if free else effects, priors=sfm.Priors.paper())
    posterior = model.fit_one(None if free else PAIR, int(rng.integers(2**31)), SAMPLING).posterior
    return np.concatenate(
        [
            (posterior.flat(name)[::6][:KEPT] < value).sum(axis=0).ravel()
            for name, value in truth.items()
        ]
    )


def measure(options: argparse.Namespace) -> pd.DataFrame:
    rng, rows = np.random.default_rng(options.seed), {}
    for effects in ("unconstrained", "shared", "subject", "pooled"):
        found = np.array([ranks(effects, rng) for _ in range(options.studies)])
        p_values = [
            chisquare(np.bincount(column * BINS // (KEPT + 1), minlength=BINS)).pvalue
            for column in found.T
        ]
        rows[effects] = {
            "studies": len(found),
            "parameters": len(p_values),
            "smallest p": min(p_values),
            "corrected for their number": min(1, min(p_values) * len(p_values)),
            "truths in the 80% interval": ((found >= 5) & (found < 45)).mean(),
        }
    return pd.DataFrame.from_dict(rows, orient="index")
