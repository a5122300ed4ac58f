"""The library's docstrings, as help for options and controls."""

import inspect
import re
from typing import Any

_PARAMETER = re.compile(r"^(\w+(?:, \w+)*)\n((?:    .*\n?)+)", re.MULTILINE)


def documented_parameters(documented: Any) -> dict[str, str]:
    return {
        name: " ".join(text.split())
        for names, text in _PARAMETER.findall(inspect.getdoc(documented) or "")
        for name in names.split(", ")
    }
