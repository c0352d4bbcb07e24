"""A fitted model: how it scores, how it is saved and described, and the recipes."""
