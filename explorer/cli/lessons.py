"""Copy the notebooks out of the package, to be opened in JupyterLab."""

import argparse
import json
import shutil
from pathlib import Path

from explorer.cli.printing import printable
from explorer.lessons.files import FOLDER


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default="notebooks", help="where to (default: notebooks)"
    )


def run(arguments: argparse.Namespace) -> None:
    arguments.folder.mkdir(parents=True, exist_ok=True)
    outcomes = {}
    for source in sorted(FOLDER.glob("*.ipynb")):
        target = arguments.folder / source.name
        # One that is already there may hold a student's work.
        if target.exists():
            outcomes[str(target)] = "kept as it was"
        else:
            shutil.copyfile(source, target)
            outcomes[str(target)] = "written"
    lines = (printable(f"{path}: {outcome}") for path, outcome in outcomes.items())
    print(json.dumps(outcomes) if arguments.json else "\n".join(lines))
