"""Condition effects: free, or obeying one order on each measure, or one in each component."""

import jax
import jax.numpy as jnp
import numpyro
import numpyro.distributions as dist

from .inputs import Inputs, Variant


def condition_effects(variant: Variant, inputs: Inputs) -> jax.Array:
    """Shape (measure, 1, condition), or (measure, subject, condition) where subjects differ.

    A mixture has a leading axis of components, which share only their lowest effect.
    """
    priors = inputs.priors
    if variant.effects == "free":
        shape = (2, 1, variant.n_conditions)
        return numpyro.sample("free_effect", dist.Normal(0, priors["effect_sd"]).expand(shape))
    lowest = numpyro.sample(
        "lowest", dist.Normal(priors["lowest_mean"], priors["lowest_sd"]).expand((2, 1, 1))
    )
    log_gaps = _flat("log_gaps", variant.gap_shape)
    numpyro.factor(
        "gaps",
        log_gap_prior(log_gaps, priors["span_sd"], priors["gap_sd"], priors["fix_first_gap"]),
    )
    if variant.effects == "pooled":
        scale = numpyro.sample("gap_scale", dist.Gamma(*priors["deviation_scale"]).expand((2,)))
        shape = (2, variant.n_subjects, variant.n_conditions - 1)
        standard = numpyro.sample("gap_standard", dist.Normal().expand(shape))
        log_gaps = subject_log_gaps(log_gaps, gap_spread(scale, inputs), standard)
    return lowest + heights(jnp.exp(log_gaps), inputs.ranks)


def gap_spread(scale: jax.Array, inputs: Inputs) -> jax.Array:
    """0 where the design cannot tell subjects' gaps apart, which makes them shared."""
    return (scale * inputs.switches["deviation_scale"])[:, None, None]


def subject_log_gaps(log_gaps: jax.Array, spread: jax.Array, standard: jax.Array) -> jax.Array:
    """Pooled effects: a subject's gap is the group's, times a log-normal factor of mean 1.

    So every subject obeys the order, and where the group is tied, all its subjects are.
    """
    return log_gaps + spread * (standard - spread / 2)


def mixture_log_weights(variant: Variant, inputs: Inputs) -> jax.Array:
    """Shape (component, 1) for Eq. 12, or (component, subject) for Eq. A4."""
    contrasts = _flat("weight_contrasts", variant.contrast_shape)
    priors = inputs.priors
    numpyro.factor(
        "weights", _log_logit_prior(_logits(contrasts), priors["gap_sd"], priors["fix_first_gap"])
    )
    return log_weights_from(contrasts)


def log_weights_from(contrasts: jax.Array) -> jax.Array:
    """(component, group), from each later component's log odds against the first."""
    return jax.nn.log_softmax(_logits(contrasts)).T


def heights(gaps: jax.Array, ranks: jax.Array) -> jax.Array:
    """Each condition's distance above the lowest.

    Sadil et al., Eq. 9, with gap = span × share. As printed it sums every gap; we sum only those
    below each condition, as its text intends.

    Parameters
    ----------
    gaps : array, shape (..., measure, group, n_conditions - 1)
    ranks : int array, shape (..., measure, n_conditions)

    Returns
    -------
    array, shape (..., measure, group, n_conditions)
    """
    below = jnp.arange(gaps.shape[-1]) < ranks[..., None, :, None]
    return (gaps[..., None, :] * below).sum(axis=-1)


def log_gap_prior(
    log_gaps: jax.Array, span_sd: jax.Array, gap_sd: jax.Array, fix_first: jax.Array
) -> jax.Array:
    """The prior of Eqs. 10 and 11 as a density of the log gaps, up to a constant.

    The span, which is the sum of the gaps, is half-normal: a negative one would reverse the order.
    """
    span = jnp.exp(log_gaps).sum(axis=-1)
    shares = _log_logit_prior(log_gaps, gap_sd, fix_first)
    return jnp.log(span) - 0.5 * (span / span_sd) ** 2 + shares


def _log_logit_prior(shifted: jax.Array, sd: jax.Array, fix_first: jax.Array) -> jax.Array:
    """Normal logits, known only up to a constant.

    It is known if the first logit is fixed at 0, and integrates out to their mean if none is.
    """
    origin = jnp.where(fix_first, shifted[..., :1], shifted.mean(axis=-1, keepdims=True))
    return -0.5 * (((shifted - origin) / sd) ** 2).sum(axis=-1)


def _logits(contrasts: jax.Array) -> jax.Array:
    return jnp.pad(contrasts, ((0, 0), (1, 0)))


def _flat(name: str, shape: tuple[int, ...]) -> jax.Array:
    return numpyro.sample(name, dist.ImproperUniform(dist.constraints.real, shape, ()))
