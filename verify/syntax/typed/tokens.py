"""Splits text into tokens as people type it, and points at whatever has no sure reading."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from verify.errors import InputError
from verify.syntax.latex import lost_backslash
from verify.syntax.typed import limits

_SYMBOLS = {
    **{symbol: symbol for symbol in ("**", "//", "<=", ">=", "==", "!=", *"+-*/%@<>()[],:.|;")},
    "∣": "|",
    **dict.fromkeys(("⇒", "⟹"), "implies"),
    **dict.fromkeys(("⇔", "⟺"), "iff"),
    **dict.fromkeys("−–—‐‑－", "-"),
    **dict.fromkeys("×·⋅∙∗•", "*"),
    **dict.fromkeys("÷⁄∕", "/"),
    **dict.fromkeys("≤⩽≦", "<="),
    **dict.fromkeys("≥⩾≧", ">="),
    **dict.fromkeys("^ˆ", "**"),
    **dict.fromkeys(("≠", "<>"), "!="),
    **dict.fromkeys(("∧", "&&"), "and"),
    "∨": "or",
    "¬": "not",
    "=": "==",
}
_KEYWORDS = frozenset({"and", "or", "not", "if", "else", "for", "in"})
_WORDS = {"π": "pi", "∞": "inf", "oo": "inf", "Inf": "inf", "infinity": "inf", "Infinity": "inf"}
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_DIGITS = "[0-9]+(?:_[0-9]+)*"
_NUMBER = re.compile(
    rf"(?P<digits>{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE](?P<power>[-+−]?[0-9]+))?"
)
_SUPERSCRIPT = re.compile(f"[⁻⁺]?[{_RAISED}]+")
_QUOTES = "\"'`‘’“”„«»"
_FOR_ALL = 'a claim is about all values of its variables: leave out "for all x > 0", and give --where "x > 0"'
_EXISTS = (
    "`there exists` is not read: for a constant C, leave it out and give --best C, which finds the best one"
)
_QUANTIFIERS = {
    re.compile(r"\b(forall\s+\w|for\s+(all|every|each|any)\b(?!\s*(in\b|,)))", re.IGNORECASE): _FOR_ALL,
    re.compile(
        r"\b((there\s+)?exists?\s+(?!(and|or|if|else|for|in)\b)\w|there\s+is\s|for\s+some\b(?!\s*in\b))",
        re.IGNORECASE,
    ): _EXISTS,
}
# From the loosest up. They are names, except between two values.
CONNECTIVES = ("iff", "implies")
_ADVICE = {
    "‖": "write kl(p, q) for a divergence, and sqrt(v@v) for a norm",
    "∀": _FOR_ALL,
    "∃": _EXISTS,
    **dict.fromkeys(_QUOTES + "′", "quotes and primes are not read: use plain quotes around the whole text"),
    **dict.fromkeys("∑Σ", "write sum(E for k in range(a, b)), or sum(v) for a vector"),
    **dict.fromkeys(("=>", "->", "→"), "write >= to compare, `A implies B`, or limit(E, x, a)"),
    "=<": "write <=",
    "!": "write factorial(n) for n!, and `not` for a negation",
    "&": "write `and`",
    "~": 'write `not`, or give a law with --random "X ~ Normal(0, 1)"',
    "∈": "write a range as 0 <= x <= 1",
    "_": "a name starts with a letter",
}


@dataclass(frozen=True)
class Token:
    """A name, a number or a symbol in its standard spelling, and where it starts in the text."""

    kind: Literal["name", "number", "symbol"]
    text: str
    start: int
    # Of a name: its letters as typed, where papers tell them apart, as with ε and ϵ, or l and ℓ.
    letters: str = ""


@dataclass(frozen=True)
class Source:
    """A text as it was typed, and what it was given as."""

    text: str
    role: str

    def error(self, message: str, position: int | None = None) -> InputError:
        """An error that shows the text, with a mark under `position`."""
        start = max((position or 0) - 60, 0)
        if (lost := lost_backslash(self.text)) and lost[0] != message:
            message += f"; {lost[0]}"
        shown = "".join(c if c.isprintable() else " " for c in self.text[start : start + 100])
        mark = "" if position is None else f"\n  {' ' * (position - start)}^"
        return InputError(f"in {self.role}: {message}\n  {shown}{mark}")


def spelled_out(name: str) -> str:
    """The name with its Greek letters in words, so that λ and lambda are one variable."""

    def word(letter: str) -> str:
        found = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter, ""))
        if found is None:
            return letter
        spelled = found[2].replace("LAMDA", "LAMBDA")
        return spelled.lower() if found[1] == "SMALL" else spelled.capitalize()

    return "".join(map(word, name))


def _is_letter(character: str) -> bool:
    raised = unicodedata.decomposition(character).startswith("<super>")
    return unicodedata.category(character) in ("Lu", "Ll", "Lo") and not raised


def _upright(letter: str) -> str:
    """The plain form of a letter that is italic, wide or a subscript, and μ for the micro sign."""
    form, _, codes = unicodedata.decomposition(letter).partition(" ")
    is_italic = unicodedata.name(letter, "").startswith("MATHEMATICAL ITALIC")
    return (
        chr(int(codes, 16))
        if is_italic or form in ("<sub>", "<wide>") or letter in "µℎ"
        else unicodedata.normalize("NFC", letter)
    )


def _name_end(text: str, start: int) -> int:
    end = start + 1
    while end < len(text):
        lowered = unicodedata.decomposition(text[end]).startswith("<sub>") and text[end].isalnum()
        # π is a factor of its own in 2πx, and part of a name in π_0.
        joins = _is_letter(text[end]) and "π" not in (text[end], text[start:end])
        if not (joins or lowered or text[end] in "_0123456789"):
            break
        end += 1
    return end


def _number(source: Source, found: re.Match[str]) -> Token:
    if len(found[0]) > limits.DIGITS:
        raise source.error(f"a number has more than {limits.DIGITS} digits", found.start())
    if abs(int((found["power"] or "0").replace("−", "-"))) > limits.EXPONENT:
        raise source.error(f"the exponent of a number is beyond ±{limits.EXPONENT}", found.start())
    if re.match("0[0-9]", found[0]) and re.search("[0-9],$", source.text[: found.start()]):
        raise source.error("write decimals with a point, as in 0.05, and no commas", found.start() - 1)
    return Token("number", found[0].replace("−", "-").replace("_", ""), found.start())


def _scan(source: Source, start: int) -> Iterator[Token]:
    text, at = source.text, start
    while at < len(text):
        character, end = text[at], at + 1
        if character.isspace() or unicodedata.category(character) == "Cf":
            pass
        elif found := _NUMBER.match(text, at):
            end = found.end()
            yield _number(source, found)
        elif found := _SUPERSCRIPT.match(text, at):
            end = found.end()
            if len(found[0]) > limits.DIGITS or re.match(rf"\s*(\^|\*\*|[⁻⁺{_RAISED}])", text[end:]):
                raise source.error("write this power with ^ and brackets", at)
            yield Token("symbol", "**", at)
            if character == "⁻":
                yield Token("symbol", "-", at)
            yield Token("number", unicodedata.normalize("NFKC", found[0].lstrip("⁻⁺")), at)
        elif _is_letter(character) or character in "∞√":
            end = end if character in "∞√" else _name_end(text, at)
            word = unicodedata.normalize("NFKC", text[at:end])
            letters = "".join(map(_upright, text[at:end]))
            name = word if word not in _WORDS else _WORDS[word] if letters == word else letters
            yield Token(
                "symbol" if word in _KEYWORDS else "name", name, at, name if word in _WORDS else letters
            )
        else:
            pair = text[at : at + 2]
            symbol = pair if pair in _SYMBOLS or pair in _ADVICE else character
            if symbol not in _SYMBOLS:
                unknown = f"the character {symbol!r} is not read; write powers with ^ and fractions with /"
                raise source.error(_ADVICE.get(symbol, unknown), at)
            end = at + len(symbol)
            yield Token("symbol", _SYMBOLS[symbol], at)
        at = end


def _require_balance(source: Source, tokens: list[Token]) -> None:
    opened: list[Token] = []
    for token in tokens:
        if token.text in ("(", "["):
            opened.append(token)
            if len(opened) > limits.NESTING:
                raise source.error(f"brackets nest more than {limits.NESTING} deep", token.start)
        elif token.text in (")", "]") and (not opened or opened.pop().text + token.text not in ("()", "[]")):
            advice = "write a range as 0 <= x < 1" if any(t.text == "in" for t in tokens) else "remove it"
            raise source.error(f"this {token.text} has no partner: {advice}", token.start)
    if opened:
        raise source.error(f"this {opened[-1].text} is never closed", opened[-1].start)


def _ends_value(token: Token) -> bool:
    return token.kind != "symbol" or token.text in (")", "]")


def tokens_of(source: Source, start: int = 0) -> list[Token]:
    """The tokens of a text from `start` on. Unbalanced brackets and a missing operator raise `InputError`."""
    if len(source.text) > limits.LENGTH:
        raise source.error(f"the text is longer than {limits.LENGTH} characters")
    for pattern, advice in _QUANTIFIERS.items():
        if found := pattern.search(source.text):
            raise source.error(advice, found.start())
    tokens = list(_scan(source, start))
    for index, token in enumerate(tokens[1:], 1):
        if token.text in CONNECTIVES and _ends_value(tokens[index - 1]):
            tokens[index] = replace(token, kind="symbol")
    if not tokens:
        raise source.error("the text is empty")
    _require_balance(source, tokens)
    for before, after in pairwise(tokens):
        if _ends_value(before) and (after.kind != "symbol" or (after.text == "(" and before.kind != "name")):
            advice = f"write {before.text}*{after.text} for a product"
            if before.kind == "name":
                advice += f", or {before.text}({after.text}) for a function"
            elif after.text == "(":
                advice = "write * before the bracket for a product, and sin(x)^2 for a power of a function"
            raise source.error(f"an operator is missing: {advice}", after.start)
    return tokens
