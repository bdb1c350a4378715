from fractions import Fraction

import pytest
from flint import fmpq
from hypothesis import assume
from hypothesis import strategies as st

import verify as v
from verify import Kinds, Settings, exp, log, rational, reals
from verify.kernel.judge import Judge
from verify.kernel.statement import trace
from verify.search.check_trial import CheckTrial
from verify.search.points.undecided_cases import looked_closer
from verify.search.structures import every_structure, explore

POSITIVE = reals(above=0)


def judged(statement, domain=POSITIVE, **settings):
    claim = v.claim("scratch")(lambda let: statement(let("x", domain)))
    return v.examine(claim, Settings(**{"cases": 300, "proofs": False} | settings))


def checked(body, **parameters):
    return v.examine(v.check("scratch", **parameters)(body))


def test_an_identity_ties_and_some_cases_go_to_4096_bits():
    result = judged(lambda x: log(x**2) == 2 * log(x))
    assert result.verdict == "tested"
    assert result.cases.ties > 200
    assert result.agreement_bits[0] >= 128
    assert result.agreement_bits[1] > 4000


def test_sides_that_cancel_to_zero_tie():
    assert judged(lambda x: v.sin(x) ** 2 + v.cos(x) ** 2 - 1 == 0).verdict == "tested"


@pytest.mark.parametrize(
    "statement",
    [
        lambda x: v.sin(exp(x)) == 0,
        lambda x: exp(-x) * v.sin(exp(x)) == 0,
        lambda x: exp(x) + v.erf(x) - exp(x) == 0,
        lambda x: log(1 + exp(x)) <= x,
        lambda x: (log(1 + exp(x)) < x) | (log(1 + exp(x)) == x),
    ],
)
def test_wide_balls_and_inexact_ties_are_no_evidence(statement):
    result = judged(statement, reals(above=10**6), cases=50)
    assert (result.verdict, result.cases.decided) == ("undecided", 0)


def test_an_identity_that_fails_only_beyond_192_bits():
    result = judged(lambda x: v.sqrt(1 + x) == 1 + x / 2, reals(above=0, at_most=rational("1e-40")))
    assert result.verdict == "refuted"
    assert result.counterexample.left != result.counterexample.right


def test_a_witness_is_short_and_interior():
    result = judged(lambda x: x**2 > 2 * x, reals(at_least=0))
    assert (result.verdict, result.witness) == ("refuted", {"x": "1"})
    assert (result.counterexample.left, result.counterexample.right) == ("1", "2")


def test_an_undefined_side_is_an_error_with_its_point():
    result = judged(lambda x: x / x == 1, reals())
    assert (result.verdict, result.witness) == ("error", {"x": "0"})


def test_a_false_premise_is_no_evidence():
    assert judged(lambda x: v.implies(x < 0, x == 7)).verdict == "vacuous"


def test_reach_shows_what_was_not_decided():
    result = judged(lambda x: log(1 + exp(x)) > x)
    assert result.verdict == "tested"
    assert Fraction(result.reach["x"].decided[1]) < 10**5 < Fraction(result.reach["x"].undecided[1])


def test_a_small_integer_domain_is_counted_once():
    result = judged(lambda n: n**2 >= n, v.integers(at_least=1, at_most=7))
    assert (result.verdict, result.cases.decided) == ("tested", 7)


def test_one_kind_without_cases_keeps_a_claim_from_being_tested():
    @v.claim("scratch", bound=Kinds({"wide": 5, "empty": -5}))
    def claim(let, bound):
        x = let("x", POSITIVE)
        let.assume(x < bound)
        return x < 6

    result = v.examine(claim)
    assert (result.verdict, result.families["empty"]) == ("undecided", 0)


def test_options_that_look_alike_are_all_tried():
    @v.claim("scratch", option=st.sampled_from([v.Counting(lambda k: -k), v.Counting(lambda k: k)]))
    def claim(let, option):
        return option.density(let("k", v.integers(at_least=0, at_most=5))) <= 3

    assert v.examine(claim).verdict == "refuted"


def test_a_model_that_disagrees_with_the_reference_is_an_error():
    class Doubled(v.Poisson):
        def _divergence(self, x, y):
            return 2 * super()._divergence(x, y)

    claim = v.claim("scratch")(lambda let: Doubled().divergence(let("x", POSITIVE), let("y", POSITIVE)) >= 0)
    result = v.examine(claim)
    assert result.verdict == "error"
    assert "reference" in result.reason


def test_a_check_is_shrunk_and_shown_as_drawn():
    def body(numbers):
        numbers.append(0)
        return sum(numbers) < 10

    result = checked(body, numbers=st.lists(st.integers(0, 100)))
    assert (result.verdict, result.witness) == ("refuted", {"numbers": ["10"]})


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        (lambda n: v.UNKNOWN, "undecided"),
        (lambda n: v.UNKNOWN if n else v.TRUE, "undecided"),
        (lambda n: v.trivial_if(True, n == n), "undecided"),
        (lambda n: v.trivial_if(True, n < 5), "refuted"),
        (lambda n: assume(False), "vacuous"),
        (lambda n: None, "error"),
        (lambda n: 1, "error"),
        (lambda n: n**2 >= 0, "tested"),
    ],
)
def test_verdicts_of_checks(body, verdict):
    assert checked(body, n=st.integers()).verdict == verdict


def test_a_check_that_runs_out_of_cases_is_tested_on_all_of_them():
    result = checked(lambda n: n < 3, n=st.integers(0, 2))
    assert (result.verdict, result.cases.decided) == ("tested", 3)


@st.composite
def rare(draw):
    n = draw(st.integers(1, 10**6))
    assume(n % 10007 == 1)
    return n


def test_a_strategy_that_gives_up_is_not_exhaustive():
    assert not explore({"n": rare()}, lambda structure: False, seed="", most=1000).exhausted
    assert checked(lambda n: n > 0, n=rare()).verdict == "undecided"

    def body(let, n):
        x = let("x", POSITIVE)
        return n * x >= x

    assert v.examine(v.claim("scratch", n=rare())(body)).verdict == "tested"
    assert v.examine(v.claim("scratch", n=st.sampled_from([1, 10008]))(body)).verdict == "proved"


@pytest.mark.parametrize(
    ("strategy", "values"),
    [
        (st.sampled_from([3, 1]), [3, 1]),
        (st.just(2).map(str), ["2"]),
        (st.booleans() | st.none(), [False, True, None]),
        (v.sizes(1, 6).filter(lambda n: n % 2).map(lambda n: -n), [-1, -3, -5]),
        (st.sampled_from(range(6)).filter(lambda n: n % 2), [1, 3, 5]),
        (st.builds(Fraction, st.just(1), v.sizes(1, 2)), [1, Fraction(1, 2)]),
        (st.tuples(st.booleans(), st.just(0)), [(False, 0), (True, 0)]),
        (v.sizes(1, 2).flatmap(lambda n: st.tuples(st.just(n), v.sizes(1, n))), [(1, 1), (2, 1), (2, 2)]),
        (v.sizes(1, 20).flatmap(lambda n: v.sizes(1, n)), None),
        (v.sizes(1, 2).flatmap(lambda n: st.integers(min_value=n)), None),
        (st.integers(0, 100), None),
        (st.integers(min_value=0), None),
        (st.lists(st.booleans(), max_size=1), None),
        (rare(), None),
    ],
)
def test_only_a_strategy_that_lists_its_values_is_gone_through(strategy, values):
    listed = every_structure({"n": strategy}, 100)
    assert (listed and [structure["n"] for structure in listed]) == values


def test_a_check_goes_through_its_listed_cases_unless_it_is_costly_or_hunted():
    listed = {"a": v.sizes(1, 2000), "b": st.booleans()}
    assert checked(lambda a, b: a % 1000 * a != 341 * 1341 or b, **listed).verdict == "refuted"
    assert checked(lambda a, b: True, **listed).cases.decided == 4000
    assert checked(lambda a, b: True, **listed, costly=True).cases.decided < 300
    hunted = CheckTrial(claim := v.check("scratch", **listed)(lambda a, b: True), *claim.kinds, Settings())
    hunted.run(shrinks=0)
    assert hunted.tally.counts.decided < 300


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        (lambda n: v.UNKNOWN if n % 50 == 7 else True, "undecided"),
        (lambda n: v.sin(v.pi * n / 7) ** 2 > 0, "refuted"),
        (
            lambda n: (
                v.gamma(n + rational("3/2")) > (n + rational("1/2")) * v.gamma(n + rational("1/2")) * (n < 9)
            ),
            "undecided",
        ),
        (
            lambda n: (
                v.gamma(n + rational("3/2")) >= (n + rational("1/2")) * v.gamma(n + rational("1/2")) * (n < 9)
            ),
            "tested",
        ),
        (lambda n: v.normal_cdf(rational(n) / 10) < 1, "tested"),
    ],
)
def test_an_undecided_case_of_a_check_is_looked_at_again(body, verdict):
    assert checked(body, n=st.integers(0, 1000)).verdict == verdict


def test_only_implies_makes_a_hypothesis():
    closed = reals(at_least=-1, at_most=1)
    assert judged(lambda x: v.implies(1 / x > 0, x > 0), closed).verdict == "tested"
    assert judged(lambda x: ~(1 / x > 0) | (x > 0), closed).verdict == "error"


def test_a_costly_formula_in_python_gets_the_far_points_of_a_typed_one():
    assert judged(lambda x: v.integral(lambda t: t, 0, log(1 + x)) < 1000).verdict == "refuted"


def test_a_typed_claim_as_printed_is_expected_to_be_refuted():
    assert v.typed_claim("x > 0", id="x-as-printed").expected == "refuted"
    assert v.typed_claim("x > 0", id="x-as-printed", expected="holds").expected == "holds"


def test_more_work_shows_a_tie_of_sides_that_cancel():
    def body(let):
        x = let("x", POSITIVE)
        return (
            v.root(lambda t: t**2 - x, 0, v.inf)
            + exp(500) * v.erf(x)
            - (1 - v.erfc(x)) * exp(500)
            - v.sqrt(x)
            == 0
        )

    judge = Judge(trace(v.claim("scratch")(body), {}))
    point = [fmpq(1, 3001)]
    assert judge(point) == "undecided"
    assert looked_closer(judge, point)[0] in ("tie", "holds")


def test_a_listed_size_that_was_not_drawn_is_still_tried():
    for wrong in (17, 43, 58):

        @v.claim("scratch", n=v.sizes(1, 60))
        def one_size_fails(let, n, wrong=wrong):
            x = let("x", POSITIVE)
            return log(1 + x) <= (x if n != wrong else x / 2)

        assert v.examine(one_size_fails, Settings(proofs=False)).verdict == "refuted"


@pytest.mark.parametrize(("least", "verdicts"), [(200, ("refuted", "undecided")), (0, ("refuted",))])
def test_a_check_is_not_tested_on_ties_that_absorb_a_term(least, verdicts):
    assert checked(lambda n: v.erf(n) == 1, n=st.integers(least, 10**6)).verdict in verdicts
    assert checked(lambda n: v.erf(n) + v.erfc(n) == 1, n=st.integers(least, 10**6)).verdict == "tested"
