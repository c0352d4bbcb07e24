"""Trees, and the parsers that refree can train."""
