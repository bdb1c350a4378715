"""Whether a code with given lengths exists. A yes builds one and tests it, and a no counts strings."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from functools import cache
from typing import ClassVar

from verify.kernel.evaluate import enclose
from verify.kernel.general.meanings import attribute, general
from verify.kernel.general.sorts import NATURAL, REAL, TRUTH, Sort
from verify.kernel.graph import Expr, Scalar, as_expr, inf
from verify.kernel.operators.arithmetic import ceil
from verify.probability.model import Model
from verify.theory.codes import (
    LENGTHS,
    block_lengths,
    is_uniquely_decodable,
    prefix_code,
    require_base_and_letters,
    require_small,
)

_LENGTH_FUNCTION = Sort("a length function", type="length_function")
attribute(_LENGTH_FUNCTION, "lengths", LENGTHS, "letter_lengths {0}")
attribute(_LENGTH_FUNCTION, "base", NATURAL, "length_base {0}")
_HAS_SIZES = r"(2 <= {1} /\ 2 <= length {0})%nat"


class LengthFunction(Model):
    """A length for each of two letters or more. As a parameter of a claim, it stands for any real lengths."""

    general_sort: ClassVar[Sort] = _LENGTH_FUNCTION
    lengths: tuple[int | Fraction, ...]
    base: int = 2

    def __post_init__(self) -> None:
        require_base_and_letters(self.base, len(self.lengths))


def _ceiling(length: Expr) -> int:
    if not abs(length) < inf:
        raise ValueError(f"a codeword must have a finite length, not {length}")
    return int(enclose(ceil(length)))


def _has_code(lengths: Sequence[int], base: int) -> bool:
    """Whether a uniquely decodable code has these lengths. If so, a prefix code has them too."""
    require_base_and_letters(base, len(lengths))
    if min(lengths) < 1:
        return False
    require_small(lengths)
    # The words would begin more strings of the greatest length than there are. By McMillan's theorem, that
    # rules out every uniquely decodable code.
    depth = max(lengths)
    if sum(base ** (depth - length) for length in lengths) > base**depth:
        return False
    # `PrefixCode` checks the digits, and that no codeword begins another.
    code, message = prefix_code(lengths, base=base), (*range(len(lengths)), *reversed(range(len(lengths))))
    decodes = is_uniquely_decodable(code.codewords) and code.decode(code.encode(message)) == message
    if not decodes or list(map(len, code.codewords)) != list(lengths):
        raise RuntimeError(f"prefix_code built a wrong code for the lengths {lengths} in base {base}")
    return True


@general([LENGTHS, NATURAL], TRUTH, "has_prefix_code {0} {1}", needs=[_HAS_SIZES])
def has_prefix_code(lengths: Iterable[Scalar], base: int = 2) -> bool:
    """Whether some prefix code has exactly these lengths.

    >>> has_prefix_code([1, 1, 1], 3), has_prefix_code([1, 1, 1], 2)
    (True, False)
    """
    given = list(map(as_expr, lengths))
    rounded = list(map(_ceiling, given))
    return _has_code(rounded, base) and all(a == b for a, b in zip(given, rounded, strict=True))


@general(
    [LENGTHS, NATURAL, NATURAL, REAL],
    TRUTH,
    "has_block_code {0} {1} {2} {3}",
    needs=[_HAS_SIZES, "(1 <= {2})%nat"],
)
def has_block_code(lengths: Iterable[Scalar], base: int, block_size: int, epsilon: Scalar) -> bool:
    """Whether some uniquely decodable code for blocks is closer to ℓⁿ than `epsilon` a letter, in each block.

    >>> lengths, epsilon = [Fraction(8, 5)] * 3, Fraction(1, 10)
    >>> has_block_code(lengths, 2, 5, epsilon), has_block_code(lengths, 2, 4, epsilon)
    (True, False)
    """
    targets, margin = block_lengths(lengths, block_size), block_size * as_expr(epsilon)

    # Longer codewords leave more room, so only the longest that are close enough need be tried.
    @cache
    def longest(target: Expr) -> int:
        """0 if no integer is close enough."""
        length = _ceiling(target + margin) - 1
        return length if length > target - margin else 0

    return _has_code(list(map(longest, targets)), base)
