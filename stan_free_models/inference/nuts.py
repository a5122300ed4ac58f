"""One NUTS fit: warm-up, then draws until it has converged or reached the cap."""

import math
from collections.abc import Generator
from typing import Any

import jax
import numpy as np

from ..posterior import DIMENSIONS, Posterior
from ..results import Diagnostics
from ..sampling import Sampling
from .adaptation import chains_to_follow, tuned_metric, tuned_step_size
from .diagnostics import r_hat_and_ess
from .kernel import MAX_DRAWS, MAX_TREE_DEPTH, Draws, Metric, Request
from .target import Target

# Draws a chain, and whether the metric is tuned after them. The step size always is.
_WARM_UP = [(3, 0), (5, 0), (7, 0), (25, 1), (5, 0), (35, 1), (8, 0), (12, 0)]
# The approximation knows nothing of a mixture's weights, so those take longer to learn.
_MIXTURE_WARM_UP = [*_WARM_UP[:-2], (10, 0), (50, 1), (10, 0), (20, 0)]
# Divergences start the fit again at the next, more careful, acceptance rate.
_ACCEPTANCE_RATES = (0.77, 0.93, 0.98)
_MAX_DIVERGENT_SHARE = 0.005
# In a well-whitened posterior a longer path only mirrors the last draw, at twice the cost.
_FIRST_PATH = 2.1
_MIXTURE_PATH = 5.0
_SLOW_MIXING = 0.15  # Effective draws a draw, below which longer paths are allowed.
_STATS = ("diverging", "energy", "n_steps")

Steps = Generator[list[Request], list[Draws], Any]


class Run:
    """Asks for draws and receives them, so that the caller can run many fits side by side.

    What a run asks depends only on its seed and on what it has received, never on timing.
    """

    def __init__(self, target: Target, sampling: Sampling, rng: np.random.Generator) -> None:
        self.target, self._sampling, self._rng = target, sampling, rng
        self._inputs, self._guide = jax.device_put((target.inputs, target.guide))
        starts = target.overall_starts
        local = target.local_scale * rng.standard_normal((sampling.chains, len(target.local_scale)))
        self._positions = np.hstack([starts[: sampling.chains], local])
        self._metric = Metric(np.linalg.cholesky(np.cov(starts.T)), target.local_scale)
        self._mixture = target.variant.is_mixture
        self._stages = _MIXTURE_WARM_UP if self._mixture else _WARM_UP
        self._warm_up_draws = sum(draws for draws, _ in self._stages)
        self._step_size, self._path = 0.3, _MIXTURE_PATH if self._mixture else _FIRST_PATH
        self._kept: list[dict[str, np.ndarray]] = []
        self.diagnostics: Diagnostics | None = None
        # Transitions a chain, for progress. Most fits need about twice the least allowed.
        self.done = 0
        self.expected = self._warm_up_draws + min(2 * sampling.min_draws, sampling.max_draws)
        self._steps = self._sample()
        self.requests = next(self._steps)

    def receive(self, draws: list[Draws]) -> None:
        """Take the answers to `requests`. A finished run has no more."""
        try:
            self.requests = self._steps.send(draws)
        except StopIteration:
            self.requests, self.expected = [], self.done

    @property
    def n_draws(self) -> int:
        return sum(chunk["energy"].shape[1] for chunk in self._kept)

    def posterior(self) -> Posterior:
        names = self._kept[0].keys() & DIMENSIONS.keys()
        return Posterior.from_model_scale(self.target.design, {n: self.site(n) for n in names})

    def sample_stats(self) -> dict[str, np.ndarray]:
        return {name: self.site(name) for name in _STATS}

    def latent(self, name: str, most: int) -> np.ndarray:
        """At most `most` evenly spaced draws of a site, shape (chain, draw, ...)."""
        per_chain = min(self.n_draws, most // self._sampling.chains)
        wanted = np.zeros(self.n_draws, dtype=bool)
        wanted[np.linspace(0, self.n_draws - 1, per_chain).round().astype(int)] = True
        ends = np.cumsum([chunk[name].shape[1] for chunk in self._kept])
        chunks = zip(self._kept, np.split(wanted, ends[:-1]), strict=True)
        return np.concatenate([chunk[name][:, taken] for chunk, taken in chunks], axis=1)

    def site(self, name: str) -> np.ndarray:
        return np.concatenate([chunk[name] for chunk in self._kept], axis=1)

    def _sample(self) -> Steps:
        for acceptance in _ACCEPTANCE_RATES:
            self._kept = []
            yield from self._warm_up(acceptance)
            goal = min(max(self._sampling.min_draws, 10), self._sampling.max_draws)
            while True:
                yield from self._draw_until(goal)
                found = self.diagnostics = self._diagnose()
                if found.converged:
                    return
                if self._diverges(found.divergences) and acceptance != _ACCEPTANCE_RATES[-1]:
                    self.expected = self.done + self._warm_up_draws + goal
                    break
                if goal == self._sampling.max_draws:
                    return
                if found.ess < _SLOW_MIXING * found.draws:
                    self._path *= 4
                shortfall = np.clip(self._sampling.min_ess / found.ess, 1.2, 2)
                goal = min(math.ceil(goal * shortfall), self._sampling.max_draws)

    def _warm_up(self, acceptance: float) -> Steps:
        for size, tune_metric in self._stages:
            draws = yield from self._advance(size)
            if tune_metric:
                positions = draws.position
                if self._mixture:  # The distance between modes says nothing of their shape.
                    positions = positions - positions.mean(axis=1, keepdims=True)
                    self._positions = self._positions[chains_to_follow(draws.energy)]
                flat = (rows.reshape(-1, rows.shape[-1]) for rows in (positions, draws.gradient))
                self._metric = tuned_metric(self._metric, *flat)
            self._step_size = tuned_step_size(self._step_size, draws.acceptance.mean(), acceptance)

    def _draw_until(self, goal: int) -> Steps:
        self.expected = max(self.expected, self.done + goal - self.n_draws)
        while self.n_draws < goal:
            draws = yield from self._advance(min(MAX_DRAWS, goal - self.n_draws))
            stats = {name: getattr(draws, name) for name in _STATS}
            self._kept.append(draws.sites | stats | {"controls": self._controls(draws)})

    def _controls(self, draws: Draws) -> np.ndarray:
        """Any coordinate times the energy's slope along it has mean 1, by integration by parts."""
        first = len(self._metric.dense)
        terms = draws.position[..., first:] * draws.gradient[..., first:] / self._metric.diagonal
        return (terms - 1) @ self.target.local_groups

    def _advance(self, n_draws: int) -> Steps:
        max_depth = min(math.ceil(math.log2(self._path / self._step_size + 1)), MAX_TREE_DEPTH)
        seeds = self._rng.integers(2**31, size=len(self._positions)).tolist()
        chains = yield [
            Request(
                self._inputs,
                self._guide,
                self._metric,
                position,
                self._step_size,
                max_depth,
                n_draws,
                seed,
            )
            for position, seed in zip(self._positions, seeds, strict=True)
        ]
        draws = jax.tree.map(lambda *rows: np.stack(rows), *chains)
        self._positions = draws.position[:, -1]
        self.done += n_draws
        return draws

    def _diverges(self, divergences: int) -> bool:
        return divergences > _MAX_DIVERGENT_SHARE * self.n_draws * self._sampling.chains

    def _diagnose(self) -> Diagnostics:
        scalars = list(self.posterior().scalars().values())
        if self._mixture:
            scalars += list(np.moveaxis(self.site("component_weight"), -1, 0))
        r_hats, sizes = r_hat_and_ess(scalars)
        r_hat, ess = np.nan_to_num(r_hats.max(), nan=np.inf), np.nan_to_num(sizes.min(), nan=1)
        divergences = int(self.site("diverging").sum())
        return Diagnostics(
            converged=bool(
                r_hat <= self._sampling.max_r_hat
                and ess >= self._sampling.min_ess
                and not self._diverges(divergences)
            ),
            r_hat=float(r_hat),
            ess=float(ess),
            effect_ess=float(
                np.nan_to_num(sizes[: 2 * self.target.variant.n_conditions].min(), nan=1)
            ),
            divergences=divergences,
            draws=self.n_draws * self._sampling.chains,
        )
