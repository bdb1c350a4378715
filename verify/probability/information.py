"""Entropies and divergences of probability vectors, in nats. 0·log 0 is 0, and p·log(p/0) is inf."""

from __future__ import annotations

from verify.kernel.graph import Expr, ValueLike, model_call
from verify.kernel.operators.derived import derived
from verify.kernel.operators.elementary import xlogy
from verify.kernel.vectors import as_value, flatten, total

binary_kl = derived(
    "binary_kl",
    "The KL divergence between the Bernoulli laws of means p and q.",
    lambda p, q: xlogy(p, p / q) + xlogy(1 - p, (1 - p) / (1 - q)),
)
binary_entropy = derived(
    "binary_entropy",
    "The entropy of the Bernoulli law of mean p.",
    lambda p: -(xlogy(p, p) + xlogy(1 - p, 1 - p)),
)


def kl(p: ValueLike, q: ValueLike) -> Expr:
    """Σ pᵢ·log(pᵢ/qᵢ)."""
    p, q = as_value(p), as_value(q)
    return model_call("kl", (p, q), total(flatten(xlogy(p, p / q))))


def entropy(p: ValueLike) -> Expr:
    """−Σ pᵢ·log(pᵢ)."""
    p = as_value(p)
    return model_call("entropy", (p,), -total(flatten(xlogy(p, p))))


def tv(p: ValueLike, q: ValueLike) -> Expr:
    """Half the L1 distance.

    >>> from verify import enclose
    >>> enclose(tv([1, 0], [0, 1]))
    1
    """
    p, q = as_value(p), as_value(q)
    return model_call("tv", (p, q), total(flatten(abs(p - q))) / 2)
