"""The inequality of two means, by which two positive terms make up for a negative one between them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly

from verify.analysis.algebra.ratios import Budget
from verify.kernel.graph import Expr, as_expr
from verify.prove.searches.algebra.polynomials import Powers, power, terms_of, times
from verify.prove.searches.algebra.squares import simplest

_MOST_NEGATIVES = 60


class Binomial(NamedTuple):
    """weight·(ratio·x^first − 2·x^middle + x^second/ratio), which is a monomial times a square."""

    weight: fmpq
    ratio: fmpq
    first: Powers
    second: Powers

    def term(self, atoms: Sequence[Expr]) -> Expr:
        """It is evidently not negative if no atom is."""
        shared = list(map(min, self.first, self.second))
        u, v = (
            times(
                as_expr(scale),
                *(power(x, (n - s) // 2) for x, n, s in zip(atoms, powers, shared, strict=True)),
            )
            for scale, powers in ((self.ratio.p, self.first), (self.ratio.q, self.second))
        )
        scale = as_expr(self.weight / (self.ratio.p * self.ratio.q))
        return times(scale, *map(power, atoms, shared), (u - v) ** 2)


def binomial_squares(target: fmpq_mpoly, budget: Budget) -> tuple[list[Binomial], fmpq_mpoly] | None:
    """Squares that leave the target without a negative coefficient, and what they leave. It is greedy."""
    budget.spend(4 * len(target))
    left = terms_of(target)
    positive = {powers for powers, coefficient in left.items() if coefficient > 0}
    if len(left) - len(positive) > _MOST_NEGATIVES:
        return None
    pairs = {}
    for middle in (powers for powers in left if powers not in positive):
        budget.spend(len(positive))
        mirrored = (
            (m, tuple([2 * a - b for a, b in zip(middle, m, strict=True)])) for m in positive if m < middle
        )
        pairs[middle] = sorted(pair for pair in mirrored if pair[1] in positive)
        if not pairs[middle]:
            return None
    squares = []
    for middle in sorted(pairs, key=lambda middle: len(pairs[middle])):
        budget.spend(5 * len(pairs[middle]))
        for first, second in sorted(pairs[middle], key=lambda pair: -left[pair[0]] * left[pair[1]]):
            p, q = left[first], left[second]
            if left[middle] and p and q and 1 < 10**12 * p / q < 10**24:
                budget.spend(100)
                ratio = simplest(root := float(p / q) ** 0.5, root / 20)
                if (exact := -2 * p / left[middle]) ** 2 == p / q:
                    ratio = exact
                squares.append(
                    Binomial(weight := min(-left[middle] / 2, p / ratio, q * ratio), ratio, first, second)
                )
                left[first], left[second] = p - weight * ratio, q - weight / ratio
                left[middle] += 2 * weight
        if left[middle]:
            return None
    return squares, target.context().from_dict({m: c for m, c in left.items() if c})
