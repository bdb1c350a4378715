"""On random formulas, what each analysis claims of a whole set is true at points of it."""

import operator
import random
from contextlib import suppress
from itertools import product

import pytest
from flint import arb, fmpq

import verify as v
from verify.analysis.expansions.germs import Germ
from verify.analysis.expansions.monomials import Expansion, Tail, raised
from verify.analysis.integration.integrand import Integrand
from verify.analysis.integration.singularities import Approach, Place
from verify.kernel.binders import bind
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import rational
from verify.kernel.numbers.reals import INF, NEG_INF, precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.record import OPERATORS

UNARY = [
    *(record.function for record in OPERATORS.values() if record.arity == 1),
    *(lambda x: v.hyp0f1(rational("3/2"), x), lambda x: v.exp(-x), lambda x: x**v.pi),
    *(lambda x, p=p: x ** rational(p) for p in ("2", "3", "-2", "5/2", "-1/3", "21")),
]
BINARY = [operator.add, operator.sub, operator.mul, operator.truediv] * 3 + [operator.pow, v.minimum, v.xlogy]


def formula(draw, x, depth):
    if depth == 0:
        return x if draw.random() < 0.65 else rational(fmpq(draw.randint(-3, 9), draw.randint(1, 4)))
    if draw.random() < 0.45:
        return draw.choice(UNARY)(formula(draw, x, depth - 1))
    return draw.choice(BINARY)(formula(draw, x, depth - 1), formula(draw, x, draw.randrange(depth)))


def integrands(seed):
    draw = random.Random(seed)
    for _ in range(150):
        function, parameters = bind(lambda x: formula(draw, x, draw.randint(1, 4)))
        with suppress(Undecided, Undefined):
            values = [compile_graph(parameter, (), real_arithmetic)() for parameter in parameters]
            yield draw, Integrand(function, values)


@pytest.fixture(autouse=True)
def _precision():
    with precision(256):
        yield


def value_at(expansion, t):
    log = arb(t).log()
    terms = (c * arb(t) ** m[0] * log ** m[1] * log.log() ** m[2] for m, c in expansion.terms)
    return sum(terms, arb(0))


def agrees(integrand, x, claimed):
    """Whether the true value could be compared with `claimed`. An undefined one fails the test."""
    with suppress(Undecided):
        assert claimed.overlaps(arb(integrand(x))), (x, claimed)
        return claimed.is_finite()
    return False


@pytest.mark.parametrize("seed", range(4))
def test_germs_hold_the_function(seed):
    compared = 0
    for draw, integrand in integrands(seed):
        end, side = draw.choice([(INF, -1), (NEG_INF, 1), (fmpq(0), 1), (fmpq(1), -1), (fmpq(1, 2), 1)])
        approach = Approach(Place(end), side, draw.choice([4, 7]))
        try:
            germ = approach.values(integrand, approach.tail(draw.choice([2, 4, 7])))
        except (Undecided, Undefined):
            continue
        for level in (0, 1, 5):
            t = 2 ** (approach.level + level) * fmpq(1001, 1000)
            exponent = germ.offset + (value_at(germ.exponent, t) if germ.exponent else arb(0))
            x = -side * t if end in (INF, NEG_INF) else end + side / t
            compared += agrees(integrand, x, value_at(germ.factor, t) * exponent.exp())
    assert compared > 100


@pytest.mark.parametrize("seed", range(4))
def test_discs_hold_the_function(seed):
    compared = 0
    for draw, integrand in integrands(seed):
        centre, radius = fmpq(draw.randint(-30, 90), 17), fmpq(1, draw.choice([1, 3, 10, 100]))
        try:
            disc = integrand.on_disc(centre, radius)
        except (Undecided, Undefined):
            continue
        for w in (-1, fmpq(1, 3), 1):
            compared += agrees(integrand, centre + w * radius, arb(0, disc.bound()))
            claimed = disc.scale
            for base, power in disc.factors:
                claimed *= (base.centre + base.slope * w + arb(0, base.error.upper())) ** power
            if exponent := disc.exponent:
                claimed *= (exponent.centre + exponent.slope * w + arb(0, exponent.error.upper())).exp()
            agrees(integrand, centre + w * radius, claimed)
    assert compared > 100


@pytest.mark.parametrize("seed", range(4))
def test_what_is_plainly_continuous_is_defined(seed):
    compared = 0
    for draw, integrand in integrands(seed):
        lower = fmpq(draw.choice([-2, 0, 0, 1]))
        if integrand.is_plainly_continuous(lower, lower + 3):
            for step in (fmpq(1, 1000), fmpq(1, 2), 1, 2, fmpq(2999, 1000)):
                with suppress(Undecided):
                    compared += arb(integrand(lower + step)).is_finite()
    assert compared > 100


@pytest.mark.parametrize("seed", range(4))
def test_a_column_holds_the_value_at_each_point(seed):
    compared = 0
    for draw, integrand in integrands(seed):
        points = [arb(fmpq(draw.randint(-30, 90), 17)) + fmpq(k, 5) for k in range(3)]
        try:
            values = integrand.at_all(points)
        except (Undecided, Undefined):
            continue
        compared += sum(agrees(integrand, x, value) for x, value in zip(points, values, strict=True))
    assert compared > 100


def test_a_column_takes_no_branch_that_only_some_points_take():
    function, _ = bind(lambda x: v.where(x < 1, x, -x))
    with pytest.raises(Undecided):
        Integrand(function, []).at_all([arb(0), arb(2)])


@pytest.mark.parametrize("seed", range(4))
def test_a_composition_holds_the_function_however_the_remainder_varies(seed):
    draw = random.Random(seed)
    for _ in range(150):
        tail = Tail(arb(16).log(), draw.choice([2, 4, 9, 21]))
        unit, degrees = draw.choice([1, 2, fmpq(1, 2)]), sorted(draw.sample(range(1, 7), draw.randint(1, 4)))
        numbers = [fmpq(draw.choice([-2, -1, 1, 2]), 3) * draw.choice([1, 1, arb(2).log()]) for _ in degrees]
        monomials, loose = [raised((-k, 0, 0), fmpq(unit)) for k in degrees], draw.random() < 0.5
        terms = list(zip(monomials, numbers, strict=True))
        widened = [*terms[:-1], (monomials[-1], numbers[-1] + arb(0, 0.5))] if loose else terms
        z = Germ(Expansion(tail, widened, loose))
        name, germ = draw.choice([("exp", z.exp()), ("cos", z.special("cos")), ("log1p", (z + 1).log())])
        # All but the last coefficient are constants, so no variation may have gone into them.
        assert all(arb(c).rad() < 1e-60 for _, c in germ.factor.terms[:-1])
        for t, shift in product((16, 50, 4000), (-0.5, 0.5) if loose else (0,)):
            varied = Expansion(tail, [*terms[:-1], (monomials[-1], arb(numbers[-1]) + shift)])
            assert value_at(germ.factor, t).overlaps(getattr(value_at(varied, t), name)())


def test_a_composition_is_exact_up_to_the_first_ball():
    terms = [((-1, 0, 0), fmpq(1, 3)), ((-3, 0, 0), arb.pi())]
    result = Germ(Expansion(Tail(arb(16).log(), 6), terms)).exp().factor.terms
    assert [c for _, c in result if type(c) is fmpq] == [1, fmpq(1, 3), fmpq(1, 18)]
