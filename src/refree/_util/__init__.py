"""Plumbing that every layer uses: arrays, the cache, progress, storage and threads."""
