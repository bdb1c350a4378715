"""A symbol with its sort, and the conditions that a word of its description puts on it."""

from __future__ import annotations

import re
from dataclasses import dataclass

from verify.syntax.paper.prose.names import names_in, stems_in
from verify.syntax.paper.prose.outermost import sides_of

NUMBERS = ("", "real", "integer", "random")
_CONDITIONS = {
    "positive": "{} > 0",
    "nonnegative": r"{} \ge 0",
    "negative": "{} < 0",
    "nonpositive": r"{} \le 0",
    "nonzero": r"{} \ne 0",
    "even": r"{} \bmod 2 = 0",
    "odd": r"{} \bmod 2 = 1",
}
OF_RANDOM = {"mean": r"\mathbb{{E}}[{}] = {}", "variance": r"\mathrm{{Var}}({}) = {}"}
OF_PAIRS = {"distinct": r"{} \ne {}", "uncorrelated": r"\mathrm{{Cov}}({}, {}) = 0"}
OF_ALL = {"total": (r"\sum", " + "), "product": (r"\prod", r" \cdot ")}
SHAPES = {
    "convex": "convex",
    "concave": "concave",
    "nondecreasing": "increasing",
    "nonincreasing": "decreasing",
}
SHAPES |= {"increasing": "increasing", "decreasing": "decreasing"}
LAWS = {"bernoulli": "Ber", "poisson": "Poi"}
POWER = re.compile(r"(.+)\^(?:\{([a-zA-Z]|\d+)\}|([a-zA-Z\d]))(_\{[^{}]*\}|_.)?")


@dataclass
class Symbol:
    latex: str
    # A key of `vocabulary.NOUNS`, or field, or unknown. Empty if only a relation gives it.
    sort: str = ""
    is_vector: bool = False
    size: str = ""
    is_pair: bool = False
    # Of a function, its class. Of a random variable, its law in LaTeX.
    shape: str = ""
    # Of a list of random variables: whether they are said to be independent, and to have one law.
    is_independent: bool = False
    is_identical: bool = False

    @property
    def is_sample(self) -> bool:
        return self.sort == "random" and self.is_vector


def tight(latex: str) -> str:
    latex = re.sub(r"(\\mathbb)\s+([A-Z])", r"\1{\2}", latex)
    return re.sub(r"\s+|\\[,;:!]|\\left|\\right(?![a-z])", "", latex)


def meaning_of(word: str, value: str, symbol: Symbol, entry: str) -> list[str] | None:
    """The conditions that an adjective or a tail adds. None if it says more than these can."""
    sort, is_random = symbol.sort, symbol.sort == "random"
    is_measure = sort in ("measure", "probability")
    if word in _CONDITIONS:
        if sort == "measure" or (word == "nonzero" and symbol.is_vector and not symbol.size):
            return [] if word in ("positive", "nonnegative") else None
        if word == "nonzero" and symbol.is_vector:
            return None
        return [_CONDITIONS[word].format(entry)] if sort in (*NUMBERS, "probability", "field") else None
    if word == "support":
        return [f"{entry} > 0"] if is_measure or symbol.is_vector else None
    if word in ("values", "on"):
        is_space = not value or bool(names_in(value)) or (word == "on" and value.count(",") == 2)
        if (
            is_measure
            or sort in ("event", "space", "kernel", "markov")
            or (is_space and sort in ("random", "field"))
        ):
            return []
        if sort in ("function", "field") and word == "on":
            return []
        power = POWER.fullmatch(tight(value))
        symbol.is_vector, symbol.size = (
            (True, power[2] or power[3]) if power and not is_random else (symbol.is_vector, symbol.size)
        )
        within = power[1] + (power[4] or "") if power and not is_random else value
        return (
            [rf"{symbol.latex + '_i' if symbol.is_vector else entry} \in {within}"]
            if sort in (*NUMBERS, "field")
            else None
        )
    if word in (*OF_RANDOM, "centered"):
        # As in "with variance σ² > 0".
        sides, signs = sides_of(value or "0")
        moment = OF_RANDOM.get(word, OF_RANDOM["mean"]).format(entry, sides[0])
        return [moment, *[value] * bool(signs)] if is_random and (not signs or stems_in(sides[0])) else None
    if word == "rademacher":
        return [rf"{entry}^2 = 1", OF_RANDOM["mean"].format(entry, 0)] if is_random else None
    if word == "unit":
        return [rf"\|{symbol.latex}\|_2 = 1"] if symbol.is_vector else None
    if word == "parameter":
        return ([value] if sides_of(value)[1] else []) if symbol.shape else None
    if word in SHAPES:
        return [] if symbol.shape == SHAPES[word] and word not in ("increasing", "decreasing") else None
    is_met = {
        **dict.fromkeys(OF_PAIRS, not symbol.is_vector),
        "bounded": is_random or sort == "field",
        **dict.fromkeys(("iid", "independent"), is_random),
        "smooth or strict": False,
        "of": False,
        **dict.fromkeys(LAWS, bool(symbol.shape)),
    }
    return [] if is_met.get(word, True) else None
