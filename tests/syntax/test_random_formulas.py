"""mpmath, driven by Python's own reading of the text, confirms each refutation."""

import operator
from fractions import Fraction
from random import Random

import mpmath
import pytest

from verify import Settings, examine
from verify.run.typed_claims import claim_of

FUNCTIONS = {name: getattr(mpmath, name) for name in ("log", "sqrt", "atan", "tanh", "erf", "log1p", "sin")}
RELATIONS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, "==": operator.eq}


def random_formula(random, depth):
    if depth == 0:
        return random.choice(["x", "y", "x", "y", "(2)", "(0.1)", "(3)"])
    inner = random_formula(random, depth - 1)
    if random.random() < 0.4:
        return f"{random.choice(list(FUNCTIONS))}(abs({inner}))"
    return f"({inner} {random.choice('+-*/')} {random_formula(random, random.randrange(depth))})"


def by_mpmath(formula, point):
    for number in ("2", "0.1", "3"):
        formula = formula.replace(f"({number})", f"(mpf('{number}'))")
    return eval(formula, {"mpf": mpmath.mpf, **FUNCTIONS}, point)


@pytest.mark.slow
def test_mpmath_confirms_every_refutation():
    random, confirmed = Random(0), 0
    for _ in range(80):
        left, right = f"x*{random_formula(random, 3)}", f"y*{random_formula(random, 2)}"
        symbol = random.choice(list(RELATIONS))
        claim = claim_of({"relation": f"{left} {symbol} {right}", "where": ["0 < x < 50", "x/2 < y <= 100"]})
        result = examine(claim, Settings(cases=30))
        if result.verdict == "refuted":
            x, y = (Fraction(result.witness[name]) for name in "xy")
            assert 0 < x < 50
            assert x / 2 < y <= 100
            with mpmath.workprec(12_000):
                point = {
                    "x": mpmath.mpf(x.numerator) / x.denominator,
                    "y": mpmath.mpf(y.numerator) / y.denominator,
                }
                a, b = by_mpmath(left, point), by_mpmath(right, point)
                # Sides that are exactly equal differ here by rounding alone.
                assert not RELATIONS[symbol](mpmath.chop(a - b, mpmath.mpf(2) ** -11_000), 0), claim.statement
            confirmed += 1
    assert confirmed > 40
