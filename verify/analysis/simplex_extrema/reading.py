"""Reads an objective, at given parameters, as a form on the inside of a simplex."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import combinations
from typing import Any

from flint import fmpq

from verify.analysis.simplex_extrema.atoms import (
    Exp,
    Larger,
    Log,
    Power,
    Product,
    RelativeEntropy,
    Smooth,
    monomial,
)
from verify.analysis.simplex_extrema.forms import Atom, Form, Probe, centre
from verify.analysis.varying import is_natural
from verify.kernel.binders import Binder, Lambda, bind
from verify.kernel.evaluate import COMPARISONS, real_arithmetic
from verify.kernel.graph import RELATIONS, Expr
from verify.kernel.numbers import elementary, meter, reals
from verify.kernel.numbers.reals import HALF, ONE, ZERO, Finite, Infinity, Real, finite
from verify.kernel.numbers.truth import TooLong, Undecided, Undefined
from verify.kernel.operators.record import operator_of

_MOST_TERMS = 256


class PartlyUndefined(Undefined):
    """The objective has no value on an open part of the simplex, and may have one on the rest."""


@dataclass(frozen=True)
class Wall:
    """An infinity that holds wherever one of `corners` has weight, as that of r·log(r/0) does."""

    value: Infinity
    corners: frozenset[int]


def _sign(x: Any) -> int:
    """The sign that holds on the whole open simplex."""
    if not isinstance(x, Form):
        return reals.sign(x)
    if x.is_positive or (-x).is_positive:
        return 1 if x.is_positive else -1
    raise Undecided("a part of the objective may change its sign")


def _require_nonnegative(x: Form, what: str) -> None:
    if not x.is_nonnegative:
        if not x.terms and any(corner < 0 for corner in x.corners):
            raise PartlyUndefined(f"{what} of a negative number")
        raise Undecided(f"{what} of a part of the objective that may be negative")


def _add(a: Any, b: Any) -> Any:
    if not isinstance(a, Form):
        a, b = b, a
    return b if type(b) is Infinity else a + b


def _multiply(a: Any, b: Any) -> Any:
    if not isinstance(a, Form):
        a, b = b, a
    if not isinstance(a, Form) or type(b) is Infinity:
        return b * (_sign(a) if isinstance(a, Form) else a)
    if not isinstance(b, Form):
        return a * finite(b)
    if a.corners == b.corners and a.terms == b.terms:
        return _power(a, 2 * ONE)
    for u, v in (a, b), (b, a):
        match v.lone_term:
            case Power() as atom, weight if atom.base.is_positive and (k := _ratio(u, atom.base)):
                return _multiply(_power(atom.base, atom.exponent + 1), k * weight)
    return Form.of(Product(a, b))


def _ratio(a: Any, b: Any) -> fmpq | None:
    """a/b, if that is known to be a positive rational. Each is a number or an affine form, and b > 0."""
    if any(isinstance(x, Form) and x.terms for x in (a, b)) or isinstance(a, Form) != isinstance(b, Form):
        return None
    if a is b:
        return ONE
    above, below = (x.corners if isinstance(x, Form) else [x] for x in (a, b))
    if set(map(type, [*above, *below])) != {fmpq}:
        return None
    ratio = sum(above, ZERO) / sum(below, ZERO)
    return (
        ratio if type(ratio) is fmpq and ratio > 0 and above == [ratio * corner for corner in below] else None
    )


def _exp(x: Any) -> Any:
    if not isinstance(x, Form):
        return elementary.exp(x)
    if x.offset is None or any(type(atom) is not Log for atom in x.terms):
        return Form.of(Exp(x))
    powers = (_power(atom.arguments[0], weight) for atom, weight in x.terms.items())
    return reduce(_multiply, powers, elementary.exp(x.offset))


def _divide(a: Any, b: Any) -> Any:
    return _multiply(a, _power(b, -ONE) if isinstance(b, Form) else reals.divide(ONE, b))


def _log(x: Any) -> Any:
    if not isinstance(x, Form):
        return elementary.log(x)
    _require_nonnegative(x, "log")
    _sign(x)
    if x.terms and (powers := monomial(x)) and all(u.is_positive for u, _ in powers):
        middle = Probe(centre(len(x.corners)))
        rest = finite(middle.value(x))
        for u, a in powers:
            rest /= elementary.power(finite(middle.value(u)), a)
        return reduce(_add, (Form.of(Log(u), a) for u, a in powers), elementary.log(rest))
    return Form.of(Log(x))


def _power(base: Form, exponent: Finite) -> Any:
    if exponent == 0 or exponent == 1:
        return ONE if exponent == 0 else base
    roots = [atom for atom in base.terms if type(atom) is Power and atom.exponent == HALF]
    if exponent == 2 and base.offset is not None and roots and len(roots) == len(base.terms) <= 2:
        # Multiplied out, the terms of the Hellinger distance show their curvature.
        parts = [base.offset, *(Form.of(atom, weight) for atom, weight in base.terms.items())]
        square = sum((a.base * (base.terms[a] * base.terms[a]) for a in roots), base.constant(ZERO))
        return sum(
            (_multiply(a, b) * 2 for a, b in combinations(parts, 2)), square + base.offset * base.offset
        )
    if type(exponent) is fmpq and exponent.q == 1:
        if (-base).is_nonnegative and not base.is_nonnegative:
            return _power(-base, exponent) * elementary.power(-ONE, exponent)
    elif isinstance(exponent, fmpq) or not exponent.contains_integer():
        _require_nonnegative(base, "a fractional power")
    if not (is_natural(exponent) or base.is_positive or (base.is_nonnegative and exponent > 0)):
        raise Undecided("a divisor in the objective may be 0")
    return Form.of(Power(base, exponent))


def _larger(a: Any, b: Any) -> Any:
    if not isinstance(a, Form):
        a, b = b, a
    if type(b) is Infinity:
        return b if b.direction > 0 else a
    gap = a + -b
    if gap.is_nonnegative or (-gap).is_nonnegative:
        return a if gap.is_nonnegative else b
    return Form.of(Larger(a, b if isinstance(b, Form) else a.constant(b)))


def _absolute(x: Form) -> Form:
    return x if x.is_nonnegative else -x if (-x).is_nonnegative else Form.of(Larger(x, -x, ZERO))


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": _add,
    "-": lambda a, b: _add(a, -b),
    "neg": lambda x: -x,
    "*": _multiply,
    "/": _divide,
    "log": _log,
    "exp": _exp,
    "abs": _absolute,
    "max": _larger,
    "min": lambda a, b: -_larger(-a, -b),
}


class Reader:
    """Reads one objective. `jumps` tells if the last reading may differ from its limit on the boundary."""

    def __init__(self, function: Lambda) -> None:
        self.jumps = False
        self._evaluate = function.compiled(self._arithmetic)

    def __call__(self, corners: Sequence[Sequence[fmpq]], parameters: Sequence[Real]) -> Form | Wall | Real:
        """The objective inside the simplex of these probability vectors. `Undefined` if it has no value."""
        self.jumps = False
        coordinates = (_simplest(Form(column)) for column in zip(*corners, strict=True))
        result: Form | Wall | Real = self._evaluate(*coordinates, *parameters)
        return result

    def _arithmetic(self, node: Expr) -> Callable[..., Any]:
        constant, varying = real_arithmetic(node), self._rule(node)

        def operation(*arguments: Any) -> Any:
            kinds = set(map(type, arguments))
            if Wall in kinds:
                if wall := _wall(node.op, arguments):
                    return wall
                self.jumps = True
                return operation(*(x.value if type(x) is Wall else x for x in arguments))
            meter.work += 8
            return _simplest(varying(*arguments)) if Form in kinds else constant(*arguments)

        return operation

    def _rule(self, node: Expr) -> Callable[..., Any]:
        op, operator = node.op, operator_of(node)
        if op in _OPERATIONS:
            return _OPERATIONS[op]
        if op in RELATIONS:
            return partial(self._relation, op)
        if op in ("**", "xlog_ratio"):
            return self._raised if op == "**" else self._xlog_ratio
        if isinstance(node.data, Binder) and node.data.is_sum:
            return partial(self._sum, node.data.function)
        if len(node.args) != 1 or not operator.slopes or operator.jumps(*node.args):
            return partial(_refuse, node.name)
        if operator.definition and not operator.method:
            definition, constants = bind(operator.definition)
            closed = Lambda(definition(definition.inputs[0], *constants), 1, 0)
            return closed.compiled(self._arithmetic)
        return lambda x: Form.of(Smooth(op, x))

    def _sum(self, term: Lambda, start: Any, stop: Any, *parameters: Any) -> Any:
        if not (type(start) is fmpq and type(stop) is fmpq and start.q == stop.q == 1):
            raise Undecided("a sum with varying terms needs fixed, finite ends")
        if stop - start > _MOST_TERMS:
            raise TooLong(f"a sum with varying terms has more than {_MOST_TERMS} of them")
        evaluate, add = term.compiled(self._arithmetic), self._arithmetic(Expr("+"))
        return reduce(add, (evaluate(fmpq(k), *parameters) for k in range(int(start), int(stop))), ZERO)

    def _relation(self, op: str, a: Any, b: Any) -> Any:
        self.jumps = True
        return COMPARISONS[op](fmpq(_sign(_simplest(_add(a, -b)))), ZERO)

    def _raised(self, base: Any, exponent: Any) -> Any:
        if not isinstance(exponent, Form):
            return _power(base, finite(exponent))
        if _sign(base) <= 0:
            raise Undecided("a power in the objective has a base that is not positive")
        self.jumps |= isinstance(base, Form)
        return _exp(_simplest(_multiply(exponent, _log(base))))

    def _xlog_ratio(self, x: Any, above: Any, below: Any) -> Any:
        if Infinity in map(type, (x, above, below)):
            raise Undecided("a logarithm in the objective has an infinite argument")
        signs = _sign(above), _sign(below)
        is_affine = isinstance(x, Form) and not x.terms
        if signs[0] * signs[1] <= 0:
            value = elementary.xlog_ratio(fmpq(_sign(x)), *map(fmpq, signs))
            if is_affine and type(value) is Infinity:
                return Wall(value, frozenset(i for i, corner in x.support if corner > 0 or corner < 0))
            self.jumps |= isinstance(x, Form)
            return value
        if signs[0] < 0:
            above, below = -above, -below
        elif not (isinstance(below, Form) and below.terms) and (ratio := _ratio(x, above)):
            some = above if isinstance(above, Form) else below
            pair = (u if isinstance(u, Form) else some.constant(u) for u in (above, below))
            return Form.of(RelativeEntropy(*pair), ratio)
        logarithm = _simplest(_add(_log(above), -_log(below)))
        if isinstance(x, Form) and isinstance(logarithm, Form):
            # 0·log 0 = 0 is the limit if x falls like the distance, and the logarithm grows like its log.
            self.jumps |= not is_affine or any(atom.arguments[0].terms for atom in logarithm.terms)
        return _multiply(x, logarithm)


def _refuse(name: str, *arguments: Any) -> Any:
    raise Undecided(f"{name} of a varying argument cannot be analysed")


def _simplest(x: Any) -> Any:
    return x.offset if type(x) is Form and not x.terms and x.offset is not None else x


def _wall(op: str, arguments: Sequence[Any]) -> Wall | None:
    """A sum with a wall, or a multiple of one, is infinite wherever the wall is, if it has a value."""
    match op, arguments:
        case "neg", [a]:
            return Wall(-a.value, a.corners)
        case "-", [a, b]:
            return _wall("+", [a, _wall("neg", [b]) if type(b) is Wall else -b])
        case "+", [Wall() as a, Wall() as b]:
            return Wall(a.value + b.value, a.corners | b.corners)
        case "+", [Wall() as a, b] | [b, Wall() as a] if type(b) is not Infinity:
            return a
        case ("*" | "/", [Wall() as a, b]) | ("*", [b, Wall() as a]) if type(b) not in (Form, Wall, Infinity):
            return Wall(a.value * b, a.corners) if reals.sign(b) else None
    return None


def with_logarithms_collected(form: Form) -> Form | None:
    """`form` with all multiples of each log(u) added up, if each sum is c·u·log(u) + d·log(u).

    That turns Σ r·kl(W, r@W) and the other spellings of mutual information into an entropy and a linear part.
    """
    rest, weights = Form(form.corners), dict[tuple[fmpq, ...], Form]()
    logarithms: list[tuple[Form, Form]] = []
    for atom, weight in form.terms.items():
        if found := _logarithms(atom):
            logarithms += [(factor * weight, u) for factor, u in found]
        elif type(atom) is Product and (parts := _affine_times_logarithms(*atom.arguments)):
            factor, inner = parts
            rest += factor * (weight * inner.corners[0])
            for part, w in inner.terms.items():
                logarithms += [(factor * (weight * w * c.corners[0]), v) for c, v in _logarithms(part)]
        else:
            rest += Form.of(atom, weight)
    for factor, u in logarithms:
        exact = [corner for corner in u.corners if type(corner) is fmpq]
        if u.terms or len(exact) < len(u.corners):
            return None
        key = tuple(corner / max(exact) for corner in exact)
        rest += factor * elementary.log(max(exact))
        if min(key) < 1:
            weights[key] = weights[key] + factor if key in weights else factor
    for key, factor in weights.items():
        u, at = Form(key), dict(zip(key, factor.corners, strict=True))
        c = (at[ONE] - at[min(key)]) / (1 - min(key))
        if (u * c + (d := at[ONE] - c)).corners != factor.corners:
            return None
        rest += Form.of(RelativeEntropy(u, u.constant(ONE))) * c + Form.of(Log(u)) * d
    return rest


def _affine_times_logarithms(*pair: Form) -> tuple[Form, Form] | None:
    u, v = sorted(pair, key=lambda form: len(form.terms))
    is_plain = all((found := _logarithms(atom)) and found[0][0].offset is not None for atom in v.terms)
    return (u, v) if not u.terms and v.offset is not None and is_plain else None


def _logarithms(atom: Atom) -> list[tuple[Form, Form]]:
    """The atom as a sum of factor·log(u), if it is one."""
    u, v = atom.arguments[0], atom.arguments[-1]
    if type(atom) is RelativeEntropy:
        return [(u, u), (-u, v)]
    return [(u.constant(ONE), u)] if type(atom) is Log else []
