"""Jobs whose progress, answer and failure go into a state, under the request that made them."""

from collections.abc import Callable
from typing import Any

from explorer.jobs.worker import Job


def filed_job(
    task: Callable[[Any], Any],
    request: object,
    update: Callable[[Callable[[Any], Any]], None],
    patience: float = 0,
    heavy: bool = True,
) -> Job:
    """`update` applies a change to a state that has `progressed`, `answered` and `failed`."""
    return Job(
        task,
        on_done=lambda value: update(lambda state: state.answered(request, value)),
        on_progress=lambda value: update(lambda state: state.progressed(request, value)),
        on_error=lambda message: update(lambda state: state.failed(request, message)),
        patience=patience,
        heavy=heavy,
    )
