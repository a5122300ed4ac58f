"""The coordinates NUTS moves in: a smooth one-to-one map onto the model's parameters.

Each random effect is measured from where the approximation expects it, given the current scales
and condition effects, in units of its expected SD. That removes the funnels and ridges that make
hierarchical models slow. The map's Jacobian is accounted for, so a poor approximation costs time
but cannot change the posterior.
"""

import math
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from numpyro.handlers import substitute, trace
from numpyro.infer.util import log_density

from ..algebra import Array, Message, RandomEffect, Vec
from ..models.condition_effects import gap_spread, heights, log_weights_from, subject_log_gaps
from ..models.inputs import Inputs, Variant
from ..models.state_trace import (
    level_root,
    mean_over_components,
    mean_over_subjects,
    state_trace_model,
)
from .hyperparameters import log_lkj
from .linear_model import sum_conditions

Shapes = dict[str, tuple[int, ...]]
SCALE_UNIT = 0.1


class Guide(NamedTuple):
    """What the map takes from the approximation, padded like the model's inputs."""

    to_cells: Message
    to_items: Message
    effects: Array  # Where the messages were taken.
    cell_response: Array
    item_response: Array
    gap_unit: Array  # ([component,] measure, 1, gap)
    gap_precision: Array  # (measure, subject, gap): what each subject's own trials say of a gap,
    gap_estimate: Array  # as a normal likelihood.


def overall_shapes(variant: Variant) -> Shapes:
    """The first coordinates. They are few and may be correlated."""
    conditions = variant.n_conditions
    effects: dict[str, Shapes] = {
        "free": {
            "free_effect": (2, 1, conditions),
            "deviation_scale": (2,),
            "deviation_correlation": (),
        },
        "shared": {"level": (2, 1, 1), **_order_shapes(variant)},
        "pooled": {"level": (2, 1, 1), **_order_shapes(variant), "gap_scale": (2,)},
        "subject": {"level": (2, 1, 1)},
    }
    shapes = effects[variant.effects] | {"trial_correlation": (conditions,)}
    for level in ("subject", "item"):
        shapes |= {f"{level}_scale": (2,), f"{level}_correlation": ()}
    return shapes | ({"noise_scale": (2,)} if "continuous" in variant.kinds else {})


def local_shapes(variant: Variant) -> Shapes:
    """The rest. They are many and nearly independent."""
    subjects, conditions = variant.n_subjects, variant.n_conditions
    shapes: dict[str, Shapes] = {
        "free": {"deviation_noise": (2, subjects, conditions)},
        "shared": {},
        "pooled": {"gap_noise": (2, subjects, conditions - 1)},
        "subject": _order_shapes(variant),
    }
    noise = {"subject_noise": (2, subjects, 1), "item_noise": (2, variant.n_items)}
    return shapes[variant.effects] | noise


def _order_shapes(variant: Variant) -> Shapes:
    weights = {"weight_contrasts": variant.contrast_shape} if variant.is_mixture else {}
    return {"gaps": variant.gap_shape, **weights}


def potential_energy(variant: Variant, inputs: Inputs, guide: Guide, position: Array) -> jax.Array:
    sites, log_jacobian = to_sites(variant, inputs, guide, position)
    return -log_density(state_trace_model, (variant, inputs), {}, sites)[0] - log_jacobian


def model_values(
    variant: Variant, inputs: Inputs, guide: Guide, position: Array
) -> dict[str, Array]:
    """The value of every site of the model."""
    model = substitute(state_trace_model, to_sites(variant, inputs, guide, position)[0])
    return {name: site["value"] for name, site in trace(model).get_trace(variant, inputs).items()}


def to_sites(
    variant: Variant, inputs: Inputs, guide: Guide, position: Array
) -> tuple[dict[str, jax.Array], Array]:
    """The model's parameters, and the log Jacobian of the map to them, up to a constant."""
    shapes = overall_shapes(variant) | local_shapes(variant)
    ends = np.cumsum([math.prod(shape) for shape in shapes.values()])
    parts = {
        name: part.reshape(shape)
        for (name, shape), part in zip(shapes.items(), jnp.split(position, ends[:-1]), strict=True)
    }
    sites: dict[str, jax.Array] = {}
    log_jacobian = []

    def positive(part: jax.Array, unit: Array) -> jax.Array:
        """Linear above the unit and logarithmic below, so that neither side is a cliff."""
        log_jacobian.append(jax.nn.log_sigmoid(part))
        return unit * jax.nn.softplus(part)

    for name, part in parts.items():
        if name.endswith("_scale"):
            sites[name] = positive(part, SCALE_UNIT)
        elif name.endswith("_correlation"):
            sites[name] = jnp.tanh(part)
            log_jacobian.append(log_lkj(1, part))

    if variant.effects == "free":
        effects = sites["free_effect"] = parts["free_effect"]
    else:
        gaps = positive(parts["gaps"], guide.gap_unit)
        sites["log_gaps"] = jnp.log(gaps)
        log_jacobian.append(-sites["log_gaps"])
        if variant.effects == "pooled":
            spread = gap_spread(sites["gap_scale"], inputs)
            # To first order, a subject's gap is the group's plus `reach` times a standard normal.
            reach = gaps * spread
            sd = jax.lax.rsqrt(1 + guide.gap_precision * reach**2)
            pull = guide.gap_precision * reach * (guide.gap_estimate - gaps)
            sites["gap_standard"] = sd * (sd * pull + parts["gap_noise"])
            log_jacobian.append(jnp.log(sd))
            gaps = jnp.exp(subject_log_gaps(sites["log_gaps"], spread, sites["gap_standard"]))
        above = heights(gaps, inputs.ranks)
        if variant.is_mixture:
            sites["weight_contrasts"] = parts["weight_contrasts"]
            above = mean_over_components(above, log_weights_from(parts["weight_contrasts"]))
        # The data fix the mean of the conditions, not the lowest, whatever the gaps are.
        sites["lowest"] = parts["level"] - mean_over_subjects(above, inputs).mean(1)[:, None, None]
        effects = sites["lowest"] + above

    def place(level: str, effect: RandomEffect, linear: Vec) -> Vec:
        standard = effect.standard_draw(linear, Vec(*parts[f"{level}_noise"]))
        sites[f"{level}_standard"] = jnp.stack(standard)
        log_jacobian.append(-0.5 * jnp.log(effect.standard_precision.determinant()))
        return effect.root @ standard

    def random_effect(level: str, message: Message) -> RandomEffect:
        return RandomEffect(
            message.precision, level_root(level, sites, inputs, message.linear.x.shape)
        )

    moved = mean_over_subjects(effects, inputs).ravel() - guide.effects
    item_linear = guide.to_items.linear + Vec(*(guide.item_response @ moved))
    place("item", random_effect("item", guide.to_items), item_linear)

    cell_linear = guide.to_cells.linear + Vec(*(guide.cell_response @ moved))
    to_cells = outward = Message(guide.to_cells.precision, cell_linear).given(Vec(*effects))
    if variant.effects == "free":
        deviations = random_effect("deviation", to_cells)
        outward = deviations.outward(to_cells.linear)
    to_subjects = outward.map(sum_conditions)
    subjects = place("subject", random_effect("subject", to_subjects), to_subjects.linear)
    if variant.effects == "free":
        place("deviation", deviations, to_cells.given(subjects).linear)
    return sites, sum(term.sum() for term in log_jacobian)
