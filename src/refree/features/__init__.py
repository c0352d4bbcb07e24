"""Step three of an RTM: named columns that describe each segment."""
