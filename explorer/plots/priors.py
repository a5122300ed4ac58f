"""What the priors expect, on the scale of accuracy."""

from __future__ import annotations

from typing import Any

import numpy as np
from bokeh.models import NumeralTickFormatter

import stan_free_models as sfm
from explorer.plots import style

_EDGES = np.linspace(0, 1, 21)
_DRAWS = 12_000
CURVE_DASHES = {"any": "solid", "lowest": "dashed", "highest": "dotted"}
CURVE_COLOURS = {"any": style.MUTED, "lowest": "#56b4e9", "highest": "#332288"}


def prior_curves(priors: sfm.Priors, n_conditions: int) -> style.Rows:
    """Densities of accuracy: for any condition when unconstrained, and for an order's two ends."""
    ordered = sfm.prior_predictive(priors, n_conditions, ordered=True, draws=_DRAWS)
    draws = {
        "any": (
            "Any condition, for the verdict",
            sfm.prior_predictive(priors, n_conditions, draws=_DRAWS),
        ),
        "lowest": ("The lowest condition of an order", ordered[:, 0]),
        "highest": ("The highest condition of an order", ordered[:, -1]),
    }
    return [
        {
            "xs": ((_EDGES[1:] + _EDGES[:-1]) / 2).tolist(),
            "ys": np.histogram(accuracy, _EDGES, density=True)[0].tolist(),
            "colour": CURVE_COLOURS[name],
            "dash": CURVE_DASHES[name],
            "title": title,
            "detail": "9 in 10 lie between {:.0%} and {:.0%}".format(
                *np.quantile(accuracy, [0.05, 0.95])
            ),
        }
        for name, (title, accuracy) in draws.items()
    ]


class PriorPlot:
    def __init__(self, **options: Any) -> None:
        plot = self.figure = style.blank_figure(
            **{
                "height": 110,
                "name": "priors",
                "min_border_left": 12,
                "min_border_right": 18,
                **options,
            },
            x_range=(0, 1),
            y_range=(0, 1),
            y_axis_location=None,
        )
        plot.xaxis.formatter = NumeralTickFormatter(format="0%")
        plot.ygrid.visible = False
        self._source = style.empty_source("xs", "ys", "colour", "dash", "title", "detail")
        curves = plot.multi_line(
            source=self._source, color="colour", line_dash="dash", line_width=2.5, name="curves"
        )
        style.add_hover(plot, curves)

    def show(self, curves: style.Rows) -> PriorPlot:
        style.fill(self._source, curves)
        self.figure.y_range.update(end=max(2.5, 1.05 * max(max(curve["ys"]) for curve in curves)))
        return self
