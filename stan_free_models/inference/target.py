"""One posterior, ready to sample: the model's inputs, the map's guide, and starting points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag
from scipy.optimize import isotonic_regression

from ..algebra import Mat, Message
from ..design import Design
from ..models.inputs import Effects, Inputs, Variant, model_inputs, pad, ranks_of
from ..orders import OrderPair
from .approximation import Approximation
from .coordinates import SCALE_UNIT, Guide, local_shapes, overall_shapes

_STARTS = 400
_SUBJECT_GAP_UNIT = 0.1
_PRIOR_LIKE = {"gaps": 2.0, "weight_contrasts": 2.0}  # SDs of local coordinates; the rest have 1.


@dataclass(frozen=True, eq=False)
class Target:
    design: Design
    pairs: tuple[OrderPair, ...]  # Empty for the unconstrained model; several for a mixture.
    variant: Variant
    inputs: Inputs
    guide: Guide
    overall_starts: np.ndarray  # (start, coordinate): roughly a sample from the posterior.
    local_scale: np.ndarray
    local_groups: np.ndarray  # (coordinate, group): 1 for each kind and measure; 0 for padding.


def make_target(
    approximation: Approximation,
    effects: Effects,
    pairs: Sequence[OrderPair],
    rng: np.random.Generator,
) -> Target:
    design, fit = approximation.design, approximation.propagation
    variant = Variant.of(design, effects, max(len(pairs), 1))
    inputs = model_inputs(design, variant, fit.priors)
    draws = approximation.effects[:_STARTS]
    starts = {name: points[:_STARTS] for name, points in approximation.unbounded().items()}
    if effects == "pooled":
        starts["gap_scale"] = rng.normal(np.log(0.4), 0.25, (_STARTS, 2))
    for name in starts:
        if name.endswith("_scale"):
            size = np.exp(starts[name]) / SCALE_UNIT
            starts[name] = size + np.log(-np.expm1(-size))  # The inverse of softplus.
    starts |= {"free_effect": draws, "level": draws.mean(axis=2)}
    if pairs:
        ranks = np.array([ranks_of(pair, design.data.conditions) for pair in pairs])
        inputs = inputs._replace(ranks=ranks if variant.is_mixture else ranks[0])
    gap_unit = np.full((2, variant.n_conditions - 1), _SUBJECT_GAP_UNIT)
    if effects in ("shared", "pooled"):
        units, gaps = zip(*(_gap_starts(draws, each, rng) for each in ranks), strict=True)
        gap_unit, starts["gaps"] = np.reshape(units, inputs.ranks[..., 1:].shape), np.hstack(gaps)
    if variant.is_mixture:
        # Far apart, so that chains can find different modes.
        logits = rng.normal(0, 1.5, (_STARTS, len(pairs)))
        starts["weight_contrasts"] = logits[:, 1:] - logits[:, :1]
        if "gaps" in starts:  # The data fix only the blend, so each component is freer.
            starts["gaps"] += rng.standard_normal(starts["gaps"].shape)
    own_gaps = _own_gaps(fit.to_cells, inputs.ranks.reshape(-1, 2, variant.n_conditions)[0])
    guide = Guide(
        fit.to_cells.map(lambda cells: pad(cells, variant.n_subjects)),
        fit.to_items.map(lambda items: pad(items, variant.n_items)),
        fit.effects,
        pad(approximation.response.cells, variant.n_subjects, axis=1),
        pad(approximation.response.items, variant.n_items, axis=1),
        gap_unit[..., None, :],
        *(pad(part, variant.n_subjects, axis=1) for part in own_gaps),
    )
    overall = np.hstack([starts[name].reshape(_STARTS, -1) for name in overall_shapes(variant)])
    local_scale = np.concatenate(
        [
            np.full(math.prod(shape), _PRIOR_LIKE.get(name, 1.0))
            for name, shape in local_shapes(variant).items()
        ]
    )
    groups = _local_groups(design, variant)
    return Target(design, tuple(pairs), variant, inputs, guide, overall, local_scale, groups)


def _gap_starts(
    draws: np.ndarray, ranks: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each gap's unit, and in those units the gaps of the ordered effects nearest each draw."""
    ordered = np.take_along_axis(draws, ranks.argsort()[None], axis=2)
    unit = np.diff(ordered).std(axis=0).clip(max=_SUBJECT_GAP_UNIT * 2)
    gaps = np.diff(np.apply_along_axis(lambda row: isotonic_regression(row).x, 2, ordered))
    return unit, np.where(gaps > 0, gaps / unit, rng.normal(-1.5, 1.2, gaps.shape))


def _own_gaps(to_cells: Message, ranks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The precision and the estimate of each subject's gaps, from that subject's trials alone."""
    covariance = (to_cells.precision + Mat(1e-3, 0.0, 0.0, 1e-3)).inverse()
    variance, mean = (
        np.take_along_axis(np.array(values), ranks.argsort()[:, None], axis=2)
        for values in ((covariance.xx, covariance.yy), covariance @ to_cells.linear)
    )
    return 1 / (variance[..., 1:] + variance[..., :-1]), np.diff(mean)


def _local_groups(design: Design, variant: Variant) -> np.ndarray:
    groups = []
    for name, shape in local_shapes(variant).items():
        axis = -1 if name == "item_noise" else -2
        real = np.zeros(shape[axis:])
        real[: design.n_items if name == "item_noise" else design.shape[0]] = 1
        groups += [real.reshape(-1, 1)] * math.prod(shape[:axis])
    return block_diag(*groups)
