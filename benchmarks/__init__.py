"""Accuracy and speed of the shipped models. Results are kept in `results/`."""
