"""The statement of a claim for the report: in general if it can be traced so, and else in one simple case."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from fractions import Fraction

from verify.kernel import graph
from verify.kernel.binders import opened_binder
from verify.kernel.general.sorts import NotGeneral
from verify.kernel.general.tracing import GeneralStatement
from verify.kernel.graph import Expr, ModelCall, walk
from verify.kernel.operators.logic import all_of
from verify.kernel.statement import ANY_KIND, Formula, Kinds, Statement
from verify.kernel.vectors import flatten
from verify.probability.family import Family
from verify.probability.model import Model
from verify.search.abstraction import Case, general_statement, statement_with_abstract, varying_parameters
from verify.search.formula_trial import FormulaTrial
from verify.search.structures import every_structure
from verify.strategies import families_with_boundary
from verify.syntax.typed.parser import conjuncts
from verify.syntax.typed.reading import Reading
from verify.syntax.typeset import markup
from verify.syntax.typeset.formulas import Writer, notation_of
from verify.syntax.typeset.general.quantifiers import declared, needed, quantifiers
from verify.syntax.typeset.general.writer import GeneralWriter
from verify.syntax.typeset.markup import TooLongToShow, Written, leaf, whole
from verify.syntax.typeset.templates import filled, linked_letters
from verify.syntax.typeset.typed import TypedWriter

_MOST_LINES = 40
# In characters. One case of a general claim is only worth showing if it is short.
_LONGEST_CASE, _MOST_PLAIN_NODES = 330, 14
_MOST_CASES_TRIED = 12
_MOST_LISTED = 200


@dataclass
class Typeset:
    """Each line is MathML."""

    # Only results of format 1 have it: the parameters of the case that is shown, as Python.
    setting: dict[str, str]
    # What it is claimed for.
    domains: list[str]
    hypotheses: list[str]
    conclusions: list[str]
    # What the letters that it introduces stand for.
    where: list[str] = field(default_factory=list)
    # If it is one case of the claim, what that case is.
    case: list[str] = field(default_factory=list)
    # The letter of each variable that goes by another name in a witness.
    letters: dict[str, str] = field(default_factory=dict)

    @property
    def markup(self) -> str:
        return "".join([*self.domains, *self.hypotheses, *self.conclusions, *self.where])


def _markup(lines: Iterable[Written]) -> list[str]:
    found = [line.markup for line in lines]
    if len(found) > _MOST_LINES:
        raise TooLongToShow
    return found


def _values_tried(claim: Statement, name: str) -> str:
    """The values of a parameter in the notation of templates, if they are a few numbers."""
    listed = [every_structure({name: kind[name]}, _MOST_LISTED) for kind in claim.kinds.values()]
    values = [structure[name] for structures in listed for structure in structures or ()]
    if not all(listed) or not all(type(value) in (int, Fraction) for value in values):
        return ""
    numbers = sorted(set(values))
    if len(numbers) > 4:
        return (
            f"{numbers[0]},…,{numbers[-1]}"
            if numbers == [*range(numbers[0] // 1, numbers[-1] // 1 + 1)]
            else ""
        )
    return ",".join(map(str, numbers))


def _is_about_all_families(value: object) -> bool:
    return isinstance(value, Kinds) and value.options.keys() >= families_with_boundary().options.keys()


def _in_general(general: GeneralStatement, tried: Mapping[str, str]) -> Typeset:
    # A part of the conclusion that is also assumed says nothing.
    assumed = set(graph.conjuncts(*general.hypotheses))
    new = [part for part in graph.conjuncts(general.conclusion) if part not in assumed]
    declarations, roots = needed(general), [*general.hypotheses, all_of(new) if new else general.conclusion]
    names, counts, reserved = declared(declarations, roots), dict[str, int](), set[str]()
    # The first writing shows which letters several things would share.
    for _ in range(2):
        writer = GeneralWriter(roots, names, counts, reserved)
        domains = _markup(quantifiers(writer, declarations, tried))
        hypotheses, conclusions = (_markup(writer.lines(*parts)) for parts in (roots[:-1], roots[-1:]))
        written = Typeset({}, domains, hypotheses, conclusions, _markup(writer.definitions))
        counts, reserved = writer.counts, linked_letters(written.markup)
    stems = {own.name.partition("[")[0]: letter.partition("[")[0] for own, letter in names.names.items()}
    letters = {
        name: markup.plain(writer.name(stem).row)
        for name, stem in stems.items()
        if name.isalnum() or stem != name
    }
    return replace(
        written, letters={name: letter for name, letter in letters.items() if letter not in (name, "")}
    )


def _case_words(kind: str, structure: Mapping[str, object]) -> list[Written]:
    words = [f"the family “{value.name}”" for value in structure.values() if isinstance(value, Family)]
    numbers = {name: str(value) for name, value in structure.items() if type(value) in (int, Fraction)}
    if len(words) + len(numbers) < len(structure) and not words:
        words.append("an example" if kind == ANY_KIND else kind)
    return [
        *(whole(leaf("mtext", text)) for text in words),
        *(filled("#0 = #1", whole(markup.name(name)), markup.number(text)) for name, text in numbers.items()),
    ]


def _in_one_case(kind: str, case: Case, longest: float) -> Typeset:
    structure, formula = case
    reserved: set[str] = set()
    for _ in range(2):
        writer = Writer([*(variable.name for variable in formula.variables), *structure], reserved)
        domains = [writer.membership(v.name, v.value, v.domain) for v in formula.variables]
        hypotheses = list(writer.lines(*formula.assumptions))
        conclusions = list(writer.lines(formula.conclusion)) or [writer.write(formula.conclusion)]
        if sum(line.width for line in (*hypotheses, *conclusions)) > longest:
            raise TooLongToShow
        written = Typeset({}, _markup(domains), _markup(hypotheses), _markup(conclusions))
        reserved = linked_letters(written.markup)
    return replace(written, case=_markup(_case_words(kind, structure)))


def _as_typed(reading: Reading) -> Typeset:
    writer = TypedWriter(reading)
    parts = reading.conditions.values(), conjuncts(reading.relation)
    hypotheses, conclusions = (_markup(map(writer.shown, nodes)) for nodes in parts)
    return Typeset({}, _markup(writer.declarations()), hypotheses, conclusions, _markup(writer.definitions()))


def _is_symbol(node: Expr) -> bool:
    return isinstance(node.data, ModelCall) and notation_of(node.data) is not None


def _written_out(root: Expr) -> set[Expr]:
    """The nodes down to the symbols of models, with those in their arguments and under an integral."""
    nodes = set(walk(root, stop=_is_symbol))
    inner = [opened[1] for opened in map(opened_binder, nodes) if opened]
    for call in (node.data for node in nodes if _is_symbol(node) and isinstance(node.data, ModelCall)):
        inner += [entry for argument in call.arguments for entry in flatten(argument)]
    return nodes.union(*map(_written_out, inner))


def _room(claim: Statement, case: Case) -> float:
    """How long one case may be. A model that is written out shows its closed forms, and not the claim."""
    structure, formula = case
    if claim.syntax or not varying_parameters(claim):
        return math.inf
    others = [value for value in structure.values() if type(value) not in (int, Fraction)]
    if not any(isinstance(value, Model) for value in others):
        return _LONGEST_CASE
    if not all(isinstance(value, Family) for value in others):
        return 0
    # Outside the calls of a model, a long formula is made of its closed forms.
    outside = _written_out(formula.conclusion)
    is_plain = any(map(_is_symbol, outside)) and len(outside) <= _MOST_PLAIN_NODES
    return _LONGEST_CASE if is_plain or claim.expected == "refuted" else 0


def _simplicity(formula: Formula) -> tuple[bool, int]:
    """A sort key: fewest nodes first, but vectors of one entry last, as a sum of one term shows nothing."""
    return len(formula.inputs) <= len(formula.variables), len(formula.nodes)


def typeset(claim: Statement, trials: Sequence[FormulaTrial], *, is_for_all: bool) -> Typeset | None:
    """None if nothing fits on a page.

    Unless the claim `is_for_all` values of its parameters, the formula says that only some were tried.
    """
    # A kind in which the claim is false shows it best.
    ranked = sorted(
        ((trial.witness is None, _simplicity(case[1]), index), trial.kind, case)
        for index, (trial, case) in enumerate((trial, case) for trial in trials for case in trial.formulas)
    )
    cases, varying = [(kind, case) for _, kind, case in ranked], varying_parameters(claim)
    is_refuted = claim.expected == "refuted"
    # A false statement stays false in general, so its example may be left abstract too.
    models = [
        name for name, value in claim.parameters.items() if is_refuted and hasattr(value, "general_sort")
    ]
    # Neither a long formula nor a body that cannot be traced may cost a claim its verdict.
    with suppress(Exception, NotGeneral):
        reading = getattr(claim.syntax, "reading", None)
        if reading and (reading.shapes or reading.random.laws or reading.functions):
            return _as_typed(reading)
        if is_for_all and not claim.is_formula:
            return _in_general(general_statement(claim), {})
        if cases and claim.syntax is None and (abstract := [*varying, *models]):
            general = statement_with_abstract(claim, abstract, [case for _, case in cases])
            is_general = {
                name: is_for_all or is_refuted or _is_about_all_families(claim.parameters[name])
                for name in varying
            }
            tried = {name: _values_tried(claim, name) for name in varying if not is_general[name]}
            return _in_general(general, tried)
    for kind, case in cases[:_MOST_CASES_TRIED]:
        with suppress(Exception):
            return _in_one_case(kind, case, _room(claim, case))
    return None
