"""How the audited function is found and called."""
