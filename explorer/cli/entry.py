"""Choose a subcommand, run it, and turn what goes wrong into a message and an exit code."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version

from explorer.cli import interrupt
from explorer.cli.printing import printable
from stan_free_models.errors import InputError

# Each is a module of this package, with `add_options(parser)` and `run(arguments)`.
COMMANDS = {
    "describe": "Show how a data file is read: its cells, and every row that is dropped.",
    "fit": "Ask whether one latent dimension explains the data.",
    "mixtures": "Compare the paper's mixtures over orders.",
    "cmr": "Test the same question by coupled monotonic regression.",
    "show": "Reopen a saved analysis, to print or export it with no refit.",
    "simulate": "Write data with a known truth as CSV.",
    "study": "Run a simulation study: plan a design, vary the priors, or repeat the paper's.",
    "lineup": "Make a lineup, give its p-value, estimate alpha, or plan a study of lineups.",
    "lessons": "Copy the lesson notebooks to a folder, for JupyterLab.",
    "rounds": "List the rounds that classes have voted in, or export their picks.",
}
REFUSED, PIPE_CLOSED = 2, 141


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A redirected stream on Windows cannot encode α, or most users' labels.
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        arguments = _parser(words).parse_args(words)
        arguments.run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        # Python flushes once more on its way out, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return PIPE_CLOSED
    except (InputError, OSError) as error:
        print(printable(f"trace-explorer: {error}"), file=sys.stderr)
        return REFUSED
    except KeyboardInterrupt:
        print(interrupt.MESSAGE, file=sys.stderr)
        return interrupt.INTERRUPTED
    return 0


def _parser(words: list[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "trace-explorer",
        description="Bayesian state-trace analysis. With no command, serves the dashboard.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=version("state-trace-explorer"))
    parser.add_argument("--port", type=int, help="the dashboard's port (default: 8866, if free)")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument(
        "--host",
        nargs="?",
        const="0.0.0.0",
        metavar="ADDRESS",
        help="serve a class, on this address (default: all of this computer's)",
    )
    parser.add_argument(
        "--max-tabs",
        type=int,
        metavar="N",
        help="a class's open tabs (default: what memory allows)",
    )
    parser.set_defaults(run=_serve)
    commands = parser.add_subparsers(title="commands", metavar="[COMMAND]")
    chosen = next((word for word in words if word in COMMANDS), None)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        # Only the chosen command is imported, so that --help waits for no other's libraries.
        if name == chosen:
            module = importlib.import_module(f"explorer.cli.{name}")
            command.add_argument("--json", action="store_true", help="print JSON, not tables")
            module.add_options(command)
            command.set_defaults(run=module.run)
    return parser


def _serve(arguments: argparse.Namespace) -> None:
    from explorer.serve import serve

    serve(
        arguments.port, not arguments.no_browser, host=arguments.host, max_tabs=arguments.max_tabs
    )
