"""Exact normal forms: quotients of polynomials in logarithms, exponentials, roots and angles."""
