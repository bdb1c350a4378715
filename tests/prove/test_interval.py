import random

import pytest
from proof_cases import (
    FALSE_CASES,
    WORK,
    around_witness,
    last_goal,
    prove,
    proves,
    refuted_mutants,
    searched,
    typed,
)

from verify import examine
from verify.analysis.algebra.ratios import NotProved
from verify.prove.searches.direct import interval
from verify.run.typed_claims import claim_of

TRUE = [
    "log(t) >= 1 - 1/t; t > 0",
    "exp(x) >= 1 + x",
    "exp(x) >= 1 + x + x^2/2 + x^3/6; -10 <= x <= 10",
    "cos(x) >= 1 - x^2/2",
    "cos(x) <= 1 - x^2/2 + x^4/24; -5 <= x <= 5",
    "cosh(x) <= exp(x^2/2); -3 <= x <= 3",
    "sin(x) < x; 0 < x <= pi",
    "sin(x)/x < 1; 0 < x < 3",
    "tan(x) > x + x^3/3; 0 < x < 1",
    "log(1+x) >= 2*x/(2+x); 0 <= x <= 10",
    "x/(1+x) <= log(1+x) <= x; x > -1",
    "x*log(x) >= x - 1; 0 < x <= 10",
    "x^x >= 0.6; 0 < x <= 2",
    "exp(x - 0.37) >= x + 0.63; 0 <= x <= 1",
    "x <= sqrt(x); 0 <= x <= 1",
    "binary_kl(p, 1/2) >= 2*(p - 1/2)^2; 0 <= p <= 1",
    "(1+x)*log(1+x) - x >= (x^2/3 if x <= 1 else x/3); x >= 0",
    "x <= 0 or log(x) < x",
    "exp(x) != x; -3 < x < 3",
    "x^2 + y^2 >= 0",
    "(a - b)^2 + abs(c*d) + exp(f) > 0",
    "sqrt(y - x) > 0; x < y",
    "exp(x) + exp(y) >= 2 + x + y; -1 <= x <= 1; -1 <= y <= 1",
    "x*y*z <= x + y + z + 0.1; 0 <= x <= 1; 0 <= y <= 1; 0 <= z <= 1",
    "x + y <= 1.5; 0 <= x <= 1; 0 <= y <= 1; x^2 + y^2 <= 1",
    "y - x <= 0.3; 0 <= x <= 1; 0 <= y <= sqrt(x)",
]
FALSE = [
    "exp(x) >= 1 + x + 1e-30; -10 <= x <= 10",
    "exp(x) >= 1 + x + 1e-30*x; -1 <= x <= 1",
    "cos(x) >= 1 - (1/2 - 1e-30)*x^2; -1 <= x <= 1",
    "exp(x) >= 1 + x + x^2/2; -1e-30 <= x <= 1",
    "(x^2 - 2)^2 >= 1e-30; 1 <= x <= 2",
    "log(x) < 1e30; x > 0",
    "x*log(x) < -1e-30; 0 < x < 1/2",
    "exp(x) > 1 + x; -10 <= x <= 10",
    "sin(x) < x; 0 <= x <= 1",
    "(x^2 - 2)^2 > 0; 1 <= x <= 2",
    "(x - 0.123456789)^2 > 0; 0 < x < 1",
    "sin(x) > 0; 0 < x <= pi",
    "x^2 + y^2 > 0",
    "x*y > 0; 0 <= x <= 1; 0 < y < 1",
    "y < 1; 0 <= x <= 1; 0 <= y <= x",
    "y < 1; 0 < x < 1; 0 <= y <= ceil(x)",
    # A jump at the end from which the function rises.
    "(x - 1 if x > 0 else 0) >= 0; 0 <= x <= 2",
    "x - ceil(x)*1e-30 >= 0; 0 <= x < 1/2",
    "0^x + x >= 1e-30; 0 <= x <= 1",
    # True wherever they have a value.
    "1/(x^2 - 2)^2 > 0; 1 <= x <= 2",
    "x/x > 0; -1 <= x <= 2",
    "sqrt(x)^2 >= 0; -1e-30 <= x <= 1",
    "0*log(abs(x^2 - 2)) <= 1; 1 <= x <= 2",
    "1/(x^2 - 2) > 0 or x < 3; 1 <= x <= 2",
    "(log(-x) if x^2 == 2 else 1) > 0 or x < 3; 1 <= x <= 2",
    "abs(tan(x)) >= 0; 1 <= x <= 2",
]


def test_the_engine_reports_the_proof():
    result = examine(typed("lambertw(x) < 2; 0 <= x <= 10"))
    assert (result.verdict, result.checker) == ("proved", "the exact checker")
    assert [proof.method for proof in result.proofs] == ["interval"]


@pytest.mark.parametrize("text", TRUE)
def test_a_true_claim_is_proved(text):
    prove(interval, last_goal(typed(text)), WORK)


def test_an_integer_variable_is_cut_at_integers():
    assert proves(interval, typed("(n - 2)*(n - 3) >= 0; n >= 0", int="n"))
    assert not proves(interval, typed("(n - 2)*(n - 4) >= 0; n >= 0", int="n"))
    assert not proves(interval, typed("(n - 2)*(n - 3) >= 0; n >= 0"))


@pytest.mark.parametrize("text", FALSE)
def test_a_nearly_true_claim_is_not_proved(text):
    assert not proves(interval, typed(text))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("x == x", "not an inequality"),
        ("x > 0; -1 < x < 1", "fails at a point"),
        ("log(x) < 5; 0 <= x < 1", "undefined at a point"),
        ("integral(t, t, 0, x) < 1; 0 < x < 1", "integrals"),
        ("x^2 + y^2 >= 2*x*y", "budget"),
    ],
)
def test_it_says_why_it_gives_up(text, reason):
    with pytest.raises(NotProved, match=reason):
        prove(interval, last_goal(typed(text)), WORK)


@pytest.mark.parametrize("name", FALSE_CASES)
def test_a_known_false_claim_is_not_proved(name):
    record = FALSE_CASES[name]
    assert not proves(interval, claim_of(record), WORK // 3)
    bounded = around_witness(record) if "where" in record and "sum(" not in record["relation"] else None
    assert bounded is None or not proves(interval, bounded, WORK // 3)


@pytest.mark.parametrize("text", [TRUE[0], TRUE[3], "x < exp(y); 0 <= x < 1; 0 <= y < 1"])
def test_a_refuted_mutant_is_not_proved(text):
    mutants = refuted_mutants(typed(text))
    assert len(mutants) >= 3
    assert [name for name, mutant in mutants.items() if proves(interval, mutant, WORK // 3)] == []


def random_formula(rng, depth):
    if depth == 0:
        return rng.choice(["x", "x", "x", "x", "1", "2", "(1/2)"])
    a, b = (random_formula(rng, rng.randrange(depth)) for _ in range(2))
    function = rng.choice(["exp", "log", "log1p", "sqrt", "abs", "sin", "cos", "atan", "tanh", "ceil"])
    return rng.choice(
        [
            *(f"({a} {op} {b})" for op in "+-*/"),
            *[f"{function}({a})"] * 4,
            *(f"({a})^{exponent}" for exponent in (2, 3, "x")),
            *(f"{name}({a}, {b})" for name in ("max", "xlogy")),
            f"({a} if x < 1 else {b})",
        ]
    )


def random_claim(rng):
    domain = rng.choice(["0 < x < 1", "0 <= x <= 1", "-1 <= x <= 2", "x > 0", "x >= 1", "-1/2 < x <= 0"])
    return f"{random_formula(rng, 3)} {rng.choice(['<', '<='])} x * {random_formula(rng, 2)}; {domain}"


@pytest.mark.slow
def test_what_is_proved_of_random_formulas_survives_the_search():
    rng = random.Random(0)
    proved = [
        text for text in (random_claim(rng) for _ in range(100)) if proves(interval, typed(text), 30_000)
    ]
    assert len(proved) >= 8
    assert [text for text in proved if searched(typed(text)).verdict in ("refuted", "error")] == []
