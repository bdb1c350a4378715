"""Jeffreys' prior, and when its integrals are finite."""
