"""Kraft sums, codes, prefix codes for real lengths, and the Sardinas–Patterson test.

The letters of an alphabet are 0, 1, 2, ..., and the digits of a code in base β are 0, ..., β − 1.
"""

from __future__ import annotations

import itertools
import math
from bisect import bisect_right
from collections import deque
from collections.abc import Hashable, Iterable, Sequence
from functools import cache, cached_property
from numbers import Integral
from typing import Any, ClassVar, TypeAlias

from verify.kernel.evaluate import enclose
from verify.kernel.general.meanings import attribute, general, method
from verify.kernel.general.sorts import NATURAL, REAL, TRUTH, Sort, list_of
from verify.kernel.graph import Expr, Scalar, as_expr, model_call
from verify.kernel.numbers.truth import Undecided
from verify.kernel.operators.arithmetic import ceil, maximum
from verify.kernel.vectors import Vector, total
from verify.probability.model import Model

Word: TypeAlias = tuple[int, ...]

MAX_BLOCKS = 1 << 14
MAX_CODEWORD_LENGTH = 1 << 10
# In all the codewords of a code together.
MAX_DIGITS = 1 << 19

LENGTHS = list_of(REAL)
_CODE, _WORDS = Sort("a code", type="code"), Sort("a list of codewords")
attribute(_CODE, "base", NATURAL, "code_base {0}")
attribute(_CODE, "letters", NATURAL, "letters {0}")
attribute(_CODE, "block_size", NATURAL, "block_size {0}")
attribute(_CODE, "codewords", _WORDS, "codewords {0}")
attribute(_CODE, "lengths", LENGTHS, "codeword_lengths {0}")


def _integer(name: str, value: Any, least: int, most: int | None = None) -> int:
    if not isinstance(value, Integral) or int(value) < least or (most is not None and int(value) > most):
        allowed = f"of at least {least}" if most is None else f"from {least} to {most}"
        raise ValueError(f"{name} must be an integer {allowed}, not {value!r}")
    return int(value)


def _require_alphabet(letters: int) -> None:
    if letters < 2:
        raise ValueError(f"an alphabet needs at least two letters, not {letters}")


def require_base_and_letters(base: int, letters: int) -> None:
    """Raise ValueError unless there are at least two digits and two letters."""
    _integer("base", base, 2)
    _require_alphabet(letters)


def _blocks(letters: int, block_size: int) -> list[Word]:
    _require_alphabet(letters)
    block_size = _integer("block_size", block_size, 1)
    if block_size > MAX_BLOCKS.bit_length() or letters**block_size > MAX_BLOCKS:
        raise ValueError(f"{letters} letters at block_size {block_size} make more than {MAX_BLOCKS} blocks")
    return list(itertools.product(range(letters), repeat=block_size))


def require_small(lengths: Sequence[int]) -> None:
    """Raise ValueError if codewords of these lengths exceed the limits."""
    if max(lengths, default=0) > MAX_CODEWORD_LENGTH:
        raise ValueError(f"a codeword may have at most {MAX_CODEWORD_LENGTH} digits")
    if sum(lengths) > MAX_DIGITS:
        raise ValueError(f"the codewords may have at most {MAX_DIGITS} digits in all, not {sum(lengths)}")


@general([LENGTHS, REAL], REAL, "kraft_sum {0} {1}", needs=["0 < {1}"])
def kraft_sum(lengths: Iterable[Scalar], base: Scalar = 2) -> Expr:
    """k(ℓ) = Σ base^(−ℓ(a)), for real lengths.

    >>> enclose(kraft_sum([1, 2, 3]))
    7/8
    """
    terms = Vector(lengths)
    radix = base if isinstance(base, Expr) else as_expr(_integer("base", base, 2))
    return model_call("kraft_sum", (terms, radix), total(radix**-length for length in terms))


@general([LENGTHS, NATURAL], LENGTHS, "block_lengths {0} {1}", needs=[r"(2 <= length {0} /\ 1 <= {1})%nat"])
def block_lengths(lengths: Iterable[Scalar], block_size: int) -> Vector:
    """ℓⁿ(a₁…aₙ) = Σ ℓ(aᵢ), for every block of n = `block_size` letters in dictionary order.

    >>> enclose(block_lengths([1, 5], 2))
    [2, 6, 6, 10]
    """
    each = Vector(lengths)
    return Vector(total(each[letter] for letter in sorted(block)) for block in _blocks(len(each), block_size))


class Code(Model):
    """A codeword for each block of `block_size` letters, in dictionary order. It need not be decodable.

    As a parameter of a claim, it stands for any code in the general statement.
    """

    general_sort: ClassVar[Sort] = _CODE
    codewords: tuple[Word, ...]
    base: int = 2
    block_size: int = 1

    def __post_init__(self) -> None:
        top = _integer("base", self.base, 2) - 1
        require_small([len(word) for word in self.codewords])
        for digit in set(itertools.chain(*self.codewords)):
            _integer("each digit of codewords", digit, 0, top)
        object.__setattr__(self, "codewords", tuple(map(tuple, self.codewords)))
        if len(self.blocks) != len(self.codewords):
            raise ValueError(
                f"{len(self.codewords)} codewords are not one for each block of {self.block_size}"
            )

    @property
    def letters(self) -> int:
        """The size of the alphabet."""
        return round(math.pow(len(self.codewords), 1 / _integer("block_size", self.block_size, 1)))

    @cached_property
    def blocks(self) -> list[Word]:
        """The blocks, in the order of their codewords."""
        return _blocks(self.letters, self.block_size)

    @property
    def lengths(self) -> Vector:
        """The number of digits in each codeword."""
        return Vector(map(len, self.codewords))

    @method([_CODE, LENGTHS], REAL, "code_distance {0} {1}", needs=["(length {1}) = (letters {0})"])
    def distance(self, lengths: Iterable[Scalar]) -> Expr:
        """The least ε such that each codeword is within ε digits a letter of ℓⁿ.

        >>> enclose(Code([[0], [1], [1, 0], [1, 1, 1]], block_size=2).distance([1, 1]))
        1/2
        """
        each = Vector(lengths)
        if len(each) != self.letters:
            raise ValueError(f"lengths must be one for each of {self.letters} letters, not {len(each)}")
        pairs = zip(self.codewords, block_lengths(each, self.block_size), strict=True)
        gaps = dict.fromkeys(abs(len(word) - length) for word, length in pairs)
        return as_expr(maximum(*gaps)) / self.block_size


class PrefixCode(Code):
    """A codeword for each block of `block_size` letters, in dictionary order. None begins another."""

    def __post_init__(self) -> None:
        super().__post_init__()
        for word, following in itertools.pairwise(sorted(self.codewords)):
            if following[: len(word)] == word:
                raise ValueError(f"the codeword {word} begins the codeword {following}")

    def encode(self, message: Iterable[int]) -> Word:
        """The digits of a message that is made of whole blocks."""
        size, top = self.block_size, self.letters - 1
        letters = tuple(_integer("each letter of message", letter, 0, top) for letter in message)
        if len(letters) % size:
            raise ValueError(f"message has {len(letters)} letters, which is no multiple of block_size {size}")
        table = dict(zip(self.blocks, self.codewords, strict=True))
        return tuple(digit for at in range(0, len(letters), size) for digit in table[letters[at : at + size]])

    def decode(self, digits: Iterable[int]) -> Word:
        """The message that `digits` encode. Each block is known as soon as its codeword ends."""
        table, longest = dict(zip(self.codewords, self.blocks, strict=True)), max(map(len, self.codewords))
        message: list[int] = []
        word: Word = ()
        for digit in digits:
            word += (_integer("each of digits", digit, 0, self.base - 1),)
            if word in table:
                message += table[word]
                word = ()
            elif len(word) == longest:
                break
        if word:
            raise ValueError(f"after {len(message)} letters, digits go on with {word}, which is no codeword")
        return tuple(message)


def prefix_code(lengths: Iterable[Scalar], *, base: int = 2, block_size: int = 1) -> PrefixCode:
    """The canonical prefix code in which each block has the length ⌈ℓⁿ⌉, for real lengths ℓ.

    It exists if k(ℓ) ≤ 1, and spends less than 1/`block_size` digits a letter more than ℓ.

    >>> code = prefix_code([2, 1, 2])
    >>> code.codewords, code.decode(code.encode([2, 0, 1]))
    (((1, 0), (0,), (1, 1)), (2, 0, 1))
    """
    base = _integer("base", base, 2)
    rounded = list(map(cache(_rounded_up), block_lengths(lengths, block_size)))
    require_small(rounded)
    codewords: list[Word] = [()] * len(rounded)
    # Shortest first, each codeword is the first that no earlier one begins.
    free, depth = 0, 0
    for index in sorted(range(len(rounded)), key=rounded.__getitem__):
        free, depth = free * base ** (rounded[index] - depth), rounded[index]
        if free >= base**depth:
            raise ValueError(f"lengths admit no prefix code in base {base}: their Kraft sum is above 1")
        codewords[index] = tuple(free // base**place % base for place in reversed(range(depth)))
        free += 1
    return PrefixCode(tuple(codewords), base, block_size)


def _rounded_up(length: Expr) -> int:
    try:
        if not (length > 0) & (length <= MAX_CODEWORD_LENGTH):
            raise ValueError(f"lengths must give each block over 0 and at most {MAX_CODEWORD_LENGTH} digits")
        return int(enclose(ceil(length)))
    except Undecided:
        raise Undecided(f"lengths give a block the length {length}, too near an integer to round") from None


def ambiguity(codewords: Iterable[Sequence[Hashable]]) -> tuple[Word, Word] | None:
    """Two different messages with the same digits, or None if there are none (Sardinas and Patterson).

    A codeword is a string or a sequence of digits. A message lists codewords by their index.

    >>> ambiguity(["0", "01", "10"])
    ((0, 2), (1, 0))
    """
    if isinstance(codewords, str):
        raise TypeError("codewords must be a list of words, not one string")
    given = list(codewords)
    require_small([len(word) for word in given])
    names: dict[Hashable, str] = {}
    index: dict[str, int] = {}
    for number, digits in enumerate(given):
        word = "".join(names.setdefault(digit, chr(len(names))) for digit in digits)
        if not word or word in index:
            return (number,), (index[word],) if word else ()
        index[word] = number
    ordered, lengths = sorted(index), sorted(set(map(len, index)))

    def extensions(start: str) -> Iterable[str]:
        later = (ordered[at] for at in range(bisect_right(ordered, start), len(ordered)))
        return itertools.takewhile(lambda word: word.startswith(start), later)

    # A dangling suffix is what one message has spelt beyond another. There are only finitely many.
    queue: deque[tuple[str, Word, Word]] = deque()
    seen: set[str] = set()

    def reach(dangling: str, ahead: Word, behind: Word) -> None:
        if dangling not in seen:
            seen.add(dangling)
            queue.append((dangling, ahead, behind))

    for word in ordered:
        for longer in extensions(word):
            reach(longer[len(word) :], (index[longer],), (index[word],))
    while queue:
        dangling, ahead, behind = queue.popleft()
        if dangling in index:
            return ahead, (*behind, index[dangling])
        for length in lengths[: bisect_right(lengths, len(dangling))]:
            if dangling[:length] in index:
                reach(dangling[length:], ahead, (*behind, index[dangling[:length]]))
        for longer in extensions(dangling):
            reach(longer[len(dangling) :], (*behind, index[longer]), ahead)
    return None


@general([_WORDS], TRUTH, "is_uniquely_decodable {0}")
def is_uniquely_decodable(codewords: Iterable[Sequence[Hashable]]) -> bool:
    """Whether different messages always have different digits.

    >>> is_uniquely_decodable(["0", "01", "11"])
    True
    """
    return ambiguity(codewords) is None
