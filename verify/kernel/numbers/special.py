"""The special functions that need more than one call of Arb."""

from __future__ import annotations

from collections.abc import Callable

from flint import arb, fmpq, fmpz

from verify.kernel.numbers.lengths import MAX_EXACT_BITS, stays_exact
from verify.kernel.numbers.reals import ONE, ZERO, Finite, Infinity, Real, sign
from verify.kernel.numbers.truth import Undecided, Undefined


def enclosed(name: str, method: Callable[[arb], arb], x: Real) -> arb:
    """Arb's `method` at a point of its domain."""
    if type(x) is Infinity:
        raise Undecided(f"{name} is not evaluated at {x}")
    if not (value := method(arb(x))).is_finite():
        raise Undecided(f"{name} could not be enclosed")
    return value


def _is_pole_of_gamma(x: Finite) -> bool:
    return (x.q == 1 if isinstance(x, fmpq) else x.is_integer()) and x <= 0


def gamma(x: Real) -> Finite:
    if type(x) is fmpq and x.q == 1 and x > 0 and stays_exact(x.p * max(x.height_bits() - 1, 1)):
        return fmpq(fmpz.fac_ui(x.p - 1))
    if type(x) is not Infinity and _is_pole_of_gamma(x):
        raise Undefined("gamma outside its domain")
    return enclosed("gamma", arb.gamma, x)


def binomial(n: Real, k: Real) -> Finite:
    """n choose k for real n and k; 0 when k is a negative integer or n is a natural number below k."""
    if type(n) is Infinity or type(k) is Infinity:
        raise Undecided("binomial is not evaluated at inf")
    if type(k) is fmpq and k.q == 1:
        if k < 0:
            return ZERO
        if type(n) is fmpq and n.q == 1:
            if n < 0:
                return (-1 if k.p % 2 else 1) * binomial(k - n - 1, k)
            if k > n:
                return ZERO
            k = min(k, n - k)
            if (bits := n.height_bits()) < 32 and stays_exact(min(int(n.p), int(k.p) * bits)):
                return fmpq(fmpz.bin_uiui(int(n.p), int(k.p)))
        if k <= 64:
            is_long = type(n) is fmpq and not stays_exact(min(int(k.p) * n.height_bits(), MAX_EXACT_BITS))
            product: Finite = arb(1) if is_long else ONE
            for factor in range(int(k.p)):
                product = product * (n - factor) / (factor + 1)
            return product
    if _is_pole_of_gamma(n + 1) and (k.q == 1 if isinstance(k, fmpq) else k.contains_integer()):
        raise Undecided("binomial of a negative integer needs arguments that are known exactly")
    return gamma(n + 1) * arb(k + 1).rgamma() * arb(n - k + 1).rgamma()


def hyp0f1(b: Real, z: Real) -> arb:
    """Σ zᵏ / ((b)ₖ k!) for b > 0: a Bessel function without its branch point."""
    if sign(b) <= 0 or type(b) is Infinity or type(z) is Infinity:
        raise Undefined("hyp0f1 needs b > 0 and finite arguments")
    return arb(z).hypgeom_0f1(arb(b))
