"""What any box of class "stx" needs beside its panels: the style sheets, and keyboard access."""

from pathlib import Path

import anywidget
import ipywidgets as w

_STYLES = Path(__file__).parents[1] / "styles"


class Keyboard(anywidget.AnyWidget):
    _esm = Path(__file__).with_name("keyboard.js").read_text(encoding="utf-8")


def fittings() -> list[w.Widget]:
    """Widgets that take no room."""
    styles = "".join(path.read_text(encoding="utf-8") for path in sorted(_STYLES.glob("*.css")))
    return [w.HTML(f"<style>{styles}</style>", layout={"display": "none"}), Keyboard()]
