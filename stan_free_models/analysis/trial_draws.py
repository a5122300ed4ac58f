"""What a finished run says of each trial, a block at a time: never draws by all trials."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import jax
import numpy as np

from ..algebra import Array, Vec
from ..data import Kind
from ..families.jax_kernel import trial_log_p
from ..families.trial import Outcomes, log_likelihood
from ..inference.compiled import compiler_options
from ..inference.nuts import Run

_BLOCK = 1 << 16  # Log-likelihoods in one call: a fixed size compiles once and stays in cache.


@dataclass(frozen=True, eq=False)
class Trials:
    """Some rows of the data. Arrays broadcast to (component, row, draw).

    A fit of one order pair, or of none, has one component.
    """

    rows: slice
    mean: Vec
    noise: Vec
    rho: np.ndarray
    log_weight: Array

    def log_likelihood(self, kinds: tuple[Kind, Kind], outcomes: Outcomes) -> np.ndarray:
        """Shape (row, draw)."""
        log_p = log_likelihood(kinds, outcomes, self.mean, self.noise, self.rho, _in_one_block)
        return log_p[0] if len(log_p) == 1 else np.logaddexp.reduce(log_p + self.log_weight)

    def average(self, by_component: np.ndarray) -> np.ndarray:
        return (np.exp(self.log_weight) * by_component).sum(axis=0)


def draws_last(run: Run, name: str, most: int) -> np.ndarray:
    draws = run.latent(name, most)
    return np.ascontiguousarray(np.moveaxis(draws.reshape(-1, *draws.shape[2:]), 0, -1))


def trial_blocks(run: Run, most: int) -> Iterator[Trials]:
    """With at most `most` draws."""
    design, variant = run.target.design, run.target.variant
    cells, items = (draws_last(run, name, most) for name in ("cell_effect", "item_effect"))
    cells = cells.reshape(2, variant.n_components, *cells.shape[-3:])
    rho = draws_last(run, "trial_correlation", most) * design.trial_correlated[:, None]
    noise = Vec(1.0, 1.0)
    if design.continuous.any():
        noise = Vec(*np.where(design.continuous[:, None], draws_last(run, "noise_scale", most), 1))
    log_weights = np.zeros((1, variant.n_subjects, 1), cells.dtype)
    if variant.is_mixture:
        log_weights = draws_last(run, "log_weight", most)
    size = max(1, _BLOCK // (items.shape[-1] * variant.n_components))
    for start in range(0, len(design.count), size):
        rows = slice(start, start + size)
        subject, condition = design.subject[rows], design.condition[rows]
        mean = cells[:, :, subject, condition] + items[:, None, design.item[rows]]
        yield Trials(rows, Vec(*mean), noise, rho[condition], log_weights[:, subject])


@cache
def _block_kernel() -> Any:
    return jax.jit(trial_log_p, static_argnums=0, compiler_options=compiler_options())


def _in_one_block(kinds: tuple[Kind, Kind], *arrays: np.ndarray) -> np.ndarray:
    shape = np.broadcast_shapes(*(array.shape for array in arrays))
    size = max(_BLOCK, math.prod(shape))
    filled = (np.resize(np.broadcast_to(array, shape), size) for array in arrays)
    return np.asarray(_block_kernel()(kinds, *filled))[: math.prod(shape)].reshape(shape)
