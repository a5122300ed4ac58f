"""Serve the dashboard with Voila, to one user or to a class.

`serve` loads on first use, so that a kernel can read `environment` without importing Voila.
"""

import sys
from typing import TYPE_CHECKING

import lazy_loader

if TYPE_CHECKING:
    from explorer.serve.server import serve as serve

# jsonschema loads this optional checker of web addresses if it can. Building its grammar would
# double the server's start-up, and Voila never uses it.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submod_attrs={"server": ["serve"]})
