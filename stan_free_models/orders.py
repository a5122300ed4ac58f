"""Which orders of the conditions an analysis allows, on each measure."""

from __future__ import annotations

import graphlib
import itertools
import re
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from .data import MAX_CONDITIONS
from .errors import OrderError
from .partial_order import closure, components, count_total_orders, total_orders

MAX_LISTED_PAIRS = 100_000
Chain = tuple[str, ...]


class OrderPair(NamedTuple):
    """The conditions from low to high, on each measure."""

    x_order: Chain
    y_order: Chain

    @property
    def monotonic(self) -> bool:
        return self.x_order == self.y_order


@dataclass(frozen=True, init=False)
class Orders:
    """Pins and constraints, chosen before looking at the results.

    Parameters
    ----------
    conditions
        Labels, usually `data.conditions`.
    lowest, highest
        A condition pinned to the bottom or the top of both measures.
    constraints, x_constraints, y_constraints
        Chains from low to high, for both measures or for one. A chain is text such as
        "A < B < C", or a sequence of labels.
    """

    conditions: Chain
    lowest: str | None
    highest: str | None
    constraints: tuple[Chain, ...]
    x_constraints: tuple[Chain, ...]
    y_constraints: tuple[Chain, ...]

    def __init__(
        self,
        conditions: Iterable[Any],
        lowest: Any = None,
        highest: Any = None,
        constraints: Iterable[str | Sequence[Any]] = (),
        x_constraints: Iterable[str | Sequence[Any]] = (),
        y_constraints: Iterable[str | Sequence[Any]] = (),
    ) -> None:
        labels = tuple(map(str, conditions))
        if not 2 <= len(set(labels)) == len(labels) <= MAX_CONDITIONS:
            raise OrderError(f"Orders need from 2 to {MAX_CONDITIONS} conditions, all different.")
        vars(self).update(
            conditions=labels,
            lowest=None if lowest is None else _known(lowest, labels),
            highest=None if highest is None else _known(highest, labels),
            constraints=_chains(constraints, labels),
            x_constraints=_chains(x_constraints, labels),
            y_constraints=_chains(y_constraints, labels),
        )
        if self.lowest is not None and self.lowest == self.highest:
            raise OrderError(
                f"{self.lowest} is pinned both lowest and highest. Remove one of the two pins."
            )
        for own in (self.x_constraints, self.y_constraints):
            _refuse_loops(self._links(own))

    @cached_property
    def below(self) -> np.ndarray:
        """`below[measure, i, j]`: the constraints put condition i lower than condition j."""
        return np.stack(
            [
                closure(self._matrix(self._links(own)))
                for own in (self.x_constraints, self.y_constraints)
            ]
        )

    @cached_property
    def below_if_monotonic(self) -> np.ndarray:
        """What a single order for both measures must obey."""
        return closure(self.below[0] | self.below[1])

    @cached_property
    def can_cross(self) -> np.ndarray:
        """`can_cross[i, j]`: i may be higher than j on x and also lower on y."""
        return ~self.below[0] & ~self.below[1].T & ~np.eye(len(self.conditions), dtype=bool)

    @cached_property
    def n_pairs(self) -> int:
        return count_total_orders(self.below[0]) * count_total_orders(self.below[1])

    @cached_property
    def n_monotonic(self) -> int:
        return count_total_orders(self.below_if_monotonic)

    @property
    def n_non_monotonic(self) -> int:
        return self.n_pairs - self.n_monotonic

    def pairs(self) -> list[OrderPair]:
        """Every allowed order pair."""
        if self.n_pairs > MAX_LISTED_PAIRS:
            raise OrderError(
                f"These constraints leave {count_text(self.n_pairs)} order pairs, too many to "
                f"list; the limit is {MAX_LISTED_PAIRS:,}. Pin more conditions, or leave some out."
            )
        x_orders, y_orders = (total_orders(below) for below in self.below)
        return [self.pair(*indices) for indices in itertools.product(x_orders, y_orders)]

    def pair(self, x_indices: Iterable[int], y_indices: Iterable[int]) -> OrderPair:
        """Labels for two lists of positions in `conditions`, each from low to high."""
        return OrderPair(
            tuple(self.conditions[index] for index in x_indices),
            tuple(self.conditions[index] for index in y_indices),
        )

    def linked_groups(self) -> list[list[int]]:
        """Positions of the conditions that the constraints, without the pins, join into groups."""
        chains = self.constraints + self.x_constraints + self.y_constraints
        links = self._matrix([link for chain in chains for link in itertools.pairwise(chain)])
        return [group for group in components(links) if len(group) > 1]

    def _matrix(self, links: list[tuple[str, str]]) -> np.ndarray:
        matrix = np.zeros((len(self.conditions),) * 2, dtype=bool)
        for low, high in links:
            matrix[self.conditions.index(low), self.conditions.index(high)] = True
        return matrix

    def _links(self, own: tuple[Chain, ...]) -> list[tuple[str, str]]:
        links = [link for chain in self.constraints + own for link in itertools.pairwise(chain)]
        if self.lowest is not None:
            links += [(self.lowest, other) for other in self.conditions if other != self.lowest]
        if self.highest is not None:
            links += [(other, self.highest) for other in self.conditions if other != self.highest]
        return links


def describe_order(order: Sequence[str], orders: Orders) -> str:
    """An order as text, without its pinned ends unless too little would be left."""
    free = [label for label in order if label not in (orders.lowest, orders.highest)]
    return " < ".join(free if len(free) > 1 else order)


def describe_pair(pair: OrderPair, orders: Orders, names: Sequence[str]) -> str:
    parts = zip(names, pair, strict=True)
    return "; ".join(f"{name}: {describe_order(order, orders)}" for name, order in parts)


def count_text(count: int) -> str:
    """A number of orders, which can be astronomical."""
    return f"{count:,}" if count < 10**9 else f"{count:.1e}"


def _known(label: Any, conditions: Chain) -> str:
    if str(label) not in conditions:
        raise OrderError(
            f"There is no condition {str(label)!r} to order. Choose from: {', '.join(conditions)}."
        )
    return str(label)


def _chains(chains: Iterable[str | Sequence[Any]], conditions: Chain) -> tuple[Chain, ...]:
    parsed = []
    for chain in [chains] if isinstance(chains, str) else chains:
        labels = re.split(r"\s*(?:<=|<|≤)\s*", chain.strip()) if isinstance(chain, str) else chain
        if not isinstance(labels, Sized) or len(labels) < 2:
            raise OrderError(
                f"The constraint {chain!r} does not compare two conditions. "
                f"Write it from low to high, as in '{conditions[0]} < {conditions[1]}'."
            )
        parsed.append(tuple(_known(label, conditions) for label in labels))
    return tuple(parsed)


def _refuse_loops(links: list[tuple[str, str]]) -> None:
    sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for low, high in links:
        sorter.add(high, low)
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        raise OrderError(
            f"No order satisfies these constraints: {' < '.join(error.args[1])} "
            "is a loop. Remove one of its links."
        ) from None
