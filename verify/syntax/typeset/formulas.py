"""Writes expressions as they are in one case."""

from __future__ import annotations

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import count
from typing import Any

from verify.analysis.limits import Limit
from verify.kernel.binders import Binder, opened_binder
from verify.kernel.domains import Domain, Interval, Simplex, Vectors
from verify.kernel.graph import (
    RELATIONS,
    Expr,
    ModelCall,
    as_expr,
    as_written,
    conjuncts,
    inf,
    substitute,
    variable,
)
from verify.kernel.numbers.reals import NEG_INF
from verify.kernel.numbers.truth import FALSE, TRUE, UNKNOWN
from verify.kernel.operators.record import operator_of
from verify.kernel.operators.special import Polygamma
from verify.kernel.text import text
from verify.kernel.vectors import Vector
from verify.probability.family import Family
from verify.syntax.typeset import markup, notation
from verify.syntax.typeset.markup import (
    AND,
    ATOM,
    FRACTION,
    IF,
    LONGEST_UNBROKEN,
    NOT,
    OPEN,
    OR,
    POWER,
    PRODUCT,
    RELATION,
    SIGN,
    SUM,
    TooLongToShow,
    Written,
    fenced,
    infix,
    leaf,
    side_by_side,
    tag,
    whole,
)
from verify.syntax.typeset.templates import filled
from verify.theory.jeffreys.measures import jeffreys_measure

_SYMBOLS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "-": "−"}
# In characters. Shared nodes are written out at each use, which can double the formula at every level.
_LONGEST = 600
_LONGEST_EXPONENT = 14


class NoNotation(Exception):
    """A part of the formula has no name in mathematics, such as the result of a solver."""


def _implication(node: Expr) -> tuple[Expr, Expr] | None:
    is_implication = node.op == "or" and node.args[0].op == "not" and (node.data or node.args[1].op != "not")
    return (node.args[0].args[0], node.args[1]) if is_implication else None


def _is_guard(node: Expr) -> bool:
    """Whether it is the factor (0·v)⁰ of a derivative, which is 1 wherever it has a value."""
    return node.op == "**" and node.args[1].integer == 0 and node.args[0].op == "*"


def _tidied_arithmetic(op: str, left: Expr, right: Expr) -> Expr:
    if op == "*" and (_is_guard(left) or left.integer in (1, -1)):
        return -right if left.integer == -1 else right
    if right.integer == (1 if op in "*/" else 0):
        return left
    return left - right.args[0] if op == "+" and right.op == "neg" else Expr(op, (left, right))


@lru_cache(maxsize=4096)
def _tidied(node: Expr) -> Expr:
    """Without what only keeps the arithmetic right, and would not be printed."""
    match node.op, node.args:
        case "*" | "/" | "+" | "-", (left, right):
            return _tidied_arithmetic(node.op, _tidied(left), _tidied(right))
        case "neg", (inner,) if inner.integer is not None:
            return as_expr(-inner.integer)
        case "if", (test, then, otherwise) if test.data is TRUE or test.data is FALSE:
            return _tidied(then if test.data is TRUE else otherwise)
        case "if", (test, then, _) if test.op == "or" and test.args[1].data is UNKNOWN:
            return _tidied(then)
        # A term of mass 0 counts as 0.
        case "if", (test, zero, term) if test.op == "==" and term.op == "*" and zero.integer == 0:
            return _tidied(term) if test.args[0] is term.args[0] and test.args[1] is zero else node
    return node


def notation_of(call: ModelCall) -> notation.Notation | None:
    """None for a call that has no symbol, and is written out."""
    tables = {True: notation.OF_A_FAMILY, False: notation.IN_A_CASE}
    table = notation.OPERATORS if call.model is None else tables[isinstance(call.model, Family)]
    is_of_values = all(isinstance(value, Expr | Vector) for value in call.arguments)
    return table.get((call.name, len(call.arguments))) if is_of_values else None


def _part_of_the_means(call: ModelCall) -> Interval | None:
    """The interval of a Jeffreys integral, unless that is known to hold all means."""
    measure: Any = getattr(call.model, "measure", call.model)
    if call.name != "J" or not isinstance(over := getattr(measure, "over", None), Interval):
        return None
    means = getattr(jeffreys_measure(measure.family, None), "over", over)
    return None if over.lower is means.lower and over.upper is means.upper else over


class Writer:
    """Writes the formulas of one statement, in which no two things get the same name."""

    def __init__(self, taken: Iterable[str] = (), reserved: Container[str] = ()) -> None:
        """A variable that is named like one of the `reserved` symbols gets a prime."""
        self.taken, self._reserved = {markup.name(name) for name in taken}, reserved
        # The models that each symbol has stood for, in turn.
        self._owners: dict[str, list[object]] = {}

    def name(self, text: str) -> Written:
        stem = re.split(r"[\[']", text)[0]
        is_reserved = re.sub("<[^>]*>", "", markup.name(stem)) in self._reserved
        return whole(markup.name(text + "'" * is_reserved))

    def free_name(self, letters: Sequence[str]) -> str:
        names = (letter + "'" * primes for primes in count() for letter in letters)
        return next(name for name in names if markup.name(name) not in self.taken)

    def with_bound(self, letters: Sequence[str], write: Callable[[Expr], Written]) -> Written:
        """What `write` gives for a variable whose name nothing around it has."""
        name = self.free_name(letters)
        self.taken.add(markup.name(name))
        try:
            return write(variable(name))
        finally:
            self.taken.remove(markup.name(name))

    def lines(self, *conditions: Expr) -> Iterator[Written]:
        """One for each conjunct. Two opposite implications make one line."""
        parts = conjuncts(*conditions)
        pairs = [pair and (id(pair[0]), id(pair[1])) for pair in map(_implication, parts)]
        for index, (part, pair) in enumerate(zip(parts, pairs, strict=True)):
            if not (pair and pair[::-1] in pairs):
                yield self.write(part)
            elif pair[::-1] not in pairs[:index]:
                left, right = (self.operand(side, NOT) for side in _implication(part) or ())
                yield infix(left, "⇔", right, IF)

    def write(self, node: Expr) -> Written:
        try:
            written = self.layout(_tidied(node))
        except RecursionError:
            raise TooLongToShow from None
        if written.width > _LONGEST:
            raise TooLongToShow
        return written

    def operand(self, node: Expr, least: int) -> Written:
        written = self.write(node)
        return written if written.binding >= least else fenced(written)

    def noted(self, form: notation.Notation, arguments: Sequence[Written]) -> Written:
        template, holes = form[0], list(arguments)

        def hole(found: re.Match[str]) -> str:
            own = arguments[int(found[2])]
            holes.append(own if own.binding >= (ATOM if found[1] == "@" else PRODUCT) else fenced(own))
            return f"#{len(holes) - 1}"

        return filled(re.sub(r"([$@])(\d)", hole, template), *holes, binding=form[1])

    def layout(self, node: Expr) -> Written:
        write, operand = self.write, self.operand
        match node.op, node.args:
            case "truth", _:
                return whole(leaf("mtext", text(node).lower()))
            case "or", _ if pair := _implication(node):
                return infix(operand(pair[0], NOT), "⇒", operand(pair[1], NOT), IF)
            case ((("and" | "or") as op), (left, right)):
                binding = AND if op == "and" else OR
                # The words alone would not say which binds more tightly.
                first, second = (operand(part, binding if part.op == op else NOT) for part in (left, right))
                return infix(first, op, second, binding)
            case "not", (inner,):
                return side_by_side(leaf("mo", "¬"), operand(inner, ATOM), binding=NOT)
            case op, _ if op in RELATIONS:
                left, symbol, right = as_written(node)
                return infix(operand(left, SUM), _SYMBOLS.get(symbol, symbol), operand(right, SUM), RELATION)
            case "number", _:
                return markup.number(text(node))
            case "variable", _:
                return self.name(node.name)
            case "call", _ if isinstance(node.data, ModelCall):
                return self._model_call(node, node.data)
            case "neg", (inner,):
                negated = operand(inner, OPEN)
                binding = SUM if negated.binding == OPEN else SIGN
                return side_by_side('<mo form="prefix">−</mo>', negated, binding=binding)
            case ((("+" | "-") as op), (left, right)):
                return infix(operand(left, SUM), _SYMBOLS.get(op, op), operand(right, OPEN), SUM)
            case "*", (left, right):
                return self.product(write(left), write(right))
            case "/", (top, bottom):
                return self.quotient(write(top), write(bottom))
            case "**", (base, exponent) if base.op == "exp" and base.args[0].integer == 1:
                return self.exponential(write(exponent))
            case "**", (base, exponent):
                return self.power(write(base), write(exponent))
            case "exp", (inner,):
                return self.exponential(write(inner))
            case "sqrt", (inner,):
                if (radicand := write(inner)).width > LONGEST_UNBROKEN:
                    return self.power(radicand, markup.number("1/2"))
                return whole(tag("msqrt", radicand.row), POWER)
            case "binomial", (n, k):
                return fenced(whole(f'<mfrac linethickness="0">{write(n).row}{write(k).row}</mfrac>'))
            case _, (inner,) if fences := operator_of(node).fences:
                return fenced(write(inner), fences)
            case "xlog_ratio", (weight, top, bottom):
                return self.product(write(weight), self.applied("ln", [write(top / bottom)]))
            case "if", (condition, then, otherwise):
                return self._branch(condition, then, otherwise)
        if opened := opened_binder(node):
            return self._binder(node, *opened)
        arguments = list(map(write, node.args))
        if isinstance(node.data, Polygamma):
            return filled(f"ψ^{{({node.data.order})}}(#0)", *arguments)
        if node.routine or node.op == "item":
            raise NoNotation
        if form := notation.OPERATORS.get((node.op, len(arguments))):
            return self.noted(form, arguments)
        return self.applied(operator_of(node).symbol or node.name, arguments)

    def applied(self, symbol: str, arguments: list[Written]) -> Written:
        name = filled(rf"\op{{{symbol}}}")
        return side_by_side(name, fenced(markup.listed(arguments))) if arguments else name

    def power(self, base: Written, exponent: Written) -> Written:
        *pieces, last = (base if base.binding == ATOM else fenced(base)).pieces
        return Written((*pieces, tag("msup", tag("mrow", last), exponent.row)), POWER)

    def product(self, left: Written, right: Written) -> Written:
        left = left if left.binding == SIGN or left.binding >= PRODUCT else fenced(left)
        right = right if right.binding >= OPEN else fenced(right)
        # Side by side, 2 and 3 would read as 23, and x and (y) as a function.
        start = re.sub("<[^>]*>", "", right.row)[:1]
        needs_dot = start.isdigit() or (
            start == "(" and not re.sub("<[^>]*>", "", left.row).endswith((")", *"0123456789"))
        )
        written = infix(left, "⋅" * needs_dot, right, PRODUCT)
        if right.binding == OPEN:
            return written._replace(binding=SUM if left.binding == SIGN else OPEN)
        return written._replace(binding=min(left.binding, PRODUCT))

    def quotient(self, top: Written, bottom: Written) -> Written:
        if max(top.width, bottom.width) <= LONGEST_UNBROKEN:
            return whole(tag("mfrac", top.row, bottom.row), FRACTION)
        top, bottom = (part if part.binding == ATOM else fenced(part) for part in (top, bottom))
        return infix(top, "/", bottom, SUM)

    def exponential(self, exponent: Written) -> Written:
        is_short = exponent.width <= _LONGEST_EXPONENT and not re.search("<mfrac|<msup|∑|∫", exponent.row)
        if is_short and markup.name("e") not in self.taken:
            return filled("e^{#0}", exponent, binding=POWER)
        return self.applied("exp", [exponent])

    def big_operator(self, sign: Written, term: Written, end: Written | str = "") -> Written:
        return side_by_side(sign, term if term.binding >= OPEN else fenced(term), end, binding=OPEN)

    def _branch(self, condition: Expr, then: Expr, otherwise: Expr) -> Written:
        if otherwise.integer == 0:
            indicator = side_by_side(leaf("mn", "𝟙"), fenced(self.write(condition), "[]"))
            return indicator if then.integer == 1 else self.product(self.write(then), indicator)
        tests = filled(r"\text{ if }#0", self.write(condition)), filled(r"\text{ otherwise}")
        values = self.write(then), self.write(otherwise)
        if values[0].width + tests[0].width + values[1].width > 2 * LONGEST_UNBROKEN:
            return fenced(filled(r"#0#1\text{, and otherwise }#2", values[0], tests[0], values[1]))
        rows = (tag("mtr", tag("mtd", v.row), tag("mtd", t.row)) for v, t in zip(values, tests, strict=True))
        return whole(tag("mrow", leaf("mo", "{"), tag("mtable", *rows)), IF)

    def last_before(self, stop: Expr) -> Written:
        return self.write(stop if stop is inf else _before(stop))

    def bound(self, name: str, term: Written, x: Written, ends: Sequence[Written]) -> Written:
        """What binds a real variable, by its name in a graph or in typed text."""
        differential = filled(r"\,\op{d}#0", x)
        match name:
            case "supremum" | "maximum" | "minimum":
                sign = "inf" if name == "minimum" else "sup"
                return self.big_operator(filled(rf"\op{{{sign}}}_{{#1≤#0≤#2}}", x, *ends), term)
            case "limit":
                return self.big_operator(filled(r"\op{lim}_{#0→#1}", x, *ends), term)
            case "diff":
                sign = r"\frac{∂^{#1}}{∂#0^{#1}}" if ends else r"\frac{∂}{∂#0}"
                return self.big_operator(filled(sign, x, *ends), term)
            case "root":
                return fenced(filled(r"\text{the }#0 ∈ (#1,#2)\text{ with }#3 = 0", x, *ends, term))
            case "converges":
                finite = self.big_operator(filled("∫_{#0}^{#1}", *ends), fenced(term, "||"), differential)
                return infix(finite, "<", markup.number("inf"), RELATION)
            case "integral":
                return self.big_operator(filled("∫_{#0}^{#1}", *ends), term, differential)
        raise NoNotation

    def _binder(self, node: Expr, bound: Expr, body: Expr, ends: tuple[Expr, ...]) -> Written:
        arity = node.data.function.arity if isinstance(node.data, Binder) else 0

        def written(own: Expr) -> Written:
            entries = {variable(f"{bound.name}[{at}]"): variable(f"{own.name}[{at}]") for at in range(arity)}
            term, x = self.write(substitute(body, {bound: own, **entries})), self.write(own)
            if node.name == "integrand":
                return self.write(substitute(body, {bound: ends[0]}))
            if node.name == "series":
                sign = filled("∑_{#0=#1}^{#2}", x, self.write(ends[0]), self.last_before(ends[1]))
                return self.big_operator(sign, term)
            if node.name == "simplex_supremum":
                return self.big_operator(filled(r"\op{sup}_{#0 ∈ \def{simplex}\op{Δ}}", x), term)
            places = list(map(self.write, ends))
            if side := isinstance(node.data, Limit) and node.data.side:
                places = [self.noted(("@0^+" if side > 0 else "@0^−", POWER), places)]
            return self.bound(node.name, term, x, places)

        return self.with_bound([bound.name.rstrip("'"), *getattr(node.data, "letters", "")], written)

    def value(self, value: Any) -> Written:
        if isinstance(value, Vector) and len(value) == 1:
            return self.value(value[0])
        if isinstance(value, Vector):
            return fenced(markup.listed(list(map(self.value, value))))
        return self.write(as_expr(value))

    def _model_call(self, node: Expr, call: ModelCall) -> Written:
        if not (form := notation_of(call)):
            return self.write(node.args[0])
        template, binding = form
        arguments = list(map(self.value, call.arguments))
        if part := _part_of_the_means(call):
            template, binding = notation.OVER_A_PART[call.name, len(arguments)]
            arguments.append(self.set_of(part))
        if call.name == "Q" and not len(call.arguments[1]):
            template = template.replace(r" \,|\, #1", "")
        # The D of a second family is D′.
        models = self._owners.setdefault(form[0], [])
        models += [] if call.model in models else [call.model]
        primes = "′" * models.index(call.model)
        if primes:
            template = re.sub(r"(\\def\{[\w-]+\})(\\op\{\w+\}|\w)", rf"\1{{\2{primes}}}", template)
        return self.noted((template, binding), arguments)

    def set_of(self, domain: Domain) -> Written:
        match domain:
            case Interval(lower, upper, lower_closed, upper_closed, integer):
                numbers = filled(r"\op{ℤ}" if integer else r"\op{ℝ}")
                if lower.data is NEG_INF and upper is inf:
                    return numbers
                ends = markup.listed([self.write(lower), self.write(upper)])
                interval = fenced(ends, "(["[lower_closed] + ")]"[upper_closed])
                return infix(interval, "∩", numbers, PRODUCT) if integer else interval
            case Vectors(entry, size):
                return self.noted(("@0^{#1}", POWER), [self.set_of(entry), markup.number(str(size))])
            case Simplex(size, interior):
                return filled(rf"\def{{simplex}}\op{{Δ}}_{{{size}}}" + "^+" * interior, binding=POWER)
        raise NoNotation

    def membership(self, name: str, value: Any, domain: Domain) -> Written:
        """name ∈ domain or, for a set without a name, the condition that says so."""
        try:
            return infix(self.name(name), "∈", self.set_of(domain), RELATION)
        except NoNotation:
            return self.write(domain.contains(value))


def _before(stop: Expr) -> Expr:
    if stop.integer is not None:
        return as_expr(stop.integer - 1)
    return stop.args[0] if stop.op == "+" and stop.args[1].integer == 1 else stop - 1
