"""Points in floating point that meet a goal's facts. They only steer the search."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from copy import copy
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from verify.analysis.algebra.ratios import Budget
from verify.kernel.graph import RELATIONS, Expr, walk
from verify.prove.checker.goals import Goal, gap_of
from verify.prove.checker.signs import is_atom

Floats: TypeAlias = NDArray[np.float64]
_COUNT, _NEWTON_STEPS, _ROUNDING = 384, 14, 1e-11
_OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "neg": operator.neg,
    "**": np.power,
    "sqrt": np.sqrt,
    "abs": np.abs,
    "min": np.minimum,
    "max": np.maximum,
}


def is_opaque(node: Expr) -> bool:
    """Whether it is an unknown, of which only the facts tell anything."""
    is_root = node.op == "**" and all(not is_atom(part) for part in walk(node.args[1]))
    return is_atom(node) and not is_root and (node.op == "**" or node.op not in _OPERATIONS)


@cache
def _draws(size: int) -> tuple[Floats, Floats]:
    """Logarithms at several scales, and signs. The first point is 0, and many are near the diagonal."""
    random = np.random.default_rng(0)
    spread = np.resize([0, 0.05, 0.3, 0.7, 1, 1.5, 2.5, 4], _COUNT)
    logarithms = random.normal(size=(size, _COUNT)) * spread + random.normal(size=_COUNT) * 0.7
    logarithms[:, 0] = 0
    # The extremes of symmetric functions tend to lie where two variables are equal.
    logarithms[1:2, ::3] = logarithms[:1, ::3]
    signs = random.choice([-1.0, 1.0], size=(size, _COUNT))
    signs[:, ::8] = 1
    return logarithms, signs


class Samples:
    """There may be none, if the facts are hard to meet."""

    def __init__(self, goal: Goal, budget: Budget) -> None:
        self._budget = budget
        self._facts = [fact for fact in goal.facts if fact.op in RELATIONS]
        nodes = walk(goal.gap, *(side for fact in self._facts for side in fact.args), stop=is_opaque)
        self.unknowns = [node for node in nodes if is_opaque(node)]
        self._ends = [self._range(unknown) for unknown in self.unknowns]
        budget.spend(100 + 5 * len(nodes))
        self._draw(*_draws(len(self.unknowns)))

    def _draw(self, logarithms: Floats, signs: Floats) -> None:
        self._signs = signs
        with np.errstate(all="ignore"):
            self._place(logarithms := self._on_equations(logarithms))
            kept = np.ones(_COUNT, dtype=bool)
            for fact in self._facts:
                slack = self.slack(fact)
                kept &= abs(slack) < _ROUNDING / 100 if fact.op == "==" else (slack > 0) | (fact.op == "!=")
        self.count = int(kept.sum())
        self._values: dict[Expr, Any] = {x: self._values[x][kept] for x in self.unknowns}
        self._logarithms, self._signs = logarithms[:, kept], signs[:, kept]

    def point(self, index: int) -> dict[Expr, float]:
        """The values of the unknowns."""
        return {x: float(self._values[x][index]) for x in self.unknowns}

    def tightest(self, relation: Expr) -> dict[Expr, float]:
        """Where its slack is locally least. Each round draws more closely around the best point so far."""
        near, noise = copy(self), np.random.default_rng(1).normal(size=(len(self.unknowns), _COUNT))
        noise[:, 0] = 0
        for reach in 0.4 ** np.arange(10):
            best = int(np.argmin(np.nan_to_num(near.slack(relation), nan=np.inf)))
            point = near.point(best)
            near._draw(near._logarithms[:, [best]] + reach * noise, near._signs[:, [best] * _COUNT])
            if not near.count:
                break
        return point

    def _range(self, unknown: Expr) -> tuple[float, float]:
        lower, upper = -np.inf, np.inf
        for fact in self._facts:
            if fact.op in ("<", "<="):
                first, second = fact.args
                if second is unknown and first.number is not None:
                    lower = max(lower, _float(first))
                if first is unknown and second.number is not None:
                    upper = min(upper, _float(second))
        return lower, upper

    def _place(self, logarithms: Floats) -> None:
        self._values = {}
        for x, (lower, upper), size, sign in zip(
            self.unknowns, self._ends, np.exp(logarithms), self._signs, strict=True
        ):
            if np.isinf(upper):
                self._values[x] = sign * size if np.isinf(lower) else lower + size
            else:
                self._values[x] = upper - size if np.isinf(lower) else (lower + upper * size) / (1 + size)

    def _on_equations(self, logarithms: Floats) -> Floats:
        """Gauss–Newton steps towards the equations, with a Jacobian of differences."""
        gaps = [gap_of(fact) for fact in self._facts if fact.op == "=="]

        def residuals(at: Floats) -> Floats:
            self._place(at)
            self._budget.spend(10 * len(at))
            return np.nan_to_num([np.broadcast_to(self(gap), _COUNT) for gap in gaps], posinf=0, neginf=0)

        for _ in range(_NEWTON_STEPS if gaps and self.unknowns else 0):
            here = residuals(logarithms)
            shifts = 1e-6 * np.eye(len(logarithms))[:, :, None]
            slopes = np.array([(residuals(logarithms + shift) - here) / 1e-6 for shift in shifts]).T
            slopes = np.clip(slopes, -1e50, 1e50)
            normal = slopes @ slopes.transpose(0, 2, 1)
            normal += np.eye(len(gaps)) * (1e-12 * normal + 1e-100)
            step = (slopes.transpose(0, 2, 1) @ np.linalg.solve(normal, here.T[:, :, None]))[:, :, 0].T
            logarithms = logarithms - step / np.maximum(1, abs(step).max(axis=0) / 1.5)
            self._budget.spend(200 * len(gaps))
        return logarithms

    def __call__(self, term: Expr, instead: Mapping[Expr, Floats] | None = None) -> Floats:
        """Its value at each point, where some nodes may have other values `instead`."""
        values = (
            self._values if instead is None else {x: self._values[x] for x in self.unknowns} | {**instead}
        )
        nodes = walk(term, stop=values.__contains__)
        self._budget.spend(5 + 4 * len(nodes))
        with np.errstate(all="ignore"):
            for node in nodes:
                if node not in values:
                    is_number = node.number is not None
                    arguments = map(values.__getitem__, node.args)
                    values[node] = _float(node) if is_number else _OPERATIONS[node.op](*arguments)
        return values[term]

    def slack(self, relation: Expr, instead: Mapping[Expr, Floats] | None = None) -> Floats:
        """The gap, relative to the size of the summands of both sides."""
        parts = walk(*relation.args, stop=lambda node: node.op not in ("+", "-"))
        with np.errstate(all="ignore"):
            size = sum(abs(self(part)) for part in parts if part.op not in ("+", "-"))
            return np.atleast_1d(self(gap_of(relation), instead) / (size + 1e-300))

    def breaks(self, relation: Expr, instead: Mapping[Expr, Floats] | None = None) -> bool:
        """Whether it clearly fails at a point."""
        slack = self.slack(relation, instead)
        wrong = -slack if relation.op in ("<", "<=") else abs(slack) * (relation.op == "==")
        return bool(self.count and (wrong > 1e4 * _ROUNDING).any())

    def signs(self, term: Expr) -> list[int]:
        """Those of 1 and −1 that the term may keep throughout."""
        return [sign for sign in (1, -1) if not self.breaks(term >= 0 if sign > 0 else term <= 0)]


def _float(number: Expr) -> np.float64:
    assert number.number is not None
    return np.float64(float(number.number) if abs(number.number) < 10**300 else np.nan)
