"""Simulation studies, on any `concurrent.futures.Executor`. Make one, then call its `run`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
