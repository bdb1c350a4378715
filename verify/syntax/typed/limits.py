"""How large a typed claim may be. Each limit is far above real use, and keeps a refusal quick."""

from __future__ import annotations

import math
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from verify.kernel.evaluate import enclose
from verify.kernel.graph import CONDITIONS, Expr, Value, walk
from verify.kernel.numbers.lengths import MAX_EXACT_BITS
from verify.kernel.operators.record import operator_of
from verify.kernel.vectors import flatten

LENGTH = 5000  # characters of one text
TEXTS = 200  # conditions and definitions together
NESTING = 120  # operations inside one another, also through definitions
VARIABLES = 40
DIMENSION = 32
AUDITED_DIMENSION = 10_000
LONG_SIZES = 4  # sizes above DIMENSION in one audit
DIGITS = 1000  # of a number as typed
EXPONENT = 10_000  # of a number as typed, as in 1e-10000
OPERATIONS = 50_000  # at one size, with definitions and vectors written out
OPERATIONS_PER_ENTRY = 100  # in their place, for a vector that is longer than DIMENSION
GRAPH_DEPTH = 250
DIVERGENCE_NESTING = 8  # named functions such as kl, inside one another
DEGREE = 500  # of the exact arithmetic; a constant counts 1 for each 1000 bits

_BITS_PER_DEGREE = 1000
# A larger power or sum is computed as a ball, which does not grow.
_LARGEST_EXACT = MAX_EXACT_BITS / _BITS_PER_DEGREE
_SOMETIMES_EXACT = 3


class _Size(NamedTuple):
    depth: int
    calls: int
    constant: bool
    # The degrees of the numerator and the denominator, which the length of exact values follows.
    above: float
    below: float


def _length(value: fmpq) -> tuple[float, float]:
    return value.p.bit_length() / _BITS_PER_DEGREE, value.q.bit_length() / _BITS_PER_DEGREE


def _degrees(node: Expr, sizes: list[_Size]) -> tuple[float, float]:
    exact = operator_of(node).exact
    match node.op, sizes:
        case "variable", _:
            return 1, 0
        case "number", _ if node.number is not None:
            return _length(node.number)
        case _ if exact == "integers" and all(size.constant for size in sizes):
            with suppress(ArithmeticError):
                return _length(value) if type(value := enclose(node)) is fmpq else (0, 0)
        case "+" | "-", [a, b]:
            return max(a.above + b.below, b.above + a.below), a.below + b.below
        case "*", [a, b]:
            return a.above + b.above, a.below + b.below
        case "/", [a, b]:
            return a.above + b.below, a.below + b.above
        case "**", [a, _] if (power := node.args[1].number) is not None:
            times = min(int(abs(power).ceil()), MAX_EXACT_BITS)
            above, below = (min(degree * times, _LARGEST_EXACT) for degree in (a.above, a.below))
            return (above, below) if power > 0 else (below, above)
        case op, _ if exact == "always" or op in ("sqrt", "if", "call"):
            return max(size.above for size in sizes), max(size.below for size in sizes)
        case op, _ if op in CONDITIONS:
            return 0, 0
    # Powers, factorials and sums are exact at some points only, and then of bounded length.
    return _SOMETIMES_EXACT if exact == "integers" or node.routine else 1, 0


class Budget:
    """Refuses a graph, while it is built, that could not be evaluated in reasonable time and memory."""

    def __init__(self, most_degree: float, size: int = 0) -> None:
        # Long vectors are evaluated as balls, which do not grow.
        self._is_long = size > DIMENSION
        self._most_degree = math.inf if self._is_long else most_degree
        self._most_operations = max(OPERATIONS, OPERATIONS_PER_ENTRY * size)
        self._sizes: dict[Expr, _Size] = {}
        self._operations = 0

    def admit(self, value: Value) -> None:
        """Raises ValueError once `value`, with all that came before it, is past a limit."""
        entries = flatten(value)
        new = [node for node in walk(*entries, stop=self._sizes.__contains__) if node not in self._sizes]
        self._operations += max(len(new), len(entries) if self._is_long else 0, 1)
        if self._operations > self._most_operations:
            advice = "; write it with whole vectors, as in sum((v - mean(v))^2)" * self._is_long
            raise ValueError(
                f"written out, the claim has more than {self._most_operations} operations{advice}"
            )
        for node in new:
            sizes = [self._sizes[argument] for argument in node.args]
            depth = 1 + max((size.depth for size in sizes), default=0)
            calls = (node.op == "call") + max((size.calls for size in sizes), default=0)
            constant = node.op not in ("variable", "routine") and all(size.constant for size in sizes)
            size = self._sizes[node] = _Size(depth, calls, constant, *_degrees(node, sizes))
            if depth > GRAPH_DEPTH:
                raise ValueError(f"written out, operations nest more than {GRAPH_DEPTH} deep")
            if calls > DIVERGENCE_NESTING:
                raise ValueError(f"functions such as kl nest more than {DIVERGENCE_NESTING} deep")
            if max(size.above, size.below) > self._most_degree:
                raise ValueError(f"exact numbers would grow too long: the degree is above {DEGREE}")
