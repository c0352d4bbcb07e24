"""Select the corpus sentences that are closest to a task."""
