"""The prior integrals I_m(x) that have a closed form."""

from __future__ import annotations

from fractions import Fraction

from hypothesis import strategies as st

from verify import Expr, Kinds, check

from ..sources import mdl
from .aimed_cases import PRIORS, Aimed, chosen, mixed
from .improper_priors import ImproperPrior

_INSIDE = st.integers(2, 8).map(lambda tenths: Fraction(tenths, 10))
_ON_EDGE = st.just(Fraction(0))
# Where in F_m the integral is known.
_DEPTHS = {
    "exponential-open-edge": _INSIDE,
    "exponential-closed-edge": _ON_EDGE,
    "gaussian-open-interval": _INSIDE,
    "poisson-pole": _INSIDE,
    "bernoulli-poles": _INSIDE,
    "plane-open-disc": _INSIDE,
    "triangle-poles": _INSIDE,
}


def _case(improper: ImproperPrior, size: int, edge: int, depth: Fraction) -> Aimed:
    m = improper.sizes()[size]
    return Aimed(improper, m, (improper.into_core(mixed(*chosen(improper.edges(m), edge), depth)),))


@check(
    "prior-integral-closed-form",
    names="The prior integral in worked examples",
    source=mdl("definition of F_m", "the prior integral is either finite or infinite"),
    covers=(),
    reconstructed=True,
    costly=True,
    case=Kinds(
        {
            name: st.builds(_case, PRIORS[name], st.integers(0, 5), st.integers(0, 15), depths)
            for name, depths in _DEPTHS.items()
        }
    ),
    variants={"the integral after one more observation": {"miscount": 1}},
)
def prior_integral_closed_form(case: Aimed, miscount: int = 0) -> Expr:
    """For improper priors on exponential, Gaussian, Poisson, Bernoulli and categorical families, I_m(x)
    equals its closed form at averages x in F_m.

    For example, exponential distributions with the prior density exp(c/y)/y² at the mean y, for c > 0, have
    I_m(x) = (e·x)^{m}·m!/(m·x − c)^{m+1}. The integral is computed with rigorous bounds on its error. The
    examples are not in the text.
    """
    improper, m, [x] = case.improper, case.m, case.points
    agrees: Expr = improper.prior.integral(x, m + miscount) == improper.closed_integral(x, m)
    return agrees
