"""The inputs that an audit reaches: ordinary regions, infinities, batches and long vectors."""

import math

import numpy as np
import pytest
from scipy import special

from verify import InputError, exp, log
from verify.audit.truth.infinities import Limits
from verify.kernel.graph import variable
from verify.kernel.numbers.reals import NEG_INF, ZERO
from verify.kernel.numbers.truth import Undefined
from verify.kernel.vectors import Vector, total

# An array hides these from the reading of a function's constants.
HOLE = np.array([30, 40, 50, 60])


def holed(x, y):
    return 0.0 if 30 < x < 40 and 50 < y < 60 else math.hypot(x, y)


def opaquely_holed(x, y):
    return 0.0 if HOLE[0] < x < HOLE[1] and HOLE[2] < y < HOLE[3] else math.hypot(x, y)


def boxed(x, y, z):
    return 0.0 if 3.1 < x < 3.2 and 510 < y < 520 and -7.5 < z < -7.4 else x + y + z


@pytest.mark.parametrize(
    ("function", "formula", "options"),
    [
        (holed, "sqrt(x^2 + y^2)", {"args": "x,y"}),
        (opaquely_holed, "sqrt(x^2 + y^2)", {"args": "x,y", "cases": None}),
        (boxed, "x + y + z", {"args": "x,y,z", "cases": None}),
        (lambda x, y: 1.0, "1 if x^2 + y^2 < 7 or x^2 + y^2 > 7.00001 else 0", {"args": "x,y"}),
        (lambda x, y: x, "y", {"args": "x,y", "where": "(x - 300)^2 + (y - 70)^2 < 1/100"}),
    ],
)
def test_a_small_region_is_found(audit, faults, function, formula, options):
    assert "wrong-value, moderate inputs" in faults(audit(function, formula, **options))


def entropy_of_logits(z):
    logs = special.log_softmax(z)
    return -np.sum(np.exp(logs) * logs)


def test_a_closed_infinite_end_is_tried_and_an_open_one_is_not(audit, faults):
    options = {"formula": "entropy(exp(z)/sum(exp(z)))", "args": "z", "vector": "z", "dim": 3}
    answer = audit(entropy_of_logits, **options, where="-inf <= z <= 100")
    assert faults(answer) == {"non-finite, nan at infinite inputs"}
    assert "[-inf, 100]" in answer.result.statement
    assert audit(entropy_of_logits, **options, where="-inf < z <= 100").verdict == "agrees"


@pytest.mark.parametrize(
    ("formula", "where", "limit"),
    [
        ("x/(1 + x)", "0 <= x <= inf", 1),
        ("x*exp(x)", "-inf <= x <= 0", 0),
        ("(1 + 1/x)^x", "1 <= x <= inf", math.e),
        ("(2^x + 3^x)^(1/x)", "x >= 1 and abs(x) <= inf", 3),
        ("log(1 + exp(x)) - x", "x == inf or x > 0", 0),
        ("x - log(x)", "1 <= x <= inf", math.inf),
    ],
)
def test_the_true_value_at_infinity_is_the_limit(audit, formula, where, limit):
    findings = audit(lambda x: math.nan, formula, where=where, cases=90).findings
    [expected] = [finding.expected for finding in findings if finding.region == "nan at infinite inputs"]
    assert float(expected) == pytest.approx(limit)


@pytest.mark.parametrize(
    ("function", "formula", "options"),
    [
        (np.sin, "sin(x)", {"where": "0 <= x <= inf"}),
        (np.subtract, "x - y", {"args": "x,y", "where": ["0 <= x <= inf", "0 <= y <= inf"]}),
        (np.logaddexp, "log(exp(x) + exp(y))", {"args": "x,y", "where": ["abs(x) <= inf", "-inf <= y"]}),
        (special.softmax, "exp(x)/sum(exp(x))", {"vector": "x", "dim": 3, "where": "-inf <= x"}),
    ],
)
def test_nan_is_no_fault_where_there_is_no_limit(audit, function, formula, options):
    assert audit(function, formula, **options).verdict == "agrees"


@pytest.mark.parametrize("other", [[NEG_INF] * 3, [NEG_INF, NEG_INF, ZERO]])
def test_a_fully_masked_vector_has_no_divergence(other):
    a, b = (Vector(variable(f"{name}{index}") for index in range(3)) for name in "ab")
    divergence = total(exp(a) / total(exp(a)) * (a - b + log(total(exp(b))) - log(total(exp(a)))))
    with pytest.raises(Undefined):
        Limits([divergence], [*a, *b])([NEG_INF] * 3 + other)


def test_a_limit_that_is_not_found_is_no_pass(audit):
    answer = audit(lambda x: 1.0, "exp(exp(exp(x)))/exp(exp(exp(x)))", where="0 < x < 1 or x == inf")
    assert answer.verdict == "undecided"
    assert "infinite inputs" in answer.result.reason


def shared_maximum(x, y):
    top = np.max(np.maximum(x, y))
    return top + np.log(np.exp(x - top) + np.exp(y - top))


def first_block_only(x):
    result = np.arctan(x)
    if np.size(x) > 1024:
        result[1024:] = 0
    return result


def one_branch_for_all(x, power):
    return x**power if np.all(x > 0) else -(np.abs(x) ** power)


@pytest.mark.parametrize(
    ("function", "formula", "options"),
    [
        (shared_maximum, "log(exp(x) + exp(y))", {"args": "x,y", "where": ["abs(x) < 1e4", "abs(y) < 1e4"]}),
        (first_block_only, "atan(x)", {}),
        (
            lambda x, n: one_branch_for_all(x, range(10)[n]),
            "x^n if x > 0 else -abs(x)^n",
            {"args": "x,n", "int": "n", "where": ["1 <= n <= 3", "abs(x) < 1e3"]},
        ),
        (special.softmax, "exp(x)/sum(exp(x))", {"vector": "x", "dim": 3, "batch_axis": 0}),
        (lambda x: x.T if len(x) == 4 == x.shape[1] else x, "x", {"vector": "x", "dim": 4, "batch_axis": 0}),
    ],
)
def test_a_fault_that_needs_a_batch_is_found(audit, faults, function, formula, options):
    found = faults(audit(function, formula, **options))
    assert found
    assert all(fault.endswith("in a batch") for fault in found)


@pytest.mark.parametrize(
    ("function", "formula", "options", "is_batched"),
    [
        (np.hypot, "sqrt(x^2 + y^2)", {"args": "x,y"}, True),
        (lambda x, y: special.log_softmax([x, y])[0], "x - log(exp(x) + exp(y))", {"args": "x,y"}, False),
        (lambda x: np.mean(np.arctan(x)), "atan(x)", {}, False),
        (special.softmax, "exp(x)/sum(exp(x))", {"vector": "x", "dim": 3}, False),
        (special.softmax, "exp(x)/sum(exp(x))", {"args": "x,axis=1", "vector": "x", "batch_axis": 0}, True),
        (special.logsumexp, "log(sum(exp(x)))", {"args": "x,0", "vector": "x", "batch_axis": -1}, True),
    ],
)
def test_only_a_function_of_batches_gets_them(audit, function, formula, options, is_batched):
    answer = audit(function, formula, **options)
    assert (answer.verdict, "batches of up to" in repr(answer)) == ("agrees", is_batched)


def test_an_axis_that_the_function_ignores_is_bad_input(audit):
    with pytest.raises(InputError, match="takes no batch along axis 0: it returns one number"):
        audit(special.logsumexp, "log(sum(exp(x)))", vector="x", dim=2, batch_axis=0)


def short_sum(x):
    return np.sum(x[:1000])


def test_long_vectors(audit, faults):
    options = {"vector": "x", "dim": 1500, "where": "abs(x) < 1e30"}
    answer = audit(short_sum, "sum(x[i] for i in range(len(x)))", **options)
    assert "wrong-value, moderate inputs" in faults(answer)
    assert len(repr(answer)) < 2000
    assert audit(lambda x: sum(x.tolist()), "sum(x)", **options).verdict == "agrees"
    assert audit(special.softmax, "exp(x)/sum(exp(x))", **options).verdict == "agrees"
    with pytest.raises(InputError, match="whole vectors"):
        audit(np.var, "mean([(t - mean(x))^2 for t in x])", **options)
