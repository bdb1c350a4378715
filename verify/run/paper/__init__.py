"""Judges the passages of a paper, and rules on each with what was not understood."""
