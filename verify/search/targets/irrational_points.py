"""A claim can fail at irrational points alone, where no exact witness exists."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise
from random import Random
from typing import Any, TypeAlias

from flint import arb, fmpq

from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Cost, Expr, as_written, free_variables, relations, walk
from verify.kernel.judge import BROKEN, UNDECIDED, UNDEFINED, Judge
from verify.kernel.numbers import meter
from verify.kernel.numbers.digits import decimal_text
from verify.kernel.numbers.reals import HALF, PRECISIONS, ZERO, Real, finite, precision
from verify.kernel.numbers.truth import MayNotExist, TooLong, Undecided, Undefined
from verify.kernel.operators.elementary import pi, sin
from verify.kernel.statement import work_of
from verify.search.points.newton import rounded
from verify.search.points.shrinking import convergents
from verify.search.points.space import Coordinates, Space
from verify.search.points.undecided_cases import doubt, outcome_at_equality, ties_as_equalities
from verify.search.targets.hazards import branch_changes

# A zero is found to this relative accuracy, and judged on a ball a little wider.
_CLOSE = HALF**72
_STEP = HALF**16
_SCANNED = [sign * fmpq(size, 7) for size in (1, 4, 9, 13, 20, 31, 75, 701, 10**4) for sign in (1, -1)]
_SHARES = [fmpq(share, 61) for share in (-3, 1, 9, 19, 31, 41, 52, 60, 64)]
_MOST_STEPS = 100
_MOST_AXES = 2
_MOST_ZEROS = 3
# About how many evaluations one relation takes.
EVALUATIONS = 60

# A point beside a zero, and the coordinate that was moved to get there.
Zero: TypeAlias = tuple[Coordinates, int]


class Boundary:
    """The points at which the sides of one relation are equal."""

    def __init__(self, judge: Judge, space: Space, relation: Expr) -> None:
        self._judge, self._space, self.relation = judge, space, relation
        left, right = relation.args
        # This changes its sign at each integer, which floor(x) − x does not.
        self._difference = sin(pi * right) if left.op == "floor" and left.args[0] is right else right - left

    # Most boundaries are too dear for their share of the work, and are never evaluated.
    @cached_property
    def _evaluate(self) -> Callable[..., Real]:
        return compile_graph(self._difference, self._judge.formula.inputs, real_arithmetic)

    @cached_property
    def work(self) -> int:
        """About how many operations one evaluation takes."""
        return work_of(walk(self.relation))

    def _moved(self, zero: Zero, x: fmpq) -> Coordinates:
        coordinates, index = zero
        return [*coordinates[:index], x, *coordinates[index + 1 :]]

    def gap(self, coordinates: Coordinates) -> arb:
        """The right side less the left. It is NaN where that has no finite value."""
        meter.cases += 1
        with precision(PRECISIONS[0] if self.work < Cost.SOLVED else 128), suppress(Undefined, Undecided):
            return arb(finite(self._evaluate(*self._space.point(coordinates))))
        return arb.nan()

    def _gap(self, zero: Zero, x: fmpq) -> arb:
        return self.gap(self._moved(zero, x))

    def crossings(
        self, start: Coordinates, random: Random, *, along_integers: bool = False
    ) -> Iterator[Zero]:
        """Zeros at which the gap changes its sign, on lines through `start`."""
        inputs, ends = self._judge.formula.inputs, self._space.ends(start)
        variables = set(free_variables(self._difference))
        axes = [i for i, axis in enumerate(self._space.axes) if along_integers or not axis.integer]
        axes = [i for i in axes if not self._space.is_plain or inputs[i] in variables]
        for index in random.sample(axes, min(len(axes), _MOST_AXES)):
            lower, upper = ends[index]
            if lower is not None and upper is not None:
                places = [lower + (upper - lower) * share for share in _SHARES]
            elif lower is not None or upper is not None:
                side, end = (1, lower) if upper is None else (-1, upper)
                places = [(end or ZERO) + side * x for x in _SCANNED if x > -HALF]
            else:
                places = _SCANNED
            gaps = [(x, gap) for x in sorted(places) if (gap := self._gap((start, index), x)) > 0 or gap < 0]
            brackets = [(a, b) for a, b in pairwise(gaps) if a[1] * b[1] < 0]
            for bracket in random.sample(brackets, min(len(brackets), _MOST_ZEROS)):
                if (x := self._zero((start, index), *bracket)) is not None:
                    yield self._moved((start, index), x), index

    def _zero(self, line: Zero, first: tuple[fmpq, arb], last: tuple[fmpq, arb]) -> fmpq | None:
        """By the Illinois method, which a pole or a jump slows down to about bisection."""
        (a, at_a), (b, at_b) = first, last
        for _ in range(_MOST_STEPS if self.work < Cost.SOLVED else _MOST_STEPS // 4):
            with precision(PRECISIONS[0]):
                x = ZERO if a * b < 0 else b + rounded((a - b) * at_b / (at_b - at_a), 96)
            at_x = self._gap(line, x)
            if not (at_x > 0 or at_x < 0) or abs(x - b) <= abs(x) * _CLOSE:
                return x
            a, at_a = (b, at_b) if at_x * at_b < 0 else (a, at_a / 2)
            b, at_b = x, at_x
        return None

    def sides(self, zero: Zero) -> list[Coordinates]:
        """A point just to each side of `zero`, where a function that jumps has its extremes."""
        x = zero[0][zero[1]]
        return [self._moved(zero, x + (x or _STEP) * step) for step in (_STEP, -_STEP)]

    def is_interior(self, zero: Zero) -> bool:
        """Whether the domain goes on to both sides of `zero`."""
        return all(self._judge.admits(self._space.point(coordinates)) for coordinates in self.sides(zero))

    def simple_point(self, zero: Zero) -> Coordinates | None:
        """The zero, if it is a simple rational after all."""
        x = zero[0][zero[1]]
        simple = [*convergents(x)[:4], *(x.floor() + share for share in convergents(x - x.floor())[:2])]
        near = (value for value in simple if abs(value - x) <= abs(x) * _CLOSE * 16)
        return next((self._moved(zero, value) for value in near), None)

    def doubt_at(self, zero: Zero) -> str:
        """The place in words, if the sides seem to be equal at `zero` and the claim to fail. Else nothing."""
        x = zero[0][zero[1]]
        beside = [
            gap for step in (_STEP, -_STEP) if (gap := abs(self._gap(zero, x * (1 + step)))).is_finite()
        ]
        if not beside or not all(abs(self._gap(zero, x)) < gap * HALF**48 for gap in beside):
            return ""
        # Closed sides that meet show as a tie. A pole, or an integral, may give no value on a ball at all.
        shows_tie = self.work < Cost.SOLVED and self.relation in set(
            relations(self._judge.formula.conclusion)
        )
        return self.doubt_around(zero[0], [zero[1]], 16 * _CLOSE, may_lack_value=not shows_tie)

    def doubt_around(
        self, centre: Coordinates, axes: Sequence[int], width: fmpq, *, may_lack_value: bool
    ) -> str:
        """The place in words, if the claim seems to fail within the relative `width` of it. Else nothing."""
        formula = self._judge.formula
        ends = (
            self._space.point([x * (1 + side * width * (i in axes)) for i, x in enumerate(centre)])
            for side in (1, -1)
        )
        with precision(PRECISIONS[0]):
            around: list[Any] = [a if a == b else arb(a).union(arb(b)) for a, b in zip(*ends, strict=True)]
        judge = Judge(formula, ties_as_equalities)
        outcome = outcome_at_equality(judge, around)
        # An end of the domain is no pole, so an integral that fails there may only be failing on the ball.
        # Nor is the place where a term changes its branch, which a sum cannot take on a ball.
        is_harmless = self.relation in {*walk(formula.admissible), *branch_changes(formula)}
        if formula.cost is not Cost.CLOSED and is_harmless:
            may_lack_value = isinstance(judge.obstacle, MayNotExist)
        is_open = outcome is UNDECIDED and may_lack_value and not isinstance(judge.obstacle, TooLong)
        if outcome not in (BROKEN, UNDEFINED) and not is_open:
            return ""
        left, _, right = as_written(self.relation)
        point = zip(formula.inputs, self._space.point(centre), strict=True)
        place = {entry.name: decimal_text(value) for entry, value in point}
        is_the_claim = self.relation is formula.conclusion and self.relation.op == "!="
        exclusions = [] if is_the_claim else [f"{left!r:.100} != {right!r:.100}"]
        return doubt(f"{left!r:.100} seems to equal {right!r:.100}", place, exclusions)
