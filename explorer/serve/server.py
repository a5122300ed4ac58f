"""Voila, set up so that it is private, works offline and leaves nothing running."""

import logging
import os
import secrets
import shutil
import signal
import webbrowser
from contextlib import ExitStack, closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import psutil
import tornado.httpserver
import tornado.ioloop
from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from traitlets.config import Config
from voila.app import Voila

from explorer import environment
from explorer.jobs import limits
from explorer.jobs.shared import CHECK_SECONDS, SharedWorkers
from explorer.serve import access, listening, pages, routes
from explorer.serve.config import common_config
from explorer.serve.tabs import SPARE_DELAY_SECONDS, Tabs
from stan_free_models.errors import InputError

HERE = Path(__file__).parent
# Voila's routes that serve its own scripts and styles. Its others are replaced or left out.
STATIC_ROUTES = ("/voila/templates/", "/voila/static/", "/voila/api/themes/", "/voila/labext")
KERNEL = r"(?P<kernel_id>[\w-]+)"


def serve(
    port: int | None = None,
    open_browser: bool = True,
    notebook: Path | None = None,
    host: str | None = None,
    max_tabs: int | None = None,
) -> None:
    """Print the dashboard's address, and serve it until interrupted.

    With no `port`, takes 8866 or else any free one. `notebook` serves another page the same way.
    With a `host` to listen on, serves a class of up to `max_tabs`, or as many as memory allows.
    """
    if max_tabs is not None and (host is None or max_tabs < 1):
        raise InputError("The most tabs must be 1 or more, and applies only with --host.")
    in_class = host is not None
    sockets = listening.bind(host, port)
    notebooks = {"/": notebook or HERE / "dashboard.ipynb", **routes.notebooks()}
    server = _Server(
        config=_config(in_class),
        notebook_path=str(notebooks["/"]),
        root_dir=os.path.commonpath([path.parent for path in notebooks.values()]),
        port=sockets[0].getsockname()[1],
        token=secrets.token_urlsafe(24),
        open_browser=open_browser,
        identity_provider_class=access.Tokens,
        # A voila.py in the working directory would otherwise be run.
        config_file_paths=[],
        log_level=logging.ERROR,
        tornado_settings={
            # Alone, refuses other Host headers, as a second guard against DNS rebinding.
            "allow_remote_access": in_class,
            # An access log would hold tokens and students' addresses.
            "log_function": lambda _handler: None,
            "websocket_max_message_size": 64 * 2**20,
        },
    )
    # Tornado takes Jupyter's ping settings for its own, and warns about them on every visit.
    logging.getLogger("tornado.general").setLevel(logging.ERROR)
    server.sockets, server.notebooks = sockets, notebooks
    server.address = os.environ[environment.ADDRESS] = listening.address(host, server.port)
    with ExitStack() as running:
        if in_class:
            server.max_tabs = max_tabs or limits.tabs()
            os.environ[environment.ROLE] = environment.STUDENT
            running.enter_context(closing(SharedWorkers(rationed=True))).start()
        server.initialize([])
        server.start()


def _config(in_class: bool) -> Config:
    # A sleeping laptop's page can reconnect to its results. In a class, others need its place.
    config = common_config(vanished_seconds=600 if in_class else 3600)
    config.VoilaConfiguration.update(
        preheat_kernel=True,
        default_pool_size=1,
        allow_template_override="NO",
        allow_theme_override="NO",
        kernel_spec_manager_class=_ThisPython,
    )
    config.VoilaKernelManager.fill_delay = SPARE_DELAY_SECONDS
    config.VoilaExecutor.startup_timeout = 300
    # The notebooks may be installed under a folder such as .venv. No route serves contents.
    config.ContentsManager.allow_hidden = True
    config.Tokens.class_token = access.class_token() if in_class else ""
    config.IdentityProvider.cookie_options = {"samesite": "Lax"}
    # Any local user could otherwise subscribe to a kernel's output.
    config.KernelManager.transport_encryption = "required"
    return config


class _ThisPython(KernelSpecManager):
    """Has no search path, so the kernel is this interpreter and not some other "python3"."""

    def _kernel_dirs_default(self) -> list[str]:
        return []

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        spec = super().get_kernel_spec(kernel_name)
        # Every kernel would otherwise write to the user's one history database.
        spec.argv = [*spec.argv, "--HistoryManager.enabled=False"]
        # A kernel's arrays are too small to gain from a thread for each of the host's cores.
        spec.env = {"OPENBLAS_NUM_THREADS": "1"}
        return spec


class _Server(Voila):
    sockets: list[Any]
    notebooks: dict[str, Path]
    address: str
    max_tabs: int | None = None

    def init_handlers(self) -> list[Any]:
        self.app.settings["tabs"] = Tabs(self.kernel_manager, self.max_tabs)
        *voila, (_, _, options) = super().init_handlers()
        notebooks = [
            (route, pages.Page, options | {"notebook_path": os.path.relpath(path, self.root_dir)})
            for route, path in self.notebooks.items()
        ]
        return [
            *(route for route in voila if route[0].startswith(STATIC_ROUTES)),
            (f"/api/kernels/{KERNEL}", pages.KernelState),
            (f"/api/kernels/{KERNEL}/channels", pages.KernelSocket),
            (f"/voila/api/shutdown/{KERNEL}", pages.Shutdown),
            ("/login", pages.NoToken),
            *notebooks,
            *routes.handlers(),
        ]

    def setup_template_dirs(self) -> None:
        super().setup_template_dirs()
        self.template_paths.insert(0, str(HERE / "templates"))
        # Found without importing Bokeh, which the server has no other use for.
        bokeh = Path(find_spec("bokeh").origin).parent  # type: ignore[union-attr,arg-type]
        self.static_paths.append(str(bokeh / "server" / "static" / "js"))

    def listen(self) -> None:
        # Uploads travel by websocket, so no request has more than a form in it.
        tornado.httpserver.HTTPServer(self.app, max_body_size=2**20).add_sockets(self.sockets)
        url = f"{self.address}?token={self.token}"
        if token := self.identity_provider.class_token:
            print(f"Give the class this link: {self.address}?token={token}")
            print(f"Keep the teacher's link to yourself: {url}")
            print(f"There is room for {self.max_tabs} open tabs.")
        else:
            print(f"State-Trace Explorer is at {url}")
        print("Press Ctrl+C to stop.", flush=True)
        self.ioloop = tornado.ioloop.IOLoop.current()
        if environment.in_class():
            watch = self.app.settings["tabs"].close_oversized
            tornado.ioloop.PeriodicCallback(watch, 1000 * CHECK_SECONDS).start()
        if hasattr(signal, "SIGHUP"):
            signal.signal(signal.SIGHUP, self._handle_signal_stop)
        if self.open_browser:
            self.ioloop.run_in_executor(None, self._open, url)
        try:
            with suppress(KeyboardInterrupt):
                self.ioloop.start()
        finally:
            self.stop()

    def stop(self) -> None:
        # No kernel holds anything to save, and its workers end with it. The manager's shutdown_all
        # fails if a tab is just closing, and first waits to start the next spare kernel.
        kernels = []
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                if "ipykernel_launcher" in child.cmdline():
                    child.kill()
                    kernels.append(child)
        psutil.wait_procs(kernels, timeout=10)
        shutil.rmtree(self.connection_dir)

    def _open(self, url: str) -> None:
        # Through a private file, since other users can read a browser's command line.
        page = Path(self.connection_dir) / "open.html"
        page.write_text(f'<meta http-equiv="refresh" content="0;url={url}">')
        webbrowser.open(page.as_uri(), new=2)
