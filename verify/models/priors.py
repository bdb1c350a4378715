"""Priors on the mean of a family, proper or not, and the sets F_m on which their posteriors are proper."""

from __future__ import annotations

from dataclasses import dataclass

from verify import reference
from verify.expr.graph import Expr, Scalar, model_call
from verify.expr.vectors import Value
from verify.models.families import Family
from verify.models.measures import Measure


@dataclass(frozen=True, eq=False)
class Prior:
    family: Family
    measure: Measure

    def _weighted(self, x: Value, m: Scalar) -> Measure:
        return self.measure.reweighted(lambda y: -m * self.family.divergence(x, y))

    def integral(self, x: Value, m: Scalar) -> Expr:
        """I_m(x) = ∫ exp(−m·D(x‖y)) dν(y), for m observations that average x."""
        return model_call(
            "I",
            (x, m),
            self._weighted(x, m).mass,
            lambda convert: reference.prior_integral(*map(convert, (self.family, self.measure, x, m))),
        )

    def is_proper(self, x: Value, m: Scalar) -> Expr:
        """Whether x lies in F_m: in the convex core, with I_m(x) finite.

        This follows from the integrand at each end and singularity. Quadrature cannot tell.
        """
        return self.family.core.contains(x) & self._weighted(x, m).is_integrable(lambda y: 1)
