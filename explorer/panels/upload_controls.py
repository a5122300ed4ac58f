"""Small controls of the upload form. A file's text appears only as options or escaped HTML."""

from collections.abc import Callable, Iterable, Sequence
from html import escape
from typing import Any

import ipywidgets

OnChange = Callable[[], None]
# A menu of every value of a continuous column would be of no use, and slow to send.
MOST_CHOICES = 500


def labelled(kind: type, label: str, explanation: str, on_change: OnChange, **kwargs: Any) -> Any:
    """A control that fits the narrow column, and explains itself when pointed at."""
    control = kind(
        description=label,
        tooltip=explanation,
        style={"description_width": "92px"},
        layout={"width": "auto"},
        **kwargs,
    )
    control.observe(lambda _: on_change(), "value")
    return control


def menu(label: str, explanation: str, on_change: OnChange, **kwargs: Any) -> ipywidgets.Dropdown:
    return labelled(ipywidgets.Dropdown, label, explanation, on_change, **kwargs)


def offer(
    control: ipywidgets.Dropdown, choices: Sequence[str], chosen: str | None, nothing: str = "—"
) -> None:
    """Give a menu new choices, beside one for none. Its value is then text, or "" for none."""
    options = ((nothing, ""), *((choice, choice) for choice in choices))
    if options != tuple(control.options):
        control.options = options
    control.value = chosen if chosen in choices else ""


def code_row(code: str, control: ipywidgets.Widget) -> ipywidgets.HBox:
    """A file's code beside the control that says what it means."""
    control.layout = {"width": "auto", "flex": "1", "min_width": "0"}
    name = ipywidgets.HTML(
        '<div style="overflow:hidden;text-overflow:ellipsis;white-space:nowrap;'
        f'box-sizing:border-box;width:96px;padding:4px 0 0 12px">{escape(code)}</div>'
    )
    return ipywidgets.HBox([name, control]).add_class("stx-code")


class ColumnList(ipywidgets.VBox):
    """Any number of columns: choosing one brings up a menu for the next."""

    children: Sequence[ipywidgets.Dropdown]

    def __init__(self, label: str, more: str, explanation: str, on_change: OnChange) -> None:
        super().__init__()
        self._labels, self._explanation, self._on_change = (label, more), explanation, on_change
        self._columns: Sequence[str] = ()
        self._filling = False

    @property
    def value(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(control.value for control in self.children if control.value))

    def offer(self, columns: Sequence[str], chosen: Iterable[str]) -> None:
        self._columns, self._filling = columns, True
        wanted = [*(column for column in chosen if column in columns), ""]
        controls = list(self.children)
        while len(controls) < len(wanted):
            controls.append(menu(self._labels[bool(controls)], self._explanation, self._changed))
        for control, column in zip(controls, wanted, strict=False):
            offer(control, columns, column)
        self.children, self._filling = controls[: len(wanted)], False

    def _changed(self) -> None:
        if not self._filling:
            self.offer(self._columns, self.value)
            self._on_change()
