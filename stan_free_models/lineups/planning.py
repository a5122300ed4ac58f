"""Planning a lineup study: the chance of a significant result, and the observers that it takes."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtrc, betainccinv

from .checks import broadcast, probabilities, threshold
from .distribution import DEFAULT_ALPHA, check_design, plain
from .significance import picks_needed
from .wording import describe_alpha

MAX_OBSERVERS = 2_000


def power(
    evaluations: ArrayLike,
    chance: ArrayLike,
    panels: ArrayLike = 20,
    alpha: ArrayLike = DEFAULT_ALPHA,
    targets: ArrayLike = 1,
    level: float = 0.05,
) -> Any:
    """The chance of p < `level`, if each observer picks a target with probability `chance`."""
    needed, chance, evaluations = broadcast(
        np.asarray(picks_needed(evaluations, panels, alpha, targets, level)),
        probabilities("chance", chance),
        np.asarray(evaluations, dtype=int),
    )
    return plain(np.asarray(bdtrc(np.minimum(needed - 1, evaluations), evaluations, chance)))


def share_needed(
    panels: ArrayLike = 20,
    alpha: ArrayLike = DEFAULT_ALPHA,
    targets: ArrayLike = 1,
    level: float = 0.05,
) -> Any:
    """The share of picks that a target must draw, however many observers there are.

    More observers measure a panel's pull more exactly, but some null panels pull hard too.
    """
    _, panels, alpha, targets = check_design(0, panels, alpha, targets)
    finite = np.minimum(alpha, 1e9)
    share = betainccinv(targets * finite, (panels - targets) * finite, threshold(level))
    return plain(np.where(alpha > finite, targets / panels, share))


def observers_needed(
    chance: ArrayLike,
    panels: ArrayLike = 20,
    alpha: ArrayLike = DEFAULT_ALPHA,
    targets: ArrayLike = 1,
    level: float = 0.05,
    goal: float = 0.8,
) -> Any:
    """The fewest observers from which power stays at `goal` or more; infinite past 2,000.

    Power rises in a sawtooth, as the picks needed go up in whole steps, so a smaller number may
    reach the goal by luck. No number will do unless `chance` exceeds `share_needed`.
    """
    threshold(goal, "goal")
    cases = broadcast(probabilities("chance", chance), *check_design(0, panels, alpha, targets)[1:])
    needed = np.empty(cases[0].shape)
    for index in np.ndindex(needed.shape):
        case: list[Any] = [part[index] for part in cases]
        needed[index] = _observers(goal, case[0], *case[1:], level)
    return int(needed) if not needed.ndim and np.isfinite(needed) else plain(needed)


@dataclass(frozen=True)
class Plan:
    """What a planned lineup study can hope for, with alpha taken as known. `str()` explains it.

    Parameters
    ----------
    evaluations
        Observers, each of whom picks one panel.
    chance
        That an observer picks a target.
    panels
        Panels, targets included.
    alpha
        How evenly null panels draw the eye; inf gives the binomial test.
    targets
        Panels that count as a hit.
    level
        The threshold for the p-value.
    goal
        The power wanted.
    """

    evaluations: int
    chance: float
    panels: int = 20
    alpha: float = DEFAULT_ALPHA
    targets: int = 1
    level: float = 0.05
    goal: float = 0.8

    @property
    def picks_needed(self) -> float:
        return picks_needed(self.evaluations, *self._design)

    @property
    def power(self) -> float:
        return power(self.evaluations, self.chance, *self._design)

    @property
    def observers_needed(self) -> float:
        return observers_needed(self.chance, *self._design, self.goal)

    @property
    def share_needed(self) -> float:
        return share_needed(*self._design)

    @property
    def headline(self) -> str:
        aim = f"p < {self.level:g} at α = {describe_alpha(self.alpha)}"
        if math.isinf(needed := self.picks_needed):
            return f"Even {self.evaluations:,} picks of {self.evaluations:,} would not give {aim}."
        return f"It takes {needed:,} picks of {self.evaluations:,} to give {aim}."

    @property
    def reasons(self) -> tuple[str, ...]:
        if math.isfinite(observers := self.observers_needed):
            enough = f"It is {self.goal:.0%} or more from {observers:,} observers on."
        else:
            enough = f"No number of observers up to {MAX_OBSERVERS:,} holds it at {self.goal:.0%}."
        return (
            f"If {self.chance:.0%} of people pick a target, power is {self.power:.0%}. {enough}",
            f"However many look, targets must draw over {self.share_needed:.0%} of the picks.",
        )

    def __str__(self) -> str:
        return "\n".join((self.headline, *self.reasons))

    @property
    def _design(self) -> tuple[int, float, int, float]:
        return self.panels, self.alpha, self.targets, self.level


def _observers(goal: float, chance: float, *design: Any) -> float:
    if chance <= share_needed(*design):
        return math.inf
    tried = last_short = 0
    # A tooth is shallow and narrow, so none lies beyond twice the last that fell short.
    while tried < (reach := min(max(2 * last_short, 40), 2 * MAX_OBSERVERS)):
        observers = np.arange(tried + 1, reach + 1)
        last_short = observers[power(observers, chance, *design) < goal].max(initial=last_short)
        if last_short >= MAX_OBSERVERS:
            return math.inf
        tried = reach
    return last_short + 1
