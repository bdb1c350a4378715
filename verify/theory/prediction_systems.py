"""Prediction systems on a finite alphabet of numbers or vectors, in exact arithmetic."""

from __future__ import annotations

import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

from verify.kernel.graph import Expr
from verify.probability import field_checks as fields

# A rational, or a tuple of them. Sums of symbols have the same shape.
Symbol: TypeAlias = Any
Word: TypeAlias = tuple[Symbol, ...]

MAX_SYMBOLS, MAX_DIMENSION, MAX_LENGTH, MAX_TERMS = 256, 32, 1000, 100_000


class PredictionSystem:
    """A law for the next symbol that depends only on the number m of past symbols and on their sum.

    `rule(m, sum)` gives the probabilities of the symbols of `alphabet`, in its order.

    >>> urn = PredictionSystem([0, 1], lambda m, ones: [Fraction(k + 1, m + 2) for k in (m - ones, ones)])
    >>> urn.probability([0, 0, 1]), urn.is_exchangeable(5)
    (Fraction(1, 12), True)
    """

    def __init__(self, alphabet: Sequence[Symbol], rule: Callable[[int, Symbol], Sequence[Any]]) -> None:
        self.alphabet = _alphabet(alphabet)
        if not callable(rule):
            raise TypeError("rule must be a function of m and the sum; from_table takes a mapping")
        self._rule = rule
        self._rows: dict[tuple[int, Symbol], dict[Symbol, Fraction]] = {}

    @classmethod
    def from_table(
        cls, alphabet: Sequence[Symbol], table: Mapping[tuple[int, Symbol], Sequence[Any]]
    ) -> PredictionSystem:
        """The system whose next-symbol probabilities are `table[m, sum]`."""

        def rule(m: int, total: Symbol) -> Sequence[Any]:
            if (m, total) not in table:
                raise ValueError(f"table has no row for {m} symbols of sum {total}")
            return table[m, total]

        return cls(alphabet, rule)

    @classmethod
    def from_law(
        cls, alphabet: Sequence[Symbol], probability: Callable[[Word], Any], length: int
    ) -> PredictionSystem:
        """The system that gives each sequence of at most `length` symbols its `probability`.

        It is refused if these probabilities are not consistent, or if the sum is not sufficient for them.
        """
        symbols = _alphabet(alphabet)
        table: dict[tuple[int, Symbol], list[Fraction]] = {}
        level: dict[Word, Fraction] = {(): Fraction(1)}
        for m in range(_enumerable(symbols, length)):
            longer: dict[Word, Fraction] = {}
            for past, mass in level.items():
                masses = {
                    (*past, a): fields.fraction("probability", probability((*past, a))) for a in symbols
                }
                row = [part / mass for part in masses.values()]
                if sum(row) != 1 or min(row) < 0:
                    raise ValueError(f"probability is not consistent: it gives no law after {past}")
                if table.setdefault((m, _sum(symbols, past)), row) != row:
                    raise ValueError(f"the sum is not sufficient for probability, as {past} shows")
                longer |= {word: part for word, part in masses.items() if part}
            level = longer
        return cls.from_table(symbols, table)

    def probability(self, sequence: Iterable[Symbol], given: Iterable[Symbol] = ()) -> Fraction:
        """P(sequence | given), as a product of next-symbol probabilities."""
        start, total = self._state(given)
        result = Fraction(1)
        for m, symbol in enumerate(self._word("sequence", sequence), start):
            result *= self._row(m, total).get(symbol, 0)
            if not result:
                break
            total = _add(total, symbol)
        return result

    def law(self, length: int, given: Iterable[Symbol] = ()) -> dict[Word, Fraction]:
        """The law of the next `length` symbols. Sequences of probability 0 are left out."""
        start, total = self._state(given)
        level: list[tuple[Word, Symbol, Fraction]] = [((), total, Fraction(1))]
        for m in range(start, start + _enumerable(self.alphabet, length)):
            level = [
                ((*word, symbol), _add(total, symbol), mass * share)
                for word, total, mass in level
                for symbol, share in self._row(m, total).items()
            ]
        return {word: mass for word, _, mass in level}

    def sum_law(self, length: int, given: Iterable[Symbol] = ()) -> dict[Symbol, Fraction]:
        """The law of the sum of `given` and the next `length` symbols, without listing the sequences."""
        start, total = self._state(given)
        level, terms = {total: Fraction(1)}, 0
        for m in range(start, start + fields.integer("length", length, 0, MAX_LENGTH)):
            terms += len(level) * len(self.alphabet)
            if terms > MAX_TERMS:
                raise ValueError(f"length {length} needs more than the limit of {MAX_TERMS} terms")
            longer: defaultdict[Symbol, Fraction] = defaultdict(Fraction)
            for total, mass in level.items():
                for symbol, share in self._row(m, total).items():
                    longer[_add(total, symbol)] += mass * share
            level = dict(longer)
        return level

    def is_exchangeable(self, length: int, given: Iterable[Symbol] = ()) -> bool:
        """Whether the order of the next `length` symbols has no effect on their probability."""
        law = self.law(length, given)
        # A rotation and one swap generate all permutations.
        return all(
            law.get(word[1:] + word[:1]) == mass == law.get(word[1::-1] + word[2:])
            for word, mass in law.items()
        )

    def _word(self, name: str, symbols: Iterable[Symbol]) -> Word:
        if isinstance(symbols, str | Expr) or not isinstance(symbols, Iterable):
            raise TypeError(f"{name} must be a list of symbols, got {symbols!r}")
        word = tuple(_symbol(name, symbol) for symbol in symbols)
        for symbol in word:
            if symbol not in self.alphabet:
                raise ValueError(f"{name} holds {symbol}, which is not in the alphabet")
        return word

    def _state(self, given: Iterable[Symbol]) -> tuple[int, Symbol]:
        past = self._word("given", given)
        return len(past), _sum(self.alphabet, past)

    def _row(self, m: int, total: Symbol) -> dict[Symbol, Fraction]:
        if (m, total) not in self._rows:
            name, size = f"the row for {m} symbols of sum {total}", len(self.alphabet)
            row = [_number(name, share) for share in fields.sequence(name, self._rule(m, total), size, size)]
            if sum(row) != 1 or min(row) < 0:
                raise ValueError(f"{name} must hold probabilities of sum 1, got {', '.join(map(str, row))}")
            self._rows[m, total] = {a: share for a, share in zip(self.alphabet, row, strict=True) if share}
        return self._rows[m, total]


def _number(name: str, value: Any) -> Any:
    return value if type(value) in (int, Fraction) else fields.fraction(name, value)


def _symbol(name: str, value: Any) -> Symbol:
    if isinstance(value, list | tuple):
        return tuple(_number(name, entry) for entry in fields.sequence(name, value, 1, MAX_DIMENSION))
    return _number(name, value)


def _alphabet(alphabet: Sequence[Symbol]) -> Word:
    symbols = tuple(_symbol("alphabet", a) for a in fields.sequence("alphabet", alphabet, 1, MAX_SYMBOLS))
    if len({len(a) if isinstance(a, tuple) else None for a in symbols}) > 1:
        raise ValueError("alphabet must hold only numbers, or only vectors of one size")
    if len(set(symbols)) < len(symbols):
        raise ValueError("alphabet must hold distinct symbols")
    return symbols


def _enumerable(alphabet: Word, length: int) -> int:
    length = fields.integer("length", length, 0, MAX_LENGTH)
    if len(alphabet) ** length > MAX_TERMS:
        raise ValueError(f"length {length} gives more than the limit of {MAX_TERMS} sequences")
    return length


def _add(a: Symbol, b: Symbol) -> Symbol:
    return tuple(map(operator.add, a, b)) if isinstance(a, tuple) else a + b


def _sum(alphabet: Word, word: Word) -> Symbol:
    return reduce(_add, word, (0,) * len(alphabet[0]) if isinstance(alphabet[0], tuple) else 0)
