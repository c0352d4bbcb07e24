"""Subtitles and documents, whose translations are separate files with no keys."""
