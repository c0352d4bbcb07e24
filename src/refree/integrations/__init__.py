"""refree as a part of other programs."""
