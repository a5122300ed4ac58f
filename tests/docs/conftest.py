"""What the manual's examples take for granted, made small: their files, data sets and fits."""

import functools
import inspect

import numpy as np
import pytest

import stan_free_models as sfm

# One size for every file, so that the sampler is compiled once.
SIZE = {"subjects": 20, "items": 32}
QUICK = sfm.Sampling(chains=2, min_draws=50, max_draws=50, max_pairs=2)
TRUTH = {"Not Studied": (-1, -1), "Word": (-0.4, 0.4), "CFS": (0.4, -0.4), "Binocular": (1, 1)}


def stand_in(name):
    """Simulated data with a published set's conditions, in an order that its design allows."""
    orders = sfm.datasets.info(name).orders
    heights = orders.below_if_monotonic.sum(axis=0) / len(orders.conditions)
    return sfm.simulate(dict(zip(orders.conditions, np.c_[heights, heights], strict=True)), **SIZE)


def shortened(method, results):
    """The real method, given few draws, and run once for each model."""

    @functools.wraps(method)
    def run(*args, **options):
        call = inspect.signature(method).bind(*args, **options)
        key = (method.__name__, call.arguments["self"].key)
        if key not in results:
            call.arguments["sampling"] = QUICK
            results[key] = method(*call.args, **call.kwargs)
        return results[key]

    return run


@pytest.fixture(scope="module")
def fits():
    return {}


@pytest.fixture
def folder(tmp_path, monkeypatch, fits):
    """A working directory that holds the files which examples name. All are simulated."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))  # Away from real voting rounds.
    monkeypatch.setattr(sfm.datasets, "load", stand_in)
    monkeypatch.setattr(sfm.Model, "fit", shortened(sfm.Model.fit, fits))
    trials = sfm.simulate(TRUTH, **SIZE).table.rename(columns={"x": "afc", "y": "naming"})
    trials.drop(columns="count").to_csv("scored.csv", index=False)
    return tmp_path
