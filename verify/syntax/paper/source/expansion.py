"""Writes out a paper's macros and included files. TeX is never run, and only its folder is read."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from verify.errors import InputError
from verify.syntax.paper.source.kinds import is_standard
from verify.syntax.paper.source.macros import Macro, Macros
from verify.syntax.paper.source.markdown import SUFFIXES, markdown
from verify.syntax.paper.source.stream import UNCLOSED, Malformed, Stream, spelled, tokens_of
from verify.syntax.paper.source.text import MOST_BYTES, File, Problem, Text, Token, TooLarge

# Tokens that one call in the source may give, beside its own arguments.
_LONGEST_EXPANSION = 20_000
_DEEPEST_EXPANSION = 100
_MOST_CHARACTERS = 3 * MOST_BYTES
_MOST_FILES = 10_000
_INCLUDING = (r"\input", r"\include", r"\subfile", r"\import", r"\subimport")
_PACKAGES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls"}
# A comment such as "verify: is this right?" is the author's note, and no entry.
_DIRECTIVE = re.compile(
    r"%+\s*verify\s*:\s*(?=[\w-]+(?:\s*=|\.\S)|\[|(?:assume|symbol|macro|definition|word|convention)s?\b)(.*)",
    re.IGNORECASE,
)
_PRIMITIVE_TEST = re.compile(
    r"\\if(?:x|num|dim|odd|case|cat|defined|csname|[mhv]mode|pdf|inner|@[a-zA-Z@]*)?"
)


class _Expansion:
    def __init__(self, path: Path, given: Mapping[str, Macro]) -> None:
        self.text, self._stream = Text(), Stream()
        self._macros = Macros(self._stream, self.text, given)
        self._path, self._folder = path, path.resolve().parent
        self._bytes = self._files = self._length = self._spent = 0
        # The files that are being read, each with the folder that its own includes are sought in first.
        self._open: list[tuple[Path, Path]] = []
        self._packages: set[Path] = set()
        # For each open \if, whether its value is known.
        self._tests: list[bool] = []
        self._call: Token | None = None
        self._endless: set[str] = set()

    def run(self) -> Text:
        self._push_file(self._path, str(self._path), self._folder)
        self._emit(Token("", File(str(self._path), ""), 0))
        self._drain()
        whole = self.text
        whole.string, whole.expand = "".join(token.text for token in whole.tokens), self._snippet
        return whole

    def _snippet(self, latex: str) -> str:
        self.text, self._length = Text(), 0
        self._stream.clear()
        self._stream.push(tokens_of(File("", latex)))
        self._drain()
        for _, problem in self.text.problems:
            raise InputError(problem.message)
        return "".join(token.text for token in self.text.tokens)

    def _drain(self) -> None:
        for token in self._stream:
            if not token.text:
                self._open[1:] = self._open[1:-1]
            elif token.text[0] == "%":
                self._comment(token)
            elif token.text[0] != "\\" or token.is_frozen:
                self._emit(token)
            else:
                try:
                    if self._command(token) == "stop":
                        break
                except Malformed as why:
                    self._complain(token, f"{token.text} is not read: {why}")

    def _emit(self, token: Token) -> None:
        last = self.text.tokens[-1].text if self.text.tokens else ""
        if last[:1] == "\\" and last[-1].isalpha() and token.text[:1].isalpha():
            self._emit(token._replace(text=" ", depth=1))
        self.text.tokens.append(token)
        self.text.starts.append(self._length)
        self._length += len(token.text)
        if self._length > _MOST_CHARACTERS:
            raise TooLarge(
                f"with its macros written out, the paper is longer than {_MOST_CHARACTERS:,} characters"
            )

    def _complain(self, token: Token, message: str) -> tuple[int, Problem]:
        self.text.problems.append((self._length, Problem(token.file.place(token.offset), message)))
        return self.text.problems[-1]

    def _comment(self, token: Token) -> None:
        if (found := _DIRECTIVE.match(token.text)) and not token.depth:
            self.text.directives.append((self._length, token.file.place(token.offset), found[1].strip()))
        # A blank line after it still ends the paragraph.
        is_last = token.file.text.startswith("\n", token.offset + len(token.text))
        self._emit(token._replace(text="\n" if is_last or self.text.is_markdown else " "))

    def _command(self, token: Token) -> str | None:
        name, macros = token.text, self._macros
        if macro := macros.get(name):
            self._expand(token, macro)
        elif name in macros.commands:
            macros.commands[name](name)
        elif name in (r"\begin", r"\end"):
            return self._environment(token)
        elif name == UNCLOSED:
            self._complain(token, "this verbatim environment is never closed")
        elif name in _INCLUDING:
            self._include(token)
        elif name in _PACKAGES:
            self._load_packages(_PACKAGES[name])
        elif name in (r"\ExplSyntaxOn", r"\ExplSyntaxOff"):
            macros.is_opaque = name.endswith("On")
        elif name == r"\endinput":
            self._stream.push([*islice((own for own in self._stream if not own.text), 1)])
        elif not self._conditional(token):
            # The reader knows \abs and \E, but the author's may be something else.
            self._emit(token._replace(text=rf"\opaque{name}", depth=1) if macros.is_defined(name) else token)
        return None

    def _expand(self, token: Token, macro: Macro) -> None:
        if not token.depth or self._call is None:
            self._call, self._spent = token, 0
        if self._call.text not in self._endless:
            made = macro.called(self._stream, token)
            self._spent += len(made) if token.depth else 0
            self._bytes += len(made)
            if self._bytes > 2 * MOST_BYTES:
                raise TooLarge(f"{token.file.place(token.offset)}: the paper's macros expand past the limit")
            if token.depth < _DEEPEST_EXPANSION and self._spent < _LONGEST_EXPANSION:
                # An argument counts as the macro's own if it is passed on, or it could call itself for ever.
                self._stream.push(
                    [own._replace(depth=token.depth + 1) for own in made] if token.depth else made
                )
                return
        self._endless.add(self._call.text)
        self._stream.drop_expansion()
        self._complain(self._call, f"the macro {self._call.text} expands for ever, or past the limit")

    def _environment(self, token: Token) -> str | None:
        name, is_opening = spelled(self._stream.argument()), token.text == r"\begin"
        if name == "document" and not is_opening:
            if len(self._open) > 1:
                return None
            if any(own.text == r"\begin" for own in self._stream):
                self._complain(token, r"there are environments after \end{document}, which are left out")
            return "stop"
        if name != "document":
            (self._macros.enter if is_opening else self._macros.leave)(name)
        macro = self._macros.get(f"{token.text[1:]} {name}")
        if macro and name not in self.text.theorems and not is_standard(name):
            self._expand(token, macro)
        else:
            self._emit(token._replace(text=f"{token.text}{{{name}}}"))
        return None

    def _conditional(self, token: Token) -> bool:
        """Whether it is part of an \\if whose value is known, and is dealt with."""
        name, flags = token.text, self._macros.flags
        is_known = name in flags
        if is_known or _PRIMITIVE_TEST.fullmatch(name):
            self._tests.append(is_known)
            if is_known and not flags[name] and self._skip(token, (r"\else", r"\fi")) == r"\fi":
                self._tests.pop()
        elif name in (r"\else", r"\fi") and self._tests:
            is_known = self._tests[-1]
            if name == r"\fi" or (is_known and self._skip(token, (r"\fi",))):
                self._tests.pop()
        else:
            return False
        self._macros.is_conditional = not all(self._tests[-100:])
        return is_known

    def _skip(self, start: Token, ends: tuple[str, ...]) -> str:
        nested = 0
        for token in self._stream:
            if token.text in ends and not nested:
                return token.text
            if not token.text:
                self._stream.push([token])
                break
            nested += token.text in self._macros.flags or bool(_PRIMITIVE_TEST.fullmatch(token.text))
            nested -= token.text == r"\fi"
        self._complain(start, rf"{start.text} has no \fi, so the rest of this file is left out")
        return r"\fi"

    def _push_file(self, path: Path, name: str, folder: Path) -> None:
        file = File.read(path, name, MOST_BYTES - self._bytes if self._open else MOST_BYTES)
        if not self._open and path.suffix.lower() in SUFFIXES:
            file, self.text.is_markdown = markdown(file), True
        self._bytes += len(file.text)
        self._files += 1
        if self._files > _MOST_FILES:
            raise TooLarge(f"the paper includes more than {_MOST_FILES:,} files")
        self._open.append((path.resolve(), folder))
        self._stream.push([*tokens_of(file), Token("", file, len(file.text))])

    def _shown(self, path: Path) -> str:
        return (self._path.parent / path.relative_to(self._folder)).as_posix()

    def _file_name(self) -> str:
        if self._stream.peek() != "{":
            return self._stream.single(len(self._stream.peek().split()[0]) if self._stream.peek() else 1).text
        tokens = self._stream.argument()
        # As in \input{\folder/proofs}.
        macros = (self._macros.get(token.text) for token in tokens)
        return "".join(spelled(m.body) if m else t.text for m, t in zip(macros, tokens, strict=True)).strip(
            ' "'
        )

    def _include(self, token: Token) -> None:
        folder = self._open[-1][1]
        if token.text.endswith("import"):
            folder = (folder if token.text == r"\subimport" else self._folder) / self._file_name()
        name = self._file_name()
        try:
            paths = [
                (base / own).resolve() for base in (folder, self._folder) for own in (f"{name}.tex", name)
            ]
            if not all(path.is_relative_to(self._folder) for path in paths[:2]):
                raise InputError("it lies outside the paper's folder")
            inside = (path for path in paths if path.is_relative_to(self._folder))
            if (path := next((path for path in inside if path.is_file()), None)) is None:
                raise InputError("there is no such file")
            if any(path == other for other, _ in self._open):
                raise InputError(f"{self._shown(path)} includes itself")
            self._push_file(path, self._shown(path), folder)
        except TooLarge:
            raise
        except (InputError, OSError, ValueError, RuntimeError) as why:
            cause = why if isinstance(why, InputError) else "this is no name of a file"
            self.text.gaps.append(self._complain(token, f"{token.text}{{{name}}} is left out: {cause}"))

    def _load_packages(self, suffix: str) -> None:
        """Those that lie beside the paper may hold its macros."""
        self._stream.optional()
        for name in reversed(spelled(self._stream.argument()).split(",")):
            if not re.fullmatch(r"[\w./-]{1,200}", name.strip()):
                continue
            path = self._folder / f"{name.strip()}{suffix}"
            if path.is_file() and path.resolve().is_relative_to(self._folder) and path not in self._packages:
                self._packages.add(path)
                try:
                    self._push_file(path, self._shown(path.resolve()), self._folder)
                except TooLarge:
                    raise
                except InputError as why:
                    raise Malformed(str(why)) from None


def expanded(path: Path, given: Mapping[str, Macro]) -> Text:
    """`given` are macros that win over the paper's. Raises `InputError` only for the whole paper."""
    return _Expansion(path, given).run()
