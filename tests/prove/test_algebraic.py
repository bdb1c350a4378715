"""The search for rational and radical inequalities proves tight ones, and nothing that is false."""

import json
import random
from pathlib import Path

import pytest
from certificate_cases import certified, coq_problems, x, y
from marks import needs_coq
from proof_cases import last_goal, typed

from verify import examine, log
from verify.analysis.algebra.ratios import Budget, NotProved
from verify.prove.checker.goals import Goal
from verify.prove.checker.replay import check, replay
from verify.prove.searches.algebra import algebraic
from verify.prove.searches.algebra.samples import Samples
from verify.prove.searches.finding import find_certificate
from verify.search.settings import Settings

# In each, the sides are equal and positive somewhere, or come as close to that as one likes.
TIGHT = json.loads(Path(__file__).with_name("inequalities.json").read_text(encoding="utf-8"))
EACH = [pytest.param(c, id=c["name"], marks=[pytest.mark.slow] * ("slow" in c)) for c in TIGHT]
WORK = Settings().budget.certificate_work // 2


def claim_of(case, factor=None):
    options = {}
    for option in case["options"]:
        name, _, value = option.removeprefix("--").partition("=")
        options[name] = value if name == "dim" else [*options.get(name, []), value]
    left, less, right = case["claim"].partition(" <")
    relation = f"{factor}*({left}){less}{right}" if factor else case["claim"]
    return typed("; ".join([relation, *options.pop("where", [])]), **options)


def found(claim, work=WORK):
    """The formula and its replayed certificate, if there is one. The search may not crash."""
    formula, reasons = last_goal(claim), {}
    certificate = find_certificate(formula, {"algebraic": algebraic}, work, reasons)
    assert "it raised" not in reasons.get("algebraic", "")
    if certificate:
        replay(formula, certificate)
    return certificate and (formula, certificate)


@pytest.mark.parametrize("case", EACH)
def test_a_tight_inequality_is_proved(case):
    assert found(claim_of(case))


@pytest.mark.parametrize("work", [30_000, pytest.param(WORK, marks=pytest.mark.slow)])
def test_it_is_not_proved_once_it_is_false_by_a_hair(work, monkeypatch):
    """The samples are kept from turning it down, so that the exact methods meet it."""
    monkeypatch.setattr(Samples, "breaks", lambda *_: False)
    assert [case["name"] for case in TIGHT if found(claim_of(case, "(1 + 1/10^12)"), work)] == []


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("3*x < x^4 + 3", "4*x < x^4 + 3"),
        ("a*b < a^2 + b^2; a > 0; b >= 0", "a*b < a^2 + b^2; a >= 0; b >= 0"),
        ("a*b + b*c + c*a != 1; a + b + c == 1", "a*b + b*c + c*a != 1/3; a + b + c == 1"),
        ("1/(a + b) > 0; a >= 0; b >= 0; a^2 + b^2 == 1", "1/(a + b) > 0; a >= 0; b >= 0; a^2 + b^2 <= 1"),
        ("a^3 + b^3 + c^3 == 3*a*b*c; a + b + c == 0", "a^3 + b^3 + c^3 == 3*a*b*c; a + b + c >= 0"),
        ("max(a, b)*min(a, b) == a*b", "max(a, b)*max(a, b) >= a*b + 1/10^9"),
        ("x <= sqrt(x^2 + y^2)", "x < sqrt(x^2 + y^2)"),
        ("exp(x) + 1/exp(x) >= 2", "exp(x) + 1/exp(y) >= 2"),
        ("(x^2 - 2)^2/(x - 1)^2 >= 0*x; x != 1", "(x^2 - 2)^2/(x - 1) >= 0*x; x != 1"),
    ],
)
def test_the_relation_and_the_ends_of_the_domain_count(true, false):
    assert found(typed(true))
    assert not found(typed(false), 50_000)


def test_other_functions_are_unknowns_with_their_facts():
    goal = Goal((), x).assuming(x > 0, y > 0).towards(y * log(x) <= x**2 * y / 4)
    with pytest.raises(NotProved):
        algebraic(goal, budget := Budget(WORK))
    assert WORK - budget.left < 5000
    goal = goal.assuming(log(x) <= x - 1)
    check(goal, algebraic(goal, Budget(WORK)))


@pytest.mark.parametrize(
    "text", ["(a + b + c + d + e + 2)^60 >= a; a > 0", "x^900 + 1 >= x^450", "10^400*x^2 >= x^2"]
)
def test_a_huge_polynomial_does_not_crash_the_search(text):
    found(typed(text), 50_000)


@pytest.mark.parametrize("count", [40, pytest.param(1500, marks=pytest.mark.slow)])
def test_the_checker_accepts_whatever_is_found_for_random_relations(count):
    draw = random.Random(count)

    def term(depth):
        if not depth:
            return draw.choice("aabbc12")
        shape = draw.choice(
            ["{} + {}", "{} + {}", "{} - {}", "{}*{}", "{}/{}", "{}^2", "sqrt({})", "abs({})"]
        )
        return f"({shape.format(term(depth - 1), term(depth - 1))})"

    proved = 0
    for _ in range(count):
        sides = f"a + b + c + {term(2)}", term(1)
        domain = [draw.choice(["{} > 0", "{} > 0", "{} >= 0", "0 <= {} <= 1"]).format(name) for name in "abc"]
        tie = draw.choice(["a + b + c == 1", "a*b*c == 1", "a^2 + b^2 <= c", "a + b > c"])
        proved += bool(
            found(typed("; ".join([draw.choice([" >= ", " > "]).join(sides), *domain, tie])), 30_000)
        )
    assert count // 10 < proved < count


def test_a_run_proves_an_inequality():
    assert (
        examine(typed("a/(b+c) + b/(c+a) + c/(a+b) >= 3/2; a > 0; b > 0; c > 0"), Settings(cases=50)).verdict
        == "proved"
    )


@needs_coq
def test_coq_accepts_a_proof_from_contradictory_cases():
    """The solved form of a triangle's conditions has branches that no point meets."""
    assert coq_problems(
        [certified("1/c < 1/a + 1/b + 1/c; a > 0; a + b > c; b + c > a; c + a > b", algebraic)]
    ) == [None]


@needs_coq
@pytest.mark.slow
def test_coq_accepts_every_proof():
    assert coq_problems([found(claim_of(case)) for case in TIGHT]) == [None] * len(TIGHT)
