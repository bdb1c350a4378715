from fractions import Fraction
from itertools import product
from random import Random

import pytest
from flint import fmpq

from verify import Settings, examine
from verify.kernel.judge import Judge
from verify.kernel.statement import trace
from verify.run.typed_claims import claim_of

SIDES = [
    "x",
    "y",
    "z",
    "0",
    "1",
    "-1",
    "x + y",
    "2*x",
    "1 - z",
    "x*y",
    "y/x",
    "abs(x)",
    "min(y, z)",
    "max(x, 1)",
]
SIDES += ["-y", "x - x", "(z - y)/2", "x*x"]
RELATIONS = ["<", "<=", ">", ">=", "<", ">", "==", "!="]
GRID = [Fraction(n, 2) for n in (-2, 0, 1, 2, 4)]


def holds_in_python(conditions, point):
    try:
        return all(eval(condition, {}, point) for condition in conditions)
    except ZeroDivisionError:
        return False


def test_the_domain_is_exactly_the_conjunction_that_was_typed():
    random, inside = Random(0), 0
    for _ in range(300):
        conditions = [
            " ".join(map(random.choice, (SIDES, RELATIONS, SIDES))) for _ in range(random.randint(1, 4))
        ]
        integers = random.sample("xyz", random.randrange(2))
        formula = trace(claim_of({"relation": "x + y < z", "where": conditions, "int": integers}), {})
        judge = Judge(formula)
        for values in product(GRID, repeat=3):
            point = {variable.name: value for variable, value in zip(formula.variables, values, strict=True)}
            expected = holds_in_python(conditions, point) and all(point[n].denominator == 1 for n in integers)
            assert judge.admits([fmpq(*v.as_integer_ratio()) for v in values]) == expected, (
                conditions,
                point,
            )
            inside += expected
    assert inside > 3000


@pytest.mark.parametrize(
    ("relation", "domain"),
    [
        ("a*a < b", {"where": "0 < a < b < 1"}),
        ("x*y <= 1/4", {"where": "x + y == 1"}),
        ("x + y >= 2", {"where": ["x*y == 1", "x > 0"]}),
        ("x*x + y*y >= 2", {"where": "x*y == 1"}),
        ("log(y) == x", {"where": ["y == exp(x)", "abs(x) < 9"]}),
        ("x + y < 1.1", {"where": ["x >= 0", "y >= 0", "x + y <= 1"]}),
        ("k*k <= n*k", {"where": "0 <= k <= n", "int": "n, k"}),
        ("sum(log(v)) <= sum(v - 1)", {"where": "v > 0", "vector": "v"}),
        ("min(v) <= 0", {"where": "sum(v) == 0", "vector": "v"}),
        ("u@u <= v@v", {"where": "0 <= u <= v", "vector": ["u", "v"]}),
        ("sum(log(p)) < 0", {"where": "min(p) > 0", "simplex": "p"}),
    ],
)
def test_conditions_become_bounds_so_that_few_cases_are_discarded(relation, domain):
    result = examine(claim_of({"relation": relation, **domain}), Settings(cases=200, proofs=False))
    assert result.verdict == "tested"
    assert result.cases.discarded < result.cases.decided


def test_a_condition_excludes_the_points_where_it_is_undefined():
    claim = claim_of({"relation": "0 < x < 3", "where": "log(x) < 1"})
    assert examine(claim, Settings(cases=200)).verdict == "tested"


def test_an_infinite_term_does_not_shrink_the_domain():
    claim = claim_of(
        {"relation": "q > x - x", "where": ["0 <= q < 1", "x + binary_kl(1, q) <= binary_kl(1, q)"]}
    )
    assert Judge(trace(claim, {})).admits([fmpq(0), fmpq(0)])
