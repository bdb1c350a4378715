"""What a certificate has to prove of a formula.

Terms are total functions here, as in Coq: where the kernel gives no finite value, 1/0 and the root of a
negative number are 0, and any other term is some real number. So a goal also says that each side has
a value.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.graph import RELATIONS, Expr, ExprLike, as_condition, as_expr, conjuncts, walk
from verify.kernel.numbers.truth import FALSE, TRUE
from verify.kernel.operators.elementary import log
from verify.kernel.operators.logic import all_of
from verify.kernel.operators.record import OPERATORS, operator_of
from verify.kernel.statement import Formula

ZERO, ONE = as_expr(0), as_expr(1)
# The `data` of a power that stays Coq's Rpower, even once its exponent is replaced by an integer.
REAL = "real"
HIGHEST_POWER = 1000
# Each branch inside another can double them.
_MOST_NEEDS = 400
_CONNECTIVES = ("and", "or", "not", "if", "call", "variable")
# Guards, and last the condition that must hold under them.
_Need = tuple[Expr, ...]


class Invalid(Exception):
    """Why the exact checker rejects a certificate."""


@dataclass(frozen=True, eq=False)
class Goal:
    """For all values of the variables that meet the facts, the target holds. All are in normal form."""

    # None of them is a conjunction.
    facts: tuple[Expr, ...]
    target: Expr

    @cached_property
    def known(self) -> frozenset[Expr]:
        """The facts as a set. `in` on a tuple would build an equation."""
        return frozenset(self.facts)

    @property
    def gap(self) -> Expr:
        """The second side of the target less the first."""
        return gap_of(self.target)

    def assuming(self, *conditions: Expr) -> Goal:
        """With further facts."""
        return Goal(tuple(dict.fromkeys([*self.facts, *conjuncts(*map(normal, conditions))])), self.target)

    def towards(self, target: Expr) -> Goal:
        """With the same facts."""
        return Goal(self.facts, normal(target))


def gap_of(relation: Expr) -> Expr:
    """b − a, of a < b, a <= b, a == b or a != b."""
    if relation.op not in RELATIONS:
        raise Invalid(f"{relation!r:.100} is no relation")
    return relation.args[1] - relation.args[0]


def normal(condition: Expr, truth: bool = True) -> Expr:
    """`condition`, or its denial, without `not`, > and >=."""
    op, args = condition.op, condition.args
    if op == "not":
        return normal(args[0], not truth)
    if op in ("and", "or"):
        return Expr("and" if (op == "and") == truth else "or", tuple(normal(part, truth) for part in args))
    if op in ("<", "<="):
        return Expr(op, args) if truth else Expr("<=" if op == "<" else "<", args[::-1])
    if op in ("==", "!="):
        return Expr("==" if (op == "==") == truth else "!=", args)
    if condition.data is TRUE or condition.data is FALSE:
        return as_condition((condition.data is TRUE) == truth)
    raise Invalid(f"{condition!r:.100} is no condition")


def real_power(base: ExprLike, exponent: ExprLike) -> Expr:
    """base^exponent as an atom. Write `**` only with a literal integer."""
    return Expr("**", (as_expr(base), as_expr(exponent)), REAL)


def integer_exponent(node: Expr) -> int | None:
    """The exponent, if `node` is a small integer power, and so a product or the inverse of one."""
    power = node.args[1].integer if node.op == "**" and node.data is None else None
    return power if power is not None and abs(power) <= HIGHEST_POWER else None


def _folded(term: Expr) -> Expr:
    """A literal for one that is written as −2 or 1/3."""
    if term.op not in ("neg", "/"):
        return term
    first, last = (_folded(term.args[index]).number for index in (0, -1))
    if first is None or last is None or (term.op == "/" and not last):
        return term
    return as_expr(-first if term.op == "neg" else first / last)


class _Reading:
    """The plain term of each node, and what it needs to be its finite value. The needs are Coq's."""

    def __init__(self, positive_bases: bool) -> None:
        self._positive_bases = positive_bases
        self.terms: dict[Expr, Expr] = {}
        self.needs: dict[Expr, list[_Need]] = {}
        # The nodes that may have a value although their needs fail.
        self.partial: set[Expr] = set()

    def read(self, root: Expr) -> Expr:
        for node in walk(root, stop=self.terms.__contains__):
            if node not in self.terms:
                self._read(node)
        return self.terms[root]

    def _read(self, node: Expr) -> None:
        operator, parts = operator_of(node), node.args
        is_plain = node.number is not None or node.data is TRUE or node.data is FALSE
        if not (is_plain or node.op in OPERATORS or node.op in RELATIONS or node.op in _CONNECTIVES):
            raise NotProved(f"a certificate cannot speak of {node!r:.100}")
        if operator.definition and (not operator.coq or node.op == "log2") and node.op != "binomial":
            self.read(definition := operator.definition(*parts))
            parts, term, own = (definition,), self.terms[definition], list[Expr]()
        else:
            term, own = self._operation(node, tuple(self.terms[part] for part in parts))
        needs = [need for part in parts for need in self.needs[part]]
        if node.op in ("and", "or", "if"):
            first = self.terms[parts[0]]
            guards = {"and": [first], "or": [~first], "if": [first, ~first]}[node.op]
            needs, earlier = list(self.needs[parts[0]]), set(self.needs[parts[0]])
            for guard, part in zip(guards, parts[1:], strict=True):
                needs += [(guard, *need) for need in self.needs[part] if need[-1:] not in earlier]
        if len(needs := list(dict.fromkeys([*needs, *zip(map(normal, own))]))) > _MOST_NEEDS:
            raise NotProved("too many conditions decide whether a side has a value")
        self.terms[node], self.needs[node] = term, needs
        if term.data is REAL or node.op == "xlog_ratio" or not self.partial.isdisjoint(parts):
            self.partial.add(node)

    def _operation(self, node: Expr, args: tuple[Expr, ...]) -> tuple[Expr, list[Expr]]:
        if node.op == "**" and not self._positive_bases:
            args = args[0], _folded(args[1])
        term, domain = Expr(node.op, args, node.data), operator_of(node).domain
        if node.op == "call":
            return args[0], []
        if node.op == "xlog_ratio":
            x, above, below = args
            is_finite = (above > 0) | ((x == 0) & (above == 0))
            if below.integer == 1:
                return x * log(above), [is_finite]
            return x * log(above / below), [below > 0, is_finite]
        if node.op == "**" and integer_exponent(term) is None:
            term = real_power(*args)
            if self._positive_bases:
                return term, [args[0] > 0]
        elif node.op == "**":
            return term, [args[0] != 0] * ((args[1].integer or 0) < 0)
        if not domain or (node.op == "/" and args[1].number):
            return term, []
        return term, [domain(*args)]

    def sentences(self, root: Expr) -> list[Expr]:
        """The needs of `root`, as conditions."""
        return [reduce(lambda rest, guard: ~guard | rest, need[::-1]) for need in self.needs[root]]


def _conjunction(conditions: Iterable[Expr]) -> Expr:
    return all_of(dict.fromkeys(map(normal, conditions)))


def goal_of(formula: Formula, positive_bases: bool = True) -> Goal:
    """Its target is `values & conclusion`. Raises `NotProved` for an integral, an infinity and the like.

    With `positive_bases`, a real power needs a positive base, as in Coq. Without, it needs only a value.
    """
    reading, facts = _Reading(positive_bases), []
    for condition in (*(v.domain.contains(v.value) for v in formula.variables), *formula.assumptions):
        # To leave out a hypothesis is safe.
        with suppress(NotProved):
            fact = reading.read(condition)
            needs = reading.sentences(condition) if condition in reading.partial else []
            facts.append(~all_of(needs) | fact if needs else fact)
    conclusion = normal(reading.read(formula.conclusion))
    values = _conjunction(reading.sentences(formula.conclusion))
    return Goal((), values & conclusion).assuming(*facts)
