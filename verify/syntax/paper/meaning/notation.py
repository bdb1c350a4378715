"""What a reviewer or an author tells of a paper's notation, in TOML."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from verify.errors import InputError
from verify.syntax.latex import is_latex
from verify.syntax.latex.meaning.context import Signature, stem_of
from verify.syntax.paper.meaning.records import Definition, Hypothesis, stems_in_body
from verify.syntax.paper.prose.displays import Piece
from verify.syntax.paper.prose.heads import head_of
from verify.syntax.paper.prose.names import names_in
from verify.syntax.paper.prose.pieces import Unparsed, pieces_of, quoted
from verify.syntax.paper.prose.sentences import read_sentence
from verify.syntax.paper.prose.splitting import split_sentences
from verify.syntax.paper.source.macros import Macro
from verify.syntax.paper.source.text import File, Place

TABLES = ("macros", "definitions", "symbols", "words", "assume", "conventions")
_MOST_BYTES = 1_000_000
_QUOTES = "put LaTeX in single quotes, as in '\\mu' = 'finite measure'"


class Entry(NamedTuple):
    table: str
    key: str
    value: str
    place: Place

    def error(self, message: str) -> InputError:
        return InputError(f"{self.place}: [{self.table}] {self.key}: {message}")


def _entries(document: Mapping[str, Any], place_of: Callable[[str], Place]) -> Iterator[Entry]:
    for table, own in document.items():
        if table not in TABLES or not isinstance(own, dict):
            raise InputError(
                f"{place_of(table)}: {table} is not one of the tables {', '.join(f'[{t}]' for t in TABLES)}"
            )
        for key, values in own.items():
            for value in values if isinstance(values, list) and table == "assume" else [values]:
                entry = Entry(table, key.strip(), str(value).strip(), place_of(key))
                if not isinstance(value, str | int) or isinstance(value, bool):
                    raise entry.error("its value must be a text; put a key with a dot in quotes")
                if re.search(
                    r"[\b\f\r]|[\t\n](?:u|eq?|heta|au|imes|ext|frac|o|ilde|ot|abla)(?![a-z])",
                    f"{key} {value}",
                ):
                    raise InputError(f"{entry.place}: a backslash was lost in double quotes: {_QUOTES}")
                yield entry


def _parsed(text: str, where: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        advice = f"; {_QUOTES}" * bool(re.search(r"^\s*\\|\"[^\"\n]*\\|[‘’“”]", text, re.MULTILINE))
        raise InputError(f"{where}: this is not valid TOML: {error}{advice}") from None


def entries_of_file(path: Path) -> list[Entry]:
    if path.is_file() and path.stat().st_size > _MOST_BYTES:
        raise InputError(f"{path} is larger than the limit of 1 MB for a notation file")
    file = File.read(path, str(path))
    starts = {
        own[1] or own[2] or own[3]: own.start()
        for own in re.finditer(r"^[ \t]*\[?(?:'(.+?)'|\"(.+?)\"|([\w-]+))", file.text, re.MULTILINE)
    }
    return list(_entries(_parsed(file.text, str(path)), lambda key: file.place(starts.get(key, 0))))


def entries_of_comment(text: str, place: Place) -> list[Entry]:
    """An `assume` without a label has the empty key, and is about the statement that it stands in."""
    try:
        document = _parsed(text, str(place))
    except InputError as error:
        raise InputError(f"{error}; write a comment as % verify: assume = 'x > 0'") from None
    if isinstance(document.get("assume"), str | list):
        document["assume"] = {"": document["assume"]}
    return list(_entries(document, lambda _: place))


def macros_of(entries: Sequence[Entry]) -> dict[str, Macro]:
    found = {}
    for entry in (own for own in entries if own.table == "macros"):
        if not (key := re.fullmatch(r"(\\[a-zA-Z@]+)((?:\s*\{?#[1-9]\}?)*)", entry.key)):
            raise entry.error(r"write a macro as '\eps' = '\varepsilon' or '\inner{#1}{#2}' = '...'")
        count = max(map(int, re.findall("#([1-9])", f"{key[2]} {entry.value}")), default=0)
        found[key[1]] = Macro.of(entry.value, "m" * count)
    return found


@dataclass
class Notation:
    """`expand` writes out the paper's macros."""

    expand: Callable[[str], str] = str
    # These two are by stem.
    definitions: dict[str, dict[Signature | str, Definition]] = field(default_factory=dict)
    symbols: dict[str, list[Hypothesis]] = field(default_factory=dict)
    # By the first word of each phrase: the phrase, and what stands for it.
    words: dict[str, list[tuple[list[str], list[Piece]]]] = field(default_factory=dict)
    assumed: dict[str, list[Hypothesis]] = field(default_factory=dict)
    log_base: str = ""
    # The entries of `words` whose phrase has not been met.
    unused: dict[tuple[str, ...], Entry] = field(default_factory=dict)

    def add(self, entry: Entry, label: str = "") -> None:
        """Within the statement of `label`, a symbol's sort is for that statement alone."""
        try:
            if entry.table == "definitions":
                self._define(entry)
            elif entry.table == "symbols":
                for hypothesis in self._sort(entry):
                    stems = [
                        stem_of(own.name) for own in hypothesis.clause.subjects
                    ] or hypothesis.clause.stems
                    for table, key in (
                        [(self.assumed, label)] if label else [(self.symbols, own) for own in stems]
                    ):
                        table.setdefault(key, []).append(hypothesis)
            elif entry.table == "words":
                if not (phrase := _spelled(self._pieces(entry.key))):
                    raise InputError("it has no words")
                self.words.setdefault(phrase[0], []).append((phrase, self._pieces(entry.value)))
                self.unused[tuple(phrase)] = entry
            elif entry.table == "assume":
                if not (entry.key or label):
                    raise InputError("outside a statement, give its label: assume.'lem:bound' = 'x > 0'")
                is_bare = "$" not in entry.value and re.search(r"[<>=≤≥≠∈\\]", entry.value)
                text = f"${entry.value}$" if is_bare else entry.value
                self.assumed.setdefault(entry.key or label, []).extend(
                    self._hypotheses(text, "assume", entry)
                )
            elif entry.table == "conventions":
                if entry.key != "log" or entry.value not in ("e", "2"):
                    raise InputError("the only convention is log = 'e' or log = '2'")
                self.log_base = entry.value
        except (InputError, Unparsed) as error:
            raise entry.error(str(error)) from None

    def _pieces(self, text: str) -> list[Piece]:
        return pieces_of(self.expand(text))

    def _hypotheses(self, text: str, mode: str, entry: Entry) -> list[Hypothesis]:
        sentences = [read_sentence(own, mode) for own in split_sentences(self._pieces(text))]
        for sentence in sentences:
            unread = [own.pieces for own in sentence.leftovers] + [
                [own.formula] for own in sentence.conclusions
            ]
            if unread:
                raise InputError(
                    f'"{quoted(unread[0])}" is not understood: write it as in "positive integer" or "$x < 1$"'
                )
        if not (
            found := [Hypothesis(own, entry.place) for sentence in sentences for own in sentence.clauses]
        ):
            raise InputError("it says nothing")
        return found

    def _sort(self, entry: Entry) -> list[Hypothesis]:
        if not names_in(self.expand(key := entry.key.strip("$"))):
            raise InputError(r"its key must be names in LaTeX, as in '\mu, \nu'")
        return self._hypotheses(f"${key}$ be {entry.value}", "let", entry)

    def _define(self, entry: Entry) -> None:
        is_typed = not (is_latex(entry.value) or "|" in entry.value)
        body = entry.value if is_typed else self.expand(entry.value).strip("$ ")
        if not (head := head_of(self.expand(entry.key).strip("$ "), stems_in_body(body, is_typed=is_typed))):
            raise InputError(r"its key must be a name or a function of names, as in 'R_\alpha(\mu, \nu)'")
        definition = Definition(head, body, entry.place, is_typed=is_typed)
        others = sorted(own for own in definition.stems if len(own) == 1 and own != "e")
        if head.parameters and others and stems_in_body(body, is_typed=is_typed) == definition.stems:
            raise InputError(f"its value has {others[0]}, and none of its parameters")
        self.definitions.setdefault(head.stem, {})[head.key] = definition

    def reworded(self, pieces: list[Piece]) -> list[Piece]:
        if not self.words:
            return pieces
        found, at, own = list[Piece](), 0, _spelled(pieces)
        while at < len(pieces):
            matches = (pair for pair in self.words.get(own[at], ()) if own[at : at + len(pair[0])] == pair[0])
            phrase, others = max(matches, key=lambda pair: len(pair[0]), default=([""], None))
            found += [pieces[at]] if others is None else [other.placed(pieces[at].start) for other in others]
            at += len(phrase)
            self.unused.pop(tuple(phrase), None)
        return found


def _spelled(pieces: Sequence[Piece]) -> list[str]:
    return ["".join(own.text.split()) if own.kind == "formula" else own.text.lower() for own in pieces]
