"""The commands that define macros, environments and kinds of theorem."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from verify.syntax.paper.source.stream import Malformed, Stream, spelled, tokens_of
from verify.syntax.paper.source.text import File, Text, Theorem, Token


@dataclass(frozen=True)
class Macro:
    body: list[Token]
    # For each parameter: m if it is needed, o if it is optional, and s for a star.
    parameters: str = ""
    defaults: tuple[list[Token], ...] = ()

    @classmethod
    def of(cls, body: str, parameters: str = "") -> Macro:
        return cls(tokens_of(File("", body)), parameters)

    def called(self, stream: Stream, call: Token) -> list[Token]:
        """What stands for the call, whose arguments are consumed."""
        arguments, defaults = {}, iter(self.defaults)
        for number, sort in enumerate(self.parameters, 1):
            if sort == "s":
                stream.take("*")
                continue
            default = next(defaults, []) if sort == "o" else []
            given = stream.optional() if sort == "o" else stream.argument()
            arguments[f"#{number}"] = _placed(default, call) if given is None else given
        found: list[Token] = []
        for token in _placed(self.body, call):
            is_nested = token.text.startswith("##")
            found += arguments.get(token.text, [token._replace(text=token.text[is_nested:])])
        return found


def _placed(tokens: list[Token], call: Token) -> list[Token]:
    return [Token(own.text, call.file, call.offset, call.depth + 1, own.is_frozen) for own in tokens]


def _silent(parameters: str, names: str) -> dict[str, Macro]:
    return {f"\\{name}": Macro([], parameters) for name in names.split()}


# What changes only the looks.
_BUILT_IN = {
    **_silent("", "xspace allowbreak protect relax ignorespaces leavevmode noindent hfill makeatletter"),
    **_silent("", "makeatother allowdisplaybreaks smallskip medskip bigskip mathstrut strut nobreak sloppy"),
    **_silent("o", "displaybreak linebreak pagebreak nolinebreak nopagebreak"),
    **_silent("m", "phantom vphantom hphantom index"),
    **_silent("sm", "vspace"),
    **_silent("om", "color todo"),
    r"\textcolor": Macro.of("#3", "omm"),
    r"\texorpdfstring": Macro.of("#1", "mm"),
    r"\smash": Macro.of("{#2}", "om"),
    r"\mathclap": Macro.of("#1", "m"),
}
# The outline is read from these, however they are made to look.
_STRUCTURE = re.compile(
    r"\\(?:begin|end|label|item|(?:eq|c|C|auto)?ref|cite[a-z]*|chapter|(?:sub)*section|paragraph|appendix|emph"
    r"|input|include|proof|qed|qedsymbol|left|right)"
)


class Macros:
    """What the paper has defined so far. The `given` ones are the reviewer's, and are never replaced."""

    def __init__(self, stream: Stream, text: Text, given: Mapping[str, Macro]) -> None:
        self._stream, self._text, self._given = stream, text, given
        # None for one whose definition cannot be followed.
        self._known: dict[str, Macro | None] = {**_BUILT_IN, **given}
        # For each open environment: its name, and what its definitions replace.
        self._scopes: list[tuple[str, dict[str, Macro | None]]] = []
        self._style = "plain"
        self.flags: dict[str, bool] = {r"\iftrue": True, r"\iffalse": False}
        # Whether this is code that is not followed, or that may not be run at all.
        self.is_opaque = self.is_conditional = False
        self.commands: dict[str, Callable[[str], None]] = {
            f"\\{name}": method
            for names, method in {
                "newcommand renewcommand providecommand DeclareRobustCommand": self._command,
                "def gdef edef xdef": self._def,
                "let": self._let,
                "DeclareMathOperator": self._operator,
                "DeclarePairedDelimiter": self._delimiter,
                "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand": self._document_command,
                "newenvironment renewenvironment": self._environment,
                "newtheorem spnewtheorem newmdtheoremenv": self._theorem,
                "declaretheorem": self._declared_theorem,
                "newtcbtheorem": self._boxed_theorem,
                "theoremstyle": self._theorem_style,
                "numberwithin counterwithin": self._number_within,
                "newaliascnt": self._alias_counter,
                "newif": self._flag,
            }.items()
            for name in names.split()
        }
        self._counters: dict[str, str] = {}

    def get(self, name: str) -> Macro | None:
        return self._known.get(name)

    def is_defined(self, name: str) -> bool:
        return name in self._known

    def enter(self, environment: str) -> None:
        self._scopes.append((environment, {}))

    def leave(self, environment: str) -> None:
        if self._scopes and self._scopes[-1][0] == environment:
            for name, before in self._scopes.pop()[1].items():
                del self._known[name]
                self._known |= {name: before} if before else {}

    def _define(self, name: str, macro: Macro | None, *, is_global: bool = False) -> None:
        if name in self._given or _STRUCTURE.fullmatch(name):
            return
        if self._scopes and not is_global:
            self._scopes[-1][1].setdefault(name, self._known.get(name))
        is_unsure = self.is_opaque or (self.is_conditional and name in self._known)
        self._known[name] = None if is_unsure else macro

    def _word(self) -> str:
        return spelled(self._stream.argument())

    def _body(self) -> list[Token]:
        return self._stream.argument(may_close_environment=True)

    def _counted(self) -> Macro:
        """Reads the number of parameters, the default and the body."""
        count, default = spelled(self._stream.optional() or []) or "0", self._stream.optional()
        if not re.fullmatch("[0-9]", count):
            raise Malformed("the number of its parameters is not from 0 to 9")
        if default is None:
            return Macro(self._body(), "m" * int(count))
        return Macro(self._body(), "o" + "m" * (int(count) - 1), (default,))

    def _command(self, command: str) -> None:
        self._stream.take("*")
        name, macro = self._word(), self._counted()
        if command != r"\providecommand" or name not in self._known:
            self._define(name, macro)

    def _def(self, command: str) -> None:
        name, pattern = self._stream.single().text, ""
        while self._stream.peek() != "{":
            pattern += self._stream.single().text
            if len(pattern) > 100:
                raise Malformed("its body is missing")
        is_plain = re.fullmatch("(?:#[1-9])*", pattern)
        macro = Macro(self._body(), "m" * (len(pattern) // 2))
        self._define(name, macro if is_plain else None, is_global=command in (r"\gdef", r"\xdef"))

    def _let(self, _: str) -> None:
        name = self._stream.single().text
        self._stream.take("=")
        other = self._stream.single()
        self._define(name, self._known.get(other.text, Macro([other._replace(is_frozen=True)])))

    def _operator(self, _: str) -> None:
        self._stream.take("*")
        name, body = self._word(), self._body()
        before, opening, closing = Macro.of(r"\operatorname{}").body
        self._define(name, Macro([before, opening, *body, closing]))

    def _delimiter(self, _: str) -> None:
        name, left, right = self._word(), self._word(), self._word()
        self._define(name, Macro.of(rf"\left{left} #3 \right{right} ", "som"))

    def _document_command(self, _: str) -> None:
        name, specification, body = self._word(), self._word(), self._body()
        pattern = r"m|O\{([^{}]*)\}"
        parts = list(re.finditer(pattern, specification))
        defaults = tuple(Macro.of(part[1]).body for part in parts if part[0] != "m")
        macro = Macro(body, "".join(part[0][0].lower() for part in parts), defaults)
        self._define(name, None if re.sub(pattern, "", specification).strip(" +") else macro)

    def _environment(self, _: str) -> None:
        self._stream.take("*")
        name, opening = self._word(), self._counted()
        self._define(f"begin {name}", opening)
        self._define(f"end {name}", Macro(self._body()))

    def _add_theorem(self, name: str, theorem: Theorem, within: str) -> None:
        counter = self._counters.get(theorem.counter, theorem.counter)
        self._text.theorems[name] = replace(theorem, counter=counter)
        if within:
            self._text.within[counter] = within

    def _theorem(self, command: str) -> None:
        stream = self._stream
        is_starred = stream.take("*")
        stream.optional()
        name, shared, title = self._word(), spelled(stream.optional() or []), self._word()
        within = spelled(stream.optional() or [])
        if command == r"\spnewtheorem":
            stream.argument(), stream.argument()
        self._add_theorem(name, Theorem(title, "" if is_starred else shared or name, self._style), within)

    def _declared_theorem(self, _: str) -> None:
        before, name = self._stream.optional() or [], self._word()
        pairs = re.findall(
            r"(\w+)\s*=\s*\{?([^,{}]*)", spelled(before) + spelled(self._stream.optional() or [])
        )
        options = {key: value.strip() for key, value in pairs}

        def option(*keys: str) -> str:
            return next((options[key] for key in keys if key in options), "")

        counter = "" if option("numbered") == "no" else option("sibling", "numberlike", "sharenumber") or name
        theorem = Theorem(option("name", "title") or name.title(), counter, option("style") or self._style)
        self._add_theorem(name, theorem, option("numberwithin", "within", "parent"))

    def _boxed_theorem(self, _: str) -> None:
        within = re.search(r"number within\s*=\s*(\w+)", spelled(self._stream.optional() or []))
        name, title, *_rest = (self._word() for _ in range(4))
        self._add_theorem(name, Theorem(title, name, has_arguments=True), within[1] if within else "")

    def _theorem_style(self, _: str) -> None:
        self._style = self._word()

    def _number_within(self, _: str) -> None:
        counter = self._word()
        self._text.within[counter] = self._word()

    def _alias_counter(self, _: str) -> None:
        alias = self._word()
        self._counters[alias] = self._word()

    def _flag(self, _: str) -> None:
        name = self._stream.single().text
        self.flags[name] = False
        for value in ("true", "false"):
            self.commands[f"\\{name[3:]}{value}"] = lambda own: self.flags.update(
                {name: own.endswith("true")}
            )
