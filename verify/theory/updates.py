"""Generalized Bayes: updating a prior by a loss at a temperature, and the objective that this minimises."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from verify.analysis.approximation import Converter
from verify.kernel.graph import Expr, Scalar, Value, ValueLike, as_expr, model_call
from verify.kernel.operators.elementary import exp, log
from verify.kernel.operators.logic import where
from verify.kernel.vectors import flatten, total
from verify.probability.information import kl
from verify.probability.measures import Atoms, Counting, Density, Derived, Function, Measure
from verify.reference import bayes as reference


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


def sequential_updates(
    prior: Measure, losses: Iterable[Function], temperature: Scalar
) -> list[TemperedUpdate]:
    """π₁, ..., πₙ, where πᵢ is the update of πᵢ₋₁ by the i-th loss, and π₀ is the prior."""
    updates: list[TemperedUpdate] = []
    for loss in losses:
        updates.append(TemperedUpdate(updates[-1] if updates else prior, loss, temperature))
    return updates


def cumulative_loss(losses: Iterable[Function]) -> Function:
    """θ ↦ Σ lossᵢ(θ), the loss of the batch update."""
    terms = list(losses)
    return lambda point: total(loss(point) for loss in terms)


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


def relative_entropy(candidate: Measure, prior: Measure) -> Expr:
    """KL(ν‖π) of two measures on the same points."""
    return model_call(
        "KL",
        (candidate, prior),
        _log_ratio_integral(candidate.plain, prior.plain),
        lambda convert: reference.kl(convert(candidate), convert(prior)),
    )


def variational_objective(candidate: Measure, prior: Measure, loss: Function, temperature: Scalar) -> Expr:
    """J(ν) = w·E_ν[loss] + KL(ν‖π)."""
    return model_call(
        "J",
        (candidate,),
        temperature * candidate.integrate(loss) + relative_entropy(candidate, prior),
        lambda convert: reference.objective(*map(convert, (candidate, prior, loss, temperature))),
    )
