"""Whether a verdict comes from the data, or from the priors and pins."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from ..checks import check_seed
from ..comparison.verdict import probability_text
from ..data import LEVELS
from ..errors import InputError, OrderError
from ..model import Model
from ..orders import Orders
from ..priors import Priors
from .checkpoint import Rows
from .runner import Study, StudyResult, Task

AS_GIVEN = "As given"
MAX_VARIANTS = 1000
_MOST_NAMED = 4
_SPREADS = {"subject": "subject", "item": "item", "deviation": "subj. × cond.", "noise": "trial"}


@dataclass(frozen=True, eq=False)
class Sensitivity(Study):
    """The preview's verdict under other priors and other pins, one change at a time.

    Parameters
    ----------
    model
        The analysis as planned.
    priors
        `Priors` to try, by name. By default, those that bear on the verdict are narrowed and
        widened, one kind at a time and then all together.
    orders
        `Orders` to try, by name. By default: none at all, each pin removed, each condition
        pinned at each end, and the observed ends pinned.
    random_seed
        The same seed gives the same result.
    """

    name = "sensitivity"

    model: Model
    priors: Mapping[str, Priors] | None = None
    orders: Mapping[str, Orders] | None = None
    random_seed: int = 0

    def __post_init__(self) -> None:
        if not isinstance(self.model, Model):
            raise InputError("Sensitivity starts from a model. Pass Model(data, orders).")
        priors = other_priors(self.model) if self.priors is None else self.priors
        orders = other_orders(self.model) if self.orders is None else self.orders
        vars(self).update(
            priors=_named("priors", priors, Priors),
            orders={
                name: Model(self.model.data, each).orders
                for name, each in _named("orders", orders, Orders).items()
            },
            random_seed=check_seed(self.random_seed),
        )

    def tasks(self) -> list[Task]:
        variants: list[tuple[str, str, Any]] = [("none", AS_GIVEN, {})]
        variants += [("priors", name, {"priors": p}) for name, p in (self.priors or {}).items()]
        variants += [("pins", name, {"orders": o}) for name, o in (self.orders or {}).items()]
        # One seed for all, so that rows differ by their settings and not by chance.
        return [
            partial(_analyse, change, name, replace(self.model, **setting), self.random_seed)
            for change, name, setting in variants
        ]

    def summarise(self, rows: pd.DataFrame) -> StudyResult:
        given = rows["verdict"][0]
        ruled_out = (rows["change"] == "pins") & rows["contradicted"]
        tried = rows[(rows["change"] != "none") & ~ruled_out]
        moved = tried[tried["verdict"] != given]
        if tried.empty:
            headline = f"The verdict is {given}, and there is no other setting to compare it with."
        elif moved.empty:
            headline = f"The verdict holds: it is {given} under all {len(tried)} other settings."
        else:
            causes = " and the ".join(moved["change"].unique())
            headline = (
                f"The verdict depends on the {causes}: it is {given} as given, but not under "
                f"{len(moved)} of {len(tried)} other settings."
            )
        reasons = list(_reasons(rows, moved, int(ruled_out.sum())))
        return StudyResult(self, rows, rows, headline, tuple(reasons))


def other_priors(model: Model) -> dict[str, Priors]:
    """The priors on an ordered fit take no part in the verdict, nor do those on absent terms."""
    priors, design = model.priors, model.design
    levels = [level for level in LEVELS if design.varies[level].any()]
    scales = [*levels, *["noise"] * bool(design.continuous.any())]
    correlated = [level for level in levels if design.correlated[level]]
    correlated += ["trial"] * bool(design.trial_correlated.any())

    def effects(factor: float) -> dict[str, Any]:
        return {"effect_sd": _bounded(priors.effect_sd * factor)}

    def spreads(factor: float, *names: str) -> dict[str, Any]:
        gammas = {f"{name}_scale": getattr(priors, f"{name}_scale") for name in names}
        return {name: (shape, _bounded(rate / factor)) for name, (shape, rate) in gammas.items()}

    def correlations(lkj: float) -> dict[str, Any]:
        return {f"{level}_lkj": lkj for level in correlated}

    changes = {f"Prior: effects ×{factor:g}": effects(factor) for factor in (0.25, 0.5, 2, 4)}
    for name in scales:
        changes |= {f"Prior: {_SPREADS[name]} SD ×{f:g}": spreads(f, name) for f in (0.25, 4)}
    changes |= {
        "Prior: correlations flat": correlations(1),
        "Prior: correlations near 0": correlations(10),
        "Priors all narrow": effects(0.5) | spreads(0.25, *scales) | correlations(10),
        "Priors all wide": effects(2) | spreads(4, *scales) | correlations(1),
    }
    changed = {name: replace(priors, **change) for name, change in changes.items()}
    return {name: each for name, each in changed.items() if each != priors}


def other_orders(model: Model) -> dict[str, Orders]:
    """Those that differ from `orders` and from each other, and leave the question open."""
    orders, ranks = model.orders, model.data.summary()[["x_mean", "y_mean"]].rank().mean(axis=1)
    found = {"No pins or constraints": Orders(orders.conditions)}
    found["Pins only"] = Orders(orders.conditions, orders.lowest, orders.highest)
    for end in ("lowest", "highest"):
        for label in (None, *orders.conditions):
            name = f"No {end} pin" if label is None else f"{end.capitalize()}: {label}"
            with suppress(OrderError):  # It contradicts the other pin, or a constraint.
                found[name] = replace(orders, **{end: label})  # type: ignore[arg-type]
    with suppress(OrderError):
        low, high = ranks.idxmin(), ranks.idxmax()
        found[f"Ends: {low} and {high}"] = replace(orders, lowest=str(low), highest=str(high))
    seen, kept = {orders.below.tobytes()}, {}
    for name, each in found.items():
        if each.below.tobytes() not in seen and each.can_cross.any():
            seen.add(each.below.tobytes())
            kept[name] = each
    return kept


def deciding_probability(rows: pd.DataFrame) -> tuple[str, str]:
    """The column that the verdict as given turns on, and what it is the probability of."""
    if rows["verdict"][0] == "monotonic":
        return "p_monotonic", "a monotonic trace"
    return "p_crossing", "the likeliest crossing"


def _analyse(change: str, name: str, model: Model, seed: int) -> Rows:
    verdict = model.preview(seed).verdict
    numbers = ("p_crossing", "crossing_threshold", "p_monotonic", "prior_monotonic", "bayes_factor")
    contradicted = verdict.conclusion == "inconclusive" and "contradict a pin" in verdict.headline
    return [
        {
            "change": change,
            "setting": name,
            "verdict": verdict.conclusion,
            # Figures that take a false pin as true would mislead.
            "pair": "" if contradicted else " and ".join(verdict.pair or ()),
            **{name: math.nan if contradicted else getattr(verdict, name) for name in numbers},
            "contradicted": contradicted,
            "headline": verdict.headline,
        }
    ]


def _reasons(rows: pd.DataFrame, moved: pd.DataFrame, ruled_out: int) -> Iterator[str]:
    for verdict, names in moved.groupby("verdict")["setting"]:
        more = f"; and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
        yield f"It is {verdict} with: {'; '.join(names.iloc[:_MOST_NAMED])}{more}."
    if rows["contradicted"][0]:
        yield "The data contradict a pin or constraint of the analysis as given."
    elif (rows["change"] == "priors").any():
        column, words = deciding_probability(rows)
        chances = rows[column][rows["change"] != "pins"]
        least, most = probability_text(chances.min()), probability_text(chances.max())
        span = f"stays {least}" if least == most else f"runs from {least} to {most}"
        yield f"Across the priors, the probability of {words} {span}."
    if ruled_out:
        yield f"Choices of pins that the data contradict are not counted ({ruled_out} of them)."
    yield (
        "Report the analysis that you planned. Choosing a setting from this table because of its "
        "result would raise the chance of a false alarm."
    )


def _named(name: str, values: Any, kind: type) -> dict[str, Any]:
    if not (isinstance(values, Mapping) and all(isinstance(v, kind) for v in values.values())):
        raise InputError(f"Give {name} by name, as in {{'My choice': {kind.__name__}(...)}}.")
    if len(values) > MAX_VARIANTS:
        raise InputError(f"There are {len(values):,} {name} to try. Give {MAX_VARIANTS:,} at most.")
    return {str(label): value for label, value in values.items()}


def _bounded(value: float) -> float:
    """Within what `Priors` accepts."""
    return min(max(value, 0.01), 1000)
