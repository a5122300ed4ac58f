"""An analysis as tables: unrounded for CSV and JSON, and worded for a page or a terminal."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

import stan_free_models as sfm
from explorer.report.spreadsheet import results_csv
from stan_free_models.comparison.verdict import probability_text
from stan_free_models.results import STATISTICS

# A column's heading, and a format specification or a function for its cells.
Wording = Mapping[str, tuple[str, str | Callable[[Any], str]]]
_ORDERS = ("x_order", "y_order")
SCORES: Wording = {
    "elpd_waic": ("elpd WAIC", ".1f"),
    "mcse_elpd": ("MC error", ".1f"),
    "elpd_loo": ("elpd LOO", ".1f"),
    "elpd_diff": ("Behind", ".1f"),
    "se_diff": ("SE", ".1f"),
}


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    note: str
    frame: pd.DataFrame
    wording: Wording

    def readable(self) -> pd.DataFrame:
        """The worded columns that have any value, as text."""
        columns = [
            pd.Series([_cell(value, form) for value in self.frame[name]], name=heading)
            for name, (heading, form) in self.wording.items()
            if name in self.frame and self.frame[name].notna().any()
        ]
        return pd.concat(columns, axis=1)


def tables(answer: sfm.Preview) -> dict[str, Table]:
    """Those that this preview or full fit has."""
    found = {
        "observed": _observed(answer.model.data),
        "orders": _orders(answer),
        "correlations": _correlations(answer.posterior),
        "parameters": _parameters(answer.posterior, "unconstrained fit"),
    }
    if isinstance(answer, sfm.Result):
        found["best_pair_parameters"] = _parameters(answer.best.posterior, "best order pair")
        found["diagnostics"] = _diagnostics(answer)
        found["checks"] = _checks(answer)
    found["subjects"] = _subjects(answer)
    return {name: table for name, table in found.items() if not table.frame.empty}


def named_fits(result: sfm.Result) -> dict[str, sfm.Fit]:
    """Pairs go by their number in the table of order pairs, since their orders can fill a line."""
    pairs = (f"pair-{number + 1}" for number in range(len(result.fits)))
    names = ("unconstrained", *pairs, "pair-1-no-correlations")
    return dict(zip(names, result.every_fit, strict=False))


def fit_words(name: str) -> str:
    return name.replace("-no-", ", no ").replace("-", " ")


def statistic_words(names: tuple[str, str]) -> dict[str, str]:
    """For the statistics of the predictive checks."""
    x, y = names
    return dict(zip(STATISTICS, (x, y, "both", f"{x} only", f"{y} only", "neither"), strict=True))


def order_wording(model: sfm.Model) -> Wording:
    return {
        column: (name, lambda order: sfm.describe_order(order, model.orders))
        for column, name in zip(_ORDERS, model.data.names, strict=True)
    }


def verdict_record(verdict: sfm.Verdict) -> dict[str, Any]:
    numbers = ("p_crossing", "crossing_threshold", "p_monotonic", "prior_monotonic", "bayes_factor")
    names = ("conclusion", "pair", *numbers, "headline", "reasons")
    return {name: getattr(verdict, name) for name in names}


def table_files(result: sfm.Result) -> dict[str, bytes]:
    """Every table as CSV, by file name. The byte-order mark tells Excel that they are UTF-8."""
    frames = {name: table.frame for name, table in tables(result).items()}
    frames["orders"] = frames["orders"].assign(
        **{column: frames["orders"][column].map(" < ".join) for column in _ORDERS}
    )
    verdict = result.verdict
    joined = {"pair": " and ".join(verdict.pair or ()), "reasons": " ".join(verdict.reasons)}
    frames["verdict"] = pd.DataFrame([verdict_record(verdict) | joined])
    return {f"{name}.csv": results_csv(frame) for name, frame in frames.items()}


def _observed(data: sfm.Data) -> Table:
    wording = {"condition": ("Condition", "")}
    for axis, name in zip("xy", data.names, strict=True):
        wording |= {
            f"{axis}_mean": (name, "#.4g"),
            f"{axis}_low": ("2.5%", "#.4g"),
            f"{axis}_high": ("97.5%", "#.4g"),
            f"{axis}_n": ("n", ",.0f"),
        }
    frame = data.summary().rename_axis("condition").reset_index()
    note = "Means over subjects, with 95% intervals and the number of observations."
    return Table("Observed means", note, frame, wording)


def _orders(answer: sfm.Preview) -> Table:
    model, frame = answer.model, answer.table.copy()
    frame.insert(0, "pair", range(1, len(frame) + 1))
    wording: Wording = {
        "pair": ("Pair", ""),
        **order_wording(model),
        "monotonic": ("Monotonic", yes_or_no),
        "probability": ("Probability", probability_text),
        **SCORES,
        "weight": ("Weight", ".2f"),
        "converged": ("Converged", yes_or_no),
    }
    note = "Conditions from low to high on each measure. Probability is from the unconstrained fit."
    if len(frame) < model.orders.n_pairs:
        note += f" The likeliest of each kind: {len(frame)} of {model.orders.n_pairs:,} pairs."
    if "elpd_waic" in frame and frame["elpd_waic"].notna().any():
        note += (
            " Elpd scores the prediction of trials left out; higher is better. Behind is the gap "
            "to the best by WAIC, with its standard error. Weight is PseudoBMA+."
        )
    elif "weight" in frame:
        note += " In this design a pair’s weight is its probability."
    return Table("Order pairs", note, frame, wording)


def _correlations(posterior: sfm.Posterior) -> Table:
    wording = {
        "level": ("Level", ""),
        "condition": ("Condition", ""),
        "median": ("Median", ".2f"),
        "low": ("2.5%", ".2f"),
        "high": ("97.5%", ".2f"),
    }
    note = "Between the two measures, in the unconstrained fit."
    return Table("Correlations", note, posterior.correlations(), wording)


def _parameters(posterior: sfm.Posterior, fit: str) -> Table:
    headings = {"mean": "Mean", "sd": "SD", "low": "2.5%", "high": "97.5%"}
    wording: Wording = {
        "parameter": ("Parameter", _parameter_words),
        **{name: (heading, _three_digits) for name, heading in headings.items()},
    }
    note = (
        "Effects and scales (SDs) are in probits for a binary measure, and in the data’s units for "
        "a continuous one."
    )
    note += " The gap scale is the SD of subjects’ log gaps." * ("gap_scale" in posterior.draws)
    frame = posterior.summary().rename_axis("parameter").reset_index()
    return Table(f"Parameters of the {fit}", note, frame, wording)


def _diagnostics(result: sfm.Result) -> Table:
    wording: Wording = {
        "fit": ("Fit", fit_words),
        "converged": ("Converged", yes_or_no),
        "r_hat": ("R-hat", ".3f"),
        "ess": ("ESS", ",.0f"),
        "divergences": ("Divergences", ",.0f"),
        "draws": ("Draws", ",.0f"),
        "max_pareto_k": ("Pareto k", ".2f"),
    }
    note = "R-hat, bulk effective sample size and Pareto k are each fit’s worst."
    frame = result.diagnostics.set_axis(pd.Index(named_fits(result), name="fit")).reset_index()
    return Table("Diagnostics", note, frame, wording)


def _checks(result: sfm.Result) -> Table:
    wording: Wording = {
        "fit": ("Fit", fit_words),
        "statistic": ("Outcome", statistic_words(result.model.data.names).__getitem__),
        "condition": ("Condition", ""),
        "observed": ("Observed", _three_digits),
        "expected": ("Expected", _three_digits),
        "low": ("2.5%", _three_digits),
        "high": ("97.5%", _three_digits),
        "p_value": ("p", ".3f"),
    }
    note = (
        "Each measure’s mean over trials, and the share of paired trials right on both, one or "
        "neither, beside the range in studies that the fit simulates."
    )
    checks = {
        name: fit.checks for name, fit in named_fits(result).items() if fit.checks is not None
    }
    frame = pd.concat(checks, names=["fit"]).reset_index(level=0) if checks else pd.DataFrame()
    return Table("Posterior predictive checks", note, frame.reset_index(drop=True), wording)


def _subjects(answer: sfm.Preview) -> Table:
    columns: dict[str, Any] = {"p_crossing": answer.subject_crossing}
    wording = {
        "subject": ("Subject", ""),
        "p_crossing": ("Probability of a crossing", ".2f"),
        "two_ln_odds": ("2 ln odds", ".2f"),
    }
    if isinstance(answer, sfm.Result):
        columns["two_ln_odds"] = answer.subject_log_odds
        if answer.by_subject is not None:
            for number, pair in enumerate(answer.table.index, start=1):
                columns[f"weight_pair_{number}"] = answer.by_subject[pair]
                wording[f"weight_pair_{number}"] = (f"Weight, pair {number}", ".2f")
    frame = pd.DataFrame({name: column for name, column in columns.items() if column is not None})
    note = "Each subject’s likeliest crossing, and any comparison of orders on their own trials."
    return Table("Subjects", note, frame.rename_axis("subject").reset_index(), wording)


def _cell(value: Any, form: str | Callable[[Any], str]) -> str:
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    return form(value) if callable(form) else format(value, form)


def yes_or_no(value: bool) -> str:
    return "yes" if value else "no"


def _three_digits(value: float) -> str:
    return f"{value:,.1f}" if abs(value) >= 100 else f"{value:#.3g}"


def _parameter_words(parameter: str) -> str:
    name, bracket, labels = parameter.partition("[")
    name = name.replace("deviation", "subject-by-condition").replace("_", " ").capitalize()
    return f"{name}: {labels[:-1]}" if bracket else name
