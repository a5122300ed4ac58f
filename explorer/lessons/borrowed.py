"""Panels from elsewhere in the dashboard, set up as lessons 5 and 6 describe them."""

import ipywidgets as w

from explorer.lessons import setups
from explorer.lessons.exhibit import Exhibit
from explorer.panels.controls import column, folded


def planning() -> w.Widget:
    from explorer.studies.panel import PlanningPanel

    state = setups.PLANNING.state()
    designs = {"subjects": (10, 20, 40), "items": (64,), "studies": 30}
    return PlanningPanel(state.simulation, state.model.orders, **designs)


def alpha() -> Exhibit:
    from explorer.panels.lineups import LineupPanel

    # Folded, because it opens on the answer to the lesson's question.
    return Exhibit([], [column("stx-card", folded("Show the p-value", LineupPanel()))])
