"""Moved to `refree.trainer.features`."""

from refree.trainer.features import prepare_features

__all__ = ["prepare_features"]
