"""What typed random variables mean, against values that are worked out apart."""

import itertools
from fractions import Fraction

import mpmath as mp
import pytest

from verify import InputError, Kinds, Settings, check_claim, claim, enclose, examine, reals
from verify.analysis.function_classes import any_function
from verify.probability.random import Experiment
from verify.run.typed_claims import claim_of
from verify.syntax.typed.arguments import Typed
from verify.syntax.typed.reading import Reading
from verify.syntax.typed.scene import Scene

DIE = "D ~ Categorical([1/2, 1/3, 1/6])"


def value(formula, *random):
    reading = Reading(Typed.from_dict({"relation": formula, "random": list(random)}))
    found = enclose(Scene(reading, 0).interpreter.number(reading.relation), bits=128)
    return float(found.mid()) if hasattr(found, "mid") else float(found)


def verdict(relation, **domain):
    return examine(claim_of({"relation": relation, **domain}), Settings(proofs=False)).verdict


@pytest.mark.parametrize(
    ("formula", "random", "expected"),
    [
        ("P(X >= 3)", ["X ~ Binomial(5, 1/3)"], 51 / 243),
        ("P(X > 3)", ["X ~ Binomial(40, 1/10)"], mp.betainc(4, 37, 0, 0.1, regularized=True)),
        ("P(X <= 2)", ["X ~ Poisson(3)"], 8.5 * mp.exp(-3)),
        ("E[X]", ["X ~ Geometric(1/4)"], 3),
        ("H(X)", ["X ~ Geometric(1/2)"], 2 * mp.log(2)),
        ("Var(X)", ["X ~ Uniform(1, 4)"], 0.75),
        ("P(abs(X - 1) > 4)", ["X ~ Normal(1, 2)"], 2 * mp.ncdf(-2)),
        ("P(X < -1 or X > 2)", ["X ~ Normal(0, 1)"], mp.ncdf(-1) + mp.ncdf(-2)),
        ("P(not -2*X >= 1)", ["X ~ Normal(0, 1)"], mp.ncdf(0.5)),
        ("P(X == 0) + P(X != 1)", ["X ~ Normal(0, 1)"], 1),
        ("P(X^2 > 4)", ["X ~ Normal(0, 1)"], 2 * mp.ncdf(-2)),
        ("E[X | X > 2]", ["X ~ Exponential(4)"], 2.25),
        ("E[log(X)]", ["X ~ Gamma(3, 2)"], mp.digamma(3) - mp.log(2)),
        ("P(1/4 < X < 1/2)", ["X ~ Beta(2, 3)"], mp.betainc(2, 3, 0.25, 0.5, regularized=True)),
        ("P(X < Y)", ["X ~ Exponential(1)", "Y ~ Exponential(3)"], 0.25),
        ("E[X*Y] + Cov(X, X + Y)", ["X ~ Normal(2, 3)", "Y ~ Bernoulli(1/4)"], 9.5),
        ("P(mean(S) > 1)", ["S ~ iid(Normal(0, 2), 16)"], mp.ncdf(-2)),
        ("P(sum(S) == 2)", ["S ~ iid(Geometric(1/2), 3)"], 6 / 32),
        ("P(sum(S) > 2)", ["S ~ iid(Exponential(1), 2)"], 3 * mp.exp(-2)),
        ("P(sum((S - 1)^2) > 8)", ["S ~ iid(Normal(1, 2), 2)"], mp.exp(-1)),
        ("E[max(S)]", ["S ~ iid(Exponential(1), 3)"], 11 / 6),
        ("E[max(-S)]", ["S ~ iid(Uniform(0, 1), 3)"], -0.25),
        ("P(sum(S) >= 120)", ["S ~ iid(Bernoulli(1/2), 200)"], mp.betainc(120, 81, 0, 0.5, regularized=True)),
        ("Var(E[X + D | D])", ["X ~ Normal(0, 1)", DIE], 5 / 9),
        ("I(X; X + Y)", ["X ~ Bernoulli(1/2)", "Y ~ Bernoulli(1/2)"], mp.log(2) / 2),
        ("I(X; Y | X + Y == 1)", ["X ~ Bernoulli(1/2)", "Y ~ Bernoulli(1/2)"], mp.log(2)),
        ("E[[5, 7, 11][D]]", [DIE], 20 / 3),
    ],
)
def test_a_named_law_gives_its_value(formula, random, expected):
    assert value(formula, *random) == pytest.approx(float(expected), rel=1e-12)


@pytest.mark.parametrize(
    ("formula", "of_sample"),
    [
        ("max(S) - min(S)", lambda s: max(s) - min(s)),
        ("prod(S + 1)*mean(S^2)", lambda s: mp.fprod(x + 1 for x in s) * sum(x * x for x in s) / 4),
        ("S[0]*S[2]*sum(S)", lambda s: s[0] * s[2] * sum(s)),
        ("sum((x - mean(S))^2 for x in S)", lambda s: sum((x - sum(s) / 4) ** 2 for x in s)),
        ("sum(abs(x - y) for x in S for y in S)", lambda s: sum(abs(x - y) for x in s for y in s)),
        ("sum(S[i] for i in range(4) if S[i] > 1)", lambda s: sum(x for x in s if x > 1)),
        ("(1 if all(x < 2 for x in S) else 0)", lambda s: all(x < 2 for x in s)),
        ("([1, 2, 3, 4]@S)^2", lambda s: sum((i + 1) * x for i, x in enumerate(s)) ** 2),
    ],
)
def test_a_sum_over_types_is_the_sum_over_all_samples(formula, of_sample):
    masses = [Fraction(1, 2), Fraction(1, 3), Fraction(1, 6)]
    samples = itertools.product(range(3), repeat=4)
    expected = sum(mp.fprod(float(masses[x]) for x in s) * of_sample(s) for s in samples)
    assert value(f"E[{formula}]", DIE, "S ~ iid(D, 4)") == pytest.approx(float(expected), rel=1e-12)


def test_an_iterated_integral_is_no_expectation():
    laws = ["X ~ Normal(0, 1)", "Y ~ Normal(0, 1)"]
    assert verdict("E[Y*exp(X^2)] == 0", random=laws) in ("undecided", "error")


@pytest.mark.parametrize(
    ("relation", "domain", "message"),
    [
        ("E[X] == 0", {"random": "X ~ Normal(0, -1)"}, "positive standard deviation"),
        ("E[X] == 0", {"random": "X ~ Bernoulli(2)"}, "probability from 0 to 1"),
        ("E[X] == 0", {"random": "X ~ N(0, 1)"}, r"Normal\(mean, deviation\)"),
        ("E[X] > 0", {"random": "X ~ Binomial(10^6, 1/2)"}, "at most 100000 trials"),
        ("E[sum(S)] > 0", {"random": [DIE, "S ~ iid(D, 1000)"]}, "more than 100000 types"),
        ("E[sum(S^3)] == 0", {"random": "S ~ iid(Normal(0, 1), 5)"}, "one statistic with a known law"),
        ("E[S] == 0", {"random": "S ~ iid(Normal(0, 1), 5)"}, r"mean\(S\)"),
        ("E[X > 0] <= 1", {"random": "X"}, r"write P\(A\)"),
        ("I(X, Y) >= 0", {"random": "X,Y"}, "semicolon"),
        ("E[X] >= 0", {}, "--random X"),
        ("E[Y] == 0", {"random": ["X", "Y ~ Normal(X, 1)"]}, "must not be random"),
        ("maximum(E[X], p, 0, 1) == 1", {"random": "X ~ Bernoulli(p)"}, "parameter of a law"),
        ("sum(1/k for k in range(1, n)) <= O(log(n))", {"int": "n"}, "--best C"),
        ("for all x>0: log(x) < x", {}, "--where"),
        ("exists C: x <= C*x", {}, "--best C"),
        ("a > 0 implies b > 0 implies a*b > 0", {}, "two readings"),
        ("limit(n, n, 3) == 3", {"int": "n"}, "only to inf"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(relation, domain, message):
    with pytest.raises(InputError, match=message):
        claim_of({"relation": relation, **domain})


def test_the_names_of_operators_stay_ordinary_names():
    assert verdict("E*P + H(I) >= E*P", let="H(x)=x^2") == "tested"


def test_a_limit_along_the_integers_is_not_called_undefined():
    assert verdict("limit(sin(pi*n), n, inf) == 0", int="n") == "undecided"
    assert verdict("limit((1 + 1/n)^n, n, inf) == e", int="n") == "tested"


def test_sizes_differ_as_their_use_implies():
    answer = check_claim("p@L@q <= max(L) and len(p) <= len(q)", simplex="p,q", matrix="L", dim="2..3")
    assert (answer.verdict, len(answer.witness["p"]), len(answer.witness["q"])) == ("refuted", 3, 2)


def test_a_witness_has_the_law_that_the_hypotheses_ask_for():
    answer = check_claim("E[X^3] <= 1", random="X", where=["E[X] == 2", "Var(X) == 9"])
    [(_, *rows)] = answer.result.counterexample.tables
    law = [(float(Fraction(x)), float(Fraction(mass))) for x, mass in rows]
    assert [sum(mass * x**k for x, mass in law) for k in range(3)] == pytest.approx([1, 2, 13])


def test_a_continuous_law_refutes_what_few_points_cannot():
    """A variable with four values at most has an atom of mass 1/4."""
    answer = check_claim("P(S[0] == S[1]) >= 1/5", random=["X", "S ~ iid(X, 2)"])
    assert (answer.verdict, answer.result.counterexample.kind) == ("refuted", "uniform")


def test_a_constructed_hypothesis_has_a_mutant_without_it():
    typed = {"relation": "E[X*Y] == 0", "random": "X,Y", "where": ["independent(X, Y)", "E[X] == 0"]}
    result = examine(claim_of(typed), Settings(profile="ci", proofs=False))
    refuted = {mutant["name"] for mutant in result.mutants["list"] if mutant["status"] == "refuted"}
    assert result.verdict == "tested"
    assert {"without independent(X, Y)", "without E[X] == 0"} <= refuted


def test_a_proof_for_some_laws_or_functions_is_no_proof_for_all():
    def variance(let, law):
        chance = Experiment(let, law)
        [x] = chance.any("X")
        return chance.Var(x) >= 0

    def of_a_function(let):
        f, x = any_function(let, "f", "any"), let("x", reals())
        return f(x) <= f(x) + 1

    for made in (
        claim("variance", law=Kinds({"2 points": "2 points"}))(variance),
        claim("any-function")(of_a_function),
    ):
        result = examine(made)
        assert (result.verdict, [proof.status for proof in result.proofs]) == ("tested", ["checked"])
