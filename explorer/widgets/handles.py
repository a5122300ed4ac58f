"""Points that can be dragged over a plot, or moved with the arrow keys."""

from __future__ import annotations

from pathlib import Path

import anywidget
import traitlets

# A plot under the handles is given these borders, so that its frame is where they expect it.
BORDERS = {"top": 8, "right": 8, "bottom": 54, "left": 58}


class Handles(anywidget.AnyWidget):
    """Fills its parent, which must be positioned. `value` has an (x, y) for each of `labels`."""

    _esm = Path(__file__).with_suffix(".js").read_text(encoding="utf-8")
    _borders = traitlets.List(list(BORDERS.values())).tag(sync=True)
    labels = traitlets.List(traitlets.Unicode()).tag(sync=True)
    value: traitlets.List[list[float]] = traitlets.List().tag(sync=True)
    span = traitlets.List([0.0, 1.0], help="The limits of both axes.").tag(sync=True)
    step = traitlets.Float(0.1).tag(sync=True)
