"""Text analysis that several checks use."""
