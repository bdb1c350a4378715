"""One integral as it is typed, and the answer in words and digits."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

from flint import arb, fmpq

from verify.analysis.integrals import Finding, examine
from verify.errors import InputError
from verify.kernel.evaluate import decide, enclose
from verify.kernel.graph import Expr, as_expr
from verify.kernel.numbers.reals import INF, NEG_INF, precision
from verify.kernel.numbers.truth import FALSE, Undecided, Undefined
from verify.run.guard.process import Stopped, direct_start
from verify.run.guard.worker import guarded
from verify.search.settings import OPTIONS, Settings
from verify.syntax.typed.binders import mentions
from verify.syntax.typed.interpreter import CONSTANTS, Interpreter
from verify.syntax.typed.parser import Parser, conjuncts, refusal
from verify.syntax.typed.tokens import Source

TextOrFunction: TypeAlias = str | Callable[[Expr], Any]

_DIGITS = 25
_WANTED_BITS = 84
_PRECISIONS = (128, 256, 512)
_RANGE = 'write a range as "0 < x < 1", "x > 0" or "-inf < x < inf"'


@dataclass(frozen=True, repr=False)
class IntegralAnswer:
    """The integral lies within `radius` of `value`; both are decimal text."""

    integrand: str
    over: str
    verdict: Literal["finite", "infinite", "undecided"]
    reason: str
    value: str | None = None
    radius: str | None = None
    grade: Literal["closed-form", "enclosed"] | None = None

    def __bool__(self) -> bool:
        raise TypeError(f"an answer is not true or false: use .verdict, which is {self.verdict}")

    def __repr__(self) -> str:
        names = ("integrand", "over", "verdict", "value", "radius", "grade", "reason")
        return "\n".join(f"{name + ':':<10} {words}" for name in names if (words := getattr(self, name)))


def _variables(tree: ast.expr) -> dict[str, ast.Name]:
    return {name.id: name for name, called in mentions(tree) if not called and name.id not in CONSTANTS}


def _scalar(node: ast.expr, scope: dict[str, Expr]) -> Expr:
    # An integrand is evaluated in balls, so the length of exact values is no concern.
    value = Interpreter(scope, {}, most_degree=math.inf).number(node)
    if not isinstance(value, Expr):
        raise refusal(node, "a number is needed here, not a vector")
    return value


def _range(tree: ast.expr) -> tuple[str, Expr, Expr]:
    """The variable and its ends."""
    names = list(_variables(tree).values())
    if len(names) != 1:
        raise refusal(names[1] if names else tree, f"a range has one variable, and numbers as ends: {_RANGE}")
    name = names[0].id
    ends: dict[bool, Expr] = {}
    for link in conjuncts(tree):
        if not (isinstance(link, ast.Compare) and type(link.ops[0]) in (ast.Lt, ast.LtE, ast.Gt, ast.GtE)):
            raise refusal(tree, _RANGE)
        sides = link.left, link.comparators[0]
        below, above = sides if type(link.ops[0]) in (ast.Lt, ast.LtE) else sides[::-1]
        is_upper = isinstance(below, ast.Name) and below.id == name
        inner, end = (below, above) if is_upper else (above, below)
        if not isinstance(inner, ast.Name) or inner.id != name or _variables(end) or is_upper in ends:
            raise refusal(end, f"{name} stands alone, with at most one end on each side: {_RANGE}")
        ends[is_upper] = _scalar(end, {})
        try:
            enclose(ends[is_upper])
        except Undefined as error:
            raise refusal(end, f"this end has no value: {error}") from None
        except Undecided:
            continue
    lower, upper = ends.get(False, as_expr(NEG_INF)), ends.get(True, as_expr(INF))
    if decide(lower <= upper) is FALSE or lower.data is INF or upper.data is NEG_INF:
        raise refusal(tree, "the range is empty: its lower end is not below its upper end")
    return name, lower, upper


def _digits(value: Any) -> tuple[str, str]:
    """The value, and a radius that covers its rounding too."""
    with precision(2 * _PRECISIONS[-1]):
        ball = arb(value)
        digits = min(_DIGITS, max(3, int(min(ball.rel_accuracy_bits(), 1000) * 0.301)))
        middle = "0" if ball.contains(0) else ball.mid().str(digits, radius=False)
        radius = (ball - arb(middle)).abs_upper() * fmpq(11, 10)
        return middle, radius.mid().str(2, radius=False)


class _Problem:
    def __init__(self, integrand: TextOrFunction, over: str) -> None:
        if not (isinstance(over, str) and (isinstance(integrand, str) or callable(integrand))):
            raise InputError('an integral needs a text or a function, and a range such as over="0 < x < 1"')
        parser = Parser()
        self._name, self._lower, self._upper = _range(parser.expression(Source(over, "--over")))
        self._function: Callable[[Expr], Any]
        if isinstance(integrand, str):
            tree = parser.expression(Source(integrand, "the integrand"))
            for stray in (node for name, node in _variables(tree).items() if name != self._name):
                advice = (
                    f"the only variable is {self._name}; write a number, * for a product or ( ) for a call"
                )
                raise refusal(stray, f"{stray.id} has no value: {advice}")
            self._function = lambda x: _scalar(tree, {self._name: x})
        else:
            self._function = integrand
        body = as_expr(self._function(Expr("variable", data=self._name)))
        written = ast.unparse(tree) if isinstance(integrand, str) else repr(body)
        self.answer = partial(IntegralAnswer, written, f"{self._lower} < {self._name} < {self._upper}")

    def _finding_at(self, bits: int) -> Finding:
        with precision(bits):
            return examine(self._function, self._lower, self._upper, name=self._name)

    def _finding(self) -> Finding:
        """More precision helps where terms cancel, but not where the work ran out."""
        best = self._finding_at(_PRECISIONS[0])
        for bits in _PRECISIONS[1:]:
            is_rough = type(best.value) is arb and best.value.rel_accuracy_bits() < _WANTED_BITS
            is_missing = best.value is None and best.verdict != "infinite"
            if best.is_out_of_work or not (is_rough or is_missing):
                break
            found = self._finding_at(bits)
            if type(best.value) is arb and (
                found.value is None or (type(found.value) is arb and found.value.rad() > best.value.rad())
            ):
                break
            best = found
        return best

    def solve(self) -> IntegralAnswer:
        try:
            found = self._finding()
        except Undefined as error:
            raise InputError(f"the integrand is undefined on a part of the range: {error}") from None
        if found.value is None:
            return self.answer(found.verdict, found.reason)
        if found.verdict == "infinite":
            return self.answer(found.verdict, found.reason, repr(found.value), None, "enclosed")
        grade: Any = "closed-form" if type(found.value) is fmpq else "enclosed"
        return self.answer(found.verdict, found.reason, *_digits(found.value), grade)

    def stopped(self, why: Stopped, _so_far: object) -> IntegralAnswer:
        late = f"it took over {why.timeout:g} s, and was stopped" if why.timeout else "it was interrupted"
        return self.answer("undecided", why.death or late)


def _solved(integrand: str, over: str) -> Generator[IntegralAnswer | InputError, None, None]:
    try:
        yield _Problem(integrand, over).solve()
    except InputError as error:
        yield error


def answer_integral(integrand: TextOrFunction, over: str, timeout: float, *, fork: bool) -> IntegralAnswer:
    OPTIONS["timeout"].require_valid(timeout)
    problem = _Problem(integrand, over)
    if not isinstance(integrand, str):
        return problem.solve()
    task = partial(_solved, integrand, over)
    answer = guarded(task, timeout, direct_start(fork=fork), otherwise=problem.stopped)
    if isinstance(answer, InputError):
        raise answer
    return answer


def check_integral(
    integrand: TextOrFunction, over: str, *, timeout: float = Settings.timeout
) -> IntegralAnswer:
    """What `verify integral` does. Bad text, or an integrand that is undefined, raises `InputError`.

    A function is traced, as in a claim. It is examined in this process, so `timeout` applies to text only.

    >>> check_integral(lambda x: 1 / x**2, over="x >= 3").value
    '0.3333333333333333333333333'
    """
    return answer_integral(integrand, over, timeout, fork=False)
