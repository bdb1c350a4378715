"""The posterior of a sequence depends only on its length and its average."""

from __future__ import annotations

from typing import cast

from verify import CoqProof, Expr, Let, Prior, Value, claim, exp, mean, product, sizes
from verify.strategies import finite_priors
from verify.theory.prior_spaces import PriorSpace

from ..sources import mdl
from .aimed_cases import named
from .divergence import SEQUENCE
from .improper_spaces import near_the_edge


@claim(
    "posterior-sufficiency",
    names=[
        "The posterior depends only on the size and the average of the sample",
        "sufficiency of the sample average",
    ],
    source=mdl(SEQUENCE, "Since the first factor does not depend on"),
    uses=["posterior-factorization"],
    space=finite_priors(atoms=2) | near_the_edge(named("exponential-open-edge")),
    m=sizes(1, 4),
    proofs=[
        CoqProof(
            "ProperPosteriors.v",
            "posterior_sufficiency",
            "any family, and any prior on its means, proper or not",
            whole=True,
        )
    ],
)
def posterior_sufficiency(let: Let, space: PriorSpace, m: int) -> Expr:
    """After m observations from the convex core whose average x̄ lies in F_m, Bayes' posterior has the
    density exp(−m·D(x̄‖y))/I_m(x̄) at the mean y, relative to the prior ν on the means M. The formula divides
    each likelihood Pʸ(x) by its supremum Pˣ(x) = exp A*(x), which cancels.
    """
    nu, family = cast(Prior, space.prior(let, "nu")), space.family
    xs, y = let("x", family.core, size=m), let("y", family.means)
    let.assume(nu.is_proper(mean(xs), m))

    def likelihood(member: Value) -> Value:
        return product(family.likelihood_ratio(x, member) for x in xs)

    by_bayes: Value = likelihood(y) / nu.measure.integrate(likelihood)
    return by_bayes == exp(-m * family.divergence(mean(xs), y)) / nu.integral(mean(xs), m)
