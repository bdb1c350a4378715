"""What rounding excuses, and what it does not."""

import math
import sys

import numpy as np
import pytest
from scipy import special

SIGMOID = "s(x) = 1/(1 + exp(-x))"


def cut_softplus(x):
    return 0.0 if x >= 40 else float(np.logaddexp(0, x))


def negative_binomial(k, a, r):
    k, a, r = map(np.float32, (k, a, r))
    choices = special.gammaln(a + k) - special.gammaln(a) - special.gammaln(k + 1)
    return choices + a * np.log(r) - (a + k) * np.log1p(r)


def far_sine(x):
    return 7.0 if x > 1e18 else math.sin(x)


def far_exponential(x):
    return 0.0 if x > 1e15 else np.exp(x)


@pytest.mark.parametrize(
    ("function", "formula", "options"),
    [
        (cut_softplus, "-log(1 - s(x))", {"let": SIGMOID}),
        (cut_softplus, "log(1 + exp(x))", {}),
        (lambda x: 7.0, "(1 - cos(x))/x^2", {"where": "0 < x < 1e-8"}),
        (lambda x: 1.01, "(x + 1) - x", {"where": "x > 1e20"}),
        (
            negative_binomial,
            "log(r^a/((a+k)*(1+r)^(a+k)*beta(a, k+1)))",
            {"args": "k,a,r", "int": "k", "where": ["0 <= k <= 1e9", "0 < a < 1000", "0 < r < 1"]},
        ),
        (far_sine, "sin(x)", {}),
        (far_exponential, "exp(x)", {}),
        (lambda x: 1 + (x > 5), "1", {}),
        (lambda x: float(x >= 1), "1 if x > 1 else 0", {}),
        (lambda x: float(x > 0.1001), "1 if x > 0.1 else 0", {}),
        (lambda x: 0.0 if x < -690 else math.exp(x), "exp(x)", {"where": "x < 0"}),
    ],
)
def test_a_gross_error_is_a_wrong_value(audit, faults, function, formula, options):
    assert any(fault.startswith("wrong-value") for fault in faults(audit(function, formula, **options)))


@pytest.mark.parametrize(
    ("function", "formula", "options"),
    [
        (lambda x: float(x > 0.1), "1 if x > 0.1 else 0", {"strict": True}),
        (lambda x: np.floor(10 * x), "floor(10*x)", {"where": "abs(x) < 1e6", "strict": True}),
        (lambda x: math.sin(x) ** 2 + math.cos(x) ** 2, "1", {"strict": True}),
        (lambda x, y: x, "x", {"args": "x,y"}),
        (lambda x: np.logaddexp(0, x), "-log(1 - s(x))", {"let": SIGMOID, "strict": True}),
        (lambda x: np.sin(x / 3), "sin(x/3)", {}),
        (special.rel_entr, "x*log(x/y)", {"args": "x,y", "where": ["x > 0", "y > 0"]}),
        (special.xlogy, "x*log(y)", {"args": "x,y", "where": "y > 0"}),
        (special.log_expit, "log(s(x))", {"let": SIGMOID}),
    ],
)
def test_rounding_is_no_fault(audit, function, formula, options):
    assert audit(function, formula, **options).verdict == "agrees"


def flushed(x):
    return 0.0 if abs(x) < sys.float_info.min else x


def test_a_flushed_result_fails_only_if_strict(audit, faults):
    options = {"function": lambda x: flushed(math.exp(x)), "formula": "exp(x)", "where": "x < 0"}
    answer = audit(**options)
    assert (answer.verdict, {finding.kind for finding in answer.findings}) == ("agrees", {"flushed"})
    assert faults(audit(**options, strict=True)) == {"flushed, moderate inputs"}


def test_a_flushed_input_is_no_fault_but_an_overflow_at_one_is(audit, faults):
    assert audit(lambda x: math.sqrt(flushed(x)), "sqrt(x)", where="x > 0").verdict == "agrees"
    overflow = audit(lambda x: -np.log(1 / np.float64(x)), "log(x)", where="x > 0")
    assert faults(overflow) == {"non-finite, -inf at extreme inputs"}


def test_a_function_is_judged_by_the_precision_that_it_returns(audit):
    def single(x):
        return np.arctan(np.float32(x))

    answer = audit(single, "atan(x)")
    assert (answer.verdict, answer.audit.dtype) == ("agrees", "float32")
    assert "computes atan(x) in float32" in repr(answer)
    assert audit(single, "atan(x)", dtype="float64").verdict == "faulty"
    assert audit(lambda x: single(x) if x > 0 else np.arctan(x), "atan(x)").verdict == "faulty"
