"""verify.float64 against the enclosed true values."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

from hypothesis import strategies as st

from verify import (
    Bernoulli,
    Binomial,
    Exponential,
    Expr,
    Family,
    Gamma,
    Gaussian,
    Geometric,
    InverseGaussian,
    Kinds,
    MultivariateGaussian,
    NegativeBinomial,
    Poisson,
    Tweedie,
    Value,
    Vector,
    all_of,
    check,
    exp,
    float64,
    kl,
    log,
    total,
)

from .plots import error_against_input

_SOURCE = "the table of errors in docs/float64.md"
_LARGEST = sys.float_info.max
_LEAST_NORMAL = Fraction(1, 2**1022)


def _exact(value: Any) -> Any:
    return [_exact(entry) for entry in value] if isinstance(value, list) else Fraction(value)


def _is_within(got: float, true: Value, allowance: Value) -> Expr | bool:
    """Whether |got − true| ≤ allowance. An infinity stands for every number past the largest float."""
    if math.isnan(got):
        return False
    if math.isinf(got):
        return all_of([(true if got > 0 else -true) + allowance >= Fraction(_LARGEST)])
    # The type of `<` admits no float, although an infinite one is exact.
    return all_of([true < math.inf, abs(true - Fraction(got)) <= allowance])  # type: ignore[arg-type]


@cache
def _floats(least: float = -_LARGEST, most: float = _LARGEST) -> st.SearchStrategy[float]:
    """Hypothesis's awkward floats, and every order of magnitude alike."""
    scales = st.integers(-8, 8) | st.integers(-1074, 1023)
    magnitudes = st.builds(math.ldexp, st.floats(1, 2, exclude_max=True), scales)
    signed = magnitudes | magnitudes.map(lambda x: -x) if least < 0 else magnitudes
    return st.floats(least, most) | signed.map(lambda x: min(max(x, least), most))


@cache
def _pairs(least: float = -_LARGEST, most: float = _LARGEST) -> st.SearchStrategy[list[float]]:
    """Two floats, half of the time nearly equal."""

    def nearly_equal(x: float, change: float, bits: int) -> list[float]:
        return [x, min(max(x + x * math.ldexp(change, -bits), least), most)]

    floats = _floats(least, most)
    close = st.builds(nearly_equal, floats, st.floats(-2, 2), st.integers(1, 52))
    return st.lists(floats, min_size=2, max_size=2) | close


@cache
def _vector_pairs(size: int, least: float = -_LARGEST, most: float = _LARGEST) -> st.SearchStrategy[Any]:
    pairs = st.lists(_pairs(least, most), min_size=size, max_size=size)
    return pairs.map(lambda entries: [list(vector) for vector in zip(*entries, strict=True)])


def _generalized_kl(p: Sequence[float], q: Sequence[float]) -> Value:
    """Σ p·log(p/q) − p + q, since vectors of floats do not sum to exactly 1."""
    first, second = Vector(_exact(p)), Vector(_exact(q))
    return kl(first, second) + total(second - first)


_POSITIVE = math.ulp(0)
_SHAPES = _floats(1e-6, 1e6)


def _case(name: str, means: st.SearchStrategy[Any], **shape: Any) -> st.SearchStrategy[dict[str, Any]]:
    return st.fixed_dictionaries(
        {"family": st.just(name), "means": means, "shape": st.fixed_dictionaries(shape)}
    )


def _binomial_case(trials: int) -> st.SearchStrategy[dict[str, Any]]:
    return _case("binomial", _pairs(0, float(trials)), trials=st.just(trials))


@st.composite
def _covariances(draw: st.DrawFn) -> list[list[float]]:
    """Up to nearly singular."""
    first, second = draw(_SHAPES), draw(_SHAPES)
    cross = draw(st.floats(-1 + 1e-12, 1 - 1e-12)) * first * second
    return [[first**2, cross], [cross, second**2]]


_DIVERGENCES: dict[str, tuple[Callable[..., Family] | None, st.SearchStrategy[dict[str, Any]]]] = {
    "gaussian": (Gaussian, _case("gaussian", _pairs(), variance=_SHAPES)),
    "bernoulli": (Bernoulli, _case("bernoulli", _pairs(0, 1))),
    "binomial": (Binomial, st.integers(1, 100).flatmap(_binomial_case)),
    "poisson": (Poisson, _case("poisson", _pairs(0))),
    "exponential": (Exponential, _case("exponential", _pairs(_POSITIVE))),
    "gamma": (Gamma, _case("gamma", _pairs(_POSITIVE), shape=_SHAPES)),
    "geometric": (Geometric, _case("geometric", _pairs(0))),
    "negative-binomial": (NegativeBinomial, _case("negative-binomial", _pairs(0), successes=_SHAPES)),
    "inverse-gaussian": (InverseGaussian, _case("inverse-gaussian", _pairs(_POSITIVE), shape=_SHAPES)),
    "tweedie": (Tweedie, _case("tweedie", _pairs(0))),
    "categorical": (None, _case("categorical", _vector_pairs(3, 0, 1))),
    "multivariate-gaussian": (
        MultivariateGaussian,
        _case("multivariate-gaussian", _vector_pairs(2), covariance=_covariances()),
    ),
}


def _single_precision(value: float) -> float:
    mantissa, exponent = math.frexp(value)
    return math.ldexp(math.floor(mantissa * 2**24) / 2**24, exponent) if math.isfinite(value) else value


_IN_SINGLE_PRECISION = {"rounded to single precision": {"rounded": _single_precision}}


@check(
    "float64-divergence",
    names="The divergence is accurate in floating point",
    plot=error_against_input,
    source=_SOURCE,
    covers=(),
    case=Kinds({name: cases for name, (_, cases) in _DIVERGENCES.items()}),
    variants=_IN_SINGLE_PRECISION,
)
def float64_divergence(case: dict[str, Any], *, rounded: Callable[[float], float] = float) -> Expr:
    """In double precision, this package's value of the divergence D is never negative, and lies within
    10⁻¹²·D + 2⁻¹⁰²² of D. It is ∞ where D overflows.
    """
    (x, y), shape, (family, _) = case["means"], case["shape"], _DIVERGENCES[case["family"]]
    got = rounded(getattr(float64, case["family"].replace("-", "_") + "_divergence")(x, y, **shape))
    if family is None:
        D = _generalized_kl(x, y)
    else:
        D = family(*map(_exact, shape.values())).divergence(_exact(x), _exact(y))
    return all_of([got >= 0, _is_within(got, D, D / 10**12 + _LEAST_NORMAL)])


@st.composite
def _problems(draw: st.DrawFn) -> dict[str, Any]:
    size = draw(st.integers(1, 5))
    candidate, prior = draw(_vector_pairs(size, 0, 1))
    losses = [loss for _ in range(0, size, 2) for loss in draw(_pairs(-1e6, 1e6))][:size]
    # One atom has mass for certain.
    prior[0] = max(prior[0], _POSITIVE)
    return {"candidate": candidate, "prior": prior, "loss": losses, "w": draw(_floats(1e-300, 1e3))}


def _log_update(log_prior: list[float], loss: list[float], w: float) -> dict[int, Value]:
    """log qₖ for q ∝ prior·exp(−w·loss), at each k where q is not 0."""
    scores = {
        k: Fraction(log_mass) - Fraction(w) * Fraction(loss[k])
        for k, log_mass in enumerate(log_prior)
        if log_mass > -math.inf
    }
    top = max(scores.values())
    log_z = log(total(exp(score - top) for score in scores.values()))
    return {k: score - top - log_z for k, score in scores.items()}


@check(
    "float64-update",
    names="The update is accurate in floating point",
    source=_SOURCE,
    covers=(),
    problem=_problems(),
    variants=_IN_SINGLE_PRECISION,
)
def float64_update(problem: dict[str, Any], *, rounded: Callable[[float], float] = float) -> Expr:
    """In double precision, this package's logarithm of each mass q of the tempered update lies within
    10⁻¹²·|log q| + 2⁻¹⁰²² of log q. It is −∞ where q is 0.
    """
    log_prior = [math.log(mass) if mass else -math.inf for mass in problem["prior"]]
    entries = map(rounded, float64.tempered_update(log_prior, problem["loss"], temperature=problem["w"]))
    log_q = _log_update(log_prior, problem["loss"], problem["w"])
    return all_of(
        _is_within(got, log_q[k], abs(log_q[k]) / 10**12 + _LEAST_NORMAL) if k in log_q else got == -math.inf
        for k, got in enumerate(entries)
    )


@check(
    "float64-objective",
    names="The variational objective is accurate in floating point",
    source=_SOURCE,
    covers=(),
    problem=_problems(),
    variants=_IN_SINGLE_PRECISION,
)
def float64_objective(problem: dict[str, Any], *, rounded: Callable[[float], float] = float) -> Expr | bool:
    """In double precision, this package's value of w·∫ ℓ dν + KL(ν‖π) lies within
    10⁻¹²·(w·∫ |ℓ| dν + KL(ν‖π)) + 2⁻¹⁰²² of the true one. Here π is a prior, ν a rival to it, ℓ a loss and
    w > 0 a temperature.
    """
    candidate, prior, loss, w = (problem[name] for name in ("candidate", "prior", "loss", "w"))
    got = rounded(float(float64.variational_objective(candidate, prior, loss, temperature=w)))
    risks = Fraction(w) * Vector(_exact(candidate)) * Vector(_exact(loss))
    KL = _generalized_kl(candidate, prior)
    return _is_within(got, total(risks) + KL, (total(abs(risks)) + KL) / 10**12 + _LEAST_NORMAL)
