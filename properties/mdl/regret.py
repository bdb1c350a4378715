"""Regret at a finite horizon: NML, regret-2 and sequential NML."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from fractions import Fraction

from hypothesis import strategies as st

from verify import (
    Atoms,
    Bernoulli,
    Binomial,
    Categorical,
    CoqProof,
    Erratum,
    Expr,
    Family,
    Gamma,
    Gaussian,
    Geometric,
    InverseGaussian,
    Kinds,
    Let,
    Model,
    Poisson,
    Simplex,
    Tweedie,
    Value,
    Vector,
    all_of,
    check,
    claim,
    exp,
    families,
    implies,
    jeffreys_integral,
    log,
    maximum,
    mean,
    nml,
    reals,
    regret,
    sequence_log_likelihood,
    shtarkov_sum,
    sizes,
    snml,
    total,
)
from verify.strategies import families_with_boundary
from verify.theory.prior_spaces import Samples

from ..sources import mdl
from .jensen_gap import between
from .regret_samples import FAMILIES, draws, kinds, observed

_NML = "minimax regret and the NML distribution"
_PICKS = st.lists(st.integers(0, 20), min_size=1, max_size=4)
_POSITIVE = reals(above=0)
_SHARES = reals(above=0, at_most=1)
_MOST_SEQUENCES = 16


def _letters(family: Family) -> list[Value]:
    assert isinstance(family.base, Atoms)
    return list(family.base.points)


@claim(
    "nml-minimax",
    names=[
        "NML attains the minimax regret",
        "Shtarkov sum",
        "Shtarkov's theorem",
        "normalised maximum likelihood",
        "parametric complexity",
    ],
    source=mdl(_NML, "the minimax regret is assumed if we code"),
    family=kinds("bernoulli", "categorical", "random-1d")
    | Kinds({"binomial": st.builds(Binomial, sizes(2, 3))}),
    is_restricted=st.booleans(),
)
def nml_minimax(let: Let, family: Family, is_restricted: bool) -> Expr:
    """The normalised maximum likelihood (NML) distribution has the same regret on every sequence of n
    observations: the logarithm of the Shtarkov sum, which adds up the maximised likelihoods of all those
    sequences. No distribution on the sequences has a smaller greatest regret.

    This holds as well when only the members with means in an interval compete.
    """
    letters, over = _letters(family), None
    if is_restricted and isinstance(family, Binomial):
        a = let("a", family.means)
        over = reals(at_least=a, at_most=let("b", reals(above=a, below=family.trials)))
    n = _horizon(letters)
    sequences = list(itertools.product(letters, repeat=n))
    other, share = let("other", Simplex(len(sequences), interior=True)), let("share", _SHARES)
    code, minimax = [nml(family, xs, over=over) for xs in sequences], log(shtarkov_sum(family, n, over=over))
    # Every distribution is one of these, and most of them lie near NML, where the bound is tight.
    rival = between(Vector(code), other, share)
    worst = maximum([regret(family, xs, q, over=over) for xs, q in zip(sequences, rival, strict=True)])
    is_even = all_of(
        regret(family, xs, p, over=over) == minimax for xs, p in zip(sequences, code, strict=True)
    )
    return (total(code) == 1) & is_even & (worst >= minimax)


def _horizon(letters: list[Value]) -> int:
    return max(n for n in (1, 2, 3) if len(letters) ** n <= _MOST_SEQUENCES)


@check(
    "nml-horizon-dependent",
    names=["NML depends on the sample size", "horizon dependence of normalised maximum likelihood"],
    source=mdl(_NML, "In general the optimal code for"),
    family=st.builds(Binomial, sizes(2, 4)),
    n=sizes(2, 3),
    variants={
        "sequential NML": {"code": snml},
        "Bernoulli, which is symmetric": {"instead": Bernoulli()},
    },
)
def nml_horizon_dependent(
    family: Family, n: int, *, code: Callable[..., Expr] = nml, instead: Family | None = None
) -> Expr:
    """The probability that normalised maximum likelihood (NML) gives to a first observation of 1 can depend
    on the sample size n. It does in the binomial families of 2 to 4 trials.
    """
    family = instead or family
    rests = itertools.product(_letters(family), repeat=n - 1)
    at_horizon_n: Value = total(code(family, [1, *rest]) for rest in rests)
    return at_horizon_n != code(family, [1])


_REGRET_2 = mdl("definition of regret-2", "If the optimal distribution from the exponential family")
_DENSITIES = mdl("definition of regret-2", "If the sample space is not finite")
_ANY_SAMPLE = "every family and every sample; the best member is one with a mean in the open range"


@claim(
    "regret-ratio",
    names=["The regret is a log likelihood ratio", "conditional regret", "regret-2"],
    source=_REGRET_2,
    uses="mle-is-mean",
    proofs=[CoqProof("Regret.v", "regret_ratio", _ANY_SAMPLE, whole=True)],
    samples=draws(families()),
)
def regret_ratio(let: Let, samples: Samples) -> Expr:
    """Let a predictor give the probability q to the rest of a sequence xⁿ of average x̄, after its start. Its
    regret-2 against the member Pᵗ of mean t is ln Pᵗ(xⁿ) − ln q. That is at most REG, and
    REG = ln(P^{x̄}(xⁿ)/q) if x̄ is a mean.
    """
    family, xs = samples.family, samples.sequence(let, "x")
    t, q = let("t", family.means), let("q", _POSITIVE)
    against_t = -log(q) + sequence_log_likelihood(family, xs, t)
    greatest = regret(family, xs, q)
    is_attained = greatest == sequence_log_likelihood(family, xs, mean(xs)) - log(q)
    return (against_t <= greatest) & implies(family.means.contains(mean(xs)), is_attained)


@claim(
    "regret-ratio-on-the-boundary",
    names="The regret is a log likelihood ratio on the boundary",
    source=_REGRET_2,
    covers=["regret-ratio"],
    uses="regret-ratio",
    samples=draws(families_with_boundary()),
)
def regret_ratio_on_the_boundary(let: Let, samples: Samples) -> Expr:
    """Let a predictor give the probability q to the rest of a sequence xⁿ, after its start. Then
    REG = ln(P^{x̄}(xⁿ)/q) also if the average x̄ lies on the boundary of the convex core. Here P^{x̄} is the
    extended member of mean x̄.
    """
    family, xs, q = samples.family, samples.sequence(let, "x"), let("q", _POSITIVE)
    let.assume(~family.means.contains(mean(xs)))
    return regret(family, xs, q) == sequence_log_likelihood(family, xs, mean(xs)) - log(q)


@claim(
    "regret-ratio-as-printed",
    names="The regret is the log likelihood ratio of any member, as printed",
    source=_REGRET_2,
    erratum=Erratum(
        "E8",
        "misprint",
        "Write P^{x̄} for Pᵗ in the numerator.",
        fault="The text defines the regret REG against the best member P^{x̄}, but its next line has the "
        "member Pᵗ of an arbitrary mean t in the numerator. The two lines agree only if t is the "
        "average x̄.",
    ),
    # One kind for each sort of base measure.
    family=kinds("binomial", "poisson", "gaussian", "gamma", "tweedie", "categorical"),
    picks=_PICKS,
)
def regret_ratio_as_printed(let: Let, family: Family, picks: list[int]) -> Expr:
    """Let a predictor give the probability q to the rest of a sequence xⁿ, after its start. Then
    REG = ln(Pᵗ(xⁿ)/q), for the member Pᵗ of any mean t.

    In the counterexample, “picks” numbers the observations xⁿ among the points of the support, from 0. For
    counts, it is the data themselves.
    """
    xs, t, q = observed(family, picks), let("t", family.means), let("q", reals(above=0, below=1))
    return regret(family, xs, q) == sequence_log_likelihood(family, xs, t) - log(q)


@claim(
    "regret-density-form",
    names="The regret with densities in place of probabilities",
    source=_DENSITIES,
    uses="regret-ratio",
    proofs=[CoqProof("Regret.v", "regret_density_form", _ANY_SAMPLE, whole=True)],
    samples=draws(families(), spanning=True),
)
def regret_density_form(let: Let, samples: Samples) -> Expr:
    """With densities relative to the member P^{y₀}, the regret on a sequence of the start xⁿ and the rest uᵏ
    is REG − ln P^{y₀}(xⁿ), if the average a of the whole sequence is a mean.

    So a change of that member, the text's P₀, shifts it by a term in the start alone, the same for every
    predictor and continuation.
    """
    family, start, rest = samples.family, samples.sequence(let, "start"), samples.sequence(let, "rest")
    y0, q = let("y0", family.means), let("q", _POSITIVE)
    D, average = family.divergence, mean([*start, *rest])
    let.assume(family.means.contains(average))
    best_against_p0 = total(D(x, y0) - D(x, average) for part in (start, rest) for x in part)
    predictor_against_p0 = log(q) - sequence_log_likelihood(family, rest, y0)
    shifted = regret(family, [*start, *rest], q) - sequence_log_likelihood(family, start, y0)
    return best_against_p0 - predictor_against_p0 == shifted


@claim(
    "regret-density-form-on-the-boundary",
    names="The regret with densities, on the boundary",
    source=_DENSITIES,
    covers=["regret-density-form"],
    uses="regret-density-form",
    samples=draws(families_with_boundary()),
)
def regret_density_form_on_the_boundary(let: Let, samples: Samples) -> Expr:
    """With densities relative to the member P^{y₀}, the regret on a sequence of the start xⁿ and the rest uᵏ
    is REG − ln P^{y₀}(xⁿ) also for short sequences, whose average may lie on the boundary of the convex core.
    """
    family, start, rest = samples.family, samples.sequence(let, "start"), samples.sequence(let, "rest")
    y0, q = let("y0", family.means), let("q", _POSITIVE)
    xs, D = [*start, *rest], family.divergence
    best_against_p0 = total(D(x, y0) - D(x, mean(xs)) for x in xs)
    predictor_against_p0 = log(q) - sequence_log_likelihood(family, rest, y0)
    shifted = regret(family, xs, q) - sequence_log_likelihood(family, start, y0)
    return best_against_p0 - predictor_against_p0 == shifted


class Reordering(Model):
    """Picks two observations x and z of a family, to be seen as x, x, z and as x, z, x."""

    family: Family
    pick: int

    @property
    def points(self) -> list[Value | Fraction | int]:
        base = self.family.base
        # From an end of a finite alphabet, no symmetry makes the two orders agree by accident.
        if isinstance(base, Atoms):
            return observed(self.family, [0, 1 + self.pick % (len(base.points) - 1)])
        return observed(self.family, [self.pick, self.pick + 3])


def _jeffreys_evidence(family: Family, xs: list[Value | Fraction | int], miscount: int) -> Value:
    best = exp(sequence_log_likelihood(family, xs, mean(xs)))
    return best * jeffreys_integral(family, mean(xs), len(xs) + miscount)


@check(
    "snml-exchangeable-iff-jeffreys",
    names=[
        "SNML is exchangeable exactly if it is Jeffreys' predictor",
        "sequential normalised maximum likelihood",
    ],
    source=mdl(
        "the consequence of the optimality of Jeffreys' prior", "This theorem has important consequences"
    ),
    uses=["jeffreys-optimal", "mixture-exchangeable"],
    costly=True,
    # An identity between integrals costs about a second, so most families get one case each.
    case=Kinds(
        {
            "binomial": st.builds(Reordering, FAMILIES["binomial"], sizes(0, 7)),
            "poisson": st.builds(Reordering, st.just(Poisson()), sizes(0, 7)),
            "categorical": st.builds(Reordering, st.builds(Categorical, sizes(3, 5)), sizes(0, 1)),
        }
        | {
            family.name: Reordering(family, pick)
            for family, pick in [
                (Gaussian(Fraction(3, 2)), 1),
                (Gamma(Fraction(2)), 2),
                (Tweedie(), 0),
                (Bernoulli(), 0),
                (Geometric(), 1),
                (InverseGaussian(Fraction(2)), 2),
            ]
        }
    ),
    variants={
        "Poisson is exchangeable too": {"exchangeable": (Gaussian, Gamma, Tweedie, Poisson)},
        "J_(n+1) for J_n": {"miscount": 1},
    },
)
def snml_exchangeable_iff_jeffreys(
    case: Reordering,
    *,
    exchangeable: tuple[type[Family], ...] = (Gaussian, Gamma, Tweedie),
    miscount: int = 0,
) -> Expr:
    """After one observation, sequential normalised maximum likelihood (SNML) ignores the order of the rest
    exactly if it is the predictor of Jeffreys' prior.

    It does both in the Gaussian, gamma and Tweedie families, and neither in the others that are tried.
    """
    family, (x, z) = case.family, case.points
    late, early = snml(family, [x, x, z], given=1), snml(family, [x, z, x], given=1)
    jeffreys = _jeffreys_evidence(family, [x, x, z], miscount) / _jeffreys_evidence(family, [x], 0)
    if isinstance(family, exchangeable):
        return all_of([late == early, late == jeffreys])
    return all_of([late != early, late != jeffreys, early != jeffreys])
