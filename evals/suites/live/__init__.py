"""The live suite: golden questions put to a model, with and without the guard."""

from .suite import Live

__all__ = ["Live"]
