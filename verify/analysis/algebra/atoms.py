"""Logarithms, exponentials, roots and angles, broken into atoms so that their laws become algebra."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator

from flint import fmpq, fmpq_mpoly, fmpz

from verify.analysis.algebra.known_signs import ANY, NEGATIVE, POSITIVE, ZERO, Knowledge, Signs
from verify.analysis.algebra.ratios import NotProved, Ratio

_MAX_GRAIN = 120
_MAX_MULTIPLE = 256
_MAX_FACTORED_BITS = 64
_QUARTER_TURNS = [(1, 0), (0, 1), (-1, 0), (0, -1)]


class FinerGrain(Exception):
    """The reduction has to start again with this grain."""

    def __init__(self, grain: int) -> None:
        self.grain = grain


class Atoms:
    """Exponentials and angles are taken of a term over `grain`, so exp(x) can be the square of exp(x/2)."""

    def __init__(self, knowledge: Knowledge, grain: int) -> None:
        self.knowledge, self.ring, self.grain = knowledge, knowledge.ring, grain
        self._atoms: dict[Hashable, Ratio] = {}
        # By the key of an atom: its logarithm, and the f of which it is log|f|.
        self._logarithms: dict[str, Ratio] = {}
        self._arguments: dict[str, fmpq_mpoly] = {}

    def named(self, name: Hashable, argument: Ratio, signs: Signs = ANY) -> Ratio:
        """The atom for a function that has a value at `argument`, of one of these signs."""
        key = name, argument.key
        if key not in self._atoms:
            atom = self.ring.new_atom()
            self.knowledge.bound(atom, signs)
            self._atoms[key] = Ratio(self.ring, atom, self.ring.one)
        return self._atoms[key]

    @property
    def pi(self) -> Ratio:
        return self.named("pi", self.ring.constant(0), POSITIVE)

    def log(self, value: Ratio) -> Ratio:
        """log|value|, for a value that is never 0. Then none of its factors is, whatever their signs."""
        total, scale = self.ring.constant(0), value.above.leading_coefficient()
        for polynomial, whole, side in ((value.above, abs(scale.p), 1), (value.below, scale.q, -1)):
            primes = whole.factor() if whole.bit_length() <= _MAX_FACTORED_BITS else [(whole, 1)]
            self.ring.budget.spend(whole.bit_length() * 4)
            constants = [(self.ring.one * prime, power) for prime, power in primes]
            for factor, power in [*constants, *self.ring.factors(polynomial)]:
                total += self._log_of_factor(factor) * (side * power)
        return total

    def _log_of_factor(self, factor: fmpq_mpoly) -> Ratio:
        key = self.ring.key(factor)
        if key not in self._logarithms:
            signs = self.knowledge.signs_of(factor * factor - 1) if len(factor) == 1 else ANY
            self._logarithms[key] = atom = self.named("log", self.ring.ratio(factor), signs)
            self._arguments[self.ring.key(atom.above)] = factor
        return self._logarithms[key]

    def _terms(self, value: Ratio) -> Iterator[tuple[fmpq, Ratio]]:
        """`value` as a sum of rational multiples of monic parts."""
        quotient, rest = divmod(value.above, value.below) if len(value.below) == 1 else (0, value.above)
        for polynomial, below in ((self.ring.one * quotient, self.ring.one), (rest, value.below)):
            for powers, coefficient in polynomial.terms():
                self.ring.budget.spend(60)
                yield coefficient, self.ring.ratio(self.ring.context.term(exp_vec=powers), below)

    def _grains(self, multiple: fmpq) -> int:
        grain = math.lcm(self.grain, int(multiple.q))
        if grain > _MAX_GRAIN or abs(multiple) * grain > _MAX_MULTIPLE:
            raise NotProved("an exponent or an angle is too large or too fine to reduce")
        if grain != self.grain:
            raise FinerGrain(grain)
        return int((multiple * grain).p)

    def exp(self, value: Ratio) -> Ratio:
        result = self.ring.constant(1)
        for multiple, part in self._terms(value):
            base = self._arguments.get(self.ring.key(part.above)) if part.below.is_one() else None
            if base is None:
                result *= self._exp_of_grain(part) ** self._grains(multiple)
                continue
            whole: fmpz = multiple.floor()
            magnitude = self._magnitude(base, part)
            result *= magnitude ** int(whole)
            if grains := self._grains(multiple - whole):
                result *= self._root("root", part, self.grain, magnitude.above) ** grains
        return result

    def _exp_of_grain(self, part: Ratio) -> Ratio:
        is_new = ("exp", part.key) not in self._atoms
        atom = self.named("exp", part, POSITIVE)
        if is_new:
            self._logarithms[self.ring.key(atom.above)] = part / self.grain
            signs = self.knowledge.signs(part)
            self.knowledge.bound(atom.above, signs, end=1)
        return atom

    def _magnitude(self, factor: fmpq_mpoly, logarithm: Ratio) -> Ratio:
        """|factor|, which is never 0, and has this logarithm."""
        signs = self.knowledge.signs_of(factor) - ZERO
        if len(signs) == 1:
            return self.ring.ratio(factor if signs == POSITIVE else -factor)
        return self._root("abs", logarithm * 2, 2, self.ring.product(factor, factor))

    def _root(self, name: str, logarithm: Ratio, degree: int, radicand: fmpq_mpoly) -> Ratio:
        """The positive root of `radicand`, which has this logarithm."""
        is_new = (name, logarithm.key) not in self._atoms
        atom = self.named(name, logarithm, POSITIVE)
        if is_new:
            self._logarithms[self.ring.key(atom.above)] = logarithm / degree
            self.ring.relations.append(atom.above**degree - radicand)
        return atom

    def circle(self, angle: Ratio) -> tuple[Ratio, Ratio]:
        """The cosine and the sine."""
        cos, sin = self.ring.constant(1), self.ring.constant(0)
        for multiple, part in self._terms(angle):
            if (2 * multiple).q == 1 and (part - self.pi).is_zero:
                x, y = map(self.ring.constant, _QUARTER_TURNS[int((2 * multiple).p) % 4])
                steps = 1
            else:
                steps = self._grains(multiple)
                x, y = self._circle_of_grain(part)
            y = y if steps > 0 else -y
            for _ in range(abs(steps)):
                cos, sin = cos * x - sin * y, sin * x + cos * y
        return cos, sin

    def _circle_of_grain(self, part: Ratio) -> tuple[Ratio, Ratio]:
        is_new = ("cos", part.key) not in self._atoms
        cos, sin = self.named("cos", part), self.named("sin", part)
        if is_new:
            self.ring.relations.append(sin.above**2 + cos.above**2 - 1)
            for atom in (cos, sin):
                self.knowledge.bound(atom.above, POSITIVE | ZERO, end=-1)
                self.knowledge.bound(atom.above, NEGATIVE | ZERO, end=1)
        return cos, sin
