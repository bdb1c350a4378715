from fractions import Fraction as F
from itertools import pairwise

import pytest

from verify import Bernoulli, PredictionSystem, enclose, snml

URN = PredictionSystem([0, 1], lambda m, ones: [F(m - ones + 1, m + 2), F(ones + 1, m + 2)])
FAIR = [F(1, 2)] * 2


def test_the_sum_of_the_polya_urn_is_uniform():
    assert URN.sum_law(30) == dict.fromkeys(range(31), F(1, 31))
    assert URN.sum_law(1, given=[1, 1]) == {2: F(1, 4), 3: F(3, 4)}
    assert URN.law(2, given=[1]) == {(0, 0): F(1, 6), (0, 1): F(1, 6), (1, 0): F(1, 6), (1, 1): F(1, 2)}


def test_snml_is_a_system_that_is_not_exchangeable_and_no_reverse_martingale():
    system = PredictionSystem.from_law([0, 1], lambda word: enclose(snml(Bernoulli(), word)), 3)
    assert (system.probability([0, 0, 1]), system.probability([0, 1, 0])) == (F(8, 155), F(1, 20))
    assert system.is_exchangeable(2)
    assert not system.is_exchangeable(3)
    ones = {word: mass for word, mass in system.law(3).items() if sum(word) == 1}
    assert sum(mass * F(sum(word[:2]), 2) for word, mass in ones.items()) / sum(ones.values()) == F(31, 94)


def test_an_exchangeable_system_with_zeros_need_not_mix_one_family():
    def halves(word):
        return F(set(word) <= {0, 1} or set(word) <= {2, 3}, 2 ** (len(word) + 1))

    system = PredictionSystem.from_law([0, 1, 2, 3], halves, 4)
    assert system.is_exchangeable(4)
    # A member that gives both 0 and 1 lies on no proper face, so it would give 3 as well.
    assert (system.probability([0, 1]), system.probability([0, 3])) == (F(1, 8), 0)


def test_a_law_that_only_rotations_preserve_is_not_exchangeable():
    cells = [(1, 0, 0), (0, 1, 0), (0, 0, 1)]

    def cyclic(word):
        return F(all(b == cells[cells.index(a) - 1] for a, b in pairwise(word)), 3)

    assert not PredictionSystem.from_law(cells, cyclic, 3).is_exchangeable(3)


def test_a_table_takes_vectors_and_numbers_as_text():
    table = {(0, (0, 0)): ["1/4", "0.75"], (1, (0, 1)): [1, 0]}
    system = PredictionSystem.from_table([[0, 1], [1, 0]], table)
    assert system.probability([[0, 1], [0, 1]]) == F(1, 4)
    assert system.probability([[0, 1], [1, 0], [1, 0]]) == 0


def repeats_the_first(word):
    return F(len(word) < 3 or word[2] == word[0], 2 ** min(len(word), 2))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: PredictionSystem.from_law([0, 1], repeats_the_first, 3), "the sum is not sufficient"),
        (lambda: PredictionSystem.from_law([0, 1], lambda word: F(1, 2), 2), "not consistent"),
        (lambda: PredictionSystem.from_table([0, 1], {(0, 0): FAIR}).law(2), "no row for 1 symbols"),
        (lambda: PredictionSystem([0, 1], lambda m, s: [1, 1]).law(1), "probabilities of sum 1"),
        (lambda: PredictionSystem([0, 1], lambda m, s: [2, -1]).law(1), "probabilities of sum 1"),
        (lambda: PredictionSystem([0, 1], lambda m, s: [0.1, 0.9]).law(1), "the row for 0 symbols"),
        (lambda: PredictionSystem([0, 1], {}), "from_table"),
        (lambda: PredictionSystem([0, 0], lambda m, s: FAIR), "distinct"),
        (lambda: PredictionSystem([0, (1,)], lambda m, s: FAIR), "only numbers"),
        (lambda: URN.probability([2]), "sequence holds 2"),
        (lambda: URN.law(17), "limit of 100000 sequences"),
        (lambda: URN.sum_law(1000), "limit of 100000 terms"),
        (lambda: URN.law(-1), "length must be"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call()
