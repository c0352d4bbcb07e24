"""What features are computed from: language models, lexicons, indexes, taggers and grammars.

A module declares its resources in `RESOURCES`, and `refree.model.resources` lists the modules.
"""
