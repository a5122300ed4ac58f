"""What this machine, or this container, has room for."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

GB = 10**9
# Measured by the `classroom` benchmark, and rounded up.
TAB_BYTES, HEAVY_JOB_BYTES = GB // 5, 5 * GB // 4
MOST_TABS = 100
# Control groups, versions 2 and 1, as seen from inside a container.
CGROUP_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@cache
def cores() -> int:
    from joblib import cpu_count  # It respects a container's quota, and the process's affinity.

    return cpu_count()


def memory() -> int:
    """In bytes. JupyterHub, and so Binder, states its limit in MEM_LIMIT."""
    found = [psutil.virtual_memory().total]
    with suppress(KeyError, ValueError):
        found.append(int(os.environ["MEM_LIMIT"]))
    for file in CGROUP_FILES:
        with suppress(OSError, ValueError):  # With no limit, it says "max".
            found.append(int(Path(file).read_text()))
    return min(found)


def is_small() -> bool:
    """Whether memory is too short to keep a worker that has no work."""
    return memory() < 3 * HEAVY_JOB_BYTES


def heavy_jobs() -> int:
    """How many run at once. Two if they fit, so that one long job does not hold up a class."""
    return _within_memory(max(2, cores() // 4), 3 * HEAVY_JOB_BYTES)


def quick_jobs() -> int:
    return _within_memory(max(2, cores()), 10 * TAB_BYTES)


def tabs() -> int:
    spare = memory() - heavy_jobs() * HEAVY_JOB_BYTES - quick_jobs() * TAB_BYTES
    return max(1, min(MOST_TABS, spare // TAB_BYTES))


def is_oversized(process: psutil.Process) -> bool:
    """Whether it has more memory than one visitor may take from a class."""
    return process.memory_info().rss > max(2 * HEAVY_JOB_BYTES, memory() // 4)


def _within_memory(wanted: int, bytes_each: int) -> int:
    return max(1, min(wanted, memory() // bytes_each))
