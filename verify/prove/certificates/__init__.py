"""Standalone scripts that confirm a refutation."""
