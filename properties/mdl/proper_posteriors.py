"""The sets F_m of averages at which m observations make the posterior proper."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from verify import (
    CoqProof,
    Expr,
    Let,
    TrivialIf,
    check,
    claim,
    iff,
    mean,
    rational,
    reals,
    sizes,
    trivial_if,
)
from verify.theory.prior_spaces import PriorSpace

from ..plots import growing_sets
from ..sources import mdl
from .aimed_cases import Aimed, aimed, named, scaled
from .improper_priors import TINY, ExponentialPole
from .improper_spaces import at_the_edge, pairs_at_the_edge
from .jensen_gap import CONVEXITY, EXTENSION, between
from .prior_integrals import INCREASE

_FILE, _ANY_PRIOR = "ProperPosteriors.v", "any family, and any prior on its means, proper or not"


@check(
    "fm-membership",
    names=["F_m in worked examples", "when the posterior is proper"],
    source=mdl("definition of F_m", "the prior integral is either finite or infinite"),
    uses=["posterior-sufficiency"],
    reconstructed=True,
    case=aimed(),
    variants={
        "closed form of F_(m+1)": {"miscount": 1},
        "edge moved by one part in 10^20": {"scale": 1 + Fraction(1, 10**20)},
    },
)
def fm_membership(case: Aimed, miscount: int = 0, scale: Fraction = Fraction(1)) -> TrivialIf:
    """For improper priors on exponential, Gaussian, Poisson, Bernoulli and categorical families, an average x
    makes I_m(x) finite exactly when it lies in the closed form of F_m.

    For example, exponential distributions with the prior density exp(c/y)/y² at the mean y, for c > 0, have
    F_m = (c/m, ∞). Finiteness is decided from the tails of the integral. The examples are not in the text.
    """
    improper, m, [x] = case.improper, case.m, case.points
    listed = improper.closed_form(scaled(x, scale), m + miscount)
    return trivial_if(improper.is_proper_everywhere(m), iff(improper.prior.is_proper(x, m), listed))


@claim(
    "fm-convex",
    names=[
        "F_m is convex, for a prior without mass on the boundary",
        "F_m is convex",
        "F_n is convex",
        "convexity of the set of proper posteriors",
    ],
    main=True,
    source=mdl(CONVEXITY, "First we will prove that"),
    uses=["fm-convex-bound", "jensen-gap-bound"],
    reconstructed=True,
    space=at_the_edge(),
    proofs=[
        CoqProof(_FILE, "fm_convex", _ANY_PRIOR, whole=True),
        CoqProof(
            "SeriesPrior.v",
            "steep_F1_has_an_edge",
            "One example, to show that F_m can have an edge: for an improper prior on a sequence of "
            "Bernoulli means, F_1 is (1/2, 1].",
        ),
    ],
)
def fm_convex(let: Let, space: PriorSpace) -> TrivialIf:
    """For any prior ν on the means M and any sample size m ≥ 1, if x₀ and x₁ lie in F_m, so does
    (1−s)·x₀ + s·x₁ for 0 ≤ s ≤ 1.

    A prior with mass on the boundary of the convex core, such as a Bernoulli prior with an atom at 0, is not
    covered.
    """
    nu, m = space.prior(let, "nu"), space.sample_size(let, "m")
    x0, x1, s = space.point(let, "x0"), space.point(let, "x1"), let("s", reals(at_least=0, at_most=1))
    let.assume(nu.is_proper(x0, m))
    let.assume(nu.is_proper(x1, m))
    return trivial_if(space.is_proper_everywhere(), nu.is_proper((1 - s) * x0 + s * x1, m))


@claim(
    "fm-increasing",
    names=[
        "F_m increases with m, for a prior without mass on the boundary",
        "F_m increases with m",
        "F_n is increasing",
        "the sets F_m are nested",
    ],
    main=True,
    plot=growing_sets,
    source=INCREASE,
    uses=["prior-integral-decreasing"],
    reconstructed=True,
    space=at_the_edge(),
    proofs=[CoqProof(_FILE, "fm_increasing", _ANY_PRIOR, whole=True)],
)
def fm_increasing(let: Let, space: PriorSpace) -> TrivialIf:
    """For any prior ν on the means M and any sample size m ≥ 1, every average x in F_m lies in F_{m+1}.

    A prior with mass on the boundary of the convex core, such as a Bernoulli prior with an atom at 0, is not
    covered.
    """
    nu, m, x = space.prior(let, "nu"), space.sample_size(let, "m"), space.point(let, "x")
    let.assume(nu.is_proper(x, m))
    return trivial_if(space.is_proper_everywhere(), nu.is_proper(x, m + 1))


@claim(
    "fm-extension",
    names=[
        "F_m extends to F_n, for a prior without mass on the boundary",
        "F_m extends to F_n",
        "extension theorem",
        "Theorem 4",
    ],
    main=True,
    source=EXTENSION,
    uses=["fm-extension-bound", "jensen-gap-bound"],
    reconstructed=True,
    space=at_the_edge(),
    further=sizes(1, 6),
    proofs=[CoqProof(_FILE, "fm_extension", _ANY_PRIOR, whole=True)],
)
def fm_extension(let: Let, space: PriorSpace, further: int) -> TrivialIf:
    """For any prior ν on the means M and sample sizes m ≥ 1 and k ≥ 1, if x₁ lies in F_m and x₀ in the convex
    core, then (1−s)·x₀ + s·x₁ lies in F_{m+k}, where s = m/(m + k). The text writes n for m + k.

    A prior with mass on the boundary of the convex core, such as a Bernoulli prior with an atom at 0, is not
    covered.
    """
    nu, m = space.prior(let, "nu"), space.sample_size(let, "m")
    x0, x1 = let("x0", space.data), space.point(let, "x1")
    let.assume(nu.is_proper(x1, m))
    s = rational(m) / (m + further)
    return trivial_if(space.is_proper_everywhere(), nu.is_proper((1 - s) * x0 + s * x1, m + further))


@claim(
    "fm-full-space",
    names="One more observation makes F_n the whole space",
    source=mdl("the remark on a convex core that is the whole space", "An important special case is when"),
    uses=["fm-extension"],
    space=at_the_edge(named("gaussian", "plane")),
    proofs=[CoqProof(_FILE, "fm_full_space", _ANY_PRIOR, whole=True)],
)
def fm_full_space(let: Let, space: PriorSpace) -> TrivialIf:
    """For a prior on the means M, if the convex core is all of ℝᵈ and F_n is not empty, then F_{n+1} is all
    of ℝᵈ.
    """
    nu, n = space.prior(let, "nu"), space.sample_size(let, "n")
    x1, x = space.point(let, "x1"), let("x", space.data)
    let.assume(space.has_full_core())
    let.assume(nu.is_proper(x1, n))
    return trivial_if(space.is_proper_everywhere(), nu.is_proper(x, n + 1))


@check(
    "fm-extension-tight",
    names="The extension of F_m is tight",
    source=mdl("the example for Theorem 4", "The next example shows that"),
    uses=["fm-extension", "fm-membership"],
    reconstructed=True,
    case=aimed(named("exponential-open-edge")),
    further=sizes(1, 6),
    variants={
        "for the prior whose F_m is closed": {"damped": True},
        "with the share m/(n+1)": {"miscount": 1},
    },
)
def fm_extension_tight(case: Aimed, further: int, damped: bool = False, miscount: int = 0) -> Expr:
    """Take exponential distributions, and the prior density exp(c/y)/y² at the mean y, for c > 0. For n > m,
    F_n holds exactly the points (1 − m/n)·x₀ + (m/n)·x₁ with x₀ in the convex core and x₁ in F_m.

    Only a hint of the example survives in the text, so this prior is a guess. The test splits each point with
    x₀ next to 0.
    """
    assert isinstance(case.improper, ExponentialPole)
    nu, [point], m, n = replace(case.improper, damped=damped).prior, case.points, case.m, case.m + further
    s = Fraction(m, n + miscount)
    x = s * point
    # A larger x₁ is the more likely to lie in F_m. This x₀ leaves it all but less than any distance drawn.
    x0 = TINY * x
    x1 = (x - (1 - s) * x0) / s
    return iff(nu.is_proper(x, n), nu.family.core.contains(x0) & nu.is_proper(x1, m))


@claim(
    "prediction-prefix-closed",
    names="A proper posterior stays proper",
    source=mdl("definition of an exponential prediction system", "Further we will assume that if"),
    uses=["fm-extension", "posterior-sufficiency"],
    space=at_the_edge(),
    k=sizes(1, 3),
    proofs=[CoqProof(_FILE, "prediction_prefix_closed", _ANY_PRIOR, whole=True)],
)
def prediction_prefix_closed(let: Let, space: PriorSpace, k: int) -> TrivialIf:
    """A posterior on the means M that is proper after m observations stays so after any k more from the
    convex core.
    """
    nu, m = space.prior(let, "nu"), space.sample_size(let, "m")
    average, further = space.point(let, "average"), let("x", space.data, size=k)
    let.assume(nu.is_proper(average, m))
    new_average = between(average, mean(further), rational(k) / (m + k))
    return trivial_if(space.is_proper_everywhere(), nu.is_proper(new_average, m + k))


@claim(
    "common-initial-sequence",
    names="One initial sequence normalises two priors",
    source=mdl("proof of Theorem 7", "Find initial data sequences for"),
    uses=["fm-extension"],
    space=pairs_at_the_edge(),
    proofs=[CoqProof(_FILE, "common_initial_sequence", "any family, and any two priors", whole=True)],
)
def common_initial_sequence(let: Let, space: PriorSpace) -> TrivialIf:
    """If each of two priors on the means M of one family has a proper posterior after some sequence, then
    both have one after the two sequences joined.
    """
    nu1, m1, x1 = space.prior(let, "nu1"), space.sample_size(let, "m1"), space.point(let, "x1")
    nu2, m2, x2 = space.prior(let, "nu2"), space.sample_size(let, "m2"), space.point(let, "x2")
    let.assume(nu1.is_proper(x1, m1))
    let.assume(nu2.is_proper(x2, m2))
    x = between(x1, x2, rational(m2) / (m1 + m2))
    return trivial_if(space.is_proper_everywhere(), nu1.is_proper(x, m1 + m2) & nu2.is_proper(x, m1 + m2))
