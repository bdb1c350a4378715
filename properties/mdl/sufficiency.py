"""The posterior of a sequence depends only on its length and its average."""

from __future__ import annotations

from verify import Atoms, Expr, Family, Let, Prior, Value, claim, exp, mean, product, reals, sizes

from ..sources import mdl
from .aimed_cases import ON_THE_LINE, Aimed, aimed
from .jensen_gap import some_families


def _prior(let: Let, model: Family | Aimed) -> Prior:
    """For a family, a prior on two random means."""
    if isinstance(model, Family):
        return Prior(model, Atoms(let("atom", model.means, size=2), let("weight", reals(above=0), size=2)))
    assert isinstance(model.improper.prior, Prior)
    return model.improper.prior


@claim(
    "posterior-sufficiency",
    source=mdl("posterior of a sequence"),
    uses=["posterior-factorization"],
    model=some_families("gaussian", "binomial", "poisson", "gamma", "categorical", "random-1d")
    | aimed({"exponential-open-edge": ON_THE_LINE["exponential-open-edge"]}, points=0),
    m=sizes(1, 4),
)
def posterior_sufficiency(let: Let, model: Family | Aimed, m: int) -> Expr:
    """By Bayes' rule, m points of the core with average x̄ in F_m give ν-density exp(−m·D(x̄‖y))/I_m(x̄)."""
    prior = _prior(let, model)
    family = prior.family
    xs, y = let("x", family.core, size=m), let("y", family.means)
    let.assume(prior.is_proper(mean(xs), m))

    def likelihood(member: Value) -> Value:
        return product(family.likelihood_ratio(x, member) for x in xs)

    by_bayes: Value = likelihood(y) / prior.measure.integrate(likelihood)
    return by_bayes == exp(-m * family.divergence(mean(xs), y)) / prior.integral(mean(xs), m)
