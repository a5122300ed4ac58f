"""Each study's result as plain values to plot."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd
from scipy.special import logit

import stan_free_models as sfm
from stan_free_models.comparison.threshold import FALSE_ALARMS
from stan_free_models.studies.calibration import method_words
from stan_free_models.studies.recovery import PAPER_MARGIN
from stan_free_models.studies.sensitivity import deciding_probability

if TYPE_CHECKING:
    from stan_free_models.studies import StudyResult

_PERCENT = {share: f"{share:.0%}" for share in (0, 0.2, 0.4, 0.6, 0.8, 1)}
_HALVES = {share: f"{share:.0%}" for share in (0, 0.5, 1)}
_SUREST = 0.99999


@dataclass(frozen=True, eq=False)
class Chart:
    """`marks` has `series`, `place`, `value`, `title` and `detail`, and may have `low` and `high`.

    Values are plotted upwards against numeric places. Places that are text become rows, with their
    values plotted across. `ticks` labels the values, and `reference` is one to draw a line at.
    """

    title: str
    place_label: str
    value_label: str
    marks: pd.DataFrame
    ticks: Mapping[float, str] = field(default_factory=dict)
    reference: float | None = None
    note: str = ""
    joined: bool = True
    log_places: bool = False
    place_ticks: Mapping[float, str] = field(default_factory=dict)


def power_chart(
    title: str, table: pd.DataFrame, series: str, place: str, place_label: str, **options: Any
) -> Chart:
    """Curves of `power`, with `low` and `high`. `series` is a format for each row's curve."""
    detail = (
        "power {power:.0%}, 95% interval {low:.0%} to {high:.0%}\n{studies:,} simulated studies"
    )
    marks = table[["low", "high"]].assign(
        series=_each(table, series),
        place=table[place],
        value=table["power"],
        title=_each(table, f"{series}; {place_label} {{{place}:g}}"),
        detail=_each(table, detail),
    )
    return Chart(title, place_label, "Power", marks, _PERCENT, **options)


def planning(result: StudyResult) -> list[Chart]:
    table, target = result.table, vars(result.study)["target"]
    if table["subjects"].nunique() == 1 < table["items"].nunique():
        axes = ("{subjects:,} subjects", "items", "Items")
    else:
        axes = ("{items:,} items", "subjects", "Subjects")
    options = {"reference": target, "note": "The dashed line is the target.", "log_places": True}
    return [power_chart("Power of the verdict", table, *axes, **options)]


def cmr_power(result: StudyResult) -> list[Chart]:
    titles = {"trial": "A. Correlation within trials", "subject": "B. Correlation within subjects"}
    return [
        power_chart(titles[str(level)], rows, "correlation {correlation:g}", "noise_sd", "Noise SD")
        for level, rows in result.table.groupby("level", sort=False)
    ]


def sensitivity(result: StudyResult) -> list[Chart]:
    column, words = deciding_probability(result.table)
    table, label = result.table.dropna(subset=column), f"Probability of {words}"
    marks = table.assign(
        series=table["verdict"],
        place=table["setting"],
        value=logit(table[column].clip(1 - _SUREST, _SUREST)),
        title=table["setting"],
        detail=table["headline"] + f"\n{label}: " + table[column].map(sfm.probability_text),
    )
    steps = (0.01, 0.5, 0.99, _SUREST)
    ticks = {float(logit(p)): f"{p:g}" + "+" * (p == _SUREST) for p in steps}
    notes = {
        "priors": "×4 stretches a prior to four times its width.",
        "pins": "Pins that the data contradict are only in the table.",
    }
    return [
        Chart(
            f"Other {change}",
            "",
            label,
            marks[marks["change"].isin(("none", change))],
            ticks,
            note=note,
        )
        for change, note in notes.items()
        if (marks["change"] == change).any()
    ]


def recovery(result: StudyResult) -> list[Chart]:
    table, rows = result.table, result.rows
    case = "trials {trial_correlation:g}, subjects {subject_correlation:g}"
    margins = pd.DataFrame(
        {
            "series": table["truth"],
            "place": _each(table, case),
            "value": table["margin"],
            "title": _each(table, "{truth}; " + case),
            "detail": _each(table, "best: {chosen}\nthe right one leads by {margin:.1f} SE"),
        }
    )
    # Side by side within each true value, so that the intervals do not hide each other.
    ordered = rows.sort_values("truth", kind="stable")
    beside = ordered.groupby(["mixture", "trial_correlation"]).cumcount()
    true = rows["trial_correlation"]
    group, truths = true.factorize(sort=True)
    estimates = (
        rows[["low", "high"]]
        .sub(true, axis=0)
        .assign(
            mixture=rows["mixture"],
            series=rows["truth"],
            place=group + 0.8 * (beside / beside.max() - 0.5),
            value=rows["median"] - true,
            title=_each(rows, "{truth}, condition {condition}; " + case),
            detail=_each(rows, "{median:.2f}, 95% interval {low:.2f} to {high:.2f}"),
        )
    )
    return [
        *(
            Chart(
                f"Trial correlations in the {mixture} mixture",
                "True correlation",
                "Estimate minus truth",
                marks,
                reference=0,
                place_ticks={place: f"{rho:g}" for place, rho in enumerate(truths)},
                note="A mark for each condition of each data set, by its truth.",
                joined=False,
            )
            for mixture, marks in estimates.groupby("mixture")
        ),
        Chart(
            "The right mixture’s lead, by truth and correlations",
            "",
            "Standard errors of the difference in WAIC",
            margins,
            reference=PAPER_MARGIN,
            note="The paper’s leads were all past the dashed line.",
        ),
    ]


def calibration(result: StudyResult) -> list[Chart]:
    table = result.table
    marks = table[["truth", "low", "high"]].assign(
        series=table["method"].map(method_words),
        place=table["case"],
        value=table["rate"],
        title=table["case"],
        detail=_each(
            table, "{rate:.1%} of {studies:,} studies, 95% interval {low:.1%} to {high:.1%}"
        ),
    )
    note = f"The dashed line is {FALSE_ALARMS:.0%}."
    kinds = {
        "monotonic": ("False alarms", FALSE_ALARMS, note),
        "non-monotonic": ("Power", None, ""),
    }
    return [
        Chart(title, "", "Called non-monotonic", rows, _HALVES, reference, note)
        for truth, (title, reference, note) in kinds.items()
        if len(rows := marks[marks["truth"] == truth])
    ]


def _each(table: pd.DataFrame, form: str) -> list[str]:
    return [form.format(**row) for row in table.to_dict("records")]  # type: ignore[misc]
