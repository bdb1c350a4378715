"""The generated statement says all that the claim says."""

import pytest

from verify import erf, inf, log, reals, sqrt, xlogy
from verify.kernel.graph import variable
from verify.prove.coq.translation import NotExpressible, statement
from verify.prove.goal import Goal

x = variable("x")


@pytest.mark.parametrize(
    ("hypotheses", "conclusion", "expected"),
    [
        ([], 0 * log(x) == 0, r"0 < x_ /\ ((0 * (ln x_)) = 0)"),
        ([x > 1], x / x >= 1, r"(x_ > 1) -> x_ <> 0 /\ ((x_ / x_) >= 1)"),
        ([], x**-2 > 0, r"x_ <> 0 /\ ((/ x_ ^ 2) > 0)"),
        ([], x**x > -1, r"0 < x_ /\ ((Rpower x_ x_) > (-1))"),
        ([], (x < 0) | (sqrt(x) >= 0), r"(~ (x_ < 0) -> 0 <= x_) /\ ((x_ < 0) \/ ((sqrt x_) >= 0))"),
    ],
)
def test_each_side_must_have_a_value(hypotheses, conclusion, expected):
    assert statement(Goal([(x, reals())], hypotheses, conclusion)) == f"forall x_ : R, {expected}"


@pytest.mark.parametrize(
    ("hypotheses", "conclusion"),
    [([], erf(x) < 1), ([], x < inf), ([xlogy(1, x) < -1], x > 0), ([x**x < 0], x > 0)],
)
def test_what_coq_would_read_otherwise_is_refused(hypotheses, conclusion):
    with pytest.raises(NotExpressible):
        statement(Goal([(x, reals())], hypotheses, conclusion))
