"""Makes the draft of one claim from a conclusion and its hypotheses, and says what is left in doubt."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from verify.syntax.latex.formulas import LatexError, Reader
from verify.syntax.latex.meaning import trees
from verify.syntax.latex.meaning.context import Signature, Symbols, stem_of
from verify.syntax.paper.meaning.declarations import Condition, Declarations, one_copy
from verify.syntax.paper.meaning.drafts import Draft, Meaning
from verify.syntax.paper.meaning.gathering import Gathering
from verify.syntax.paper.meaning.notation import Notation
from verify.syntax.paper.meaning.records import Definition, Doubt, NotRead, Unknown, for_a_paper
from verify.syntax.paper.meaning.symbols import Symbol
from verify.syntax.paper.meaning.unknowns import unknowns_in
from verify.syntax.paper.prose.heads import Head
from verify.syntax.paper.prose.names import stems_in
from verify.syntax.typed.binders import CONVENTIONS, mentions
from verify.syntax.typed.functions import FUNCTIONS
from verify.syntax.typed.parser import Parser
from verify.syntax.typed.random.declarations import OPERATORS, applied
from verify.syntax.typed.tokens import Source, spelled_out

_BUILT_IN = {*FUNCTIONS, *CONVENTIONS, *OPERATORS, "ln", "all", "any", "range", "zip", "implies", "iff"}
_CHANCE = re.compile(
    r"\\mathbb\s*\{?[EP]|\\(?:Pr|E|Var|Cov)(?![a-z])|\{(?:E|P|Pr|Var|Cov)\}|(?<![a-zA-Z\\])[EPHI]\s*(?:\\left|\\big\w*)?[(\[]"
)
_PROBABILITY = re.compile(r"\\mathbb\s*(?:\{P\}|P)|\\Pr(?![a-z])|\\operatorname\{Pr?\}")
DIVERGENCES = ("kl", "tv", "js", "chi2", "hellinger2", "renyi", "entropy")
_USUAL_SPACES = frozenset({"X_cal", "Y_cal", "Z_cal", "Omega"})
_RANDOM_LETTERS = {*"UVWXYZ"}


class _Anew(Exception):
    """More is known by now, so the formulas must be read again."""


class Translation:
    """`formula` is the LaTeX of a relation or of a term."""

    def __init__(self, formula: str, gathered: Gathering, notation: Notation) -> None:
        self.formula, self._gathered, self._notation = formula, gathered, notation
        # The conditions that the other formulas leave with two readings, by their text.
        self._rejected: dict[str, str] = {}
        # The variables that have their range from a definition or from the notation that they stand in.
        self.inferred: set[str] = set()
        # The capitals that are taken for random variables, and may be numbers.
        self.guessed: set[str] = set()
        # The definitions that the claim uses.
        self.used: list[Definition] = []
        self.doubts: list[Doubt] = []
        while True:
            self.declared = Declarations(gathered.hypotheses)
            self._definitions = gathered.definitions | {
                own.head.key: own for own in self.declared.definitions
            }
            self._add_derivatives()
            self._infer_random_variables()
            self._name_the_probability()
            self._names = self._typed_names()
            with suppress(_Anew):
                self.draft = self._read()
                break

    def _texts(self) -> list[str]:
        return [self.formula, *(own.latex for own in self.declared.conditions)]

    def _unknowns(self, latex: str, position: int) -> tuple[Unknown, ...]:
        """Giving a symbol the sort that it has already would not help."""
        known = {own.latex for own in self.declared.symbols.values() if own.sort}
        return tuple(
            own for own in unknowns_in(latex, position) if not (own.table == "symbols" and own.key in known)
        )

    def _add_derivatives(self) -> None:
        texts = " ".join(self._texts())
        for key, own in list(self._definitions.items()):
            if isinstance(key, Signature) and key == (key.stem, 0, ","):
                for order in (order for order in (1, 2, 3) if "'" * order in texts):
                    head = Head(
                        own.head.latex, key._replace(name=key.name + "'" * order), own.head.parameters
                    )
                    [x] = head.parameters
                    body = f"diff({self._plain_name(key)}({x}), {x}, {order})"
                    self._definitions.setdefault(head.key, replace(own, head=head, body=body, is_typed=True))

    def _infer_random_variables(self) -> None:
        """A capital such as X that nothing brings in, beside an expectation or an entropy."""
        texts = self._texts()
        has_others = any(own.sort == "random" for own in self.declared.symbols.values())
        has_entropies = any(re.search(r"(?<![a-zA-Z])[HI]\s*(?:\\left)?\(", own) for own in texts)
        if any(map(_CHANCE.search, texts)):
            for stem in sorted(
                _RANDOM_LETTERS & frozenset().union(*map(stems_in, texts)) - self._definitions.keys()
            ):
                is_listed = any(re.search(rf"(?<![a-zA-Z]){stem}_", text) for text in texts)
                may_be_number = not has_entropies and (has_others or stem in "UVW")
                if (
                    not (is_listed or (may_be_number and stem in self._gathered.bound))
                    and not (symbol := self.declared.symbols.setdefault(stem, Symbol(stem))).sort
                ):
                    symbol.sort = "random"
                    self.declared.conventions[f"{stem} is a random variable"] = None
                    self.guessed |= {stem} if may_be_number else set()

    def _name_the_probability(self) -> None:
        """Of events, ℙ is any probability measure."""
        symbols = self.declared.symbols
        sorts = {own.sort for own in symbols.values()}
        if "event" in sorts and sorts.isdisjoint({"random", "probability", "measure"}) and "P" not in symbols:
            self.formula = _with_plain_p(self.formula)
            self.declared.conditions = [
                own._replace(latex=_with_plain_p(own.latex)) for own in self.declared.conditions
            ]
            symbols["P"] = Symbol("P", "probability")
            self.inferred.add("P")

    def _plain_name(self, key: Signature) -> str:
        name = re.sub(r"\W+", "_", key.name.replace("'", "_prime")).rstrip("_")
        return name + "_" * (name in _BUILT_IN)

    def _typed_names(self) -> dict[Signature | str, str]:
        names: dict[Signature | str, str] = {key: key for key in self._definitions if isinstance(key, str)}
        for key, own in self._definitions.items():
            if isinstance(key, Signature):
                name = "_".join([self._plain_name(key).rstrip("_"), *own.head.parameters[: key.indices]])
                name += "_given" * ("|" in key.marks)
                while name in _BUILT_IN or name in names.values() or name in self.declared.symbols:
                    name += "_"
                names[key] = name
        return names

    def _symbols(self) -> Symbols:
        symbols = self.declared.for_reader()
        symbols.signatures = {key: name for key, name in self._names.items() if isinstance(key, Signature)}
        symbols.functions |= {name for key, name in symbols.signatures.items() if name != key.stem}
        symbols.defined |= dict.fromkeys(key for key in self._names if isinstance(key, str))
        for symbol in self.declared.symbols.values():
            if symbol.size.isalpha():
                symbols.numbers.add(symbol.size)
                symbols.defined |= {} if symbol.is_sample else {symbol.size: None}
        symbols.spaces |= _USUAL_SPACES & stems_in(" ".join(self._texts())) - self.declared.symbols.keys()
        if alphabet := self._counted_alphabet():
            symbols.spaces, symbols.measures = {self.declared.alphabets[alphabet]}, {f"p_{alphabet}"}
        return symbols

    def _counted_alphabet(self) -> str:
        """The only random variable, if the size of its alphabet may be asked for."""
        random = [
            name
            for name, own in self.declared.symbols.items()
            if own.sort in ("random", "probability", "measure")
        ]
        space = self.declared.alphabets.get(random[0]) if len(random) == 1 else None
        return (
            random[0]
            if space and space in stems_in(self.formula) and not self.declared.symbols[random[0]].is_vector
            else ""
        )

    def _read(self) -> Draft:
        reader = self._reader = Reader(self._symbols())
        self.doubts, self.used = list(self.declared.doubts), []
        meanings: dict[str, Meaning | NotRead] = {}
        for key, definition in self._definitions.items():
            if isinstance(key, str):
                meanings[key] = own = self._meaning(definition)
                if isinstance(own, Meaning):
                    reader.define(key, own.body, is_function=False)
        try:
            formula = reader.formula(Source(self.formula, "the claim"))
        except LatexError as error:
            raise NotRead(error.reason, *self._unknowns(self.formula, error.position)) from None
        draft = Draft(formula.tree, formula.conditions)
        integers = [own.id for own in reader.integers]
        sources: dict[str, Condition] = {}
        for condition in self.declared.conditions:
            before, sources[condition.latex] = len(reader.integers), condition
            nodes = self._condition(condition, draft, meanings)
            (draft.possible if condition.source.is_possible else draft.conditions).extend(nodes)
            integers += [own.id for own in reader.integers[before:] if nodes is not None]
        self._declare_laws(draft)
        self._settle(sources)
        self._define_all(draft, meanings, draft.relation, *filter(None, draft.laws.values()))
        self._declare_sorts(draft, integers)
        self._infer_from_uses(draft)
        draft.conventions = [*self.declared.conventions, *reader.conventions]
        return draft

    def _condition(
        self, condition: Condition, draft: Draft, meanings: dict[str, Meaning | NotRead]
    ) -> list[ast.expr]:
        """Empty if it is not read, and then it leaves a doubt."""
        reason, unknowns = self._rejected.get(condition.latex, ""), tuple[Unknown, ...]()
        try:
            if not reason:
                nodes = self._reader.conditions(Source(condition.latex, "a hypothesis"))
                self._define_all(draft, meanings, *nodes)
                if all(map(trees.is_condition, nodes)):
                    return nodes
                reason = "it is no relation"
        except LatexError as error:
            reason, unknowns = error.reason, self._unknowns(condition.latex, error.position)
        except NotRead as why:
            reason, unknowns = why.reason, why.unknowns
        clause, own = condition.source.clause, self.declared.symbols
        # It may say that a symbol is no real number, unless something else has given the sort.
        unsorted = {
            stem
            for stem in stems_in(condition.latex)
            if not any(stem_of(name) == stem and own[name].sort for name in own)
        }
        is_membership = bool(clause.subjects) and re.search(r"\\in(?![a-z])|∈", condition.latex)
        stems = (
            frozenset(stem_of(subject.name) for subject in clause.subjects)
            if is_membership
            else frozenset(unsorted)
        )
        doubt = Doubt(
            f"${condition.latex.strip()}$",
            condition.source.place,
            f"was not read ({for_a_paper(reason)})",
            True,
            bool(stems),
            stems,
        )
        self.doubts.append(replace(doubt, unknown=next(iter(unknowns), Unknown("words", doubt.words))))
        return []

    def _settle(self, sources: dict[str, Condition]) -> None:
        try:
            self._reader.settle()
        except LatexError as error:
            if (
                (condition := sources.get(error.text))
                and error.text != self.formula
                and condition.latex not in self._rejected
            ):
                self._rejected[condition.latex] = error.reason
                raise _Anew from None
            raise NotRead(error.reason, *self._unknowns(error.text, error.position)) from None

    def _own_declarations(self, definition: Definition) -> Declarations:
        """What its text and the reviewer say of its parameters."""
        parameters = {*map(stem_of, definition.head.parameters)}
        own = [hypothesis for hypothesis in definition.hypotheses if hypothesis.clause.stems & parameters]
        described = {stem_of(subject.name) for hypothesis in own for subject in hypothesis.clause.subjects}
        given = [
            h.only(stem)
            for stem in sorted(parameters - described)
            for h in self._notation.symbols.get(stem, ())
        ]
        return Declarations([*own, *given])

    def _meaning(self, definition: Definition) -> Meaning | NotRead:
        head = definition.head
        start = f"the definition of ${head.latex}$ at {definition.place}"
        if definition in self._gathered.clashing:
            return NotRead(
                f"{start} uses a letter that has another meaning here", Unknown("definitions", head.latex)
            )
        own, symbols = self._own_declarations(definition), replace(self._reader.symbols)
        for name, names in vars(own.for_reader()).items():
            if isinstance(names, set):
                setattr(
                    symbols,
                    name,
                    getattr(symbols, name) - {*head.parameters}
                    | (names if name == "spaces" else names & {*head.parameters}),
                )
        symbols.numbers |= (
            {*head.parameters} - symbols.vectors - symbols.matrices - symbols.functions - symbols.random
        )
        symbols.spaces |= _USUAL_SPACES & definition.stems
        symbols.defined = symbols.defined | dict.fromkeys(head.parameters)
        symbols.signatures = {
            key: name for key, name in symbols.signatures.items() if key.stem not in head.parameters
        }
        reader = Reader(symbols)
        try:
            domain = [
                node for part in own.conditions for node in reader.conditions(Source(part.latex, start))
            ]
        except LatexError:
            domain = [trees.compare(trees.integer(0), "=", trees.integer(1))]
        try:
            if definition.is_typed:
                tree = Parser().expression(Source(definition.body, start))
                return Meaning(head.parameters, _spelled_out(tree), tuple(domain), is_typed=True)
            formula = reader.formula(Source(definition.body, start))
            reader.settle()
        except LatexError as error:
            return NotRead(f"{start} is not read: {error.reason}", Unknown("definitions", head.latex))
        if formula.conditions or trees.is_condition(formula.tree):
            return NotRead(f"{start} gives no value", Unknown("definitions", head.latex))
        self._reader.absorb(reader, head.parameters)
        return Meaning(head.parameters, formula.tree, tuple(domain))

    def _define_all(self, draft: Draft, meanings: dict[str, Meaning | NotRead], *roots: ast.expr) -> None:
        """Reads the definitions that `roots` use, directly or not."""
        by_name = {name: self._definitions[key] for key, name in self._names.items()}
        found: dict[str, Meaning] = {}
        pending = [(root, frozenset[str]()) for root in roots]
        while pending:
            for name in (
                node.id for node, _ in mentions(*pending.pop()) if not vars(node).get("is_operator")
            ):
                if name in by_name and name not in found and name not in draft.definitions:
                    if by_name[name].head.key in self._gathered.definitions and self._gathered.open(
                        by_name[name]
                    ):
                        raise _Anew
                    own = meanings[name] = meanings.get(name) or self._meaning(by_name[name])
                    if isinstance(own, NotRead):
                        raise own
                    found[name] = own
                    pending += [(part, frozenset(own.parameters)) for part in (own.body, *own.domain)]
        draft.definitions |= found
        self.used += [by_name[name] for name in found]

    def _declare_laws(self, draft: Draft) -> None:
        for name, symbol in self.declared.symbols.items():
            if symbol.sort != "random":
                continue
            law = None
            if symbol.shape:
                try:
                    [(_, law)] = self._reader.laws(Source(rf"X_0 \sim {symbol.shape}", "a law"))
                except LatexError as error:
                    if stem_of(name) in stems_in(self.formula) or self.declared.definitions:
                        raise NotRead(f"the law of {symbol.latex} is not read: {error.reason}") from None
            if symbol.is_sample:
                size = trees.integer(int(symbol.size)) if symbol.size.isdigit() else trees.name(symbol.size)
                draft.laws |= {one_copy(name): law, name: trees.call("iid", trees.name(one_copy(name)), size)}
            else:
                draft.laws[name] = law
        if alphabet := self._counted_alphabet():
            draft.laws[alphabet] = trees.call("Categorical", trees.name(f"p_{alphabet}"))
            draft.sorts[f"p_{alphabet}"] = "probability"
        for group in self.declared.independent:
            if len(bare := [name for name in group if name in draft.laws and not draft.laws[name]]) > 1:
                draft.conditions.append(trees.call("independent", *map(trees.name, bare)))
        samples = {name for name, own in self.declared.symbols.items() if own.is_sample}
        draft.relation = _with_one_copy(draft.relation, samples)

    def _declare_sorts(self, draft: Draft, integers: list[str]) -> None:
        used = draft.names_in(draft.relation, *draft.conditions)
        for name, symbol in sorted(self.declared.symbols.items(), key=lambda pair: pair[0] not in used):
            if name in draft.definitions or symbol.sort in ("random", "space"):
                continue
            if symbol.sort == "function":
                draft.functions[name] = symbol.shape or "any"
            elif symbol.is_pair:
                entries = [trees.name(f"{name}_{at}") for at in (0, 1)]
                draft.definitions[name] = Meaning((), ast.List(list(entries), ast.Load()))
                draft.conditions += [trees.compare(own, ">=", trees.integer(0)) for own in entries]
                total = trees.compare(ast.BinOp(entries[0], ast.Add(), entries[1]), "=", trees.integer(1))
                draft.conditions += [total] * (symbol.sort == "probability")
            elif symbol.sort == "field" or (symbol.is_vector and symbol.sort in ("", "real", "integer")):
                draft.sorts[name] = "integers" if symbol.sort == "integer" else "vector"
            elif symbol.sort not in ("", "real", "unknown"):
                draft.sorts[name] = symbol.sort
            if symbol.size and name in draft.sorts:
                size = symbol.size if symbol.size.isalpha() else "size_"
                draft.sizes.add(size)
                draft.definitions.setdefault(size, Meaning((), trees.size_of(trees.name(name), 0)))
                if symbol.size.isdigit():
                    draft.conditions.append(
                        trees.compare(trees.name(size), "=", trees.integer(int(symbol.size)))
                    )
        for name, length in self._reader.sizes.items():
            draft.sizes.add(name)
            draft.definitions.setdefault(name, Meaning((), length))
        draft.sorts |= {name: "integer" for name in integers if name not in draft.sorts}
        draft.sorts = {name: sort for name, sort in draft.sorts.items() if name not in draft.definitions}

    def _calls(self, draft: Draft) -> Iterator[ast.Call]:
        for root in (draft.relation, *draft.conditions):
            yield from (node for node in ast.walk(root) if isinstance(node, ast.Call))

    def _infer_from_uses(self, draft: Draft) -> None:
        """A variable that nothing brings in ranges over the domain of the function that it stands in."""
        by_name = {name: self._definitions[key] for key, name in self._names.items()}
        free = draft.names_in(draft.relation, *draft.conditions) - {
            *draft.definitions,
            *draft.laws,
            "e",
            "pi",
            "inf",
        }
        for call in list(self._calls(draft)):
            function = getattr(call.func, "id", "")
            for at, name in enumerate(getattr(own, "id", "") for own in call.args):
                is_known = (
                    stem_of(name) in self._gathered.bound | self._gathered.settled or name in draft.sorts
                )
                if name not in free or is_known:
                    continue
                if function in DIVERGENCES and function not in by_name and (function, at) != ("renyi", 0):
                    draft.sorts[name] = "probability"
                    self.declared.conventions[f"{name} is a probability vector"] = None
                    self.inferred.add(name)
                elif (meaning := draft.definitions.get(function)) and at < len(meaning.parameters):
                    parameter = meaning.parameters[at]
                    symbol = self._own_declarations(by_name[function]).symbols.get(parameter)
                    if (
                        symbol
                        and not symbol.is_pair
                        and symbol.sort in ("", "real", "integer", "measure", "probability")
                    ):
                        draft.sorts |= {name: symbol.sort} if symbol.sort not in ("", "real") else {}
                        alone = (
                            own for own in meaning.domain if trees.free_names(own) - {"inf"} == {parameter}
                        )
                        draft.conditions += [
                            trees.substituted(own, {parameter: trees.name(name)}) for own in alone
                        ]
                        self.inferred.add(name)


def _with_plain_p(latex: str) -> str:
    """With round brackets, as square ones after a measure are an integral."""
    return re.sub(r" P\s*\[([^\[\]]*)\]", r" P(\1)", _PROBABILITY.sub(" P", latex))


def _spelled_out(tree: ast.expr) -> ast.expr:
    return trees.rewritten(
        tree, lambda own: trees.name(spelled_out(own.id)) if isinstance(own, ast.Name) else None
    )


def _with_one_copy(tree: ast.expr, samples: set[str]) -> ast.expr:
    """E[X_1] and Var(X_i) are of the law itself, whatever the size of the sample."""

    def rule(node: ast.expr) -> ast.expr | None:
        parts = list(ast.walk(node)) if applied(node) else []
        entries = [
            own for own in parts if trees.places_of(own) and getattr(vars(own)["value"], "id", "") in samples
        ]
        uses = sum(getattr(own, "id", "") in samples for own in parts)
        if (
            len({*map(ast.dump, entries)}) != 1
            or uses > len(entries)
            or any(isinstance(own, ast.comprehension) for own in parts)
        ):
            return None
        others = {getattr(own, "id", "") for own in parts if not vars(own).get("is_operator")} - samples
        if any(name[:1].isupper() for name in others):
            return None
        copy = trees.name(one_copy(vars(entries[0])["value"].id))
        return trees.rewritten(node, lambda own: copy if own in entries else None)

    return trees.rewritten(tree, rule) if samples else tree
