"""Independent copies of a random variable. Their law is summed by type or convolved, and never unrolled."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from verify.analysis.derivatives import line
from verify.analysis.series import series
from verify.kernel.graph import Expr, as_expr, depends, free_variables, inf, variable
from verify.kernel.operators.arithmetic import maximum
from verify.kernel.operators.logic import where
from verify.kernel.operators.special import binomial
from verify.kernel.vectors import product, total
from verify.probability.random.continuous import Continuous, Shape
from verify.probability.random.folding import at, weighted
from verify.probability.random.laws import Gamma, Law, Normal
from verify.probability.random.sources import MOST_OUTCOMES, Outcome, Source, Table

# A function of one entry of the sample.
Term = Callable[[Expr], Expr]
# For a sample of a fixed size, a law with more types than this is refused.
MOST_TYPES = 100_000


class Sample(Source):
    """`size` copies. Its statistics and its entries are random variables."""

    def __init__(self, name: str, size: Expr, one: Expr) -> None:
        """They are copies of `one`."""
        self.name, self.size, self.one = name, size, one
        self.variables: set[Expr] = set()
        self.entries: dict[int, Expr] = {}

    def _own(self, name: str) -> Expr:
        self.variables.add(own := variable(name))
        return own

    def entry(self, index: int) -> Expr:
        return self.entries.setdefault(index, self._own(f"{self.name}[{index}]"))

    @abstractmethod
    def total(self, term: Term) -> Expr:
        """Σ term(Sᵢ)"""

    @abstractmethod
    def product(self, term: Term) -> Expr:
        """∏ term(Sᵢ)"""

    @abstractmethod
    def maximum(self, term: Term) -> Expr:
        """The greatest term(Sᵢ)."""

    def mean(self, term: Term = lambda entry: entry) -> Expr:
        return self.total(term) / self.size

    def minimum(self, term: Term) -> Expr:
        return -self.maximum(lambda entry: -term(entry))

    def _used_entries(self, body: Expr) -> list[Expr]:
        return [entry for entry in self.entries.values() if depends(body, entry)]


class Types(Sample):
    """From a finite law. A statistic is a function of how often each outcome comes."""

    def __init__(self, name: str, size: Expr, one: Expr, table: Table) -> None:
        super().__init__(name, size, one)
        outcomes = table.law_of([one])
        self._masses, self._values = [o.mass for o in outcomes], [o.values[0] for o in outcomes]
        self._counts = [self._own(f"count {index} of {name}") for index in range(len(outcomes))]
        self._may_vanish = table.may_vanish

    @property
    def longest(self) -> int:
        """The greatest size at which a search can afford to go through the types."""
        parts = len(self._counts) - 1
        return max(n for n in range(1, 300) if n == 1 or math.comb(n + parts, parts) <= 300)

    def total(self, term: Term) -> Expr:
        pairs = zip(self._counts, self._values, strict=True)
        return total(weighted(count, term(value), may_vanish=True) for count, value in pairs)

    def product(self, term: Term) -> Expr:
        pairs = zip(self._counts, self._values, strict=True)
        return product(as_expr(where(count == 0, 1, term(value) ** count)) for count, value in pairs)

    def maximum(self, term: Term) -> Expr:
        pairs = zip(self._counts, self._values, strict=True)
        return maximum(*(where(count == 0, -inf, term(value)) for count, value in pairs))

    def expectation(self, body: Expr) -> Expr:
        entries = self._used_entries(body)
        if len(self._counts) ** len(entries) > MOST_OUTCOMES:
            raise ValueError(
                f"{len(entries)} single entries of {self.name} have over {MOST_OUTCOMES} outcomes"
            )
        if set(self._counts).isdisjoint(free_variables(body)):
            outcomes = [
                Outcome(mass, (value,)) for mass, value in zip(self._masses, self._values, strict=True)
            ]
            copies = (Table([entry], outcomes, self._may_vanish) for entry in entries)
            return reduce(lambda inner, copy: copy.expectation(inner), copies, body)
        parts = len(self._counts) - 1
        if math.comb((self.size.integer or 0) + parts, parts) > MOST_TYPES:
            raise ValueError(
                f"a sample of {self.size} from {parts + 1} values has more than {MOST_TYPES} types"
            )
        return self._over_types(
            self._without_replacement(body, entries, self._counts, self.size), [], self.size, as_expr(1)
        )

    def _without_replacement(
        self, body: Expr, entries: Sequence[Expr], counts: Sequence[Expr], size: Expr
    ) -> Expr:
        """Given the type, the single entries are drawn from it."""
        if not entries:
            return body
        terms = []
        for index, (count, value) in enumerate(zip(counts, self._values, strict=True)):
            left = [*counts[:index], count - 1, *counts[index + 1 :]]
            rest = self._without_replacement(at(body, {entries[0]: value}), entries[1:], left, size - 1)
            terms.append(weighted(count / size, rest, may_vanish=True))
        return total(terms)

    def _over_types(self, body: Expr, counts: list[Expr], left: Expr, mass: Expr) -> Expr:
        own = self._masses[len(counts)]
        if len(counts) == len(self._counts) - 1:
            value = at(body, dict(zip(self._counts, [*counts, left], strict=True)))
            return weighted(mass * own**left, value, may_vanish=self._may_vanish)

        def term(count: Expr) -> Expr:
            share = binomial(left, count) * own**count
            return self._over_types(
                body, [*counts, count], left - count, share if not counts else mass * share
            )

        return series(term, 0, left + 1)


@dataclass(frozen=True, eq=False)
class _Extreme(Shape):
    """Of the greatest of `size` copies or, if `is_least`, of the least."""

    shape: Shape
    size: Expr
    is_least: bool

    def __post_init__(self) -> None:
        vars(self).update(lower=self.shape.lower, upper=self.shape.upper)

    def _beaten(self, z: Expr) -> Expr:
        return self.shape.above(z) if self.is_least else self.shape.below(z)

    def density(self, z: Expr) -> Expr:
        return self.size * self._beaten(z) ** (self.size - 1) * self.shape.density(z)

    def below(self, z: Expr) -> Expr:
        return 1 - self.above(z) if self.is_least else self._beaten(z) ** self.size

    def above(self, z: Expr) -> Expr:
        return self._beaten(z) ** self.size if self.is_least else 1 - self.below(z)


class Convolved(Sample):
    """From a law with infinitely many values. Only a statistic with a known law can be taken."""

    def __init__(
        self, name: str, size: Expr, one: Expr, copy: Callable[[Expr], Source], law: Law | None
    ) -> None:
        super().__init__(name, size, one)
        self._copy, self._law, self._generic = copy, law, variable(f"an entry of {name}")
        self._statistics: dict[Expr, Source] = {}
        self.is_discrete = copy(self._generic).is_discrete

    def _statistic(self, words: str, source: Callable[[Expr], Source]) -> Expr:
        own = self._own(f"{words} of {self.name}")
        self._statistics[own] = source(own)
        return own

    def _refusal(self) -> ValueError:
        return ValueError(
            f"{self.name} has infinitely many values, so it allows only one statistic with a known law: "
            "its sum or mean for a Normal, Exponential, Gamma, Poisson, Binomial or Geometric law, "
            "the sum of squares about a Normal's true mean, or the max or min for a continuous law"
        )

    def total(self, term: Term) -> Expr:
        body, law = term(self._generic), self._law
        if (form := line(body, self._generic)) and law and (summed := law.of_sum(self.size)):
            own = self._statistic("sum", summed.source)
            return own if body is self._generic else form[0] * own + form[1] * self.size
        if isinstance(law, Normal) and body.op == "**" and body.args[1].integer == 2:
            centred = self._generic if as_expr(law.mean).integer == 0 else self._generic - law.mean
            if body.args[0] is centred:
                return self._statistic(
                    "sum of squares", Gamma(self.size / 2, 1 / (2 * as_expr(law.deviation) ** 2)).source
                )
        raise self._refusal()

    def product(self, term: Term) -> Expr:
        raise self._refusal()

    def maximum(self, term: Term) -> Expr:
        form, one = line(term(self._generic), self._generic), self._copy(self._generic)
        if not (form and form[0].is_constant and isinstance(one, Continuous)):
            raise self._refusal()
        is_least = bool(form[0] < 0)
        shape = _Extreme(one.shape, self.size, is_least != (one.scale.op == "neg"))
        own = self._statistic(
            "min" if is_least else "max", lambda own: replace(one, variable=own, shape=shape)
        )
        return term(own)

    def expectation(self, body: Expr) -> Expr:
        statistics = [source for own, source in self._statistics.items() if depends(body, own)]
        copies = list(map(self._copy, self._used_entries(body)))
        if statistics and len(statistics) + len(copies) > 1:
            raise self._refusal()
        return reduce(lambda inner, source: source.expectation(inner), [*statistics, *copies], body)
