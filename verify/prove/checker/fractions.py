"""Terms as quotients of polynomials in their atoms."""

from __future__ import annotations

from typing import NamedTuple

from flint import fmpq_mpoly, fmpq_mpoly_ctx

from verify.kernel.graph import Expr, walk
from verify.prove.checker.goals import Invalid, integer_exponent
from verify.prove.checker.signs import is_atom


class Fraction(NamedTuple):
    """It is the value of its term wherever no divisor of that term is 0. It need not be in lowest terms."""

    above: fmpq_mpoly
    below: fmpq_mpoly


class Fractions:
    """Call it with a term that has no other atoms than `terms`."""

    def __init__(self, *terms: Expr) -> None:
        self.atoms = [node for node in walk(*terms, stop=is_atom) if is_atom(node)]
        self.context = fmpq_mpoly_ctx.get(("a", max(len(self.atoms), 1)), "lex")
        self._one = self.context.constant(1)
        self._known = {atom: Fraction(self.context.gen(i), self._one) for i, atom in enumerate(self.atoms)}
        # The products of two coefficients so far, each counted by the 32-bit words of both.
        self.work = 0

    def __call__(self, term: Expr) -> Fraction:
        for node in walk(term, stop=self._known.__contains__):
            if node not in self._known:
                self._known[node] = self._of(node)
        return self._known[term]

    def _times(self, p: fmpq_mpoly, q: fmpq_mpoly) -> fmpq_mpoly:
        if p.is_one() or q.is_one():
            return q if p.is_one() else p
        words = [1 + r.leading_coefficient().height_bits() // 32 for r in (p, q)]
        self.work += len(p) * len(q) * words[0] * words[1]
        return p * q

    def _of(self, node: Expr) -> Fraction:
        if (number := node.number) is not None:
            return Fraction(self.context.constant(number), self._one)
        times, (a, b) = self._times, self._known[node.args[0]]
        if node.op == "neg":
            return Fraction(-a, b)
        if (power := integer_exponent(node)) is not None:
            c = d = self._one
            for _ in range(abs(power)):
                c, d = times(c, a), times(d, b)
            return self._quotient(c, d) if power >= 0 else self._quotient(d, c)
        c, d = self._known[node.args[1]]
        if node.op == "*":
            return Fraction(times(a, c), times(b, d))
        if node.op == "/":
            return self._quotient(times(a, d), times(b, c))
        shared = b.gcd(d)
        left, right = times(a, d / shared), times(c, b / shared)
        return Fraction(left + right if node.op == "+" else left - right, times(b, d / shared))

    def _quotient(self, above: fmpq_mpoly, below: fmpq_mpoly) -> Fraction:
        if below.is_zero():
            raise Invalid("a divisor is 0")
        return Fraction(above / below, self._one) if below.is_constant() else Fraction(above, below)
