"""Where in the two texts a claim stands.

The texts have no sections and few numbered equations, so a place also quotes some words of its passage.
"""

from __future__ import annotations


def _source(document: str, place: str, words: str) -> str:
    return f"{document}: {place}, from “{words} …”" if words else f"{document}: {place}"


def mdl(place: str, words: str = "") -> str:
    return _source("Harremoës, Extendable MDL (arXiv:1301.6465)", place, words)


def bayes(place: str, words: str = "") -> str:
    return _source("Generalized Bayes loss updates and temperature", place, words)
