"""Bounds on a function over a complex disc with a real centre, and proof that it is analytic there.

Linear terms are tracked and logarithms are kept apart, so that the steep factors of a narrow peak cancel.
"""

from __future__ import annotations

from typing import Any

from flint import acb, arb, fmpq

from verify.analysis.varying import Varying, is_natural
from verify.kernel.numbers import elementary, special
from verify.kernel.numbers.reals import ONE, Finite, absolute, finite, sign
from verify.kernel.numbers.truth import Undecided, Undefined

_0, _1 = arb(0), arb(1)
_LARGEST_PLAIN_POWER = 8


def _log_remainder(ratio: arb) -> arb:
    """The greatest |log(1 + u) − u| for |u| ≤ ratio."""
    if not ratio < 1:
        raise Undecided("a singularity may be near")
    return -(-ratio).log1p() - ratio


class Affine:
    """centre + slope·w + (at most `error` in modulus), for complex |w| ≤ 1. It is real for real w."""

    __slots__ = ("centre", "error", "reach", "slope")

    def __init__(self, centre: arb, slope: arb = _0, error: arb = _0) -> None:
        self.centre, self.slope, self.error, self.reach = centre, slope, error, abs(slope) + error

    def __add__(self, other: Affine) -> Affine:
        return Affine(self.centre + other.centre, self.slope + other.slope, self.error + other.error)

    def __mul__(self, other: Affine) -> Affine:
        a, b = self.centre, other.centre
        error = abs(a) * other.error + abs(b) * self.error + self.reach * other.reach
        return Affine(a * b, a * other.slope + b * self.slope, error)

    def scaled(self, factor: Finite) -> Affine:
        return Affine(self.centre * factor, self.slope * factor, self.error * absolute(factor))

    def mapped(self, value: arb, derivative: arb, remainder: arb) -> Affine:
        """g(self), from g and g' at the centre and a bound on the rest of Taylor's series."""
        return Affine(value, derivative * self.slope, abs(derivative) * self.error + remainder)

    def avoids_zero(self) -> bool:
        return abs(self.centre) > self.reach

    def exp(self) -> Affine:
        value = self.centre.exp()
        if self.reach < 1:
            return self.mapped(value, value, value * (self.reach.expm1() - self.reach))
        return Affine(_0, _0, (self.centre + self.reach).upper().exp())

    def log_modulus(self) -> Affine:
        size = abs(self.centre)
        return self.mapped(size.log(), 1 / self.centre, _log_remainder(self.reach / size))

    def power(self, p: Finite) -> Affine:
        """Unless p is a natural number, self avoids 0. Unless p is an integer, self is positive."""
        if p == 1:
            return self
        if p == 2:
            return self * self
        if is_natural(p) and not self.avoids_zero():
            return Affine(_0, _0, (abs(self.centre) + self.reach).upper() ** p)
        value, ratio = arb(elementary.power(self.centre, p)), self.reach / abs(self.centre)
        if p < 1:
            # Beyond the linear term, the binomial series of (1 − ratio)^p has one sign.
            remainder = abs((1 - ratio) ** p - 1 + p * ratio)
        else:
            steepest = ((1 + ratio) ** (p - 2)).max((1 - ratio) ** (p - 2))
            remainder = absolute(p * (p - 1)) / 2 * ratio * ratio * steepest
        return self.mapped(value, p * value / self.centre, abs(value) * remainder)


class Disc(Varying):
    """scale · Π base^power · exp(exponent), where each base and power suit `Affine.power`."""

    __slots__ = ("exponent", "factors", "scale")

    def __init__(
        self, scale: arb, factors: tuple[tuple[Affine, Finite], ...] = (), exponent: Affine | None = None
    ) -> None:
        self.scale, self.factors, self.exponent = scale, factors, exponent

    @staticmethod
    def around(centre: Finite, radius: Finite) -> Disc:
        return _disc(Affine(arb(centre), arb(radius)))

    @staticmethod
    def near(value: arb, distance: arb) -> Disc:
        """An analytic function that stays within `distance` of a value."""
        return _disc(Affine(value, _0, distance))

    def covering(self) -> tuple[arb, arb]:
        """The exact centre and radius of a disc that holds its values."""
        z = self._affine()
        return finite(z.centre).mid(), finite(z.reach + z.centre.rad()).upper()

    def bound(self) -> arb:
        """An upper bound on the modulus, which may be infinite."""
        bound = abs(self.scale)
        for base, power in self.factors:
            bound *= _largest_power(base, power)
        if self.exponent:
            bound *= (self.exponent.centre + self.exponent.reach).upper().exp()
        return bound.upper() if bound.is_finite() else arb.pos_inf()

    def values(self) -> arb:
        """A ball that holds the values at the real points."""
        z = self._affine()
        return (z.centre - z.reach).union(z.centre + z.reach)

    def _product(self) -> Affine:
        if not self.factors:
            return Affine(self.scale)
        product, *others = (base.power(power) for base, power in self.factors)
        for other in others:
            product *= other
        return product if self.scale == 1 else product.scaled(self.scale)

    def _affine(self) -> Affine:
        return self._product() * self.exponent.exp() if self.exponent else self._product()

    def __add__(self, other: Any) -> Disc:
        if not isinstance(other, Disc):
            other = Disc(arb(other))
        if self.exponent is other.exponent:
            return _disc(self._product() + other._product(), self.exponent)
        large, small = (self, other) if self._height() > other._height() else (other, self)
        if large.exponent:
            small *= Disc(_1, (), large.exponent.scaled(-ONE))
        return _disc(large._product() + small._affine(), large.exponent)

    def _height(self) -> arb:
        return self.exponent.centre if self.exponent else _0

    def __mul__(self, other: Any) -> Disc:
        if not isinstance(other, Disc):
            return Disc(self.scale * other, self.factors, self.exponent)
        a, b = self.exponent, other.exponent
        return Disc(self.scale * other.scale, self.factors + other.factors, a + b if a and b else a or b)

    def _avoids_zero(self) -> bool:
        return all(base.avoids_zero() for base, _ in self.factors) and abs(self.scale) > 0

    def sign(self) -> int:
        if not self._avoids_zero():
            raise Undecided("a value may be 0")
        # A negative base has an integer power.
        flips = sum(not is_natural(absolute(power) / 2) for base, power in self.factors if base.centre < 0)
        return sign(self.scale) * (-1 if flips % 2 else 1)

    def power(self, exponent: Finite) -> Disc:
        small = absolute(exponent) <= _LARGEST_PLAIN_POWER
        scale: Finite = self.scale
        if is_natural(exponent) and (small or not self._avoids_zero()):
            scale, factors = elementary.power(scale, exponent), self.factors
        else:
            scale = arb(elementary.power(fmpq(self.sign()), exponent))
            if not small:
                return Disc(scale, (), self._log_modulus().scaled(exponent))
            scale *= abs(self.scale) ** exponent
            factors = tuple((base.scaled(-ONE) if base.centre < 0 else base, p) for base, p in self.factors)
        powers = tuple((base, power * exponent) for base, power in factors)
        return Disc(arb(scale), powers, self.exponent and self.exponent.scaled(exponent))

    def exp(self) -> Disc:
        return Disc(_1, (), self._affine())

    def _log_modulus(self) -> Affine:
        total = Affine(abs(self.scale).log())
        for base, power in self.factors:
            total += base.log_modulus().scaled(power)
        return total + self.exponent if self.exponent else total

    def log(self) -> Disc:
        return _disc(self._log_modulus())

    def special(self, name: str, *constants: Finite) -> Any:
        z = self._affine()
        c, r = finite(z.centre), finite(z.reach)
        match name:
            case "floor":
                return elementary.floor((c - r).union(c + r))
            case "sin":
                return _disc(z.mapped(c.sin(), c.cos(), r.expm1() - r))
            case "cos":
                return _disc(z.mapped(c.cos(), -c.sin(), r.expm1() - r))
            case "atan":
                square = 1 + c * c
                return _disc(z.mapped(c.atan(), 1 / square, _log_remainder(r / square.sqrt())))
            case "erf" | "erfc":
                steepest = 2 / arb.pi().sqrt() * (r * (r + 2 * abs(c)) - c * c).upper().exp()
                return _disc(Affine(getattr(c, name)(), _0, r * steepest))
            case "loggamma" if c + r < 0:
                raise Undefined("loggamma outside its domain")
            case "loggamma" | "gamma" if c > r:
                # From Weierstrass's product, since Σ (c/(c + k))² ≤ 1 + c.
                logarithm = z.mapped(c.lgamma(), c.digamma(), (1 + c) * _log_remainder(r / c))
                return _disc(logarithm) if name == "loggamma" else Disc(_1, (), logarithm)
            case "digamma" if c > r:
                return _disc(Affine(c.digamma(), _0, r * (1 + 1 / (c - r)) / (c - r)))
            case "hyp0f1":
                return _hyp0f1(constants[0], z)
            case "gamma" | "digamma":
                return _enclosed(z, getattr(acb, name))
            case "lambertw" if c - r > -arb(-1).exp():
                return _enclosed(z, acb.lambertw)
        raise Undecided(f"{name} may be singular, or has no known bound")


def averaged(parts: list[tuple[fmpq, Disc]]) -> Disc:
    """A weighted sum. Each disc is convex, so it holds any mean of the functions in it."""
    first, *others = (disc._affine().scaled(weight) for weight, disc in parts)
    return _disc(sum(others, first))


def _largest_power(base: Affine, power: Finite) -> arb:
    size = abs(base.centre)
    largest = (size + base.reach).upper() ** power
    return largest if power > 0 else largest.max((size - base.reach).lower() ** power)


def _disc(value: Affine, exponent: Affine | None = None) -> Disc:
    return Disc(_1, ((value, ONE),), exponent)


def _enclosed(z: Affine, function: Any) -> Disc:
    values = function(acb(z.centre) + acb(arb(0, z.reach.upper()), arb(0, z.reach.upper())))
    middle = finite(values.real).mid()
    return _disc(Affine(middle, _0, finite(abs(values - middle))))


def _hyp0f1(b: Finite, z: Affine) -> Disc:
    value = special.hyp0f1(b, z.centre)
    if not z.centre + b > z.reach:
        return _enclosed(z, lambda box: box.hypgeom_0f1(acb(arb(b))))
    # The function is Π (1 + z/ζ) over real ζ ≥ b, and its logarithmic derivative is Σ 1/(z + ζ).
    slope, distance = special.hyp0f1(b + 1, z.centre) / (b * value), z.centre + b
    return Disc(_1, (), z.mapped(value.log(), slope, slope * distance * _log_remainder(z.reach / distance)))
