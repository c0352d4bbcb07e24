"""Steps four and five of an RTM: from a matrix and labels to estimates with intervals."""
