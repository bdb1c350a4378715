"""What follows when the sum is sufficient for prediction, and how the averages then behave."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from dataclasses import replace
from fractions import Fraction
from operator import itemgetter

from verify import Kinds, check, sizes

from ..sources import mdl
from .system_cases import (
    LATTICE_MIXTURES,
    LatticeMixture,
    Point,
    Table,
    Urn,
    Word,
    expected,
    law_of,
    laws_given,
    sum_of,
    tables,
    urns,
)

_PROOF = "proof that a prediction system has a prior"
_URNS = {
    "two-colours": urns(colours=2, draws=1),
    "three-colours": urns(colours=3, draws=1),
    "two-draws": urns(colours=2, draws=2),
}
_EXCHANGEABLE = Kinds({**_URNS, "lattice-mixture": LATTICE_MIXTURES})
_SIZES_OF_ALPHABETS = Kinds({f"{size}-symbols": tables(symbols=size) for size in (2, 3, 4)})


@check(
    "next-symbol-generates",
    names="Predictions of the next symbol generate a consistent system",
    source=mdl(
        "definition of an exponential prediction system",
        "An exponential prediction system as described above",
    ),
    table=_SIZES_OF_ALPHABETS,
    m=sizes(1, 2),
    costly=True,
    variants={
        "the second block starts afresh": {"remembered": lambda past: ()},
        "the last symbol is sufficient": {"statistic": itemgetter(-1)},
    },
)
def next_symbol_generates(
    table: Table,
    m: int,
    *,
    statistic: Callable[[Word], Hashable] = sum_of,
    remembered: Callable[[Word], Word] = tuple,
) -> bool:
    """Let the law of the next symbol depend only on the length and the sum of the past. The products of these
    laws are a consistent system of predictions for sequences. The sum is sufficient for whole blocks too, and
    marginalising gives the laws of the next symbol back.
    """
    system = table.system
    law = system.law(m + 2)
    blocks = laws_given(law, lambda xs: xs[m:], given=lambda xs: xs[:m])
    blocks_by_sum = laws_given(law, lambda xs: xs[m:], given=lambda xs: statistic(xs[:m]))
    next_symbols = laws_given(law, lambda xs: xs[m], given=lambda xs: xs[:m])
    is_consistent = law_of(law, lambda xs: xs[:m]) == system.law(m) and all(
        mass == system.probability(block, remembered(past))
        for past in blocks
        for block, mass in blocks[past].items()
    )
    is_sufficient = all(blocks[past] == blocks_by_sum[statistic(past)] for past in blocks)
    gives_the_rule_back = all(
        [next_symbols[past].get(a, 0) for a in table.alphabet] == table.rule(m, sum_of(past))
        for past in blocks
    )
    return is_consistent and is_sufficient and gives_the_rule_back


@check(
    "sum-markov",
    names="The averages form a Markov chain",
    source=mdl(_PROOF, "Then the distribution of"),
    uses=["next-symbol-generates"],
    table=_SIZES_OF_ALPHABETS,
    n=sizes(2, 3),
    costly=True,
    variants={"given S_(n-1)": {"lag": 1}},
)
def sum_markov(table: Table, n: int, *, lag: int = 0) -> bool:
    """Let S_n be the average of the first n observations. In a prediction system for which it is sufficient,
    those observations and S_{n+1} are independent given S_n.
    """
    law = table.system.law(n + 1)
    given_past = laws_given(law, sum_of, given=lambda xs: xs[:n])
    given_sum = laws_given(law, sum_of, given=lambda xs: sum_of(xs[: n - lag]))
    return all(given_past[past] == given_sum[sum_of(past[: n - lag])] for past in given_past)


def _average(xs: Word) -> tuple[Fraction, ...]:
    return tuple(Fraction(entry, len(xs)) for entry in sum_of(xs))


@check(
    "average-reverse-martingale",
    names=["The averages form a reverse martingale", "backward martingale"],
    source=mdl(_PROOF, "denote a distribution in the maximal family"),
    uses=["sum-markov"],
    model=_EXCHANGEABLE,
    n=sizes(1, 3),
    costly=True,
    variants={
        "without exchangeability": {"rivals": 1},
        "a forward martingale": {"forward": True},
    },
)
def average_reverse_martingale(
    model: Urn | LatticeMixture, n: int, *, rivals: int = 0, forward: bool = False
) -> bool:
    """In an exchangeable prediction system with finite means, the average S_n of the first n observations
    satisfies E[S_n | S_{n+1}] = S_{n+1}.
    """
    system = (replace(model, rivals=rivals) if isinstance(model, Urn) else model).system
    unknown, known = (n + 1, n) if forward else (n, n + 1)
    laws = laws_given(system.law(n + 1), lambda xs: _average(xs[:unknown]), lambda xs: _average(xs[:known]))
    return all(expected(laws[S], itemgetter(axis)) == S[axis] for S in laws for axis in range(len(S)))


@check(
    "average-limit",
    names=[
        "The averages converge almost surely",
        "law of large numbers for exchangeable sequences",
        "reverse martingale convergence",
    ],
    source=mdl(_PROOF, "We know that a reversed martingale converges"),
    uses=["average-reverse-martingale"],
    model=_EXCHANGEABLE,
    n=sizes(1, 3),
    costly=True,
    asymptotic="in the first coordinate, for n < l ≤ 8 and v = E(X₁ − X₂)²/2: E S_l = E X₁, "
    "E(S_n − S_l)² = v·(1/n − 1/l), and E max (S_k − S_l)² over n ≤ k ≤ l is at most 4 times that",
    variants={"rate 1/n^2": {"power": 2}, "no factor for the maximum": {"doob": 1}},
)
def average_limit(model: Urn | LatticeMixture, n: int, *, power: int = 1, doob: int = 4) -> bool:
    """In an exchangeable prediction system with finite means, the average S_n of the observations X₁, …, X_n
    converges almost surely to a limit of mean E[X₁].

    The test is of the first coordinate, at sizes n < l and with v = E[(X₁ − X₂)²]/2. It requires that
    E[S_l] = E[X₁], that E[(S_n − S_l)²] = v·(1/n − 1/l), and that the greatest (S_k − S_l)² over n ≤ k ≤ l
    has at most 4 times that expectation.
    """
    last = {2: 8, 3: 5, 4: 4}[len(model.alphabet)]
    law = law_of(model.system.law(last), lambda xs: tuple(x[0] for x in xs))

    def S(k: int, x: Point) -> Fraction:
        return Fraction(sum(x[:k]), k)

    v = expected(law, lambda x: (x[0] - x[1]) ** 2) / 2
    rate = v * (Fraction(1, n**power) - Fraction(1, last**power))
    return (
        expected(law, lambda x: S(last, x)) == expected(law, lambda x: x[0])
        and expected(law, lambda x: (S(n, x) - S(last, x)) ** 2) == rate
        and expected(law, lambda x: max(abs(S(k, x) - S(last, x)) for k in range(n, last)) ** 2)
        <= doob * rate
    )


def _starts_given_sum(urn: Urn, n: int, last: int) -> dict[Point, dict[Word, Fraction]]:
    """The law of Xⁿ at each sum of `last` symbols, with its zeros. The longer sequences are never listed."""
    system = urn.system
    starts = system.law(n)
    typical = {sum_of(xs): xs for xs in starts}
    onward = {total: system.sum_law(last - n, xs) for total, xs in typical.items()}
    return {
        counts: {xs: p * onward[sum_of(xs)].get(counts, 0) / mass for xs, p in starts.items()}
        for counts, mass in system.sum_law(last).items()
    }


def _iid(urn: Urn, counts: Point, xs: Word) -> Fraction:
    """The probability of xⁿ if all draws are independent, with the colours in proportion to `counts`."""
    orders, drawn = math.prod(map(urn.orders, xs)), sum_of(xs)
    return Fraction(orders * math.prod(map(pow, counts, drawn)), sum(counts) ** sum(drawn))


@check(
    "independent-given-limit",
    names=[
        "Given the limit of the averages, the observations are independent",
        "finite de Finetti theorem",
        "Diaconis–Freedman bound",
    ],
    source=mdl(_PROOF, "Next we shall prove that"),
    uses=["average-limit"],
    urn=Kinds(_URNS),
    n=sizes(2, 3),
    scale=sizes(1, 7),
    costly=True,
    asymptotic="for Pólya urns with N draws a symbol, the total variation is at most n·(nN − 1)/(2l) at "
    "every value of S_l, for l up to 17",
    variants={
        "half the bound": {"share": Fraction(1, 2)},
        "rate 1/l^2": {"power": 2},
    },
)
def independent_given_limit(
    urn: Urn, n: int, scale: int, *, share: Fraction = Fraction(1), power: int = 1
) -> bool:
    """Under a mixture, condition the first n observations on the average S_l of the first l. As l grows,
    their law tends to that of n independent observations from the member of mean S_l.

    It is tested on Pólya urns from which each observation takes N balls. At every value of S_l, the total
    variation between the two laws must be at most n·(n·N − 1)/(2l).
    """
    N, last = urn.draws, n + scale * (2 if len(urn.alphabet) == 2 else 1)
    bound = share * Fraction(n * N * (n * N - 1), 2 * (last * N) ** power)
    return all(
        sum(abs(p - _iid(urn, counts, xs)) for xs, p in law.items()) / Fraction(2) <= bound
        for counts, law in _starts_given_sum(urn, n, last).items()
    )
