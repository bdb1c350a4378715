import math
from itertools import islice
from random import Random

import pytest

import verify as v
from verify.kernel.judge import HOLDS, TIE
from verify.kernel.statement import trace
from verify.search.points.screen import Screen
from verify.search.points.sweep import Sweep

UNARY = [
    v.log,
    v.exp,
    v.sqrt,
    v.log1p,
    v.sin,
    v.atan,
    v.tanh,
    v.floor,
    v.erf,
    abs,
    lambda a: a**2,
    lambda a: a**0,
]
BINARY = [
    *(v.Expr.__add__, v.Expr.__sub__, v.Expr.__mul__, v.Expr.__truediv__, v.Expr.__pow__),
    *(
        v.xlogy,
        v.minimum,
        v.maximum,
        lambda a, b: v.where(a < b, a, v.inf),
        lambda a, b: v.where(a == 0, 1, b),
    ),
]


def random_term(random, leaves, depth):
    if not depth:
        return random.choice(leaves)
    if random.random() < 0.5:
        return random.choice(UNARY)(random_term(random, leaves, depth - 1))
    return random.choice(BINARY)(*(random_term(random, leaves, random.randrange(depth)) for _ in range(2)))


@pytest.mark.parametrize("seed", range(4))
def test_the_screen_clears_only_what_the_judge_accepts(seed):
    random, cleared = Random(seed), 0

    def body(let):
        leaves = [let("x", v.reals(at_least=-3, at_most=3)), let("y", v.reals(at_least=0, at_most=9))]
        a, b, c = (random_term(random, [*leaves, v.rational(0), v.rational(1)], 3) for _ in range(3))
        return random.choice(
            [a <= b, a < b, a != b, v.exp(a) == v.exp(a), (a < b) | (b < c), ~(a <= b) & (c < v.inf)]
        )

    for _ in range(40):
        sweep = Sweep(trace(v.Claim("random", "", body, is_formula=True), {}), "0")
        points = list(islice(sweep.sampler, 40))
        for point, bits in zip(points, Screen(sweep.formula)(points), strict=True):
            if bits:
                cleared += 1
                assert sweep.judge(point) in ((HOLDS,) if bits == math.inf else (HOLDS, TIE)), sweep.formula
    assert cleared > 100


@pytest.mark.parametrize(
    ("term", "bits"),
    [
        (lambda x: v.exp(x), math.inf),
        (lambda x: 0 * v.exp(x), 0),
        (lambda x: v.sqrt(x / 9) * 3 - 1, 0),
        (lambda x: v.exp(x) - v.exp(x), 0),
        (lambda x: v.log(-x), 0),
    ],
)
def test_an_irrational_value_is_cleared_as_nonzero_only_if_it_certainly_is(term, bits):
    nonzero = v.claim("nonzero")(lambda let: term(let("x", v.reals())) != 0)
    assert Screen(trace(nonzero, {}))([[v.enclose(1)]]) == [bits]
