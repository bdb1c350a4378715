"""Generalized Bayes: updating a prior by a loss at a temperature, and the objective that this minimises."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from verify.analysis.approximation import Converter
from verify.kernel.general.meanings import attribute, constructor, general, method
from verify.kernel.general.sorts import FUNCTION, POINT, REAL, TRUTH, Meaning, Sort, list_of
from verify.kernel.graph import Expr, Scalar, Value, ValueLike, as_expr, inf, model_call
from verify.kernel.operators.elementary import exp, log
from verify.kernel.operators.logic import all_of, where
from verify.kernel.vectors import flatten, total
from verify.probability.information import kl
from verify.probability.measures import MEASURE, Atoms, Counting, Density, Derived, Function, Measure
from verify.reference import bayes as reference

UPDATE = Sort("an update", filler="(tempered (fun _ => 0) (fun _ => 0) 0)")
_HAS_UPDATE, _HAS_NORMALIZER = ["has_update {0}"], ["has_normalizer {0} {1} {2}"]
UPDATE.widened = Meaning("measure", [UPDATE], MEASURE, "after {0}", lambda update: update, needs=_HAS_UPDATE)
attribute(UPDATE, "normalizer", REAL, "normalizer_of {0}", needs=_HAS_UPDATE)
_SETTING, _SEQUENCE = [MEASURE, FUNCTION, REAL], [MEASURE, list_of(FUNCTION), REAL]
_SUPPORT = "everywhere {0}"


@general(
    _SETTING, REAL, "normalizer {0} {1} {2}", needs=_HAS_NORMALIZER, finite=_HAS_NORMALIZER, within=_SUPPORT
)
def normalizer(prior: Measure, loss: Function, temperature: Scalar) -> Expr:
    """Z = ∫ exp(−w·loss) dπ."""
    return model_call(
        "Z",
        (prior, loss, temperature),
        prior.reweighted(lambda theta: -as_expr(temperature) * loss(theta)).mass,
        lambda convert: reference.normalizer(*map(convert, (prior, loss, temperature))),
    )


@dataclass(frozen=True, eq=False, repr=False)
class TemperedUpdate(Derived):
    """The measure of density exp(−w·loss)/Z relative to the prior. It needs 0 < Z < inf."""

    prior: Measure
    loss: Function
    temperature: Scalar

    @cached_property
    def normalizer(self) -> Expr:
        """Z."""
        return normalizer(self.prior, self.loss, self.temperature)

    @method([UPDATE, POINT], REAL, "factor {0} {1}", needs=_HAS_UPDATE)
    def factor(self, point: Value) -> Expr:
        """g = exp(−w·loss)/Z, which multiplies the prior at `point`."""
        return as_expr(exp(-as_expr(self.temperature) * self.loss(point)) / self.normalizer)

    @cached_property
    def plain(self) -> Measure:
        log_z = log(self.normalizer)
        return self.prior.reweighted(lambda theta: -as_expr(self.temperature) * self.loss(theta) - log_z)

    def density(self, point: ValueLike) -> Expr:
        return self.plain.density(point)

    def reference(self, convert: Converter) -> Any:
        return reference.update(*map(convert, (self.prior, self.loss, self.temperature)))

    def __repr__(self) -> str:
        return f"update({self.prior!r})"


constructor(TemperedUpdate, _SETTING, UPDATE, "tempered {0} {1} {2}")


@general(_SEQUENCE, list_of(UPDATE), "sequential_updates {0} {1} {2}", needs=["have_normalizers {0} {1} {2}"])
def sequential_updates(
    prior: Measure, losses: Iterable[Function], temperature: Scalar
) -> list[TemperedUpdate]:
    """π₁, ..., πₙ, where πᵢ is the update of πᵢ₋₁ by the i-th loss, and π₀ is the prior."""
    updates: list[TemperedUpdate] = []
    for loss in losses:
        updates.append(TemperedUpdate(updates[-1] if updates else prior, loss, temperature))
    return updates


@general(_SEQUENCE, TRUTH, "have_normalizers {0} {1} {2}")
def have_normalizers(prior: Measure, losses: Iterable[Function], temperature: Scalar) -> Expr:
    """Whether each of the `sequential_updates` has a finite normaliser."""
    return all_of(update.normalizer < inf for update in sequential_updates(prior, losses, temperature))


@general([list_of(FUNCTION)], FUNCTION, "cumulative_loss {0}")
def cumulative_loss(losses: Iterable[Function]) -> Function:
    """θ ↦ Σ lossᵢ(θ), the loss of the batch update."""
    terms = list(losses)
    return lambda point: total(loss(point) for loss in terms)


@general([MEASURE, MEASURE, POINT], REAL, "radon_nikodym {0} {1} {2}")
def radon_nikodym(candidate: Measure, prior: Measure, point: Value) -> Expr:
    """dν/dπ at `point`, for two measures on the same points. It is 0 at an atom to which π gives no mass."""
    # One exponential is far easier to integrate than the quotient of two.
    match candidate.plain, prior.plain:
        case (Counting(above), Counting(below)) | (Density(above), Density(below)):
            return as_expr(exp(as_expr(above(point)) - below(point)))
    mass = prior.density(point)
    return where(mass == 0, 0, candidate.density(point) / mass)


def _log_ratio_integral(candidate: Measure, prior: Measure) -> Expr:
    match candidate, prior:
        case Atoms(points=points, masses=p), Atoms(points=others, masses=q) if _identical(points, others):
            if len({tuple(flatten(point)) for point in points}) < len(points):
                raise ValueError(f"a relative entropy needs each point listed once, got {points}")
            return kl(p, q)
        case Counting(above, start), Counting(below, other) if start == other:
            return candidate.integrate(lambda k: as_expr(above(k)) - below(k))
        case Density(above, on), Density(below, over) if on.lower is over.lower and on.upper is over.upper:
            return candidate.integrate(lambda x: as_expr(above(x)) - below(x))
    raise TypeError(f"the density of {candidate!r} relative to {prior!r} is not known")


def _identical(first: Value, second: Value) -> bool:
    return list(map(id, flatten(first))) == list(map(id, flatten(second)))


# Against an infinite measure it could be −inf.
@general(
    [MEASURE, MEASURE],
    REAL,
    "KL {0} {1}",
    needs=["has_finite_KL {0} {1}"],
    finite=["has_finite_KL {0} {1}", "is_probability {1}"],
)
def relative_entropy(candidate: Measure, prior: Measure) -> Expr:
    """KL(ν‖π) of two measures on the same points."""
    return model_call(
        "KL",
        (candidate, prior),
        _log_ratio_integral(candidate.plain, prior.plain),
        lambda convert: reference.kl(convert(candidate), convert(prior)),
    )


@general(
    [MEASURE, *_SETTING],
    REAL,
    "J {0} {1} {2} {3}",
    needs=["is_integrable {0} {2}", "has_finite_KL {0} {1}"],
    within=_SUPPORT,
)
def variational_objective(candidate: Measure, prior: Measure, loss: Function, temperature: Scalar) -> Expr:
    """J(ν) = w·E_ν[loss] + KL(ν‖π)."""
    return model_call(
        "J",
        (candidate,),
        temperature * candidate.integrate(loss) + relative_entropy(candidate, prior),
        lambda convert: reference.objective(*map(convert, (candidate, prior, loss, temperature))),
    )
