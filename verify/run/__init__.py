"""Claim records, and how they are loaded, examined and compared with a baseline."""
