"""The search for a certificate: a linear program in floats, whose solution is then made exact.

Nothing here is trusted.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from flint import fmpq, fmpq_mat

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.graph import Expr
from verify.kernel.numbers.reals import as_fraction
from verify.prove.shannon.problem import ONE, Certificate, Information, Linear, Problem, Term

_NO_SUM = "it does not follow from Shannon's inequalities and the conditions that could be used"
# The simplex method gets so many steps for each row.
_STEPS = 200


def work_for(variables: int, facts: int = 0) -> int:
    """The entries of the linear program, about."""
    elemental = variables + math.comb(variables, 2) * (1 << variables) // 4
    return (1 << variables) * (elemental + facts)


def _elemental(variables: Sequence[Expr]) -> Iterator[Information]:
    """Every one of Shannon's inequalities is a sum of these."""
    for own in variables:
        yield Information(frozenset([own]), frozenset([own]), frozenset(variables) - {own})
    for first, second in combinations(variables, 2):
        others = [own for own in variables if own is not first and own is not second]
        for size in range(len(others) + 1):
            for given in combinations(others, size):
                yield Information(frozenset([first]), frozenset([second]), frozenset(given))


def _column(information: Information) -> Linear:
    first, second, given = information
    signs = {first | given: 1, given: -1}
    if first != second:
        signs |= {second | given: 1, first | second | given: -1}
    return {group: Fraction(sign) for group, sign in signs.items() if group}


def _support(columns: Sequence[Linear], gap: Linear, rows: dict[Term, int]) -> list[int]:
    """The columns of a vertex of the program that minimises the sum of the multipliers."""
    # SciPy takes half a second to import.
    from scipy.optimize import linprog
    from scipy.sparse import coo_array

    def scaled(form: Linear) -> dict[int, float]:
        largest = max(map(abs, form.values()), default=1)
        return {rows[term]: float(coefficient / largest) for term, coefficient in form.items()}

    entries = [(value, row, at) for at, form in enumerate(columns) for row, value in scaled(form).items()]
    values, *places = zip(*entries, strict=True)
    target = scaled(gap)
    found = linprog(
        [1] * len(columns),
        A_eq=coo_array((values, tuple(places)), shape=(len(rows), len(columns))),
        b_eq=[target.get(row, 0) for row in range(len(rows))],
        method="highs-ds",
        options={"maxiter": _STEPS * len(rows), "primal_feasibility_tolerance": 1e-10},
    )
    if found.status != 0:
        raise NotProved(_NO_SUM if found.status == 2 else "the linear program was not solved")
    return [at for at, multiple in enumerate(found.x) if multiple != 0]


def _exact(columns: Sequence[Linear], gap: Linear, rows: dict[Term, int]) -> list[Fraction]:
    """The multipliers of `columns` that give the gap. Rounding may have suggested some where none are."""
    matrix = fmpq_mat(len(rows), len(columns) + 1)
    for at, form in enumerate((*columns, gap)):
        for term, coefficient in form.items():
            matrix[rows[term], at] = fmpq(coefficient.numerator, coefficient.denominator)
    reduced, rank = matrix.rref()
    multiples = [Fraction(0)] * len(columns)
    for row in range(rank):
        pivot = next(at for at in range(len(columns) + 1) if reduced[row, at] != 0)
        value = reduced[row, len(columns)]
        if pivot == len(columns) or value < 0:
            raise NotProved("the linear program has a solution in floats, but no exact one was found")
        multiples[pivot] = as_fraction(value)
    return multiples


def certificate_for(problem: Problem) -> Certificate:
    """Raises `NotProved`."""
    if not problem.gap:
        return Certificate()
    informations = list(_elemental(problem.variables))
    # An equation is two inequalities.
    signed = [(sign, at) for at, fact in enumerate(problem.facts) for sign in (1, -1)[: 1 + fact.is_equation]]
    columns = list(map(_column, informations))
    columns += [{term: sign * value for term, value in problem.facts[at].form.items()} for sign, at in signed]
    columns.append({ONE: Fraction(1)})
    terms = dict.fromkeys(term for form in (*columns, problem.gap) for term in form)
    rows = {term: row for row, term in enumerate(terms)}

    support = _support(columns, problem.gap, rows)
    found = dict(zip(support, _exact([columns[at] for at in support], problem.gap, rows), strict=True))
    return Certificate(
        [(found[at], information) for at, information in enumerate(informations) if found.get(at)],
        [
            (sign * found[at], fact)
            for at, (sign, fact) in enumerate(signed, len(informations))
            if found.get(at)
        ],
        found.get(len(columns) - 1, Fraction(0)),
    )
