"""Busia & Jaitly 2017."""
