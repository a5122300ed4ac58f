"""What the server tells its kernels. In a notebook or a script, nothing is set."""

import os

ADDRESS = "STATE_TRACE_ADDRESS"
QUEUE = "STATE_TRACE_QUEUE"
ROLE = "STATE_TRACE_ROLE"
TEACHER, STUDENT = "teacher", "student"


def address() -> str | None:
    """Where visitors reach `trace-explorer`'s server, ending in a slash. It holds no token."""
    return os.environ.get(ADDRESS)


def in_class() -> bool:
    """Whether the server was started with `--host`, so that its visitors are not its owner."""
    return ROLE in os.environ


def is_teacher() -> bool:
    """Whether this page was opened with the teacher's link. Outside a class, always."""
    return os.environ.get(ROLE, TEACHER) == TEACHER


def queue() -> str | None:
    """How to reach the workers that all pages share, if they do. It holds a secret."""
    return os.environ.get(QUEUE)
