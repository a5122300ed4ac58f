"""Binder's Jupyter server, set up for 2 GB of memory. postBuild installs this file."""

from explorer.serve.config import common_config

c = get_config()  # noqa: F821
c.merge(common_config(vanished_seconds=300))
c.ServerApp.jpserver_extensions = {"explorer.serve.binder": True}
c.VoilaConfiguration.template = "state-trace"
