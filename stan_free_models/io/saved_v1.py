"""Version 1 of the saved format, name by name.

The names are written out, not taken from the classes, so that renaming an attribute cannot
change the format. `read` converts every value to its stated type, since files come from others.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ..comparison.verdict import Verdict
from ..data import Data
from ..model import Model
from ..orders import OrderPair, Orders
from ..posterior import DIMENSIONS, Posterior
from ..priors import Priors
from ..results import CorrelationTest, Diagnostics, Fit, Result
from ..sampling import Sampling
from ..simulation import Simulation

Json = dict[str, Any]
Arrays = Callable[[str], np.ndarray]
Schema = Mapping[str, Callable[[Any], Any]]


def _texts(values: Any) -> tuple[str, ...]:
    return tuple(map(str, values))


def _optional(convert: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda value: None if value is None else convert(value)


def _one_of(*choices: str) -> Callable[[Any], str]:
    return lambda value: choices[choices.index(value)]


def _each(convert: Callable[[Any], Any], names: str) -> dict[str, Callable[[Any], Any]]:
    return dict.fromkeys(names.split(), convert)


_DATA: Schema = {**_each(_texts, "names kinds notes"), "source": str}
_SIMULATION: Schema = {
    **_each(int, "subjects items random_seed"),
    **_each(tuple, "subject_scale item_scale deviation_scale kinds"),
    **_each(float, "subject_correlation item_correlation deviation_correlation"),
    "trial_correlation": lambda value: tuple(np.ravel(value).tolist()),
    "means": dict,
}
_ORDERS: Schema = {
    "conditions": _texts,
    **_each(_optional(str), "lowest highest"),
    **_each(tuple, "constraints x_constraints y_constraints"),
}
_PRIORS: Schema = {
    **_each(float, "lowest_mean lowest_sd span_sd gap_sd effect_sd"),
    **_each(tuple, "subject_scale item_scale deviation_scale noise_scale"),
    **_each(float, "trial_lkj subject_lkj item_lkj deviation_lkj"),
    "fix_first_gap": bool,
}
_MODEL: Schema = {"effects": str, "correlations": _texts}
_SAMPLING: Schema = {
    **_each(int, "chains min_draws max_draws min_ess max_pairs"),
    "max_r_hat": float,
}
_VERDICT: Schema = {
    "conclusion": _one_of("non-monotonic", "monotonic", "inconclusive"),
    "headline": str,
    "reasons": _texts,
    "pair": _optional(_texts),
    **_each(float, "p_crossing p_monotonic prior_monotonic bayes_factor"),
}
_ROW: Schema = {
    **_each(_texts, "x_order y_order"),
    "monotonic": bool,
    **_each(float, "probability elpd_waic elpd_loo elpd_diff se_diff mcse_elpd weight"),
    "converged": bool,
}
_DIAGNOSTICS: Schema = {
    "converged": bool,
    **_each(float, "r_hat ess effect_ess"),
    **_each(int, "divergences draws"),
}
_FIT: Schema = {"misses": _texts, "max_pareto_k": _optional(float), "high_pareto_k": _optional(int)}
_CORRELATION_TEST: Schema = _each(float, "elpd_diff se_diff")
_RESULT: Schema = {"random_seed": int, "comparison": str, **_each(_texts, "notes warnings")}


def write(result: Result, tried: Sequence[Orders]) -> Json:
    model, test = result.model, result.correlation_test
    return {
        **_out(result, _RESULT),
        "verdict": _out(result.verdict, _VERDICT),
        "table": [_out(row, _ROW) for row in result.table.itertuples()],
        "model": _out(model, _MODEL),
        "orders": _out(model.orders, _ORDERS),
        "orders_tried": [_out(orders, _ORDERS) for orders in tried],
        "priors": _out(model.priors, _PRIORS),
        "sampling": _out(result.sampling, _SAMPLING),
        "data": _write_data(model.data),
        "unconstrained": _write_fit(result.unconstrained),
        "fits": [_write_fit(fit) for fit in result.fits],
        "correlation_test": test and _out(test, _CORRELATION_TEST) | {"fit": _write_fit(test.fit)},
        "subject_crossing": _values(result.subject_crossing),
        "subject_log_odds": _values(result.subject_log_odds),
        "subject_weights": _values(result.by_subject),
    }


def read(saved: Json, array: Arrays) -> tuple[Result, tuple[Orders, ...]]:
    data = _read_data(saved["data"], array)
    orders, priors = (
        Orders(**_in(saved["orders"], _ORDERS)),
        Priors(**_in(saved["priors"], _PRIORS)),
    )
    table = pd.DataFrame([_in(row, _ROW) for row in saved["table"]])
    # This format has no threshold, since its rule depended on the constraints alone.
    threshold = 1 - 0.025 / max(int((orders.can_cross | orders.can_cross.T).sum()) // 2, 1)
    verdict = Verdict(**_in(saved["verdict"], _VERDICT), crossing_threshold=threshold)
    unconstrained = _read_fit(saved["unconstrained"], array, data)
    fits = tuple(_read_fit(fit, array, data) for fit in saved["fits"])
    pairs = list(zip(table["x_order"], table["y_order"], strict=True))
    _require([fit.pair for fit in fits] == pairs, "the fits do not follow the table")
    _require(set(verdict.pair or ()) <= set(data.conditions), "the crossing is of no conditions")
    subjects = pd.Index(data.subjects, name="subject")

    def by_subject(key: str, kind: type, **labels: Any) -> Any:
        return saved[key] and kind(array(saved[key]), subjects, **labels)

    test = saved["correlation_test"]
    result = Result(
        **_in(saved, _RESULT),
        model=Model(data, orders, priors=priors, **_in(saved["model"], _MODEL)),
        method="sampling",
        posterior=unconstrained.posterior,
        verdict=verdict,
        table=table,
        sampling=Sampling(**_in(saved["sampling"], _SAMPLING)),
        unconstrained=unconstrained,
        fits=fits,
        correlation_test=test
        and CorrelationTest(
            **_in(test, _CORRELATION_TEST), fit=_read_fit(test["fit"], array, data)
        ),
        subject_crossing=by_subject("subject_crossing", pd.Series, name="p_crossing"),
        subject_log_odds=by_subject("subject_log_odds", pd.Series, name="2 ln odds"),
        by_subject=by_subject("subject_weights", pd.DataFrame, columns=table.index),
    )
    return result, tuple(Orders(**_in(each, _ORDERS)) for each in saved["orders_tried"])


def _write_data(data: Data) -> Json:
    return {
        **_out(data, _DATA),
        "simulation": data.simulation and _out(data.simulation, _SIMULATION),
        "observations": write_columns(data.table),
        "dropped": write_columns(data.dropped.astype({"row": int, "reason": "category"})),
        "factors": None if data.factors is None else write_columns(data.factors.astype("category")),
    }


def _read_data(saved: Json, array: Arrays) -> Data:
    table, factors = read_columns(saved["observations"], array), None
    if saved["factors"] is not None:
        conditions = pd.Index(table["condition"].cat.categories, name="condition")
        factors = read_columns(saved["factors"], array).astype(str).set_axis(conditions)
    return Data(
        table,
        factors=factors,
        dropped=read_columns(saved["dropped"], array).astype({"row": int, "reason": str}),
        simulation=saved["simulation"] and Simulation(**_in(saved["simulation"], _SIMULATION)),
        **_in(saved, _DATA),
    )


def write_columns(table: pd.DataFrame) -> Json:
    return {
        str(name): {"labels": _texts(column.cat.categories), "values": column.cat.codes.to_numpy()}
        if isinstance(column.dtype, pd.CategoricalDtype)
        else {"values": column.to_numpy()}
        for name, column in table.items()
    }


def read_columns(saved: Json, array: Arrays) -> pd.DataFrame:
    columns: Json = {}
    for name, column in saved.items():
        columns[name] = array(column["values"])
        if "labels" in column:
            labels = list(_texts(column["labels"]))
            columns[name] = pd.Categorical.from_codes(columns[name], labels, ordered=True)
    return pd.DataFrame(columns)


def _write_fit(fit: Fit) -> Json:
    return {
        **_out(fit, _FIT),
        "pair": fit.pair,
        "diagnostics": _out(fit.diagnostics, _DIAGNOSTICS),
        "draws": fit.posterior.draws,
        "sample_stats": fit.sample_stats,
    }


def _read_fit(saved: Json, array: Arrays, data: Data) -> Fit:
    draws, stats = (
        {name: array(member) for name, member in saved[group].items()}
        for group in ("draws", "sample_stats")
    )
    chains, sizes = (
        draws["condition_effect"].shape[:2],
        {"condition": len(data.conditions), "measure": 2},
    )
    for name, values in draws.items():
        shape = (*chains, *(sizes[dimension] for dimension in DIMENSIONS[name]))
        _require(values.shape == shape and values.size > 0, f"{name} has the wrong shape")
    pair = saved["pair"] and OrderPair(*map(_texts, saved["pair"]))
    for order in pair or ():
        _require(sorted(order) == sorted(data.conditions), "an order is not of the conditions")
    return Fit(
        pair=pair,
        posterior=Posterior(data.conditions, data.names, data.kinds, draws),
        sample_stats=stats,
        diagnostics=Diagnostics(**_in(saved["diagnostics"], _DIAGNOSTICS)),
        **_in(saved, _FIT),
    )


def _out(source: Any, schema: Schema) -> Json:
    """JSON has no NaN or infinity, so those are the text that `float` reads back."""
    values = _in({name: getattr(source, name) for name in schema}, schema)
    return {
        name: repr(value) if isinstance(value, float) and not math.isfinite(value) else value
        for name, value in values.items()
    }


def _in(saved: Json, schema: Schema) -> Json:
    return {name: convert(saved[name]) for name, convert in schema.items()}


def _values(labelled: pd.Series | pd.DataFrame | None) -> np.ndarray | None:
    return None if labelled is None else labelled.to_numpy(dtype=float)


def _require(condition: bool, fault: str) -> None:
    if not condition:
        raise ValueError(fault)
