"""The catalogue: the claims of two texts, written with the public API like any claim file."""
