"""What hypotheses say of each symbol: its sort, and its conditions in LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import combinations
from typing import NamedTuple

from verify.syntax.latex.meaning.context import Symbols, stem_of
from verify.syntax.latex.meaning.names import INDICES
from verify.syntax.paper.meaning.records import Definition, Doubt, Hypothesis
from verify.syntax.paper.meaning.symbols import (
    LAWS,
    NUMBERS,
    OF_ALL,
    OF_PAIRS,
    OF_RANDOM,
    POWER,
    SHAPES,
    Symbol,
    meaning_of,
    tight,
)
from verify.syntax.paper.prose.descriptions import Description
from verify.syntax.paper.prose.displays import has_shared_bounds
from verify.syntax.paper.prose.heads import definition_in
from verify.syntax.paper.prose.names import Subject, is_range, names_in, subjects_of
from verify.syntax.paper.prose.outermost import sides_of

# For a sort, those that say less. A field is a function on the points of a space.
_WIDER = {
    "integer": ("real",),
    "random": ("real", "integer"),
    "probability": ("measure", "real"),
    "markov": ("kernel",),
    "field": ("function",),
    "posdef": ("real",),
}
_SETS_OF_MEASURES = {
    "probability": re.compile(r"\\mathcal\{?(?:P\}?(?:_1)?|M\}?_1(?:\^\+)?)\((.+)\)|\\Delta(?:\((.+)\))?"),
    "measure": re.compile(r"\\mathcal\{?M\}?(?:_\+)?\((.+)\)"),
}
_SIMPLEX = re.compile(r"\\Delta_\{?(\w)\}?")
_SQUARE = re.compile(r"\\mathbb\{?R\}?\^\{(\w)\\times\1\}")
_POSITIVE_PART = re.compile(
    r"(\\mathbb\s*(?:\{[RZ]\}|[RZ])|\\[RZ])(\^\{?[a-z]\}?)?[_^](?:\+|\{\s*\+\s*\})(?![_^]\{?[*+])"
)
_ALL_ENTRIES = r"(?:\\in\[{0}\]|\\in\\\{{1,(?:2,)?\\[lc]?dots,{0}\\\}}|=1,(?:2,)?\\[lc]?dots,{0}|\\leq?{0})?"
_SPACE = re.compile(r"\\mathcal\s*(?:\{[A-Z]\}|[A-Z])|\\Omega(?![a-zA-Z])|\\Theta(?![a-zA-Z])")


class Condition(NamedTuple):
    latex: str
    source: Hypothesis


class Declarations:
    def __init__(self, hypotheses: Iterable[Hypothesis]) -> None:
        self.symbols: dict[str, Symbol] = {}
        self.conditions: list[Condition] = []
        self.definitions: list[Definition] = []
        self.doubts: list[Doubt] = []
        self.conventions: dict[str, None] = {}
        self.spaces: set[str] = set()
        # Each group of random variables that is independent, and those that take finitely many values.
        self.independent: list[list[str]] = []
        self.discrete: list[Hypothesis] = []
        # The space that each random variable takes its values in.
        self.alphabets: dict[str, str] = {}
        ordered = sorted(hypotheses, key=lambda own: own.is_possible)
        plain = [own for own in ordered if own.clause.is_inner or not self._define(own)]
        self.symbols = {name: own for name, own in self.symbols.items() if not self._is_defined(name)}
        for hypothesis in (own for own in plain if not own.clause.is_inner):
            self._declare(hypothesis)
        for hypothesis in plain:
            self._restrict(hypothesis, plain)

    def _define(self, hypothesis: Hypothesis) -> bool:
        clause, text = hypothesis.clause, hypothesis.clause.formulas[0].text
        if clause.description and clause.description.noun not in ("", "function", "real"):
            return False
        if not (found := definition_in(text)) or subjects_of(text) or hypothesis.is_possible:
            # Once a name is bound, an equation for it is a condition.
            for subject in clause.subjects:
                self.symbols.setdefault(subject.name, Symbol(subject.latex))
            return False
        head, is_equation = found[0], sides_of(text)[1][0] == "="
        if is_equation and (
            head.key in self.symbols or not clause.binds or head.stem in ("E", "Pr", "Var", "P")
        ):
            return False
        if is_equation and any(own.head.key == head.key for own in self.definitions):
            return False
        if is_equation and head.stem in self.symbols and head.key != head.stem and head.latex[-1] not in ")]":
            return False
        self.symbols.pop(head.stem if head.parameters and head.latex[-1] in ")]" else str(head.key), None)
        self.definitions.append(Definition(*found, hypothesis.place))
        return True

    def _is_defined(self, name: str) -> bool:
        """As itself. Beside x_n or f_a(x), the letter alone is still free."""
        return any(own.head.key in (name, (name, 0, own.head.marks)) for own in self.definitions)

    def _give(self, subject: Subject, sort: str, hypothesis: Hypothesis) -> Symbol:
        symbol = self.symbols.setdefault(subject.name, Symbol(subject.latex))
        if hypothesis.is_possible and symbol.sort:
            return Symbol(subject.latex)
        if not symbol.sort or symbol.sort in _WIDER.get(sort, ()):
            symbol.sort = sort or symbol.sort
        elif sort and sort != symbol.sort and sort not in _WIDER.get(symbol.sort, ()):
            symbol.sort = "unknown"
        symbol.is_vector |= bool(subject.size)
        symbol.size = subject.size or symbol.size
        return symbol

    def _note_spaces(self, latex: str) -> None:
        self.spaces |= {own.name for found in _SPACE.findall(latex) for own in names_in(found)}

    def _on(self, symbol: Symbol, space: str) -> None:
        symbol.is_pair |= tight(space) == r"\{0,1\}"
        if size := re.fullmatch(r"\[(\w)\]|\\\{1,(?:2,)?\\[lc]?dots,(\w)\\\}", tight(space)):
            symbol.size = size[1] or size[2]
        self.spaces |= {own.name for own in names_in(space)}
        self._note_spaces(space)

    def _declare(self, hypothesis: Hypothesis) -> None:
        description = hypothesis.clause.description
        for formula in hypothesis.clause.formulas:
            sides, signs = sides_of(formula.text)
            for subject in (own for own in subjects_of(formula.text) if not self._is_defined(own.name)):
                if signs[:1] == ["="] and not is_range(sides[1]):
                    subject = subject._replace(size=next((own.size for own in names_in(sides[1])), ""))
                self._declare_by_formula(subject, sides, signs, hypothesis)
                if description:
                    self._declare_by_words(subject, description, hypothesis)

    def _declare_by_formula(
        self, subject: Subject, sides: list[str], signs: list[str], hypothesis: Hypothesis
    ) -> None:
        symbol, last = self._give(subject, "", hypothesis), tight(sides[-1])
        if signs == [":", "leadsto"]:
            self._give(
                subject, "unknown" if r"\{" in sides[1] or r"\times" in sides[1] else "kernel", hypothesis
            )
            self._note_spaces(sides[1] + sides[2])
        elif signs == [":", "to"]:
            is_field = bool(_SPACE.fullmatch(sides[1]))
            is_real = all(
                re.fullmatch(r"\\mathbb\{?R\}?(?:_.*)?|\\R|[(\[][^,]*,[^,]*[)\]]", tight(own))
                for own in sides[1 + is_field :]
            )
            self._give(subject, ("field" if is_field else "function") if is_real else "unknown", hypothesis)
            self._note_spaces(sides[1])
        elif signs == ["sim"]:
            self._give(subject, "random", hypothesis).shape = sides[1]
            symbol.is_identical = True
            symbol.is_independent |= "iid" in hypothesis.clause.formulas[0].text.replace(".", "")
        elif signs == ["subset"]:
            self._give(subject, "event" if _SPACE.fullmatch(sides[1]) else "unknown", hypothesis)
        elif signs[-1:] == ["in"]:
            for sort, pattern in _SETS_OF_MEASURES.items():
                if found := pattern.fullmatch(last):
                    self._on(
                        self._give(subject, sort, hypothesis),
                        re.sub(
                            r"(\\mathcal)([A-Z])", r"\1 \2", found[found.lastindex] if found.lastindex else ""
                        ),
                    )
            if found := _SIMPLEX.fullmatch(last):
                self._give(subject, "probability", hypothesis).size = found[1]
            elif found := _SQUARE.fullmatch(last):
                symbol.size = found[1]
            elif found := POWER.fullmatch(last):
                self._give(subject._replace(size=found[2] or found[3]), "real", hypothesis)

    def _declare_by_words(self, subject: Subject, description: Description, hypothesis: Hypothesis) -> None:
        adjectives, tails = {*description.adjectives}, description.tails
        sort = {"natural": "integer", "vector": "real", "rate": "real"}.get(
            description.noun, description.noun
        )
        if not sort:
            implied = [("function", {*SHAPES}), ("integer", {"even", "odd"})]
            implied += [
                (
                    "random",
                    {"iid", "independent", "centered", "standard", "uncorrelated", "rademacher", *LAWS},
                )
            ]
            sort = next((own for own, words in implied if words & adjectives), "")
            sort = sort or "random" * bool(tails.keys() & OF_RANDOM.keys())
        if subject.size and (description.noun == "vector" or sort not in (*NUMBERS, "probability")):
            sort = sort if not description.is_plural else "unknown"
        symbol = self._give(
            subject,
            "unknown" if sort == "probability" and subject.size and description.is_plural else sort,
            hypothesis,
        )
        symbol.is_vector |= description.noun == "vector"
        symbol.is_independent |= bool(adjectives & {"iid", "independent"})
        symbol.is_identical |= "iid" in adjectives or "of" in tails
        self.spaces |= {subject.name} if sort == "space" else set()
        space = tails.get("on") or tails.get("values", "")
        if symbol.sort in ("measure", "probability", "event"):
            self._on(symbol, space)
        elif symbol.sort == "function":
            symbol.shape = next(
                (SHAPES[own] for own in description.adjectives if own in SHAPES), symbol.shape
            )
            symbol.sort = "field" if _SPACE.fullmatch(tails.get("on", "")) else symbol.sort
        elif symbol.sort == "random" and names_in(space):
            self.alphabets[subject.name] = names_in(space)[0].name
        if "standard" in adjectives:
            symbol.shape = r"\mathcal{N}(0, 1)"
        for law in (own for own in adjectives if own in LAWS and "parameter" in tails):
            symbol.shape = rf"\mathrm{{{LAWS[law]}}}({sides_of(tails['parameter'])[0][0]})"

    def _add(self, latex: str, hypothesis: Hypothesis) -> None:
        if _POSITIVE_PART.search(latex):
            self.conventions["a set with a + has the numbers above 0"] = None
            latex = _POSITIVE_PART.sub(r"\1_{>0}\2", latex)
        for name, symbol in self.symbols.items():
            latex = of_one_copy(latex, name, symbol) if symbol.is_sample else latex
        self.conditions.append(Condition(latex, hypothesis))

    def _entry(self, subject: Subject) -> str:
        symbol = self.symbols.get(subject.name)
        has_entries = symbol and (symbol.is_vector or symbol.sort in ("probability", "measure", "field"))
        return f"{subject.latex}_i" if has_entries else subject.latex

    def _is_over_entries(self, hypothesis: Hypothesis) -> bool:
        """As "for all i" and "for i = 1, …, n" are, which a free index says anyway."""
        sizes = {re.escape(own.size) for own in self.symbols.values() if own.size or own.is_vector}
        index, text = (
            f"[{''.join(INDICES)}](?:,[{''.join(INDICES)}])*",
            tight(hypothesis.clause.formulas[0].text),
        )
        patterns = (rf"{index}{_ALL_ENTRIES.format(size)}|1\\leq?{index}\\leq?{size}" for size in sizes)
        return hypothesis.clause.mode == "for" and any(re.fullmatch(own, text) for own in patterns)

    def _restrict(self, hypothesis: Hypothesis, hypotheses: list[Hypothesis]) -> None:
        clause = hypothesis.clause
        if self._is_over_entries(hypothesis):
            for subject in clause.subjects:
                self.symbols.pop(subject.name, None)
            return
        quantifiers = [
            own for own in hypotheses if own.clause.is_inner and own.clause.binds and own.clause.mode == "for"
        ]
        if clause.is_inner and any(
            not self._is_over_entries(own) and own.clause.subjects for own in quantifiers
        ):
            self.doubts.append(
                hypothesis.doubt("is part of a hypothesis with a quantifier of its own, which is not read")
            )
            return
        for formula in (own for own in clause.formulas if own.links):
            self._restrict_by_formula(formula.text, hypothesis)
        if clause.description:
            self._restrict_by_words(clause.description, hypothesis)

    def _restrict_by_formula(self, text: str, hypothesis: Hypothesis) -> None:
        (sides, signs), subjects = sides_of(text), subjects_of(text)
        symbols = [self.symbols.get(own.name, Symbol("")) for own in subjects]
        sorts, last = {own.sort for own in symbols}, tight(sides[-1])
        if signs == [":", "to"] and not re.fullmatch(r"\\mathbb\{?R\}?|\\R", last):
            if sorts == {"field"}:
                for subject in subjects:
                    self._add(rf"{self._entry(subject)} \in {sides[-1]}", hypothesis)
            elif sorts == {"function"}:
                self.doubts.append(hypothesis.doubt("gives the function a range, which is not imposed"))
        elif subjects and signs == ["="] and is_range(sides[1]):
            self._add(rf"{sides[0]} \in \{{{sides[1]}\}}", hypothesis)
        elif subjects and (signs[0] in (":", "sim", "subset") or signs == ["="]):
            return
        elif signs[-1] == "in" and any(
            own.fullmatch(last) for own in (*_SETS_OF_MEASURES.values(), _SIMPLEX)
        ):
            self.doubts += [hypothesis.doubt("was not understood", changes=True)] * (not subjects)
        elif signs[-1] == "in" and sorts == {"posdef"} and _SQUARE.fullmatch(last):
            return
        elif signs[-1] == "in" and subjects and any(own.is_vector for own in symbols):
            power = POWER.fullmatch(last)
            for subject in subjects:
                self._add(
                    rf"{self._entry(subject)} \in {power[1] + (power[4] or '') if power else sides[-1]}",
                    hypothesis,
                )
        elif has_shared_bounds(text) or any(own.size for side in sides for own in names_in(side)):
            self._restrict_each(text, sides, hypothesis)
        else:
            self._add(text, hypothesis)

    def _restrict_each(self, text: str, sides: list[str], hypothesis: Hypothesis) -> None:
        """A list between or before its bounds."""
        side = next(
            own for own in sides if len(names_in(own)) > 1 or any(name.size for name in names_in(own))
        )
        if side != sides[0] and len(names_in(side)) > 1:
            self.conventions["bounds around a list of names hold for each"] = None
        before, _, after = text.partition(side)
        for subject in names_in(side):
            self._add(f"{before} {subject.entry} {after}", hypothesis)

    def _restrict_by_words(self, description: Description, hypothesis: Hypothesis) -> None:
        subjects = hypothesis.clause.subjects
        adjectives, tails = description.adjectives, description.tails
        for subject in subjects:
            symbol, entry = self.symbols.get(subject.name, Symbol("")), self._entry(subject)
            if description.noun == "natural":
                self._add(rf"{entry} \in \mathbb{{N}}", hypothesis)
            elif description.noun == "rate":
                self._add(f"{entry} > 0", hypothesis)
            for word in [*adjectives, *tails]:
                conditions = meaning_of(word, tails.get(word, ""), symbol, entry)
                if conditions is None:
                    why = f"is said to be {word}" if word in adjectives else "has a description"
                    self.doubts.append(hypothesis.doubt(f"{why}, which is not imposed", changes=word == "of"))
                for condition in conditions or ():
                    self._add(condition, hypothesis)
        for word in sorted(OF_PAIRS.keys() & {*adjectives}):
            for first, second in combinations(subjects, 2):
                self._add(OF_PAIRS[word].format(first.latex, second.latex), hypothesis)
        for word in sorted(OF_ALL.keys() & tails.keys()):
            binder, sign = OF_ALL[word]
            terms = (
                rf"\left({binder}_i {self._entry(own)}\right)" if self._entry(own) != own.latex else own.latex
                for own in subjects
            )
            self._add(f"{sign.join(terms)} = {tails[word]}", hypothesis)
        if {"discrete", "bounded", "finite"} & {*adjectives} or "plain" in tails or tails.get("values") == "":
            self.discrete.append(hypothesis)
        singles = [
            own.name for own in subjects if not own.size and not self.symbols.get(own.name, Symbol("")).shape
        ]
        if {"iid", "independent"} & {*adjectives}:
            self.independent.append([own.name for own in subjects])
            if "iid" in adjectives and singles:
                self.doubts.append(
                    hypothesis.doubt("are said to have one law, which is imposed only on a list")
                )

    def for_reader(self) -> Symbols:
        found = Symbols(spaces={*self.spaces})
        for name, symbol in self.symbols.items():
            sets = {
                "probability": (found.vectors, found.measures),
                "measure": (found.vectors, found.measures),
                "event": (found.vectors, found.events),
                "field": (found.vectors,),
                "kernel": (found.matrices, found.kernels),
                "markov": (found.matrices, found.kernels),
                "posdef": (found.matrices,),
                "function": (found.functions,),
                "random": (found.samples if symbol.is_vector else found.random,),
                "space": (found.spaces,),
            }.get(symbol.sort, (found.vectors if symbol.is_vector else found.numbers,))
            for own in (*sets, *[found.pairs] * symbol.is_pair):
                own.add(name)
            found.random |= {one_copy(name)} if symbol.is_sample else set()
        return found


def one_copy(sample: str) -> str:
    """The name of a variable with the law of each member. No member has it, as they count from 1."""
    return f"{sample}_0"


def of_one_copy(latex: str, name: str, symbol: Symbol) -> str:
    """A condition on any one member of a sample, as one on its law."""
    member = re.compile(rf"(?<![a-zA-Z\\]){re.escape(symbol.latex)}_(?:\{{([1ijk])\}}|([1ijk]))")
    indices = {"".join(own) for own in member.findall(latex)}
    is_single = len(indices) == 1 and not re.search(r"\\(?:sum|prod|max|min|[lc]?dots)", latex)
    return member.sub(lambda _: f"{symbol.latex}_0", latex) if is_single and stem_of(name) == name else latex
