"""The identities of a Bregman divergence, such as the deviance of any exponential family."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from verify.audit.suites.identities import Case, Comparison, Draws, Known, suite
from verify.audit.suites.inputs import Line, Point, Space, format_of, means_of, scale
from verify.audit.suites.measuring import ZERO, Measured, Subject
from verify.kernel.domains import Domain
from verify.run.claims import Claim


@dataclass(frozen=True)
class _Divergence:
    subject: Subject
    means: Space

    def at(self, x: Point, y: Point) -> Measured:
        return self.subject.measure(self.means, x, y, logs=True)[0]

    def draw_one(self, random: Random) -> Case:
        return {"x": self.means.draw(random)}

    def draw_pair(self, random: Random) -> Case:
        y: Point = self.means.draw(random)
        x: Point = self.means.near(random, y) if random.random() < 0.5 else self.means.draw(random)
        return {"x": random.choice([x, x, self.means.spread(random, x)[0]]), "y": y}

    def draw_sample(self, random: Random) -> Case:
        apart = random.random() < 0.4
        centre: Point = self.means.draw(random, far=apart and random.random() < 0.5)
        a, b = self.means.spread(random, centre)
        if apart:
            return {"a": a, "b": b, "y": self.means.draw(random, far=random.random() < 0.3)}
        return {"a": a, "b": b, "y": self.means.near(random, _average(a, b))}

    def draw_small(self, random: Random) -> Case:
        assert isinstance(self.means, Line)
        size = scale(random, self.means.format.octaves)
        return {"x": self.means.format.rounded(min(size, 1 / size) * min(self.means.high, 1) / 2)}

    def diagonal(self, x: Point) -> Comparison:
        """D(x‖x) = 0"""
        beside = next((moved for _, moved, _ in self.means.probes(x)), x)
        return Comparison(self.at(x, x), "==", ZERO, stake=abs(Fraction(self.subject(x, beside)[0])))

    def nonnegative(self, x: Point, y: Point) -> Comparison:
        """D(x‖y) ≥ 0"""
        return Comparison(self.at(x, y), ">=", ZERO)

    def bregman(self, a: Point, b: Point, y: Point) -> Comparison:
        """D(a‖y) + D(b‖y) = D(a‖c) + D(b‖c) + 2·D(c‖y), where c = (a + b)/2"""
        D, c = self.at, _average(a, b)
        return Comparison(D(a, y) + D(b, y), "==", D(a, c) + D(b, c) + D(c, y) * 2)

    def grows(self, x: float) -> Comparison:
        """D(x‖x/256) > D(x‖x/16)"""
        # A clip at a tiny mean leaves a Bregman divergence of the clipped means, but a flat one.
        far, near = (Measured(Fraction(self.subject(x, x / ratio)[0])) for ratio in (256, 16))
        return Comparison(far, ">", near)


def _average(a: Point, b: Point) -> Point:
    return ((np.array(a) + np.array(b)) / 2).tolist()


def divergence_suite(
    id: str,
    divergence: Callable[..., Any],
    /,
    *,
    means: Domain,
    dtype: Any = "float64",
    roundings: float = 64,
    known: Known | None = None,
) -> list[Claim]:
    """Claims that `divergence(x, y)` is a Bregman divergence from the observation x to the fitted mean y.

    `means` is an interval or a `Simplex`. The claims are `<id>-diagonal`, `-nonnegative`, `-bregman` and,
    on an interval that starts at 0, `-grows`. `known` accepts a fault by that last word.
    """
    format = format_of(dtype)
    space = means_of(means, format)
    D = _Divergence(Subject("divergence", divergence, ("x", "y"), (), format), space)
    draws: Draws = {D.diagonal: D.draw_one, D.nonnegative: D.draw_pair, D.bregman: D.draw_sample}
    if isinstance(space, Line) and space.low == 0:
        draws[D.grows] = D.draw_small
    return suite(id, draws, [space], format, roundings, known)
