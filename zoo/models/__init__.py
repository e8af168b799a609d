"""Keras definitions of the networks."""
