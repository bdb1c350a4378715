from fractions import Fraction
from random import Random

import pytest
from flint import fmpq, fmpq_mat

from verify import (
    Claim,
    PositiveDefinite,
    Settings,
    Undefined,
    Vector,
    decide,
    enclose,
    examine,
    log,
    logdet,
    solve,
    trace,
)


@pytest.mark.parametrize("size", range(1, 6))
def test_solve_and_logdet_agree_with_flint(size):
    random, domain = Random(size), PositiveDefinite(size)
    entries = domain.place([fmpq(random.randint(1, 9), 7) for _ in domain.coordinates])
    matrix, right = fmpq_mat(size, size, entries), [random.randint(-9, 9) for _ in range(size)]
    assert decide(domain.contains(Vector(matrix.tolist())))
    assert enclose(solve(matrix.tolist(), right)) == matrix.solve(fmpq_mat(size, 1, right)).entries()
    assert decide(abs(logdet(matrix.tolist()) - log(matrix.det())) < Fraction(1, 10**40))


@pytest.mark.parametrize(
    "matrix", [[[1, 2], [2, 1]], [[1, 1], [1, 1]], [[0, 0], [0, 1]], [[2, 1], [0, 2]], [[-1, 0], [0, -1]]]
)
def test_other_matrices_are_outside_the_domain(matrix):
    assert not decide(PositiveDefinite(2).contains(Vector(matrix)))


def test_a_singular_system_is_undefined():
    with pytest.raises(Undefined):
        enclose(solve([[1, 1], [1, 1]], [1, 2]))


@pytest.mark.parametrize(("constant", "verdict"), [(3, "tested"), (4, "refuted")])
def test_the_gaussian_divergence_is_never_negative(constant, verdict):
    def body(let):
        A, B = let("A", PositiveDefinite(3)), let("B", PositiveDefinite(3))
        return trace(solve(B, A)) + logdet(B) - logdet(A) >= constant

    assert examine(Claim("gaussian", "", body, True), Settings(cases=200)).verdict == verdict
