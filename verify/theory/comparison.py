"""How the mixtures of two priors compare, and how a mixture compares with one member of its family.

A prior needs a finite mass here, and its scale cancels. Condition an improper one on initial data first.
"""

from __future__ import annotations

from verify.kernel.domains import integers, reals
from verify.kernel.general.meanings import general
from verify.kernel.general.sorts import POINT, REAL
from verify.kernel.graph import Expr, Scalar, Value, ValueLike, as_expr, inf, model_call
from verify.kernel.operators.elementary import log
from verify.kernel.operators.logic import where
from verify.kernel.vectors import total
from verify.probability.family import checked_number, is_never
from verify.probability.measures import Atoms, Counting, Density, Measure, Sum
from verify.theory.priors import PRIOR, Prior, if_finite, require_prior


@general(
    [PRIOR, PRIOR, POINT, REAL],
    REAL,
    "mixture_ratio {0} {1} {2} {3}",
    needs=["has_average_evidence {0} {2} {3}", "has_average_evidence {1} {2} {3}"],
)
def mixture_ratio(first: Prior, second: Prior, average: ValueLike, n: Scalar) -> Expr:
    """Q₁(xⁿ)/Q₂(xⁿ) for any n observations of this average, as the ratio of the two integrals I_n(x̄).

    >>> from verify import Bernoulli, rational
    >>> fair = Prior(Bernoulli(), Atoms([rational("1/2")], [1]))
    >>> stuck = Prior(Bernoulli(), Atoms([0, 1], [1, 1]))
    >>> float(mixture_ratio(fair, stuck, 1, 3))
    0.25
    """
    require_comparable(first, second)
    return _evidence("first", first, average, n) / _evidence("second", second, average, n)


@general(
    [PRIOR, POINT, POINT, REAL],
    REAL,
    "mixture_gain {0} {1} {2} {3}",
    needs=["has_average_evidence {0} {2} {3}", "mean_range _ {1}"],
)
def mixture_gain(prior: Prior, member: ValueLike, average: ValueLike, n: Scalar) -> Expr:
    """R_n = (1/n)·ln(Q(xⁿ)/Pˣ(xⁿ)) = D(x̄‖x) + (1/n)·ln I_n(x̄), where x is `member`.

    It is what the mixture saves on that member, in nats an observation, on any sequence of this average.

    >>> from verify import Gaussian
    >>> float(mixture_gain(Prior(Gaussian(), Atoms([2], [1])), 0, 3, 10))
    4.0
    """
    require_prior("prior", prior)
    evidence, family = _evidence("prior", prior, average, n), prior.family
    return as_expr(
        family.divergence(average, family.checked("member", member, family.core)) + log(evidence) / n
    )


def density_ratio(first: Prior, second: Prior, at: ValueLike) -> Expr:
    """r(z), the density of the absolutely continuous part of `first` relative to `second`.

    It is the ratio of the two atoms at z, or of the two densities if neither prior has an atom there, and inf
    at an atom of `first` alone. If z is an atom of `second`, or both densities are continuous at z, it is the
    limit of `mixture_ratio` as the average tends to z at the rate 1/n.
    """
    require_comparable(first, second)
    at = first.family.checked("at", at, first.family.core)
    scale = mass_of("second", second) / mass_of("first", first)
    return model_call("r", (at,), scale * unscaled_ratio(first.measure, second.measure, at))


def unscaled_ratio(first: Measure, second: Measure, at: Value) -> Expr:
    """`density_ratio` of two measures that are not normalised."""
    above, below = atom_at(first, at), atom_at(second, at)
    elsewhere = where(above > 0, inf, _density_at(first, at) / _density_at(second, at))
    return where(below > 0, above / below, elsewhere)


def parts_of(measure: Measure) -> list[Measure]:
    """The `Atoms`, `Counting` and `Density` that add up to `measure`."""
    plain = measure.plain
    return [leaf for part in plain.parts for leaf in parts_of(part)] if isinstance(plain, Sum) else [plain]


def atom_at(measure: Measure, at: Value) -> Expr:
    """The mass of the single point `at`."""
    return total(
        where(integers(at_least=part.start).contains(at), part.density(at), 0)
        if isinstance(part, Counting)
        else part.density(at)
        for part in parts_of(measure)
        if isinstance(part, Atoms | Counting)
    )


def _density_at(measure: Measure, at: Value) -> Expr:
    densities = [part for part in parts_of(measure) if isinstance(part, Density)]
    return total(where(part.on.contains(at), part.density(at), 0) for part in densities)


def require_comparable(first: Prior, second: Prior) -> None:
    """Raises unless both are priors on one family."""
    require_prior("first", first)
    require_prior("second", second)
    if first.family != second.family:
        raise ValueError(
            f"first and second must be priors on one family, got {first.family} and {second.family}"
        )


def mass_of(name: str, prior: Prior) -> Expr:
    """The total mass of the argument `name`. An improper prior is refused, or else its mass is undefined."""
    measure = prior.measure.plain
    if is_never(measure.mass > 0 if isinstance(measure, Atoms) else measure.is_integrable(lambda y: 1)):
        raise ValueError(
            f"{name} must have a positive, finite mass; condition an improper prior on data first"
        )
    mass = measure.mass
    return if_finite(mass, mass)


def _evidence(name: str, prior: Prior, average: ValueLike, n: Scalar) -> Expr:
    checked_number("n", n, reals(above=0), "be positive")
    average = prior.family.checked("average", average, prior.family.core)
    return prior.integral(average, n) / mass_of(name, prior)
