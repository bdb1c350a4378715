import random

import pytest
from proof_cases import FALSE_CASES, WORK, last_goal, prove, proves, refuted_mutants, searched, typed

from verify.analysis.algebra.ratios import NotProved
from verify.analysis.lattice import integer_points
from verify.prove.searches.direct import exhaustive
from verify.run.typed_claims import claim_of


def on_integers(text):
    return typed(text, int=[name for name in "nk" if f" {name} " in text.partition(";")[2]])


@pytest.mark.parametrize(
    "text",
    [
        "sum(binomial(n, k)*(k/n)**k*(1-k/n)**(n-k) for k in range(n+1)) <= 2*sqrt(n); 1 <= n <= 200",
        "sum(k for k in range(n+1)) == n*(n+1)/2; 0 <= n <= 50",
        "binomial(n, k) <= 2^n; 0 <= n <= 30; 0 <= k <= n",
        "n^2 < 10; -pi < n < pi",
        "k^2 <= n; 0 <= n <= 50; 0 <= k <= sqrt(n)",
        "1/n^2 <= 1; -5 <= n <= 5; n != 0",
        "n > 0; -5 <= n <= 5; log(n) > -1",
        "exp(pi) > pi^exp(1)",
        "integral(exp(-x^2), x, 0, 1) < 3/4",
    ],
)
def test_a_true_claim_is_proved(text):
    prove(exhaustive, last_goal(on_integers(text)), WORK)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("n != 137; 1 <= n <= 200", "fails"),
        ("n < 200; 1 <= n <= 200", "fails"),
        ("sqrt(n) <= 3 - 1e-30; 1 <= n <= 9", "fails"),
        ("n < 3; 0 <= n <= exp(log(3))", "fails"),
        ("n > -3; log(exp(-3)) <= n <= 0", "fails"),
        ("1/(n - 7)^2 > 0; 1 <= n <= 9", "undefined"),
        ("log(exp(n)) == n; 1 <= n <= 3", "told apart"),
        ("log(1 + exp(n)) <= n; 5000 <= n <= 5001", "told apart"),
        ("1/sin(n*pi) > 0 or n > 0; 1 <= n <= 2", "told apart"),
        ("x < 2; 0 <= x <= 1", "not a finite set"),
        ("n > 0; 1 <= n <= 10^12", "small enough"),
        ("n > 0; 1 <= n <= 5; n^2 == 7", "no point"),
        ("sum(k for k in range(n)) >= 0; 1 <= n <= 1000", "too many terms"),
    ],
)
def test_it_says_why_it_gives_up(text, reason):
    with pytest.raises(NotProved, match=reason):
        prove(exhaustive, last_goal(on_integers(text)), WORK)


def test_the_points_follow_dependent_and_irrational_bounds():
    formula = last_goal(on_integers("k <= n; 0 < n < pi; 0 <= k < sqrt(n)"))
    points = integer_points(formula, 5)
    assert [sorted(map(int, point)) for point in points] == [[0, 1], [0, 2], [1, 2], [0, 3], [1, 3]]
    assert integer_points(formula, 4) is None


@pytest.mark.parametrize("name", FALSE_CASES)
def test_a_known_false_claim_is_not_proved(name):
    assert not proves(exhaustive, claim_of(FALSE_CASES[name]))


@pytest.mark.parametrize(
    "text", ["binomial(n, k) <= 2^(n - 1); 1 <= n <= 9; 0 <= k <= n", "log(n) <= n - 1; 1 <= n <= 20"]
)
def test_a_refuted_mutant_is_not_proved(text):
    mutants = refuted_mutants(on_integers(text))
    assert len(mutants) >= 3
    assert [name for name, mutant in mutants.items() if proves(exhaustive, mutant)] == []


def test_it_proves_just_those_random_claims_that_the_search_cannot_refute():
    rng = random.Random(0)
    outcomes = set()
    for _ in range(30):
        a, b, c, top = (rng.randrange(1, 9) for _ in range(4))
        claim = on_integers(f"{a}*k*n <= n^2 + {b}*k^2 + sqrt({c}); 0 <= n <= {top}; -n < k <= n")
        outcomes.add((proves(exhaustive, claim), searched(claim).verdict))
    assert outcomes == {(True, "tested"), (False, "refuted")}
