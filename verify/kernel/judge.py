"""Decides one case of a formula, at rising precision."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from flint import arb, ctx

from verify.kernel.compiler import Arithmetic, Program, Step
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import RELATIONS, Cost, Expr, as_written, conjuncts, operands, relations, walk
from verify.kernel.numbers import meter
from verify.kernel.numbers.digits import distinguishing_text
from verify.kernel.numbers.lengths import EXACTING_PRECISION
from verify.kernel.numbers.reals import PRECISIONS, Real, precision
from verify.kernel.numbers.truth import (
    FALSE,
    TRUE,
    UNKNOWN,
    MayNotExist,
    TooClose,
    TooLong,
    Truth,
    Undecided,
    Undefined,
)
from verify.kernel.statement import Formula, Point

# An identity ties when its sides agree to this many bits.
TIE_BITS = 128
HIGHEST_PRECISION = 32_768
# For one case that deserves more work. Beyond these, one case of a routine can take minutes.
MOST_BITS = {Cost.CLOSED: HIGHEST_PRECISION, Cost.SOLVED: PRECISIONS[-1], Cost.INTEGRATED: PRECISIONS[1]}
_MOST_GAIN = 16
_MOST_EXACTING_TERMS = 8000
_LONGEST_RELATION = 300


class Outcome(StrEnum):
    HOLDS = "holds"
    TIE = "tie"
    TRIVIAL = "trivial"
    BROKEN = "broken"
    UNDEFINED = "undefined"
    UNDECIDED = "undecided"
    DISCARDED = "discarded"


HOLDS, TIE, TRIVIAL, BROKEN, UNDEFINED, UNDECIDED, DISCARDED = Outcome


@dataclass(frozen=True)
class Violation:
    """The part of a conclusion that fails at a point, and its sides if it is a relation."""

    # None for a plain False.
    part: str | None
    relation: str | None = None
    left: str | None = None
    right: str | None = None


def _all_hold(parts: list[Step], memory: list[Real]) -> Truth:
    """A false part breaks the claim, even after one that could not be decided."""
    result, doubt = TRUE, None
    for part in parts:
        try:
            result &= part(memory)
        except Undecided as error:
            result, doubt = UNKNOWN, error
        except Undefined:
            if result is TRUE:
                raise
        if result is FALSE:
            return FALSE
    if doubt:
        raise doubt
    return result


class Judge:
    """Call it with a point for the `Outcome`."""

    def __init__(self, formula: Formula, arithmetic: Arithmetic = real_arithmetic) -> None:
        self.formula, self.arithmetic = formula, arithmetic
        atoms, conditions = relations(formula.conclusion), conjuncts(formula.admissible)
        parts = walk(formula.conclusion, stop=lambda node: node.op not in ("and", "or"))
        roots = [*conditions, *parts, *(side for atom in atoms for side in atom.args)]
        roots = list(dict.fromkeys(roots if formula.trivial is None else [*roots, formula.trivial]))
        self._program = Program(roots, formula.inputs, arithmetic)
        self._steps = dict(zip(roots, self._program.steps, strict=True))
        self._conditions = [self._steps[condition] for condition in conditions]
        self._holds = self._evidence(formula.conclusion)
        self.ladder: tuple[int, ...] = PRECISIONS
        if formula.cost is not Cost.CLOSED:
            has_identity = any(atom.op == "==" for atom in atoms)
            self.ladder = PRECISIONS[:2] if has_identity else (64, 128)
        # About the last case: the bits to which its ties agree, and why it was undefined or undecided.
        self.agreement = math.inf
        self.obstacle: Undefined | Undecided = Undecided()
        self._bits = 0
        self._radii: dict[Expr, arb] = {}

    def __call__(self, point: Point, ladder: tuple[int, ...] = ()) -> Outcome:
        meter.cases += 1
        before = ctx.prec
        try:
            for bits in ladder or self.ladder:
                ctx.prec = self._bits = bits
                roundings, terms = meter.roundings, meter.terms
                outcome = self._at_this_precision(point)
                if outcome is not UNDECIDED:
                    break
            if meter.roundings > roundings and self.formula.cost is Cost.SOLVED and bits < EXACTING_PRECISION:
                return self._with_longer_rationals(point, outcome, meter.terms - terms)
            return outcome
        finally:
            ctx.prec = before
            self._radii.clear()

    def _with_longer_rationals(self, point: Point, outcome: Outcome, terms: int) -> Outcome:
        """Where a sum went over to balls, judge again an undecided case, and a tie among integers."""
        if not (outcome is UNDECIDED or (outcome is TIE and all(x == x.floor() for x in point))):
            return outcome
        agreement, roundings = self.agreement, meter.roundings
        if terms <= _MOST_EXACTING_TERMS:
            ctx.prec = self._bits = EXACTING_PRECISION
            if (closer := self._at_this_precision(point)) is not UNDECIDED or (
                outcome is UNDECIDED and meter.roundings == roundings
            ):
                return closer
        self.agreement = agreement
        if not isinstance(self.obstacle, MayNotExist):
            self.obstacle = TooLong("a sum needs exact numbers that are longer than the limit allows")
        return outcome

    def admits(self, point: Point) -> bool:
        """Whether `point` certainly satisfies the domain and the hypotheses."""
        with precision(self.ladder[0]), suppress(Undecided):
            return self._is_inside(self._program.start(point))
        return False

    def _is_inside(self, memory: list[Real]) -> bool:
        """One condition that fails or is undefined puts a point outside, whatever the others do."""
        doubt = None
        for condition in self._conditions:
            try:
                if (truth := condition(memory)) is not TRUE and not truth:
                    return False
            except Undefined:
                return False
            except Undecided as error:
                doubt = error
        if doubt:
            raise doubt
        return True

    def _at_this_precision(self, point: Point) -> Outcome:
        memory = self._program.start(point)
        self.agreement = math.inf
        try:
            if not self._is_inside(memory):
                return DISCARDED
            if (truth := self._holds(memory)) is UNKNOWN:
                raise TooClose("the sides could not be told apart")
            if truth is FALSE:
                return BROKEN
            if self.formula.trivial is not None and self._steps[self.formula.trivial](memory):
                return TRIVIAL
            return HOLDS if self.agreement is math.inf else TIE
        except (Undefined, Undecided) as error:
            self.obstacle = error.with_traceback(None)
            return UNDEFINED if isinstance(error, Undefined) else UNDECIDED

    def _evidence(self, condition: Expr) -> Step:
        """Like the truth of `condition`, except that an identity that ties counts as true."""
        strictly = self._steps[condition]
        if condition.op == "and":
            return partial(_all_hold, list(map(self._evidence, operands(condition, "and"))))
        if condition.op == "or":
            first, second = (self._steps[operand] for operand in condition.args)
            first_evidence, second_evidence = map(self._evidence, condition.args)

            # `a < b or a == b` must not pass on a tie, so a tie counts only once the other operand is false.
            def either(memory: list[Real]) -> Truth:
                truth: Truth = strictly(memory)
                if truth is not UNKNOWN:
                    return truth
                if first(memory) is FALSE:
                    return second_evidence(memory)
                try:
                    return first_evidence(memory) if second(memory) is FALSE else UNKNOWN
                except Undefined:
                    return UNKNOWN

            return either
        if condition.op == "==":
            left, right = (self._steps[side] for side in condition.args)
            compare = self.arithmetic(condition)

            def identity(memory: list[Real]) -> Truth:
                a, b = left(memory), right(memory)
                truth: Truth = compare(a, b)
                if truth is UNKNOWN and (bits := self._agreeing_bits(condition, arb(a), arb(b))) >= TIE_BITS:
                    self.agreement = min(self.agreement, bits)
                    return TRUE
                return truth

            return identity
        return strictly

    def _agreeing_bits(self, identity: Expr, a: arb, b: arb) -> int:
        if not (a.is_finite() and b.is_finite()):
            return 0
        bits = min(a.rel_accuracy_bits(), b.rel_accuracy_bits(), self._bits)
        if bits >= TIE_BITS:
            return bits
        # Sides that cancel to 0 have no size to measure by. What counts then is how far more precision
        # narrowed a difference that is small in itself; a wide ball, which holds anything, does not narrow.
        radius = (a - b).abs_upper()
        first_radius = self._radii.setdefault(identity, radius)
        if self._bits < self.ladder[-1] or not radius < arb(2) ** -TIE_BITS:
            return 0
        gained = float((first_radius / radius).mid().log_base(2))
        # Rounding error falls in step with precision. A far greater fall is a crude bound being replaced.
        return int(min(gained, self._bits)) if gained <= _MOST_GAIN * self._bits else 0

    def _breaking_bits(self, point: Point) -> int:
        # A refutation needs one bit of the difference; a reader wants a few digits of it.
        next(bits for bits in (*self.ladder, MOST_BITS[self.formula.cost]) if self(point, (bits,)) is BROKEN)
        return self._bits + 64

    def failing_conjunct(self, point: Point) -> Expr:
        """The first part of the conclusion that is false, at a point that was judged `BROKEN`."""
        with precision(self._breaking_bits(point)):
            return self._first_false(self.formula.conclusion, self._program.start(point))

    def _first_false(self, condition: Expr, memory: list[Real]) -> Expr:
        *others, last = operands(condition, "and")
        for part in others:
            with suppress(Undecided, Undefined):
                if self._evidence(part)(memory) is FALSE:
                    return part
        return last

    def violation(self, point: Point) -> Violation:
        """What fails at a point that was judged `BROKEN`."""
        with precision(self._breaking_bits(point)):
            memory = self._program.start(point)
            part = self._first_false(self.formula.conclusion, memory)
            while part.op == "or":
                part = self._first_false(part.args[1], memory)
            written = repr(part)
            written = written if len(written) <= _LONGEST_RELATION else written[:_LONGEST_RELATION] + "..."
            if part.op not in RELATIONS:
                return Violation(None if part.op == "truth" else written)
            left, symbol, right = as_written(part)
            sides = distinguishing_text(self._steps[left](memory), self._steps[right](memory))
            return Violation(written, symbol, *sides)
