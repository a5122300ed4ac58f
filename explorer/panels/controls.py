"""Small builders that tie a control to one part of the state."""

from collections.abc import Callable, Iterable
from html import escape
from typing import Any

import ipywidgets as w

from explorer.state.store import S, Store


def bind(
    store: Store[S],
    control: w.ValueWidget,
    read: Callable[[S], Any],
    write: Callable[[S, Any], S],
) -> w.ValueWidget:
    """Keep `control` showing `read(state)`, and apply `write` when the user changes it."""

    is_slider = isinstance(control, w.FloatSlider | w.IntSlider)

    def same(first: Any, second: Any) -> bool:
        # The page rounds a slider to its steps and reports that as a move. Taking it for one
        # would change a prior, or a saved analysis, merely by showing it.
        return abs(first - second) < 0.51 * control.step if is_slider else first == second

    def show(state: S) -> None:
        value = read(state)
        # A notebook or a saved file may hold a value beyond the control's usual range.
        if hasattr(control, "min") and not control.min <= value <= control.max:
            control.min, control.max = min(control.min, value), max(control.max, value)
        if not same(control.value, value):
            control.value = value

    def changed(change: Any) -> None:
        value = round(change.new, 9) if is_slider else change.new
        store.update(lambda state: state if same(read(state), value) else write(state, value))

    store.draw(show)
    control.observe(changed, "value")
    return control


def bind_setting(store: Store, control: w.ValueWidget, name: str) -> w.ValueWidget:
    return bind(
        store,
        control,
        lambda state: getattr(state.settings, name),
        lambda state, value: state.revise(**{name: value}),
    )


def slider(label: str, low: float, high: float, step: float, tooltip: str = "") -> w.ValueWidget:
    whole = isinstance(step, int)
    return (w.IntSlider if whole else w.FloatSlider)(
        description=label,
        min=low,
        max=high,
        step=step,
        tooltip=tooltip or None,
        readout_format="d" if whole else ".2f",
    )


def preset_menu(label: str, names: Iterable[str]) -> w.Dropdown:
    """Its value is a name, or "" for settings that match none."""
    return w.Dropdown(description=label, options={**{name: name for name in names}, "Your own": ""})


def switch(label: str, tooltip: str = "") -> w.Checkbox:
    return w.Checkbox(description=label, indent=False, tooltip=tooltip or None)


def heading(text: str) -> w.HTML:
    return w.HTML(f'<h4 class="stx-heading">{escape(text)}</h4>')


def folded(title: str, *children: w.Widget) -> w.Accordion:
    """Rarely used settings, out of the way until asked for."""
    return w.Accordion([w.VBox(children)], titles=[title]).add_class("stx-fold")


def column(name: str, *children: w.Widget) -> w.VBox:
    return w.VBox(children).add_class(name)


def row(name: str, *children: w.Widget) -> w.HBox:
    return w.HBox(children).add_class(name)


def set_visible(widget: w.DOMWidget, visible: object) -> None:
    widget.layout.display = None if visible else "none"


def swatch(colour: str) -> str:
    return f'<i class="stx-swatch" style="background:{colour}"></i>'
