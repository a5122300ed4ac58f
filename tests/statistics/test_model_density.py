"""The NumPyro model and the sampler's coordinates, against the paper's equations."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from numpyro.infer.util import log_density
from scipy import stats
from scipy.special import softmax

import stan_free_models as sfm
from stan_free_models.inference.approximation import approximate
from stan_free_models.inference.coordinates import model_values, to_sites
from stan_free_models.inference.target import make_target
from stan_free_models.models.condition_effects import heights, log_gap_prior
from stan_free_models.models.state_trace import state_trace_model


def test_equal_gaps_space_conditions_evenly():
    assert_allclose(heights(jnp.ones((1, 1, 3)), jnp.array([[0, 2, 3, 1]])), [[[0, 2, 3, 1]]])


@pytest.mark.parametrize("fix_first", [True, False])
def test_gap_prior_is_a_half_normal_span_shared_by_normal_logits(fix_first):
    """Weighting draws made the paper's way by q / prior must turn them into draws from q."""
    rng, size = np.random.default_rng(0), 400_000
    logits = rng.normal(0, 1.5, (size, 3)) * [not fix_first, 1, 1]
    log_gaps = np.log(np.abs(rng.normal(0, 0.5, (size, 1))) * softmax(logits, axis=1))
    q = stats.norm([-2.5, -1.5, -3], 0.5)
    weights = softmax(
        q.logpdf(log_gaps).sum(axis=1) - np.array(log_gap_prior(log_gaps, 0.5, 1.5, fix_first))
    )
    assert_allclose(weights @ log_gaps, q.mean(), atol=0.015)
    assert_allclose(weights @ (log_gaps - q.mean()) ** 2, q.var(), atol=0.015)


PAIRS = [sfm.OrderPair(tuple("ABCD"), tuple(y)) for y in ("CADB", "ABCD", "ACBD")]


def target_and_positions(effects, n_pairs=1):
    rng = np.random.default_rng(1)
    model = sfm.Model(
        sfm.simulate(subjects=3, items=10), priors=sfm.Priors(item_scale=(3, 5), trial_lkj=4)
    )
    pairs = [] if effects == "free" else PAIRS[:n_pairs]
    target = make_target(approximate(model.design, model.priors, rng), effects, pairs, rng)
    local = rng.standard_normal((2, len(target.local_scale)))
    return target, np.hstack([target.overall_starts[:2], local])


@pytest.mark.parametrize("variant", [("free",), ("subject",), ("pooled",), ("shared", 3)])
def test_the_coordinates_jacobian_is_exact(variant):
    target, positions = target_and_positions(*variant)

    def mapped(position):
        sites, log_jacobian = to_sites(target.variant, target.inputs, target.guide, position)
        return jnp.concatenate([site.ravel() for site in sites.values()]), log_jacobian

    jacobian = jax.jit(jax.jacfwd(mapped, has_aux=True))
    offsets = [
        np.linalg.slogdet(np.float64(matrix))[1] - ours for matrix, ours in map(jacobian, positions)
    ]
    assert_allclose(offsets[0], offsets[1], atol=1e-3)


def test_the_unconstrained_density_matches_scipy():
    target, positions = target_and_positions("free")
    design = target.design

    @jax.jit
    def ours(position):
        sites, _ = to_sites(target.variant, target.inputs, target.guide, position)
        return sites, log_density(state_trace_model, (target.variant, target.inputs), {}, sites)[0]

    sites, found = jax.tree.map(np.float64, ours(positions[0]))
    expected = stats.norm.logpdf(sites["free_effect"]).sum()
    expected += stats.beta(4, 4, -1, 2).logpdf(sites["trial_correlation"]).sum()
    mean = sites["free_effect"][:, 0, design.condition]
    for level, group, (shape, rate) in [
        ("subject", design.subject, (2, 4)),
        ("deviation", design.cell, (2, 4)),
        ("item", design.item, (3, 5)),
    ]:
        scale, rho, standard = (
            sites[f"{level}_{part}"] for part in ("scale", "correlation", "standard")
        )
        expected += stats.gamma(shape, scale=1 / rate).logpdf(scale).sum()
        expected += stats.beta(1.5, 1.5, -1, 2).logpdf(rho) + stats.norm.logpdf(standard).sum()
        root = np.linalg.cholesky(np.outer(scale, scale) * [[1, rho], [rho, 1]])
        mean = mean + (root @ standard.reshape(2, -1))[:, group]
    for sign, centre, rho in zip(
        2 * design.values.T - 1, mean.T, sites["trial_correlation"][design.condition], strict=True
    ):
        r = rho * sign.prod()
        expected += stats.multivariate_normal(cov=[[1, r], [r, 1]]).logcdf(sign * centre)
    assert_allclose(found, expected, atol=5e-3)


def traced(target, position):
    values = jax.jit(partial(model_values, target.variant))(target.inputs, target.guide, position)
    return jax.tree.map(np.float64, values)


def test_pooled_subjects_obey_the_order_with_log_normal_gaps_of_the_groups_mean():
    target, positions = target_and_positions("pooled")
    values = traced(target, positions[0])
    for measure, order in enumerate(PAIRS[0]):
        gaps = np.diff(values["cell_effect"][measure][:, ["ABCD".index(c) for c in order]])
        spread = values["gap_scale"][measure]
        factor = stats.lognorm(spread, scale=1 / stats.lognorm(spread).mean())
        own = factor.ppf(stats.norm.cdf(values["gap_standard"][measure]))
        assert_allclose(gaps, np.exp(values["log_gaps"][measure]) * own, atol=1e-5)


def test_a_mixture_for_each_subject_matches_equation_a4():
    target, positions = target_and_positions("subject", 3)
    design, variant = target.design, target.variant

    @jax.jit
    def ours(position):
        sites, _ = to_sites(variant, target.inputs, target.guide, position)
        trace = log_density(state_trace_model, (variant, target.inputs), {}, sites)[1]
        values = {name: site["value"] for name, site in trace.items()}
        return values, trace["outcomes"]["fn"].log_factor

    values, found = jax.tree.map(np.float64, ours(positions[0]))
    weights = softmax(np.pad(values["weight_contrasts"], ((0, 0), (1, 0))), axis=1)
    steps = np.pad(np.exp(values["log_gaps"]).cumsum(axis=-1), [(0, 0)] * 3 + [(1, 0)])
    scale, rho = values["subject_scale"], values["subject_correlation"]
    root = np.linalg.cholesky(np.outer(scale, scale) * [[1, rho], [rho, 1]])
    levels = values["lowest"][:, 0] + root @ values["subject_standard"][..., 0]
    expected = 0
    for row, sign in enumerate(2 * design.values.T - 1):
        subject, condition = design.subject[row], design.condition[row]
        r = values["trial_correlation"][condition] * sign.prod()
        means = [
            [steps[j, m, subject, order.index("ABCD"[condition])] for m, order in enumerate(pair)]
            for j, pair in enumerate(PAIRS)
        ]
        means = means + levels[:, subject] + values["item_effect"][:, design.item[row]]
        chances = stats.multivariate_normal(cov=[[1, r], [r, 1]]).cdf(sign * means)
        expected += np.log(weights[subject] @ chances)
    assert_allclose(found, expected, atol=5e-3)
