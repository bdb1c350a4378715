"""Certified roots, derivatives, sums and integrals, and whether the last two are finite."""
