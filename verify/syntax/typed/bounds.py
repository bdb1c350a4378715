"""Rewrites a condition as bounds on one variable, where the two say exactly the same."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product

from verify.kernel.evaluate import decide
from verify.kernel.graph import RELATIONS, Expr, free_variables, negated, operands, rational, walk
from verify.kernel.numbers.reals import Infinity, sign
from verify.kernel.numbers.truth import TRUE, Undefined

_ZERO, _ONE = rational(0), rational(1)


@dataclass(frozen=True, eq=False)
class Bound:
    """A lower or an upper bound on a variable. A closed one allows equality."""

    end: Expr
    is_lower: bool
    closed: bool


def certainly(condition: Expr) -> bool:
    """Whether `condition` has no variables or sums, and is true."""
    if any(node.op in ("variable", "routine") for node in walk(condition)):
        return False
    try:
        return decide(condition) is TRUE
    except Undefined:
        return False


def atoms(condition: Expr) -> Iterator[Expr]:
    """Conditions that all hold exactly where `condition` does."""
    match condition.op, condition.args:
        case "and", parts:
            for part in parts:
                yield from atoms(part)
        case "not", (inner,) if inner.op in RELATIONS:
            yield from atoms(negated(inner))
        case "<" | "<=", (left, right) if left.op == "abs":
            yield Expr(condition.op, (_negative(right), *left.args))
            yield Expr(condition.op, (*left.args, right))
        case "<" | "<=", (left, right) if left.op == "max" or right.op == "min":
            for pair in product(operands(left, "max"), operands(right, "min")):
                yield Expr(condition.op, pair)
        case _:
            yield condition


def _negative(a: Expr) -> Expr:
    return rational(-a.number) if a.number is not None else a.args[0] if a.op == "neg" else -a


def _combined(op: str, a: Expr, b: Expr) -> Expr:
    """`a op b`, tidied only in ways that keep it undefined wherever it was."""
    if (x := a.number) is not None and (y := b.number) is not None and (op != "/" or y):
        return rational(x + y if op == "+" else x - y if op == "-" else x * y if op == "*" else x / y)
    if b is (_ZERO if op in "+-" else _ONE):
        return a
    if a is (_ZERO if op in "+-" else _ONE) and op != "/":
        return _negative(b) if op == "-" else b
    return Expr(op, (a, b))


def _linear(value: Expr, x: Expr) -> tuple[Expr, Expr] | None:
    """The slope and the offset of `value` in `x`, if it is written as linear in it."""
    lines = {x: (_ONE, _ZERO)}
    for node in walk(value):
        varying = [argument in lines for argument in node.args]
        if not any(varying):
            continue
        parts = [lines.get(argument, (_ZERO, argument)) for argument in node.args]
        if node.op == "neg":
            slope, offset = map(_negative, parts[0])
        elif node.op in ("+", "-"):
            slope, offset = (_combined(node.op, a, b) for a, b in zip(*parts, strict=True))
        elif (node.op == "*" and not all(varying)) or (node.op == "/" and not varying[1]):
            (slope, offset), factor = parts[varying[1]], node.args[varying[0]]
            slope = _combined(node.op, slope, factor)
            # The slope keeps the factor, and with it the places where the factor is undefined.
            offset = offset if offset is _ZERO else _combined(node.op, offset, factor)
        else:
            return None
        lines[node] = slope, offset
    return lines.get(value, (_ZERO, value))


def _sign(value: Expr, signs: Mapping[Expr, int]) -> int:
    """±1 if `value` is finite and has that sign in the whole domain, else 0."""
    found = dict(signs)
    for node in walk(value):
        if node not in found:
            of = [found[argument] for argument in node.args]
            if node.number is not None:
                found[node] = sign(node.number)
            elif node.op in ("*", "/"):
                found[node] = of[0] * of[1]
            elif node.op == "neg":
                found[node] = -of[0]
            else:
                found[node] = 1 if node.op == "pi" else of[0] if node.op == "+" and of[0] == of[1] else 0
    return found[value]


def _may_be_infinite(node: Expr) -> bool:
    return node.op in ("xlog_ratio", "routine") or isinstance(node.data, Infinity)


def solve(atom: Expr, x: Expr, signs: Mapping[Expr, int]) -> list[Bound]:
    """The bounds on `x` that `atom` amounts to, given the `signs` of variables; or none."""
    if atom.op not in ("<", "<=", "=="):
        return []
    left, right = atom.args
    if right is x and x not in set(walk(left)):
        end, is_lower = left, True
    elif left is x and x not in set(walk(right)):
        end, is_lower = right, False
    else:
        below, above = _linear(left, x), _linear(right, x)
        # Terms that may be infinite cannot change sides: inf <= inf holds, and inf - inf is undefined.
        if below is None or above is None or any(map(_may_be_infinite, walk(atom))):
            return []
        slope = _combined("-", above[0], below[0])
        direction = _sign(slope, signs)
        # x*y == 1 rules out y = 0 itself, so the sign of y does not matter.
        if not direction and not (atom.op == "==" and _sign(_combined("-", below[1], above[1]), signs)):
            return []
        if direction < 0:
            below, above = above, below
            slope = _combined("-", above[0], below[0])
        end, is_lower = _combined("/", _combined("-", below[1], above[1]), slope), direction > 0
    if atom.op == "==":
        return [Bound(end, True, True), Bound(end, False, True)]
    return [Bound(end, is_lower, atom.op == "<=")]


def signs_of(conditions: list[Expr]) -> dict[Expr, int]:
    """The variables that `conditions` plainly keep positive or negative."""
    signs = {}
    for atom in conditions:
        variables = free_variables(atom)
        for bound in solve(atom, variables[0], {}) if len(variables) == 1 else ():
            margin = bound.end if bound.is_lower else -bound.end
            if certainly(margin > 0 if bound.closed else margin >= 0):
                signs[variables[0]] = 1 if bound.is_lower else -1
    return signs
