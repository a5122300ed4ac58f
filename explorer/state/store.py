"""The one mutable thing behind a set of panels: which state is the present one."""

import asyncio
import threading
from collections.abc import Callable
from typing import Generic

from typing_extensions import TypeVar

from explorer.state.state import State

# A bare `Store` holds the first tab's state.
S = TypeVar("S", default=State)
Listener = Callable[[S], None]


class Store(Generic[S]):
    """Any thread may change the state. Views are redrawn on the kernel's event loop, once for a
    whole burst of changes; where there is no loop, as in a script, they are redrawn at once.
    """

    def __init__(self, state: S) -> None:
        self.state = state
        self._changed = threading.Condition()
        self._listeners: list[Listener[S]] = []
        self._views: list[Listener[S]] = []
        self._drawing = self._redraw_due = False
        self._loop: asyncio.AbstractEventLoop | None
        try:
            self._loop = asyncio.get_running_loop()
        except RuntimeError:
            self._loop = None

    def listen(self, listener: Listener[S]) -> None:
        """Call `listener` now, and on every change, in the thread that makes it."""
        with self._changed:
            self._listeners.append(listener)
            listener(self.state)

    def draw(self, view: Listener[S]) -> None:
        """Call `view` now, and soon after every change."""
        with self._changed:
            self._views.append(view)
            self._draw([view])

    def update(self, change: Callable[[S], S]) -> None:
        with self._changed:
            # A control that is being set from the state reports that as if a user had moved it.
            if self._drawing:
                return
            before, self.state = self.state, change(self.state)
            if self.state is before:
                return
            for listener in self._listeners:
                listener(self.state)
            self._changed.notify_all()
            self.redraw()

    def redraw(self) -> None:
        with self._changed:
            if self._loop is None:
                self._redraw()
            elif not self._redraw_due and not self._loop.is_closed():
                self._redraw_due = True
                self._loop.call_soon_threadsafe(self._redraw)

    def wait_for(self, reached: Callable[[S], object], timeout: float | None = None) -> S:
        with self._changed:
            if not self._changed.wait_for(lambda: reached(self.state), timeout):
                raise TimeoutError(f"The state was not reached in {timeout} seconds.")
            return self.state

    def _redraw(self) -> None:
        with self._changed:
            self._redraw_due = False
            self._draw(self._views)

    def _draw(self, views: list[Listener[S]]) -> None:
        outer, self._drawing = self._drawing, True
        try:
            for view in views:
                view(self.state)
        finally:
            self._drawing = outer
