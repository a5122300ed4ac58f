"""Everything that the server offers besides the dashboard."""

from pathlib import Path
from typing import Any

from explorer.lessons.files import lesson_files
from explorer.voting import handlers as voting


def notebooks() -> dict[str, Path]:
    """Notebooks served as the dashboard is, by path, such as "/lessons/1".

    They need the token, count as open tabs, and have a kernel a visit.
    """
    return {f"/lessons/{path.name}": path for path in lesson_files()}


def handlers() -> list[tuple[Any, ...]]:
    """Tornado routes. `environment` is set by the time this is called.

    A `tornado.web.RequestHandler` is open to anyone who can reach the server. A `JupyterHandler`
    needs a token, and `access.is_teacher(handler.current_user)` tells which one was given.
    """
    return [*voting.routes()]
