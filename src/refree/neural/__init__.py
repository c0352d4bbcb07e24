"""The pretrained networks: their definition, their cached copies and their run time."""
