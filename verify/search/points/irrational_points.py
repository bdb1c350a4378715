"""A claim can fail at irrational points alone, where no exact witness exists."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

from flint import arb

from verify.analysis.lattice import scalar_intervals
from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Cost, Expr, as_written, substitute
from verify.kernel.judge import BROKEN, UNDECIDED, UNDEFINED, Judge
from verify.kernel.numbers.digits import decimal_text
from verify.kernel.numbers.reals import HALF, PRECISIONS, ZERO, precision
from verify.kernel.numbers.truth import TooLong, Undecided, Undefined
from verify.kernel.statement import Formula, Point
from verify.search.points.space import Coordinates, Space
from verify.search.points.undecided_cases import doubt, looked_closer, outcome_at_equality, ties_as_equalities

# A root is taken to lie this close to the point that the descent found, relative to its size.
_CLOSE = HALF**70
_STEP = HALF**16
_TRIES = 2


def doubt_at_zeros(
    judge: Judge, space: Space, relation: Expr, zeros: Iterable[tuple[Coordinates, int]]
) -> str:
    """Where the sides of a strict `relation` seem to meet, if the claim would fail there; or nothing."""
    formula = judge.formula
    gap = compile_graph(relation.args[1] - relation.args[0], formula.inputs, real_arithmetic)
    for coordinates, index in zeros:
        x = coordinates[index]
        there, *others = (
            space.point([*coordinates[:index], x * (1 + step), *coordinates[index + 1 :]])
            for step in (ZERO, _STEP, -_STEP, _CLOSE, -_CLOSE)
        )
        with (
            precision(judge.ladder[-1] if formula.cost > Cost.CLOSED else PRECISIONS[1]),
            suppress(Undefined, Undecided, TypeError),
        ):
            least = abs(arb(gap(*there)))
            if not all(
                least < abs(arb(gap(*beside))) * HALF**48 and judge.admits(beside) for beside in others[:2]
            ):
                continue
            around: list[Any] = [
                a if a == b else arb(a).union(arb(b)) for a, b in zip(*others[2:], strict=True)
            ]
            if outcome_at_equality(Judge(formula, ties_as_equalities), around) in (
                BROKEN,
                UNDEFINED,
                UNDECIDED,
            ):
                left, _, right = as_written(relation)
                place = {
                    entry.name: decimal_text(value)
                    for entry, value in zip(formula.inputs, there, strict=True)
                }
                return doubt(
                    f"{left!r:.100} seems to equal {right!r:.100}",
                    place,
                    [f"{left!r:.100} != {right!r:.100}"],
                )
    return ""


def doubt_at_ends(formula: Formula, space: Space, draw: Callable[[], Coordinates]) -> str:
    """A closed, irrational end of an interval at which the claim is not seen to hold; or nothing."""
    for entry, interval in (scalar_intervals(formula) or {}).items():
        for end, is_closed in (
            (interval.lower, interval.lower_closed),
            (interval.upper, interval.upper_closed),
        ):
            if not is_closed or interval.integer or end.number is not None:
                continue
            face = formula.unrestricted(
                *(substitute(part, {entry: end}) for part in (formula.conclusion, formula.admissible))
            )
            for point in (space.point(draw()) for _ in range(_TRIES)):
                with precision(PRECISIONS[0]), suppress(Undefined, Undecided):
                    is_irrational = type(compile_graph(end, formula.inputs, real_arithmetic)(*point)) is arb
                    if is_irrational and (reason := _trouble(face, point)):
                        return doubt(reason, {entry.name: repr(end)}, [f"{entry} != {end}"])
    return ""


def _trouble(face: Formula, point: Point) -> str:
    outcome, judge = looked_closer(Judge(face), point, more_work=False)
    if outcome is UNDECIDED:
        judge = Judge(face, ties_as_equalities)
        outcome = outcome_at_equality(judge, point)
    if outcome is BROKEN:
        return "it seems to be false"
    is_open = outcome is UNDEFINED or (outcome is UNDECIDED and not isinstance(judge.obstacle, TooLong))
    return str(judge.obstacle) if is_open else ""
