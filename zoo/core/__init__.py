"""The central types, and what every layer needs: proteins, sequences, errors and files."""
