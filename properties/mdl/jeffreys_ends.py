"""Each end of a Jeffreys integral on its own, and the family in which one end always diverges."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from hypothesis import strategies as st

from verify import (
    Atoms,
    Density,
    Domain,
    ExoticFamily,
    Expr,
    Family,
    Gamma,
    InverseGaussian,
    Kinds,
    Measure,
    Model,
    Value,
    all_of,
    check,
    converges,
    derivative,
    exp,
    gamma,
    iff,
    jeffreys_prior,
    log,
    reals,
    sizes,
    sqrt,
    total,
)
from verify.strategies import shapes

from ..sources import mdl
from .jeffreys import ends_of_means, kinds

_FINITENESS = "when the Jeffreys integral is finite"
_SHARES = st.builds(lambda part, rest: Fraction(part, part + rest), st.integers(1, 9), st.integers(1, 9))


class PowerAtTheEnd(Family):
    """The density (t − end)^(power − 1) times a polynomial of positive coefficients, and an atom there."""

    end: int
    power: Fraction
    coefficients: tuple[Fraction, ...]
    atom: Fraction = Fraction(0)

    name = "power-at-the-end"
    parameters = reals(below=0)

    def _terms(self) -> list[tuple[Fraction, Fraction]]:
        return [(c, self.power + degree) for degree, c in enumerate(self.coefficients)]

    @property
    def means(self) -> Domain:
        return reals(above=self.end)

    @property
    def base(self) -> Measure:
        def log_density(t: Value) -> Value:
            return log(total(c * (t - self.end) ** (g - 1) / gamma(g) for c, g in self._terms()))

        return Atoms([self.end], [self.atom]) + Density(log_density, reals(above=self.end))

    def log_partition(self, b: Value) -> Value:
        return self.end * b + log(self.atom + total(c * (-b) ** -g for c, g in self._terms()))


def _powers_at_the_end(atom: st.SearchStrategy[Fraction]) -> st.SearchStrategy[PowerAtTheEnd]:
    coefficients = st.lists(shapes(), min_size=1, max_size=3).map(tuple)
    return st.builds(PowerAtTheEnd, st.integers(-3, 3), shapes(), coefficients, atom)


@check(
    "jeffreys-left-end",
    names="One observation makes the left end of the Jeffreys integral finite (statement guessed)",
    main=True,
    source=mdl(_FINITENESS, "For a one dimensional exponential family one can"),
    reconstructed=True,
    family=Kinds({PowerAtTheEnd.name: _powers_at_the_end(st.just(Fraction(0)))})
    | kinds("exponential", "gamma"),
    distance=shapes(),
    costly=True,
    variants={"no observation": {"m": 0}},
)
def jeffreys_left_end(family: Family, distance: Fraction, *, m: int = 1) -> Expr:
    """Let the base measure have the density (t − a)^{g−1}·h(t) near the left end a of its support, with
    g > 0, h analytic and h(a) > 0. After one observation x > a, that end of the conditional Jeffreys integral
    J₁(x) is finite.

    Only a hint of this theorem survives in the text, so the statement is a guess.
    """
    a, _ = ends_of_means(family)
    x = a + distance
    return jeffreys_prior(family, over=reals(above=a, at_most=x)).is_proper(x, m)


@check(
    "jeffreys-left-atom",
    names="An atom makes the left end of the Jeffreys integral finite (statement guessed)",
    source=mdl(_FINITENESS, "Grünwald and Harremoës have previously shown"),
    reconstructed=True,
    family=Kinds({PowerAtTheEnd.name: _powers_at_the_end(shapes())}) | kinds("tweedie"),
    distance=shapes(),
    costly=True,
    variants={"without the atom": {"keeps_atom": False}},
)
def jeffreys_left_atom(family: Family, distance: Fraction, *, keeps_atom: bool = True) -> Expr:
    """Let the base measure have an atom at the left end a of its support, and near it the density
    (t − a)^{g−1}·h(t), with g > 0, h analytic and h(a) > 0. Then that end of J is finite without any
    observation.

    Only a hint of this theorem survives in the text, so the statement is a guess.
    """
    if isinstance(family, PowerAtTheEnd) and not keeps_atom:
        family = replace(family, atom=Fraction(0))
    a, _ = ends_of_means(family)
    return jeffreys_prior(family, over=reals(above=a, at_most=a + distance)).is_proper(a + distance, 0)


class HeavyTail(Model):
    """A law on the positive half-line with infinite mean, known by its A(b) for b ≤ 0, which is 0 at 0.

    −A(−t) is a Bernstein function of t: a power below 1 of t, or of 1/log(1 + 1/t) if the tail is `slow`.
    """

    power: Fraction
    scale: Fraction
    slow: bool

    def log_partition(self, b: Value) -> Value:
        return -self.scale * (1 / log(1 - 1 / b) if self.slow else -b) ** self.power


def _is_right_end_finite(law: HeavyTail | Family, x: Fraction, m: int) -> Expr:
    """Whether J_m(x) is finite near b = 0. The constant factor exp(−m·A*(x)) is left out."""
    A = law.log_partition
    return converges(lambda b: exp(m * (b * x - A(b))) * sqrt(derivative(A, b, 2)), Fraction(-1, 2**20), 0)


@check(
    "jeffreys-heavy-tail",
    names="With a heavy tail, observations cannot make the Jeffreys integral finite (statement guessed)",
    main=True,
    source=mdl(_FINITENESS, "The following theorem extends a theorem from"),
    reconstructed=True,
    law=Kinds(
        {
            InverseGaussian.name: st.builds(InverseGaussian, shapes()),
            "stable": st.builds(HeavyTail, _SHARES, shapes(), st.just(False)),
            "logarithmic-tail": st.builds(HeavyTail, _SHARES, shapes(), st.just(True)),
        }
    ),
    x=shapes(),
    m=sizes(1, 1000),
    costly=True,
    variants={
        "Z infinite at the end": lambda law, x, m: iff(
            _is_right_end_finite(Gamma(x), x, m), _is_right_end_finite(Gamma(x), x, 0)
        ),
        "observations always make it finite": _is_right_end_finite,
        "it is always infinite": lambda law, x, m: ~_is_right_end_finite(law, x, m),
    },
)
def jeffreys_heavy_tail(law: HeavyTail | Family, x: Fraction, m: int) -> Expr:
    """Let Z be finite at the right end of its domain. After m observations of average x, that end of the
    conditional Jeffreys integral J_m(x) is finite exactly when that end of J is.

    Only a hint of this theorem survives in the text, so the statement is a guess.
    """
    return iff(_is_right_end_finite(law, x, m), _is_right_end_finite(law, x, 0))


@check(
    "exotic-family",
    names=[
        "A finite minimax regret with an infinite Jeffreys integral",
        "exotic family",
        "log-Cauchy example",
    ],
    source=mdl(_FINITENESS, "Most exponential families with finite minimax regret"),
    reconstructed=True,
    uses=["jeffreys-heavy-tail"],
    asymptotic="the variance V at b has |2π·b²·L²·V − 1| < 3/L for −10⁻⁷ ≤ b < 0, where L = log(−1/b)",
    b=st.builds(lambda digit, power: Fraction(-1, digit * 10**power), sizes(1, 9), sizes(7, 299)),
    steep=st.builds(lambda size, power: -size * Fraction(10) ** power, shapes(), st.integers(-6, 30)),
    x=st.just(Fraction(0)) | shapes(),
    m=sizes(0, 1000),
    costly=True,
    variants={
        "no density above 3/2": {"most": Fraction(3, 2)},
        "the weight ½ of the Cauchy part forgotten": {"scale": 2},
        "one more logarithm in the minorant": {"fade": 1},
    },
)
def exotic_family(
    b: Fraction,
    steep: Fraction,
    x: Fraction,
    m: int,
    *,
    most: Fraction | int = 2,
    scale: int = 1,
    fade: int = 0,
) -> Expr:
    """Let the base measure be half a point mass at 0, and half the law of the exponential of a Cauchy
    variable. The minimax regret is finite, yet the conditional Jeffreys integral J_m(x) is infinite for every
    sample size m and average x.

    No member has a density above 2, so the regret of n observations is at most n·ln 2. In the canonical
    parameter b, the integrand of J_m(x) lies above a function whose integral diverges like ln ln(−1/b) as
    b → 0. That rests on |2π·b²·L²·V − 1| < 3/L for the variance V at −10⁻⁷ ≤ b < 0, where L = ln(−1/b).
    """
    family = ExoticFamily()
    # Each density is greatest at the observation 0.
    greatest_density = 1 / family.partition(steep)
    V, (lower, upper) = scale * family.information(b), family.information_bounds(b)
    # So exp(−D(x‖b)), the density at x over the greatest one there, is at least this.
    least_weight = exp(b * x) / family.partition(b) / most
    minorant = family.jeffreys_minorant(x, m).reweighted(lambda b: -fade * log(-log(-b)))
    return all_of(
        [
            greatest_density < most,
            lower < V,
            upper > V,
            minorant.density(b) < least_weight**m * sqrt(V),
            ~minorant.is_integrable(lambda b: 1),
        ]
    )
