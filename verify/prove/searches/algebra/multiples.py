"""Multiples of facts that leave a polynomial without negative coefficients: a linear program."""

from __future__ import annotations

from collections.abc import Sequence

from flint import fmpq, fmpq_mat, fmpq_mpoly

from verify.analysis.algebra.ratios import Budget
from verify.prove.searches.algebra.polynomials import Fact, Powers, degree, terms_of
from verify.prove.searches.algebra.squares import monomials


def multipliers(target: fmpq_mpoly, facts: Sequence[Fact], budget: Budget) -> list[fmpq_mpoly] | None:
    """One for each fact, with no negative coefficient unless that is an equation. All are homogeneous."""
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    polynomials = [target, *(fact.polynomial for fact in facts)]
    unknowns = [
        (index, monomial)
        for index, fact in enumerate(facts)
        for monomial in monomials(polynomials, [degree(target) - degree(fact.polynomial)])
    ]
    columns = [*(monomial * facts[index].polynomial for index, monomial in unknowns), target]
    budget.spend(3000 + 15 * sum(map(len, columns)) + len(columns) ** 2 // 4)
    rows: dict[Powers, int] = {}
    cells = {
        (rows.setdefault(powers, len(rows)), index): coefficient
        for index, column in enumerate(columns)
        for powers, coefficient in terms_of(column).items()
    }
    matrix = coo_array((list(map(float, cells.values())), tuple(zip(*cells, strict=True)))).tocsc()
    is_free = [facts[index].op == "==" for index, _ in unknowns]
    limits = matrix[:, [len(unknowns)]].toarray().ravel()
    found = linprog(
        [0 if free else 1 for free in is_free],
        A_ub=matrix[:, :-1],
        b_ub=limits,
        bounds=[(None if free else 0, None) for free in is_free],
        method="highs-ds",
        options={"maxiter": 20 * len(rows)},
    )
    if found.status:
        return None
    # The vertex is the solution of its tight rows in its nonzero unknowns.
    used = [index for index, value in enumerate(found.x) if abs(value) > 1e-9]
    tight = [row for row, slack in enumerate(found.slack) if slack < 1e-9 * (100 + abs(limits[row]))]
    budget.spend(len(tight) * len(used))
    entries = [cells.get((row, index), fmpq(0)) for row in tight for index in (*used, len(unknowns))]
    echelon, rank = fmpq_mat(len(tight), len(used) + 1, entries).rref()
    if rank != len(used) or any(not echelon[row, row] for row in range(rank)):
        return None
    result = [target * 0 for _ in facts]
    for row, column in enumerate(used):
        if (weight := echelon[row, rank]) < 0 and not is_free[column]:
            return None
        index, monomial = unknowns[column]
        result[index] += weight * monomial
    return result
