"""The source of the definitions that a Coq statement reaches, without comments, layout and proofs.

Names are matched as text, so a definition may be taken in needlessly. No verdict rests on this module.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

_NAME = r"[^\W\d][\w']*"
_TOKEN = re.compile(r'"[^"]*"|\(\*|\*\)|\.\.+|\.(?:\s|$)|\w[\w\']*|\S')
_MODIFIERS = "Local|Global|Program|Polymorphic|Monomorphic|Cumulative|NonCumulative|Private|Time"
_KEYWORD = re.compile(rf" (?:[-+*{{}}] )*(?P<modifiers>(?:# \[ .*? \] |(?:{_MODIFIERS}) )*)(?P<word>\S*)")
_VARIABLES = {"Variable", "Variables", "Hypothesis", "Hypotheses", "Context", "Parameter", "Parameters"}
_TYPES = {"Record", "Structure", "Class", "Inductive", "CoInductive", "Variant"}
_NOTATIONS = {"Notation", "Infix"}
_TERMS = {"Definition", "Fixpoint", "CoFixpoint", "Let", "Function", "Equations", "Example", "Ltac", "Axiom"}
_THEOREMS = {"Theorem", "Lemma", "Corollary", "Proposition", "Fact", "Remark", "Property", "Goal"}
# These change how later text is read, without being named in it.
_SETTINGS = {"Open", "Close", "Bind", "Delimit", "Implicit", "Number", "Context", "Include"}
_INFERRED = {"Instance", "Existing", "Canonical", "Coercion"}
_IMPORTS = {"From", "Require", "Import", "Export"}
_DECLARATIONS = _VARIABLES | _TYPES | _NOTATIONS | _TERMS | _THEOREMS | _INFERRED
_END_WITH_SECTION = _VARIABLES | _NOTATIONS | {"Let", "Open", "Close", "Implicit"}


@dataclass(eq=False)
class _Command:
    keyword: str
    # Its tokens, each between spaces.
    text: str
    # The file and the modules that hold it.
    modules: tuple[str, ...] = ()
    # The file and the sections that hold it, and as many of those as confine it.
    sections: tuple[object, ...] = ()
    confined_to: tuple[object, ...] = ()
    # A text mentions it if it has every phrase of one of these.
    spellings: list[list[str]] = field(default_factory=list)
    is_opaque: bool = False

    def is_needed_by(self, user: _Command) -> bool:
        if user.sections[: len(self.confined_to)] != self.confined_to or self.keyword in _IMPORTS:
            return False
        if self.keyword in _SETTINGS | _INFERRED and not self.is_opaque:
            return True
        # A functor may use anything in its argument.
        takes_modules = user.keyword in ("Module", "Include") and not self.is_opaque
        spellings = self.spellings + [[module] for module in self.modules if takes_modules]
        return any(all(f" {phrase} " in user.text for phrase in phrases) for phrases in spellings)


def _sentences(source: str) -> Iterator[str]:
    tokens: list[str] = []
    depth = 0
    for token in _TOKEN.findall(source):
        if token == "(*" or depth:
            depth += (token == "(*") - (token == "*)")
        elif token[0] == "." and token[1:].isspace():
            yield f" {' '.join(tokens)} "
            tokens = []
        else:
            tokens.append(token)


def _spellings(keyword: str, text: str) -> list[list[str]]:
    """The names that a command defines, and the symbols of each of its notations."""
    names = re.findall(rf" (?:{keyword}|with) ({_NAME})(?= (?:(?!= >).)*?:|  ?$)", text)
    names += re.findall(rf" {keyword} (?:Import |Export |Type |Structure )?({_NAME})", text)
    if keyword in _VARIABLES:
        names += " ".join(re.findall(rf"((?:{_NAME} )+):", text)).split()
    elif keyword in _TYPES:
        names += re.findall(rf"(?:[|{{;\]]|: =) ({_NAME})", text)
        names += [f"{name}_{scheme}" for name in names for scheme in ("rect", "rec", "ind")]
    notations = re.findall(r' (?:Notation|Infix|where|and) "([^"]*)"', text)
    symbols = ([part for part in words.split() if not re.fullmatch(_NAME, part)] for words in notations)
    return [[name] for name in names] + [
        [" ".join(_TOKEN.findall(symbol.strip("'"))) for symbol in notation] for notation in symbols
    ]


def _commands(file: str, source: str) -> list[_Command]:
    commands: list[_Command] = []
    # Each open module by its name, and each open section by an object of its own.
    blocks: list[object] = [file]
    declaration, script = _Command("", ""), ""
    for text in _sentences(source + "\n"):
        head = _KEYWORD.match(text)
        assert head
        keyword, words = head["word"], text.split()
        if keyword in _DECLARATIONS | _SETTINGS | _IMPORTS | {"Module"}:
            modules = tuple(block for block in blocks if isinstance(block, str))
            sections = (file, *(block for block in blocks if not isinstance(block, str)))
            command = _Command(keyword, text, modules, sections, spellings=_spellings(keyword, text))
            if keyword in _END_WITH_SECTION and (sections[1:] or "local" in head["modifiers"].lower()):
                command.confined_to = sections
            if keyword == "Include":
                command.spellings = [[modules[-1]]]
            commands.append(command)
            if keyword in _DECLARATIONS:
                declaration, script = command, ""
            elif keyword == "Module" and " : = " not in text.partition(" with ")[0]:
                blocks.append(next(w for w in words if w not in ("Module", "Import", "Export", "Type")))
        elif keyword == "Section":
            blocks.append(object())
        elif keyword == "End":
            blocks = blocks[:-1] or blocks
        elif words[-1:] == ["Defined"]:
            # The script of a transparent term is its definition.
            declaration.text, script = declaration.text + script, ""
        elif words[-1:] in (["Qed"], ["Admitted"], ["Abort"]):
            declaration.is_opaque = " : = " not in declaration.text and "Program" not in declaration.text
            script = ""
        else:
            script += text
    return commands


def reached_source(statement: str, sources: Mapping[str, str]) -> list[str]:
    """What `statement` rests on in `sources`, which holds each file's text after those that it imports.

    `statement` is as Coq prints it outside these files, where each of their names has a qualifier.
    """
    commands = [command for file, source in sources.items() for command in _commands(file, source)]
    qualified = " ".join(re.findall(rf"{_NAME}(?:\.{_NAME})+", statement)).replace(".Build_", ".")
    names = set(re.findall(_NAME, qualified))
    pending = [c for c in commands if not c.confined_to and any(s and set(s) <= names for s in c.spellings)]
    if "_instance_" in qualified:
        # Coq made up this name for an instance that has none in the source.
        pending += [
            command for command in commands if command.keyword == "Instance" and not command.spellings
        ]
    reached: dict[_Command, str] = {}
    while pending:
        if (user := pending.pop()) in reached:
            continue
        earlier = commands[: commands.index(user)]
        needed = [command for command in earlier if command.is_needed_by(user)]
        # Where two scopes, notations or imported modules give one text a meaning, the later one wins.
        modules = {module for c in needed if c.keyword not in _SETTINGS for module in c.modules}
        imports = (c.text for c in earlier if c.keyword in _IMPORTS and c.modules[0] == user.modules[0])
        order = [word for text in imports for word in text.split() if word in modules]
        order += [command.text for command in needed if command.keyword in _SETTINGS | _NOTATIONS]
        reached[user] = f"{'.'.join(user.modules)}:{user.text}{list(dict.fromkeys(reversed(order)))}"
        pending += [c for c in needed if c.keyword not in _SETTINGS - {"Context", "Include", "Number"}]
    return sorted(reached.values())
