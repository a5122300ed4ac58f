"""An analysis as one file, which reopens with no refit and without JAX.

Files must open in every later release. To change what is stored, add a format module beside
`saved_v2`, write with it, and keep the old one's `read` and its sample in the tests.
"""

from __future__ import annotations

import os
import zipfile
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import IO, NamedTuple

from ..errors import InputError
from ..orders import Orders
from ..results import Result
from . import saved_v1, saved_v2
from .atomic import write_atomically
from .saved_archive import DOCUMENT, Unpacked, pack

FORMAT = "state-trace-explorer analysis"
VERSION = 2
_READERS = {1: saved_v1.read, 2: saved_v2.read}
File = str | os.PathLike[str] | IO[bytes]


class Saved(NamedTuple):
    result: Result
    tried: tuple[Orders, ...]


def save(result: Result, path: File, tried: Sequence[Orders] = ()) -> None:
    """Write the data, settings, seed and draws of a full fit to a path or a binary stream.

    The file appears whole or not at all. It replaces an earlier analysis, but no other file.
    `tried` keeps the other pins that were looked at, for a report to list.
    """
    if not isinstance(result, Result):
        raise InputError("Only a full fit can be saved. Give the result of model.fit().")
    header = {"format": FORMAT, "version": VERSION, "written_by": version("state-trace-explorer")}
    content = pack(header | saved_v2.write(result, tried))
    if not isinstance(path, str | os.PathLike):
        path.write(content)
        return
    path = Path(path).expanduser()
    try:
        if path.exists() and not _replaceable(path):
            raise InputError(f"{path} exists, and is not a saved analysis. Choose another name.")
        write_atomically(path, content)
    except OSError as error:
        raise InputError(
            f"{path} could not be written ({error.strerror}). Choose another place."
        ) from error


def load(path: File) -> Result:
    """Reopen a saved analysis from a path or a binary stream. Nothing in the file is run."""
    return read(path).result


def read(path: File) -> Saved:
    """Like `load`, with the pins that were tried."""
    if isinstance(path, str | os.PathLike):
        path = Path(path).expanduser()
        if not path.is_file():
            raise InputError(f"There is no file {path}. Check its name and folder.")
    name = str(getattr(path, "name", "The file"))
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(name, Unpacked(name, archive))
    except InputError:
        raise
    except PermissionError as error:
        raise InputError(f"You may not read {name}. Check its permissions.") from error
    # Zip, zlib, JSON, NumPy and pandas each fail in their own ways on broken content.
    except Exception as error:
        raise _damaged(name) from error


def _read(name: str, unpacked: Unpacked) -> Saved:
    document = unpacked.document
    if document["format"] != FORMAT:
        raise _damaged(name)
    if document["version"] > VERSION:
        raise InputError(
            f"{name} was saved by a newer State-Trace Explorer (format {document['version']}; "
            f"this release reads up to {VERSION}). Upgrade to open it."
        )
    try:
        return Saved(*_READERS[document["version"]](document, unpacked.array))
    except InputError as error:
        raise _damaged(name) from error


def _damaged(name: str) -> InputError:
    return InputError(
        f"{name} is damaged, or is not a saved analysis. Open a file that State-Trace Explorer "
        "saved (.stx), or copy it again from the original."
    )


def _replaceable(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with zipfile.ZipFile(path) as archive:
            return DOCUMENT in archive.namelist()
    except zipfile.BadZipFile:
        return path.stat().st_size == 0
