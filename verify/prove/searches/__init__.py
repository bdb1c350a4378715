"""Searches for proof certificates. They are not trusted: both checkers replay what they find."""
