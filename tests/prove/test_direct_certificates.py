"""The exact checker takes nothing in a direct certificate on trust."""

from dataclasses import replace

import pytest
from flint import fmpq
from proof_cases import last_goal, prove, typed

from verify import Settings, examine
from verify.analysis.algebra.known_signs import ANY
from verify.analysis.ranges import Range
from verify.prove import attempts, emptiness
from verify.prove.checker.direct.cells import split
from verify.prove.checker.direct.covers import AtPoint, Cover, Inside, Outside, Sides
from verify.prove.checker.direct.points import EachPoint
from verify.prove.checker.direct.positivity import ByExpansion, ByMeanValue, ByRange, ByRise
from verify.prove.checker.direct.reductions import BySign, Reduce, Reductions
from verify.prove.checker.direct.replay import replay_direct
from verify.prove.checker.goals import Invalid
from verify.prove.searches.direct import exhaustive, interval, symbolic

RISE = ByRise(0, False, ByRange(), ByRange())


def stated(text):
    return last_goal(typed(text, int=["n"] * (" n " in text)))


def is_accepted(formula, certificate):
    try:
        replay_direct(formula, certificate)
    except Invalid:
        return False
    return True


@pytest.mark.parametrize(
    ("prover", "true", "false"),
    [
        (exhaustive, "n < 201; 1 <= n <= 200", "n < 200; 1 <= n <= 200"),
        (exhaustive, "n < 201; 1 <= n <= 200", "n < 10^6; 1 <= n <= 10^6"),
        (exhaustive, "n^2 >= n; 0 <= n <= 2", "x^2 >= x; 0 <= x <= 2"),
        (symbolic, "sqrt(x^2) == abs(x)", "sqrt(x^2) == x"),
        (symbolic, "x/x == 1; x > 0", "x/x == 1; x >= 0"),
        (symbolic, "x^2 == 1; x == 1", "x^2 == 1; x == 2"),
        (interval, "exp(x) >= 1 + x", "exp(x) > 1 + x"),
        (interval, "exp(x) >= 1 + x", "exp(x) >= 1 + x + 1e-30*x"),
        (interval, "log(t) >= 1 - 1/t; t > 0", "log(t) >= 1 - 1/t; t >= 0"),
        (interval, "x^2 + y^2 >= 0", "x^2 + y^2 > 0"),
        (interval, "(n - 2)*(n - 3) >= 0; 0 <= n ", "(x - 2)*(x - 3) >= 0; 0 <= x"),
    ],
)
def test_the_certificate_of_a_true_claim_does_not_prove_a_false_one(prover, true, false):
    assert not is_accepted(stated(false), prove(prover, stated(true)))


@pytest.mark.parametrize(
    ("prover", "text"), [(symbolic, "max(x, y) + min(x, y) == x + y"), (interval, "log(t) >= 1 - 1/t; t > 0")]
)
def test_no_step_may_be_left_out(prover, text):
    certificate = prove(prover, formula := stated(text))
    steps = certificate.steps
    assert len(steps) > 2
    for index in range(len(steps)):
        assert not is_accepted(formula, replace(certificate, steps=steps[:index] + steps[index + 1 :]))
    assert not is_accepted(formula, replace(certificate, steps=(*steps, steps[-1])))


@pytest.mark.parametrize(
    ("text", "steps"),
    [
        ("x <= 0; 0 < x < 1", [AtPoint()]),
        ("x > 1; 0 < x < 1; x^2 < 1/4", [Outside(0)]),
        ("x > 1; 0 < x < 1", [Outside(0)]),
        ("x > 1; 0 < x < 1", [Inside(())]),
        ("x > 1; 0 < x < 1", [Inside((None,))]),
        ("x > 1/4; 0 < x < 1", [Inside((ByRange(),))]),
        ("x > 1/4; 0 < x < 1", [Inside((ByMeanValue(),))]),
        ("x > 1/4; 0 < x < 1", [Inside((RISE,))]),
        ("x > 1/4; 0 < x < 1", [Inside((replace(RISE, is_upper=True),))]),
        ("x - ceil(x)/4 >= 0; 0 < x < 1/2", [Inside((RISE,))]),
        ("x > 5; x > 4", [Inside((ByExpansion(0, 4),))]),
        ("x > 5; x > 4", [Inside((ByExpansion(1, 4),))]),
        ("x == 0; 0 < x < 1", [Inside((Sides(ByRange(), ByRange()),))]),
        ("x != 1/2; 0 < x < 1", [Inside((Sides(ByRange(), ByRange()),))]),
        ("1/(x - 1/2) > 0 or x < 2; 0 < x < 1", [Inside((Sides(None, ByRange()),))]),
        ("x < 0 or (x > 0 and x > 1); 0 < x < 1", [Inside((Sides(None, Sides(ByRange(), None)),))]),
        ("n != 2; 0 < n < 4", [AtPoint(), AtPoint(), Inside((None,), 0, fmpq(2)), AtPoint()]),
    ],
)
def test_a_cover_that_is_made_to_cheat_is_rejected(text, steps):
    assert not is_accepted(stated(text), Cover((False,), tuple(steps)))


@pytest.mark.parametrize(("cut", "is_integer"), [(fmpq(0), False), (fmpq(5), False), (fmpq(3, 2), True)])
def test_a_cut_must_be_a_point_of_its_side(cut, is_integer):
    with pytest.raises(Invalid):
        split((Range(fmpq(0), fmpq(3)),), 0, cut, is_integer)


def test_other_certificates_that_are_made_to_cheat_are_rejected():
    formula = stated("abs(x) == x")
    [x] = formula.inputs
    for certificate in [
        Cover((True,), ()),
        Cover((), ()),
        EachPoint(10, (64,)),
        Reductions((), 10**6),
        Reductions((Reduce(1),), 10**6),
        Reductions((BySign(x, ANY - {-1}), Reduce(1)), 10**6),
        Reductions((BySign(x, ANY - {-1}), Reduce(1), Reduce(1)), 10**6),
        None,
    ]:
        assert not is_accepted(formula, certificate)
    assert not is_accepted(stated("exp(x) == 1"), Reductions((Reduce(0),), 10**6))
    assert not is_accepted(stated("n > 1; 1 <= n <= 3"), EachPoint(10, ()))


def test_a_direct_certificate_that_is_rejected_is_an_error(monkeypatch):
    monkeypatch.setitem(attempts.DIRECT_SEARCHES, "exhaustive", lambda formula, work: EachPoint(1, (64,)))
    result = examine(typed("lambertw(x) < 2; 0 <= x <= 10"), Settings(cases=20))
    assert (result.verdict, "the exact checker rejects" in result.reason) == ("error", True)


def test_an_empty_domain_needs_a_certificate_too(monkeypatch):
    monkeypatch.setattr(interval, "search", lambda formula, work: Cover((True,), ()))
    with pytest.raises(Invalid):
        emptiness.is_empty(stated("x > 0; x^2 < 2"), 10**5)
