"""The tilts of a Pareto law: a family that is not steep."""

from __future__ import annotations

from dataclasses import dataclass
from fractions import Fraction

from flint import arb, ctx

from verify.kernel.domains import Interval, reals
from verify.kernel.graph import Expr, Routine, Value, ValueLike, as_expr, model_call
from verify.kernel.numbers.reals import INF, Infinity, Real, exact, precision, sign
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.operators.arithmetic import minimum
from verify.kernel.operators.elementary import log
from verify.kernel.operators.logic import where
from verify.probability.family import Family
from verify.probability.field_checks import fraction, store
from verify.probability.measures import Density, Measure

MAX_SHAPE = 100


class TiltedPareto(Family):
    """The base density is shape/t^(shape + 1) on t > 1. No member has a mean above that of the base.

    Beyond that mean Pˣ stands for the likeliest member, the base itself. So `divergence`, which is
    A*(x) − b(y)·x + A(b(y)) throughout, exceeds `kl` there.

    >>> from verify.kernel.evaluate import enclose
    >>> family = TiltedPareto(2)
    >>> enclose(family.mean(family.maximum_likelihood(3)))
    2
    """

    shape: Fraction

    name = "tilted-pareto"
    parameters = reals(at_most=0)
    is_steep = False

    def __post_init__(self) -> None:
        shape = fraction("shape", self.shape)
        if not 1 < shape <= MAX_SHAPE:
            raise ValueError(f"shape must be above 1 and at most {MAX_SHAPE}, got {shape}")
        store(self, shape=shape)

    @property
    def base(self) -> Measure:
        return Density(lambda t: log(self.shape) - (self.shape + 1) * log(t), reals(above=1))

    @property
    def means(self) -> Interval:
        return reals(above=1, at_most=self.shape / (self.shape - 1))

    def log_partition(self, b: Value) -> Value:
        return log(self.shape * Expr("routine", (-as_expr(b),), ExponentialIntegral(self.shape + 1)))

    def canonical(self, y: ValueLike) -> Value:
        return where(as_expr(y) == self.means.upper, 0, super().canonical(y))

    def maximum_likelihood(self, x: ValueLike) -> Value:
        x = self.checked("x", x, self.interior)
        # The slope x − mean(b) of the log likelihood stays positive up to b = 0 if x exceeds every mean.
        return model_call(
            "maximum_likelihood", (x,), self.canonical(minimum(x, self.means.upper)), model=self
        )


@dataclass(frozen=True)
class ExponentialIntegral(Routine):
    """z ↦ ∫ exp(−z·t)/t^order over t > 1, for z ≥ 0."""

    order: Fraction
    name = "expint"

    def enclose(self, z: Real) -> Real:
        if type(z) is Infinity or sign(z) < 0:
            raise Undefined("an exponential integral needs a finite argument that is not negative")
        order, ball = exact(self.order), arb(z)
        if sign(z) == 0:
            return 1 / (order - 1) if order > 1 else INF
        with precision(2 * ctx.prec):
            # Arb's series cancels, which would blow up the radius of z. The function is monotone.
            value = ball.lower().expint(order)
            if not ball.is_exact():
                value = value.union(ball.upper().expint(order))
        if not value.is_finite():
            raise Undecided("an exponential integral could not be enclosed")
        return value

    def partial(self, result: Expr, index: int) -> Expr:
        return -Expr("routine", result.args, ExponentialIntegral(self.order - 1))
