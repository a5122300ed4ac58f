"""A lineup: the data of every panel, how to plot them, and where the targets hide."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..checks import check_count, check_seed
from ..errors import InputError

PANEL = ".sample"  # As nullabor names it.
PLOTS = ("scatter", "box", "histogram", "qq", "residual", "trace")
ONE_COLUMN_PLOTS = ("histogram", "qq")
MAX_SHOWN_PANELS = 100
MAX_GROUPS = 50
# Over all panels. A box plot or histogram draws a summary, and the others draw every row.
MAX_POINTS, MAX_SUMMARISED = 400_000, 4_000_000
_AXES = {
    "box": "A box of {y} for each {x}.",
    "histogram": "Histograms of {y}.",
    "qq": "{y} (up) against normal quantiles (across).",
    # Where conditions lie close, the data are often the smoothest panel, which is no evidence.
    "trace": "{y} (up) against {x} (across). Look for the line that turns furthest left or down.",
}


@dataclass(frozen=True, eq=False, repr=False)
class Lineup:
    """Panels of null data, with targets among them. Its `repr` does not say where.

    Parameters
    ----------
    data
        A row a point, in nullabor's layout: `.sample` is the panel, from 1. Rows are sorted and
        other columns dropped, so that their order and labels cannot mark a target.
    plot
        One of `PLOTS`.
    x, y, colour
        Columns of `data`. A histogram or Q-Q plot has only `y`.
    targets, target_names
        Panels from 1, and what each holds. A Rorschach lineup has none.
    null
        How the null panels were made, in words that may be shown before the reveal.
    """

    data: pd.DataFrame
    plot: str
    x: str | None
    y: str
    colour: str | None = None
    targets: tuple[int, ...] = ()
    target_names: tuple[str, ...] = ()
    null: str = ""
    notes: tuple[str, ...] = ()
    panels: int = field(init=False)

    def __post_init__(self) -> None:
        check_plot(self.plot)
        columns = list(dict.fromkeys(name for name in (self.x, self.y, self.colour) if name))
        data = self.data[[*columns, PANEL]]
        panels = _count_panels(data[PANEL])
        check_size(self.plot, len(data) // panels, panels)
        targets = check_targets(self.targets, panels)
        data = data.astype({PANEL: int}).sort_values([PANEL, *columns], ignore_index=True)
        names = self.target_names or ("the real data" if len(targets) == 1 else "a target",)
        vars(self).update(
            data=data, panels=panels, targets=targets, target_names=(names * panels)[: len(targets)]
        )

    def __repr__(self) -> str:
        return f"<Lineup: {self.panels} {self.plot} plots of {self.points:,} points>"

    @property
    def points(self) -> int:
        """In each panel."""
        return len(self.data) // self.panels

    def values(self, column: str) -> np.ndarray:
        """A row a panel. Labels come as their positions in `labels(column)`."""
        cells = self.data[column]
        is_labelled = isinstance(cells.dtype, pd.CategoricalDtype)
        return (cells.cat.codes if is_labelled else cells).to_numpy().reshape(self.panels, -1)

    def labels(self, column: str) -> tuple[str, ...]:
        return tuple(self.data[column].cat.categories)

    @property
    def axes(self) -> str:
        """What every panel shows. The panels carry no text, which would draw the eye."""
        return _AXES.get(self.plot, "{y} (up) against {x} (across).").format(x=self.x, y=self.y)

    @property
    def answer(self) -> str:
        """Where the targets are. Not for showing before the picks are in."""
        places = zip(self.targets, self.target_names, strict=True)
        return " ".join(f"Panel {panel} holds {name}." for panel, name in places) or (
            "There is no target: every panel holds null data."
        )


def check_plot(plot: str) -> None:
    if plot not in PLOTS:
        raise InputError(f"There is no plot {plot!r}. Choose from: {', '.join(PLOTS[:-1])}.")


def check_size(plot: str, rows: int, panels: int) -> None:
    check_count("The number of panels", panels, 2, MAX_SHOWN_PANELS)
    most = (MAX_SUMMARISED if plot in ("box", "histogram") else MAX_POINTS) // panels
    if rows > most:
        raise InputError(
            f"{rows:,} rows are too many for {panels} {plot} plots; the limit is {most:,}. "
            "Use a random sample of the rows."
        )


def check_targets(targets: Any, panels: int) -> tuple[int, ...]:
    listed = targets if np.iterable(targets) else [targets]
    checked = tuple(check_count("A target's panel", target, 1, panels) for target in listed)
    if len(set(checked)) < len(checked) or len(checked) >= panels:
        raise InputError(
            f"The targets are {', '.join(map(str, checked))}, of {panels} panels. "
            "Name each target once, and leave at least one null panel."
        )
    return checked


def streams(random_seed: int | None) -> Sequence[np.random.Generator]:
    """One for the null data and one for the positions, so that the first tells nothing of the
    second. Without a seed both come from the system's entropy, and nobody can replay them.
    """
    if random_seed is None:
        return np.random.default_rng(), np.random.default_rng()
    return np.random.default_rng(check_seed(random_seed)).spawn(2)


def hide(
    targets: Sequence[np.ndarray], nulls: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, tuple[int, ...]]:
    """Every panel's values in a random order, and the panels that the targets went to."""
    panels = np.concatenate([*(target[None] for target in targets), nulls])
    places = rng.permutation(len(panels))
    return panels[np.argsort(places)], tuple(int(place) + 1 for place in places[: len(targets)])


def _count_panels(numbers: pd.Series) -> int:
    sizes = numbers.value_counts().sort_index()
    if len(sizes) < 2 or sizes.index.tolist() != list(range(1, len(sizes) + 1)):
        raise InputError(
            f"{PANEL} must number the panels 1, 2, 3 and so on, with no gaps. Correct that column."
        )
    if sizes.nunique() > 1:
        raise InputError(
            f"Panels have from {sizes.min():,} to {sizes.max():,} complete rows, which could give "
            "a target away. Remove incomplete rows before making the null panels."
        )
    return len(sizes)
