"""Voila's handlers, changed so that a kernel answers only the browser that opened it."""

import time
from typing import Any
from urllib.parse import urlencode

from jupyter_server.auth.decorator import allow_unauthenticated
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.services.kernels.handlers import KernelHandler
from tornado import web
from tornado.ioloop import IOLoop
from voila.tornado.handler import TornadoVoilaHandler
from voila.tornado.kernel_websocket_handler import VoilaKernelWebsocketHandler

from explorer import environment
from explorer.serve.access import is_teacher
from explorer.serve.tabs import SPARE_DELAY_SECONDS, TABS_A_BROWSER, Tabs

GOING_AWAY = 1001  # How a browser closes the websockets of a tab that is closed or left.

# HTTP status, heading, explanation, and the seconds until the page tries again.
NOTICES = {
    "busy": (202, "Opening…", "Many people are arriving at once. Your page is on its way.", 3),
    "full": (
        503,
        "The class is full for now",
        "Every place is taken. This page will open by itself when someone closes a tab. "
        "Meanwhile, you could share a neighbour's screen.",
        10,
    ),
    "too many": (
        429,
        "Please close a tab",
        f"You already have {TABS_A_BROWSER} pages open. This one will open when you close another.",
        5,
    ),
    "no token": (
        403,
        "This page needs its full link",
        "Open the whole link that you were given, including the part after “?token=”. "
        "It changes each time the server starts. After that, links to settings will open too.",
        None,
    ),
}


def _show_notice(handler: JupyterHandler, name: str) -> None:
    status, heading, text, retry = NOTICES[name]
    template = handler.settings["voila_jinja2_env"].get_template("notice.html")
    handler.set_status(status)
    handler.set_header("Cache-Control", "no-store")
    handler.finish(template.render(heading=heading, text=text, retry=retry))


class NoToken(JupyterHandler):
    @allow_unauthenticated
    def get(self) -> None:
        _show_notice(self, "no token")


class Page(TornadoVoilaHandler):
    """One notebook, run in a kernel of the visitor's own."""

    kernel_id: str | None = None
    _abandoned = False

    @property
    def kernel_manager(self) -> Any:
        return _Claiming(self)

    @property
    def tabs(self) -> Tabs:
        return self.settings["tabs"]

    @property
    def for_teacher(self) -> bool:
        return environment.in_class() and is_teacher(self.current_user)

    @web.authenticated
    async def get(self) -> None:  # type: ignore[override]
        tokens: Any = self.identity_provider
        browser = self.current_user.username
        refusal = self.tabs.refusal(browser)
        if self.for_teacher and self.get_argument("token", None) != tokens.class_token:
            # The teacher's address bar is projected and copied, so it shows the class's link.
            query = self.request.query_arguments | {"token": [tokens.class_token]}
            self.redirect(f"{self.request.path}?{urlencode(query, doseq=True)}")
        elif refusal and not self.for_teacher:
            _show_notice(self, refusal)
        else:
            await self._open(browser)

    async def _open(self, browser: str) -> None:
        self.tabs.starting.append(browser)
        self.tabs.opening += 1
        try:
            await super().get()
        finally:
            self.tabs.opening -= 1
            if self.kernel_id is None:
                self.tabs.starting.remove(browser)
            elif self._abandoned:
                await self.tabs.close(self.kernel_id)

    def claim(self, kernel_id: str) -> None:
        self.kernel_id = kernel_id
        self.tabs.starting.remove(self.current_user.username)
        self.tabs.claim(kernel_id, self.current_user.username)

    def on_connection_close(self) -> None:
        self._abandoned = True

    def should_use_rendered_notebook(self, _notebook: Any, spares: int, *_: Any) -> Any:
        """A spare kernel is a student's. Voila would pass over one that is still starting."""
        return spares > 0 and not self.for_teacher and time.monotonic() >= self.tabs.spare_due


class _Claiming:
    """The kernel manager as one page sees it. Voila tells a handler its kernel in no other way."""

    def __init__(self, page: Page) -> None:
        self._page, self._kernels = page, page.tabs.kernels

    def __getattr__(self, name: str) -> Any:
        return getattr(self._kernels, name)

    async def start_kernel(self, env: dict[str, str], **options: Any) -> str:
        role = {environment.ROLE: environment.TEACHER} if self._page.for_teacher else {}
        kernel_id = await self._kernels.start_kernel(env=env | role, **options)
        self._page.claim(kernel_id)
        return kernel_id

    async def get_rendered_notebook(self, notebook_name: str, **_: Any) -> Any:
        """Drops this visitor's address, which Voila would hand to the next visitor's kernel."""
        *rendering, kernel_id = await self._kernels.get_rendered_notebook(notebook_name)
        self._page.tabs.spare_due = time.monotonic() + SPARE_DELAY_SECONDS
        self._page.claim(kernel_id)
        return *rendering, kernel_id


class _OwnKernel(JupyterHandler):
    async def prepare(self, **options: Any) -> None:  # type: ignore[override]
        await super().prepare(**options)  # type: ignore[misc]
        user, kernel_id = self.current_user, self.path_kwargs["kernel_id"]
        if user is None or not self.settings["tabs"].owns(user.username, kernel_id):
            raise web.HTTPError(404)


class KernelState(_OwnKernel, KernelHandler):
    SUPPORTED_METHODS = ("GET",)  # type: ignore[assignment]


class KernelSocket(_OwnKernel, VoilaKernelWebsocketHandler):
    def on_close(self) -> None:
        super().on_close()
        # Phones, and tabs that are discarded, send no request to shut down.
        if self.close_code == GOING_AWAY:
            IOLoop.current().add_callback(self.settings["tabs"].close, self.kernel_id)


class Shutdown(APIHandler):
    @web.authenticated
    async def post(self, kernel_id: str) -> None:
        if self.settings["tabs"].owns(self.current_user.username, kernel_id):
            await self.settings["tabs"].close(kernel_id)
        self.set_status(204)
        self.finish()
