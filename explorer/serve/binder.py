"""A Jupyter server extension, with which all of that server's kernels share its workers.

Binder has memory for one fit at a time, however many pages and notebooks are open.
"""

from typing import Any

from explorer.jobs.shared import SharedWorkers


def _load_jupyter_server_extension(_server: Any) -> None:
    SharedWorkers().start()
