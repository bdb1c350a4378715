"""Judges a floating-point function against a formula, or against a suite of identities."""
