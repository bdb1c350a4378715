"""The search for tight inequalities: it proves the textbook's, and none of their false neighbours."""

import pytest
from calculus_cases import CASES, NOT_IN_COQ, false_claim, true_claim
from certificate_cases import coq_problems
from marks import needs_coq
from proof_cases import FALSE_CASES, last_goal, typed

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.prove.attempts import SEARCHES
from verify.prove.checker.goals import goal_of
from verify.prove.checker.replay import replay
from verify.prove.searches.calculus import calculus
from verify.prove.searches.calculus.regions import Region
from verify.prove.searches.finding import find_certificate
from verify.run.typed_claims import claim_of
from verify.search.settings import Settings

WORK = Settings().budget.certificate_work
LONG = {"pinsker-strict", "pinsker-root", "hoeffding-exp", "entropy-closed", "entropy-root", "cos-quartic"}
LONG |= {"hoeffding-two-points", "tight-then-slack", "tan", "young", "hellinger", "cos-arch", "atan-chord"}


def certify(claim, work=WORK):
    """The formula and its certificate, or None. The algebraic search shows that the sides have values."""
    formula, reasons = last_goal(typed(claim) if isinstance(claim, str) else claim), {}
    found = find_certificate(
        formula, {name: SEARCHES[name] for name in ("algebraic", "calculus")}, work, reasons
    )
    assert "it raised" not in reasons.get("calculus", "")
    return found and (formula, found)


@pytest.mark.parametrize("name", [pytest.param(n, marks=[pytest.mark.slow] * (n in LONG)) for n in CASES])
def test_a_textbook_inequality_gets_a_certificate(name):
    pair = certify(true_claim(name))
    assert pair
    replay(*pair)


@pytest.mark.parametrize(
    "name", ["log-tangent", "log-half", "exp-quadratic", "exp-strict", "bernstein", "x-log-x", "jordan"]
)
def test_a_false_neighbour_gets_none(name):
    assert not certify(false_claim(name), WORK // 10)


@pytest.mark.slow
@pytest.mark.parametrize("name", CASES)
def test_no_false_neighbour_gets_one_with_all_the_work(name):
    assert not certify(false_claim(name))


@pytest.mark.slow
@pytest.mark.parametrize("name", FALSE_CASES)
def test_no_known_false_claim_gets_one(name):
    claim = claim_of(FALSE_CASES[name])
    assert not certify(claim, WORK // 10)


@pytest.mark.parametrize("name", ["log-quadratic", "topsoe-lower", "exp-pade", "exp-chord"])
def test_samples_that_mislead_give_no_certificate(name, monkeypatch):
    """Every sample lies where the claim is true, but the domain is wider."""
    true, build = last_goal(typed(true_claim(name))), Region.__init__

    def misled(region, facts, ring):
        build(region, (*facts, *goal_of(true).facts), ring)
        region.facts = facts

    monkeypatch.setattr(Region, "__init__", misled)
    relation = true_claim(name).split("; ")[0]
    assert not certify(f"{relation}; -0.9 <= x <= 1.9", WORK // 10)


@pytest.mark.parametrize(
    "text", ["x^2 + 1 >= x", "erf(x) <= exp(x)", "exp(x) >= 2 + x", "log(x*y) <= x + y - 3; x > 0; y > 0"]
)
def test_it_gives_up_at_once_on_what_is_foreign_or_plainly_false(text):
    goal, budget = goal_of(last_goal(typed(text))), Budget(WORK)
    with pytest.raises(NotProved):
        calculus(goal.towards(goal.target.args[1]), budget)
    assert WORK - budget.left < 5000


@needs_coq
@pytest.mark.slow
def test_coq_accepts_every_certificate():
    names = [name for name in CASES if name not in NOT_IN_COQ]
    problems = coq_problems([certify(true_claim(name)) for name in names])
    assert {name: problem for name, problem in zip(names, problems, strict=True) if problem} == {}
