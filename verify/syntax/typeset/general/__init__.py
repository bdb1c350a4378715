"""General statements: sums, products and integrals over what is left abstract."""
