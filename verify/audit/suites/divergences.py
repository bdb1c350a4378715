"""The identities of a Bregman divergence, such as the deviance of any exponential family."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np

from verify.audit.suites.identities import Case, Comparison, Draws, Known, suite
from verify.audit.suites.inputs import Line, Point, Space, format_of, means_of, normalised, scale
from verify.audit.suites.measuring import ZERO, Measured, Subject
from verify.kernel.domains import Domain
from verify.run.claims import Claim


@dataclass(frozen=True)
class _Divergence:
    subject: Subject
    means: Space

    def at(self, x: Point, y: Point) -> Measured:
        [measured] = self.subject.measure(self.means, x, y, logs=True)
        # Terms like x·log(x/y) may cancel to a small value. A term as large as y shows in the values.
        return replace(measured, scale=max(measured.scale, float(np.abs(x).max()), self.means.extent))

    def draw_one(self, random: Random) -> Case:
        return {"x": self.means.draw(random)}

    def draw_pair(self, random: Random) -> Case:
        y: Point = self.means.draw(random)
        x: Point = self.means.near(random, y) if random.random() < 0.5 else self.means.draw(random)
        return {"x": random.choice([x, x, self.means.spread(random, x)[0]]), "y": y}

    def draw_sample(self, random: Random) -> Case:
        apart = random.random() < 0.4
        centre: Point = self.means.draw(random, far=apart and random.random() < 0.5)
        # A wrong branch in x may be a Bregman divergence too, and then shows only if a and b straddle it.
        a, b = self.means.spread(random, centre, wide=apart and random.random() < 0.5)
        if apart:
            return {"a": a, "b": b, "y": self.means.draw(random, far=random.random() < 0.3)}
        return {"a": a, "b": b, "y": self.means.near(random, _average(a, b))}

    def draw_small(self, random: Random) -> Case:
        assert isinstance(self.means, Line)
        size = scale(random, self.means.format.octaves)
        reach = min(self.means.high, 1) if self.means.low == 0 else max(self.means.low, -1)
        return {"x": self.means.format.rounded(min(size, 1 / size) * reach / 2)}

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


@dataclass(frozen=True)
class _NearAFace:
    """A divergence on a simplex, as its second argument moves on a straight line from p to a face."""

    subject: Subject
    size: int

    def draw(self, random: Random) -> Case:
        format, size = self.subject.format, self.size
        p = normalised([random.uniform(1, 2) for _ in range(size)], format)
        t = scale(random, format.octaves, far=True)
        return {"p": p, "entry": random.randrange(size), "t": min(t, 1 / t)}

    def grows(self, p: list[float], entry: int, t: float) -> Comparison:
        """D(p‖q) grows as q moves from p straight towards a face of the simplex"""

        def q(factor: float) -> list[float]:
            return normalised([*p[:entry], p[entry] * factor, *p[entry + 1 :]], self.subject.format)

        def D(factor: float) -> Fraction:
            return Fraction(self.subject(p, q(factor))[0])

        # It grows all the way, but floats show that only so far.
        first, second = D(2**-8) - D(2**-4), D(2**-12) - D(2**-8)
        if second < first * 3 / 4:
            # It levels off, as a squared distance does.
            t = 1
        elif second < first * 2:
            # A logarithm cannot overflow, so it is followed to where an added epsilon absorbs q.
            t *= t
        where = f"from q = {q(t / 16)} to q = {q(t / 256)}"
        return Comparison(Measured(D(t / 256)), ">", Measured(D(t / 16)), where=where)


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
    on a simplex or an interval with an end at 0, `-grows`. `known` accepts a fault by that last word.
    """
    format = format_of(dtype)
    space = means_of(means, format)
    D = _Divergence(Subject("divergence", divergence, ("x", "y"), (), format), space)
    draws: Draws = {D.diagonal: D.draw_one, D.nonnegative: D.draw_pair, D.bregman: D.draw_sample}
    if not isinstance(space, Line):
        face = _NearAFace(D.subject, *space.shape)
        draws[face.grows] = face.draw
    elif 0 in space.ends:
        draws[D.grows] = D.draw_small
    return suite(id, draws, [D.subject], [space], format, roundings, known)
