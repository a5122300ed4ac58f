"""The report: one HTML page, with no script and nothing to fetch."""

from __future__ import annotations

import base64
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

import jinja2

import stan_free_models as sfm
from explorer.report.checks import check_grids
from explorer.report.figures import pictures
from explorer.report.methods import describe_pins, methods, references
from explorer.report.tables import tables
from stan_free_models.io.description import dropped_rows, overview

_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["base64"] = lambda content: base64.b64encode(content).decode()


def html_report(result: sfm.Result, tried: Sequence[sfm.Orders] = ()) -> str:
    """`tried` is every set of pins under which these data were looked at."""
    model, data = result.model, result.model.data
    figures, paragraphs = pictures(result), methods(result)
    pins = describe_pins(model.orders, data.names)
    others = dict.fromkeys(_pins_tried(orders, data) for orders in tried)
    return _TEMPLATES.get_template("page.html.j2").render(
        result=result,
        verdict=result.verdict,
        data=data,
        overview=overview(data),
        notes=dict.fromkeys([*dropped_rows(data), *data.notes, *result.notes]),
        pins=pins,
        others=[other for other in others if other != pins],
        figures={figure.name: figure for figure in figures},
        tables=tables(result) | check_grids(result),
        methods=paragraphs,
        references=references(" ".join([*paragraphs, *(figure.caption for figure in figures)])),
        version=version("state-trace-explorer"),
    )


def _pins_tried(orders: sfm.Orders, data: sfm.Data) -> str:
    same = set(orders.conditions) == set(data.conditions)
    among = "" if same else f", among the conditions {', '.join(orders.conditions)}"
    return describe_pins(orders, data.names) + among
