"""Public data sets: downloads, readers and homology splits."""
