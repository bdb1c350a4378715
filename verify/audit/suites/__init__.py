"""Identities that a user's floating-point functions must satisfy, each as a claim."""
