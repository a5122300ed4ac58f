"""Small exact models that show why a state trace works. They teach, and analyse no data."""

from .chance import crossing_chance, repeated_differences
from .latent import accuracies, crossing_pairs
from .misfit import best_monotonic, merged, misfit

__all__ = [
    "accuracies",
    "best_monotonic",
    "crossing_chance",
    "crossing_pairs",
    "merged",
    "misfit",
    "repeated_differences",
]
