"""From scores to labels and probabilities, in NumPy and without knowing any task."""
