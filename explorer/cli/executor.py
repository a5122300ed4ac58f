"""The options that say where a long job runs."""

from __future__ import annotations

import argparse
from concurrent.futures import Executor
from contextlib import AbstractContextManager, nullcontext

from stan_free_models.executors import ProcessPool, dask_cluster


def add_executor(parser: argparse.ArgumentParser, default: str = "one a core") -> None:
    group = parser.add_argument_group("where to run", "The results are the same anywhere.")
    where = group.add_mutually_exclusive_group()
    where.add_argument(
        "--workers", type=int, metavar="N", help=f"processes on this computer (default: {default})"
    )
    where.add_argument(
        "--scheduler", metavar="ADDRESS", help="a Dask cluster, such as tcp://127.0.0.1:8786"
    )


def open_executor(arguments: argparse.Namespace) -> AbstractContextManager[Executor | None]:
    """Yields None if neither option was given, which leaves the choice to the library."""
    if arguments.scheduler is not None:
        return dask_cluster(arguments.scheduler)
    return nullcontext() if arguments.workers is None else ProcessPool(arguments.workers)
