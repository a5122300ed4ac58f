"""Exact branch and bound for the coupled fit, with the nodes of many problems solved together."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..errors import InputError
from .projection import Projection

MAX_NODES = 1_000_000
# Enough nodes to spread NumPy's overhead, and few enough for their matrices to stay in cache.
_BATCH_CELLS = 200_000
_ROUNDING = 1e-9
_TIE = 1e-7  # Of the range of the means.


def batch_size(k: int) -> int:
    return min(_BATCH_CELLS // k**2, 5_000)


@dataclass(frozen=True)
class Problems:
    """Fits that share their constraints. The axis of length 2 is the measure.

    Parameters
    ----------
    means : shape (problems, 2, k)
    covariance : shape (problems, 2, k, k)
        Of the means: the inverse of the weights.
    below : shape (2, k, k)
        The partial order, with all that it implies.
    measured : shape (2, k)
        A cell that was not measured takes no part, but needs some mean and variance.
    misfit
        `misfit(problem, measure, fitted)` replaces the weighted distance. It must have the same
        minimum under every partial order, and grow at least as fast away from it.
    """

    means: np.ndarray
    covariance: np.ndarray
    below: np.ndarray
    measured: np.ndarray
    misfit: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray] | None = None


class Solution(NamedTuple):
    """A row a problem. `constraints_fit` is the fit under the partial order alone."""

    fitted: np.ndarray
    fit: np.ndarray
    constraints_fit: np.ndarray

    @property
    def statistic(self) -> np.ndarray:
        excess = self.fit - self.constraints_fit
        return np.where(excess > _ROUNDING * (1 + self.fit), excess, 0.0)


def threshold(statistic: np.ndarray) -> np.ndarray:
    """Just under `statistic`. Counts often tie with it exactly, and rounding must not decide."""
    return statistic * (1 - _ROUNDING) - _ROUNDING


def solve(problems: Problems) -> Solution:
    search = _Search(problems)
    search.run()
    return Solution(search.fitted, search.best, search.root.bound)


def reaches(problems: Problems, statistic: float | np.ndarray) -> np.ndarray:
    """Whether each problem's statistic is at least this, which is quicker to tell than its size."""
    search = _Search(problems)
    search.best = search.root.bound + statistic
    search.run(any_will_do=True)
    return search.best > -np.inf


class _Nodes(NamedTuple):
    """A row a node. `links` are those added by branching; measure `stale` breaks the newest."""

    problem: np.ndarray
    bound: np.ndarray
    stale: np.ndarray
    links: np.ndarray
    fitted: np.ndarray
    ties: np.ndarray
    forces: np.ndarray
    cost: np.ndarray

    def take(self, rows: np.ndarray) -> _Nodes:
        return _Nodes(*(column.take(rows, axis=0) for column in self))


class _Search:
    def __init__(self, problems: Problems) -> None:
        self.problems = problems
        means, covariance, measured = problems.means, problems.covariance, problems.measured
        count, _, k = means.shape
        self.k = k
        self.order = (problems.below & measured[:, :, None] & measured[:, None, :]).reshape(2, -1)
        self.tolerance = _TIE * (np.ptp(means, axis=2) + 1e-6 * np.abs(means).max(axis=2))
        shared = measured.all(axis=0)
        self.first, self.second = np.nonzero(np.triu(np.outer(shared, shared), 1))
        variance = covariance.diagonal(axis1=2, axis2=3)
        self.gap_precision = (
            variance[..., self.first]
            + variance[..., self.second]
            - 2 * covariance[..., self.first, self.second]
        ) ** -0.5
        self.best, self.fitted = np.full(count, np.inf), means.copy()

        free = Projection.unconstrained(means)
        self.root = _Nodes(
            problem=np.arange(count),
            bound=np.zeros(count),
            stale=np.zeros(count, dtype=np.intp),
            links=np.zeros((count, k * k), dtype=bool),
            fitted=free.fitted,
            ties=free.ties,
            forces=free.forces,
            cost=np.zeros((count, 2)),
        )
        for measure in range(2):
            self.root.stale[:] = measure
            if self.order[measure].any():
                self._refit(self.root)

    def run(self, any_will_do: bool = False) -> None:
        """Depth first, and the more promising branch first."""
        stack = self._branch(self.root, any_will_do)
        visits = np.zeros(len(self.best), dtype=int)
        width = 1  # Go straight down at first: nothing can be pruned until there is a fit to beat.
        while stack:
            nodes = self._pop(stack, width)
            visits += np.bincount(nodes.problem, minlength=len(visits))
            if visits.max() > MAX_NODES:
                raise InputError(
                    f"These {self.k} conditions can be ordered in too many ways that fit about "
                    "equally well. Add constraints, or leave out some conditions."
                )
            self._refit(nodes)
            children = self._branch(nodes, any_will_do)
            stack += children
            if not children:
                width = batch_size(self.k)

    def _pop(self, stack: list[_Nodes], width: int) -> _Nodes:
        parts, size = [], 0
        while stack and size < width:
            nodes = stack.pop()
            alive = np.flatnonzero(nodes.bound < self.best[nodes.problem])
            room = batch_size(self.k) if width > 1 else len(alive)
            if len(alive) > room:
                stack.append(nodes.take(alive[room:]))
            parts.append(nodes.take(alive[:room]))
            size += len(parts[-1].problem)
        return _Nodes(*map(np.concatenate, zip(*parts, strict=True)))

    def _refit(self, nodes: _Nodes) -> None:
        here, source = (np.arange(len(nodes.stale)), nodes.stale), (nodes.problem, nodes.stale)
        answer = Projection(
            nodes.fitted[here], nodes.ties[here], nodes.forces[here], nodes.cost[here]
        )
        answer.enforce(
            nodes.links | self.order[nodes.stale],
            self.problems.means[source],
            self.problems.covariance[source],
            self.tolerance[source],
        )
        nodes.fitted[here], nodes.ties[here] = answer.fitted, answer.ties
        nodes.forces[here] = answer.forces
        misfit = self.problems.misfit
        nodes.cost[here] = misfit(*source, answer.fitted) if misfit else answer.distance
        nodes.bound[:] = nodes.cost.sum(axis=1)

    def _branch(self, nodes: _Nodes, any_will_do: bool) -> list[_Nodes]:
        """Record the nodes that are monotonic, and split the rest on their most discordant pair."""
        alive = np.flatnonzero(nodes.bound < self.best[nodes.problem])
        problem, fitted = nodes.problem[alive], nodes.fitted[alive]
        gaps = fitted.take(self.first, axis=2) - fitted.take(self.second, axis=2)
        gaps *= np.abs(gaps) > self.tolerance[problem, :, None]
        gaps *= self.gap_precision[problem]
        agreement = gaps[:, 0] * gaps[:, 1]
        pair = agreement.argmin(axis=1)
        crossed = agreement[np.arange(len(pair)), pair] < 0
        self._record(nodes, alive[~crossed], any_will_do)

        rows, pair = alive[crossed], pair[crossed]
        gaps = gaps[np.flatnonzero(crossed), :, pair]
        cheaper = np.abs(gaps).argmin(axis=1)
        children = []
        for measure in (1 - cheaper, cheaper):
            # Whichever way the pair is ordered, one measure must close its gap, and closing a gap
            # of z standard errors costs at least z². Many children are pruned unsolved.
            gap = gaps[np.arange(len(rows)), measure]
            bound = nodes.bound[rows] + gap**2
            kept = np.flatnonzero(bound < self.best[nodes.problem[rows]])
            if len(kept):
                child = nodes.take(rows[kept])._replace(bound=bound[kept], stale=measure[kept])
                first, second = self.first[pair[kept]], self.second[pair[kept]]
                link = np.where(gap[kept] > 0, first * self.k + second, second * self.k + first)
                child.links[np.arange(len(kept)), link] = True
                children.append(child)
        return children

    def _record(self, nodes: _Nodes, rows: np.ndarray, any_will_do: bool) -> None:
        rows = rows[np.argsort(nodes.bound[rows], kind="stable")]
        problem, first = np.unique(nodes.problem[rows], return_index=True)
        self.best[problem] = -np.inf if any_will_do else nodes.bound[rows[first]]
        self.fitted[problem] = nodes.fitted[rows[first]]
