"""Kraft's inequality k(ℓ) = Σ β^(−ℓ(a)) ≤ 1, for lengths that need not be integers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial
from itertools import permutations, product

from hypothesis import strategies as st

from verify import (
    CoqProof,
    Erratum,
    Expr,
    Let,
    Model,
    all_of,
    block_lengths,
    ceil,
    check,
    claim,
    implies,
    integers,
    is_uniquely_decodable,
    kraft_sum,
    prefix_code,
    rational,
    reals,
    sizes,
)

from ..sources import mdl

Word = tuple[int, ...]
_DIRECT = mdl("proof of Kraft's inequality for real lengths, building the code")
_CONVERSE = mdl("proof of Kraft's inequality for real lengths, the converse")
# The letters of the alphabet and of a block.
_SHAPES = st.sampled_from([(2, 2), (2, 3), (3, 2), (2, 4), (4, 2), (3, 3), (5, 1)])


@claim(
    "kraft-product",
    source=_DIRECT,
    shape=_SHAPES,
    beta=sizes(2, 10),
    proofs=[
        CoqProof(
            "Kraft.v",
            "kraft_product",
            "Any finite alphabet, real lengths, block length and β > 0.",
        )
    ],
)
def kraft_product(let: Let, shape: tuple[int, int], beta: int) -> Expr:
    """k(ℓⁿ) = k(ℓ)ⁿ, where the length ℓⁿ of a block is the sum over its n letters."""
    letters, n = shape
    lengths = let("length", reals(), size=letters)
    return kraft_sum(block_lengths(lengths, n), beta) == kraft_sum(lengths, beta) ** n


@claim(
    "kraft-ceiling",
    source=_DIRECT,
    uses=["kraft-product"],
    shape=_SHAPES,
    beta=sizes(2, 5),
    proofs=[
        CoqProof(
            "Kraft.v",
            "kraft_ceiling",
            "Any finite alphabet, real lengths, block length and β ≥ 1.",
        )
    ],
)
def kraft_ceiling(let: Let, shape: tuple[int, int], beta: int) -> Expr:
    """If k(ℓ) ≤ 1, then k(⌈ℓⁿ⌉) ≤ 1."""
    letters, n = shape
    # The hypothesis leaves no room for a length of 0 or less.
    lengths = let("length", reals(above=0), size=letters, near=[1, 2])
    return implies(kraft_sum(lengths, beta) <= 1, kraft_sum(ceil(block_lengths(lengths, n)), beta) <= 1)


@claim(
    "kraft-rounding",
    source=_DIRECT,
    proofs=[CoqProof("Inequalities.v", "kraft_rounding", "the whole domain", whole=True)],
)
def kraft_rounding(let: Let) -> Expr:
    """Rounding up the length ℓⁿ of a block of n letters costs little a letter: 0 ≤ (⌈ℓⁿ⌉ − ℓⁿ)/n < 1/n."""
    length, n = let("block_length", reals()), let("n", integers(at_least=1))
    excess = (ceil(length) - length) / n
    return all_of([excess >= 0, excess < 1 / n])


@claim(
    "kraft-code-exists-as-printed",
    source=_DIRECT,
    erratum=Erratum(
        "E9", "missing hypothesis", "Let the code have β digits, or take β = 2.", may_stand_in_original=True
    ),
    letters=sizes(3, 5),
)
def kraft_code_exists_as_printed(let: Let, letters: int) -> Expr:
    """Integer lengths with k(ℓ) ≤ 1 in base β admit a binary prefix code. Then Σ 2^(−ℓ(a)) ≤ 1 as well."""
    beta, lengths = let("beta", integers(at_least=2)), let("length", integers(at_least=1), size=letters)
    return implies(kraft_sum(lengths, beta) <= 1, kraft_sum(lengths, 2) <= 1)


def _small_numbers(least: int, most: int) -> st.SearchStrategy[Word]:
    """From `least` to `most` integers below 256. Bytes are one draw, where a list is one for each entry."""
    return st.binary(min_size=least, max_size=most).map(tuple)


def _overflows(lengths: Sequence[int], base: int) -> bool:
    """Whether the words of these lengths begin more strings of the greatest length than there are."""
    depth = max(0, *lengths)
    return bool(sum(base ** (depth - length) for length in lengths) > base**depth)


def _fitted(lengths: Iterable[int], base: int) -> Word:
    """The lengths, with the shortest made longer until k ≤ 1."""
    fitted = list(lengths)
    while _overflows(fitted, base):
        fitted[fitted.index(min(fitted))] += 1
    return tuple(fitted)


def _block_sums(lengths: Sequence[Fraction], n: int) -> list[Fraction]:
    return [sum(block[1:], block[0]) for block in product(lengths, repeat=n)]


def _digits(number: int, length: int, base: int) -> Word:
    return tuple(number // base**place % base for place in reversed(range(length)))


class IntegerLengths(Model):
    base: int
    lengths: Word


def _integer_lengths(base: int, numbers: Word) -> IntegerLengths:
    return IntegerLengths(base, _fitted((1 + number % 16 // 3 for number in numbers), base))


def _realises(words: Sequence[Word], case: IntegerLengths) -> bool:
    return (
        tuple(map(len, words)) == case.lengths
        and all(0 <= digit < case.base for word in words for digit in word)
        and not any(other[: len(word)] == word for word, other in permutations(words, 2))
    )


def _numbered(case: IntegerLengths) -> bool:
    return _realises([_digits(index, n, case.base) for index, n in enumerate(case.lengths)], case)


def _unsorted(case: IntegerLengths) -> bool:
    shares = [Fraction(1, case.base**n) for n in case.lengths]
    starts = [math.floor(sum(shares[:index]) / share) for index, share in enumerate(shares)]
    return _realises(
        [_digits(start, n, case.base) for start, n in zip(starts, case.lengths, strict=True)], case
    )


@check(
    "kraft-code-exists",
    source=_DIRECT,
    case=st.builds(_integer_lengths, sizes(2, 5), _small_numbers(2, 12)),
    variants={"the i-th codeword is the number i": _numbered, "the lengths are not sorted first": _unsorted},
)
def kraft_code_exists(case: IntegerLengths) -> bool:
    """Integer lengths with k(ℓ) ≤ 1 admit a prefix code with β digits, which decodes what it encodes."""
    code = prefix_code(case.lengths, base=case.base)
    message = (*range(len(case.lengths)), *reversed(range(len(case.lengths))))
    return _realises(code.codewords, case) and code.decode(code.encode(message)) == message


class Candidates(Model):
    base: int
    words: tuple[Word, ...]


def _candidates(base: int, numbers: Word) -> Candidates:
    return Candidates(base, tuple(_digits(number // 4, 1 + number % 4, base) for number in numbers))


def _mcmillan(case: Candidates, decodable: Callable[[list[Word]], bool] = is_uniquely_decodable) -> Expr:
    code: list[Word] = []
    for word in case.words:
        if decodable([*code, word]):
            code.append(word)
    return kraft_sum(map(len, code), case.base) <= 1


def _distinct(words: list[Word]) -> bool:
    return len(set(words)) == len(words)


def _distinct_up_to_pairs(words: list[Word]) -> bool:
    return _distinct([*words, *(first + second for first, second in product(words, repeat=2))])


@check(
    "kraft-mcmillan",
    source=_CONVERSE,
    case=st.builds(_candidates, sizes(2, 3), _small_numbers(6, 16)),
    variants={
        "distinct codewords suffice": partial(_mcmillan, decodable=_distinct),
        "decoding two letters suffices": partial(_mcmillan, decodable=_distinct_up_to_pairs),
    },
)
def kraft_mcmillan(case: Candidates) -> Expr:
    """A uniquely decodable code with β digits has k ≤ 1.

    The code takes each random word that the Sardinas–Patterson test allows, so it is often full.
    """
    return _mcmillan(case)


class RealLengths(Model):
    base: int
    lengths: tuple[Fraction, ...]
    block_size: int


def _real_lengths(base: int, shape: tuple[int, int], numbers: Word) -> RealLengths:
    """Lengths whose Kraft sum is mostly just above or just below 1."""
    letters, block_size = shape
    raw = [Fraction(number % 48, 16) for number in numbers[:letters]]
    shift = round(16 * math.log(sum(base ** -float(length) for length in raw), base))
    offset = (0, 0, 0, 0, 1, -1, 8, -8)[numbers[-1] % 8]
    return RealLengths(base, tuple(length + Fraction(shift + offset, 16) for length in raw), block_size)


_REAL_LENGTHS = st.builds(_real_lengths, sizes(2, 5), _SHAPES, _small_numbers(6, 6))


def _distance(words: Sequence[Word], case: RealLengths) -> Fraction:
    """The least ε such that the code is within ε a letter of ℓⁿ."""
    pairs = zip(words, _block_sums(case.lengths, case.block_size), strict=True)
    return max(abs(len(word) - length) for word, length in pairs) / case.block_size


def _converse(case: RealLengths, noise: int, per_block: bool = False) -> Expr:
    sums = enumerate(_block_sums(case.lengths, case.block_size))
    lengths = _fitted((max(1, math.floor(s) + (noise >> index & 1)) for index, s in sums), case.base)
    # Read backwards, a prefix code is still uniquely decodable, and seldom a prefix code.
    words = [word[::-1] for word in prefix_code(lengths, base=case.base).codewords]
    epsilon = _distance(words, case) / (case.block_size if per_block else 1)
    return implies(
        is_uniquely_decodable(words), kraft_sum(case.lengths, case.base) <= case.base ** rational(epsilon)
    )


@check(
    "kraft-converse-bound",
    source=_CONVERSE,
    uses=["kraft-product", "kraft-mcmillan"],
    case=_REAL_LENGTHS,
    noise=sizes(0, 2**27 - 1),
    variants={"ε is divided by n again": partial(_converse, per_block=True)},
)
def kraft_converse_bound(case: RealLengths, noise: int) -> Expr:
    """If a uniquely decodable code for blocks of n letters is within ε a letter of ℓⁿ, then k(ℓ) ≤ β^ε."""
    return _converse(case, noise)


def _extendable(case: RealLengths, closeness: Fraction = Fraction(1), margin: int = 1) -> Expr:
    base, n, k = case.base, case.block_size, kraft_sum(case.lengths, case.base)
    if k <= 1:
        code = prefix_code(case.lengths, base=base, block_size=n)
        message = tuple(letter for block in code.blocks for letter in block)
        decodes = is_uniquely_decodable(code.codewords) and code.decode(code.encode(message)) == message
        return all_of([decodes, rational(_distance(code.codewords, case)) < closeness / n])
    epsilon = Fraction(1, 3)
    while not base ** rational(epsilon) < k:
        epsilon /= 2
    # Not even the longest codewords that are within ε leave room for a code.
    longest = [math.floor(length + n * margin * epsilon) for length in _block_sums(case.lengths, n)]
    return all_of([_overflows(longest, base)])


@check(
    "kraft-extendable",
    source=mdl("Kraft's inequality for real lengths"),
    uses=["kraft-ceiling", "kraft-code-exists", "kraft-rounding", "kraft-converse-bound"],
    reconstructed=True,
    asymptotic="if k ≤ 1, the code for blocks of n letters is within 1/n; if k > β^ε, none is within ε",
    case=_REAL_LENGTHS,
    variants={
        "blocks of n letters come within 1/(2n)": partial(_extendable, closeness=Fraction(1, 2)),
        "k > β^ε rules out codes within 4ε": partial(_extendable, margin=4),
    },
)
def kraft_extendable(case: RealLengths) -> Expr:
    """k(ℓ) ≤ 1 exactly if for each ε > 0 some uniquely decodable block code is within ε a letter of ℓⁿ."""
    return _extendable(case)
