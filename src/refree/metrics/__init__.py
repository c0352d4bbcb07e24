"""Measures of predictions, of translations and of sample sizes."""
