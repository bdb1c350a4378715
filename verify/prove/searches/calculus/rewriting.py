"""Writes the atoms of a term in one way, so that identities between them become rational ones.

Logarithms and roots are split over factors, and exponentials, sines and cosines over sums.
"""

from __future__ import annotations

from collections import defaultdict
from math import gcd, lcm
from typing import NamedTuple

from flint import fmpq

from verify.kernel.graph import Expr, ExprLike, as_expr, substitute, walk
from verify.kernel.operators.elementary import log, pi
from verify.kernel.vectors import total
from verify.prove.checker.goals import ONE, REAL, ZERO, gap_of, normal
from verify.prove.checker.lemmas import LEMMAS
from verify.prove.checker.replay import instance
from verify.prove.checker.steps import Lemma
from verify.prove.searches.builder import atoms_of
from verify.prove.searches.calculus import lemmas
from verify.prove.searches.calculus.polynomials import Ring, is_transcendental, product_of
from verify.prove.searches.calculus.regions import Region
from verify.prove.searches.identities.laws import DEFINITIONS

# The lemmas for where `choice_of` holds, and for where it fails.
_BRANCHES = {
    "abs": ("abs_above", "abs_below"),
    "min": ("min_first", "min_second"),
    "max": ("max_second", "max_first"),
    "if": ("if_true", "if_false"),
}
_ADDITIVE = ("exp", "sin", "cos")
_HIGHEST_MULTIPLE = 8


class Rule(NamedTuple):
    """`atom` is `shaped`, whose argument is equal, and that is `new` by a lemma or as it stands."""

    atom: Expr
    shaped: Expr
    new: Expr
    lemma: Lemma | None = None
    arguments: tuple[Expr, ...] = ()
    # Factors that must be positive.
    positive: tuple[Expr, ...] = ()


def _by(atom: Expr, lemma: str | Lemma, *arguments: ExprLike, positive: tuple[Expr, ...] = ()) -> Rule:
    lemma = LEMMAS[lemma] if isinstance(lemma, str) else lemma
    terms = tuple(a if isinstance(a, Expr) else as_expr(a) for a in arguments)
    shaped, new = instance(lemma, terms)[1].args
    return Rule(atom, shaped, new, lemma, terms, positive)


def _at(atom: Expr, argument: Expr) -> Rule | None:
    new = Expr(atom.op, (argument,))
    return None if new is atom else Rule(atom, new, new)


def choice_of(atom: Expr) -> Expr | None:
    """The condition on which a function by cases depends."""
    if atom.op not in _BRANCHES:
        return None
    first, last = atom.args[0], atom.args[-1]
    return normal(first if atom.op == "if" else first >= 0 if atom.op == "abs" else first <= last)


def _positive_factors(region: Region, term: Expr) -> list[tuple[Expr, int]] | None:
    """With the primes of its content. None unless they all seem positive."""
    content, powers = region.oriented(term)
    if content <= 0 or any(region.signs(factor) != {1} for factor, _ in powers):
        return None
    if content.height_bits() > 40:
        return [(as_expr(content), 1), *powers]
    sides = (content.p, 1), (content.q, -1)
    return [(as_expr(int(p)), side * int(k)) for n, side in sides for p, k in n.factor()] + powers


def _logarithm(region: Region, atom: Expr) -> Rule | None:
    if not (powers := _positive_factors(region, atom.args[0])):
        return None if powers is None else _by(atom, "log_one")
    bases = tuple(base for base, _ in powers)
    above, below = [pair for pair in powers if pair[1] > 0], [(b, -k) for b, k in powers if k < 0]
    if above and below:
        return _by(atom, "log_quotient", product_of(above), product_of(below), positive=bases)
    if powers[1:]:
        return _by(atom, "log_product", product_of(powers[:1]), product_of(powers[1:]), positive=bases)
    [(base, power)] = powers
    if power != 1:
        return _by(atom, "log_power", base, power, positive=bases)
    if base.op in ("exp", "sqrt"):
        return _by(atom, "log_of_exp" if base.op == "exp" else lemmas.log_of_root(), *base.args)
    return _at(atom, base)


def _root(region: Region, atom: Expr) -> Rule | None:
    if not region.ring.factored(atom.args[0]).content:
        return _by(atom, lemmas.root_of_zero())
    if (powers := _positive_factors(region, atom.args[0])) is None:
        return None
    if any(base.op != "exp" and any(map(is_transcendental, atoms_of(base))) for base, _ in powers):
        # It may be 0 at a point of equality. Squaring will remove it.
        return None
    if len(powers) == 1 and powers[0][1] == 1 and powers[0][0].op != "exp":
        return _at(atom, powers[0][0])
    return _by(atom, lemmas.root_by_exp(), *atom.args, positive=tuple(base for base, _ in powers))


def _summands(ring: Ring, term: Expr) -> dict[Expr, fmpq]:
    """The multiple of each monomial, or of each monomial over the divisor."""
    above, below = ring.lowest_terms(term)
    found = {}
    for part, is_divided in zip(divmod(above, below), (False, True), strict=True):
        for powers, multiple in zip(part.monoms(), part.coeffs(), strict=True):
            monomial = ring.term(ring.context.term(1, powers))
            found[monomial / ring.term(below) if is_divided else monomial] = multiple
    return found


def _units(ring: Ring, atom: Expr, nodes: list[Expr]) -> dict[Expr, fmpq]:
    """For each summand of its argument, a number of which those in all such atoms are small multiples."""
    seen = defaultdict(list)
    for node in nodes:
        if node.op in _ADDITIVE and (node.op == "exp") == (atom.op == "exp"):
            for summand, multiple in _summands(ring, node.args[0]).items():
                seen[summand].append(abs(multiple))
    units = {}
    for summand, own in _summands(ring, atom.args[0]).items():
        multiples = seen[summand]
        if summand.op == "log" and atom.op == "exp":
            multiples = [abs(own), fmpq(1)]
        elif summand is pi and atom.op != "exp":
            multiples = [abs(own), fmpq(1, 2)]
        unit = fmpq(gcd(*(int(m.p) for m in multiples)), lcm(*(int(m.q) for m in multiples)))
        units[summand] = unit if max(multiples) <= _HIGHEST_MULTIPLE * unit else abs(own)
    return units


def _scaled(multiple: fmpq, term: Expr) -> Expr:
    return term if multiple == 1 else as_expr(multiple) if term is ONE else as_expr(multiple) * term


def _additive(ring: Ring, atom: Expr, nodes: list[Expr]) -> Rule | None:
    op, summands = atom.op, _summands(ring, atom.args[0])
    if not summands:
        return _by(atom, f"{op}_zero")
    first, *rest = (_scaled(multiple, summand) for summand, multiple in summands.items())
    if rest:
        return _by(atom, f"{op}_sum", first, total(rest))
    [(summand, multiple)] = summands.items()
    unit = _units(ring, atom, nodes)[summand]
    if op == "exp":
        if multiple != unit:
            return _by(atom, "exp_multiple", _scaled(unit, summand), multiple / unit)
        if summand.op == "log" and unit in (1, fmpq(1, 2)):
            return _by(atom, "exp_of_log" if unit == 1 else lemmas.exp_as_root(), *summand.args)
    elif multiple < 0:
        return _by(atom, f"{op}_of_negative", _scaled(-multiple, summand))
    elif multiple != unit:
        return _by(atom, f"{op}_sum", _scaled(multiple - unit, summand), _scaled(unit, summand))
    elif summand is pi and unit == fmpq(1, 2):
        return _by(atom, f"{op}_right_angle")
    return _at(atom, first)


def _rule(region: Region, atom: Expr, nodes: list[Expr]) -> Rule | None:
    ring = region.ring
    if atom.op in DEFINITIONS:
        return _by(atom, DEFINITIONS[atom.op], *atom.args)
    if atom.data is REAL:
        is_zero = not ring.factored(atom.args[0]).content
        return _by(atom, "power_of_zero" if is_zero else "power_by_exp", *atom.args)
    if (choice := choice_of(atom)) is not None:
        signs = region.signs(gap_of(choice)) or {1 if choice.op == "<=" else -1}
        return _by(atom, _BRANCHES[atom.op][-1 in signs], *atom.args) if len(signs) == 1 else None
    if atom.op in _ADDITIVE:
        return _additive(ring, atom, nodes)
    if atom.op == "atan":
        content, powers = ring.factored(atom.args[0])
        argument = ring.factored(atom.args[0]).term if powers else as_expr(content)
        if argument is ZERO or argument is ONE:
            return _by(atom, "atan_zero" if argument is ZERO else "atan_one")
        return _at(atom, argument)
    return (
        _logarithm(region, atom) if atom.op == "log" else _root(region, atom) if atom.op == "sqrt" else None
    )


def rules_for(region: Region, term: Expr) -> tuple[list[Rule], Expr]:
    """The rules to apply in turn, the inner atoms first, and the term that they leave."""
    rules: list[Rule] = []
    settled: set[Expr] = set()
    while True:
        nodes = walk(term)
        region.ring.budget.spend(20 + 3 * len(nodes))
        for node in nodes:
            if node not in settled and (rule := _rule(region, node, nodes)):
                break
            # A later atom may change the unit of an exponential.
            if node.op not in _ADDITIVE:
                settled.add(node)
        else:
            return rules, term
        region.ring.budget.spend(100 + 3 * len(nodes))
        rules.append(rule)
        term = substitute(term, {rule.atom: rule.new})


def simplified(region: Region, term: Expr) -> Expr:
    """`term` with its atoms in order, as a product of factors."""
    content, powers = factored = region.ring.factored(rules_for(region, term)[1])
    return factored.term if powers else as_expr(content)


def logarithm_of(region: Region, term: Expr) -> Expr:
    """log(term), split over its factors."""
    return rules_for(region, log(term))[1]
