"""Each end of a Jeffreys integral on its own, and the family in which one end always diverges."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import partial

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
    Tweedie,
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


def _left_end(family: Family, distance: Fraction, m: int) -> Expr:
    """Whether J_m(x) is finite to the left of x, which lies at `distance` from the left end."""
    end = family.means.coordinates[0].lower
    return jeffreys_prior(family, reals(above=end, at_most=end + distance)).is_proper(end + distance, m)


@check(
    "jeffreys-left-end",
    source=mdl("the theorem on the left end of the support"),
    reconstructed=True,
    family=_powers_at_the_end(st.just(Fraction(0))),
    distance=shapes(),
    costly=True,
    variants={"no observation": partial(_left_end, m=0)},
)
def jeffreys_left_end(family: Family, distance: Fraction) -> Expr:
    """Let the base density be (t − a)^(g−1)·h(t) near its left end a, with g > 0, h analytic and h(a) > 0.

    Then that end of J₁(x) is finite, for x > a. Only a hint of this theorem survives in the text.
    """
    return _left_end(family, distance, 1)


def _without_the_atom(family: Family, distance: Fraction) -> Expr:
    bare = replace(family, atom=Fraction(0)) if isinstance(family, PowerAtTheEnd) else family
    return _left_end(bare, distance, 0)


@check(
    "jeffreys-left-atom",
    source=mdl("the remark after the theorem on the left end of the support"),
    reconstructed=True,
    family=Kinds({PowerAtTheEnd.name: _powers_at_the_end(shapes()), Tweedie.name: Tweedie()}),
    distance=shapes(),
    costly=True,
    variants={"without the atom": _without_the_atom},
)
def jeffreys_left_atom(family: Family, distance: Fraction) -> Expr:
    """If such a base measure also has an atom at a, that end of J is finite without any observation.

    Only a hint of this theorem survives in the text.
    """
    return _left_end(family, distance, 0)


class HeavyTail(Model):
    """A law on the positive half-line with infinite mean, known by its A(b) for b ≤ 0, which is 0 at 0.

    −A(−t) is a Bernstein function of t: a power below 1 of t, or of 1/log(1 + 1/t) if the tail is `slow`.
    """

    power: Fraction
    scale: Fraction
    slow: bool

    def log_partition(self, b: Value) -> Value:
        return -self.scale * (1 / log(1 - 1 / b) if self.slow else -b) ** self.power


def _right_end(law: HeavyTail | Family, x: Fraction, m: int) -> Expr:
    """Whether J_m(x) is finite near b = 0. The constant factor exp(−m·A*(x)) is left out."""
    A = law.log_partition
    return converges(lambda b: exp(m * (b * x - A(b))) * sqrt(derivative(A, b, 2)), Fraction(-1, 2**20), 0)


def _heavy_tail(law: HeavyTail | Family, x: Fraction, m: int) -> Expr:
    return iff(_right_end(law, x, m), _right_end(law, x, 0))


@check(
    "jeffreys-heavy-tail",
    source=mdl("the theorem on heavy tails"),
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
        "Z infinite at the end": lambda law, x, m: _heavy_tail(Gamma(x), x, m),
        "observations always make it finite": _right_end,
        "it is always infinite": lambda law, x, m: ~_right_end(law, x, m),
    },
)
def jeffreys_heavy_tail(law: HeavyTail | Family, x: Fraction, m: int) -> Expr:
    """If Z is finite at the right end of its domain, that end of J_m(x) is finite exactly when that of J is.

    Only a hint of this theorem survives in the text.
    """
    return _heavy_tail(law, x, m)


def _exotic(
    b: Fraction,
    steep: Fraction,
    x: Fraction,
    m: int,
    *,
    most: Fraction | int = 2,
    scale: int = 1,
    fade: int = 0,
) -> Expr:
    """The links of the argument. The keywords are for the slips: as they stand, they change nothing."""
    family = ExoticFamily()
    variance, (lower, upper) = scale * family.information(b), family.information_bounds(b)
    minorant = family.jeffreys_minorant(x, m).reweighted(lambda b: -fade * log(-log(-b)))
    least_weight = exp(b * x) / family.partition(b) / most
    return all_of(
        [
            # Each density is greatest at the observation 0.
            1 / family.partition(steep) < most,
            lower < variance,
            variance < upper,
            minorant.density(b) < least_weight**m * sqrt(variance),
            ~minorant.is_integrable(lambda b: 1),
        ]
    )


@check(
    "exotic-family",
    source=mdl("the example of a Jeffreys integral that is always infinite"),
    reconstructed=True,
    uses=["jeffreys-heavy-tail"],
    asymptotic="the variance V at b has |2π·b²·L²·V − 1| < 3/L for −10⁻⁷ ≤ b < 0, where L = log(−1/b)",
    b=st.builds(lambda digit, power: Fraction(-1, digit * 10**power), sizes(1, 9), sizes(7, 299)),
    steep=st.builds(lambda size, power: -size * Fraction(10) ** power, shapes(), st.integers(-6, 30)),
    x=st.just(Fraction(0)) | shapes(),
    m=sizes(0, 1000),
    costly=True,
    variants={
        "no density above 3/2": partial(_exotic, most=Fraction(3, 2)),
        "the weight ½ of the Cauchy part forgotten": partial(_exotic, scale=2),
        "one more logarithm in the minorant": partial(_exotic, fade=1),
    },
)
def exotic_family(b: Fraction, steep: Fraction, x: Fraction, m: int) -> Expr:
    """Over the base ½·δ₀ + ½·exp(Cauchy), the minimax regret is finite, yet every J_m(x) is infinite.

    No member has a density above 2, so the regret of n observations is at most n·log 2. The integrand of
    J_m(x) lies above a minorant whose integral diverges like log log(−1/b) as b → 0.
    """
    return _exotic(b, steep, x, m)
