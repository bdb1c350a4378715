from fractions import Fraction as F
from itertools import combinations, permutations, product

import pytest

import verify as v
from verify.theory.code_existence import LengthFunction, has_block_code, has_prefix_code
from verify.theory.codes import Code


def spelt(words, message):
    return "".join(words[index] for index in message)


def test_three_words_of_one_digit_need_base_three():
    assert [v.enclose(v.kraft_sum([1, 1, 1], base)) * 2 for base in (3, 2)] == [2, 3]
    assert v.prefix_code([1, 1, 1], base=3).codewords == ((0,), (1,), (2,))
    with pytest.raises(ValueError, match="no prefix code in base 2"):
        v.prefix_code([1, 1, 1])


def test_blocks_come_close_to_irrational_lengths():
    code = v.prefix_code([v.log2(3)] * 3, block_size=5)
    message = (0, 1, 2, 2, 1, 2, 2, 2, 2, 2)
    assert {len(word) for word in code.codewords} == {8}
    assert code.decode(code.encode(message)) == message


def test_a_block_has_the_rounded_sum_of_its_letters():
    code = v.prefix_code([F(1, 2), F(9, 4)], block_size=2)
    assert code.codewords == ((0,), (1, 0, 0), (1, 0, 1), (1, 1, 0, 0, 0))
    assert code.encode([1, 0, 0, 0]) == (1, 0, 1, 0)
    assert code.decode(code.encode([])) == ()


def test_a_length_that_may_be_an_integer_is_not_guessed():
    with pytest.raises(v.Undecided, match="too near an integer"):
        v.prefix_code([v.log(9) / v.log(3), 1], base=3)


CODE = v.PrefixCode([[0], [1, 0]])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: v.kraft_sum([1], 1), "base must"),
        (lambda: v.prefix_code([1, 1], base=2.5), "base must"),
        (lambda: v.prefix_code([1]), "two letters"),
        (lambda: v.prefix_code([0, 1]), "lengths must"),
        (lambda: v.prefix_code([1, 10**100]), "at most 1024"),
        (lambda: v.prefix_code([1, v.inf]), "at most 1024"),
        (lambda: v.prefix_code([1000] * 1000), "digits in all"),
        (lambda: v.prefix_code([1, 1], block_size=0), "block_size must"),
        (lambda: v.prefix_code([1, 1], block_size=10**12), "more than 16384 blocks"),
        (lambda: v.prefix_code([1, 1], block_size=2).encode([0]), "no multiple of block_size"),
        (lambda: v.PrefixCode([[0], [0, 1]]), "begins the codeword"),
        (lambda: v.PrefixCode([[0], [2]]), "digit of codewords"),
        (lambda: v.PrefixCode([[0], [1], [2]], 3, 2), "one for each block"),
        (lambda: CODE.encode([-1]), "letter of message"),
        (lambda: CODE.decode([0, 1]), r"after 1 letters.*\(1,\)"),
        (lambda: CODE.decode([1, 1, 0]), r"after 0 letters.*\(1, 1\)"),
        (lambda: CODE.decode([2]), "each of digits"),
        (lambda: Code([[0], [2]]), "digit of codewords"),
        (lambda: Code([[0]]), "two letters"),
        (lambda: CODE.distance([1, 1, 1]), "one for each of 2 letters"),
        (lambda: LengthFunction((1,)), "two letters"),
        (lambda: LengthFunction((1, 1), 1), "base must"),
        (lambda: has_prefix_code([]), "two letters"),
        (lambda: has_prefix_code([1, 10**100]), "at most 1024"),
        (lambda: has_prefix_code([1, v.inf]), "finite"),
        (lambda: has_block_code([1, 1], 2, 1, v.inf), "finite"),
        (lambda: has_block_code([1, 1], 1, 1, 1), "base must"),
        (lambda: has_block_code([1, 1], 2, 0, 1), "block_size must"),
        (lambda: v.ambiguity(["0" * 2000]), "at most 1024"),
    ],
)
def test_bad_input_names_its_cause(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("words", [["1", "011", "01110", "1110", "10011"], ["a", "b", "a"], ["a", ""]])
def test_an_ambiguity_is_two_messages_with_the_same_digits(words):
    first, second = v.ambiguity(words)
    assert first != second
    assert spelt(words, first) == spelt(words, second)


def test_sardinas_patterson_agrees_with_trying_short_messages_on_all_small_codes():
    pool = ["".join(word) for length in (1, 2, 3) for word in product("01", repeat=length)]
    messages = [message for length in range(1, 6) for message in product(range(3), repeat=length)]
    for words in combinations(pool, 3):
        distinct = len({spelt(words, message) for message in messages}) == len(messages)
        assert v.is_uniquely_decodable(words) == distinct
        assert distinct or len({spelt(words, message) for message in v.ambiguity(words)}) == 1


def test_a_code_need_not_be_decodable():
    code = Code([[0], [0], [], [1, 1, 1]], block_size=2)
    assert (code.letters, v.enclose(code.lengths)) == (2, [1, 1, 0, 3])
    assert v.enclose(code.distance([F(1, 2), 1])) == v.enclose(v.rational("3/4"))


def binary_codes(letters, longest):
    pool = [word for length in range(longest + 1) for word in product((0, 1), repeat=length)]
    return list(permutations(pool, letters))


def test_has_prefix_code_agrees_with_trying_all_small_codes():
    found = {
        tuple(map(len, words))
        for words in binary_codes(3, 3)
        if not any(other[: len(word)] == word for word, other in permutations(words, 2))
    }
    for lengths in product([-1, 0, 1, F(3, 2), 2, 3], repeat=3):
        assert has_prefix_code(lengths) == (lengths in found)


@pytest.mark.parametrize("epsilon", [F(-1), F(0), F(1, 4), F(1, 2), F(1), F(3, 2)])
def test_has_block_code_agrees_with_trying_all_small_codes(epsilon):
    found = {tuple(map(len, words)) for words in binary_codes(3, 3) if v.is_uniquely_decodable(words)}
    for lengths in product([F(0), F(1), F(5, 4), F(3, 2), F(2)], repeat=3):
        distance = min(max(abs(a - b) for a, b in zip(sizes, lengths, strict=True)) for sizes in found)
        assert has_block_code(lengths, 2, 1, epsilon) == (distance < epsilon)


def test_longer_blocks_come_closer_but_a_tie_is_not_closer():
    lengths = [F(3, 2), F(3, 2)]
    assert [has_block_code(lengths, 2, n, F(1, 6)) for n in (1, 2, 3, 5)] == [False, True, False, True]


def test_a_wrongly_built_code_is_no_answer(monkeypatch):
    monkeypatch.setattr("verify.theory.code_existence.prefix_code", lambda lengths, base: CODE)
    with pytest.raises(RuntimeError, match="wrong code"):
        has_prefix_code([1, 1])
