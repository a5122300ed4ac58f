"""The worker process: run each task that arrives on stdin, and answer on stdout.

A task is a pickled callable that takes a function for reporting progress. The replies are
(kind, pickled value) pairs: "started", any number of "progress", then "done" or "error".
"""

import os
import pickle
import queue
import signal
import sys
import threading
import traceback
from typing import Any, BinaryIO

from explorer.jobs.link import write
from stan_free_models.errors import InputError


def main() -> None:
    # Keep the pipes for ourselves, so that a library's print cannot corrupt them.
    tasks_in, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    if hasattr(os, "nice"):
        os.nice(3)  # A fit takes every core, and the page must still answer.
    tasks: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_receive, args=(tasks_in, tasks), daemon=True).start()

    def reply(kind: str, value: Any = None) -> None:
        write(replies, (kind, pickle.dumps(value, pickle.HIGHEST_PROTOCOL)))

    while True:
        try:
            task = pickle.loads(tasks.get())
            reply("started")
            reply("done", task(lambda progress: reply("progress", progress)))
        except InputError as error:
            reply("error", str(error))
        except MemoryError:
            reply("error", "There was not enough memory. Close other programs, or use less data.")
        except Exception as error:
            traceback.print_exc(file=sys.stderr)
            reply(
                "error",
                f"The computation failed unexpectedly ({type(error).__name__}: {error}). "
                "Try another seed or less extreme priors, and please report it.",
            )


def _receive(pipe: BinaryIO, tasks: "queue.SimpleQueue[bytes]") -> None:
    """Ends the process, even mid-task, once the parent has gone."""
    try:
        while True:
            tasks.put(pickle.load(pipe))
    finally:
        if hasattr(os, "killpg"):
            os.killpg(os.getpid(), signal.SIGKILL)
        os._exit(0)


if __name__ == "__main__":
    main()
