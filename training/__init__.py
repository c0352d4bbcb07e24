"""Rebuild the pretrained models: `python -m training DATA`."""
