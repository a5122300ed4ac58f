"""The Lessons tab: a card a lesson, with its link and its scenarios."""

import os
from html import escape
from pathlib import Path

import ipywidgets as w

from explorer import environment
from explorer.lessons.catalogue import LESSONS, Lesson, Scenario
from explorer.panels.controls import column, row
from explorer.panels.opener import Opener

_INTRODUCTION = (
    "<h2>Six lessons, of about 15 minutes each</h2><p>A lesson opens on a page of its own. "
    "A scenario sets up this dashboard in one click, in place of its present data and settings.</p>"
)
_ELSEWHERE = "To open it here, run <code>trace-explorer lessons</code> in this notebook's folder."


class LessonMenu(w.VBox):
    def __init__(self, opener: Opener) -> None:
        self._opener = opener
        cards = [self._card(number, lesson) for number, lesson in enumerate(LESSONS, 1)]
        super().__init__([w.HTML(_INTRODUCTION), w.Box(cards).add_class("stx-lesson-cards")])
        self.add_class("stx-lessons")

    def _card(self, number: int, lesson: Lesson) -> w.VBox:
        address = lesson_address(lesson.notebook)
        link = f'<a href="{escape(address)}" target="_blank">Open lesson {number}</a>'
        text = (
            f"<h3>{number}. {escape(lesson.title)}</h3><p>{escape(lesson.question)}</p>"
            f"<p>{link if address else _ELSEWHERE}</p>"
        )
        buttons = row("stx-scenarios", *map(self._button, lesson.scenarios))
        return column("stx-card", w.HTML(text), w.HTML("<h4>Scenarios</h4>"), buttons)

    def _button(self, scenario: Scenario) -> w.Button:
        button = w.Button(description=scenario.name, tooltip=scenario.prompt)
        greeting = f"{scenario.name}. {scenario.prompt}"
        button.on_click(lambda _: self._opener.open(scenario.setup, "This scenario", greeting))
        return button


def lesson_address(notebook: str) -> str:
    """As the dashboard's page reaches it, or "" if no server at hand has the notebook."""
    if environment.address():
        return f"/lessons/{notebook}"
    # JupyterLab's and Binder's addresses mirror the folders, and a kernel starts in its page's.
    here = Path.cwd()
    for folder in (here, *(each / "notebooks" for each in (here, *here.parents))):
        if (folder / notebook).is_file():
            return Path(os.path.relpath(folder / notebook)).as_posix()
    return ""
