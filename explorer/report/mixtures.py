"""A comparison of mixtures as tables."""

from __future__ import annotations

import pandas as pd

import stan_free_models as sfm
from explorer.report.tables import SCORES, Table, Wording, order_wording, yes_or_no


def mixture_table(comparison: sfm.MixtureComparison) -> Table:
    wording: Wording = {
        "mixture": ("Mixture", ""),
        "components": ("Order pairs", ""),
        **SCORES,
        "r_hat": ("R-hat", ".2f"),
        "converged": ("Converged", yes_or_no),
        "multimodal": ("Multimodal", yes_or_no),
    }
    note = (
        "Elpd scores the prediction of trials left out; higher is better. Behind is the gap to the "
        "best by WAIC, with its standard error."
    )
    return Table("Mixtures", note, comparison.table.reset_index(), wording)


def component_table(comparison: sfm.MixtureComparison) -> Table:
    wording: Wording = {
        "mixture": ("Mixture", ""),
        **order_wording(comparison.model),
        "weight": ("Weight", ".2f"),
        "low": ("2.5%", ".2f"),
        "high": ("97.5%", ".2f"),
    }
    parts = {kind: mixture.components() for kind, mixture in comparison.fits.items()}
    frame = pd.concat(parts, names=["mixture"]).reset_index(level=0).reset_index(drop=True)
    average = ", averaged over subjects" * comparison.per_subject
    return Table("Weights", f"The share of trials that follow each pair{average}.", frame, wording)


def mean_table(comparison: sfm.MixtureComparison) -> Table:
    data = comparison.model.data
    rows = [
        {"mixture": kind, "condition": condition, "x": x, "y": y}
        for kind, mixture in comparison.fits.items()
        for condition, (x, y) in zip(
            data.conditions, mixture.fit.posterior.spread().mean, strict=True
        )
    ]
    wording = {"mixture": ("Mixture", ""), "condition": ("Condition", "")}
    wording |= {axis: (name, "#.3g") for axis, name in zip("xy", data.names, strict=True)}
    note = (
        "Each condition’s effect, averaged over the components, in probits or the data’s units. "
        "These can cross even though every component is monotonic."
    )
    return Table("Blended effects", note, pd.DataFrame(rows), wording)
