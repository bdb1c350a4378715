import json
import random
import re
from pathlib import Path

import pytest
from proof_cases import prove

from verify import Kinds, claim, families, mean, sizes, total
from verify.analysis.algebra.ratios import NotProved
from verify.kernel.statement import trace
from verify.prove.searches.direct import symbolic
from verify.run.examine import examine
from verify.run.typed_claims import claim_of
from verify.search.mutants.mutation import mutants_of
from verify.search.settings import Settings
from verify.search.structures import explore

KNOWN = json.loads((Path(__file__).parents[1] / "known_claims.json").read_text(encoding="utf-8"))["claims"]
SEARCH = Settings(cases=150, proofs=False)


def typed(text):
    relation, *where = text.split("; ")
    return claim_of({"relation": relation, "where": where})


def is_proved(stated, work=200_000):
    try:
        for parameters in stated.kinds.values():
            structure = (
                explore(parameters, lambda _: True, seed="", most=1).smallest_failure if parameters else {}
            )
            prove(symbolic, trace(stated, structure), work)
    except NotProved:
        return False
    return True


def survives(stated):
    return examine(stated, SEARCH).verdict not in ("refuted", "error")


TRUE = [
    "log(x*y) == log(x) + log(y); x > 0; y > 0",
    "sqrt(x**2) == abs(x)",
    "xlogy(x, x/y) == xlogy(x, x) - x*log(y); x >= 0; y > 0",
    "x/x == 1; x != 0",
    "(x + y)**2 == x**2 + 2*x*y + y**2",
    "sin(x)**2 + cos(x)**2 == 1",
    "sin(2*x + pi/2) == 2*cos(x)**2 - 1",
    "exp(x + y) == exp(x)*exp(y)",
    "exp(x/2)**2 + 1 == exp(x) + 1",
    "log(exp(x)) == x",
    "log(x*y) == log(-x) + log(-y); x < 0; y < 0",
    "log(12) == 2*log(2) + log(3)",
    "sqrt(x)*x**(1/3) == x**(5/6); x >= 0",
    "x**a * x**b == x**(a + b); x > 0",
    "min(x, y) + max(x, y) == x + y",
    "cosh(x)**2 - sinh(x)**2 == 1",
    "log1p(exp(x)) - log1p(exp(-x)) == x",
    "log(y - x) + log(x + y) == log(y**2 - x**2); 0 < x < y",
    "binary_entropy(p) == binary_entropy(1 - p); 0 <= p <= 1",
    "diff(x*log(x), x, 2) == 1/x; x > 0",
    "loggamma(2) + gamma(1) == 1",
    "2*x*y <= x**2 + y**2",
    "x*(1 - x) > 0; 0 < x < 1",
]
FALSE_OR_UNDEFINED = [
    "x/x == 1",
    "x/x == 1; x >= 0",
    "0*log(x) == 0; x >= 0",
    "(1/x)**0 == 1",
    "log(x*y) == log(x) + log(y)",
    "log(x*y) == log(x) + log(y); x*y > 0",
    "log(x**2) == 2*log(x); x != 0",
    "sqrt(x**2) == x",
    "sqrt(x)**2 == x",
    "(x**3)**(1/3) == x",
    "exp(log(x)) == x",
    "0**x == 0; x >= 0",
    "x**a * x**(-a) == 1; x >= 0",
    "tan(x)*cos(x) == sin(x)",
    "xlogy(0, x) == 0",
    "xlogy(x, y) - xlogy(x, y) == 0; x >= 0; y >= 0",
    "gamma(x) == gamma(x)",
    "diff(abs(x), x, 1)**2 == 1",
    "x*(1 - x) > 0; 0 < x <= 1",
    "x*(1 - x) > 0; 0 <= x < 1",
    "(x - y)**2 > 0",
    "x == 0; x*y == 0",
    "x > 0; x/y > 0",
    "(1 if x == 1/3 else 0) == 0",
    "exp(x) > 1; x >= 0",
    "x + 1e-300 == x",
]


@pytest.mark.parametrize("text", TRUE)
def test_it_proves(text):
    assert is_proved(typed(text))


@pytest.mark.parametrize("text", FALSE_OR_UNDEFINED)
def test_it_does_not_prove(text):
    assert not is_proved(typed(text))


def test_it_proves_no_known_false_claim():
    false = [case for case in KNOWN if not {"tested", "proved", "vacuous"} & set(case["verdicts"])]
    assert len(false) > 10
    assert [case["name"] for case in false if is_proved(claim_of(case["typed"]))] == []


@pytest.mark.parametrize("name", ["poisson-bregman", "decimals-are-exact"])
def test_it_proves_a_known_identity(name):
    assert is_proved(claim_of(next(case["typed"] for case in KNOWN if case["name"] == name)))


@pytest.mark.parametrize("text", TRUE[:5])
def test_it_proves_no_refuted_mutant(text):
    mutants = mutants_of(typed(text))
    proved = [name for name, mutant in mutants.items() if is_proved(mutant)]
    assert len(proved) < len(mutants)
    assert [name for name in proved if not survives(mutants[name])] == []


def random_term(draw, depth):
    if not depth:
        return draw.choice(["x", "y", "x", "y", "1", "2"])
    shapes = ["({} + {})", "({} - {})", "({}*{})", "({}/{})", "min({}, {})", "xlogy({}, {})", "({})**2"]
    shape = draw.choice([*shapes, "log({})", "exp({})", "sqrt({})", "abs({})", "cos({})"])
    return shape.format(random_term(draw, depth - 1), random_term(draw, draw.randrange(depth)))


@pytest.mark.slow
def test_what_it_proves_of_random_formulas_survives_the_search():
    draw, proved = random.Random(1), []
    # Each holds for some arguments only.
    laws = ["log({a}*{b}) == log({a}) + log({b})", "sqrt({a}**2) == {a}", "{a}*{b}/{b} == {a}", "{a} < {b}"]
    laws += [
        "exp(log({a})) == {a}",
        "{a} >= 0",
        "max({a}, {b}) == {a}",
        "sqrt({a})*sqrt({b}) == sqrt({a}*{b})",
    ]
    for _ in range(200):
        a, b = (f"({random_term(draw, draw.randint(1, 2))})" for _ in "ab")
        x = draw.choice(["x > 0", "x >= 0", "0 < x < 1", "1 <= x <= 2", "x < 0"])
        y = draw.choice(["y > x", "y >= x", "0 < y <= 1", "y > 1", "x*y > 0"])
        text = f"{draw.choice(laws).format(a=a, b=b)}; {x}; {y}"
        if {"x", "y"} <= set(re.findall(r"\w+", text.split(";")[0])) and is_proved(typed(text)):
            proved.append(text)
    assert len(proved) > 15
    assert [text for text in proved if not survives(typed(text))] == []


def test_it_stops_when_the_work_is_spent():
    assert not is_proved(typed(TRUE[0]), work=100)
    assert not is_proved(typed("(x + y + z + 1)**1000 == (1 + z + y + x)**1000"))


def test_a_proof_away_from_the_boundary_says_so_and_leaves_the_claim_tested():
    kinds = Kinds({name: families().options[name] for name in ("poisson", "gaussian")})

    @claim("split-divergence", family=kinds, m=sizes(1, 3))
    def split_divergence(let, family, m):
        xs, y = let("x", family.core, size=m), let("y", family.core)
        spread = total(family.divergence(x, mean(xs)) for x in xs)
        return total(family.kl(x, y) for x in xs) == spread + m * family.divergence(mean(xs), y)

    result = examine(split_divergence, Settings(profile="quick"))
    [proof] = result.proofs
    everywhere, inside = proof.scope.lower().split("the interior of the domain")
    assert (result.verdict, proof.method, proof.whole) == ("tested", "symbolic", False)
    assert "gaussian" in everywhere
    assert "poisson" in inside
    assert "m = 2" in everywhere
    assert "m = 1" not in everywhere
