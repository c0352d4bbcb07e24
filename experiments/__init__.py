"""Accuracy, and the results of the papers. Run each as `python -m experiments.NAME`."""
