"""Wait for something slow, such as a download, while the page goes on answering."""

import asyncio
from collections.abc import Coroutine


def in_background(work: Coroutine[None, None, None]) -> asyncio.Task[None] | None:
    """Keep the task, or it may be collected. Outside a kernel, `work` is finished at once."""
    try:
        loop = asyncio.get_running_loop()
    except RuntimeError:
        return asyncio.run(work)
    return loop.create_task(work)
