"""The studies that the dashboard and the `study` command offer, and how each is shown."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import stan_free_models as sfm
from explorer.report.tables import Table, Wording, yes_or_no
from explorer.studies import charts
from stan_free_models.studies import (
    Calibration,
    CMRPower,
    Planning,
    Recovery,
    Sensitivity,
    StudyResult,
)
from stan_free_models.studies.calibration import METHODS, method_words


@dataclass(frozen=True)
class Entry:
    """`settings` labels the fields of `study` that a user may set: numbers, or tuples of them.

    `source` is what the study starts from. A setting in `choices` is a tuple of those names.
    """

    study: Any
    title: str
    summary: str
    settings: Mapping[str, str]
    wording: Wording
    charts: Callable[[StudyResult], list[charts.Chart]]
    source: Literal["simulation", "pilot", "model"] | None = None
    choices: Mapping[str, Sequence[str]] = field(default_factory=dict)
    about: str = ""  # How it works, for the page to say before there is a result.

    def table(self, result: StudyResult) -> Table:
        return Table(self.title, self.summary, result.table, self.wording)


def _factor(value: float) -> str:
    return sfm.bayes_factor_text(value).removesuffix(" a monotonic trace")


SEED = {"random_seed": "Seed"}
POWER: Wording = {
    "power": ("Power", ".2f"),
    "low": ("95% from", ".2f"),
    "high": ("to", ".2f"),
}
_PLAN_SETTINGS = {
    "subjects": "Subjects",
    "items": "Items",
    "target": "Target power",
    "studies": "Studies each",
    **SEED,
}
_PLAN_WORDING: Wording = {
    **{name: (name.capitalize(), ",") for name in ("subjects", "items", "trials")},
    **POWER,
    "non_monotonic": ("Non-monotonic", ".2f"),
    **{name: (name.capitalize(), ".2f") for name in ("monotonic", "inconclusive", "wrong")},
}

STUDIES = {
    "planning": Entry(
        Planning,
        "Plan from expected effects",
        "How many subjects and items give a clear, right verdict, if the effects are as you "
        "expect?",
        _PLAN_SETTINGS,
        _PLAN_WORDING,
        charts.planning,
        source="simulation",
        about="It simulates many studies of each size, and gives each one a verdict. The share "
        "of those verdicts that are clear and right is that design’s power.",
    ),
    "pilot": Entry(
        Planning,
        "Plan from a pilot",
        "How many subjects and items give a clear, right verdict, allowing for all that a pilot "
        "leaves uncertain?",
        _PLAN_SETTINGS,
        _PLAN_WORDING,
        charts.planning,
        source="pilot",
        about="A pilot’s effects may be larger or smaller than they look. So each simulated study "
        "takes its own effects from the range that the pilot allows, and gets its own verdict.",
    ),
    "sensitivity": Entry(
        Sensitivity,
        "Other priors and pins",
        "Does the verdict come from the data, or from the priors and pins?",
        SEED,
        {
            "setting": ("Setting", ""),
            "verdict": ("Verdict", ""),
            "contradicted": ("Pins", lambda found: "contradicted" if found else ""),
            "pair": ("Likeliest crossing", ""),
            "p_crossing": ("P(crossing)", sfm.probability_text),
            "crossing_threshold": ("Needs", sfm.probability_text),
            "p_monotonic": ("P(monotonic)", sfm.probability_text),
            "bayes_factor": ("Bayes factor", _factor),
        },
        charts.sensitivity,
        source="model",
        about="It repeats the preview with narrower and wider priors, and with other pins, one "
        "change at a time. A verdict that comes from the data stays the same.",
    ),
    "cmr-power": Entry(
        CMRPower,
        "The power of CMR",
        "Do correlations between the measures change how often coupled monotonic regression finds "
        "a true crossing? This is Fig. 3 of Sadil et al.",
        {
            "levels": "Levels",
            "correlations": "Correlations",
            "noise_sds": "Noise SDs",
            "trials": "Trials",
            "subjects": "Subjects",
            "studies": "Studies each",
            "samples": "Resamples",
            "alpha": "Test level",
            **SEED,
        },
        {
            "level": ("Level", ""),
            "correlation": ("Correlation", "g"),
            "noise_sd": ("Noise SD", ".2f"),
            **POWER,
        },
        charts.cmr_power,
        choices={"levels": CMRPower.levels},
        about="It simulates data in which two conditions truly cross, with more and more noise, "
        "and counts how often CMR notices.",
    ),
    "recovery": Entry(
        Recovery,
        "Model recovery",
        "Do the mixtures over orders pick out the model that made the data? These are Figs. 4 and "
        "5 of Sadil et al. It takes many minutes.",
        {
            "trial_correlations": "Trial corr.",
            "subject_correlations": "Subject corr.",
            "subjects": "Subjects",
            "items": "Items",
            **SEED,
        },
        {
            "truth": ("Truth", ""),
            "trial_correlation": ("Trial corr.", "g"),
            "subject_correlation": ("Subject corr.", "g"),
            "chosen": ("Best mixture", ""),
            "margin": ("Right one's lead (SE)", ".1f"),
            "converged": ("Converged", yes_or_no),
            "multimodal": ("Multimodal", yes_or_no),
        },
        charts.recovery,
        about="It simulates data from one latent variable and from two, fits both models to each "
        "data set, and checks that the right one predicts better.",
    ),
    "calibration": Entry(
        Calibration,
        "False alarms and power",
        "How often does each method call a trace non-monotonic, when it is and when it is not? "
        "All the cases take an hour; the paper’s rule (shared, subject, pooled) takes far longer.",
        {"studies": "Studies each", **SEED, "methods": "Methods", "cases": "Cases"},
        {
            "truth": ("Truth", ""),
            "case": ("Case", ""),
            "method": ("Method", method_words),
            "rate": ("Called non-monotonic", ".3f"),
            "low": POWER["low"],
            "high": POWER["high"],
        },
        charts.calibration,
        choices={"methods": METHODS, "cases": Calibration.cases},
        about="It simulates many studies whose truth is known, and counts how often each method "
        "finds a crossing. Where the truth has none, that is a false alarm.",
    ),
}
