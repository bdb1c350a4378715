"""Families, priors and generalized Bayes."""
