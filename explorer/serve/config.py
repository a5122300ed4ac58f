"""The Jupyter settings that our pages need, on our own server and on Binder's."""

from typing import Any

from traitlets.config import Config


def common_config(vanished_seconds: int) -> Config:
    """A kernel whose page vanished without closing is ended after `vanished_seconds`."""
    config = Config()
    config.VoilaConfiguration.update(
        page_config_hook=_page_config,
        extension_allowlist=[
            "@jupyter-widgets/jupyterlab-manager",
            "@voila-dashboards/widgets-manager8",
            "anywidget",
        ],
    )
    config.MappingKernelManager.update(
        cull_idle_timeout=vanished_seconds, cull_interval=30, cull_busy=True
    )
    # A restarted kernel would be empty, behind a page that looks alive.
    config.KernelRestarter.update(restart_limit=0, time_to_dead=1.0)
    # Past these rates the server drops widget messages, and a plot would miss a patch.
    config.ZMQChannelsWebsocketConnection.limit_rate = False
    return config


def _page_config(page: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Labels are never maths, and MathJax is slow to load."""
    disabled = [*page.get("disabledExtensions", []), "@jupyterlab/mathjax-extension"]
    return {**page, "disabledExtensions": disabled, "fullMathjaxUrl": None, "mathjaxConfig": None}
