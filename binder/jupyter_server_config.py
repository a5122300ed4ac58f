"""Binder's Jupyter server, set up for 2 GB of memory. postBuild installs this file."""

c = get_config()  # noqa: F821

c.ServerApp.jpserver_extensions = {"explorer.serve.binder": True}
c.VoilaConfiguration.template = "state-trace"
# The kernel of a page that has vanished gives its memory back. A connected one is never ended.
c.MappingKernelManager.update(cull_idle_timeout=300, cull_interval=30)
# A restarted kernel would be empty, behind a page that looks alive.
c.KernelRestarter.restart_limit = 0
# Past its rate limit the server drops widget messages, and a plot would miss a patch.
c.ZMQChannelsWebsocketConnection.limit_rate = False
