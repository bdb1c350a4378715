"""Brackets what Python's grammar would bind otherwise: `implies`, `iff`, and the parts of I(X; Y | Z)."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from verify.syntax.typed.tokens import CONNECTIVES, Source, Token

# The names whose brackets may hold a bar.
CONDITIONED = ("E", "P", "Var", "Cov", "H", "I")
# In the syntax tree, a semicolon is this operator.
SEMICOLON = "&"
_BARS = "write abs(x) for |x|, kl(p, q) for a divergence, and `or` between conditions"


def _outermost(tokens: list[Token]) -> Iterator[tuple[int, Token]]:
    depth = 0
    for index, token in enumerate(tokens):
        depth -= token.text in (")", "]")
        if not depth:
            yield index, token
        depth += token.text in ("(", "[")


def _places(tokens: list[Token], *symbols: str) -> list[int]:
    return [index for index, token in _outermost(tokens) if token.kind == "symbol" and token.text in symbols]


def _symbol(text: str, at: Token) -> Token:
    return Token("symbol", text, at.start)


def _around(source: Source, tokens: list[Token], index: int, operator: Token) -> list[Token]:
    """Both sides of the token at `index` in brackets, with `operator` between them."""
    left, right, at = tokens[:index], tokens[index + 1 :], tokens[index]
    if not left or not right:
        raise source.error(_BARS if at.text == "|" else f"a value is missing beside {at.text}", at.start)
    return [
        _symbol("(", left[0]),
        *left,
        _symbol(")", at),
        operator,
        _symbol("(", right[0]),
        *right,
        _symbol(")", at),
    ]


def _connected(source: Source, tokens: list[Token]) -> list[Token]:
    """`A implies B` becomes a call. It binds more loosely than `or`, and `iff` more loosely still."""
    if breaks := _places(tokens, ",", "for")[:1]:
        first, (mark, *rest) = tokens[: breaks[0]], tokens[breaks[0] :]
        return [*_connected(source, first), mark, *(rest if mark.text == "for" else _connected(source, rest))]
    for word in CONNECTIVES:
        if places := _places(tokens, word):
            if places[1:]:
                raise source.error(
                    f"a chain of `{word}` has two readings: add brackets", tokens[places[1]].start
                )
            at = tokens[places[0]]
            left, right = (
                _connected(source, side) for side in (tokens[: places[0]], tokens[places[0] + 1 :])
            )
            call = _around(source, [*left, at, *right], len(left), _symbol(",", at))
            return [Token("name", word, at.start, word), _symbol("(", at), *call, _symbol(")", at)]
    return tokens


def grouped(source: Source, tokens: list[Token], applied: str = "") -> list[Token]:
    """`tokens` stand in the brackets of the name `applied`, if there is one."""
    result: list[Token] = []
    for (index, token), (after, _) in pairwise(
        [*_outermost(tokens), (len(tokens), tokens[-1])] if tokens else []
    ):
        result.append(token)
        if after > index + 1:
            before = tokens[index - 1].text if index and tokens[index - 1].kind == "name" else ""
            result += grouped(source, tokens[index + 1 : after], before)
    bars, semicolons = _places(result, "|"), _places(result, ";")
    if bars and (applied not in CONDITIONED or bars[1:]):
        raise source.error(_BARS, result[bars[0]].start)
    if semicolons and (applied != "I" or semicolons[1:] or (bars and bars[0] < semicolons[0])):
        raise source.error(
            "join relations with `and`; a semicolon is read only in I(X; Y)", result[semicolons[0]].start
        )
    main, given = (result[: bars[0]], result[bars[0] + 1 :]) if bars else (result, [])
    if semicolons:
        main = _around(source, main, semicolons[0], replace(main[semicolons[0]], text=SEMICOLON))
    main = _connected(source, main)
    return (
        _around(source, [*main, result[bars[0]], *_connected(source, given)], len(main), result[bars[0]])
        if bars
        else main
    )
