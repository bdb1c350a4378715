"""Measures, exponential families and information measures."""
