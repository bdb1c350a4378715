"""The threshold of a case: how far the constant must go before the case stops breaking the claim.

A level is the constant times its direction, so that the claim is always easier at a higher level.
"""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

from flint import arb, fmpq

from verify.kernel.compiler import Program
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import conjuncts, free_variables, fresh_variable, substitute
from verify.kernel.judge import BROKEN, DISCARDED, HOLDS, TIE, UNDECIDED, Outcome
from verify.kernel.numbers import meter
from verify.kernel.numbers.digits import magnitude, to_digits
from verify.kernel.numbers.reals import NEG_INF, ONE, ZERO, Infinity, exact, precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.kernel.statement import Point
from verify.search.points.sweep import Sweep

LARGEST = fmpq(10) ** 300
# Thresholds are found to this relative accuracy.
_RESOLUTION = fmpq(1, 10**13)
_SIZES = "1e-300 1e-30 1e-6 0.01 0.1 0.5 1 2 3 5 10 100 1e6 1e30 1e300"
_NEARBY = [fmpq(1, 10**digits) for digits in (12, 9, 7, 5, 3, 1)]
_SECANT_STEPS = 6
_ROUGH = 32


class NotMonotone(Exception):
    """The claim is not easier in one direction of its constant. It says what shows that."""


@dataclass(frozen=True)
class Span:
    """The values that are tried, with both ends."""

    low: fmpq
    high: fmpq
    integer: bool = False

    def __neg__(self) -> Span:
        return Span(-self.high, -self.low, self.integer)

    def nearest(self, value: fmpq) -> fmpq:
        return min(max(fmpq(value.floor()) if self.integer else value, self.low), self.high)

    def beside(self, value: fmpq) -> list[fmpq]:
        """A grid over the whole span, which is finer near `value`."""
        near = [value + sign * value * share for share in _NEARBY for sign in (1, -1)]
        return sorted([*self.grid, *map(self.nearest, near)])

    @cached_property
    def grid(self) -> list[fmpq]:
        sizes = [sign * exact(size) for size in _SIZES.split() for sign in (1, -1)]
        inner = [self.low + (self.high - self.low) * k / 4 for k in range(5)]
        is_bounded = self.high - self.low < LARGEST / 2
        return sorted(set(map(self.nearest, [ZERO, *sizes, *inner[: 5 * is_bounded]])))

    def middle(self, low: fmpq, high: fmpq) -> fmpq | None:
        """The next level of a bisection, or None if the two are within the resolution."""
        if self.integer and high - low <= 1:
            return None
        if not self.integer and high - low <= max(abs(low) * _RESOLUTION, 1 / LARGEST * (low * high <= 0)):
            return None
        if low * high > 0 and abs(magnitude(low) - magnitude(high)) > 3:
            return fmpq(10) ** ((magnitude(low) + magnitude(high)) // 2) * (1 if low > 0 else -1)
        return self.nearest((low + high) / 2)


class Thresholds:
    """Of the cases of one sweep, whose formula has the constant as one of its variables."""

    def __init__(self, sweep: Sweep, name: str, span: Span) -> None:
        """Until `turn` is called, a level is the constant itself."""
        self.sweep, self.name, self.span, self.direction = sweep, name, span, 1
        formula = sweep.formula
        self._slot = [entry.name for entry in formula.inputs].index(name)
        constant, beside = formula.inputs[self._slot], fresh_variable()
        parts = [part for part in conjuncts(formula.conclusion) if constant in set(free_variables(part))]
        # Whether `estimate` can go by the slack of inequalities, which is much faster than bisection.
        self.has_slack = bool(parts) and all(part.op in ("<", "<=") for part in parts)
        gaps = [part.args[1] - part.args[0] for part in parts if self.has_slack]
        roots = [root for gap in gaps for root in (gap, substitute(gap, {constant: beside}))]
        self._program = Program([formula.admissible, *roots], [*formula.inputs, beside], real_arithmetic)
        # The evaluations so far, in units of one at the first precision.
        self.effort = 0.0

    def turn(self) -> None:
        """Reverses the direction, for a claim that is easier at a smaller constant."""
        self.span, self.direction = -self.span, -self.direction

    def at(self, point: Point, level: fmpq) -> Point:
        return [*point[: self._slot], self.direction * level, *point[self._slot + 1 :]]

    def outcome(self, point: Point, level: fmpq) -> Outcome:
        before = meter.work
        outcome = self.sweep.judge(self.at(point, level))
        self.effort += (4 if outcome is UNDECIDED else 1) + (meter.work - before) / self.sweep.formula.work
        return outcome

    def breaks(self, point: Point, level: fmpq) -> bool:
        return self.outcome(point, level) is BROKEN

    def changes(self, point: Point, levels: Iterable[fmpq]) -> list[tuple[bool, fmpq]]:
        """For each stretch of `levels`, whether the case breaks the claim on it, and a plain level in it."""
        known = [(self.outcome(point, level), level) for level in levels]
        known = [pair for pair in known if pair[0] in (BROKEN, HOLDS, TIE, DISCARDED)]
        return [
            (is_broken, min((level for _, level in stretch), key=fmpq.height_bits))
            for is_broken, stretch in groupby(known, key=lambda pair: pair[0] is BROKEN)
        ]

    def threshold(self, point: Point, guess: fmpq, *, is_rough: bool = False) -> fmpq | None:
        """The highest level at which the case was seen to break the claim, if there is one.

        A rough one is only close compared with its distance from `guess`.
        """
        guess = self.span.nearest(guess)
        levels, rises = self.span.beside(guess), self.breaks(point, guess)
        last = guess
        for level in [x for x in levels if x > guess] if rises else [x for x in levels if x < guess][::-1]:
            if self.breaks(point, level) != rises:
                break
            last = level
        else:
            return last if rises else None
        low, high = sorted((last, level))
        while (middle := self.span.middle(low, high)) is not None:
            if is_rough and (high - low) * _ROUGH < min(abs(low - guess), abs(high - guess)):
                break
            low, high = (middle, high) if self.breaks(point, middle) else (low, middle)
        return low

    def estimate(self, point: Point, level: fmpq) -> fmpq | None:
        """The threshold if it is above `level`, else a guess at it. None if the case seems to have none.

        It is no evidence. Raises `Undecided` if the case cannot be measured.
        """
        guess = self.zero_of_slack(point, level)[0]
        if guess is None or guess <= level:
            return guess
        for _ in range(_SECANT_STEPS):
            if guess >= self.span.high:
                break
            last, guess = guess, self.zero_of_slack(point, guess)[0]
            if guess is None or guess <= level:
                break
            if abs(guess - last) <= abs(guess) * _RESOLUTION:
                return guess
        return self.threshold(point, level)

    def zero_of_slack(self, point: Point, level: fmpq) -> tuple[fmpq | None, set[int]]:
        """Where the secants at `level` make the last slack vanish, and the signs of their slopes."""
        step = ONE if self.span.integer else (abs(level) or ONE) / 2**30
        meter.cases += 1
        ladder, before = self.sweep.judge.ladder, meter.work
        try:
            for bits in ladder:
                self.effort += 1.5 * (bits / ladder[0]) ** 0.75
                memory = self._program.start([*self.at(point, level), self.direction * (level + step)])
                with precision(bits), suppress(Undecided):
                    admissible, *gaps = self._program.steps
                    if not admissible(memory):
                        return None, set()
                    return self._zero([gap(memory) for gap in gaps], level, step, min(bits - 60, 90))
        except Undefined:
            return None, set()
        finally:
            self.effort += (meter.work - before) / self.sweep.formula.work
        raise Undecided("the slack could not be measured")

    def _zero(
        self, gaps: list[fmpq | arb | Infinity], level: fmpq, step: fmpq, bits: int
    ) -> tuple[fmpq | None, set[int]]:
        zeros, slopes = [], set()
        for here, beside in zip(gaps[::2], gaps[1::2], strict=True):
            if isinstance(here, Infinity) or isinstance(beside, Infinity):
                zeros += [self.span.high] * (here is NEG_INF)
                continue
            rise = arb(beside - here)
            if rise > 0 or rise < 0:
                slopes.add(1 if rise > 0 else -1)
            if not rise > 0:
                if not (rise <= 0 or abs(rise) * 2**100 < abs(arb(here))):
                    raise Undecided
                zeros += [self.span.high] * (arb(here) < 0)
                continue
            move = -step * arb(here) / rise
            if not move.rad() * 2 ** max(bits, 36) < abs(move) + abs(level) + 1 / LARGEST:
                raise Undecided
            zero = (level + move).mid().max(arb(-2 * LARGEST)).min(arb(2 * LARGEST)).mid()
            zeros.append(to_digits(zero.fmpq(), 40) if abs(zero) > LARGEST**-2 else ZERO)
        return max(zeros, default=None), slopes
