"""Data, priors and orders as arguments of the model, so that changing them compiles nothing."""

from dataclasses import asdict
from typing import Any, Literal, NamedTuple

import jax
import numpy as np

from ..algebra import Array
from ..data import Kind
from ..design import Design
from ..families.trial import Outcomes
from ..orders import OrderPair
from ..priors import Priors

Effects = Literal["free", "shared", "subject", "pooled"]
BLOCK = 4


class Variant(NamedTuple):
    """All that a compiled model depends on. Sizes are padded; padded trials weigh 0."""

    effects: Effects
    kinds: tuple[Kind, Kind]
    n_blocks: int
    n_subjects: int
    n_conditions: int
    n_items: int
    n_components: int = 1

    @classmethod
    def of(cls, design: Design, effects: Effects, n_components: int = 1) -> "Variant":
        return cls(
            effects,
            design.kinds,
            n_blocks=_round_up(max(int(_blocks_per_cell(design).sum()), 256), sizes_per_doubling=4),
            n_subjects=_round_up(max(design.shape[0], 16), sizes_per_doubling=2),
            n_conditions=design.shape[1],
            n_items=_round_up(max(design.n_items, 32), sizes_per_doubling=2),
            n_components=n_components,
        )

    @property
    def is_mixture(self) -> bool:
        return self.n_components > 1

    @property
    def gap_shape(self) -> tuple[int, ...]:
        """Of the gaps that have the priors of Eqs. 10 and 11."""
        components = (self.n_components,) * self.is_mixture
        return (*components, 2, self._n_groups, self.n_conditions - 1)

    @property
    def contrast_shape(self) -> tuple[int, int]:
        """Of a mixture's free logits."""
        return self._n_groups, self.n_components - 1

    @property
    def _n_groups(self) -> int:
        return self.n_subjects if self.effects == "subject" else 1


class Inputs(NamedTuple):
    """Trials stand in blocks from one cell, so that a cell is looked up once for all of them.

    `cell` has shape (block,), and `item`, `weight` and `outcomes` have shape (BLOCK, block).
    """

    cell: Array
    item: Array
    weight: Array
    outcomes: Outcomes
    subject_share: Array  # 1 / n for each real subject, 0 for padding.
    switches: dict[str, Array]  # 1 where a scale or correlation is estimated, 0 where left out.
    priors: dict[str, Array]
    ranks: Array  # ([component,] measure, condition): each one's position, 0 being lowest.


def model_inputs(design: Design, variant: Variant, priors: Priors) -> Inputs:
    blocks = _blocks_per_cell(design)
    within_cell = np.arange(len(design.cell)) - np.searchsorted(design.cell, design.cell)
    block = (blocks.cumsum() - blocks)[design.cell] + within_cell // BLOCK

    def in_blocks(rows: np.ndarray) -> np.ndarray:
        blocked = np.zeros((BLOCK, variant.n_blocks), rows.dtype)
        blocked[within_cell % BLOCK, block] = rows
        return blocked

    switches: dict[str, Any] = {"trial_correlation": design.trial_correlated}
    for level, varies in design.varies.items():
        switches |= {f"{level}_scale": varies, f"{level}_correlation": design.correlated[level]}
    return Inputs(
        cell=pad(np.repeat(np.arange(len(blocks)), blocks), variant.n_blocks),
        item=in_blocks(design.item),
        weight=in_blocks(design.count),
        outcomes=jax.tree.map(in_blocks, design.outcomes),
        subject_share=pad(np.full(design.shape[0], 1 / design.shape[0]), variant.n_subjects),
        switches={name: np.asarray(value, dtype=float) for name, value in switches.items()},
        priors={name: np.asarray(value, dtype=float) for name, value in asdict(priors).items()},
        ranks=np.tile(np.arange(design.shape[1]), (2, 1)),
    )


def ranks_of(pair: OrderPair, conditions: tuple[str, ...]) -> np.ndarray:
    return np.array([[order.index(condition) for condition in conditions] for order in pair])


def pad(values: np.ndarray, size: int, axis: int = 0) -> np.ndarray:
    widths = [(0, 0)] * values.ndim
    widths[axis] = (0, size - values.shape[axis])
    return np.pad(values, widths)


def _blocks_per_cell(design: Design) -> np.ndarray:
    return -(-np.bincount(design.cell) // BLOCK)


def _round_up(size: int, sizes_per_doubling: int) -> int:
    step = max(1, (1 << size.bit_length() - 1) // sizes_per_doubling)
    return -(-size // step) * step
