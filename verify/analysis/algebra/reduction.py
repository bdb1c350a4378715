"""Turns an expression into a ratio of atoms, having shown that each step has a finite value."""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import suppress

from flint import fmpq

from verify.analysis.algebra.atoms import Atoms
from verify.analysis.algebra.known_signs import ANY, NEGATIVE, NONZERO, POSITIVE, ZERO, Signs
from verify.analysis.algebra.ratios import NotProved, Ratio
from verify.kernel.evaluate import evaluator
from verify.kernel.graph import RELATIONS, Expr, as_expr, walk
from verify.kernel.numbers.reals import exact_if_possible, sign
from verify.kernel.numbers.truth import TRUE, UNKNOWN, Undecided, Undefined
from verify.kernel.operators.record import operator_of

# The signs of left − right at which a relation holds.
HOLDS_AT = {"<": NEGATIVE, "<=": NEGATIVE | ZERO, "==": ZERO, "!=": NONZERO}
_RING_OPERATIONS: dict[str, Callable[..., Ratio]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "neg": operator.neg,
    "call": lambda value: value,
}


class Split(Exception):
    """The reduction depends on which of these sets holds the sign of `value`. They cover the case."""

    def __init__(self, value: Expr, parts: list[Signs]) -> None:
        self.value, self.parts = value, parts


class Reduction:
    def __init__(self, atoms: Atoms, variables: dict[Expr, Ratio]) -> None:
        self.atoms, self.knowledge, self.ring = atoms, atoms.knowledge, atoms.ring
        self._values = dict(variables)
        self._truths: dict[Expr, bool] = {}

    def truth(self, condition: Expr) -> bool:
        """The truth that `condition` has throughout the case."""
        if condition not in self._truths:
            self._truths[condition] = self._truth(condition)
        return self._truths[condition]

    def _truth(self, condition: Expr) -> bool:
        self.ring.budget.spend(3)
        if condition.op in RELATIONS:
            return self._has_sign(condition.args[0] - condition.args[1], HOLDS_AT[condition.op])
        match condition.op:
            case "and":
                return all(map(self.truth, condition.args))
            case "or":
                return any(map(self.truth, condition.args))
            case "not":
                return not self.truth(condition.args[0])
            case "truth" if condition.data is not UNKNOWN:
                return condition.data is TRUE
        raise NotProved("a condition could not be decided")

    def signs(self, node: Expr) -> Signs:
        return self.knowledge.signs(self.value(node))

    def _has_sign(self, node: Expr, wanted: Signs) -> bool:
        signs = self.signs(node)
        if signs & wanted and signs - wanted:
            # A proof most often fails where something is 0, so that part goes first.
            raise Split(node, sorted([signs & wanted, signs - wanted], key=lambda part: 0 not in part))
        return signs <= wanted

    def _require(self, node: Expr, wanted: Signs, reason: str) -> Ratio:
        if not self.signs(node) <= wanted:
            raise NotProved(reason)
        return self.value(node)

    def _log(self, x: Expr) -> Ratio:
        return self.atoms.log(self._require(x, POSITIVE, "a log was not shown to have a positive argument"))

    def exponent(self, node: Expr) -> Ratio | None:
        """The logarithm of a product of exponentials, which is far smaller than its value. Else None."""
        self.ring.budget.spend(3)
        match node.op:
            case "exp":
                return self.value(node.args[0])
            case "call":
                return self.exponent(node.args[0])
            case "if":
                return self.exponent(self._branch(node))
            case "*" | "/":
                a = self.exponent(node.args[0])
                b = a and self.exponent(node.args[1])
                return a and b and (a + b if node.op == "*" else a - b)
        return None

    def _branch(self, node: Expr) -> Expr:
        return node.args[1 if self.truth(node.args[0]) else 2]

    def value(self, node: Expr) -> Ratio:
        if node not in self._values:
            self.ring.budget.spend(8)
            self._values[node] = self._value(node)
        return self._values[node]

    def _value(self, node: Expr) -> Ratio:
        if node.op == "if":
            return self.value(self._branch(node))
        values = [self.value(argument) for argument in node.args]
        if node.op in _RING_OPERATIONS:
            return _RING_OPERATIONS[node.op](*values)
        match node.op:
            case "number":
                if node.number is None:
                    raise NotProved("a side may be infinite")
                return self.ring.constant(node.number)
            case "pi":
                return self.atoms.pi
            case "/":
                return values[0] / self._require(
                    node.args[1], NONZERO, "a divisor was not shown to differ from 0"
                )
            case "**":
                return self._power(*node.args)
            case "abs":
                return values[0] if self._is_above(node.args[0]) else -values[0]
            case "min" | "max":
                return values[self._is_above(node.args[0] - node.args[1]) == (node.op == "min")]
            case "xlog_ratio":
                return self._xlog_ratio(*node.args)
            case "log":
                return self._log(node.args[0])
            case "exp":
                return self.atoms.exp(values[0])
            case "sin" | "cos":
                return self.atoms.circle(values[0])[node.op == "sin"]
        return self._by_record(node, values)

    def _is_above(self, node: Expr) -> bool:
        """True if node ≥ 0 throughout the case, and False if node ≤ 0."""
        return self.signs(node) <= POSITIVE | ZERO or self._has_sign(node, POSITIVE)

    def _power(self, base: Expr, exponent: Expr) -> Ratio:
        value, number = self.value(base), self.value(exponent).number
        if number is not None and number.q == 1:
            if number < 0:
                self._require(base, NONZERO, "a negative power was not shown to have a base other than 0")
            return value ** int(number.p)
        self._require(base, POSITIVE | ZERO, "a root or a power may have a negative base")
        if self._has_sign(base, ZERO):
            self._require(exponent, POSITIVE, "a power of 0 was not shown to have a positive exponent")
            return self.ring.constant(0)
        return self.atoms.exp(self.value(exponent) * self.atoms.log(value))

    def _xlog_ratio(self, x: Expr, above: Expr, below: Expr) -> Ratio:
        if not self._has_sign(below, ZERO) and not self._has_sign(above, ZERO):
            return self.value(x) * self._log(above / below)
        for part in (above, below):
            self._require(part, POSITIVE | ZERO, "a log may have a negative argument")
        self._require(x, ZERO, "a side may be infinite")
        return self.ring.constant(0)

    def _by_record(self, node: Expr, values: list[Ratio]) -> Ratio:
        """A rational value, the operator's definition, or else a new atom on the operator's branch."""
        operator = operator_of(node)
        numbers = [value.number for value in values]
        if None not in numbers:
            with suppress(Undecided, Undefined):
                if type(result := exact_if_possible(evaluator(operator)(*numbers))) is fmpq:
                    return self.ring.constant(result)
        if operator.definition and node not in set(
            walk(definition := as_expr(operator.definition(*node.args)))
        ):
            return self.value(definition)
        if not (branch := operator.branch) or len(values) != 1:
            raise NotProved(f"there is no rule for {node.name}")
        for end, side in ((branch.lower, POSITIVE), (branch.upper, NEGATIVE)):
            if type(end) is fmpq:
                self._require(
                    node.args[0] - end, side, f"the argument of {node.op} was not shown to be in its domain"
                )
        return self.atoms.named(node.op, values[0], POSITIVE if sign(branch.least) >= 0 else ANY)
