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

ONE_STEP = mdl("posterior of one observation")


@claim(
    "mle-is-mean",
    source=MEANS,
    uses=["mean-parametrization"],
    family=families() | PARETO,
    proofs=[CoqProof("Likelihood.v", "mle_is_mean", "any family, steep or not", whole=True)],
)
def mle_is_mean(let: Let, family: Family) -> Expr:
    """For x in the mean range, no parameter b makes x likelier than the member of mean x does."""
    x, b = let("x", family.means), let("b", family.parameters)
    best = family.maximum_likelihood(x)
    return (family.mean(best) == x) & (family.log_likelihood(b, x) <= family.log_likelihood(best, x))


@claim(
    "mle-is-mean-as-printed",
    source=MEANS,
    erratum=Erratum(
        "E14",
        "missing hypothesis",
        "Assume steepness, or let D(x‖y) be A*(x) − b(y)·x + A(b(y)) with b(y) the likeliest parameter.",
    ),
    family=TiltedPareto(Fraction(2)),
)
def mle_is_mean_as_printed(let: Let, family: Family) -> Expr:
    """For every x inside the convex core, the member that makes x likeliest has mean x."""
    x = let("x", family.interior)
    return family.mean(family.maximum_likelihood(x)) == x


@claim("mle-beyond-the-means", source=f"{MEANS}, repaired", family=PARETO)
def mle_beyond_the_means(let: Let, family: Family) -> Expr:
    """If the means end at that of b = 0, this member is the likeliest for every x beyond them."""
    x, b = let("x", reals(at_least=family.mean(0))), let("b", family.parameters)
    best = family.maximum_likelihood(x)
    return (best == 0) & (family.log_likelihood(b, x) <= family.log_likelihood(best, x))


def _posterior(family: Family, x: Value, y: Value, rival: Value) -> Expr:
    """By Bayes' rule, the probability of y after x, if y and `rival` were equally probable."""
    first, second = (exp(family.log_likelihood(family.canonical(mean), x)) for mean in (y, rival))
    return first / (first + second)


@claim(
    "posterior-one-step",
    source=ONE_STEP,
    uses=["divergence-is-bregman", "mle-is-mean"],
    family=families(),
    proofs=[CoqProof("Likelihood.v", "posterior_one_step", "any family", whole=True)],
)
def posterior_one_step(let: Let, family: Family) -> Expr:
    """For x in the convex core, Pʸ(x)/Pˣ(x) = exp(−D(x‖y)), and these weights give Bayes' posterior.

    The prior is uniform on two means y and z. If x is a mean too, the ratio is exp(−KL(Pˣ‖Pʸ)).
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
    source=ONE_STEP,
    erratum=Erratum(
        "E15",
        "missing hypothesis",
        "Assume that x lies in the convex core, or weigh y by exp(b(y)·x)/Z(b(y)).",
    ),
    family=Exponential(),
)
def posterior_one_step_as_printed(let: Let, family: Family) -> Expr:
    """For any observation x, the weights exp(−D(x‖y)) can be normalised, and then give Bayes' posterior.

    The prior is uniform on two means y and z, and D(x‖y) is A*(x) − b(y)·x + A(b(y)).
    """
    x, y, z = let("x", family.convex_support), let("y", family.means), let("z", family.means)
    weight, rival = (
        exp(family.log_likelihood(family.canonical(mean), x) - family.conjugate(x)) for mean in (y, z)
    )
    return (weight + rival > 0) & (_posterior(family, x, y, z) == weight / (weight + rival))
