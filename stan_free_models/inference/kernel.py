"""The one compiled function of a fit: some NUTS draws of one chain."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from numpyro.infer.hmc_util import IntegratorState, build_tree, velocity_verlet

from ..algebra import Array
from ..models.inputs import Inputs, Variant
from ..posterior import DIMENSIONS
from .coordinates import Guide, model_values, potential_energy

MAX_DRAWS = 50
MAX_TREE_DEPTH = 9
LATENT_SITES = ("cell_effect", "item_effect", "log_weight", "component_weight", "component_effect")


class Metric(NamedTuple):
    """A root of the inverse mass matrix: dense for the overall coordinates, else diagonal."""

    dense: Array
    diagonal: Array

    def times(self, vector: Array, transposed: bool = False) -> jax.Array:
        size = len(self.dense)
        dense = self.dense.T if transposed else self.dense
        return jnp.concatenate([(dense * vector[:size]).sum(axis=1), self.diagonal * vector[size:]])


class Request(NamedTuple):
    inputs: Inputs
    guide: Guide
    metric: Metric
    position: Array
    step_size: Array
    max_depth: Array
    n_draws: Array
    seed: Array


class Draws(NamedTuple):
    """MAX_DRAWS rows, of which the first `n_draws` are filled."""

    position: Array
    gradient: Array  # In the metric's units.
    sites: dict[str, Array]
    acceptance: Array
    n_steps: Array
    diverging: Array
    energy: Array


def advance(variant: Variant, request: Request) -> Draws:
    model = (variant, request.inputs, request.guide)

    def locate(offset: jax.Array) -> jax.Array:
        return request.position + request.metric.times(offset)

    def kinetic_energy(_: Array, momentum: jax.Array) -> jax.Array:
        return 0.5 * (momentum**2).sum()

    _, leapfrog = velocity_verlet(lambda at: potential_energy(*model, locate(at)), kinetic_energy)
    zeros = jnp.zeros_like(request.position)

    def transition(index: Array, state: IntegratorState) -> tuple[IntegratorState, Draws]:
        key = jax.random.fold_in(jax.random.key(request.seed), index + 1)
        momentum_key, tree_key = jax.random.split(key)
        tree = build_tree(
            leapfrog,
            kinetic_energy,
            state._replace(r=jax.random.normal(momentum_key, zeros.shape)),
            zeros + 1,
            jnp.where(index < 0, 0, request.step_size),
            tree_key,
            max_tree_depth=(jnp.where(index < 0, 1, request.max_depth), MAX_TREE_DEPTH),
        )
        position = locate(tree.z_proposal)
        values = model_values(*model, position)
        draw = Draws(
            position,
            tree.z_proposal_grad,
            {name: values[name] for name in (*DIMENSIONS, *LATENT_SITES) if name in values},
            tree.sum_accept_probs / tree.num_proposals,
            tree.num_proposals,
            tree.diverging,
            tree.z_proposal_energy,
        )
        return IntegratorState(tree.z_proposal, zeros, tree.z_proposal_pe, draw.gradient), draw

    transition = jax.jit(transition)  # So that asking for its shapes does not trace it again.

    def record(index: Array, carry: tuple[IntegratorState, Draws]) -> tuple[IntegratorState, Draws]:
        state, draw = transition(index, carry[0])
        row = jnp.maximum(index, 0)
        return state, jax.tree.map(lambda rows, value: rows.at[row].set(value), carry[1], draw)

    # Transition -1 takes one step of length 0 from a huge energy, so it is accepted and fills in
    # the true energy and gradient. Computing them apart would compile the model twice.
    start, first = (
        IntegratorState(zeros, zeros, jnp.asarray(1e30, zeros.dtype), zeros),
        jnp.int32(-1),
    )
    shapes = jax.eval_shape(transition, first, start)[1]
    rows = jax.tree.map(lambda leaf: jnp.zeros((MAX_DRAWS, *leaf.shape), leaf.dtype), shapes)
    return jax.lax.fori_loop(first, request.n_draws, record, (start, rows))[1]
