"""Whole jobs, as the Python API and the command line offer them."""
