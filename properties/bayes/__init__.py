"""Claims of three proofs on generalized Bayes loss updates and temperature."""
