"""Predictions from improper priors, which are probabilities once the posterior is proper."""

from __future__ import annotations

from abc import ABC, abstractmethod
from fractions import Fraction
from functools import partial
from typing import ClassVar

from hypothesis import strategies as st

from verify import (
    Density,
    Exponential,
    Expr,
    Family,
    Gaussian,
    Kinds,
    Mixture,
    Model,
    Poisson,
    Prior,
    Value,
    check,
    exp,
    log,
    loggamma,
    mean,
    sizes,
    total,
)
from verify.strategies import shapes

from ..sources import mdl


class Conjugate(Model, ABC):
    """An improper prior, a past that makes it proper, and a next observation."""

    past: tuple[Fraction | int, ...]
    following: Fraction | int
    order: Fraction
    family: ClassVar[Family]

    @abstractmethod
    def log_prior(self, y: Value) -> Value: ...

    @abstractmethod
    def log_prediction(self, x: Value, m: int, s: Expr) -> Value:
        """The closed form after m observations of sum s, against the base measure."""


class GaussianSlope(Conjugate):
    """exp(a·y), which is Jeffreys' prior at a = 0. It predicts N((s + a)/m, 1 + 1/m)."""

    family = Gaussian(Fraction(1))

    def log_prior(self, y: Value) -> Value:
        return self.order * y

    def log_prediction(self, x: Value, m: int, s: Expr) -> Value:
        variance = 1 + Fraction(1, m)
        return (x**2 - (x - (s + self.order) / m) ** 2 / variance - log(variance)) / 2


class ExponentialPower(Conjugate):
    """y^(−1−a), which is Jeffreys' prior at a = 0. It predicts a Lomax law."""

    family = Exponential()

    def log_prior(self, y: Value) -> Value:
        return -(1 + self.order) * log(y)

    def log_prediction(self, x: Value, m: int, s: Expr) -> Value:
        shape = m + self.order
        return log(shape) + shape * log(s) - (shape + 1) * log(s + x)


class PoissonPower(Conjugate):
    """y^(a − 1/2), which is Jeffreys' prior at a = 0. It predicts a negative binomial law."""

    family = Poisson()

    def log_prior(self, y: Value) -> Value:
        return (self.order - Fraction(1, 2)) * log(y)

    def log_prediction(self, x: Value, m: int, s: Expr) -> Value:
        shape = s + self.order + Fraction(1, 2)
        return loggamma(shape + x) - loggamma(shape) + shape * log(m) - (shape + x) * log(m + 1)


def _cases(sort: type[Conjugate], points: st.SearchStrategy[Fraction | int]) -> st.SearchStrategy[Conjugate]:
    orders = st.sampled_from([Fraction(0), Fraction(1, 2), Fraction(1)])
    return st.builds(sort, st.lists(points, min_size=1, max_size=3).map(tuple), points, orders)


@check(
    "improper-prior-predictor",
    names=["An improper prior predicts by a probability law once its posterior is proper"],
    source=mdl("proof that a prediction system has a prior", "Finally we get"),
    uses=["prior-recovery", "predictive-mixture", "posterior-sufficiency"],
    reconstructed=True,
    case=Kinds(
        {
            "gaussian": _cases(GaussianSlope, sizes(-4, 4)),
            "exponential": _cases(ExponentialPower, shapes()),
            "poisson": _cases(PoissonPower, sizes(0, 5)),
        }
    ),
    costly=True,
    variants={
        "one observation too many": {"miscount": 1},
        "not divided by the prior integral": {"normalised": False},
    },
)
def improper_prior_predictor(case: Conjugate, *, miscount: int = 0, normalised: bool = True) -> Expr:
    """After m observations whose average x̄ lies in F_m, the prediction ∫ Pᶻ·exp(−m·D(x̄‖z)) dη(z) / I_m(x̄)
    is a probability law, even if the prior η has infinite mass. Here Pᶻ is the member of mean z.

    It is tested with conjugate priors: the quotient must equal a closed form, and that must have total mass
    1. This starts from a prior. The text's theorem is the converse, that every prediction system has a prior,
    and that is not checked.
    """
    family, m = case.family, len(case.past)
    [means] = family.means.coordinates
    prior = Prior(family, Density(case.log_prior, means))
    closed_form = partial(case.log_prediction, m=m + miscount, s=total(case.past))
    prediction = Mixture(prior).likelihood([case.following], case.past)
    if not normalised:
        prediction *= prior.integral(mean(case.past), m)
    is_improper = ~prior.measure.is_integrable(lambda y: 1)
    is_probability = family.base.reweighted(closed_form).mass == 1
    agrees: Expr = is_improper & (prediction == exp(closed_form(total([case.following])))) & is_probability
    return agrees
