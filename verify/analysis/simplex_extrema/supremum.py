"""The binder, which goes through the faces that matter and picks a method for each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from itertools import combinations

from flint import fmpq

from verify.analysis.derivatives import slope
from verify.analysis.extrema import Supremum
from verify.analysis.memory import remembered
from verify.analysis.simplex_extrema.atoms import Exp, Larger, Log, Power, monomial
from verify.analysis.simplex_extrema.cells import MOST_CORNERS, Cell, subdivided_supremum
from verify.analysis.simplex_extrema.concave import concave_supremum
from verify.analysis.simplex_extrema.forms import CONCAVE, CONVEX, Form, corner_values
from verify.analysis.simplex_extrema.reading import PartlyUndefined, Reader, Wall, with_logarithms_collected
from verify.kernel.binders import Binder, Lambda, bind
from verify.kernel.graph import Cost, Expr, Scalar, as_expr, walk
from verify.kernel.numbers import elementary
from verify.kernel.numbers.reals import INF, NEG_INF, ONE, ZERO, Infinity, Real, exact_if_possible, maximum
from verify.kernel.numbers.truth import TooLong, Undecided, Undefined
from verify.kernel.vectors import Vector

MAX_SIZE = 64
_MOST_FACES = 255
_Face = tuple[int, ...]
_reader = lru_cache(maxsize=64)(Reader)


def _by_curvature(form: Form) -> Real | None:
    """The supremum of a form that is convex or concave, or a monotone function of such a one."""
    if form.has_curvature(CONVEX):
        with suppress(Undefined):
            return reduce(maximum, corner_values(form))
    elif form.has_curvature(CONCAVE):
        return concave_supremum(form)
    if len(form.terms) != 1 or form.offset is None:
        return None
    [(atom, weight)], inner = form.terms.items(), None
    if not (weight > 0 or weight < 0):
        return None
    direction = ONE if weight > 0 else -ONE
    if type(atom) in (Exp, Log) or (type(atom) is Power and atom.base.is_nonnegative):
        if type(atom) is Power and not atom.exponent > 0:
            direction = -direction if atom.exponent < 0 else ZERO
        inner = _by_curvature(atom.arguments[0] * direction) if direction else None
        if inner is not None:
            return atom.value(inner * direction) * weight + form.offset
    if weight > 0 and type(atom) is Larger:
        a, b = map(_by_curvature, atom.arguments)
        return None if a is None or b is None else maximum(a, b) * weight + form.offset
    if weight > 0 and (powers := monomial(Form.of(atom))) and all(a > 0 and u.is_positive for u, a in powers):
        degree = sum((a for _, a in powers), ZERO)
        root = Form.of(Power(Form.of(atom), 1 / degree))
        if root.has_curvature(CONCAVE):
            return elementary.power(concave_supremum(root), degree) * weight + form.offset
    return None


@lru_cache(maxsize=256)
def _on_edge(function: Lambda, face: _Face) -> Lambda:
    x, *parameters = Lambda(function.body, 1, function.parameter_count).inputs
    weights = dict(zip(face, (x, 1 - x), strict=True))
    point = (weights.get(index, as_expr(0)) for index in range(function.arity))
    return Lambda(function(*point, *parameters), 1, len(parameters))


class _Faces:
    """The objective at given parameters, on one face after another."""

    def __init__(self, function: Lambda, parameters: Sequence[Real]) -> None:
        self.function, self.parameters, self.reader = function, parameters, _reader(function)

    def supremum(self) -> Real:
        whole = tuple(range(self.function.arity))
        best, pending = self._on(whole)
        seen = set(pending)
        while pending and best is not INF:
            if len(seen) > _MOST_FACES:
                raise TooLong(f"an extremum over the simplex needs more than {_MOST_FACES} of its faces")
            try:
                value, lower = self._on(pending.pop())
            except PartlyUndefined as error:
                raise Undecided(f"an extremum over the simplex meets {error} on a face") from None
            best = maximum(best, value)
            pending += [face for face in lower if face not in seen]
            seen.update(lower)
        return best

    def _on(self, face: _Face) -> tuple[Real, list[_Face]]:
        """The supremum inside a face, and those of its own faces on which the objective may be higher."""
        size = self.function.arity
        corners = [[ONE if i == k else ZERO for i in range(size)] for k in face]
        facets = list(combinations(face, len(face) - 1)) if len(face) > 1 else []
        try:
            found = self.reader(corners, self.parameters)
        except Undefined as error:
            if len(face) == size or isinstance(error, PartlyUndefined):
                raise
            return NEG_INF, facets
        except Undecided:
            if not 1 < len(face) <= MOST_CORNERS:
                raise
            return self._without_rules(face, corners, is_steady=False), []
        lower = facets if self.reader.jumps else []
        if isinstance(found, Wall):
            rest = tuple(index for position, index in enumerate(face) if position not in found.corners)
            return found.value, lower or [rest] * bool(rest)
        if not isinstance(found, Form):
            return found, lower
        value = _by_curvature(found)
        if value is None and (collected := with_logarithms_collected(found)):
            value = _by_curvature(collected)
        return self._without_rules(face, corners, is_steady=True) if value is None else value, lower

    def _without_rules(self, face: _Face, corners: Cell, *, is_steady: bool) -> Real:
        """If `is_steady`, the objective is known to be continuous inside the face."""
        if len(face) == 2:
            try:
                return Supremum(_on_edge(self.function, face)).enclose(ZERO, ONE, *self.parameters)
            except Undefined as error:
                if self.function.arity == 2:
                    raise
                raise PartlyUndefined(str(error)) from None
        if len(face) > MOST_CORNERS:
            raise Undecided(
                "the objective was not shown to be concave or convex, "
                f"which a simplex of size above {MOST_CORNERS} needs"
            )

        def read(cell: Sequence[Sequence[fmpq]]) -> Form:
            try:
                found = self.reader(cell, self.parameters)
            except Undefined as error:
                raise PartlyUndefined(str(error)) from None
            if isinstance(found, Wall | Infinity) or (self.reader.jumps and not is_steady):
                raise Undecided("the objective may jump")
            return found if isinstance(found, Form) else Form([found] * len(cell))

        return subdivided_supremum(read, corners)


@dataclass(frozen=True)
class SimplexSupremum(Binder):
    """Its function takes the entries of the vector, and its arguments are the parameters alone."""

    name, letters = "simplex_supremum", "rsuw"

    @cached_property
    def temperature(self) -> Lambda | None:
        """c, if the objective is written as r@h − c·kl(r, p), as in a PAC-Bayes bound, with its inputs."""
        body, entries = self.function.body, self.function.inputs[: self.function.arity]
        varying, weights = set(entries), dict.fromkeys(entries, as_expr(0))
        for node in walk(body):
            if places := [index for index, argument in enumerate(node.args) if argument in varying]:
                varying.add(node)
                match node.op, places:
                    case ("+" | "-" | "neg" | "call", _) | ("*", [_]) | ("/", [0]):
                        pass
                    case "xlog_ratio", [0, 1] if node.args[0] is node.args[1] and node.args[0] in weights:
                        weights[node.args[0]] -= slope(body, node)
                    case _:
                        return None
        c, *others = set(weights.values())
        return None if others else replace(self.function, body=c)

    def cost(self, node: Expr) -> Cost:
        return super().cost(node) if self.temperature else Cost.INTEGRATED

    @remembered
    def enclose(self, *parameters: Real) -> Real:
        return _Faces(self.function, list(map(exact_if_possible, parameters))).supremum()


def simplex_supremum(function: Callable[[Vector], Scalar], size: int) -> Expr:
    """The least upper bound over all probability vectors of `size` entries.

    Points of the boundary without a value, as for log(r[0]), are left out.

    >>> from verify import enclose, entropy
    >>> enclose(simplex_supremum(lambda r: r @ [1, 5, 2], 3)), enclose(simplex_supremum(lambda r: -r @ r, 3))
    (5, -1/3)
    >>> enclose(simplex_supremum(entropy, 2)).str(10, radius=False)
    '0.6931471806'
    """
    if type(size) is not int or not 1 <= size <= MAX_SIZE:
        raise ValueError(f"size must be an integer from 1 to {MAX_SIZE}, got {size!r}")
    bound, parameters = bind(lambda *entries: function(Vector(entries)), size)
    return Expr("routine", parameters, SimplexSupremum(bound))


def simplex_infimum(function: Callable[[Vector], Scalar], size: int) -> Expr:
    """The greatest lower bound, as for `simplex_supremum`."""
    return -simplex_supremum(lambda r: -as_expr(function(r)), size)
