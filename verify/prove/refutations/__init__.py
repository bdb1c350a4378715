"""The standalone scripts that confirm refutations."""
