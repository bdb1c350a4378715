"""Machine proofs: Coq, symbolic reduction, interval branch and bound, and exhaustion."""
