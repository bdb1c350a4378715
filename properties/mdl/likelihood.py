"""Maximum likelihood, and the weight that one observation gives each member."""

from __future__ import annotations

from fractions import Fraction

from verify import (
    CoqProof,
    Erratum,
    Exponential,
    Expr,
    Family,
    Let,
    TiltedPareto,
    Value,
    all_of,
    claim,
    exp,
    families,
    implies,
    reals,
)

from ..sources import mdl
from .convex_core import PARETO
from .exponential_families import MEANS

_LIKELIEST = mdl(MEANS, "For any x the distribution")
_ONE_STEP = mdl("the posterior of one observation", "If the mean value parameter has prior distribution")


@claim(
    "mle-is-mean",
    names=[
        "The member of mean x has maximum likelihood at x",
        "maximum likelihood estimate",
        "MLE",
        "moment matching",
    ],
    source=_LIKELIEST,
    uses=["mean-parametrization"],
    family=families() | PARETO,
    proofs=[CoqProof("Likelihood.v", "mle_is_mean", "any family, steep or not", whole=True)],
)
def mle_is_mean(let: Let, family: Family) -> Expr:
    """If x is the mean of a member, no canonical parameter b makes the observation x likelier than that
    member does.
    """
    x, b = let("x", family.means), let("b", family.parameters)
    best = family.maximum_likelihood(x)
    return (family.mean(best) == x) & (family.log_likelihood(b, x) <= family.log_likelihood(best, x))


@claim(
    "mle-is-mean-as-printed",
    names="The likeliest member for any x has mean x, as printed",
    source=_LIKELIEST,
    erratum=Erratum(
        "E14",
        "missing hypothesis",
        "Assume that the family is steep. Or define D(x‖y) as A*(x) − b(y)·x + A(b(y)), where A = ln Z "
        "is the log partition function, A* its convex conjugate, and b(y) the canonical parameter of the "
        "mean y.",
        fault="The text says that for any x the maximum likelihood distribution is the member of mean x. A "
        "family that is not steep may have no such member: over the base density 2/t³ on [1, ∞), the "
        "means end at 2, and the likeliest member for x = 3 has the mean 2.",
        convention="Throughout, D(x‖y) is the Bregman form that E14 proposes. It equals the text's KL(Pˣ‖Pʸ) "
        "for means x and y, and also has a value where no member has the mean x.",
    ),
    family=TiltedPareto(Fraction(2)),
)
def mle_is_mean_as_printed(let: Let, family: Family) -> Expr:
    """For every x inside the convex core, the member that makes x likeliest has mean x. Its canonical
    parameter is b_{ML}(x).

    In the counterexample, the base density is 2/t³ on [1, ∞), and the number on the left is the mean of the
    likeliest member.
    """
    x = let("x", family.interior)
    return family.mean(family.maximum_likelihood(x)) == x


@claim(
    "mle-beyond-the-means",
    names=[
        "Beyond the means, the last member is the likeliest",
        "maximum likelihood in a family that is not steep",
    ],
    source=_LIKELIEST,
    family=PARETO,
)
def mle_beyond_the_means(let: Let, family: Family) -> Expr:
    """If the means end at that of the member with the canonical parameter 0, this member is the likeliest for
    every observation x beyond them.

    It is tested over Pareto base measures, whose families are not steep.
    """
    x, b = let("x", reals(at_least=family.mean(0))), let("b", family.parameters)
    best = family.maximum_likelihood(x)
    return (best == 0) & (family.log_likelihood(b, x) <= family.log_likelihood(best, x))


def _posterior(family: Family, x: Value, y: Value, rival: Value) -> Expr:
    """By Bayes' rule, the probability of y after x, if y and `rival` were equally probable."""
    first, second = (exp(family.log_likelihood(family.canonical(mean), x)) for mean in (y, rival))
    return first / (first + second)


@claim(
    "posterior-one-step",
    names=["The posterior after one observation", "Bayes' rule"],
    source=_ONE_STEP,
    uses=["divergence-is-bregman", "mle-is-mean"],
    family=families(),
    proofs=[CoqProof("Likelihood.v", "posterior_one_step", "any family", whole=True)],
)
def posterior_one_step(let: Let, family: Family) -> Expr:
    """For an observation x in the convex core and the member Pʸ of mean y, Pʸ(x)/Pˣ(x) = exp(−D(x‖y)). These
    weights give Bayes' posterior of a uniform prior on two means y and z.

    Pˣ(x) stands for exp A*(x), also where no member has the mean x. If x is a mean too, the ratio is
    exp(−KL(Pˣ‖Pʸ)).
    """
    x, y, z = let("x", family.core), let("y", family.means), let("z", family.means)
    weight, rival = exp(-family.divergence(x, y)), exp(-family.divergence(x, z))
    return all_of(
        [
            family.likelihood_ratio(x, y) == weight,
            _posterior(family, x, y, z) == weight / (weight + rival),
            implies(family.means.contains(x), family.likelihood_ratio(x, y) == exp(-family.kl(x, y))),
        ]
    )


@claim(
    "posterior-one-step-as-printed",
    names="The posterior after any one observation, as printed",
    source=_ONE_STEP,
    uses=["mle-is-mean-as-printed"],
    erratum=Erratum(
        "E15",
        "missing hypothesis",
        "Assume that x lies in the convex core. Or weight y by the likelihood exp(b(y)·x)/Z(b(y)) itself, "
        "where b(y) is the canonical parameter of y.",
        fault="After any observation x, the text weights the mean y by exp(−D(x‖y)). Outside the convex core "
        "D is infinite: for exponential distributions and x = 0 every weight is 0, although the "
        "likelihood is 1/y. That observation has probability 0, so here it fails only on a null set.",
    ),
    family=Exponential(),
)
def posterior_one_step_as_printed(let: Let, family: Family) -> Expr:
    """For any observation x, the weights exp(−D(x‖y)) of the means y can be normalised, and then give Bayes'
    posterior.

    The prior is uniform on two means y and z. D(x‖y) is taken as A*(x) − b(y)·x + A(b(y)), where A* is the
    convex conjugate of A, and b(y) is the canonical parameter of y.

    In the counterexample, the number on the left is the sum G of the two weights. The observation x = 0 lies
    in the convex support, but has probability 0 under every member.
    """
    x, y, z = let("x", family.convex_support), let("y", family.means), let("z", family.means)
    weight, rival = (
        exp(family.log_likelihood(family.canonical(mean), x) - family.conjugate(x)) for mean in (y, z)
    )
    return (weight + rival > 0) & (_posterior(family, x, y, z) == weight / (weight + rival))
