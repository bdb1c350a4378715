"""Rational functions of atoms, in arithmetic that counts its work. An atom stands for a real number."""

from __future__ import annotations

from dataclasses import dataclass

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

_MAX_DEGREE = 256
_MAX_TERMS = 4000
_MAX_BITS = 20_000
# Nothing bounds the cost of factoring, so a larger polynomial is left whole.
_MAX_FACTORED_TERMS = 100
_MAX_FACTORED_DEGREE = 24
_TOO_LARGE = "the expression is too large to reduce"


class NotProved(Exception):
    """Why exact algebra or an automatic prover gave up. It says nothing about whether the claim is true."""


@dataclass
class Budget:
    left: int

    def spend(self, work: int) -> None:
        self.left -= work
        if self.left < 0:
            raise NotProved("the reduction ran out of work")


class Ring:
    """Polynomials in at most `size` atoms. A newer atom has a lower index, and so leads in a division."""

    def __init__(self, size: int, budget: Budget) -> None:
        budget.spend(50 + size)
        self.budget = budget
        self.context = fmpq_mpoly_ctx.get(("a", size), "lex")
        self.one = self.context.constant(1)
        # Polynomials whose value is 0, each led by a power of its own atom. The newest is last.
        self.relations: list[fmpq_mpoly] = []
        self._unused = size
        self._factors: dict[str, list[tuple[fmpq_mpoly, int]]] = {}

    def new_atom(self) -> fmpq_mpoly:
        if not self._unused:
            raise NotProved(_TOO_LARGE)
        self._unused -= 1
        return self.context.gen(self._unused)

    def constant(self, value: fmpq | int) -> Ratio:
        return self.ratio(self.context.constant(value))

    def ratio(self, above: fmpq_mpoly, below: fmpq_mpoly | None = None) -> Ratio:
        """above/below in lowest terms. The value of `below` must never be 0."""
        above, below = self._reduced(above), self.one if below is None else self._reduced(below)
        if below.is_zero():
            raise NotProved("a divisor is 0")
        if not below.is_constant():
            self.budget.spend(20 + (len(above) + len(below)) * (3 + int(below.total_degree())))
            common = above.gcd(below)
            above, below = above / common, below / common
        scale = below.leading_coefficient()
        return Ratio(self, above / scale, below / scale)

    def _reduced(self, polynomial: fmpq_mpoly) -> fmpq_mpoly:
        for relation in reversed(self.relations):
            polynomial = self.remainder(polynomial, relation)
        self.budget.spend(5 + len(polynomial) // 4)
        return polynomial

    def remainder(self, polynomial: fmpq_mpoly, relation: fmpq_mpoly) -> fmpq_mpoly:
        index = self.newest(relation)
        steps = int(polynomial.degrees()[index] // relation.degrees()[index])
        if steps <= 0:
            return polynomial
        # A bound on the number of terms that the division can make.
        terms = 1
        for count in range(1, len(relation)):
            terms = terms * (steps + count) // count
        self.budget.spend(len(polynomial) * terms)
        return polynomial % relation

    def product(self, a: fmpq_mpoly, b: fmpq_mpoly) -> fmpq_mpoly:
        bits = a.leading_coefficient().height_bits() + b.leading_coefficient().height_bits()
        self.budget.spend(4 + len(a) * len(b) * (1 + bits // 256) // 4)
        result = a * b
        if bits > _MAX_BITS or len(result) > _MAX_TERMS or result.total_degree() > _MAX_DEGREE:
            raise NotProved(_TOO_LARGE)
        return result

    def key(self, polynomial: fmpq_mpoly) -> str:
        self.budget.spend(5 + 10 * len(polynomial))
        return str(polynomial)

    def newest(self, polynomial: fmpq_mpoly) -> int:
        """The index of the newest atom of a polynomial that is not constant."""
        self.budget.spend(25)
        return next(index for index, degree in enumerate(polynomial.degrees()) if degree)

    def coefficients(self, polynomial: fmpq_mpoly, index: int) -> list[fmpq_mpoly]:
        """The coefficients of the powers of one atom, from the power 0 up."""
        atom, found = self.context.gen(index), []
        while not polynomial.is_zero():
            self.budget.spend(4 + len(polynomial) // 4)
            polynomial, coefficient = divmod(polynomial, atom)
            found.append(coefficient)
        return found

    def factors(self, polynomial: fmpq_mpoly) -> list[tuple[fmpq_mpoly, int]]:
        """Monic factors and their powers. Times the leading coefficient, they give the polynomial."""
        if polynomial.is_constant():
            return []
        polynomial, degree = monic(polynomial), int(polynomial.total_degree())
        is_large = len(polynomial) > _MAX_FACTORED_TERMS or degree > _MAX_FACTORED_DEGREE
        if degree == 1 or (is_large and len(polynomial) > 1):
            return [(polynomial, 1)]
        key = self.key(polynomial)
        if key not in self._factors:
            bits = max(coefficient.height_bits() for coefficient in polynomial.coeffs())
            self.budget.spend(100 + 10 * len(polynomial) * degree * (1 + bits // 64))
            self._factors[key] = [(monic(factor), int(power)) for factor, power in polynomial.factor()[1]]
        return self._factors[key]


def monic(polynomial: fmpq_mpoly) -> fmpq_mpoly:
    return polynomial / polynomial.leading_coefficient()


@dataclass(frozen=True, eq=False, slots=True)
class Ratio:
    """A quotient of polynomials. `below` is monic, and its value is never 0."""

    ring: Ring
    above: fmpq_mpoly
    below: fmpq_mpoly

    @property
    def is_zero(self) -> bool:
        return self.above.is_zero()

    @property
    def number(self) -> fmpq | None:
        """Its value, if that is a rational constant."""
        return self.above.leading_coefficient() if self.above.is_constant() and self.below.is_one() else None

    @property
    def key(self) -> tuple[str, str]:
        return self.ring.key(self.above), self.ring.key(self.below)

    def _lift(self, other: Ratio | fmpq | int) -> Ratio:
        return other if isinstance(other, Ratio) else self.ring.constant(other)

    def __add__(self, other: Ratio | fmpq | int) -> Ratio:
        other, times = self._lift(other), self.ring.product
        if self.below == other.below:
            return self.ring.ratio(self.above + other.above, self.below)
        self.ring.budget.spend(20 + 5 * (len(self.below) + len(other.below)))
        common = self.below.gcd(other.below)
        mine, theirs = self.below / common, other.below / common
        return self.ring.ratio(
            times(self.above, theirs) + times(other.above, mine), times(self.below, theirs)
        )

    def __neg__(self) -> Ratio:
        return Ratio(self.ring, -self.above, self.below)

    def __sub__(self, other: Ratio | fmpq | int) -> Ratio:
        return self + -other

    def __mul__(self, other: Ratio | fmpq | int) -> Ratio:
        other, times = self._lift(other), self.ring.product
        return self.ring.ratio(times(self.above, other.above), times(self.below, other.below))

    def __truediv__(self, other: Ratio | fmpq | int) -> Ratio:
        """The caller has shown that `other` is never 0. The same goes for a negative power."""
        other, times = self._lift(other), self.ring.product
        return self.ring.ratio(times(self.above, other.below), times(self.below, other.above))

    def __pow__(self, exponent: int) -> Ratio:
        result = self.ring.constant(1)
        for digit in f"{abs(exponent):b}":
            result = result * result * self if digit == "1" else result * result
        return self.ring.constant(1) / result if exponent < 0 else result
