"""A strict inequality can fail at irrational points alone, where no exact witness exists."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from flint import arb, fmpq

from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Expr
from verify.kernel.numbers.digits import decimal_text
from verify.kernel.numbers.reals import PRECISIONS, Real, precision
from verify.kernel.numbers.truth import TRUE, Undecided, Undefined
from verify.kernel.statement import Formula
from verify.search.points.shrinking import convergents
from verify.search.points.space import Coordinates, Space

# Two numbers this close, relative to their size, are taken for one.
_CLOSE = arb(2) ** -70
_STEP = fmpq(1, 2**16)


def doubt(
    formula: Formula,
    space: Space,
    inequality: Expr,
    zeros: Iterable[tuple[Coordinates, int]],
    draw: Callable[[], Coordinates],
) -> str:
    """Where the sides of a strict `inequality` seem to meet inside the domain, in words; or nothing."""
    # Under `or` or a hypothesis, the place where they meet may well be excused.
    if (
        inequality is not formula.conclusion
        or inequality.op == "<="
        or formula.hypotheses
        or not space.is_plain
    ):
        return ""
    gap = compile_graph(inequality.args[1] - inequality.args[0], formula.inputs, real_arithmetic)
    admissible = compile_graph(formula.admissible, formula.inputs, real_arithmetic)

    def at(point: Coordinates, index: int, value: Real) -> list[Real]:
        return [*point[:index], value, *point[index + 1 :]]

    def meets(point: Coordinates, index: int, value: Real, beside: Real) -> bool:
        try:
            there, near = (abs(arb(gap(*at(point, index, x)))) for x in (value, beside))
            return admissible(*at(point, index, beside)) is TRUE and bool(there < near * _CLOSE)
        except (Undefined, Undecided, TypeError):
            return False

    with precision(PRECISIONS[1]):
        for point, index in zeros:
            x = point[index]
            is_rational = any(abs(arb(x - simple)) <= abs(arb(x)) * _CLOSE for simple in convergents(x)[:4])
            if not is_rational and all(meets(point, index, x, x * (1 + k * _STEP)) for k in (1, -1)):
                return _words(formula, index, decimal_text(x))
        point = draw()
        for index, axis in enumerate(space.axes):
            interval = axis.interval
            for end, is_closed in (
                (interval.lower, interval.lower_closed),
                (interval.upper, interval.upper_closed),
            ):
                try:
                    value = compile_graph(end, formula.inputs, real_arithmetic)(*point)
                except (Undefined, Undecided):
                    continue
                is_irrational = is_closed and type(value) is arb and not axis.integer
                if is_irrational and meets(point, index, value, value + (point[index] - value) * _STEP):
                    return _words(formula, index, repr(end))
    return ""


def _words(formula: Formula, index: int, place: str) -> str:
    return (
        f"the sides seem to be equal at {formula.inputs[index]} = {place}, where no exact witness can show it"
    )
