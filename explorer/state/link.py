"""A `Setup` as the fragment of a web address, which a browser never sends to a server.

The fragment is `settings=VERSION.TEXT`, where TEXT is JSON, compressed by zlib, in URL-safe
base64. Every setting is written out, so that a later change of a default changes no link.
zlib's checksum tells when a link has been cut short or mistyped.
"""

from __future__ import annotations

import base64
import json
import re
import zlib
from dataclasses import asdict
from functools import cache
from typing import Any

import stan_free_models as sfm
from explorer.state.setup import Setup
from stan_free_models.checks import check_count, check_seed
from stan_free_models.regression.analysis import MAX_SAMPLES, METHODS

VERSION = 1
MAX_BYTES = 200_000
_FRAGMENT = re.compile(r"settings=(\d{1,6})\.([\w-]*)", re.ASCII)
_ASK_AGAIN = "Copy the whole link, or ask for it again."


def encode(setup: Setup) -> str:
    record = asdict(setup) | {"left_out": sorted(setup.left_out), "cmr": setup.cmr._asdict()}
    # A notebook may have given a count as a NumPy integer.
    packed = zlib.compress(json.dumps(record, separators=(",", ":"), default=int).encode(), level=9)
    return f"settings={VERSION}.{base64.urlsafe_b64encode(packed).decode().rstrip('=')}"


def decode(link: str) -> Setup:
    """Read a whole address, or only its fragment. Raises `sfm.InputError`."""
    # Mail programs break a long line, and may put brackets round it.
    found = _FRAGMENT.search("".join(link[:MAX_BYTES].split()))
    if not found:
        raise sfm.InputError(f"It holds no settings. {_ASK_AGAIN}")
    if int(found[1]) != VERSION:
        raise sfm.InputError(
            f"It is in format {found[1]}, and this version of State-Trace Explorer reads format "
            f"{VERSION}. Upgrade it, or ask for the link again."
        )
    setup = _validated(_unpacked(found[2]))
    check_seed(setup.seed)
    check_count("The number of CMR samples", setup.cmr.samples, 1, MAX_SAMPLES)
    check_count("The most draws of a mixture", setup.mixtures_max_draws, 20, 100_000)
    if setup.cmr.method not in METHODS:
        raise sfm.InputError(f"CMR has no method {setup.cmr.method!r}. {_ASK_AGAIN}")
    return setup


def _unpacked(text: str) -> bytes:
    stream = zlib.decompressobj()
    try:
        content = stream.decompress(base64.urlsafe_b64decode(text + "=="), MAX_BYTES)
    except (ValueError, zlib.error):
        content = b""
    if not stream.eof:
        raise sfm.InputError(f"It is damaged, perhaps cut short. {_ASK_AGAIN}")
    return content


def _validated(content: bytes) -> Setup:
    try:
        return _reader().validate_json(content, strict=True, extra="forbid")
    except ValueError as errors:
        first = errors.errors()[0]  # type: ignore[attr-defined]
        if isinstance(refusal := first.get("ctx", {}).get("error"), sfm.InputError):
            raise refusal from None
        setting = ".".join(map(str, first["loc"][:2])) or "its content"
        raise sfm.InputError(f"It has no valid value for {setting}. {_ASK_AGAIN}") from None


@cache
def _reader() -> Any:
    # Most pages never read a link.
    from pydantic import TypeAdapter

    return TypeAdapter(Setup)
