"""What a state-trace plot shows, as plain values."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

import stan_free_models as sfm
from explorer.plots.geometry import ellipse, label_corners, limits
from explorer.plots.style import Colours, Rows, condition_colours

MEANS_MASS = 0.95
# Wider ellipses of the evidence would bury one another.
EVIDENCE_MASS = 0.5
LONGEST_LABEL = 28


@dataclass(frozen=True)
class Trace:
    names: tuple[str, str]
    limits: tuple[tuple[float, float], tuple[float, float]]
    points: Rows
    intervals: Rows
    lines: Rows
    crossing: Rows
    means: Rows  # Ellipses: the posterior of the condition means.
    evidence: Rows  # Ellipses: the estimated spread of the evidence.
    truth: Rows  # Ellipses: the simulated spread of the evidence.
    criteria: tuple[bool, bool] = (False, False)  # Whether 0 divides errors from correct answers.
    fitted: Rows = ()  # CMR's fitted means, and the line through them.
    fitted_line: Rows = ()


def observed_trace(
    data: sfm.Data,
    posterior: sfm.Posterior | None = None,
    crossing: Sequence[str] | None = None,
    colours: Colours | None = None,
) -> Trace:
    """Observed means with their intervals, inside the posterior of the means.

    `crossing` names a pair of conditions to point out.
    """
    colours = colours or condition_colours(data.conditions)
    summary = _summary(data)
    centres = summary[["x_mean", "y_mean"]].to_numpy()
    bounds = summary[["x_low", "y_low", "x_high", "y_high"]].to_numpy().reshape(-1, 2, 2)
    details = [
        "\n".join(
            _observed(row, measure, name) for measure, name in zip("xy", data.names, strict=True)
        )
        for row in summary.to_dict("records")
    ]
    intervals = [
        {"xs": xs, "ys": ys, "colour": colours[label]}
        for label, (x, y), (low, high) in zip(data.conditions, centres, bounds, strict=True)
        for xs, ys in (([low[0], high[0]], [y, y]), ([x, x], [low[1], high[1]]))
        if np.isfinite([xs, ys]).all()
    ]
    means = ellipses(_means(posterior, "data"), MEANS_MASS, colours)
    extent = _extent([centres, bounds.reshape(-1, 2)], means)
    x_limits, y_limits = (
        # A fixed frame lets simulated points be seen to move.
        (-0.03, 1.03) if binary and data.simulation else limits(values, proportion=binary)
        for values, binary in zip(extent, _binary(data), strict=True)
    )
    frame, lines = (x_limits, y_limits), _lines(data, centres)
    return Trace(
        names=_axis_names(data, "proportion correct", "mean"),
        limits=frame,
        points=labelled_points(data.conditions, centres, details, colours, frame, lines),
        intervals=intervals,
        lines=lines,
        crossing=_crossing(data, centres, crossing),
        means=means,
        evidence=[],
        truth=[],
    )


def evidence_trace(
    data: sfm.Data,
    posterior: sfm.Posterior | None = None,
    crossing: Sequence[str] | None = None,
    colours: Colours | None = None,
) -> Trace | None:
    """The evidence behind the answers (Sadil et al., Figs. 1 and 4).

    None when there is neither a posterior nor a simulated truth to draw it from.
    """
    colours = colours or condition_colours(data.conditions)
    truth = _restricted(data.simulation.spread(), data.conditions) if data.simulation else None
    estimate = posterior.spread() if posterior else None
    spread = estimate or truth
    if spread is None:
        return None
    origin = "estimated" if estimate else "true"
    details = [
        f"{data.names[0]}: {x:.3g}\n{data.names[1]}: {y:.3g}\n"
        f"correlation of the evidence: {cov[0, 1] / np.sqrt(cov[0, 0] * cov[1, 1]):.2f} ({origin})"
        for (x, y), cov in zip(spread.mean, spread.covariance, strict=True)
    ]
    evidence, true = (ellipses(each, EVIDENCE_MASS, colours) for each in (estimate, truth))
    x_extent, y_extent = _extent([spread.mean], [*evidence, *true])
    frame, lines = (limits(x_extent), limits(y_extent)), _lines(data, spread.mean)
    return Trace(
        names=_axis_names(data, "evidence, in probits", "single scores"),
        limits=frame,
        points=labelled_points(data.conditions, spread.mean, details, colours, frame, lines),
        intervals=[],
        lines=lines,
        crossing=_crossing(data, spread.mean, crossing),
        means=ellipses(_means(posterior, "latent"), MEANS_MASS, colours),
        evidence=evidence,
        truth=true,
        criteria=_binary(data),
    )


def traces(data: sfm.Data) -> list[list[str]]:
    """For crossed factors, the conditions that differ only in the factor with the most levels."""
    factors = data.factors
    if factors is None or factors.shape[1] < 2:
        return []
    return runs_along(factors, factors.nunique()[::-1].idxmax())


def runs_along(factors: pd.DataFrame, factor: str) -> list[list[str]]:
    others = [name for name in factors if name != factor]
    groups = factors.groupby(others, observed=True, sort=False)
    return [list(group.index) for _, group in groups if len(group) > 1]


# Data and posteriors are frozen, and each is drawn many times.
@lru_cache(maxsize=1)
def _summary(data: sfm.Data) -> pd.DataFrame:
    return data.summary()


@lru_cache(maxsize=2)
def _means(posterior: sfm.Posterior | None, scale: Any) -> sfm.Spread | None:
    return posterior.condition_means(scale) if posterior else None


def _binary(data: sfm.Data) -> tuple[bool, bool]:
    return data.kinds[0] == "binary", data.kinds[1] == "binary"


def _axis_names(data: sfm.Data, if_binary: str, if_continuous: str) -> tuple[str, str]:
    x, y = (
        f"{name} ({if_binary if binary else if_continuous})"
        for name, binary in zip(data.names, _binary(data), strict=True)
    )
    return x, y


def _observed(row: dict[Any, Any], measure: str, name: str) -> str:
    mean, low, high, count = (row[f"{measure}_{part}"] for part in ("mean", "low", "high", "n"))
    interval = f" ({low:.3g} to {high:.3g})" if np.isfinite(low) else ""
    return f"{name}: {mean:.4g}{interval}, {count:,} observations"


def _restricted(spread: sfm.Spread, conditions: tuple[str, ...]) -> sfm.Spread:
    rows = [spread.conditions.index(label) for label in conditions]
    return sfm.Spread(conditions, spread.mean[rows], spread.covariance[rows])


def ellipses(spread: sfm.Spread | None, mass: float, colours: Colours) -> Rows:
    if spread is None:
        return []
    rows = []
    for label, mean, cov in zip(spread.conditions, spread.mean, spread.covariance, strict=True):
        if np.isfinite(cov).all():
            xs, ys = ellipse(mean, cov, mass).tolist()
            rows.append({"xs": xs, "ys": ys, "colour": colours[label]})
    return rows


def _extent(points: list[np.ndarray], outlines: Rows) -> np.ndarray:
    return np.hstack([*(each.T for each in points), *([row["xs"], row["ys"]] for row in outlines)])


def labelled_points(
    labels: Sequence[str],
    centres: np.ndarray,
    details: list[str],
    colours: Colours,
    frame: Any,
    lines: Rows,
) -> Rows:
    drawn = np.flatnonzero(np.isfinite(centres).all(axis=1)).tolist()
    low, high = np.array(frame).T
    texts = [_shortened(labels[index]) for index in drawn]
    paths = [(np.transpose([line["xs"], line["ys"]]) - low) / (high - low) for line in lines]
    corners = label_corners((centres[drawn] - low) / (high - low), texts, paths).tolist()
    return [
        {
            "x": centres[index, 0],
            "y": centres[index, 1],
            "colour": colours[labels[index]],
            "title": labels[index],
            "detail": details[index],
            "text": text,
            "anchor": f"{'bottom' if up > 0 else 'top'}_{'left' if right > 0 else 'right'}",
            "dx": 11 * right,
            "dy": -9 * up,
        }
        for index, text, (right, up) in zip(drawn, texts, corners, strict=True)
    ]


def _shortened(label: str) -> str:
    return label if len(label) <= LONGEST_LABEL else label[: LONGEST_LABEL - 1] + "…"


def _lines(data: sfm.Data, centres: np.ndarray) -> Rows:
    # With one factor, join from left to right: a monotonic trace then never goes down.
    left_to_right = [data.conditions[index] for index in np.argsort(centres[:, 0])]
    return [_line(data, centres, labels) for labels in traces(data) or [left_to_right]]


def _crossing(data: sfm.Data, centres: np.ndarray, pair: Sequence[str] | None) -> Rows:
    return [_line(data, centres, pair)] if pair else []


def _line(data: sfm.Data, centres: np.ndarray, labels: Sequence[str]) -> dict[str, list[float]]:
    points = centres[[data.conditions.index(label) for label in labels]]
    xs, ys = points[np.isfinite(points).all(axis=1)].T.tolist()
    return {"xs": xs, "ys": ys}
