"""Where in the two texts a claim stands.

The texts have no sections and few numbered equations, so a place also quotes some words of its passage.
"""

from __future__ import annotations


def mdl(place: str, words: str) -> str:
    return f"Harremoës, Extendable MDL (arXiv:1301.6465): {place}, from “{words} …”"


def bayes(place: str, words: str) -> str:
    return f"Generalized Bayes loss updates and temperature: {place}, from “{words} …”"
