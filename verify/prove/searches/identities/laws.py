"""Splits the logarithms, exponentials, roots and angles of a target, until their laws are plain algebra."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import TypeAlias

from flint import fmpq, fmpq_mpoly

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.graph import Expr, as_expr, walk
from verify.kernel.operators.elementary import pi
from verify.kernel.vectors import product
from verify.prove.checker.fractions import Fraction
from verify.prove.checker.goals import REAL, ZERO, Goal, Invalid
from verify.prove.checker.signs import is_atom
from verify.prove.checker.steps import Known, Step
from verify.prove.searches.builder import BoundedFractions, Builder, content_of, term_of

DEFINITIONS = {"sinh": "sinh_by_exp", "cosh": "cosh_by_exp", "tanh": "tanh_as_quotient"}
_MOST_TERMS, _MOST_FACTORED_BITS, _HIGHEST_FACTORED_DEGREE = 40, 64, 24
# Each further multiple of an angle doubles the length of the target.
_HIGHEST_MULTIPLE = {"exp": 64, "sin": 6, "cos": 6}
# Terms with their powers.
_Factors: TypeAlias = list[tuple[Expr, int]]


def has_law(node: Expr) -> bool:
    return node.op in ("log", "exp", "sqrt", "sin", "cos", *DEFINITIONS) or node.data is REAL


def product_of(factors: _Factors) -> Expr:
    return product(term if power == 1 else term**power for term, power in factors)


class Laws:
    """Rewrites the target of `proof`, one atom at a time."""

    def __init__(self, proof: Builder) -> None:
        self.proof = proof
        self._simple: dict[Expr, None] = {}
        # For exponentials and for angles: the parts of their arguments, each with its least denominator.
        self._grains: dict[bool, dict[Expr, int]] = {True: {}, False: {pi: 2}}
        self._has_logs = any(node.op == "log" or node.data is REAL for node in walk(proof.goal.target))

    def next_atom(self) -> Expr | None:
        """The innermost one that may not be simple yet."""
        self.proof.budget.spend(2 * len(nodes := walk(self.proof.goal.target)))
        return next((n for n in nodes if n.args and n not in self._simple and _is_function(n)), None)

    def simplify(self, atom: Expr) -> None:
        """Apply one law to `atom`, or find that it is simple."""
        target = self.proof.goal.target
        with suppress(NotProved):
            if atom.data is REAL:
                self._apply(atom, "power_by_exp", *atom.args)
            elif atom.op in DEFINITIONS:
                self._apply(atom, DEFINITIONS[atom.op], *atom.args)
            elif atom.op in ("log", "sqrt"):
                (self._log if atom.op == "log" else self._root)(atom)
            elif atom.op in _HIGHEST_MULTIPLE:
                self._of_sum(atom)
        if self.proof.goal.target is target and atom not in self._simple:
            self._merge(atom)

    def fraction(self, term: Expr) -> tuple[Fraction, list[Expr]]:
        fractions = BoundedFractions(self.proof.budget, term)
        try:
            fraction = fractions(term)
        except Invalid as reason:
            raise NotProved(str(reason)) from None
        self.proof.budget.spend(40 + 15 * len(walk(term, stop=is_atom)) + fractions.work // 10)
        if len(fraction.above) + len(fraction.below) > _MOST_TERMS:
            raise NotProved("an argument is too large to split")
        common = fraction.above.gcd(fraction.below)
        return Fraction(fraction.above / common, fraction.below / common), fractions.atoms

    def _are_equal(self, a: Expr, b: Expr) -> bool:
        return a is b or self.fraction(a - b)[0].above.is_zero()

    def _by_algebra(self, goal: Goal) -> Step:
        return Builder(goal, self.proof.budget).show(0)

    def _restate(self, atom: Expr, new: Expr) -> None:
        """Put `new` for `atom`. It is the same function of the same number."""
        if new is not atom:
            old, other = atom.args[0], new.args[0]
            if old.number is not None or old in set(walk(other)):
                old, other = other, old
            inner = Builder(self.proof.goal.towards(atom == new), self.proof.budget)
            inner.rewrite(old, other, self._by_algebra)
            self.proof.rewrite(atom, new, inner.show(0))

    def _apply(self, atom: Expr, lemma: str, *arguments: Expr | int) -> None:
        """Put the right side of a lemma for `atom`, which is its left side but for algebra."""
        left, right = self.proof.use(lemma, *arguments).args
        self._restate(atom, left)
        self.proof.rewrite(left, right, Known())

    def _merge(self, atom: Expr) -> None:
        for other in self._simple:
            with suppress(NotProved):
                if other.op == atom.op and len(atom.args) == 1 and self._are_equal(*atom.args, *other.args):
                    return self._restate(atom, other)
        self._simple[atom] = None
        return None

    def factors(self, fraction: Fraction, atoms: list[Expr]) -> _Factors:
        """Primes, irreducible polynomials and perhaps −1. One whose sign is evident is not negative."""
        factors: _Factors = []
        scale = fmpq(1)
        for polynomial, side in ((fraction.above, 1), (fraction.below, -1)):
            if (degree := int(polynomial.total_degree())) > _HIGHEST_FACTORED_DEGREE or polynomial.is_zero():
                raise NotProved("a polynomial cannot be factored")
            self.proof.budget.spend(50 + 10 * len(polynomial) * degree)
            content, parts = polynomial.factor()
            scale *= content**side
            for part, power in parts:
                size = content_of(part) * self._orientation(part / content_of(part), atoms)
                scale *= size ** (side * int(power))
                factors.append((term_of(part / size, atoms), side * int(power)))
        for whole, side in ((abs(scale.p), 1), (scale.q, -1)):
            primes = whole.factor() if whole.bit_length() <= _MOST_FACTORED_BITS else [(whole, 1)]
            factors += [(as_expr(int(prime)), side * int(power)) for prime, power in primes]
        return factors + [(as_expr(-1), 1)] * (scale < 0)

    def _orientation(self, polynomial: fmpq_mpoly, atoms: list[Expr]) -> int:
        for side in (1, -1):
            self.proof.examine(term := term_of(side * polynomial, atoms))
            if -1 not in self.proof.signs(term):
                return side
        return 1

    def _log(self, atom: Expr) -> None:
        match self.factors(*self.fraction(atom.args[0])):
            case []:
                self._apply(atom, "log_one")
            case [(term, 1)] if term.op == "exp":
                self._apply(atom, "log_of_exp", *term.args)
            case [(term, power)] if power != 1:
                self._apply(atom, "log_power", term, power)
            case [first, *rest] if rest and all(self.proof.signs(term) == {1} for term, _ in (first, *rest)):
                self._apply(atom, "log_product", product_of([first]), product_of(rest))

    def _root(self, atom: Expr) -> None:
        fraction, atoms = self.fraction(atom.args[0])
        factors = [(ZERO, 2)] if fraction.above.is_zero() else self.factors(fraction, atoms)
        halves = [(term, power // 2) for term, power in factors if power // 2]
        odd = [term for term, power in factors if power % 2]
        if not odd:
            self._apply(atom, "sqrt_of_square", product_of(halves))
        elif halves:
            self._apply(atom, "sqrt_product", product_of(halves) ** 2, product(odd))
        elif odd[1:]:
            self._apply(atom, "sqrt_product", odd[0], product(odd[1:]))
        elif self._has_logs:
            self._apply(atom, "sqrt_by_exp", *odd)

    def _of_sum(self, atom: Expr) -> None:
        """An exponential, a sine or a cosine."""
        (above, below), atoms = self.fraction(atom.args[0])
        above, below = (polynomial / below.leading_coefficient() for polynomial in (above, below))

        def over(polynomial: fmpq_mpoly) -> Expr:
            return (
                term_of(polynomial, atoms)
                if below.is_one()
                else term_of(polynomial, atoms) / term_of(below, atoms)
            )

        if above.is_zero():
            return self._apply(atom, f"{atom.op}_zero")
        multiple = above.leading_coefficient()
        monomial = above.context().term(exp_vec=above.monoms()[0])
        if len(above) > 1:
            first = multiple * monomial
            return self._apply(atom, f"{atom.op}_sum", over(first), over(above - first))
        return self._of_multiple(atom, multiple, over(monomial))

    def _of_multiple(self, atom: Expr, multiple: fmpq, part: Expr) -> None:
        op, grains = atom.op, self._grains[atom.op == "exp"]
        part = next((other for other in grains if self._are_equal(part, other)), part)
        grain = math.lcm(grains.setdefault(part, int(multiple.q)), int(multiple.q))
        if max(abs(count := int((multiple * grain).p)), grain) > _HIGHEST_MULTIPLE[op]:
            return
        if grain != grains[part]:
            # What was simple may now be a power.
            grains[part] = grain
            self._simple.clear()
        unit = part if grain == 1 else part / grain
        if count != 1 and op == "exp":
            self._apply(atom, "exp_multiple", unit, count)
        elif count < 0:
            self._apply(atom, f"{op}_opposite", -count * unit)
        elif count > 1:
            self._apply(atom, f"{op}_sum", unit, (count - 1) * unit)
        elif op == "exp" and unit.op == "log":
            self._apply(atom, "exp_of_log", *unit.args)
        elif op != "exp" and unit is pi / 2:
            self._apply(atom, f"{op}_half_pi")
        else:
            self._restate(atom, simple := Expr(op, (unit,)))
            self._simple[simple] = None

    def relation(self, atom: Expr) -> Expr | None:
        """A new fact that gives a power of a simple atom in other terms, if there is one."""
        argument = atom.args[0]
        with suppress(NotProved):
            if atom.op in ("sqrt", "sin"):
                return self.proof.use("sqrt_squared" if atom.op == "sqrt" else "sin_cos_squares", argument)
            if atom.op == "exp" and argument.op == "/" and argument.args[0].op == "log":
                return self._root_by_exp(atom, *argument.args)
        return None

    def _root_by_exp(self, atom: Expr, logarithm: Expr, degree: Expr) -> Expr | None:
        if degree.integer is None:
            return None
        fact = atom**degree == logarithm.args[0]
        inner = Builder(self.proof.goal.towards(fact), self.proof.budget)
        whole, power = inner.use("exp_multiple", *atom.args, degree).args
        inner.rewrite(power, whole)
        inner.rewrite(whole.args[0], logarithm, self._by_algebra)
        inner.use("exp_of_log", *logarithm.args)
        return self.proof.have(fact, inner.close(Known()))


def _is_function(node: Expr) -> bool:
    return is_atom(node) and node.op not in ("<", "<=", "==", "!=")
