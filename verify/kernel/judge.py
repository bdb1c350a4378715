"""Decides one case of a formula, at rising precision."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from flint import arb, ctx

from verify.kernel import heartbeat
from verify.kernel.compiler import Program, Step, connective
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import RELATIONS, Expr, as_written
from verify.kernel.numbers.digits import distinguishing_text
from verify.kernel.numbers.reals import PRECISIONS, Real, equal, precision
from verify.kernel.numbers.truth import FALSE, TRUE, UNKNOWN, Truth, Undecided, Undefined
from verify.kernel.statement import Cost, Formula, Point

# An identity ties when its sides agree to this many bits.
TIE_BITS = 128
HIGHEST_PRECISION = 32_768
_MOST_GAIN = 16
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
    """The part of a conclusion that fails at a point. The sides are None unless it is a relation."""

    part: str
    relation: str | None = None
    left: str | None = None
    right: str | None = None


def parts(condition: Expr) -> Iterator[Expr]:
    """The condition, and what `and` and `or` make it of."""
    yield condition
    if condition.op in ("and", "or"):
        for operand in condition.args:
            yield from parts(operand)


def relations(condition: Expr) -> list[Expr]:
    return list(dict.fromkeys(part for part in parts(condition) if part.op in RELATIONS))


class Judge:
    """Call it with a point for the `Outcome`."""

    def __init__(self, formula: Formula) -> None:
        self.formula = formula
        atoms = relations(formula.conclusion)
        roots = [
            formula.admissible,
            *parts(formula.conclusion),
            *(side for atom in atoms for side in atom.args),
        ]
        roots = list(dict.fromkeys(roots if formula.trivial is None else [*roots, formula.trivial]))
        self._program = Program(roots, formula.inputs, real_arithmetic)
        self._steps = dict(zip(roots, self._program.steps, strict=True))
        self._admissible = self._steps[formula.admissible]
        self._holds = self._evidence(formula.conclusion)
        self.ladder: tuple[int, ...] = PRECISIONS
        if formula.cost is not Cost.CLOSED:
            has_identity = any(atom.op == "==" for atom in atoms)
            self.ladder = PRECISIONS[:2] if has_identity else (64, 128)
        # About the last case: the bits to which its ties agree, and why it was undefined or undecided.
        self.agreement = math.inf
        self.reason = ""
        self._bits = 0
        self._radii: dict[Expr, arb] = {}

    def __call__(self, point: Point, ladder: tuple[int, ...] = ()) -> Outcome:
        heartbeat.count += 1
        before = ctx.prec
        try:
            for bits in ladder or self.ladder:
                ctx.prec = self._bits = bits
                outcome = self._at_this_precision(point)
                if outcome is not UNDECIDED:
                    break
            return outcome
        finally:
            ctx.prec = before
            self._radii.clear()

    def admits(self, point: Point) -> bool:
        """Whether `point` certainly satisfies the domain and the hypotheses."""
        try:
            with precision(self.ladder[0]):
                return self._admissible(self._program.start(point)) is TRUE
        except (Undefined, Undecided):
            return False

    def _at_this_precision(self, point: Point) -> Outcome:
        memory = self._program.start(point)
        self.agreement = math.inf
        try:
            try:
                if not self._admissible(memory):
                    return DISCARDED
            except Undefined:
                return DISCARDED
            truth = self._holds(memory)
            if truth is TRUE:
                if self.formula.trivial is not None and self._steps[self.formula.trivial](memory):
                    return TRIVIAL
                return HOLDS if self.agreement is math.inf else TIE
            self.reason = "the sides could not be told apart"
            return BROKEN if truth is FALSE else UNDECIDED
        except Undefined as error:
            self.reason = str(error)
            return UNDEFINED
        except Undecided as error:
            self.reason = str(error)
            return UNDECIDED

    def _evidence(self, condition: Expr) -> Step:
        """Like the truth of `condition`, except that an identity that ties counts as true."""
        strictly = self._steps[condition]
        if condition.op == "and":
            return connective(FALSE, *map(self._evidence, condition.args))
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

            def identity(memory: list[Real]) -> Truth:
                a, b = left(memory), right(memory)
                truth = equal(a, b)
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

    def violation(self, point: Point) -> Violation:
        """What fails at a point that was judged `BROKEN`."""
        bits = next(b for b in (*self.ladder, HIGHEST_PRECISION) if self(point, (b,)) is BROKEN)
        # A refutation needs one bit of the difference; a reader wants a few digits of it.
        with precision(bits + 64):
            memory = self._program.start(point)
            part = self.formula.conclusion
            while part.op in ("and", "or"):
                first, second = part.args
                part = first if part.op == "and" and self._is_false(first, memory) else second
            written = repr(part)
            written = written if len(written) <= _LONGEST_RELATION else written[:_LONGEST_RELATION] + "..."
            if part.op not in RELATIONS:
                return Violation(written)
            left, symbol, right = as_written(part)
            sides = distinguishing_text(self._steps[left](memory), self._steps[right](memory))
            return Violation(written, symbol, *sides)

    def _is_false(self, condition: Expr, memory: list[Real]) -> bool:
        try:
            return self._steps[condition](memory) is FALSE
        except Undecided:
            return False
