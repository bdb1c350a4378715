"""Kraft's inequality k(ℓ) = Σ β^(−ℓ(a)) ≤ 1, for lengths that need not be integers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from itertools import permutations, product

from hypothesis import assume
from hypothesis import strategies as st

from verify import (
    CoqProof,
    Erratum,
    Expr,
    Let,
    TrivialIf,
    all_of,
    block_lengths,
    ceil,
    check,
    claim,
    floor,
    implies,
    integers,
    is_uniquely_decodable,
    kraft_sum,
    prefix_code,
    rational,
    reals,
    sizes,
    trivial_if,
)
from verify.theory.code_existence import LengthFunction, has_block_code, has_prefix_code
from verify.theory.codes import Code

from ..sources import mdl

Word = tuple[int, ...]
_DIRECT = "proof of Kraft's inequality for real lengths"
_CONVERSE = f"{_DIRECT}, the converse"
_START = mdl(_DIRECT, "Assume that ℓ satisfies Kraft’s inequality")
_CODE = mdl(_DIRECT, "there exists a prefix-free code")


@claim(
    "kraft-product",
    names="The Kraft sum of blocks is a power",
    source=_START,
    letters=sizes(2, 5),
    n=sizes(1, 4),
    beta=sizes(2, 10),
    proofs=[CoqProof("Kraft.v", "kraft_product", "any alphabet, lengths, block size and base", whole=True)],
)
def kraft_product(let: Let, letters: int, n: int, beta: int) -> Expr:
    """Let the letter a have the real length ℓ(a), and a block of n letters the sum of its letters' lengths.
    In any integer base β ≥ 2, the Kraft sum of the blocks is (Σ β^{−ℓ(a)})ⁿ.
    """
    lengths = let("length", reals(), size=letters)
    return kraft_sum(block_lengths(lengths, n), beta) == kraft_sum(lengths, beta) ** n


@claim(
    "kraft-ceiling",
    names="Rounding up keeps Kraft's inequality",
    source=mdl(_DIRECT, "Therefore the function"),
    uses=["kraft-product"],
    letters=sizes(2, 5),
    n=sizes(1, 4),
    beta=sizes(2, 5),
    proofs=[CoqProof("Kraft.v", "kraft_ceiling", "any alphabet, lengths, block size and base", whole=True)],
)
def kraft_ceiling(let: Let, letters: int, n: int, beta: int) -> Expr:
    """Let the real lengths ℓ(a) of the letters a satisfy Kraft's inequality Σ β^{−ℓ(a)} ≤ 1 in an integer
    base β ≥ 2. Then the blocks of n letters satisfy it too, with the sums of their letters' lengths rounded
    up.
    """
    lengths = let("length", reals(), size=letters, near=[1, 2])
    let.assume(kraft_sum(lengths, beta) <= 1)
    return kraft_sum(ceil(block_lengths(lengths, n)), beta) <= 1


@claim(
    "kraft-rounding",
    names="Rounding up costs less than 1/n a letter",
    source=_CODE,
    proofs=[CoqProof("Inequalities.v", "kraft_rounding", "the whole domain", whole=True)],
)
def kraft_rounding(let: Let) -> Expr:
    """Rounding up the real length L of a block of n letters costs little a letter: 0 ≤ (⌈L⌉ − L)/n < 1/n."""
    length, n = let("L", reals()), let("n", integers(at_least=1))
    excess = (ceil(length) - length) / n
    return all_of([excess >= 0, excess < 1 / n])


@claim(
    "kraft-code-exists-as-printed",
    names="Kraft's inequality in any base gives a binary code, as printed",
    source=_CODE,
    erratum=Erratum(
        "E9",
        "missing hypothesis",
        "Let the code have β digits, or take β = 2.",
        may_stand_in_original=True,
        fault="The text takes Kraft's sum in a base β, but asks for a code with the digits 0 and 1. For "
        "β = 3, three words of length 1 have the sum 1, and no binary prefix code has these lengths.",
    ),
    letters=sizes(3, 5),
)
def kraft_code_exists_as_printed(let: Let, letters: int) -> Expr:
    """If the integer lengths ℓ(a) of the letters a have Σ β^{−ℓ(a)} ≤ 1 in a base β, some binary prefix code
    has these lengths.

    Such a code would make Σ 2^{−ℓ(a)} ≤ 1 as well, and that is what is tested.

    In the counterexample, K is the number of letters, and the number on the left is Σ 2^{−ℓ(a)}.
    """
    beta, lengths = let("beta", integers(at_least=2)), let("length", integers(at_least=1), size=letters)
    return implies(kraft_sum(lengths, beta) <= 1, kraft_sum(lengths, 2) <= 1)


def _small_numbers(least: int, most: int) -> st.SearchStrategy[Word]:
    """From `least` to `most` integers below 256. Bytes are one draw, where a list is one for each entry."""
    return st.binary(min_size=least, max_size=most).map(tuple)


def _fitted(lengths: Iterable[int], base: int) -> Word:
    """The lengths, with the shortest made longer until k ≤ 1."""
    fitted = list(lengths)
    while sum(Fraction(1, base**length) for length in fitted) > 1:
        fitted[fitted.index(min(fitted))] += 1
    return tuple(fitted)


def _digits(number: int, length: int, base: int) -> Word:
    return tuple(number // base**place % base for place in reversed(range(length)))


def _integer_lengths(base: int, numbers: Word) -> LengthFunction:
    return LengthFunction(_fitted((1 + number % 16 // 3 for number in numbers), base), base)


def _spell_prefix_code(numbers: Iterable[int], case: LengthFunction) -> bool:
    words = [_digits(number, int(n), case.base) for number, n in zip(numbers, case.lengths, strict=True)]
    return not any(other[: len(word)] == word for word, other in permutations(words, 2))


def _unsorted(case: LengthFunction) -> bool:
    shares = [Fraction(1, case.base ** int(n)) for n in case.lengths]
    return _spell_prefix_code((sum(shares[:index]) // share for index, share in enumerate(shares)), case)


@check(
    "kraft-code-exists",
    names=[
        "Kraft's inequality gives a prefix code",
        "Kraft's theorem",
        "prefix-free code",
        "instantaneous code",
    ],
    source=_CODE,
    case=st.builds(_integer_lengths, sizes(2, 5), _small_numbers(2, 12)),
    variants={
        "the i-th codeword is the number i": lambda case: _spell_prefix_code(range(len(case.lengths)), case),
        "the lengths are not sorted first": _unsorted,
        "two digits suffice": lambda case: has_prefix_code(case.lengths, 2),
    },
    proofs=[CoqProof("PrefixCodes.v", "kraft_code_exists", "any alphabet, lengths and base", whole=True)],
)
def kraft_code_exists(case: LengthFunction) -> Expr:
    """If the integer lengths ℓ(a) of the letters a have Σ β^{−ℓ(a)} ≤ 1, some prefix code with β digits has
    these lengths.
    """
    lengths, beta = case.lengths, case.base
    are_integers = all_of(floor(length) == length for length in lengths)
    return implies(are_integers & (kraft_sum(lengths, beta) <= 1), has_prefix_code(lengths, beta))


def _distinct(words: Sequence[Word]) -> bool:
    return len(set(words)) == len(words)


def _distinct_up_to_pairs(words: Sequence[Word]) -> bool:
    return _distinct([*words, *(first + second for first, second in product(words, repeat=2))])


def _greedy_code(base: int, numbers: Word, allows: Callable[[list[Word]], bool]) -> Code:
    """It takes each random word that the test allows, so it is often full."""
    words: list[Word] = []
    for word in (_digits(number // 4, 1 + number % 4, base) for number in numbers):
        if allows([*words, word]):
            words.append(word)
    assume(len(words) >= 2)
    return Code(tuple(words), base)


def _mcmillan_if(test: Callable[[Sequence[Word]], bool]) -> Callable[[Code], Expr]:
    return lambda code: implies(test(code.codewords), kraft_sum(code.lengths, code.base) <= 1)


@check(
    "kraft-mcmillan",
    names=["The Kraft–McMillan inequality", "McMillan's theorem", "uniquely decodable codes"],
    source=mdl(_CONVERSE, "for all strings"),
    code=st.builds(
        _greedy_code,
        sizes(2, 3),
        _small_numbers(6, 16),
        st.sampled_from([is_uniquely_decodable, _distinct_up_to_pairs, _distinct]),
    ),
    variants={
        "distinct codewords suffice": _mcmillan_if(_distinct),
        "decoding two letters suffices": _mcmillan_if(_distinct_up_to_pairs),
    },
    proofs=[CoqProof("McMillan.v", "kraft_mcmillan", "any code in any base", whole=True)],
)
def kraft_mcmillan(code: Code) -> Expr:
    """If the word for the letter a has the length ℓ(a) in a uniquely decodable code with β digits, then
    Σ β^{−ℓ(a)} ≤ 1.
    """
    return implies(is_uniquely_decodable(code.codewords), kraft_sum(code.lengths, code.base) <= 1)


def _real_lengths(base: int, letters: int, numbers: Word) -> LengthFunction:
    """Lengths whose Kraft sum is mostly just above or just below 1."""
    raw = [Fraction(number % 48, 16) for number in numbers[:letters]]
    shift = round(16 * math.log(sum(base ** -float(length) for length in raw), base))
    offset = (0, 0, 0, 0, 1, -1, 8, -8)[numbers[-1] % 8]
    return LengthFunction(tuple(length + Fraction(shift + offset, 16) for length in raw), base)


def _block_code(base: int, shape: tuple[int, int], numbers: Word, noise: int, is_crowded: bool) -> Code:
    """A code that is close to some real lengths. A crowded one has a digit too few in each codeword."""
    letters, n = shape
    sums = enumerate(map(sum, product(_real_lengths(base, letters, numbers).lengths, repeat=n)))
    lengths = _fitted((max(1, math.floor(s) + (noise >> index & 1)) for index, s in sums), base)
    # Read backwards, a prefix code is still uniquely decodable, and seldom a prefix code.
    words = (word[::-1] for word in prefix_code(lengths, base=base).codewords)
    return Code(tuple(word[is_crowded:] for word in words), base, n)


@claim(
    "kraft-converse-bound",
    names="A close block code bounds the Kraft sum",
    source=mdl(_CONVERSE, "there exists a uniquely decodable fixed-to-variable length code"),
    uses=["kraft-product", "kraft-mcmillan"],
    code=st.builds(
        _block_code,
        sizes(2, 5),
        # The letters of the alphabet and of a block.
        st.sampled_from([(2, 2), (2, 3), (3, 2), (2, 4), (4, 2), (3, 3), (5, 1)]),
        _small_numbers(6, 6),
        sizes(0, 2**27 - 1),
        st.sampled_from([False, False, False, True]),
    ),
    proofs=[CoqProof("BlockCodes.v", "kraft_converse_bound", "any block code, lengths and ε", whole=True)],
)
def kraft_converse_bound(let: Let, code: Code) -> Expr:
    """Let the letter a have the real length ℓ(a). Let a uniquely decodable code with β digits give each block
    of n letters a word whose length is within n·ε of the sum of its letters' lengths. Then
    Σ β^{−ℓ(a)} ≤ β^{ε}.
    """
    lengths = let("length", reals(), size=code.letters, near=code.lengths / code.block_size)
    epsilon = let("epsilon", reals(at_least=code.distance(lengths)))
    let.assume(is_uniquely_decodable(code.codewords))
    return kraft_sum(lengths, code.base) <= code.base**epsilon


def _half_as_far(case: LengthFunction, n: int, epsilon: Fraction) -> Expr:
    fits = kraft_sum(case.lengths, case.base) <= 1
    return implies(fits, has_block_code(case.lengths, case.base, n, Fraction(1, 2 * n)))


def _stronger_converse(case: LengthFunction, n: int, epsilon: Fraction) -> Expr:
    bound = kraft_sum(case.lengths, case.base) <= case.base ** rational(epsilon)
    return implies(has_block_code(case.lengths, case.base, n, 4 * epsilon), bound)


@check(
    "kraft-extendable",
    names=[
        "Kraft's inequality for real lengths, at each block size",
        "Kraft's inequality for real lengths",
        "extendable codes",
        "non-integer code lengths",
    ],
    main=True,
    source=_START,
    uses=["kraft-ceiling", "kraft-code-exists", "kraft-rounding", "kraft-converse-bound"],
    reconstructed=True,
    asymptotic="if k ≤ 1, the code for blocks of n letters is within 1/n; if k > β^ε, none is within ε",
    case=st.builds(_real_lengths, sizes(2, 5), sizes(2, 5), _small_numbers(6, 6)),
    n=sizes(1, 4),
    epsilon=st.sampled_from([Fraction(1, 3 * 2**power) for power in range(7)] + [Fraction(2, 3)]),
    variants={
        "blocks of n letters come within 1/(2n)": _half_as_far,
        "k > β^ε rules out codes within 4ε": _stronger_converse,
    },
    proofs=[
        CoqProof("BlockCodes.v", "kraft_extendable", "any alphabet, lengths, base, n and ε", whole=True),
        CoqProof("BlockCodes.v", "kraft_iff_extendable", "the limit: k ≤ 1 iff a code exists for each ε > 0"),
    ],
)
def kraft_extendable(case: LengthFunction, n: int, epsilon: Fraction) -> TrivialIf:
    """Let the letters a have real lengths ℓ(a), with the Kraft sum k = Σ β^{−ℓ(a)}, and fix a block size n.
    If k ≤ 1, some uniquely decodable code with β digits for blocks of n letters comes closer to these lengths
    than 1/n a letter. If such a code comes closer than ε, then k < β^{ε}.

    The text's theorem is the limit of this: k ≤ 1 exactly if, for each ε > 0, some block code comes within ε.
    That form is a Coq theorem of its own, which is not matched to a claim, and so does not count as proved
    here.
    """
    lengths, beta = case.lengths, case.base
    k, bound = kraft_sum(lengths, beta), beta ** rational(epsilon)
    direct = implies(k <= 1, has_block_code(lengths, beta, n, 1 / rational(n)))
    converse = implies(has_block_code(lengths, beta, n, epsilon), k < bound)
    return trivial_if((k > 1) & (k < bound), direct & converse)
