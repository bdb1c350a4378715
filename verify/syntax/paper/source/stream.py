"""TeX's tokens, and the arguments of a command."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from verify.syntax.paper.source.text import File, Token

# Tokens of one argument. Past this, its closing brace is taken to be missing.
_LONGEST_ARGUMENT = 50_000
UNCLOSED = r"\unclosed@verbatim"
_VERBATIM = r"verbatim\*?|Verbatim|lstlisting|minted|comment|filecontents\*?"
_TOKEN = re.compile(
    rf"(?P<verbatim>\\begin\{{({_VERBATIM})\}}|\\verb\*?([^a-zA-Z\s])[^\n]*?\3"
    r"|\\(?:url|href)\{[^{}\n]*\})"
    r"|\\[a-zA-Z@]+|\\.?|%[^\n]*\n?[ \t]*|#+[1-9]?|[{}\[\]*]|[^\\%#{}\[\]*]+",
    re.DOTALL,
)


class Malformed(Exception):
    """What is wrong with the command that is being read."""


def tokens_of(file: File) -> list[Token]:
    """Verbatim text is one token. The opening of one that is never closed is `UNCLOSED`."""
    tokens, at, unclosed = list[Token](), 0, set[str]()
    while found := _TOKEN.match(file.text, at):
        at, text = found.end(), r"\verbatim" if found["verbatim"] else found[0]
        if name := found[2]:
            closing = -1 if name in unclosed else file.text.find(rf"\end{{{name}}}", at)
            if closing < 0:
                unclosed.add(name)
                text = UNCLOSED
            else:
                at = closing + len(rf"\end{{{name}}}")
        tokens.append(Token(text, file, found.start(), bool(found["verbatim"])))
    return tokens


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


class Stream:
    def __init__(self) -> None:
        # The next token is the last.
        self._pending: list[Token] = []

    def clear(self) -> None:
        self._pending.clear()

    def __iter__(self) -> Iterator[Token]:
        while self._pending:
            yield self._pending.pop()

    def push(self, tokens: list[Token]) -> None:
        self._pending += reversed(tokens)

    def drop_expansion(self) -> None:
        """Removes what the macros under way have produced."""
        while self._pending and self._pending[-1].depth:
            self._pending.pop()

    def _next_visible(self) -> int:
        """The index of the next token that is no space and no comment, or −1."""
        at = len(self._pending) - 1
        while at >= 0 and (self._pending[at].text.isspace() or self._pending[at].text.startswith("%")):
            at -= 1
        return at

    def peek(self) -> str:
        at = self._next_visible()
        return self._pending[at].text.lstrip() if at >= 0 else ""

    def take(self, character: str) -> bool:
        """Whether that comes next. If so, it is consumed."""
        return self.peek().startswith(character) and bool(self.single())

    def single(self, length: int = 1) -> Token:
        """The next command or bracket, or so many characters of plain text."""
        if (at := self._next_visible()) < 0 or not self._pending[at].text:
            raise Malformed("an argument is missing")
        token = self._pending[at]
        del self._pending[at:]
        if token.text[0] in "\\#":
            return token
        start = len(token.text) - len(token.text.lstrip())
        if rest := token.text[start + length :]:
            offset = token.offset + (0 if token.depth else start + length)
            self._pending.append(token._replace(text=rest, offset=offset))
        return token._replace(text=token.text[start : start + length])

    def argument(self, *, may_close_environment: bool = False) -> list[Token]:
        if self.peek() == "}":
            raise Malformed("an argument is missing")
        return self._until("}", may_close_environment) if self.peek() == "{" else [self.single()]

    def optional(self) -> list[Token] | None:
        return self._until("]", False) if self.peek() == "[" else None

    def _until(self, closing: str, may_close_environment: bool) -> list[Token]:
        """What the next bracket encloses. If it is never closed, nothing is consumed."""
        start, braces, environments = self._next_visible(), 0, 0
        for at in range(start - 1, max(start - _LONGEST_ARGUMENT, -1), -1):
            text = self._pending[at].text
            if text == closing and not braces:
                inside = self._pending[start - 1 : at : -1]
                del self._pending[at:]
                return inside
            braces += (text == "{") - (text == "}")
            environments += (text == r"\begin") - (text == r"\end")
            if not text or braces < 0 or (environments < 0 and not may_close_environment):
                break
        raise Malformed(f"its {self.peek()} is never closed")
