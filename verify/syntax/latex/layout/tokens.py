"""Splits LaTeX into the grammar's tokens, without its spacing, its sizes and the display around it."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container
from dataclasses import replace
from typing import NamedTuple

from verify.syntax.latex.layout import vocabulary as known
from verify.syntax.latex.layout.boxes import Box, Kind, Unread, two_readings
from verify.syntax.typed.tokens import spelled_out

# Brackets and braces inside one another. Each level costs the reader a dozen Python frames.
NESTING = 40

_WRAPPERS = {"$$": "$$", "$": "$", "\\[": "\\]", "\\(": "\\)"}
_LEXEME = re.compile(r"\\operatorname\*|\\[a-zA-Z]+|\\.|[a-zA-Z]+|\.\.\.|[<>:=]=|.", re.DOTALL)
_SIZE = re.compile(r"\\(?:m?(left|right)|(middle)|[bB]igg?([lrm]?))(?![a-zA-Z])\s*")
_SKIPPED = re.compile(
    r"\s+|\\(?:label|tag\*?)\s*\{[^{}]*\}"
    # The reason that is given beside a step, to the end of its line.
    r"|&+\s*(?:\\q?quad\s*)?\(?\\text(?:rm)?\{\s*\(?(?:since|by|because|using)\b(?:(?!\\\\|\\end).)*"
)
_GAP = re.compile(r"\\hspace\*?\s*\{[^{}]*\}")
_ENVIRONMENT = re.compile(r"\\(begin|end)\s*\{([a-zA-Z]+)\*?\}")
_ARRAY_OF_CASES = re.compile(r"\\left\s*\\\{\s*\\begin\{array\}\{[lcr ]*\}|(\\end\{array\})\s*\\right\s*\.")
_OLD_FONT = re.compile(r"\{\s*\\(rm|bf|cal)(?![a-zA-Z])\s*([a-zA-Z]+)\s*\}")
_BRACED_BRACKET = re.compile(r"\{\s*([()\[\]])\s*\}")
# Converters from HTML write a font around signs.
_DRESSED_SIGN = re.compile(r"\\(?:mathrm|textrm)\s*\{\s*(\\(?:infty|prime|mid)|-)\s*\}")
# Signs of several commands.
_COMPOUND = {
    re.compile(r"\\not\s*="): "!=",
    re.compile(r"\\not\s*\\in(?![a-zA-Z])"): "notin",
    re.compile(r"\\perp(?:\s|\\!)*\\perp(?![a-zA-Z])"): "perp",
    re.compile(
        r"\\(?:overset|stackrel)\s*\{(?:\\[a-z]+\s*)?\{?i\.?i\.?d\.?\}?\}\s*(?:\{\\sim\}|\\sim)"
    ): "sim",
    re.compile(r"\\(?:overset|stackrel)\s*\{(?:\\[a-z]+\s*)?\{?def\}?\}\s*\{=\}"): ":=",
    re.compile(r"\\(?:overset|stackrel)\s*\{\(\w+\)\}\s*\{=\}"): "=",
    re.compile(r"\\(?:overset|stackrel)\s*\{\(\w+\)\}\s*\{\\leq?\}"): "<=",
    re.compile(r"\\(?:overset|stackrel)\s*\{\(\w+\)\}\s*\{\\geq?\}"): ">=",
    re.compile(r"\\\\\[[0-9.]+(?:pt|ex|em|mm)\]"): "break",
}
# Letters that are far more likely a word, or a command without its backslash, than a product.
_WORD = re.compile(
    r".*(?:sin|cos|tan|log|exp|sqrt|frac|max|min|cdot|infty).*|.?ln.?"
    r"|[lgn]eq|[lg]e|in|if|else|for|not|left|right|times|binom|eps|implies|iff"
)


class Token(NamedTuple):
    terminal: str
    box: Box


def tokens_of(text: str, names: Container[str]) -> list[Token]:
    """`names` are the caller's, which may have several letters."""
    scanner = _Scanner(text, names)
    scanner.scan(*_unwrapped(text))
    if scanner.lefts:
        raise Unread(r"this \left has no \right", scanner.lefts[-1][1])
    _require_balance(scanner.tokens)
    return [token for token in scanner.tokens if token.box.style != "display"]


def _unwrapped(text: str) -> tuple[int, int]:
    start = len(text) - len(text.lstrip())
    for opening, closing in _WRAPPERS.items():
        if text.startswith(opening, start):
            inner = text.rstrip(" \t\r\n.,;")
            if not inner[start + len(opening) :].endswith(closing):
                raise Unread(f"this {opening} needs its {closing} at the end of the text", start)
            return start + len(opening), len(inner) - len(closing)
    return start, len(text)


def _require_balance(tokens: list[Token]) -> None:
    opened: list[Token] = []
    partners = {"RBRACE": ("LBRACE",), "CLOSE": ("OPEN", "INDEXED_ROOT"), "END": ("BEGIN",)}
    for terminal, box in tokens:
        if terminal in ("LBRACE", "OPEN", "INDEXED_ROOT", "BEGIN"):
            opened.append(Token(terminal, box))
            if len(opened) > NESTING:
                raise Unread(f"brackets and braces nest more than {NESTING} deep", box)
        elif terminal in partners:
            if not any(token.terminal in partners[terminal] for token in opened):
                raise Unread(f"this {box.text} has no partner", box)
            kind, first = opened.pop()
            is_pair = first.text + box.text in known.FENCES or first.text[6:] == box.text[4:] != ""
            if kind not in partners[terminal] or not is_pair:
                raise Unread(f"this {first.text} is not closed before the next {box.text}", first)
    if opened:
        raise Unread(f"this {opened[-1].box.text} is never closed", opened[-1].box)


class _Scanner:
    def __init__(self, text: str, names: Container[str]) -> None:
        self._text, self._names, self._space = text, names, 0
        self.tokens: list[Token] = []
        # Of each open \left: the index of its token, its place and its bracket.
        self.lefts: list[tuple[int, int, str]] = []

    def _add(self, terminal: str, kind: Kind, text: str, start: int, end: int, style: str = "") -> int:
        self.tokens.append(Token(terminal, Box(kind, text, start, end, style=style, space=self._space)))
        self._space = 0
        return end

    def scan(self, at: int, end: int) -> None:
        while at < end:
            at = self._phrase(at, end) or self._lexeme(at, end)

    def _phrase(self, at: int, end: int) -> int | None:
        """Reads what takes more than one lexeme, if that starts here."""
        text = self._text
        if found := _SKIPPED.match(text, at, end):
            return found.end()
        if text[at] not in "\\{":
            return None
        if found := _GAP.match(text, at, end):
            self._space = known.QUAD
            return found.end()
        for pattern, sign in _COMPOUND.items():
            if found := pattern.match(text, at, end):
                return self._add("SYMBOL", "sign", sign, at, found.end())
        if found := _ARRAY_OF_CASES.match(text, at, end):
            side = "end" if found[1] else "begin"
            return self._add(side.upper(), "cases", f"\\{side}{{array}}", at, found.end())
        if found := _ENVIRONMENT.match(text, at, end):
            if found[2] not in (*known.DISPLAYS, "cases", "dcases"):
                raise Unread(f"the environment {found[2]} is not read", at)
            style = "display" if found[2] in known.DISPLAYS else ""
            return self._add(found[1].upper(), "cases", f"\\{found[1]}{{{found[2]}}}", at, found.end(), style)
        if found := _SIZE.match(text, at, end):
            return self._sized(found, end)
        if found := _BRACED_BRACKET.match(text, at, end):
            return self._add("OPEN" if found[1] in "([" else "CLOSE", "fence", found[1], at, found.end())
        if found := _DRESSED_SIGN.match(text, at, end):
            return self._single(found[1], at, found.end())
        if found := _OLD_FONT.match(text, at, end):
            self._add("STYLE", "letter", {"rm": "upright", "bf": "bold", "cal": "cal"}[found[1]], at, at)
            return self._word(found[2], at, found.end())
        return None

    def _sized(self, size: re.Match[str], end: int) -> int:
        at, found = size.start(), _LEXEME.match(self._text, size.end(), end)
        lexeme = found[0] if found else ""
        side = {"left": "l", "right": "r", "middle": "m"}.get(size[1] or size[2], size[3])
        sign = known.SIGNS.get(lexeme, "")
        if not found or not (sign in ("|", "‖", ".", "/", "mid") or lexeme in known.OPENING | known.CLOSING):
            raise Unread(f"a bracket is missing after {size[0].strip()}", at)
        if size[1] == "left":
            self.lefts.append((len(self.tokens), at, lexeme))
        elif size[1] == "right":
            if not self.lefts:
                raise Unread(r"this \right has no \left", at)
            index, _, partner = self.lefts.pop()
            # As in \left. p \right\| q, where the bar only separates.
            side = "" if partner == "." else side
            if sign == "." and known.SIGNS.get(partner) in ("|", "‖"):
                self.tokens[index] = Token("SYMBOL", replace(self.tokens[index].box, kind="sign"))
        if sign in ("|", "‖") and side in ("l", "r"):
            return self._add("OPEN" if side == "l" else "CLOSE", "fence", sign, at, found.end())
        if sign == "|" and side == "m":
            return self._add("SYMBOL", "sign", "mid", at, found.end())
        return found.end() if sign == "." else self._single(lexeme, at, found.end())

    def _lexeme(self, at: int, end: int) -> int:
        text, found = self._text, _LEXEME.match(self._text, at, end)
        assert found
        lexeme, after = found[0], found.end()
        if lexeme in known.SPACES:
            self._space = max(self._space, known.SPACES[lexeme])
        elif lexeme.isascii() and lexeme.isalpha():
            self._letters(lexeme, at)
        elif lexeme in "0123456789" or (lexeme == "." and re.match("[0-9]", text[after:end])):
            if power := re.match("[eE]([-+]?[0-9]+)", text[after:end]):
                raise two_readings(after, rf"\cdot 10^{{{power[1]}}}", rf"\cdot {power[0][0]} {power[1]}")
            self._add("SYMBOL", "number", lexeme, at, after)
        elif lexeme == r"\sqrt" and (index := re.match(r"\s*\[", text[after:end])):
            return self._add("INDEXED_ROOT", "root", "[", at, after + index.end())
        elif known.FONTS.get(lexeme) in ("upright", "plain") and (
            past := self._prose(lexeme, at, after, end)
        ):
            return past
        elif text.startswith("**", at) or (text.startswith("!=", at) and text[at - 1 : at].isspace()):
            raise Unread("in LaTeX, write " + ("^ for **" if lexeme == "*" else r"\ne for !="), at)
        elif lexeme not in known.IGNORED and unicodedata.category(lexeme[0]) != "Cf":
            self._single(lexeme, at, after)
        return after

    def _single(self, lexeme: str, at: int, end: int) -> int:
        marks = {"{": "LBRACE", "}": "RBRACE", "^": "SCRIPT", "_": "SCRIPT", "'": "PRIME", r"\sqrt": "ROOT"}
        tables: list[tuple[dict[str, str], str, Kind]] = [
            (known.SIGNS, "SYMBOL", "sign"),
            (known.OPENING, "OPEN", "fence"),
            (known.CLOSING, "CLOSE", "fence"),
            (known.STACKED, "STACKED", "fraction"),
            (known.ACCENTS | known.FONTS, "STYLE", "letter"),
        ]
        if lexeme in marks:
            return self._add(marks[lexeme], "group", lexeme, at, end)
        for table, terminal, kind in tables:
            if lexeme in table:
                return self._add(terminal, kind, table[lexeme], at, end)
        word = lexeme[1:] if lexeme[0] == "\\" else spelled_out(unicodedata.normalize("NFKC", lexeme))
        word = "int" if word == "intop" else word
        if lexeme in (r"\infty", "∞"):
            return self._add("SYMBOL", "letter", "inf", at, end)
        if (plain := word.removeprefix("var")) in known.GREEK and word != "varpi":
            is_variant = plain != word or lexeme in "εφϑϱ"
            return self._add("SYMBOL", "letter", plain, at, end, "var" * is_variant)
        if lexeme[1:] in (*known.SETS, "E") or lexeme in "ℝℕℤ":
            self._add("STYLE", "letter", "blackboard", at, at)
            return self._add("SYMBOL", "letter", word, at, end)
        if lexeme[0] == "\\" and (word in known.OPERATORS or word in self._names):
            return self._word(word, at, end)
        what = lexeme if lexeme[0] == "\\" else f"the character {lexeme!r}"
        usual = "write out a macro of your own, or define a function with --let"
        advice = known.ADVICE.get(lexeme, usual if word.isalpha() and lexeme[0] == "\\" else "")
        raise Unread(f"{what} is not read" + f": {advice}" * bool(advice), at)

    def _word(self, word: str, at: int, end: int, style: str = "") -> int:
        is_operator = word in known.OPERATORS and (word not in self._names or word in known.BINDERS)
        return self._add("SYMBOL", "operator" if is_operator else "letter", word, at, end, style)

    def _letters(self, run: str, at: int) -> None:
        end = at + len(run)
        if len(run) > 1 and self.tokens and self.tokens[-1].terminal == "SCRIPT":
            # As in a_ib_i and e^xdx, which nobody means otherwise.
            if not ((len(run) == 2 and self._text[end : end + 1] in ("^", "_")) or re.fullmatch(".d.?", run)):
                mark = self.tokens[-1].box.text
                raise two_readings(at, f"{mark}{{{run}}}", f"{mark}{{{run[0]}}} {run[1:]}")
        elif run in ("and", "or"):
            self._add("SYMBOL", "sign", run, at, end)
            return
        elif len(run) > 1 and (run in self._names or run in known.OPERATORS):
            self._word(run, at, end, "" if run in self._names else "bare")
            return
        elif run in known.GREEK or _WORD.fullmatch(run):
            self._add("SYMBOL", "words", run, at, end, "bare")
            return
        for index, letter in enumerate(run, at):
            self._add("SYMBOL", "letter", letter, index, index + 1)

    def _prose(self, command: str, at: int, after: int, end: int) -> int | None:
        """Reads \\mathrm{Var} or \\text{ if $x > 0$}. None if the argument is mathematics."""
        found = re.compile(r"\s*\{((?:[^{}$\\]|\\[ ,;]|\$[^$]*\$)*)\}").match(self._text, after, end)
        if not found or not re.search("[a-zA-Z].*[a-zA-Z]|[$]", found[1], re.DOTALL):
            return None
        if not command.startswith((r"\text", r"\mbox")) and re.search("[^a-zA-Z0-9.,; \\\\]", found[1]):
            return None
        for part in re.compile(r"\$[^$]*\$|[^$]+").finditer(self._text, *found.span(1)):
            words = " ".join(re.sub(r"\\[ ,;]|~", " ", part[0]).split()).strip(",.; ")
            start, stop = (at, found.end()) if part[0] == found[1] else part.span()
            if part[0].startswith("$"):
                self.scan(part.start() + 1, part.end() - 1)
            elif words in known.PHRASES:
                self._add("SYMBOL", "sign", known.PHRASES[words], start, stop)
            elif re.fullmatch("[a-zA-Z][a-zA-Z0-9]*", words) and words == part[0]:
                self._word(words, start, stop, "text" if command.startswith((r"\text", r"\mbox")) else "")
            elif words:
                self._add("SYMBOL", "words", words, start, stop)
            elif "," in part[0]:
                self._add("SYMBOL", "sign", ",", start, stop)
        return found.end()
