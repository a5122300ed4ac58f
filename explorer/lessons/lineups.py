"""Lesson 6: judge a lineup yourself, then see how a crowd judges one with nothing in it."""

import math
from functools import partial

import ipywidgets as w

import stan_free_models as sfm
from explorer.lessons.exhibit import Exhibit, Reading, card, wired
from explorer.panels.controls import column, heading, slider
from explorer.panels.wording import percent
from explorer.plots.lineup_svg import panel_svgs
from explorer.plots.picks import PicksPlot
from explorer.widgets.bokeh_view import BokehView
from explorer.widgets.message import hint
from stan_free_models import lineups

_PANELS, _OBSERVERS, _POINTS = 20, 36, 40


class Lineup(Exhibit):
    """A lineup's number is its seed, so that neighbours in a class can compare their picks."""

    def __init__(self) -> None:
        self.correlation, self.number = slider("Correlation", 0.0, 0.9, 0.1), _number()
        self.correlation.value = 0.7
        self.reading = Reading()
        self._pictures = [w.HTML() for _ in range(_PANELS)]
        self.buttons = [w.Button(description=str(panel + 1)) for panel in range(_PANELS)]
        for panel, button in enumerate(self.buttons, 1):
            button.on_click(partial(self._pick, panel))
        cells = (
            column("stx-pick", *pair) for pair in zip(self._pictures, self.buttons, strict=True)
        )
        controls = [
            heading("How strong is the real pattern?"),
            self.correlation,
            heading("Another lineup"),
            self.number,
            hint(f"Each panel plots two scores of {_POINTS} simulated people."),
            wired(self._redraw, self.correlation, self.number),
        ]
        super().__init__(controls, [self.reading, w.Box(list(cells)).add_class("stx-picks")])

    def _redraw(self) -> None:
        # Each correlation has a lineup of its own, or an earlier answer would give this one away.
        seed = 10 * self.number.value + round(10 * self.correlation.value)
        scores = sfm.simulate(
            {"A": (0, 0), "B": (0, 0)},
            subjects=_POINTS // 2,
            items=2,
            subject_scale=0,
            item_scale=0,
            trial_correlation=self.correlation.value,
            kinds=("continuous", "continuous"),
            random_seed=seed,
        ).table
        self.lineup = lineups.make(scores, x="x", y="y", panels=_PANELS, random_seed=seed)
        for picture, svg in zip(self._pictures, panel_svgs(self.lineup), strict=True):
            picture.value = svg
        self.reading.say("Which panel is the most different?", "Click it, to see if you are right.")

    def _pick(self, panel: int, _button: object) -> None:
        found = "You found it." if panel in self.lineup.targets else f"Panel {panel} is a decoy."
        self.reading.say(found, self.lineup.answer)


class Crowd(Exhibit):
    """Simulated picks of a lineup that has no target, at a chosen alpha."""

    def __init__(self) -> None:
        self.alpha = w.SelectionSlider(
            description="α", options=[0.01, 0.07, 0.3, 1, 10, 1000], value=1000
        )
        self.number, self.reading = _number(), Reading()
        self._plot = PicksPlot(_PANELS, _OBSERVERS, height=260)
        self._view = BokehView(self._plot.figure)
        controls = [
            heading("How alike the decoys look"),
            self.alpha,
            heading("Another lineup"),
            self.number,
            wired(self._redraw, self.alpha, self.number),
        ]
        title = f"{_OBSERVERS} simulated observers, and {_PANELS} panels that are all noise"
        super().__init__(controls, [self.reading, card(title, self._view)])

    def _redraw(self) -> None:
        design = (_OBSERVERS, _PANELS, self.alpha.value)
        naive = lineups.picks_needed(_OBSERVERS, _PANELS, math.inf)
        self.reading.say(
            f"By luck, a given panel draws {naive} or more picks in "
            f"{percent(lineups.p_value(naive, *design))} of lineups.",
            f"To be rarer than 5%, it needs {lineups.picks_needed(*design)}.",
        )
        with self._view.hold():
            self._plot.show(lineups.simulate_picks(*design, random_seed=self.number.value)[0])


def _number() -> w.ValueWidget:
    return w.IntSlider(1, min=1, max=20, description="Number")
