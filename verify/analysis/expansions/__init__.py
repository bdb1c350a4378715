"""Asymptotic expansions whose remainders are enclosed."""
