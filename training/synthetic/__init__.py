"""Synthetic examples: human translations, and copies of them with one change."""
