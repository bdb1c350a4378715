"""Rigorous ranges, derivatives, roots, sums, extrema, integrals and exact algebra."""
