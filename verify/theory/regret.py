"""Regret, and the codes that it is measured for: NML, sequential NML and Bayes mixtures."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from verify.kernel.domains import Interval, reals
from verify.kernel.general.meanings import general
from verify.kernel.general.sorts import POINT, REAL, list_of
from verify.kernel.graph import Expr, Routine, Scalar, Value, ValueLike, as_expr, inf, model_call
from verify.kernel.numbers.reals import Real
from verify.kernel.numbers.truth import Undefined
from verify.kernel.operators.elementary import log, pi
from verify.kernel.operators.logic import where
from verify.kernel.vectors import Vector, mean, product, total
from verify.probability.family import FAMILY, Family, checked_number, is_never
from verify.probability.field_checks import integer
from verify.probability.measures import Atoms
from verify.reference import regret as reference
from verify.theory.priors import Prior
from verify.theory.sequences import (
    base_product,
    best_density,
    best_mean,
    check_restriction,
    log_base_total,
    log_best_density,
    observations,
)
from verify.theory.shtarkov import shtarkov_sum

# Of the observations that SNML predicts, times the letters of a finite alphabet.
MAX_SNML_TERMS = 5000
MAX_MIXTURE_HORIZON = 10**12


@dataclass(frozen=True)
class _Infinite(Routine):
    complaint: str
    name = "undefined"

    def enclose(self) -> Real:
        raise Undefined(self.complaint)


def _finite(normalizer: Expr, complaint: str) -> Expr:
    """`normalizer`, or undefined if it is infinite: a quotient by inf would pass for probability 0."""
    return where(normalizer < inf, normalizer, Expr("routine", (), _Infinite(complaint)))


def nml(family: Family, sequence: Iterable[ValueLike], *, over: Interval | None = None) -> Expr:
    """Normalised maximum likelihood: the greatest Pʸ(xⁿ) with y in `over`, divided by the Shtarkov sum.

    >>> from verify import Bernoulli, enclose
    >>> enclose(nml(Bernoulli(), [0, 1]))
    1/10
    """
    points = observations(family, "sequence", sequence)
    n = len(points)
    normalizer = shtarkov_sum(family, n, over=over)
    if not isinstance(family.base, Atoms):
        normalizer = _finite(normalizer, "the Shtarkov sum is infinite: restrict the means with `over`")
    return base_product(family, points) * best_density(family, total(points), n, over) / normalizer


def snml(family: Family, sequence: Iterable[ValueLike], *, given: int = 0) -> Expr:
    """Sequential NML: the probability or density of the rest of `sequence` after its first `given` entries.

    Each next observation t is predicted in proportion to the greatest likelihood of the past followed by t.

    >>> from verify import Bernoulli, enclose
    >>> enclose(snml(Bernoulli(), [0, 0, 1])), enclose(snml(Bernoulli(), [0, 1, 0]))
    (8/155, 1/20)
    """
    points, base = observations(family, "sequence", sequence), family.base
    given = integer("given", given, 0, len(points))
    if isinstance(base, Atoms) and (len(points) - given) * len(base.points) > MAX_SNML_TERMS:
        raise ValueError(f"sequence is too long: observations times letters may be at most {MAX_SNML_TERMS}")

    def step(past: Value, point: Value, n: int) -> Expr:
        if isinstance(base, Atoms):
            normalizer = base.integrate(lambda t: best_density(family, past + t, n))
        else:
            normalizer = _finite(
                base.reweighted(lambda t: log_best_density(family, past + t, n)).mass,
                f"SNML has no finite normaliser after {n - 1} observations: raise `given`",
            )
        return best_density(family, past + point, n) / normalizer

    steps = [step(total(points[:index]), points[index], index + 1) for index in range(given, len(points))]
    return model_call(
        "snml",
        (Vector(points), as_expr(given)),
        base_product(family, points[given:]) * product(steps),
        lambda convert: reference.snml(convert(family), convert(base), convert(points), given),
    )


@general(
    [FAMILY, list_of(POINT), REAL],
    REAL,
    "regret {0} {1} {2}",
    needs=["{1} <> []", "each {1} (fun t1 => (core {0} t1))", "has_conjugate {0} (average {1})", "0 < {2}"],
)
def regret(
    family: Family, sequence: Iterable[ValueLike], probability: Scalar, *, over: Interval | None = None
) -> Expr:
    """ln(Pʸ(xⁿ)/probability) for the best y in `over`, which without a restriction is the average.

    With Q(xⁿ) as `probability` this is the regret of Q. With Q(xⁿ | xᵐ) it is Grünwald's regret-2.
    """
    points = observations(family, "sequence", sequence)
    check_restriction(family, over)
    probability = checked_number("probability", probability, reals(above=0), "be positive")
    best = log_best_density(family, total(points), len(points), over)
    return as_expr(best + log_base_total(family, points) - log(probability))


def mixture_regret(
    prior: Prior, average: ValueLike, n: int, *, given: Iterable[ValueLike] = (), over: Interval | None = None
) -> Expr:
    """The `regret` of the Bayes mixture on any n observations of this average that begin with `given`.

    That is ln Q(xᵐ) − ln I_n(average), less n·D(average‖y) for the best y in `over`. The prior need not have
    mass 1. The regret is inf if the posterior after `given` is improper.

    >>> from verify import Bernoulli, exp, jeffreys_prior
    >>> float(exp(mixture_regret(jeffreys_prior(Bernoulli()), 1, 1)))
    2.0
    """
    family, start = prior.family, observations(prior.family, "given", given, least=0)
    n = integer("n", n, max(len(start), 1), MAX_MIXTURE_HORIZON)
    average = family.checked("average", average, family.core)
    check_restriction(family, over)
    m, further = len(start), n - len(start)
    if start and is_never(
        family.core.contains((n * average - total(start)) / further) if further else average == mean(start)
    ):
        raise ValueError(f"no {n} observations that begin with given have the average {average}")
    evidence = prior.integral(mean(start), m) if start else prior.measure.mass
    result = log(evidence) - log(prior.integral(average, n))
    if start:
        result += regret(family, start, 1)
    if over is not None:
        result -= n * family.divergence(average, best_mean(average, over))
    return as_expr(result)


def regret_expansion(family: Family, n: Scalar, jeffreys: Scalar) -> Expr:
    """(d/2)·ln(n/2π) + ln J, for a Jeffreys integral J."""
    return as_expr(family.dimension * log(n / (2 * pi)) / 2 + log(jeffreys))
