"""How much room an inequality has at a point."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from typing import Any

from flint import arb, ctx

from verify.kernel.compiler import Program
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import RELATIONS, Expr, negated, operands
from verify.kernel.numbers import meter
from verify.kernel.numbers.reals import Infinity, Real, absolute
from verify.kernel.numbers.truth import TRUE, Undecided, Undefined
from verify.kernel.statement import Formula, Point

# Enough for second differences.
_GOOD_BITS = 100


@dataclass(frozen=True)
class Slack:
    """right − left, negative where the inequality fails, and the size of the terms that make it up."""

    gap: arb
    scale: arb
    left: arb


@dataclass
class Tightness:
    """The smallest slack found for an inequality that holds, and where."""

    part: str
    slack: str
    point: dict[str, Any]
    kind: str = ""
    setting: dict[str, str] = field(default_factory=dict)


def inequalities(formula: Formula) -> list[Expr]:
    """Those that the conclusion asserts. Under `not`, a relation stands for its opposite."""
    found = []
    pending = [(formula.conclusion, True)]
    while pending:
        condition, is_asserted = pending.pop(0)
        for part in operands(condition, "and", "or"):
            if part.op == "not":
                pending.append((part.args[0], not is_asserted))
            elif part.op in RELATIONS:
                found.append(part if is_asserted else negated(part))
    return [relation for relation in dict.fromkeys(found) if relation.op != "=="]


def _terms(side: Expr) -> list[Expr]:
    terms: list[Expr] = []
    pending = [side]
    while pending:
        node = pending.pop()
        if node.op in ("+", "-", "neg") and len(terms) + len(pending) < 32:
            pending += node.args
        else:
            terms.append(node)
    return terms


class Gauge:
    """Measures the slack of one inequality of a formula."""

    def __init__(self, formula: Formula, inequality: Expr, ladder: tuple[int, ...]) -> None:
        terms = [term for side in inequality.args for term in _terms(side)]
        self._program = Program(
            [formula.admissible, *inequality.args, *terms], formula.inputs, real_arithmetic
        )
        self.work = replace(formula, conclusion=inequality).work
        # How many measurements one case of the whole formula is worth.
        self.case_cost = formula.work / self.work
        self._unsigned, self.is_strict = inequality.op == "!=", inequality.op != "<="
        self._ladder = ladder
        # Whether the last point lay in the domain, and had sides that could not be told apart.
        self.is_undecided = False
        # The bits spent so far, in units of the first precision.
        self.effort = 0.0

    def __call__(self, point: Point) -> Slack | None:
        """None outside the domain, where a side is infinite, and where the sides cannot be told apart."""
        meter.cases += 1
        admissible, left, right, *terms = self._program.steps
        before, work_before = ctx.prec, meter.work
        self.is_undecided = False
        try:
            for bits in self._ladder:
                ctx.prec = bits
                self.effort += math.sqrt(bits / self._ladder[0]) ** 1.5
                memory = self._program.start(point)
                try:
                    if admissible(memory) is not TRUE:
                        return None
                    gap: Real = right(memory) - left(memory)
                    if type(gap) is Infinity:
                        return None
                    gap = arb(absolute(gap) if self._unsigned else gap)
                    needed = min(_GOOD_BITS, bits - 48) if bits < self._ladder[-1] else 8
                    if gap.rel_accuracy_bits() >= needed and gap.is_finite():
                        scale = arb(sum(abs(term(memory)) for term in terms))
                        return Slack(gap.mid(), scale.mid(), arb(left(memory)).mid())
                except Undecided:
                    continue
            self.is_undecided = True
        except Undefined:
            pass
        finally:
            ctx.prec = before
            self.effort += (meter.work - work_before) / self.work
        return None
