"""Counts the terms that finite sums have added up, which the size of a formula does not show."""

terms = 0
