"""Reads typed text, and typesets formulas."""
