"""Looks for counterexamples. The kernel judges each one, so a fault here can only miss."""
