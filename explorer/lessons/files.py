"""Where the notebooks are."""

from pathlib import Path

_PACKAGED = Path(__file__).with_name("notebooks")
# A wheel holds them inside the package, and a checkout beside it.
FOLDER = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "notebooks"


def lesson_files() -> list[Path]:
    return sorted(FOLDER.glob("[0-9]-*.ipynb"))
