"""The behaviour of an integrand at a place, in words."""

from __future__ import annotations

from flint import arb

from verify.analysis.expansions.monomials import UNIT, Monomial
from verify.analysis.integration.convergence import Behaviour
from verify.kernel.numbers.digits import decimal_text
from verify.kernel.numbers.reals import ONE, Infinity, Real

# A greater rate is only the bound that stands for a double exponential.
_STEEPEST_RATE = arb(2) ** 2**64


def _number(x: Real) -> str:
    return decimal_text(ONE * x, 6)


def _factors(monomial: Monomial, base: str, inverted: bool) -> list[str]:
    a, b, c = monomial
    large = f"1/{base}" if inverted else base
    powers = (base, -a if inverted else a), (f"log({large})", b), (f"log(log({large}))", c)
    written = ((name, _number(power)) for name, power in powers if power)
    return [name if p == "1" else f"{name}^({p})" if "/" in p else f"{name}^{p}" for name, p in written]


def is_ordinary(behaviour: Behaviour) -> bool:
    """Whether the integrand is just bounded at a finite place."""
    germ, value = behaviour.values, behaviour.approach.place.value
    return (
        type(value) is not Infinity and not germ.exponent and (not germ.factor or germ.factor.leading <= UNIT)
    )


def describe(behaviour: Behaviour, name: str) -> str:
    value, side, germ = behaviour.approach.place.value, behaviour.approach.side, behaviour.values
    inverted = type(value) is not Infinity
    base = name if (side > 0) == inverted else f"(-{name})"
    where = f"near {name} = {_number(value)}" if inverted else f"as {name} -> {value}"
    if inverted and not value == 0:  # noqa: SIM201
        above = f"({name} - {_number(value)})".replace("- -", "+ ")
        base = above if side > 0 else f"({_number(value)} - {name})"
    if not germ.factor:
        return f"{where} the integrand is 0"
    if behaviour.is_improper:
        if behaviour.divergence:
            return f"{where} the integrand oscillates about a mean whose integral diverges"
        return (
            f"{where} the integrand oscillates, and the integral converges as a limit, maybe not absolutely"
        )
    if germ.exponent and germ.exponent.terms[0][1] < -_STEEPEST_RATE:
        return f"{where} the integrand falls faster than any power"
    monomial, coefficient = germ.factor.terms[0]
    factors = _factors(monomial, base, inverted)
    if germ.exponent:
        terms = ("*".join([_number(c), *_factors(m, base, inverted)]) for m, c in germ.exponent.terms)
        exponent = " + ".join(terms).replace("+ -", "- ")
        factors.append(f"exp({exponent})".replace("(1*", "(").replace("(-1*", "(-").replace(" 1*", " "))
    size = "*".join(factors) or "a constant"
    if coefficient > 0 or coefficient < 0:
        return f"{where} the integrand behaves like {'-' * bool(factors and coefficient < 0)}{size}"
    return f"{where} the integrand is at most of the order of {size}"
