"""The automatic provers, Coq, and the certificates of refutations."""
