"""What the workers are asked to do. Only these calls may load JAX."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import stan_free_models as sfm

Report = Callable[[Any], None]


def preview(model: sfm.Model, seed: int, _report: Report) -> sfm.Preview:
    return model.preview(random_seed=seed)


def fit(model: sfm.Model, seed: int, sampling: sfm.Sampling, report: Report) -> sfm.Result:
    return model.fit(random_seed=seed, sampling=sampling, progress=report)


def cmr(model: sfm.Model, seed: int, options: dict[str, Any], report: Report) -> sfm.CMRResult:
    return sfm.cmr(model.data, model.orders, random_seed=seed, progress=report, **options)


def mixtures(
    model: sfm.Model, seed: int, options: dict[str, Any], report: Report
) -> sfm.MixtureComparison:
    # Every kernel imports this module, and must not wait for SciPy's signal processing.
    from stan_free_models.mixtures import MIXTURE_SAMPLING

    sampling = replace(MIXTURE_SAMPLING, max_draws=options["max_draws"])
    return model.mixtures(options["kinds"], options["per_subject"], seed, sampling, report)


def warm_up(model: sfm.Model, _report: Report) -> None:
    model.warm_up()
