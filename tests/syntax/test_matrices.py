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
    derivative,
    enclose,
    examine,
    integral,
    log,
    logdet,
    product,
    solve,
    trace,
)
from verify.analysis.derivatives import slope
from verify.analysis.matrices import det, inv
from verify.kernel.graph import as_expr, substitute, variable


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


def some_matrix(size):
    random = Random(size)
    return fmpq_mat(size, size, [random.randint(-9, 9) * (index > 0) for index in range(size**2)])


@pytest.mark.parametrize("size", [2, 3, 4, 8])
def test_the_inverse_and_the_determinant_need_no_first_pivot(size):
    matrix = Vector(some_matrix(size).tolist())
    assert enclose(inv(matrix) @ matrix) == [[int(i == j) for j in range(size)] for i in range(size)]
    assert enclose(det(matrix) * det(inv(matrix))) == 1
    singular = [*matrix[:-1], matrix[0]]
    assert enclose(det(singular)) == 0
    with pytest.raises(Undefined):
        enclose(inv(singular))


def test_the_slopes_of_large_matrices_are_those_of_their_formulas():
    matrix, step = Vector(some_matrix(4).tolist()), Vector((some_matrix(4) ** 2).transpose().tolist())
    t = variable("t")
    for function in (det, lambda moved: inv(moved)[0][2]):
        by_routine = substitute(slope(function(matrix + t * step), t), {t: as_expr(1)})
        assert enclose(by_routine) == enclose(derivative(lambda s, f=function: f(matrix + s * step), 1))


def test_a_large_determinant_can_be_integrated():
    identity = Vector([int(i == j) for j in range(4)] for i in range(4))
    assert float(integral(lambda t: det(t * identity), 0, 1)) == pytest.approx(0.2)


FIFTH = Fraction(1, 5)
LEMMAS = {
    "Hadamard": lambda A, B: (det(A), product(A[i][i] for i in range(5))),
    "Minkowski": lambda A, B: (det(A) ** FIFTH + det(B) ** FIFTH, det(A + B) ** FIFTH),
    "Gauss": lambda A, B: (5 + logdet(A) - logdet(B), trace(inv(B) @ A)),
}


@pytest.mark.parametrize("name", LEMMAS)
@pytest.mark.parametrize(("excess", "verdict"), [(0, "tested"), (Fraction(1, 10**9), "refuted")])
@pytest.mark.slow
def test_the_search_reaches_the_matrices_where_a_lemma_is_sharp(name, excess, verdict):
    def body(let):
        left, right = LEMMAS[name](let("A", PositiveDefinite(5)), let("B", PositiveDefinite(5)))
        return left + excess * abs(left) <= right

    result = examine(Claim("lemma", "", body, True), Settings(cases=300))
    assert result.verdict == verdict
    assert not excess or result.counterexample.script
