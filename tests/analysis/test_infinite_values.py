"""An infinity where an analysis needs a finite number leaves the value undecided."""

import pytest

import verify as v
from verify.analysis.roots.root import increasing_root
from verify.kernel.graph import apply
from verify.kernel.operators.special import hyp0f1

CASES = {
    "a parameter that is differentiated in": lambda: v.derivative(
        lambda p: v.integral(lambda x: x / (p + v.inf), 0, 1), 1
    ),
    "a value in the search for a root": lambda: increasing_root(lambda x: v.where(x < 1, x - 2, v.inf), 0, 3),
    "a constant of a special function": lambda: v.integral(lambda x: hyp0f1(v.inf, 1 / x), 0, 1),
    "the denominator in a logarithm": lambda: v.integral(lambda x: apply("xlog_ratio", x, x, v.inf), 1, 2),
}


@pytest.mark.parametrize("case", CASES)
def test_it_is_undecided(case):
    with pytest.raises(v.Undecided):
        v.enclose(CASES[case]())
