"""What any box of class "stx" needs beside its panels."""

from pathlib import Path

import anywidget
import ipywidgets as w

from explorer.widgets.catch_up import CatchUp

_STYLES = Path(__file__).parents[1] / "styles"


class Keyboard(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("keyboard.js").read_text(encoding="utf-8")


def with_fittings(*parts: w.Widget) -> list[w.Widget]:
    """The parts, after widgets that take no room."""
    styles = "".join(path.read_text(encoding="utf-8") for path in sorted(_STYLES.glob("*.css")))
    sheet = w.HTML(f"<style>{styles}</style>", layout={"display": "none"})
    return [sheet, Keyboard(), CatchUp(parts), *parts]
