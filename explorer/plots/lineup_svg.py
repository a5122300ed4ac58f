"""A lineup's panels as SVG. Twenty Bokeh figures take seconds to draw, and these no script.

Panels are drawn from `Lineup.values` alone, on common axes, by code that never sees the targets.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from html import escape
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtri

from explorer.plots.style import FONT, INK, MUTED, PALETTE

if TYPE_CHECKING:
    from stan_free_models.lineups import Lineup

WIDTH, HEIGHT = 800, 600
_MARGIN = 40
# Marks in one path do not darken where they overlap, so they are dealt among several.
_LAYERS = 8
# Groups differ in shape as well as colour. Each is drawn round the pen, at a radius of 1.
_SHAPES = (
    "m{n},0a{r},{r} 0 1 0 {d},0a{r},{r} 0 1 0 -{d},0",
    "m{n},{n}h{d}v{d}h-{d}z",
    "m0,{n}l{r},{d}h-{d}z",
    "m0,{n}l{r},{r}l{n},{r}l{n},{n}z",
    "m0,{r}l{r},-{d}h-{d}z",
    "m{r},0l-{d},{r}v-{d}z",
    "m{n},0l{d},{r}v-{d}z",
)
_OPEN = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}"'
_GROUND = f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#f3f5f8"/>'


def panel_svgs(lineup: Lineup) -> list[str]:
    """One self-contained SVG a panel, 4 wide by 3 high. It holds no text, not even its number."""
    return [f"{_OPEN.format(WIDTH, HEIGHT)}>{marks}</svg>" for marks in _panels(lineup)]


def key_html(lineup: Lineup) -> str:
    """What the axes and the marks mean, to go beside the panels."""
    entries = [
        f'<span style="white-space:nowrap">{_OPEN.format(24, 24)} width="12" height="12">'
        f"{_group_marks(np.array([12]), np.array([12]), group, 11)}</svg> {escape(label)}</span>"
        for group, label in enumerate(lineup.labels(lineup.colour) if lineup.colour else ())
    ]
    return " &ensp;".join([escape(lineup.axes), *entries])


def sheet_svg(lineup: Lineup) -> str:
    """The whole lineup on one sheet, with numbered panels and a key, to print or project."""
    columns = columns_for(lineup.panels)
    step_x, step_y = WIDTH + 30, HEIGHT + 30
    parts = []
    for index, marks in enumerate(_panels(lineup)):
        left, top = 30 + index % columns * step_x, 30 + index // columns * step_y
        number = _text(16, 66, str(index + 1))
        parts.append(f'<g transform="translate({left} {top})">{marks}{number}</g>')
    width, bottom = columns * step_x + 30, math.ceil(lineup.panels / columns) * step_y + 90
    parts.append(_text(30, bottom, lineup.axes))
    for group, label in enumerate(lineup.labels(lineup.colour) if lineup.colour else ()):
        left = 60 + group % columns * step_x
        bottom += 80 * (group % columns == 0)
        mark = _group_marks(np.array([left]), np.array([bottom - 20]), group, 22)
        parts += [mark, _text(left + 45, bottom, label if len(label) < 24 else label[:22] + "…")]
    return (
        f'{_OPEN.format(width, bottom + 40)} font-family="{FONT}" font-size="56">'
        f'<rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )


def columns_for(panels: int) -> int:
    return math.ceil(math.sqrt(panels))


def _panels(lineup: Lineup) -> Iterator[str]:
    return (_GROUND + marks for marks in _DRAWERS[lineup.plot](lineup))


def _scatter(lineup: Lineup) -> Iterator[str]:
    x, y = lineup.values(str(lineup.x)), lineup.values(lineup.y)
    is_residual, is_trace = lineup.plot == "residual", lineup.plot == "trace"
    up = _up(np.array([-1, 1]) * np.abs(y).max() if is_residual else y)
    zero = _line([0, WIDTH], [HEIGHT // 2] * 2, MUTED) if is_residual else ""
    groups = lineup.values(lineup.colour) if lineup.colour else np.zeros(x.shape, dtype=int)
    radius = 24 if is_trace else _radius(lineup.points)
    for xs, ys, members in zip(_across(x)(x), up(y), groups, strict=True):
        parts = [_trace_line(xs, ys) if is_trace else zero]
        if lineup.colour:
            for group in np.unique(members):
                chosen = members == group
                parts.append(_group_marks(xs[chosen], ys[chosen], group, radius + 2))
        else:
            parts.append(_dots(xs, ys, radius))
        yield "".join(parts)


def _trace_line(xs: np.ndarray, ys: np.ndarray) -> str:
    """Along the diagonal. Joined left to right, a near tie on x would look like a plunge."""
    order = np.argsort(xs / WIDTH - ys / HEIGHT, kind="stable")
    return _line(xs[order], ys[order], INK, 9)


def _qq(lineup: Lineup) -> Iterator[str]:
    y = np.sort(lineup.values(lineup.y))
    x = ndtri((np.arange(lineup.points) + 0.5) / lineup.points)
    across, up = _across(x), _up(y)
    # One line for all panels: a line of its own would be a second way for a panel to differ.
    line = _line(across(x[[0, -1]]), up(y.mean() + y.std() * x[[0, -1]]), MUTED)
    clipped = f'<svg width="{WIDTH}" height="{HEIGHT}">{line}</svg>'
    return (clipped + _dots(across(x), ys, _radius(lineup.points)) for ys in up(y))


def _histogram(lineup: Lineup) -> Iterator[str]:
    y = lineup.values(lineup.y)
    bins = int(np.clip(2 * lineup.points ** (1 / 3), 8, 30))
    edges = np.histogram_bin_edges(y, bins)
    if (y == np.round(y)).all():
        # Bins that hold different numbers of whole values would comb every panel.
        step = math.ceil((np.ptp(y) + 1) / bins)
        edges = np.arange(y.min() - 0.5, y.max() + step, step)
    counts = np.array([np.histogram(row, edges)[0] for row in y])
    xs, up = _across(edges)(edges), _up(np.array([0, counts.max()]))
    for tops in up(counts):
        bars = "".join(
            f"M{left},{HEIGHT - _MARGIN}V{top}H{right}V{HEIGHT - _MARGIN}z"
            for left, right, top in zip(xs, xs[1:], tops, strict=False)
        )
        yield f'<path d="{bars}" fill="{PALETTE[0]}" stroke="#f3f5f8" stroke-width="3"/>'


def _box(lineup: Lineup) -> Iterator[str]:
    y, groups = lineup.values(lineup.y), lineup.values(str(lineup.x))
    count = len(lineup.labels(str(lineup.x)))
    step = (WIDTH - 2 * _MARGIN) / count
    half, up = round(0.3 * step), _up(y)
    for values, members in zip(y, groups, strict=True):
        parts = []
        for group in np.unique(members):
            own, x = values[members == group], round(_MARGIN + (group + 0.5) * step)
            quartiles = np.quantile(own, [0.25, 0.5, 0.75])
            reach = 1.5 * (quartiles[2] - quartiles[0])
            inside = (own >= quartiles[0] - reach) & (own <= quartiles[2] + reach)
            low, first, median, third, high = up(
                np.array([own[inside].min(), *quartiles, own[inside].max()])
            )
            outliers = np.unique(up(own[~inside]))
            parts.append(
                f'<path d="M{x},{low}V{first}M{x},{third}V{high}M{x - half},{first}V{third}'
                f'H{x + half}V{first}z" fill="#bcd9ec" stroke="{INK}" stroke-width="4"/>'
                + _line([x - half, x + half], [median, median], INK, 9)
                + _dots(np.full(len(outliers), x), outliers, 8)
            )
        yield "".join(parts)


_DRAWERS = {
    **dict.fromkeys(("scatter", "residual", "trace"), _scatter),
    **{"qq": _qq, "histogram": _histogram, "box": _box},
}


def _across(values: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    return _scale(values, _MARGIN, WIDTH - _MARGIN)


def _up(values: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    return _scale(values, HEIGHT - _MARGIN, _MARGIN)


def _scale(values: np.ndarray, start: int, end: int) -> Callable[[np.ndarray], np.ndarray]:
    middle, span = values.min() / 2 + values.max() / 2, np.ptp(values) or 1
    return lambda at: np.rint((start + end) / 2 + (at - middle) / span * (end - start)).astype(int)


def _radius(points: int) -> int:
    return int(np.clip(48 / points**0.3, 3, 16))


def _dots(xs: np.ndarray, ys: np.ndarray, radius: int) -> str:
    look = f'stroke="{PALETTE[0]}" stroke-width="{2 * radius}" stroke-linecap="round"'
    return f'<g {look} stroke-opacity=".65">{_layers(xs, ys, "h0")}</g>'


def _group_marks(xs: np.ndarray, ys: np.ndarray, group: int, radius: int) -> str:
    shape = _SHAPES[group % len(_SHAPES)].format(r=radius, n=-radius, d=2 * radius)
    look = f'fill="{PALETTE[group % len(PALETTE)]}" fill-opacity=".85"'
    return f"<g {look}>{_layers(xs, ys, shape)}</g>"


def _layers(xs: np.ndarray, ys: np.ndarray, shape: str) -> str:
    marks = [f"M{x},{y}{shape}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
    layers = (marks[first::_LAYERS] for first in range(min(_LAYERS, len(marks))))
    return "".join(f'<path d="{"".join(layer)}"/>' for layer in layers)


def _line(xs: np.typing.ArrayLike, ys: np.typing.ArrayLike, colour: str, width: int = 3) -> str:
    corners = " ".join(f"{x},{y}" for x, y in np.column_stack([xs, ys]).tolist())
    return f'<polyline points="{corners}" fill="none" stroke="{colour}" stroke-width="{width}"/>'


def _text(x: int, y: int, text: str) -> str:
    return f'<text x="{x}" y="{y}" fill="{INK}">{escape(text)}</text>'
