"""Priors on the mean of a family, proper or not, and the sets F_m on which their posteriors are proper."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

from verify.kernel.general.meanings import attribute, constructor, method
from verify.kernel.general.sorts import POINT, REAL, TRUTH, Sort
from verify.kernel.graph import (
    Expr,
    Scalar,
    Value,
    ValueLike,
    as_expr,
    fresh_variable,
    inf,
    model_call,
    substitute,
)
from verify.kernel.operators.elementary import log
from verify.kernel.operators.logic import where
from verify.kernel.vectors import flatten
from verify.probability.families import Family
from verify.probability.family import FAMILY
from verify.probability.measures import MEASURE, Measure
from verify.reference import priors as reference

PRIOR = Sort("a prior")
attribute(PRIOR, "measure", MEASURE, "{0}")
_IN_F = "F {0} {2} {1}"


@dataclass(frozen=True, eq=False)
class AbstractPrior(ABC):
    """A σ-finite measure ν on the means of `family`."""

    family: Family

    @method([PRIOR, POINT, REAL], REAL, "prior_integral {0} {1} {2}", needs=[_IN_F])
    @abstractmethod
    def integral(self, x: ValueLike, m: Scalar) -> Expr:
        """I_m(x) = ∫ exp(−m·D(x‖y)) dν(y), for m observations that average x."""

    @abstractmethod
    def _is_finite(self, x: Value, m: Value) -> Expr:
        """Whether I_m(x) is finite, for x in the core."""

    @method([PRIOR, POINT, REAL], TRUTH, _IN_F)
    def is_proper(self, x: ValueLike, m: Scalar) -> Expr:
        """Whether x lies in F_m: in the convex core, with I_m(x) finite.

        It is decided from the integrand's expansion at each end and singularity, not by quadrature.
        """
        average, size, condition = self._membership
        entries = zip(flatten(average), flatten(self.family.shaped("x", x, self.family.core)), strict=True)
        return substitute(condition, {**dict(entries), size: as_expr(m)})

    @cached_property
    def _membership(self) -> tuple[Value, Expr, Expr]:
        """Traced once with variables, so that all x and m share one compiled integrand."""
        x, m = self.family.core.declare(fresh_variable().name), fresh_variable()
        return x, m, self.family.core.contains(x) & self._is_finite(x, m)


@dataclass(frozen=True, eq=False)
class Prior(AbstractPrior):
    """The prior `measure`: atoms in any dimension, or any measure on the line."""

    measure: Measure

    def _weighted(self, x: ValueLike, m: Scalar) -> Measure:
        return self.measure.reweighted(lambda y: -m * self.family.divergence(x, y))

    def integral(self, x: ValueLike, m: Scalar) -> Expr:
        return model_call(
            "I",
            (x, m),
            self._weighted(x, m).mass,
            lambda convert: reference.prior_integral(*map(convert, (self.family, self.measure, x, m))),
            model=self,
        )

    def _is_finite(self, x: Value, m: Value) -> Expr:
        return self._weighted(x, m).is_integrable(lambda y: 1)


constructor(Prior, [FAMILY, MEASURE], PRIOR, "{1}")


def require_prior(name: str, prior: Prior) -> None:
    """Raises TypeError unless the argument `name` is a `Prior`."""
    if not isinstance(prior, Prior):
        raise TypeError(f"{name} must be a Prior, such as Prior(family, measure), got {prior!r}")


def if_finite(mass: Expr, value: Expr) -> Expr:
    """`value`, or undefined if `mass` is infinite: a quotient by inf would pass for probability 0."""
    return where(mass < inf, value, log(0))
