"""A state trace of means that are given exactly, with no data behind them."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

import stan_free_models as sfm
from explorer.plots import style
from explorer.plots.trace_values import EVIDENCE_MASS, Trace, ellipses, labelled_points
from stan_free_models.illustrations import crossing_pairs


def sketch(
    labels: tuple[str, ...], means: np.ndarray, names: tuple[str, str], span: tuple[float, float]
) -> Trace:
    """The means, joined from left to right, with every crossing marked."""
    details = [f"{names[0]}: {x:.2f}\n{names[1]}: {y:.2f}" for x, y in means]
    colours, frame, lines = style.condition_colours(labels), (span, span), [_rising(means)]
    return Trace(
        names=names,
        limits=frame,
        points=labelled_points(labels, means, details, colours, frame, lines),
        intervals=[],
        lines=lines,
        crossing=[_rising(means[pair]) for pair in crossing_pairs(means)],
        means=[],
        evidence=[],
        truth=[],
    )


def with_account(trace: Trace, seen: sfm.Spread, claimed: sfm.Spread) -> Trace:
    """Clouds round the means, and dashed ones where a model puts them (Sadil et al., Fig. 1)."""
    colours = style.condition_colours(seen.conditions)
    marks = [
        {"x": x, "y": y, "colour": colours[label], "title": label, "detail": f"{x:.2f}, {y:.2f}"}
        for label, (x, y) in zip(claimed.conditions, claimed.mean, strict=True)
    ]
    return replace(
        trace,
        lines=[],
        crossing=[],
        evidence=ellipses(seen, EVIDENCE_MASS, colours),
        truth=ellipses(claimed, EVIDENCE_MASS, dict.fromkeys(colours, style.MUTED)),
        fitted=marks,
        fitted_line=[_rising(claimed.mean)],
    )


def _rising(points: np.ndarray) -> dict[str, list[float]]:
    # Rounded, so that points which tie on x are taken from the bottom up.
    xs, ys = points[np.lexsort(points.round(9).T[::-1])].T.tolist()
    return {"xs": xs, "ys": ys}
