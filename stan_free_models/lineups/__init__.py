"""Visual inference with lineups (VanderPlas & Hofmann 2019). Needs no JAX.

Names load on first use, so that a p-value does not wait for the file readers.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
