"""Moved to `refree.resources.inputs`."""

from refree.resources.inputs import ResourceInputs as Material
from refree.resources.inputs import tagged_by_language as by_language

__all__ = ["Material", "by_language"]
