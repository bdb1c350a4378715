"""Where in the two texts a claim stands."""

from __future__ import annotations


def mdl(place: str) -> str:
    return f"Harremoës, Extendable MDL (arXiv:1301.6465): {place}"


def bayes(place: str) -> str:
    return f"Generalized Bayes loss updates and temperature: {place}"
