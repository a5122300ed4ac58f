"""The hierarchical bivariate model of Sadil, Cowell & Huber (2019), in NumPyro."""

from collections.abc import Mapping
from functools import reduce

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist

from ..algebra import Mat, Vec
from ..families.jax_kernel import trial_log_p
from ..families.trial import log_likelihood
from .condition_effects import condition_effects, mixture_log_weights
from .inputs import BLOCK, Inputs, Variant


def state_trace_model(variant: Variant, inputs: Inputs) -> None:
    """Eqs. 5 to 7, 12 and A4. The unconstrained variant adds subject-by-condition deviations."""
    effects = expected = condition_effects(variant, inputs)
    if variant.is_mixture:
        log_weights = mixture_log_weights(variant, inputs)
        expected = mean_over_components(effects, log_weights)
        _record_components(variant, inputs, effects, log_weights)
        effects = effects.swapaxes(0, 1)
    numpyro.deterministic("condition_effect", mean_over_subjects(expected, inputs).T)
    cells = Vec(*effects) + _random_effects("subject", (variant.n_subjects, 1), inputs)
    if variant.effects == "free":
        cells += _random_effects("deviation", cells.x.shape, inputs)
    items = _random_effects("item", (variant.n_items,), inputs)
    numpyro.deterministic("cell_effect", jnp.stack(cells))
    numpyro.deterministic("item_effect", jnp.stack(items))

    noise = Vec(1.0, 1.0)
    if "continuous" in variant.kinds:
        noise = Vec(*_scale("noise", inputs) ** np.equal(variant.kinds, "continuous"))
    rho = (
        _correlation("trial", inputs, (variant.n_conditions,))
        * inputs.switches["trial_correlation"]
    )

    def by_block(values: jax.Array) -> jax.Array:
        by_cell = jnp.broadcast_to(values, (variant.n_subjects, variant.n_conditions))
        blocks = _look_up(by_cell.ravel(), inputs.cell)
        # Broadcasting would make the gradient a reduction, which XLA does not vectorise.
        return jnp.matmul(jnp.ones((BLOCK, 1)), blocks[None], precision="highest")

    by_item, rho_by_block = items.map(lambda values: _look_up(values, inputs.item)), by_block(rho)

    def log_p_given(cells: Vec) -> jax.Array:
        mean = cells.map(by_block) + by_item
        return log_likelihood(
            variant.kinds, inputs.outcomes, mean, noise, rho_by_block, trial_log_p
        )

    if variant.is_mixture:
        terms = [
            log_p_given(Vec(x, y)) + by_block(log_weight[:, None])
            for x, y, log_weight in zip(*cells, log_weights, strict=True)
        ]
        log_p = reduce(jnp.logaddexp, terms)
    else:
        log_p = log_p_given(cells)
    numpyro.factor("outcomes", jnp.vdot(inputs.weight, log_p))


def mean_over_subjects(values: jax.Array, inputs: Inputs) -> jax.Array:
    """From shape (..., group, n) to (..., n), where the group is everyone or one subject."""
    if values.shape[-2] == 1:
        return values[..., 0, :]
    return (values * inputs.subject_share[:, None]).sum(axis=-2)


def mean_over_components(effects: jax.Array, log_weights: jax.Array) -> jax.Array:
    return (effects * jnp.exp(log_weights)[:, None, :, None]).sum(axis=0)


def _record_components(
    variant: Variant, inputs: Inputs, effects: jax.Array, log_weights: jax.Array
) -> None:
    shape = (variant.n_components, variant.n_subjects)
    numpyro.deterministic("log_weight", jnp.broadcast_to(log_weights, shape))
    numpyro.deterministic("component_weight", mean_over_subjects(jnp.exp(log_weights).T, inputs))
    numpyro.deterministic("component_effect", mean_over_subjects(effects, inputs).swapaxes(1, 2))


def level_root(
    level: str, sites: Mapping[str, jax.Array], inputs: Inputs, shape: tuple[int, ...]
) -> Mat:
    scale, correlation = (
        sites[name] * inputs.switches[name] for name in (f"{level}_scale", f"{level}_correlation")
    )
    xx, _, yx, yy = Mat.root(Vec(*scale), correlation)
    # Spread out once, so that the gradient needs one sum an entry rather than one a use.
    return Mat(
        jnp.broadcast_to(xx, shape), 0.0, jnp.broadcast_to(yx, shape), jnp.broadcast_to(yy, shape)
    )


def _random_effects(level: str, shape: tuple[int, ...], inputs: Inputs) -> Vec:
    sites = {
        f"{level}_scale": _scale(level, inputs),
        f"{level}_correlation": _correlation(level, inputs, ()),
    }
    standard = numpyro.sample(f"{level}_standard", dist.Normal().expand((2, *shape)))
    return level_root(level, sites, inputs, shape) @ Vec(*standard)


def _look_up(values: jax.Array, index: jax.Array) -> jax.Array:
    return values.at[index].get(mode="promise_in_bounds", wrap_negative_indices=False)


def _scale(level: str, inputs: Inputs) -> jax.Array:
    name = f"{level}_scale"
    return numpyro.sample(name, dist.Gamma(*inputs.priors[name]).expand((2,)))


def _correlation(level: str, inputs: Inputs, shape: tuple[int, ...]) -> jax.Array:
    """In two dimensions LKJ(c) is Beta(c, c), stretched to run from -1 to 1."""
    concentration = inputs.priors[f"{level}_lkj"]
    stretch = dist.transforms.AffineTransform(-1, 2, domain=dist.constraints.unit_interval)
    prior = dist.TransformedDistribution(dist.Beta(concentration, concentration), stretch)
    return numpyro.sample(f"{level}_correlation", prior.expand(shape))
