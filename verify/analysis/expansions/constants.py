"""How expansions compute their irrational coefficients. `closed_forms` has an exact way to do the same."""

from __future__ import annotations

from collections.abc import Callable

from flint import arb

from verify.analysis.expansions.exact_logarithms import logarithm
from verify.kernel.numbers import elementary
from verify.kernel.numbers.reals import Finite

# The first so many Taylor coefficients of a function at a point, or over a ball.
Taylor = Callable[[Finite, int], list[Finite]]


class Constants:
    """As balls."""

    def pi(self) -> Finite:
        return arb.pi()

    def exp(self, x: Finite) -> Finite:
        return elementary.exp(x)

    def log(self, x: Finite) -> Finite:
        return logarithm(x)

    def power(self, base: Finite, exponent: Finite) -> Finite:
        return elementary.power(base, exponent)

    def taylor(self, name: str, by_balls: Taylor, *parameters: Finite) -> Taylor:
        """The coefficients of the operator `name` in its last argument, which `by_balls` encloses."""
        return by_balls


BALLS = Constants()
