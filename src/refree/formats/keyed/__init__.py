"""The files in which apps keep their strings by key. Each format is one module."""
