"""Terms as products of irreducible polynomials in their atoms, each written in one way."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.graph import Expr, as_expr, walk
from verify.kernel.vectors import product
from verify.prove.checker.fractions import Fraction, Fractions
from verify.prove.checker.goals import Invalid, integer_exponent
from verify.prove.checker.signs import is_atom
from verify.prove.searches.builder import term_of

# Bases and their exponents.
Powers: TypeAlias = tuple[tuple[Expr, int], ...]
_MOST_ATOMS, _MOST_TERMS, _HIGHEST_DEGREE = 40, 300, 40
_TOO_LARGE = "its polynomials grow too large"


def is_transcendental(atom: Expr) -> bool:
    """Whether it is a function of variables, and no root."""
    return atom.op not in ("variable", "sqrt") and not atom.is_constant


def product_of(powers: Iterable[tuple[Expr, int]]) -> Expr:
    """Of bases and exponents, with the negative powers in a divisor."""
    above: list[Expr] = []
    below: list[Expr] = []
    for base, power in powers:
        (above if power > 0 else below).append(base if abs(power) == 1 else base ** abs(power))
    return product(above) / product(below) if below else product(above)


class Factored(NamedTuple):
    """A number times powers of polynomials, the shortest first."""

    content: fmpq
    powers: list[tuple[Expr, int]]

    @property
    def term(self) -> Expr:
        """The product."""
        return product_of([(as_expr(self.content), 1)] * (self.content != 1) + self.powers)


class Linear(NamedTuple):
    """The polynomial slope*atom + rest."""

    slope: Expr
    rest: Expr


class Ring(Fractions):
    """Takes in atoms as it meets them, so that equal polynomials get one term throughout a search."""

    def __init__(self, budget: Budget) -> None:
        super().__init__()
        self.budget = budget
        self.context = fmpq_mpoly_ctx.get(("a", _MOST_ATOMS), "lex")
        self._one = self.context.constant(1)
        self._terms: dict[str, Expr] = {}
        self._factored: dict[Expr, Factored] = {}
        self._coefficients: dict[tuple[Expr, Expr], list[Expr]] = {}

    def __call__(self, term: Expr) -> Fraction:
        for node in walk(term, stop=lambda node: node in self._known or is_atom(node)):
            if node not in self._known:
                self._known[node] = self._of(node)
        return self._known[term]

    def _of(self, node: Expr) -> Fraction:
        if is_atom(node):
            if len(self.atoms) == _MOST_ATOMS:
                raise NotProved(_TOO_LARGE)
            self.atoms.append(node)
            return Fraction(self.context.gen(len(self.atoms) - 1), self._one)
        if abs(integer_exponent(node) or 0) > _HIGHEST_DEGREE:
            raise NotProved(_TOO_LARGE)
        try:
            fraction = super()._of(node)
        except Invalid as reason:
            raise NotProved(str(reason)) from None
        self.budget.spend(15)
        return fraction

    def _times(self, p: fmpq_mpoly, q: fmpq_mpoly) -> fmpq_mpoly:
        if max(len(p), len(q)) > 4 * _MOST_TERMS:
            raise NotProved(_TOO_LARGE)
        self.budget.spend(len(p) * len(q) // 8)
        return super()._times(p, q)

    def term(self, polynomial: fmpq_mpoly) -> Expr:
        """The sum of its monomials."""
        if len(polynomial) > _MOST_TERMS:
            raise NotProved(_TOO_LARGE)
        self.budget.spend(10 + 4 * len(polynomial))
        if (key := str(polynomial)) not in self._terms:
            self.budget.spend(50 * len(polynomial))
            self._terms[key] = term = term_of(polynomial, self.atoms)
            self._known[term] = Fraction(polynomial, self._one)
        return self._terms[key]

    def opposite(self, polynomial: Expr) -> Expr:
        """The term of its negative."""
        return self.term(-self(polynomial).above)

    def size(self, polynomial: Expr) -> int:
        """The number of its monomials."""
        return len(self(polynomial).above)

    def lowest_terms(self, term: Expr) -> Fraction:
        """Its divisor has the leading coefficient 1."""
        above, below = self(term)
        if below.is_one():
            return Fraction(above, below)
        self.budget.spend(30 + 3 * (len(above) + len(below)))
        shared = above.gcd(below) * below.leading_coefficient()
        return Fraction(above / shared, below / shared)

    def factored(self, term: Expr) -> Factored:
        """Each factor has a positive leading coefficient."""
        if term not in self._factored:
            content, powers = fmpq(1), []
            for polynomial, side in zip(self.lowest_terms(term), (1, -1), strict=True):
                if len(polynomial) > _MOST_TERMS or polynomial.total_degree() > 2 * _HIGHEST_DEGREE:
                    raise NotProved(_TOO_LARGE)
                self.budget.spend(40 * len(polynomial))
                number, factors = polynomial.factor()
                content *= number**side
                powers += [(self.term(factor), side * int(power)) for factor, power in factors]
            self._factored[term] = Factored(content, sorted(powers, key=lambda pair: self.size(pair[0])))
        return self._factored[term]

    def coefficients(self, polynomial: Expr, atom: Expr) -> list[Expr]:
        """Those of the powers of `atom`, from the power 0 up."""
        if (polynomial, atom) not in self._coefficients:
            rest, generator, found = self(polynomial).above, self(atom).above, []
            while not rest.is_zero():
                rest, coefficient = divmod(rest, generator)
                found.append(self.term(coefficient))
            self._coefficients[polynomial, atom] = found
        return self._coefficients[polynomial, atom]

    def apart(self, polynomial: Expr) -> tuple[Expr, Expr]:
        """The part that varies and the constant part, scaled so that the first leads with 1 or −1."""
        whole = self(polynomial).above
        constant = whole.subs({i: 0 for i, atom in enumerate(self.atoms) if not atom.is_constant})
        scale = abs((whole - constant).leading_coefficient()) or 1
        return self.term((whole - constant) / scale), self.term(constant / scale)

    def linear(self, polynomial: Expr, atom: Expr) -> Linear | None:
        """None unless it has degree 1 in `atom`, which is inside no other atom."""
        coefficients = self.coefficients(polynomial, atom)
        if len(coefficients) != 2 or atom in set(walk(*coefficients)):
            return None
        return Linear(coefficients[1], coefficients[0])

    def root(self, linear: Linear) -> Expr:
        """Where it is 0."""
        return self.factored(-linear.rest / linear.slope).term
