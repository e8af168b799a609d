"""Qi, Oja, Weston & Noble 2012."""
