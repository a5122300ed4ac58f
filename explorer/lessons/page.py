"""The look of a lesson's prose."""

from pathlib import Path

import ipywidgets as w


def style() -> w.HTML:
    css = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
    return w.HTML(f"<style>{css}</style>", layout={"display": "none"})
