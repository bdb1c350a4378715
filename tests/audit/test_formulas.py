"""Audits against a formula. The faulty functions are local, so that no test rests on a library's bug."""

import math
import os
import time

import numpy as np
import pytest
from flint import fmpq

from verify import InputError, ceil, float64, known_fault, log, sqrt
from verify.audit.truth.sensitivity import Sensitivity
from verify.kernel.graph import variable
from verify.kernel.numbers.reals import precision

POISSON = {"formula": "x*log(x/y) - x + y", "args": "x,y", "where": ["x > 0", "y > 0"]}


def textbook_poisson(x, y):
    return x * np.log(np.float64(x) / y) - x + y


def clipped(x):
    return math.log(max(x, 1e-15))


def cut_off(x):
    return 0.0 if x > 35 else math.exp(-x)


def wrong_series(x):
    return x + x**2 / 2 + x**3 / 5 if abs(x) < 1e-4 else math.expm1(x)


def narrow_branch(x):
    return math.log(x) * (1 + 1e-9) if 17.25 < x < 17.26 else math.log(x)


def single_precision(x):
    return float(np.float32(math.atan(x)))


@pytest.mark.parametrize(
    ("function", "formula", "where"),
    [
        (clipped, "log(x)", "x > 0"),
        (cut_off, "exp(-x)", "x > 0"),
        (wrong_series, "expm1(x)", "x < 700"),
        (narrow_branch, "log(x)", "x > 0"),
        (single_precision, "atan(x)", ()),
    ],
)
def test_a_planted_fault_is_a_wrong_value(audit, function, formula, where):
    answer = audit(function, formula, where=where)
    assert answer.verdict == "faulty"
    assert answer.findings[0].kind == "wrong-value"


def test_textbook_divergence_shows_each_kind_and_each_regression_test_fails(audit, faults):
    answer = audit(textbook_poisson, **POISSON, cases=1200)
    assert faults(answer) == {
        "non-finite, -inf at extreme inputs",
        "non-finite, inf at extreme inputs",
        "wrong-value, extreme inputs",
    }
    assert {finding.kind for finding in answer.findings if not finding.fails} == {
        "wrong-sign",
        "cancellation",
    }
    assert 200 < len(answer.audit.samples) < 450
    for finding in answer.findings:
        names = {}
        exec(finding.test, names)
        [test] = [value for name, value in names.items() if name.startswith("test_")]
        with np.errstate(all="ignore"), pytest.raises(AssertionError):
            test()
        names["textbook_poisson"] = float64.poisson_divergence
        test()


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (float64.poisson_divergence, POISSON),
        (float64.categorical_divergence, {"formula": "kl(p, q)", "args": "p,q", "simplex": "p,q", "dim": 3}),
        (np.sqrt, {"formula": "sqrt(x)", "where": "x >= 0", "dtype": "float32", "max_ulps": 0.5}),
        (np.cbrt, {"formula": "x^(1/3)", "where": "x > 0"}),
        (
            lambda n: math.lgamma(range(n + 2)[-1]),
            {"formula": "loggamma(n+1)", "args": "n", "int": "n", "where": "n >= 0"},
        ),
        (lambda x: x[x == x] * 2, {"formula": "2*x"}),
        (lambda x: np.negative(x, out=x), {"formula": "-x", "vector": "x", "dim": "1..3"}),
    ],
)
def test_right_code_agrees_strictly(audit, function, options):
    answer = audit(function, strict=True, **options)
    assert (answer.verdict, answer.findings) == ("agrees", [])


def test_the_allowance_has_the_terms_of_its_definition():
    x, y = variable("x"), variable("y")
    sensitivity, point = Sensitivity(x * log(x / y), [x, y], [0, 1], 53), [fmpq(3), fmpq(2)]
    with precision(192):
        terms = [float(term) for term in sensitivity.condition_terms(point)]
        rounding = float(sensitivity.rounding(point))
    assert terms == pytest.approx([3 * math.log(1.5) + 3, 3])
    lower = 3 * (1 - 2**-10)
    assert rounding == pytest.approx(lower * (1 + 2 * math.log(lower / 2)))


@pytest.mark.parametrize(
    ("formula", "at", "expected"),
    [(sqrt, 4, 2 + 4 / 4), (abs, 4, 4), (ceil, 2**60, 0), (lambda u: (-u) ** 3, 2, 8 + 12 * 2)],
)
def test_an_operator_passes_on_the_error_of_its_argument_by_its_slope(formula, at, expected):
    x = variable("x")
    with precision(192):
        rounding = Sensitivity(formula(x + 1), [x], [], 53).rounding([fmpq(at - 1)])
    assert float(rounding) == pytest.approx(expected)


def test_a_removable_singularity_excuses_nothing(audit, faults):
    answer = audit(lambda p: (3**p - 3) / (p - 1), "(3^p - 3)/(p - 1)", args="p", where="1 < p < 2")
    assert faults(answer) == {"wrong-value, moderate inputs"}


def test_cancellation_fails_only_if_strict(audit, faults):
    options = {"function": lambda x: math.log(1 + x), "formula": "log(1 + x)", "where": "x > 0"}
    assert audit(**options).verdict == "agrees"
    assert "cancellation, extreme inputs" in faults(audit(**options, strict=True))


def test_max_ulps_is_the_stated_accuracy(audit, faults):
    options = {"function": lambda x: math.sqrt(x) * (1 + 2**-48), "formula": "sqrt(x)", "where": "x > 0"}
    assert "inaccurate, moderate inputs" in faults(audit(**options, max_ulps=8))
    assert audit(**options, max_ulps=40).verdict == "agrees"


def test_the_wrong_entry_of_a_vector_is_reproduced(audit):
    answer = audit(lambda x: x * np.array([1, 1.001]), "x", vector="x", dim=2)
    assert answer.findings[0].reproduce.endswith("[1]")


def test_a_known_fault_is_accepted_on_another_seed(audit):
    known = known_fault("it clips", "wrong-value", "extreme inputs")
    answer = audit(clipped, "log(x)", where="x > 0", known=known, seed=1)
    assert (answer.verdict, answer.findings[0].excuse) == ("agrees", "it clips")


def test_a_new_fault_fails_and_a_fixed_one_asks_to_be_removed(audit):
    known = known_fault("it clips", "wrong-value", "extreme inputs")
    assert audit(lambda x: clipped(min(x, 100)), "log(x)", where="x > 0", known=known).verdict == "faulty"
    fixed = audit(math.log, "log(x)", where="x > 0", known=known)
    assert fixed.verdict == "faulty"
    assert "remove it" in fixed.result.reason


def test_an_exception_and_a_crash_are_findings(audit):
    def fragile(x):
        return os._exit(9) if x == 0 else x * x / x if x < 100 else [][0]

    found = {finding.region: finding for finding in audit(fragile, "x", where="x >= 0").findings}
    assert found["crash at moderate inputs"].inputs == {"x": "0.0"}
    assert found["IndexError at moderate inputs"].got == "IndexError: list index out of range"


def test_a_hang_is_undecided_and_names_the_input(audit):
    answer = audit(lambda x: x or time.sleep(60), "x", where="x >= 0", timeout=1)
    assert answer.verdict == "undecided"
    assert "x = 0.0" in answer.result.reason


@pytest.mark.parametrize(
    ("formula", "where"), [("x", "x^2 < 0"), ("log(-1 - x^2)", ()), ("floor(log(exp(x)) - x)", "1 < x < 2")]
)
def test_too_few_decided_inputs_are_undecided(audit, formula, where):
    assert audit(lambda x: 7.0, formula, where=where, cases=90).verdict == "undecided"


@pytest.mark.parametrize(
    ("function", "options", "cause"),
    [
        ("no_such_module:f", {}, "No module named"),
        ("math:pi", {}, "not a function"),
        ("numpy:log", {"args": "x,x"}, "takes 1 argument"),
        (lambda x, y: x, {}, "missing a required argument"),
        (lambda x: [x, x], {}, r"shape \(2,\)"),
        (lambda x: None, {}, "returns no number"),
        (abs, {"args": "y"}, "which --args does not name"),
        (abs, {"args": "x,1+1"}, "neither a variable nor a constant"),
        (abs, {"args": "0"}, "names no variable"),
        (abs, {"batch_axis": 0}, "needs a vector"),
        (abs, {"vector": "x", "batch_axis": 2}, "batch-axis must be"),
        (abs, {"vector": "x", "dim": 10_001}, "sizes from 1 to 10000"),
        (abs, {"vector": "x", "dim": "2..1000"}, "at most 4 sizes above 32"),
        (abs, {"gradient": True, "int": "x"}, "no integer"),
        (np.exp, {"gradient": True}, "PyTorch or JAX"),
        (np.float16, {}, "returns float16"),
        (abs, {"timeout": math.nan}, "timeout must be"),
        (abs, {"max_ulps": math.nan}, "max-ulps"),
        (abs, {"known": known_fault("any")}, "name its kind"),
    ],
)
def test_bad_input_names_its_cause(audit, function, options, cause):
    with pytest.raises(InputError, match=cause):
        audit(function, "x", **options)
