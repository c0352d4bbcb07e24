"""An app's translation files: finding them, pairing each with its source, and reading a pair."""

from refree.formats.project.discovery import find_pairs
from refree.formats.project.given import given_pairs
from refree.formats.project.pairs import FilePair, read_pair

__all__ = ["FilePair", "find_pairs", "given_pairs", "read_pair"]
