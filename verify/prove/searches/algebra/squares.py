"""Sums of squares times products of facts: a semidefinite program, rounded to an exact identity."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, product
from math import comb, prod, sqrt
from typing import NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpq_mpoly

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.graph import Expr, as_expr
from verify.kernel.vectors import total
from verify.prove.checker.goals import ONE
from verify.prove.searches.algebra.polynomials import (
    TOO_LARGE,
    Fact,
    Powers,
    degree,
    homogeneous_parts,
    horner,
    power,
    terms_of,
    times,
)
from verify.prove.searches.algebra.samples import Floats
from verify.prove.searches.builder import content_of

_MOST_MONOMIALS, _MOST_FACTORS, _REDUCTIONS = 300, 4, 4
_NONE = "no sum of squares was found"


class _Block(NamedTuple):
    """`factor` times a sum of squares of combinations of `basis`."""

    factor: Fact
    basis: list[fmpq_mpoly]

    def pairs(self) -> list[tuple[int, int]]:
        """The upper triangle by columns, as Clarabel has it."""
        return [(i, j) for j in range(len(self.basis)) for i in range(j + 1)]


def monomials(polynomials: Sequence[fmpq_mpoly], degrees: Sequence[int]) -> list[fmpq_mpoly]:
    """Those of these degrees in the variables of `polynomials`."""
    context = polynomials[0].context()
    used = [x for i, x in enumerate(context.gens()) if any(p.degrees()[i] > 0 for p in polynomials)]
    if (
        sum(comb(len(used) + n, n) * len(used) // max(len(used) + n, 1) for n in degrees)
        > 3 * _MOST_MONOMIALS
    ):
        raise NotProved(TOO_LARGE)
    choices = (choice for n in degrees for choice in combinations_with_replacement(used, n))
    return [prod(choice, start=context.constant(1)) for choice in choices]


def sum_of_squares(
    target: fmpq_mpoly, facts: Sequence[Fact], atoms: Sequence[Expr], budget: Budget, extra: int = 0
) -> Expr:
    """A term that equals `target` and is evidently not negative. Its degree is at most `extra` higher."""
    polynomials = [target, *(fact.polynomial for fact in facts)]
    is_homogeneous = all(len(homogeneous_parts(p)) == 1 for p in polynomials)
    highest = degree(target) if is_homogeneous else (degree(target) + 1) // 2 * 2 + extra
    blocks, multiples = [], list[Fact]()
    for factor in _products([fact for fact in facts if fact.op != "=="], target, highest, budget):
        half, odd = divmod(highest - degree(factor.polynomial), 2)
        if not (is_homogeneous and odd):
            # The constant comes last, so that it is a square of its own, and can make the sum positive.
            basis = monomials(polynomials, [half] if is_homogeneous else range(half, -1, -1))
            budget.spend(10 * len(basis))
            blocks += [_Block(factor, part) for part in _by_parity(basis, polynomials)]
    for fact in facts:
        if fact.op == "==" and (room := highest - degree(fact.polynomial)) >= 0:
            for m in monomials(polynomials, [room] if is_homogeneous else range(room + 1)):
                multiples.append(Fact(m * fact.polynomial, times(horner(m, atoms), fact.term), "=="))
    blocks = _pruned(blocks, multiples, target, budget)
    for zero in _zeros(target, facts, budget):
        blocks = [_vanishing(block, zero, budget) for block in blocks]
    for _ in range(_REDUCTIONS):
        blocks = [block for block in blocks if block.basis]
        program = _Program(blocks, multiples, target, budget)
        values = program.solve()
        grams = program.grams(values.tolist())
        reduced = [_on_range(block, np.array(gram)) for block, gram in zip(blocks, grams, strict=True)]
        is_inside = all(new is old for new, old in zip(reduced, blocks, strict=True))
        for exact in program.roundings(values, 5 if is_inside else 1):
            parts = [_squares(b, g, atoms, budget) for b, g in zip(blocks, program.grams(exact), strict=True)]
            if all(part is not None for part in parts):
                weights = exact[len(exact) - len(multiples) :]
                rest = [times(as_expr(w), m.term) for w, m in zip(weights, multiples, strict=True) if w]
                return total([*(square for part in parts for square in part or ()), *rest])
        if is_inside:
            break
        blocks = reduced
    raise NotProved(_NONE)


def _products(facts: Sequence[Fact], target: fmpq_mpoly, highest: int, budget: Budget) -> Iterator[Fact]:
    one = target.context().constant(1)
    for size in range(min(_MOST_FACTORS, highest) + 1):
        if comb(len(facts), size) > _MOST_MONOMIALS:
            return
        for chosen in combinations(facts, size):
            budget.spend(5 * size)
            if sum(degree(fact.polynomial) for fact in chosen) <= highest:
                polynomial = prod((fact.polynomial for fact in chosen), start=one)
                yield Fact(polynomial, times(*(fact.term for fact in chosen)), "<=")


def _by_parity(basis: list[fmpq_mpoly], polynomials: Sequence[fmpq_mpoly]) -> list[list[fmpq_mpoly]]:
    """Monomials that a change of signs tells apart, while it fixes `polynomials`, need not share a square."""
    span: list[int] = []

    def remainder(powers: Sequence[int]) -> int:
        bits = sum((int(n) & 1) << i for i, n in enumerate(powers))
        for vector in span:
            bits = min(bits, bits ^ vector)
        return bits

    for polynomial in polynomials:
        for powers in polynomial.monoms():
            if bits := remainder(powers):
                span.append(bits)
    classes = defaultdict(list)
    for monomial in basis:
        classes[remainder(monomial.degrees())].append(monomial)
    return list(classes.values())


def _pruned(blocks: list[_Block], multiples: list[Fact], target: fmpq_mpoly, budget: Budget) -> list[_Block]:
    """Without the monomials whose squares nothing could cancel."""
    given = {powers for p in (target, *(m.polynomial for m in multiples)) for powers in terms_of(p)}
    while True:
        cancelled, squares = set(given), []
        for block in blocks:
            budget.spend(4 * len(block.basis) ** 2 * len(block.factor.polynomial))
            own = terms_of(block.factor.polynomial)
            powers = np.array([m.degrees() for m in block.basis], dtype=int)
            squares.append([[tuple(row) for row in (2 * m + list(own)).tolist()] for m in powers])
            first, second = np.triu_indices(len(powers), 1)
            for shift, coefficient in own.items():
                cancelled.update(map(tuple, (powers[first] + powers[second] + shift).tolist()))
                cancelled.update(map(tuple, (2 * powers + shift).tolist() if coefficient < 0 else ()))
        kept = [
            _Block(block.factor, [m for m, at in zip(block.basis, own, strict=True) if cancelled >= set(at)])
            for block, own in zip(blocks, squares, strict=True)
        ]
        if all(len(new.basis) == len(old.basis) for new, old in zip(kept, blocks, strict=True)):
            return blocks
        blocks = [block for block in kept if block.basis]


def _zeros(target: fmpq_mpoly, facts: Sequence[Fact], budget: Budget) -> Iterator[tuple[fmpq, ...]]:
    """The points of equality on a small grid."""
    size = target.context().nvars()
    grid = (0, 1, -1, 2) if size <= 4 else (0, 1) if size <= 6 else (1,)
    budget.spend(len(grid) ** size * (10 + len(target) // 4))
    for point in product(map(fmpq, grid), repeat=size):
        if not target(*point):
            values = ((fact.polynomial(*point), fact.op) for fact in facts)
            if all(value == 0 or (value > 0 and op != "==") for value, op in values):
                yield point


def _vanishing(block: _Block, point: tuple[fmpq, ...], budget: Budget) -> _Block:
    """Each square is 0 at a point of equality, unless its factor is."""
    budget.spend(10 + 10 * len(block.basis))
    values = [p(*point) for p in block.basis]
    if not block.factor.polynomial(*point) or not any(values):
        return block
    last = max(i for i, value in enumerate(values) if value)
    basis = [p - block.basis[last] * (v / values[last]) for p, v in zip(block.basis, values, strict=True)]
    return _Block(block.factor, basis[:last] + basis[last + 1 :])


def _on_range(block: _Block, gram: Floats) -> _Block:
    """Facial reduction. An interior point method gives the highest rank, so every solution has this range."""
    from scipy.linalg import qr

    sizes, vectors = np.linalg.eigh(gram)
    spanning = vectors[:, sizes > 2e-6 * max(sizes[-1], 0.1)].T
    if len(spanning) in (0, len(sizes)):
        return block if len(spanning) else _Block(block.factor, [])
    pivots = np.sort(qr(spanning, pivoting=True)[2][: len(spanning)])
    rows = np.linalg.solve(spanning[:, pivots], spanning)
    zero = block.basis[0] * 0
    basis = [
        sum((p * simplest(x, 1e-3) for p, x in zip(block.basis, row, strict=True)), zero) for row in rows
    ]
    return _Block(block.factor, basis)


def simplest(value: float, tolerance: float) -> fmpq:
    """A short rational within `tolerance` of `value`."""
    limit = 1
    while abs((near := Fraction(value).limit_denominator(limit)) - value) > tolerance:
        limit *= 2
    return fmpq(near.numerator, near.denominator)


class _Program:
    """Its unknowns are the entries of the Gram matrices, and then the weights of `multiples`."""

    def __init__(self, blocks: list[_Block], multiples: list[Fact], target: fmpq_mpoly, budget: Budget):
        self._blocks, self._budget = blocks, budget
        self._entries = sum(len(block.pairs()) for block in blocks)
        budget.spend(3000 + 300 * self._entries + sum(len(block.pairs()) ** 3 // 700 for block in blocks))
        columns = [
            block.factor.polynomial * block.basis[i] * block.basis[j] * (1 + (i != j))
            for block in blocks
            for i, j in block.pairs()
        ]
        # The solver's tolerances suit a target of about this size.
        self._scale = max(map(abs, target.coeffs()))
        columns += [*(multiple.polynomial for multiple in multiples), target / self._scale]
        budget.spend(8 * sum(map(len, columns)))
        rows: dict[Powers, int] = {}
        self._cells = [
            (rows.setdefault(powers, len(rows)), index, coefficient)
            for index, column in enumerate(columns)
            for powers, coefficient in terms_of(column).items()
        ]
        self._shape = len(rows), len(columns)
        if not self._entries:
            raise NotProved(_NONE)

    def solve(self) -> Floats:
        """A point in the relative interior of the solutions."""
        import clarabel
        from scipy import sparse

        height, width = self._shape[0], self._shape[1] - 1
        self._budget.spend(height**2 * width // 500)
        rows, columns, values = zip(*self._cells, strict=True)
        matrix = sparse.csc_array((list(map(float, values)), (rows, columns)), shape=self._shape)
        weights = [-1 if i == j else -sqrt(2) for block in self._blocks for i, j in block.pairs()]
        in_cones = sparse.diags_array([weights], offsets=[0], shape=(self._entries, width), dtype=float)
        cones = [clarabel.PSDTriangleConeT(len(block.basis)) for block in self._blocks]
        settings = clarabel.DefaultSettings()
        settings.verbose, settings.max_iter, settings.max_threads = False, 40, 1
        settings.tol_feas = settings.tol_gap_abs = settings.tol_gap_rel = 1e-11
        solution = clarabel.DefaultSolver(
            sparse.csc_matrix((width, width)),
            np.zeros(width),
            sparse.csc_matrix(sparse.vstack([matrix[:, :width], in_cones])),
            np.concatenate([matrix[:, [width]].toarray().ravel(), np.zeros(self._entries)]),
            [clarabel.ZeroConeT(height), *cones],
            settings,
        ).solve()
        if "Infeasible" in str(solution.status) or not solution.r_prim < 1e-6:
            raise NotProved(_NONE)
        return np.array(solution.x)

    def grams(self, values: Sequence[fmpq]) -> list[list[list[fmpq]]]:
        """The matrix of each block."""
        entries, grams = iter(values), []
        for block in self._blocks:
            grams.append(gram := [[fmpq(0)] * len(block.basis) for _ in block.basis])
            for i, j in block.pairs():
                gram[i][j] = gram[j][i] = next(entries)
        return grams

    def roundings(self, values: Floats, count: int) -> Iterator[list[fmpq]]:
        """Exact solutions of the equations near `values`, the shortest first."""
        height, width = self._shape
        self._budget.spend(height * width * (1 + height // 100))
        matrix = fmpq_mat(height, width)
        for row, column, value in self._cells:
            matrix[row, column] = value * (self._scale if column == width - 1 else 1)
        echelon, rank = matrix.rref()
        pivots, column = [], 0
        for row in range(rank):
            while not echelon[row, column]:
                column += 1
            pivots.append(column)
        if width - 1 in pivots:
            return
        for digits in range(count):
            self._budget.spend(10 * width + height * width // 20)
            unit = fmpq(2) ** (int(self._scale.p).bit_length() - int(self._scale.q).bit_length() - 5 * digits)
            exact = [unit / 24 * round(x * float(24 * self._scale / unit)) for x in values.tolist()]
            errors = echelon * fmpq_mat(width, 1, [*exact, -1])
            for row, pivot in enumerate(pivots):
                exact[pivot] -= errors[row, 0]
            yield exact


def _squares(
    block: _Block, gram: list[list[fmpq]], atoms: Sequence[Expr], budget: Budget
) -> list[Expr] | None:
    """By an exact LDLᵀ decomposition. None if the matrix is not positive semidefinite."""
    size, squares = len(gram), []
    budget.spend(20 + size**3)
    for i, row in enumerate(gram):
        if row[i] < 0 or (not row[i] and any(row[i:])):
            return None
        if row[i]:
            squares.append(
                (row[i], sum((block.basis[j] * row[j] for j in range(i + 1, size)), block.basis[i] * row[i]))
            )
            for j in range(i + 1, size):
                share = row[j] / row[i]
                gram[j] = [x - share * y for x, y in zip(gram[j], row, strict=True)]
    budget.spend(25 * sum(len(root) for _, root in squares))
    terms = [
        times(as_expr(content_of(root) ** 2 / pivot), power(horner(root / content_of(root), atoms), 2))
        for pivot, root in squares
    ]
    return [times(block.factor.term, total(terms))] if terms and block.factor.term is not ONE else terms
