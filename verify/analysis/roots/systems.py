"""Certified solutions of equations, next to a point that nearly solves them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from operator import is_

from flint import arb, arb_mat, ctx

from verify.analysis.derivatives import slope
from verify.kernel.compiler import Program
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Cost, Expr, Routine, free_variables
from verify.kernel.numbers.reals import Finite, Real, finite
from verify.kernel.numbers.truth import Undecided, Undefined

# A solution lies within this share of its first guess.
_NEAR = arb(2) ** -20
_MOST_STEPS = 16
_WIDENINGS = 4


class System:
    """`equations` in `unknowns`. Its methods take values for `inputs`, where the unknowns come first."""

    def __init__(self, equations: Sequence[Expr], unknowns: Sequence[Expr]) -> None:
        self.equations, self.unknowns = tuple(equations), tuple(unknowns)
        self.inputs = tuple(dict.fromkeys([*unknowns, *free_variables(*equations)]))
        self.gaps = [equation.args[0] - equation.args[1] for equation in equations]
        self.slopes = [slope(gap, unknown) for gap in self.gaps for unknown in unknowns]
        self._gaps = Program(self.gaps, self.inputs, real_arithmetic)
        self._slopes = Program(self.slopes, self.inputs, real_arithmetic)
        self._last: tuple[int, Sequence[Real], Sequence[Real]] = (0, (), ())

    def gaps_at(self, values: Sequence[Real]) -> list[Finite]:
        """The left side of each equation less its right side."""
        memory = self._gaps.start(values)
        return [finite(step(memory)) for step in self._gaps.steps]

    def slopes_at(self, values: Sequence[Real]) -> list[Finite]:
        """The Jacobian, row by row."""
        memory = self._slopes.start(values)
        return [finite(step(memory)) for step in self._slopes.steps]

    def solution(self, values: Sequence[Real]) -> Sequence[Real]:
        """The unknowns at a solution next to `values`. Raises `Undefined` if none is shown to be there."""
        bits, earlier, found = self._last
        if bits != ctx.prec or not all(map(is_, earlier, values)):
            found = ()
            with suppress(Undecided, Undefined, ZeroDivisionError):
                is_exact = all(gap == 0 for gap in self.gaps_at(values))
                found = values[: len(self.unknowns)] if is_exact else self._enclosed(values)
            self._last = ctx.prec, values, found
        if not found:
            raise Undefined("no solution of the equations was found there")
        return found

    def _enclosed(self, values: Sequence[Real]) -> list[arb]:
        """Newton's method only guesses. A box that its interval step maps into itself holds one solution."""
        size = len(self.unknowns)
        balls = [arb(finite(value)) for value in values]
        centre, others = [ball.mid() for ball in balls[:size]], balls[size:]
        reach = [_NEAR * (1 if x == 0 else abs(x)) for x in centre]

        def step(box: list[arb]) -> list[arb]:
            gaps = arb_mat(size, 1, self.gaps_at(centre + others))
            return list(arb_mat(size, size, self.slopes_at(box + others)).solve(gaps).entries())

        epsilon = arb(2) ** (4 - ctx.prec)
        for _ in range(_MOST_STEPS):
            moves = step(centre)
            if any(abs(move) > limit for move, limit in zip(moves, reach, strict=True)):
                return []
            if not any(abs(move) > epsilon * abs(x) for move, x in zip(moves, centre, strict=True)):
                break
            centre = [(x - move).mid() for x, move in zip(centre, moves, strict=True)]
        for _ in range(_WIDENINGS):
            box = [
                arb(x, (4 * move.abs_upper() + epsilon * (abs(x) if x != 0 else epsilon)).upper())
                for x, move in zip(centre, moves, strict=True)
            ]
            # The slopes mean something only where the sides are finite.
            is_finite = all(arb(gap).is_finite() for gap in self.gaps_at(box + others))
            moves = step(box)
            image = [x - move for x, move in zip(centre, moves, strict=True)]
            if is_finite and all(
                outer.is_finite() and outer.contains(inner) for outer, inner in zip(box, image, strict=True)
            ):
                return image
        return []

    def roots(self) -> dict[Expr, Expr]:
        """For each unknown, its value at the solution. In that, the unknowns stand for the first guess."""
        return {x: Expr("routine", self.inputs, Solution(self, i)) for i, x in enumerate(self.unknowns)}


@dataclass(frozen=True)
class Solution(Routine):
    """One unknown of a system of closed equations."""

    system: System
    index: int
    is_shown_by_name = True

    @property
    def name(self) -> str:  # type: ignore[override]
        return self.system.unknowns[self.index].name

    def cost(self, node: Expr) -> Cost:
        return Cost.CLOSED

    def enclose(self, *values: Real) -> Real:
        return self.system.solution(values)[self.index]
