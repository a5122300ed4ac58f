"""The part of the upload form that says what one measure's codes mean."""

from html import escape
from typing import Any

import ipywidgets

from stan_free_models.errors import InputError
from stan_free_models.io.cells import NO_VALUE, levels
from stan_free_models.io.measures import Measure
from stan_free_models.io.outcomes import Coding, score

from .controls import set_visible
from .upload_controls import OnChange, code_row, labelled, menu

_MOST_CODES = 24
_READINGS = {
    "Automatic": "",
    "Correct or incorrect": "codes",
    "A rating, cut in two": "cut",
    "A continuous score": "continuous",
    "Typed answers": "answers",
}
_MEANINGS = {"means…": "", "correct": "correct", "incorrect": "incorrect", "missing": "missing"}


class CodeForm(ipywidgets.VBox):
    """It lists the codes by itself when the reader cannot tell what they mean."""

    def __init__(self, on_change: OnChange) -> None:
        self._on_change = on_change
        self.title = ipywidgets.HTML()
        self.reading = menu("Read as", "What kind of outcome this is", on_change, options=_READINGS)
        self.cut = labelled(
            ipywidgets.FloatText, "Cut at", "This level and above counts as 1", on_change
        )
        self.missing = labelled(
            ipywidgets.Text,
            "Missing codes",
            "Codes that mean no outcome, separated by semicolons",
            on_change,
            continuous_update=False,
            placeholder="such as -99; timeout",
        )
        self.reverse = labelled(
            ipywidgets.Checkbox, "Less is better", "For errors or response times", on_change
        )
        self.meanings: dict[str, ipywidgets.Dropdown] = {}
        self._codes = ipywidgets.VBox()
        self._identity: object = None
        super().__init__(
            [self.title, self.reading, self._codes, self.cut, self.missing, self.reverse]
        )

    def forget(self) -> None:
        self._identity = None

    def follow(self, measure: Measure, identity: object) -> bool:
        """Keep the user's answers while `identity` stays the same. True if answers are needed."""
        if identity != self._identity:
            self._identity, self.meanings = identity, {}
            self.reading.value, self.missing.value, self.reverse.value = "", "", False
            self.cut.value = 0
        self._name = measure.name
        self.title.value = f"<b>{escape(measure.name)}</b>"
        counted = measure.totals is not None
        if counted:
            self.reading.value = ""
        codes = [code for code in levels(measure.cells) if code.lower() not in NO_VALUE]
        unclear = not self.reading.value and not counted and _is_unclear(measure)
        asking = len(codes) <= _MOST_CODES and (unclear or self.reading.value == "codes")
        self._list_codes(sorted(codes, key=lambda code: (len(code), code)) if asking else [])
        set_visible(self.reading, not counted)
        set_visible(self.cut, self.reading.value == "cut")
        return unclear

    def _list_codes(self, codes: list[str]) -> None:
        if codes == list(self.meanings) and len(codes) == len(self._codes.children):
            return
        self.meanings = {
            code: self.meanings.get(code)
            or menu("", "What this code means", self._on_change, options=_MEANINGS)
            for code in codes
        }
        self._codes.children = [code_row(*pair) for pair in self.meanings.items()]

    def add_to(self, options: dict[str, Any]) -> None:
        """Add this measure's part to the reader's options."""
        codes: dict[str, list[Any]] = {
            "missing": [c for c in self.missing.value.split(";") if c.strip()]
        }
        for code, meaning in self.meanings.items():
            if meaning.value:
                codes.setdefault(meaning.value, []).append(code)
        if self.reading.value == "cut":
            codes["cut"] = [self.cut.value]
        for option, values in codes.items():
            options.setdefault(option, {})[self._name] = values
        if self.reading.value == "continuous":
            options.setdefault("continuous", []).append(self._name)
        if self.reverse.value:
            options.setdefault("reverse", []).append(self._name)


def _is_unclear(measure: Measure) -> bool:
    try:
        score(measure, Coding())
    except InputError:
        return True
    return False
