"""Gives a failure on a chart its plainest form: rational if it can be, else with few roots and digits."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from flint import fmpq

from verify.kernel.judge import Judge, Outcome
from verify.kernel.numbers.digits import to_digits
from verify.kernel.numbers.reals import HALF, nearest_integer
from verify.kernel.statement import Formula, Point
from verify.search.equations.charts import Chart, chart
from verify.search.points.undecided_cases import looked_closer

_MOST_DENOMINATOR = 130
_DIGITS = 12


def _rational_cases(solved: Chart, point: Point) -> Iterator[tuple[Formula, Point]]:
    """Fractions with one denominator, as the points of a sphere are, near the free coordinates."""
    yield solved.original, point
    for q in range(1, _MOST_DENOMINATOR + 1):
        yield solved.original, solved.settle([nearest_integer(x * q) / q for x in point])


def _rooted_cases(solved: Chart, point: Point) -> Iterator[tuple[Formula, Point]]:
    unknowns = solved.system.unknowns
    for size in range(1, len(unknowns) + 1):
        for roots in combinations(unknowns, size):
            if fewer := chart(solved.original, roots):
                guesses = set(roots)
                yield (
                    fewer,
                    [_rounded(y) if x in guesses else y for x, y in zip(solved.inputs, point, strict=True)],
                )


def _rounded(x: fmpq) -> fmpq:
    below, above = (to_digits(x, _DIGITS, upward=upward) for upward in (False, True))
    return below if x < (below + above) * HALF else above


def plainest(judge: Judge, point: Point, outcome: Outcome) -> tuple[Judge, Point]:
    """A case with the same `outcome`. Off a chart, that is the one given."""
    if isinstance(solved := judge.formula, Chart):
        judges: dict[Formula, Judge] = {}
        for formula, candidate in (*_rational_cases(solved, point), *_rooted_cases(solved, point)):
            other = judges[formula] = judges.get(formula) or Judge(formula)
            if other(candidate) is outcome:
                return other, candidate
            if candidate is point:
                # The point may be rational, with a tie that only algebra decides.
                closer, other = looked_closer(other, point, more_work=False)
                if closer is outcome:
                    return other, point
    return judge, point


def remark_on(formula: Formula) -> str:
    """What the roots in a witness of `formula` are."""
    if not isinstance(formula, Chart):
        return ""
    names = [x.name for x in formula.system.unknowns]
    equations = " and ".join(f"{equation!r:.150}" for equation in formula.system.equations)
    verb = "is the exact root" if len(names) == 1 else "are the exact solution"
    return f"{' and '.join(names)} {verb} of {equations} next to the digits shown"
