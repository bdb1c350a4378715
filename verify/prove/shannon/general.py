"""The statement of a claim for all laws at once, confirmed against the formula that is tested."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NoReturn

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.graph import CONDITIONS, Expr, conjuncts, free_variables, operands, substitute, walk
from verify.kernel.statement import Exhibit, Formula, Let, Statement, trace
from verify.probability.random.any_law import is_kind
from verify.probability.random.experiment import Experiment
from verify.probability.random.sources import Table
from verify.probability.random.unknown_law import Declared, Quantity, law_left_unknown
from verify.search.trial import explain_exception


class _HiddenKind:
    """Takes the place of the kind of law. A body can pass it on, and fails if it looks at it."""

    def __init__(self, kind: str) -> None:
        self._kind = kind

    def _refuse(self, *_: object) -> NoReturn:
        raise NotProved("its body depends on the kind of law")

    __eq__ = __hash__ = __bool__ = __repr__ = __getattr__ = __contains__ = __getitem__ = _refuse


def _hidden(value: Any) -> Any:
    return _HiddenKind(value) if is_kind(value) else value


def traced_for_all_laws(claim: Statement, structure: Mapping[str, Any]) -> Formula:
    try:
        with law_left_unknown():
            return trace(claim, {name: _hidden(value) for name, value in structure.items()})
    except NotProved:
        raise
    except Exception as error:
        raise NotProved(f"with the law left unknown, it raises {explain_exception(error)}") from None


def quantities(*roots: Expr) -> dict[Expr, Quantity]:
    return {node: node.data for node in walk(*roots) if isinstance(node.data, Quantity)}


@dataclass(frozen=True, eq=False)
class General:
    """For every law that is as `declared` and meets `hypotheses`, the conclusion holds."""

    declared: Declared
    hypotheses: Sequence[Expr]
    conclusion: Expr
    # The random variables that the claim takes to have finitely many values.
    finite: frozenset[Expr]
    # What is tried for any function of a class, each as its formula in 𝑥.
    functions: Sequence[Exhibit]

    @property
    def stand_ins(self) -> frozenset[Expr]:
        """The coefficients of those functions, of which a proof may know nothing."""
        return frozenset(
            free_variables(*(part for own in self.functions for row in own.rows for part in row))
        )


def _simple(condition: Expr) -> Iterator[Expr]:
    """Conditions that all hold exactly where it does, spelt alike however the domains were derived."""
    for part in conjuncts(condition):
        if part.op in ("<", "<="):
            pairs = product(operands(part.args[0], "max"), operands(part.args[1], "min"))
            yield from (Expr(part.op, pair) for pair in pairs)
        else:
            yield part


class _Instance:
    """Puts back the kind of law that was hidden."""

    def __init__(self, declared: Declared) -> None:
        kind = declared.kind
        self._experiment = Experiment(Let(), kind._kind if isinstance(kind, _HiddenKind) else kind)
        for call in declared.calls:
            call(self._experiment)

    def _value(self, quantity: Quantity) -> Expr:
        first, *rest = map(list, quantity.groups)
        if quantity.measure == "H":
            return self._experiment.H(*first, given=quantity.given)
        measure = self._experiment.I if quantity.measure == "I" else self._experiment.independent_given
        return measure(first, rest[0], quantity.given)

    def __call__(self, root: Expr) -> Expr:
        return substitute(root, {node: self._value(own) for node, own in quantities(root).items()})


def _why_unusable(root: Expr, declared: Declared, tables: set[Expr]) -> str:
    """Nothing, if all quantities in `root` are about one joint law, and can be finite."""
    for node, quantity in quantities(root).items():
        if any(member.op in CONDITIONS for member in quantity.given):
            return f"{quantity.name} is conditioned on an event"
        is_moved = list(map(id, node.args)) != list(map(id, quantity.arguments))
        if is_moved or not quantity.declared.is_like(declared):
            return f"{quantity.name} is about another law than the rest"
        if not set(free_variables(*quantity.members)) <= {*declared.bare, *tables, *node.args}:
            return f"{quantity.name} is of a named law with many values, and may be infinite"
    return ""


def general_statement(claim: Statement, structure: Mapping[str, Any], tested: Formula) -> General:
    """Raises `NotProved`.

    Python can tell an unknown law from a real one. So the conclusion must give back the very one that is
    `tested` at `structure`, and a hypothesis that does not is left out.
    """
    formula = traced_for_all_laws(claim, structure)
    if not (claimed := list(quantities(formula.conclusion).values())):
        raise NotProved("its conclusion has no entropy")
    declared = claimed[0].declared
    if len({*declared.variables, *formula.inputs}) < len(declared.variables) + len(formula.inputs):
        raise NotProved("two of its variables have the same name")
    if claim.dropped and declared.named:
        raise NotProved("without that condition, a named law may not exist")
    tables = {own for own, law in declared.named if isinstance(law.source(own), Table)}
    if reason := _why_unusable(formula.conclusion, declared, tables):
        raise NotProved(reason)

    assumed = set(_simple(tested.admissible))
    usable = [part for part in _simple(formula.admissible) if not _why_unusable(part, declared, tables)]
    try:
        instance = _Instance(declared)
        is_same = instance(formula.conclusion) is tested.conclusion
        hypotheses = [part for part in usable if assumed.issuperset(_simple(instance(part)))]
    except (ValueError, TypeError):
        is_same = False
    if not is_same:
        raise NotProved("what it states of an unknown law is not what it states of those that are tested")

    entropies = [q for q in quantities(formula.conclusion, *usable).values() if q.measure != "independent"]
    measured = set(free_variables(*(member for quantity in entropies for member in quantity.members)))
    finite = frozenset(measured.intersection(declared.bare) | tables)
    return General(declared, hypotheses, formula.conclusion, finite, formula.exhibits)
