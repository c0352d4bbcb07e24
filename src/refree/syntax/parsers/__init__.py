"""Parsers that refree trains itself."""
