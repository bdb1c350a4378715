"""Random prediction systems on finite alphabets: arbitrary tables, urns, and mixtures on a lattice."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from fractions import Fraction
from itertools import product
from typing import Any, TypeAlias, TypeVar

from hypothesis import strategies as st

from verify import Model, PredictionSystem

Point: TypeAlias = tuple[int, ...]
Word: TypeAlias = tuple[Point, ...]
Outcome = TypeVar("Outcome")


def sum_of(word: Word) -> Point:
    return tuple(map(sum, zip(*word, strict=True)))


def law_of(law: Mapping[Outcome, Fraction], statistic: Callable[[Outcome], Hashable]) -> dict[Any, Fraction]:
    image: defaultdict[Hashable, Fraction] = defaultdict(Fraction)
    for outcome, mass in law.items():
        image[statistic(outcome)] += mass
    return dict(image)


def laws_given(
    law: Mapping[Outcome, Fraction],
    statistic: Callable[[Outcome], Hashable],
    given: Callable[[Outcome], Hashable],
) -> dict[Any, dict[Any, Fraction]]:
    """The conditional law of `statistic`, at each value that `given` takes."""
    marginal = law_of(law, given)
    laws: dict[Any, dict[Any, Fraction]] = {known: {} for known in marginal}
    for (known, value), mass in law_of(law, lambda outcome: (given(outcome), statistic(outcome))).items():
        laws[known][value] = mass / marginal[known]
    return laws


def expected(law: Mapping[Outcome, Fraction], function: Callable[[Outcome], Fraction | int]) -> Fraction:
    return sum((mass * function(outcome) for outcome, mass in law.items()), Fraction())


def _normalised(weights: list[Any]) -> list[Fraction]:
    whole = sum(weights)
    return [Fraction(weight, whole) for weight in weights]


def _power(bases: Point, exponents: Point) -> int:
    """Bases beyond the dimension of the exponents are not used."""
    return math.prod(map(pow, bases, exponents))


class Table(Model):
    """Each length and sum picks its next-symbol weights, which may be 0, from a pool."""

    alphabet: Word
    pool: tuple[int, ...]

    def rule(self, m: int, total: Point) -> list[Fraction]:
        start = 7 * m + sum(step * entry for step, entry in zip((3, 5), total, strict=False))
        weights = [self.pool[(start + index) % len(self.pool)] for index in range(len(self.alphabet))]
        return _normalised(weights if any(weights) else [1] * len(weights))

    @property
    def system(self) -> PredictionSystem:
        return PredictionSystem(self.alphabet, self.rule)


class Urn(Model):
    """A symbol counts the colours in `draws` draws. Each draw adds a ball of its colour, as Pólya's does.

    In Friedman's urn it also adds `rivals` balls of each other colour, once the symbol is complete.
    """

    balls: tuple[int, ...]
    draws: int
    rivals: int = 0

    @property
    def alphabet(self) -> Word:
        counts = product(range(self.draws + 1), repeat=len(self.balls))
        return tuple(count for count in counts if sum(count) == self.draws)

    def orders(self, count: Point) -> int:
        return math.factorial(self.draws) // math.prod(map(math.factorial, count))

    @property
    def system(self) -> PredictionSystem:
        alphabet = self.alphabet

        def rule(m: int, drawn: Point) -> list[Fraction]:
            held = [
                a + k + self.rivals * (m * self.draws - k) for a, k in zip(self.balls, drawn, strict=True)
            ]
            rising = [
                [math.perm(a + k - 1, k) for a, k in zip(held, count, strict=True)] for count in alphabet
            ]
            return _normalised([self.orders(c) * math.prod(r) for c, r in zip(alphabet, rising, strict=True)])

        return PredictionSystem(alphabet, rule)


class LatticeMixture(Model):
    """The even mixture of the i.i.d. laws proportional to weight(a)·tiltᵃ, one for each tilt."""

    alphabet: Word
    weights: tuple[int, ...]
    tilts: Word

    @property
    def system(self) -> PredictionSystem:
        weighted = list(zip(self.weights, self.alphabet, strict=False))
        members = [(tilt, [weight * _power(tilt, a) for weight, a in weighted]) for tilt in self.tilts]

        def rule(m: int, total: Point) -> list[Fraction]:
            shares = [(Fraction(_power(tilt, total), sum(row) ** (m + 1)), row) for tilt, row in members]
            return _normalised([sum(share * row[i] for share, row in shares) for i in range(len(weighted))])

        return PredictionSystem(self.alphabet, rule)


def _digits(count: int, least: int, most: int) -> st.SearchStrategy[tuple[int, ...]]:
    # One draw of bytes costs far less than as many draws of integers.
    raw = st.binary(min_size=count, max_size=count)
    return raw.map(lambda data: tuple(least + byte % (most - least + 1) for byte in data))


# In each of these, sequences that are not permutations of each other can have the same sum.
_ALPHABETS: list[Word] = [
    ((0,), (1,), (2,)),
    ((0,), (1,), (3,)),
    ((0, 2), (1, 1), (2, 0)),
    ((0,), (1,), (2,), (4,)),
    ((0, 0), (0, 1), (1, 0), (1, 1)),
]
WEIGHTS = _digits(4, 1, 9)
TILTS = _digits(4, 1, 9).map(lambda digits: (digits[:2], digits[2:]))
LATTICE_MIXTURES = st.builds(LatticeMixture, st.sampled_from(_ALPHABETS), WEIGHTS, TILTS)


def tables(*, symbols: int) -> st.SearchStrategy[Table]:
    alphabets = [alphabet for alphabet in [((0,), (1,)), *_ALPHABETS] if len(alphabet) == symbols]
    return st.builds(Table, st.sampled_from(alphabets), _digits(17, 0, 9))


def urns(*, colours: int, draws: int) -> st.SearchStrategy[Urn]:
    return st.builds(Urn, _digits(colours, 1, 12), st.just(draws))
