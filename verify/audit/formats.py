"""The floating-point formats that a function can be audited in."""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass

import numpy as np
from flint import arb


@dataclass(frozen=True)
class Format:
    """A binary floating-point type with a significand of `bits` bits."""

    name: str
    bits: int
    # The exponent of the least subnormal.
    least: int
    largest: float
    # The rest limit the inputs of a suite, to keep textbook formulas from overflowing.
    # Means and probabilities lie between 2^-octaves and 2^octaves.
    octaves: int
    # The largest natural parameter, and the largest product of temperature and loss.
    natural: int
    exponent: int

    @property
    def unit(self) -> float:
        """The unit roundoff."""
        return 2.0**-self.bits

    @property
    def tiny(self) -> float:
        """The least subnormal."""
        return math.ldexp(1, self.least)

    @property
    def normal(self) -> float:
        """The least normal number."""
        return math.ldexp(1, self.least + self.bits - 1)

    @property
    def cancelled(self) -> float:
        """The relative error at which half of the digits are lost."""
        return 2.0 ** -(self.bits // 2)

    def rounded(self, value: float) -> float:
        """The nearest number of this format, or an infinity."""
        if abs(value) > self.largest:
            return math.copysign(math.inf, value)
        return float(np.float32(value)) if self.name == "float32" else value

    def text(self, value: float) -> str:
        """The shortest spelling that gives `value` again in this format."""
        is_narrow = self.name == "float32" and self.rounded(value) == value
        return repr(float(str(np.float32(value))) if is_narrow else value)

    def ulp(self, value: arb) -> arb:
        """The spacing of the floats at `value`."""
        mantissa, exponent = value.mid().man_exp()
        place = int(exponent) + mantissa.bit_length() - self.bits if mantissa else self.least
        return arb(2) ** max(place, self.least)


FORMATS = {
    "float64": Format("float64", 53, -1074, sys.float_info.max, octaves=100, natural=32, exponent=256),
    "float32": Format("float32", 24, -149, 2.0**128 - 2.0**104, octaves=20, natural=8, exponent=24),
}
