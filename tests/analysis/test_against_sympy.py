import pytest
import sympy
from flint import arb

import verify as v
from verify.kernel.numbers.reals import precision

FUNCTIONS = ["exp", "log", "sqrt", "tan", "asin", "atanh", "erf", "gamma", "loggamma"]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_third_derivatives_agree_with_sympy(name):
    x = sympy.Symbol("x")
    theirs = sympy.diff(getattr(sympy, name)(x**2) / (1 + x), x, 3).evalf(40, subs={x: sympy.Rational(2, 3)})
    ours = v.derivative(lambda t: getattr(v, name)(t**2) / (1 + t), v.rational("2/3"), 3)
    with precision(160):
        assert abs(v.enclose(ours, bits=128) - arb(str(theirs))) < 1e-30
