"""From a network's outputs to labels, probabilities and numbers.

Every exported model folder holds a copy of this package, for programs that run without zoo. So it
imports only NumPy and its own modules, and learns all that it knows of a task from the task's
declaration, which is plain data in the folder's manifest.
"""
