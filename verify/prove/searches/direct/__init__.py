"""Searches for direct certificates. Each takes a formula and its work, and may raise `NotProved`."""
