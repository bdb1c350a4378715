"""Random points that meet some facts. The signs of terms there tell which steps are worth a try."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.kernel.graph import Expr, free_variables, walk
from verify.prove.checker.goals import ZERO, gap_of
from verify.prove.searches.calculus.polynomials import Factored, Linear, Ring

Array: TypeAlias = NDArray[np.float64]
_POINTS, _ROUNDING = 200, 2.0**-50
_FUNCTIONS: dict[str, Callable[..., Array]] = {
    **{op: getattr(np, op) for op in ("exp", "log", "sqrt", "sin", "cos", "sinh", "cosh", "tanh", "abs")},
    **{"atan": np.arctan, "min": np.minimum, "max": np.maximum, "**": np.power, "neg": np.negative},
    **{"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide},
    **{"<": np.less, "<=": np.less_equal, "if": np.where},
}


def is_readable(term: Expr) -> bool:
    """Whether the search knows each of its operations."""
    return all(n.op in _FUNCTIONS or n.op in ("variable", "pi") or n.number is not None for n in walk(term))


class _Values(NamedTuple):
    """At each point, with an estimate of the rounding error."""

    value: Array
    error: Array


class Bound(NamedTuple):
    """A fact 0 < gap or 0 <= gap that is linear in a variable."""

    fact: Expr
    gap: Expr
    linear: Linear


@cache
def _draws(index: int) -> tuple[Array, Array, Array]:
    """Shares of an interval that favour its ends, distances of many sizes, and signs."""
    random = np.random.default_rng(index)
    share = np.where(random.random(_POINTS) < 0.6, random.random(_POINTS), random.beta(0.4, 0.4, _POINTS))
    distance = np.exp(np.clip(random.normal(0, 1.8, _POINTS), -6, 5))
    return np.clip(share, 1e-6, 1 - 1e-6), distance, random.choice([-1.0, 1.0], _POINTS)


class Region:
    """The set where `facts` hold. A fact that has been put in order says 0 < p, 0 <= p or 0 != p."""

    def __init__(self, facts: tuple[Expr, ...], ring: Ring) -> None:
        self.facts, self.ring = facts, ring
        self.orders = [f for f in facts if f.op in ("<", "<=") and f.args[0] is ZERO and self._is_plain(f)]
        self._values: dict[Expr, _Values] = {}
        self._signs: dict[Expr, frozenset[int]] = {}
        self._bounds: dict[Expr, list[Bound]] = {}
        self._drawn: set[Expr] = set()
        self._inside = np.ones(_POINTS, dtype=bool)
        with np.errstate(all="ignore"):
            for variable in free_variables(*facts):
                self._draw(variable)
            for fact in facts:
                if fact.op in ("<", "<="):
                    value, error = self._at(gap_of(fact))
                    self._inside &= value >= -error if fact.op == "<=" else value > 0
        self.is_empty = not self._inside.any()

    def _is_plain(self, fact: Expr) -> bool:
        return self.ring(fact.args[1]).below.is_one()

    def bounds(self, atom: Expr) -> list[Bound]:
        """The facts that are linear in `atom`."""
        if atom not in self._bounds:
            found = ((fact, self.ring.linear(fact.args[1], atom)) for fact in self.orders)
            self._bounds[atom] = [Bound(fact, fact.args[1], linear) for fact, linear in found if linear]
        return self._bounds[atom]

    def _draw(self, variable: Expr) -> None:
        """Between the bounds that the earlier variables give it."""
        self.ring.budget.spend(80)
        low, high = np.full(_POINTS, -np.inf), np.full(_POINTS, np.inf)
        for bound in self.bounds(variable):
            if self._drawn.issuperset(free_variables(*bound.linear)):
                slope, rest = (self._at(part).value for part in bound.linear)
                low = np.where(slope > 0, np.fmax(low, -rest / slope), low)
                high = np.where(slope < 0, np.fmin(high, -rest / slope), high)
        share, distance, sign = _draws(len(self._drawn))
        value = np.where(np.isfinite(high), high - distance, sign * distance)
        value = np.where(np.isfinite(low), low + distance, value)
        value = np.where(np.isfinite(high - low), low + share * (high - low), value)
        self._values[variable] = _Values(value, np.zeros(_POINTS))
        self._drawn.add(variable)

    def _at(self, term: Expr) -> _Values:
        for node in walk(term, stop=self._values.__contains__):
            if node.op == "variable" and node not in self._values:
                self._draw(node)
            elif node not in self._values:
                self._values[node] = self._computed(node)
        return self._values[term]

    def _computed(self, node: Expr) -> _Values:
        self.ring.budget.spend(14)
        if not node.args:
            number = np.pi if node.number is None else float(node.number)
            return _Values(np.full(_POINTS, number), np.full(_POINTS, _ROUNDING * abs(number)))
        function, parts = _FUNCTIONS[node.op], [self._values[argument] for argument in node.args]
        value = np.asarray(function(*(part.value for part in parts)), dtype=float)
        (a, da), (b, db) = parts[0], parts[-1]
        if node.op in ("+", "-", "neg", "min", "max"):
            error = da + db
        elif node.op == "*":
            error = (abs(a) + da) * db + abs(b) * da
        elif node.op == "/":
            error = (da + abs(value) * db) / np.maximum(abs(b) - db, 0)
        elif node.op == "**":
            error = abs((abs(a) + da) ** b - abs(value))
        elif len(parts) == 1:
            error = abs(function(a + da) - value)
        else:
            error = parts[1].error + db
        # What underflows is not 0.
        return _Values(value, error + _ROUNDING * abs(value) + 1e-300)

    def _signs_at(self, term: Expr) -> Array:
        """At each point. It is 0 where rounding hides the sign, and NaN where there is no value."""
        self.ring.budget.spend(25)
        with np.errstate(all="ignore"):
            value, error = (part[self._inside] for part in self._at(term))
            return np.where(np.isfinite(value + error), np.sign(value) * (abs(value) > 16 * error), np.nan)

    def signs(self, term: Expr) -> frozenset[int]:
        """Those of −1 and 1 that it was seen to have."""
        if term not in self._signs:
            seen = self._signs_at(term)
            self._signs[term] = frozenset(sign for sign in (-1, 1) if (seen == sign).any())
        return self._signs[term]

    def may_hold(self, term: Expr) -> bool:
        """Whether `term` seems to have a value, and never a negative one."""
        return -1 not in self.signs(term) and np.isfinite(self._signs_at(term)).mean() > 0.5

    def sign_changes(self, term: Expr, variable: Expr) -> list[tuple[float, float]]:
        """The neighbouring values of `variable` between which the sign of `term` changes."""
        seen = self._signs_at(term)
        points = sorted(zip(self.values(variable)[abs(seen) == 1], seen[abs(seen) == 1], strict=True))
        return [(a, b) for (a, s), (b, t) in zip(points, points[1:], strict=False) if s != t]  # noqa: RUF007

    def values(self, term: Expr) -> Array:
        """At the points."""
        with np.errstate(all="ignore"):
            return self._at(term).value[self._inside]

    def oriented(self, term: Expr) -> Factored:
        """Its factors, none of which is negative throughout."""
        content, powers = self.ring.factored(term)
        turned = []
        for factor, power in powers:
            if self.signs(factor) == {-1}:
                factor, content = self.ring.opposite(factor), content * (-1) ** abs(power)
            turned.append((factor, power))
        return Factored(content, turned)
