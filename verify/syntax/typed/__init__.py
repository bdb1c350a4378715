"""Turns typed text into the variables, hypotheses and conclusion of a formula."""
