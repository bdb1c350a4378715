"""The generated statement says all that the claim says."""

import pytest

from verify import erf, inf, log, log1p, reals, sqrt, tan, where, xlogy
from verify.kernel.general.sorts import NotGeneral
from verify.kernel.general.tracing import as_general
from verify.kernel.graph import variable
from verify.kernel.statement import Formula, Variable
from verify.prove.coq.translation import statement

x = variable("x")


def formula(hypotheses, conclusion):
    unrestricted = Formula((Variable("x", reals(), x, ()),), (), conclusion)
    return as_general(unrestricted.unrestricted(conclusion, *hypotheses))


@pytest.mark.parametrize(
    ("hypotheses", "conclusion", "expected"),
    [
        ([], 0 * log(x) == 0, r"0 < x_ /\ ((0 * (ln x_)) = 0)"),
        ([x > 1], x / x >= 1, r"(x_ > 1) -> x_ <> 0 /\ ((x_ / x_) >= 1)"),
        ([], log1p(x) <= x, r"0 < (1 + x_) /\ ((ln (1 + x_)) <= x_)"),
        ([], tan(x) >= x, r"(cos x_) <> 0 /\ (((sin x_) / (cos x_)) >= x_)"),
        ([], x**-2 > 0, r"x_ <> 0 /\ ((/ x_ ^ 2) > 0)"),
        ([], x**x > -1, r"0 < x_ /\ ((Rpower x_ x_) > (-1))"),
        ([], (x < 0) | (sqrt(x) >= 0), r"(~ (x_ < 0) -> 0 <= x_) /\ ((x_ < 0) \/ ((sqrt x_) >= 0))"),
        ([], log(x) < inf, r"0 < x_ /\ True"),
        ([x**x < 0], x > 0, r"(0 < x_ -> ((Rpower x_ x_) < 0)) -> (x_ > 0)"),
        ([xlogy(1, x) < -1], x > 0, r"((0 < x_ \/ 1 = 0 /\ x_ = 0) -> ((1 * ln x_) < (-1))) -> (x_ > 0)"),
        ([], where(x > 0, log(x), 0) < 1, r"((x_ > 0) -> 0 < x_) /\ ((when (x_ > 0) (ln x_) 0) < 1)"),
    ],
)
def test_each_side_must_have_a_value(hypotheses, conclusion, expected):
    assert statement(formula(hypotheses, conclusion)) == f"forall x_ : R, {expected}"


@pytest.mark.parametrize(
    ("hypotheses", "conclusion"),
    [([], erf(x) < 1), ([], x <= inf), ([x == inf], x > 0)],
)
def test_what_coq_would_read_otherwise_is_refused(hypotheses, conclusion):
    with pytest.raises(NotGeneral):
        statement(formula(hypotheses, conclusion))
