"""Numbers as text."""

from __future__ import annotations

import re

from flint import arb, fmpq, fmpz

from verify.kernel.numbers.reals import Infinity, Real, absolute, precision

_LONGEST_FRACTION = 24


def magnitude(x: fmpq) -> int:
    """log10 |x|, give or take 1."""
    return int((x.p.bit_length() - x.q.bit_length()) * 0.30103)


def to_digits(x: fmpq, digits: int, *, upward: bool = False) -> fmpq:
    """`x` rounded down, or `upward`, to about `digits` decimal digits."""
    unit = fmpq(10) ** (magnitude(x) - digits + 1)
    return unit * ((x / unit).ceil() if upward else (x / unit).floor())


def exact_text(x: fmpq) -> str:
    """The shortest of the usual spellings that `fractions.Fraction` reads back exactly.

    >>> [exact_text(fmpq(*x)) for x in [(1, 3), (51, 100), (3, 10**40), (10**40, 1)]]
    ['1/3', '0.51', '3e-40', '1e40']
    """
    spellings = [str(x)]
    places = x.q.bit_length()
    scaled = abs(x) * fmpz(10) ** places
    if x and scaled.q == 1:
        padded = str(scaled.p)
        digits, exponent = padded.rstrip("0"), len(padded) - places - 1
        minus = "-" if x < 0 else ""
        if x.q != 1:
            padded = padded.zfill(places + 1)
            spellings.append(f"{minus}{padded[:-places]}.{padded[-places:].rstrip('0')}")
        if abs(exponent) > 4:
            spellings.append(f"{minus}{digits[0]}.{digits[1:]}".rstrip(".") + f"e{exponent}")
    return min(spellings, key=len)


def decimal_text(x: Real, digits: int = 12) -> str:
    """`x` to at most `digits` digits, all of them right up to rounding. Short rationals stay exact."""
    if type(x) is Infinity:
        return repr(x)
    if type(x) is fmpq and x.height_bits() < 4000 and len(text := exact_text(x)) <= _LONGEST_FRACTION:
        return text
    with precision(4 * digits + 64):
        ball = arb(x)
        text = str(ball.str(digits, radius=ball.rel_accuracy_bits() < 8))
    # The exponent of exp(-1e300) alone has 300 digits.
    return re.sub(r"e([+-]\d)(\d{20,})", lambda m: f"e({m[1]}.{m[2][:5]}e{len(m[2])})", text)


def distinguishing_text(a: Real, b: Real) -> tuple[str, str]:
    """Both numbers, with enough digits to see them differ."""
    digits = 12
    if type(a) is not Infinity and type(b) is not Infinity:
        gap = abs(arb(a - b))
        if gap > 0:
            digits = max(digits, int(float((arb(absolute(a) + absolute(b)) / gap).mid().log_base(10))) + 4)
    return decimal_text(a, digits), decimal_text(b, digits)
