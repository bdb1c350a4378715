"""What follows when the sum is sufficient for prediction, and how the averages then behave."""

from __future__ import annotations

import math
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from functools import partial

from verify import Kinds, check, sizes

from ..sources import mdl
from .system_cases import (
    LATTICE_MIXTURES,
    LatticeMixture,
    Point,
    Table,
    Urn,
    Word,
    law_of,
    sum_of,
    tables,
    urns,
)

_PROOF = mdl("proof that a prediction system has a prior")
_URNS = {
    "two-colours": urns(colours=2, draws=1),
    "three-colours": urns(colours=3, draws=1),
    "two-draws": urns(colours=2, draws=2),
}
_EXCHANGEABLE = Kinds({**_URNS, "lattice-mixture": LATTICE_MIXTURES})
_SIZES_OF_ALPHABETS = Kinds({f"{size}-symbols": tables(symbols=size) for size in (2, 3, 4)})


def _generates(table: Table, m: int, forgetful: bool = False, by_last: bool = False) -> bool:
    system = table.system
    law, pasts = system.law(m + 2), system.law(m)
    futures: defaultdict[Word, dict[Word, Fraction]] = defaultdict(dict)
    for word, mass in law.items():
        futures[word[:m]][word[m:]] = mass / pasts[word[:m]]
    typical = {past[-1] if by_last else sum_of(past): future for past, future in futures.items()}
    return law_of(law, lambda word: word[:m]) == pasts and all(
        all(mass == system.probability(word, () if forgetful else past) for word, mass in future.items())
        and future == typical[past[-1] if by_last else sum_of(past)]
        and [law_of(future, lambda word: word[0]).get(a, 0) for a in table.alphabet]
        == table.rule(m, sum_of(past))
        for past, future in futures.items()
    )


@check(
    "next-symbol-generates",
    source=mdl("definition of an exponential prediction system"),
    table=_SIZES_OF_ALPHABETS,
    m=sizes(1, 2),
    costly=True,
    variants={
        "the second block starts afresh": partial(_generates, forgetful=True),
        "the last symbol is sufficient": partial(_generates, by_last=True),
    },
)
def next_symbol_generates(table: Table, m: int) -> bool:
    """Products of next-symbol laws that depend only on the length and sum of the past are consistent.

    The sum is sufficient for whole blocks, and marginalising gives the next-symbol laws back.
    """
    return _generates(table, m)


def _markov(table: Table, n: int, lag: int = 0) -> bool:
    law = table.system.law(n + 1)
    joint = law_of(law, lambda word: (word[:n], sum_of(word)))
    past_law = law_of(law, lambda word: word[:n])
    steps = law_of(law, lambda word: (sum_of(word[: n - lag]), sum_of(word)))
    now_law = law_of(steps, lambda step: step[0])
    return all(
        mass / past_law[past] == steps[sum_of(past[: n - lag]), later] / now_law[sum_of(past[: n - lag])]
        for (past, later), mass in joint.items()
    )


@check(
    "sum-markov",
    source=_PROOF,
    uses=["next-symbol-generates"],
    table=_SIZES_OF_ALPHABETS,
    n=sizes(2, 3),
    costly=True,
    variants={"given S_(n-1)": partial(_markov, lag=1)},
)
def sum_markov(table: Table, n: int) -> bool:
    """In any prediction system, Xⁿ and S_(n+1) are independent given S_n, the average of n terms."""
    return _markov(table, n)


def _martingale(model: Urn | LatticeMixture, n: int, rivals: int = 0, forward: bool = False) -> bool:
    system = (replace(model, rivals=rivals) if isinstance(model, Urn) else model).system
    known, other = (n, n + 1) if forward else (n + 1, n)
    drift: defaultdict[tuple[Point, int], Fraction] = defaultdict(Fraction)
    pairs = law_of(system.law(n + 1), lambda word: (sum_of(word[:known]), sum_of(word[:other])))
    for (seen, unseen), mass in pairs.items():
        for axis, entry in enumerate(seen):
            drift[seen, axis] += mass * (Fraction(unseen[axis], other) - Fraction(entry, known))
    return not any(drift.values())


@check(
    "average-reverse-martingale",
    source=_PROOF,
    uses=["sum-markov"],
    model=_EXCHANGEABLE,
    n=sizes(1, 3),
    costly=True,
    variants={
        "without exchangeability": partial(_martingale, rivals=1),
        "a forward martingale": partial(_martingale, forward=True),
    },
)
def average_reverse_martingale(model: Urn | LatticeMixture, n: int) -> bool:
    """In an exchangeable system with finite means, the averages satisfy E[S_n | S_(n+1)] = S_(n+1)."""
    return _martingale(model, n)


def _limit(model: Urn | LatticeMixture, n: int, power: int = 1, doob: int = 4) -> bool:
    system = model.system
    last = {2: 8, 3: 5, 4: 4}[len(system.alphabet)]
    paths = law_of(system.law(last), lambda word: tuple(symbol[0] for symbol in word))
    spread = sum(mass * (x[0] - x[1]) ** 2 for x, mass in paths.items()) / Fraction(2)
    rate = spread * (Fraction(1, n**power) - Fraction(1, last**power))
    bias = square = greatest = Fraction()
    for x, mass in paths.items():
        gaps = [Fraction(sum(x[:k]), k) - Fraction(sum(x), last) for k in range(n, last)]
        bias += mass * (Fraction(sum(x), last) - x[0])
        square += mass * gaps[0] ** 2
        greatest += mass * max(map(abs, gaps)) ** 2
    return bias == 0 and square == rate and greatest <= doob * rate


@check(
    "average-limit",
    source=_PROOF,
    uses=["average-reverse-martingale"],
    model=_EXCHANGEABLE,
    n=sizes(1, 3),
    costly=True,
    asymptotic="in the first coordinate, for n < l ≤ 8 and v = E(X₁ − X₂)²/2: E S_l = E X₁, "
    "E(S_n − S_l)² = v·(1/n − 1/l), and E max (S_k − S_l)² over n ≤ k ≤ l is at most 4 times that",
    variants={"rate 1/n^2": partial(_limit, power=2), "no factor for the maximum": partial(_limit, doob=1)},
)
def average_limit(model: Urn | LatticeMixture, n: int) -> bool:
    """In an exchangeable system with finite means, S_n converges almost surely to a limit of mean E X₁."""
    return _limit(model, n)


def _independent(urn: Urn, n: int, scale: int, share: Fraction = Fraction(1), power: int = 1) -> bool:
    system, last = urn.system, n + scale * (2 if len(urn.alphabet) == 2 else 1)
    starts = system.law(n)
    typical = {sum_of(word): word for word in starts}
    onward = {total: system.sum_law(last - n, word) for total, word in typical.items()}
    drawn, population = n * urn.draws, last * urn.draws
    bound = share * Fraction(drawn * (drawn - 1), 2 * population**power)

    def independent(word: Word, counts: Point) -> Fraction:
        orders = math.prod(map(urn.orders, word))
        return Fraction(orders * math.prod(map(pow, counts, sum_of(word))), population**drawn)

    return all(
        sum(
            abs(p * onward[sum_of(w)].get(counts, 0) / mass - independent(w, counts))
            for w, p in starts.items()
        )
        <= 2 * bound
        for counts, mass in system.sum_law(last).items()
    )


@check(
    "independent-given-limit",
    source=_PROOF,
    uses=["average-limit"],
    urn=Kinds(_URNS),
    n=sizes(2, 3),
    scale=sizes(1, 7),
    costly=True,
    asymptotic="for Pólya urns with N draws a symbol, the total variation is at most n·(nN − 1)/(2l) at "
    "every value of S_l, for l up to 17",
    variants={
        "half the bound": partial(_independent, share=Fraction(1, 2)),
        "rate 1/l^2": partial(_independent, power=2),
    },
)
def independent_given_limit(urn: Urn, n: int, scale: int) -> bool:
    """Given S_l, a mixture's law of Xⁿ tends to the i.i.d. law of the member of mean S_l as l grows."""
    return _independent(urn, n, scale)
