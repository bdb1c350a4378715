"""Guesses where a function of one variable is least: the zeros of its slope."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress

from flint import fmpq

from verify.analysis.algebra.ratios import NotProved
from verify.analysis.integration.singularities import simplest_between
from verify.kernel.graph import Expr, as_expr, depends, free_variables
from verify.kernel.operators.elementary import exp, log, pi
from verify.prove.checker.goals import ONE, ZERO
from verify.prove.searches.builder import atoms_of
from verify.prove.searches.calculus.regions import Region
from verify.prove.searches.calculus.rewriting import logarithm_of, simplified

_INVERSES: dict[str, Callable[[Expr], Expr]] = {"log": exp, "exp": log, "sqrt": lambda value: value**2}


def zeros(region: Region, term: Expr, variable: Expr, depth: int = 3) -> list[Expr]:
    """Values of `variable` at which a factor of `term` is 0, as far as `depth` inverses lead to them."""
    found: list[Expr] = []
    with suppress(NotProved):
        for factor, power in region.ring.factored(term).powers:
            if power > 0 and (linear := region.ring.linear(factor, variable)):
                found.append(region.ring.root(linear))
            elif power > 0 and depth and (inverted := _inverted(region, factor, variable)) is not None:
                found += zeros(region, inverted, variable, depth - 1)
    return found


def _inverted(region: Region, factor: Expr, variable: Expr) -> Expr | None:
    """A term that is 0 where `factor` is, and that may be easier to solve."""
    ring = region.ring
    atoms = [atom for atom in atoms_of(factor) if depends(atom, variable)]
    if len(atoms) == 1 and (linear := ring.linear(factor, atom := atoms[0])):
        value = ring.root(linear)
        if atom.op == "cos" and not ring.factored(value).content:
            return (2 * atom.args[0]) ** 2 - pi**2
        if atom.op in _INVERSES and (atom.op == "log" or region.signs(value) == {1}):
            return atom.args[0] - simplified(region, _INVERSES[atom.op](value))
    elif atoms and all(atom.op in ("variable", "exp", "sqrt") for atom in atoms):
        # Two products are equal where their logarithms are.
        rest, *others = ring.coefficients(factor, atoms[-1])
        ratio = -rest / (factor - rest)
        if sum(part is not ZERO for part in others) == 1 and region.signs(ratio) == {1}:
            return logarithm_of(region, ratio)
    return None


def short_number(low: float, high: float) -> Expr:
    """The simplest rational between two samples."""
    a, b = (fmpq(*float(end).as_integer_ratio()) for end in (low, high))
    return as_expr(simplest_between(a, b) if a < b else a)


def guesses(region: Region, slope: Expr, variable: Expr, hints: list[Expr]) -> Iterator[Expr]:
    """Points at which `slope` may change its sign."""
    yield from zeros(region, slope, variable)
    for hint in hints:
        yield from zeros(region, hint, variable)
    others = [other for other in free_variables(slope) if other is not variable]
    yield from (ZERO, ONE, as_expr(fmpq(1, 2)), *others, *(-other for other in others))
    if len(changes := region.sign_changes(slope, variable)) <= 3:
        yield from (short_number(low, high) for low, high in changes)
