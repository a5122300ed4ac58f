"""Lessons 1 and 3: a few of the dashboard's own controls, on one simulated experiment."""

from collections.abc import Callable, Sequence

import ipywidgets as w

from explorer.jobs.scheduler import Scheduler
from explorer.lessons import setups
from explorer.lessons.exhibit import Exhibit, start_again
from explorer.panels import simulate
from explorer.panels.controls import column, row
from explorer.panels.figures import CorrelationsPanel, TracePanel
from explorer.panels.opener import Opener
from explorer.panels.orders import OrdersPanel
from explorer.panels.priors import PriorsPanel
from explorer.panels.verdict import ErrorsPanel, ProbabilityPanel, VerdictPanel
from explorer.state import Store
from explorer.state.setup import Setup
from explorer.widgets.message import hint


class Experiment(Exhibit):
    """The verdict and the state trace, between `controls` and whatever is `beside` them."""

    def __init__(
        self,
        setup: Setup,
        controls: Callable[[Store], Sequence[w.Widget]],
        beside: Callable[[Store], w.Widget] = ProbabilityPanel,
    ) -> None:
        store = self.store = Store(setup.state())
        self.jobs = Scheduler(store)
        again = start_again(lambda: Opener(store).open(setup, "The example"))
        plots = row("stx-lead", TracePanel(store), column("stx-beside", beside(store)))
        super().__init__(
            [*controls(store), again], [ErrorsPanel(store), VerdictPanel(store), plots]
        )


def experiment() -> Experiment:
    return Experiment(
        setups.ONE_VARIABLE,
        lambda store: [
            simulate.MeanSliders(store),
            hint(simulate.PROBITS),
            *simulate.size_sliders(store),
            simulate.resample_button(store),
        ],
    )


def pins() -> Experiment:
    return Experiment(setups.CLOSE_ENDS, lambda store: [OrdersPanel(store)])


def priors() -> Experiment:
    return Experiment(setups.CLEAR_CROSSING, lambda store: [PriorsPanel(store)])


def hierarchy() -> Experiment:
    return Experiment(
        setups.FEW_PEOPLE,
        lambda store: [
            *simulate.size_sliders(store),
            *simulate.scale_sliders(store),
            *simulate.correlation_sliders(store),
            simulate.resample_button(store),
        ],
        CorrelationsPanel,
    )
