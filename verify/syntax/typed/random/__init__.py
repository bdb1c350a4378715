"""Random variables in typed text."""
