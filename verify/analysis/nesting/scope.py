"""What is known of an expression while its variables lie in open ranges.

Each rewriting here keeps both the value and the set on which there is one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from flint import arb, fmpq

from verify.analysis.ranges import Range, continuous_arithmetic, open_range
from verify.analysis.varying import Extensible
from verify.kernel.binders import Lambda, abstract
from verify.kernel.graph import CONDITIONS, Expr, Routine, as_expr, fresh_variable, substitute, walk
from verify.kernel.numbers import elementary, reals
from verify.kernel.numbers.reals import INF, NEG_INF, ONE, ZERO, Infinity, Real
from verify.kernel.numbers.truth import FALSE, TRUE, UNKNOWN, TooLong, Truth, Undecided, Undefined

_MOST_STEPS = 150_000
_MOST_PRODUCTS = 400
_LARGEST_POWER = 16
# Ranges are open, so that of an integer reaches beyond its extreme values.
_MARGIN = fmpq(1, 1024)
# From the sorted numbers of the atoms in a product, with repeats, to its coefficient.
_Polynomial: TypeAlias = dict[tuple[int, ...], fmpq]


@dataclass(frozen=True, eq=False)
class _Ball(Routine):
    value: arb
    name = "constant"

    def enclose(self) -> arb:
        return self.value


def constant(value: Real) -> Expr:
    """A node for one real number, which may be known only as a ball."""
    value = reals.exact_if_possible(value)
    return Expr("routine", (), _Ball(value)) if isinstance(value, arb) else as_expr(value)


def is_infinity(node: Expr) -> bool:
    return type(node.data) is Infinity


def total(parts: Iterable[Expr]) -> Expr:
    """The sum, as a balanced tree."""
    level = [part for part in parts if part.integer != 0] or [as_expr(0)]
    while len(level) > 1:
        level = [*(a + b for a, b in zip(level[::2], level[1::2], strict=False)), *level[len(level) & ~1 :]]
    return level[0]


def times(a: Expr, b: Expr) -> Expr:
    return b if a.integer == 1 else a if b.integer == 1 else a * b


@dataclass
class _Shared:
    constants: dict[Expr, Any] = field(default_factory=dict)
    atoms: dict[Expr, int] = field(default_factory=dict)
    steps: int = 0


class Scope:
    """Bound variables, each with a range that holds it. It serves one evaluation, at one precision."""

    def __init__(self) -> None:
        self._ranges: dict[Expr, Range] = {}
        self._integers: frozenset[Expr] = frozenset()
        self._known: dict[Expr, Any] = {}
        self._shared = _Shared()

    def spend(self, steps: int) -> None:
        self._shared.steps += steps
        if self._shared.steps > _MOST_STEPS:
            raise TooLong("nested integrals or sums fall into too many parts")

    def within(self, variable: Expr, lower: Expr, upper: Expr, *, integer: bool = False) -> Scope | None:
        """With a variable strictly between two ends, or in range(lower, upper). None if there is no room."""
        least, greatest = self.range(lower).lower, self.range(upper).upper
        if reals.less_equal(greatest, least) is TRUE:
            return None
        if integer:
            least = _inner_end(self.range(lower), 1) - _MARGIN
            greatest = _inner_end(self.range(upper), -1) - 1 + _MARGIN
            if reals.less_equal(greatest, least) is TRUE:
                return None
        inner = self._with(variable, Range(least, greatest))
        inner._integers = self._integers | {variable} if integer else self._integers
        return inner

    def assuming(self, node: Expr, sign: int) -> Scope:
        """The part of the scope where a node that is defined all over it has a sign other than 0."""
        lower, upper = self.range(node)
        values = (reals.maximum(lower, ZERO), upper) if sign > 0 else (lower, reals.minimum(upper, ZERO))
        return self._with(node, Range(*values))

    def _with(self, node: Expr, values: Range) -> Scope:
        inner = Scope()
        inner._ranges, inner._shared, inner._integers = (
            self._ranges | {node: values},
            self._shared,
            self._integers,
        )
        inner._known = dict(inner._ranges)
        return inner

    def _lookup(self, node: Expr) -> Any:
        return (self._shared.constants if node.is_constant else self._known).get(node)

    def _evaluated(self, root: Expr) -> Any:
        """A number, a range, a truth, or the error that stands for none."""
        for node in walk(root, stop=lambda node: self._lookup(node) is not None):
            if self._lookup(node) is None:
                self.spend(1)
                try:
                    result = self._step(node, list(map(self._lookup, node.args)))
                except (Undecided, Undefined) as error:
                    result = error
                (self._shared.constants if node.is_constant else self._known)[node] = result
        return self._lookup(root)

    def _step(self, node: Expr, arguments: list[Any]) -> Any:
        needed = arguments[:1] if node.op in ("if", "and", "or") else arguments
        for argument in needed:
            if isinstance(argument, Exception):
                return argument
        match node.op, arguments:
            case "truth", _:
                return node.data
            case "call", [value]:
                return value
            case "not", [truth]:
                return ~truth
            case "if", [truth, then, otherwise]:
                return then if truth else otherwise
            case "and" | "or", [first, second]:
                return first if bool(first) == (node.op == "or") else second
            case "floor" | "ceil", [Range() as x] if Infinity in map(type, x):
                return (
                    open_range(x.lower - 1, x.upper)
                    if node.op == "floor"
                    else open_range(x.lower, x.upper + 1)
                )
            case "binomial", [fmpq() as n, Range() as k] if (
                reals.less(-ONE, reals.minimum(k.lower, n - k.upper)) is TRUE and n >= 0
            ):
                # It is a quotient of values of the gamma function at positive numbers.
                return Range(ZERO, INF)
        return continuous_arithmetic(node)(*arguments)

    def value(self, node: Expr) -> Real:
        """Of an expression without variables."""
        if isinstance(result := self._evaluated(node), Exception):
            raise result
        value: Real = result
        return value

    def known(self, node: Expr) -> Any:
        """Its value, a range of its values or its truth, if it has one all over the scope. Else None."""
        return None if isinstance(result := self._evaluated(node), Exception) else result

    def is_defined(self, node: Expr) -> bool:
        """Whether it has a finite value all over the scope."""
        known = self.known(node)
        return type(known) in (Range, fmpq) or (type(known) is arb and known.is_finite())

    def is_never_infinite(self, root: Expr) -> bool:
        for node in walk(root, stop=self.is_defined):
            if not self.is_defined(node) and node.op not in CONDITIONS:
                is_open = node.routine and not (isinstance(node.data, Extensible) and node.data.is_finite)
                if is_open or is_infinity(node) or node.op == "xlog_ratio":
                    return False
        return True

    def range(self, node: Expr) -> Range:
        """A range that holds its values."""
        known = self.known(node)
        if type(known) is Range:
            return known
        return open_range(known, known) if self.is_defined(node) or is_infinity(node) else Range(NEG_INF, INF)

    def sign(self, node: Expr) -> int | None:
        """The sign that it has all over the scope."""
        values = self.range(node)
        return values.sign or (0 if reals.equal(values.lower, values.upper) is TRUE else None)

    def by_sign(self, node: Expr, *cases: Callable[[], Expr]) -> Expr:
        """One of three expressions, for a negative, a zero and a positive value of `node`."""
        sign = self.sign(node)
        if sign is None:
            sign = self.sign(node := self.tidy(node))
        if sign is not None:
            return cases[sign + 1]()
        built = {case: case() for case in dict.fromkeys(cases)}
        below, at, above = (built[case] for case in cases)
        if at is above or at is below:
            return Expr("if", (node < 0 if at is above else node <= 0, below, above))
        return Expr("if", (node < 0, below, Expr("if", (node == 0, at, above))))

    def if_less(self, a: Expr, b: Expr, then: Callable[[], Expr], otherwise: Callable[[], Expr]) -> Expr:
        """A branch on a < b. A side that is not written as an infinity is finite."""
        if is_infinity(a) or is_infinity(b):
            return then() if a is not b and (a.data is NEG_INF or b.data is INF) else otherwise()
        return self.by_sign(a - b, then, otherwise, otherwise)

    def is_less(self, a: Expr, b: Expr) -> bool:
        """Of expressions without variables."""
        return self.value(self.if_less(a, b, lambda: as_expr(1), lambda: as_expr(0))) == 1

    def is_integer(self, root: Expr) -> bool:
        nodes = walk(root, stop=lambda node: node.op not in ("+", "-", "*", "neg"))
        return all(
            node.op in ("+", "-", "*", "neg", "floor", "ceil")
            or node.integer is not None
            or node in self._integers
            for node in nodes
        )

    def folded(self, node: Expr) -> Expr:
        """The same node, or what constant arguments make of it."""
        first = node.args[0] if node.args else node
        if node.op in ("if", "and", "or") and first.data in (TRUE, FALSE) and first.op == "truth":
            if node.op == "if":
                return node.args[1 if first.data is TRUE else 2]
            return first if (first.data is TRUE) == (node.op == "or") else node.args[1]
        if node.op in CONDITIONS:
            truth = self.known(node)
            return Expr("truth", data=truth) if isinstance(truth, Truth) and truth is not UNKNOWN else node
        if node.is_constant:
            return as_expr(value) if type(value := self.known(node)) in (fmpq, Infinity) else node
        if node.op in ("+", "-", "*", "/") and any(map(is_infinity, node.args)):
            # Only the sign of the finite operand counts, and in a sum not even that.
            [other] = (argument for argument in node.args if not argument.is_constant)
            sign = 1 if node.op in "+-" else self.sign(other)
            if sign and self.is_defined(other):
                return self.folded(substitute(node, {other: as_expr(sign)}))
        if node.op in ("*", "/") and any(a.integer == 0 for a in node.args) and self.is_defined(node):
            return as_expr(0)
        return node

    def tidy(self, root: Expr) -> Expr:
        """Multiplied out and collected. An atom cancels only if it has a value all over the scope."""
        forms: dict[Expr, _Polynomial] = {}
        atoms: dict[int, Expr] = {}

        def atom(node: Expr) -> _Polynomial:
            node = self.folded(node)
            if node.number is not None:
                return {(): node.number} if node.number else {}
            index = self._shared.atoms.setdefault(node, len(self._shared.atoms))
            atoms[index] = node
            return {(index,): ONE}

        for node in walk(root, stop=lambda node: not _is_polynomial(node)):
            self.spend(1)
            if not _is_polynomial(node):
                forms[node] = atom(node)
                continue
            a, b = forms[node.args[0]], forms[node.args[-1]]
            if node.op in ("+", "-", "neg"):
                forms[node] = _sum({} if node.op == "neg" else a, b, 1 if node.op == "+" else -1)
                continue
            if node.op == "**":
                factors = [a] * (node.args[1].integer or 0)
            else:
                factors = [a, b if node.op == "*" else atom(1 / node.args[1])]
            forms[node] = {(): ONE}
            for factor in factors:
                if len(forms[node]) * len(factor) > _MOST_PRODUCTS:
                    return root
                forms[node] = _product(forms[node], factor)
        kept = {index for product in forms[root] for index in product}
        for index, node in atoms.items():
            if not (self.is_never_infinite(node) if index in kept else self.is_defined(node)):
                return root
        return total(_written(product, c, atoms) for product, c in sorted(forms[root].items()))

    def function(self, body: Expr, variable: Expr) -> tuple[Lambda, tuple[Expr, ...]]:
        """As `abstract`, but a constant that has a value also moves out of a branch."""

        def moves(node: Expr) -> bool:
            return node.is_constant and node.op != "number" and self.is_defined(node)

        names = {node: fresh_variable() for node in walk(body, stop=moves) if moves(node)}
        function, parameters = abstract(substitute(body, names), [variable])
        values = {name: node for node, name in names.items()}
        return function, tuple(substitute(parameter, values) for parameter in parameters)


def _inner_end(values: Range, side: int) -> Real:
    """The least integer in a range if `side` is 1, and the greatest if it is −1."""
    end = values[side < 0]
    if type(end) is Infinity or values.is_point:
        return end
    return side * (elementary.floor(side * end) + 1)


def _is_polynomial(node: Expr) -> bool:
    if node.op == "**":
        return 0 < (node.args[1].integer or 0) <= _LARGEST_POWER
    return node.op in ("+", "-", "*", "neg") or (node.op == "/" and node.args[1].is_constant)


def _sum(a: _Polynomial, b: _Polynomial, sign: int) -> _Polynomial:
    sums = a | {product: a.get(product, ZERO) + sign * c for product, c in b.items()}
    return {product: c for product, c in sums.items() if c}


def _product(a: _Polynomial, b: _Polynomial) -> _Polynomial:
    sums: _Polynomial = {}
    for left, c in a.items():
        for right, d in b.items():
            product = tuple(sorted(left + right))
            sums[product] = sums.get(product, ZERO) + c * d
    return {product: c for product, c in sums.items() if c}


def _written(product: tuple[int, ...], coefficient: fmpq, atoms: dict[int, Expr]) -> Expr:
    result = as_expr(coefficient)
    for index in sorted(set(product), key=lambda index: (not atoms[index].is_constant, index)):
        power = product.count(index)
        result = times(result, atoms[index] if power == 1 else atoms[index] ** power)
    return result
