"""The prediction system of a prior, proper or not."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from verify.analysis.approximation import Converter
from verify.kernel.domains import Interval
from verify.kernel.general.meanings import constructor, general, method
from verify.kernel.general.sorts import POINT, REAL, Sort, list_of
from verify.kernel.graph import Expr, Value, ValueLike, model_call
from verify.kernel.operators.elementary import exp, log
from verify.kernel.operators.logic import where
from verify.kernel.vectors import Vector, dot, mean, total
from verify.probability.family import FAMILY, Family, is_never
from verify.probability.measures import MEASURE, Atoms, Measure, Sum
from verify.probability.support import point_inside
from verify.reference.priors import mixture_ratio
from verify.theory.priors import PRIOR, Prior, if_finite, require_prior
from verify.theory.sequences import listed

MAX_LENGTH = 10_000
MIXTURE = Sort("a mixture")
_POINTS = list_of(POINT)


@dataclass(frozen=True, eq=False)
class Mixture:
    """Q(xⁿ | xᵐ) = ∫ Pʸ(xᵐ)·Pʸ(xⁿ) dν(y) / ∫ Pʸ(xᵐ) dν(y), in which the scale of the prior ν cancels.

    An improper prior predicts once the past makes its posterior proper. Observations lie in the convex core.

    >>> from verify import Bernoulli, Density, reals
    >>> laplace = Mixture(Prior(Bernoulli(), Density(lambda y: 0, reals(above=0, below=1))))
    >>> float(laplace.likelihood([1], given=[1, 1]))
    0.75
    """

    prior: Prior

    def __post_init__(self) -> None:
        require_prior("prior", self.prior)

    @method(
        [MIXTURE, _POINTS, _POINTS],
        REAL,
        "Q {0} {1} {2}",
        needs=["has_evidence {0} {2}", "has_evidence {0} ({2} ++ {1})"],
    )
    def likelihood(self, sequence: Iterable[ValueLike], given: Iterable[ValueLike] = ()) -> Expr:
        """The density of `sequence` after `given`, against the family's base measure."""
        family, measure = self.prior.family, self.prior.measure
        future, past = _points(family, "sequence", sequence), _points(family, "given", given)
        evidence = self._evidence(past)
        ratio = _weighted(family, measure, past + future).mass / evidence

        def reference(convert: Converter) -> Any:
            # The reference has base measures of its own, so the two meet at a member of the family.
            on = family.parameters
            b = point_inside(on) if isinstance(on, Interval) else Vector(0 for _ in on.declare("b"))
            anchor = exp(total(dot(b, x) - family.log_partition(b) for x in future))
            parts = family, measure, future, past, family.mean(b)
            return mixture_ratio(*map(convert, parts)) * convert(anchor)

        return model_call(
            "Q", (Vector(future), Vector(past)), if_finite(evidence, ratio), reference, model=self.prior
        )

    @method(
        [MIXTURE, _POINTS],
        list_of(REAL),
        "predictions {0} {1} []",
        # Under a finite prior all data have an evidence.
        needs=["has_evidence {0} []", "has_evidence {0} {1}"],
    )
    def predictions(self, sequence: Iterable[ValueLike]) -> list[Expr]:
        """The density of each observation after those before it. The prior needs a finite mass."""
        points = _points(self.prior.family, "sequence", sequence)
        return [self.likelihood([point], points[:seen]) for seen, point in enumerate(points)]

    @method([MIXTURE, _POINTS], MEASURE, "posterior {0} {1}", needs=["has_evidence {0} {1}"])
    def posterior(self, given: Iterable[ValueLike]) -> Measure:
        """The mixing measure after `given`: the prior times the likelihood Pʸ(given), normalised."""
        family = self.prior.family
        past = _points(family, "given", given)
        weighted, evidence = _weighted(family, self.prior.measure, past), self._evidence(past)
        if isinstance(weighted, Atoms):
            atoms = zip(weighted.points, weighted.masses / evidence, strict=True)
            return Atoms(weighted.points, (model_call("posterior", (y, Vector(past)), p) for y, p in atoms))
        return weighted.reweighted(lambda y: -log(if_finite(evidence, evidence)))

    def _evidence(self, past: list[Value]) -> Expr:
        weighted = _weighted(self.prior.family, self.prior.measure, past)
        if isinstance(weighted, Atoms):
            if is_never(weighted.mass > 0):
                raise ValueError(f"given must have a positive probability under the prior, got {past}")
        elif is_never(weighted.is_integrable(lambda y: 1)):
            raise ValueError(f"given must make the posterior proper, which {past} does not")
        return weighted.mass


constructor(Mixture, [PRIOR], MIXTURE, "{0}")


@general(
    [FAMILY, MEASURE, _POINTS], PRIOR, "recovered_prior {1} {2}", needs=["each {2} (fun t1 => (core {0} t1))"]
)
def recover_prior(family: Family, posterior: Measure, given: Iterable[ValueLike]) -> Prior:
    """The prior, up to scale, that `given` turns into `posterior`: exp(m·D(x̄‖y)) times that measure.

    It may be improper. Mass on members that rule out `given` has left no trace, and is not recovered.
    """
    past = _points(family, "given", given)
    if not past:
        return Prior(family, posterior)
    return Prior(family, posterior.reweighted(lambda y: len(past) * family.divergence(mean(past), y)))


def _points(family: Family, name: str, points: Iterable[ValueLike]) -> list[Value]:
    return [
        family.checked(f"each point of {name}", point, family.core)
        for point in listed(name, points, MAX_LENGTH)
    ]


def _weighted(family: Family, measure: Measure, points: list[Value]) -> Measure:
    """The measure of density Pʸ(points) relative to `measure`."""
    measure = measure.plain
    if not points:
        return measure
    m, average = len(points), mean(points)
    if isinstance(measure, Sum):
        return Sum(tuple(_weighted(family, part, points) for part in measure.parts))
    if not isinstance(measure, Atoms):
        return measure.reweighted(lambda y: m * family.interior_member(y).log_density(average))
    # Only an atom can put mass on a member of the boundary.
    factors = [
        where(family.is_carried(average, y), exp(m * family.member(y).log_density(average)), 0)
        for y in _points(family, "the prior", measure.points)
    ]
    return Atoms(measure.points, measure.masses * Vector(factors))
