"""ESM-2 (Lin et al. 2023) under a convolutional head."""
