"""Expressions as MathML. Every name is escaped, so the markup is safe to put in a page."""

from __future__ import annotations

import re
from html import escape
from inspect import isroutine
from typing import Any, NamedTuple

from verify.kernel.binders import opened_binder
from verify.kernel.domains import Domain, Interval, Simplex, Vectors
from verify.kernel.graph import RELATIONS, Expr, ModelCall, as_written, inf
from verify.kernel.numbers.reals import NEG_INF
from verify.kernel.operators.record import operator_of
from verify.kernel.text import text
from verify.kernel.vectors import Vector

_IF, _OR, _AND, _NOT, _RELATION, _SUM, _SIGN, _PRODUCT, _FRACTION, _POWER, _ATOM = range(11)
_SYMBOLS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠", "-": "−", "*": "⋅", "and": "∧", "or": "∨"}
_NAMES = {"kl": "KL", "divergence": "D"}
_GREEK = {"alpha": "α", "beta": "β", "delta": "δ", "epsilon": "ε", "theta": "θ", "mu": "μ", "sigma": "σ"}
_DIVERGENCES = ("divergence", "KL", "kl")
# Shared nodes are written out at each use, which can double the markup at every level.
_LONGEST = 12_000
_LONGEST_UNBROKEN = 900
_LONGEST_MODEL = 60


class TooLongToShow(Exception):
    """The formula would not fit on a page."""


class _Written(NamedTuple):
    # Browsers do not break a formula, so it is kept in pieces that a line may end between.
    pieces: tuple[str, ...]
    binding: int = _ATOM

    @property
    def row(self) -> str:
        return _tag("mrow", *self.pieces)

    @property
    def markup(self) -> str:
        return "".join(f'<math displaystyle="true">{piece}</math>' for piece in self.pieces)


def _tag(name: str, *children: str) -> str:
    return f"<{name}>{''.join(children)}</{name}>"


def _leaf(name: str, content: object) -> str:
    return _tag(name, escape(str(content)))


def _whole(markup: str, binding: int = _ATOM) -> _Written:
    return _Written((markup,), binding)


def _fenced(inside: str, fences: str = "()") -> str:
    is_tall = any(tag in inside for tag in ("<mfrac", "<mtable", "<munderover", "∫"))
    opening = "<mo>" if is_tall else '<mo stretchy="false">'
    return _tag("mrow", f"{opening}{fences[0]}</mo>", inside, f"{opening}{fences[1]}</mo>")


def _listed(rows: list[str], separator: str = ",", fences: str = "()") -> str:
    return _fenced(_leaf("mo", separator).join(rows), fences)


def _infix(left: _Written, symbol: str, right: _Written, binding: int) -> _Written:
    operator = f'<mo form="infix">{escape(_SYMBOLS.get(symbol, symbol))}</mo>'
    pieces = (*left.pieces, operator + right.pieces[0], *right.pieces[1:])
    is_short_product = symbol in "*×" and sum(map(len, pieces)) < _LONGEST_UNBROKEN
    return _Written(("".join(pieces),) if is_short_product else pieces, binding)


def _name(name: str) -> str:
    parts = re.fullmatch(r"([^\W\d_]+)(?:_?(\d+))?((?:\[\d+\])*)", name)
    if not parts:
        return _leaf("mi", name)
    base = _leaf("mi", _GREEK.get(parts[1], parts[1]))
    if parts[2]:
        base = _tag("msub", base, _leaf("mn", parts[2]))
    indices = ",".join(re.findall(r"\d+", parts[3]))
    return _tag("msub", base, _leaf("mn", indices)) if indices else base


def _number(words: str) -> _Written:
    if words.startswith("-"):
        return _whole(_leaf("mo", "−") + _number(words[1:]).row, _SIGN)
    if "/" in words:
        return _whole(_tag("mfrac", *(_leaf("mn", part) for part in words.split("/"))), _FRACTION)
    if scientific := re.fullmatch(r"([\d.]+)e\+?(-?\d+)", words):
        power = _whole(_tag("msup", _leaf("mn", 10), _number(scientific[2]).row), _POWER)
        return power if scientific[1] == "1" else _infix(_number(scientific[1]), "×", power, _PRODUCT)
    return _whole(_leaf("mn", "∞" if words == "inf" else words))


def _argument(value: Any) -> str:
    """An argument of a model call, which may also be a measure, a family or a function."""
    if isinstance(value, Expr):
        return _write(value).row
    if isinstance(value, Vector | list | tuple):
        return _listed([_argument(entry) for entry in value])
    words = "function" if isroutine(value) else re.sub(r" at 0x\w+", "", repr(value))
    return _leaf("mtext", words if len(words) <= _LONGEST_MODEL else words[:_LONGEST_MODEL] + "…")


def _call(name: str, arguments: list[str]) -> _Written:
    separator = "∥" if name in _DIVERGENCES and len(arguments) == 2 else ","
    return _whole(_leaf("mi", _NAMES.get(name, name)) + (_listed(arguments, separator) if arguments else ""))


def _operand(node: Expr, least: int) -> _Written:
    written = _write(node)
    return written if written.binding >= least else _whole(_fenced(written.row))


def _binder(name: str, bound: Expr, body: Expr, others: tuple[Expr, ...]) -> _Written:
    variable, ends = _write(bound).row, [_write(other).row for other in others]
    if name == "integral" and len(ends) == 2:
        differential = '<mspace width="0.2em"></mspace><mi mathvariant="normal">d</mi>' + variable
        sign = _tag("msubsup", _leaf("mo", "∫"), *ends)
        return _whole(sign + _operand(body, _PRODUCT).row + differential, _SIGN)
    if name == "series" and len(ends) == 2:
        span = _tag("mrow", ends[0], _leaf("mo", "≤"), variable, _leaf("mo", "<"), ends[1])
        return _whole(_tag("munder", _leaf("mo", "∑"), span) + _operand(body, _PRODUCT).row, _SIGN)
    return _call(name, [_tag("mrow", variable, _leaf("mo", "↦"), _write(body).row), *ends])


def _write(node: Expr) -> _Written:
    written = _layout(node)
    if sum(map(len, written.pieces)) > _LONGEST:
        raise TooLongToShow
    return written


def _layout(node: Expr) -> _Written:
    match node.op, node.args:
        case "truth", _:
            return _whole(_leaf("mtext", text(node).lower()))
        case "or", (premise, conclusion) if premise.op == "not":
            return _infix(_operand(premise.args[0], _NOT), "⇒", _operand(conclusion, _NOT), _IF)
        case ((("and" | "or") as op), (left, right)):
            binding = _AND if op == "and" else _OR
            return _infix(_operand(left, binding), op, _operand(right, binding), binding)
        case "not", (inner,):
            return _whole(_leaf("mo", "¬") + _operand(inner, _ATOM).row, _NOT)
        case op, _ if op in RELATIONS:
            left, symbol, right = as_written(node)
            return _infix(_operand(left, _SUM), symbol, _operand(right, _SUM), _RELATION)
        case "number", _:
            return _number(text(node))
        case "variable", _:
            return _whole(_name(node.name))
        case "call", _ if isinstance(node.data, ModelCall):
            return _call(node.name, [_argument(value) for value in node.data.arguments])
        case "neg", (inner,):
            return _whole(_tag("mrow", _leaf("mo", "−"), _operand(inner, _PRODUCT).row), _SIGN)
        case ((("+" | "-") as op), (left, right)):
            return _infix(_operand(left, _SUM), op, _operand(right, _PRODUCT), _SUM)
        case "*", (left, right):
            is_negated = left.op == "neg"
            first = _operand(left, _SIGN if is_negated else _PRODUCT)
            return _infix(first, "*", _operand(right, _PRODUCT), _SIGN if is_negated else _PRODUCT)
        case "/", (top, bottom):
            return _whole(_tag("mfrac", _write(top).row, _write(bottom).row), _FRACTION)
        case "**", (base, exponent):
            return _whole(_tag("msup", _operand(base, _ATOM).row, _write(exponent).row), _POWER)
        case "sqrt", (inner,):
            return _whole(_tag("msqrt", _write(inner).row), _POWER)
        case _, (inner,) if fences := operator_of(node).fences:
            return _whole(_fenced(_write(inner).row, fences))
        case "item", (whole, index):
            return _whole(_tag("msub", _operand(whole, _ATOM).row, _write(index).row), _POWER)
        case "xlog_ratio", (weight, top, bottom):
            ratio = _write(top if bottom.integer == 1 else top / bottom)
            return _infix(_operand(weight, _PRODUCT), "*", _call("ln", [ratio.row]), _PRODUCT)
        case "if", (condition, then, otherwise):
            test = _leaf("mtext", "\xa0if\xa0") + _write(condition).row
            cases = [(then, test), (otherwise, _leaf("mtext", "\xa0otherwise\xa0"))]
            rows = (_tag("mtr", _tag("mtd", _write(value).row), _tag("mtd", when)) for value, when in cases)
            return _whole(_tag("mrow", _leaf("mo", "{"), _tag("mtable", *rows)), _IF)
    if opened := opened_binder(node):
        return _binder(node.name, *opened)
    return _call(operator_of(node).symbol or node.name, [_write(argument).row for argument in node.args])


def mathml(root: Expr) -> str:
    """One or more <math> elements, to be set side by side. Raises `TooLongToShow`."""
    try:
        return _write(root).markup
    except RecursionError:
        raise TooLongToShow from None


def _set(domain: Domain) -> str:
    match domain:
        case Interval(lower, upper, lower_closed, upper_closed, integer):
            if lower.data is NEG_INF and upper is inf:
                return _leaf("mi", "ℤ" if integer else "ℝ")
            ends = [_write(lower).row, _write(upper).row]
            interval = _listed(ends, fences="(["[lower_closed] + ")]"[upper_closed])
            return _fenced(interval + _leaf("mo", "∩") + _leaf("mi", "ℤ")) if integer else interval
        case Vectors(entry, size):
            return _tag("msup", _set(entry), _leaf("mn", size))
        case Simplex(size, interior):
            return _leaf("mtext", f"the {'open ' * interior}simplex of {size} entries")
    return _argument(domain)


def membership(name: str, domain: Domain) -> str:
    """The MathML of name ∈ domain."""
    return _whole(_name(name) + _leaf("mo", "∈") + _set(domain)).markup
