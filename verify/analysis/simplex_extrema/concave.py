"""The supremum of a concave form: at least its value at a point, and at most the top of its tangent plane.

Only `enclosure` is trusted. The rest looks for a point at which those two are close.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import reduce
from typing import NamedTuple

from flint import arb, arb_mat, ctx, fmpq

from verify.analysis.integration.singularities import simplest_between
from verify.analysis.simplex_extrema.atoms import RelativeEntropy
from verify.analysis.simplex_extrema.forms import Atom, Form, Probe, Smoothed, centre
from verify.kernel.numbers import elementary
from verify.kernel.numbers.reals import ONE, ZERO, Finite, finite, maximum, precision
from verify.kernel.numbers.truth import Undecided, Undefined

_GUARD_BITS = 32
_MOST_GOOD_BITS = 448
_MOST_STEPS = 600
_LEAST_EXPONENT = fmpq(-(2**20))


def enclosure(form: Form, weights: Sequence[Finite], shares: dict[Atom, Finite] | None = None) -> Finite:
    """By the point in proportion to `weights`, which are ≥ 0. Each of `shares` lies between 0 and 1."""
    mass = sum(weights, ZERO)
    probe = Probe([weight / mass for weight in weights], shares)
    lower, upper = finite(probe.value(form)), reduce(maximum, probe.plane(form))
    return lower if upper <= lower else arb(lower).union(arb(upper))


def _gibbs(form: Form) -> list[Finite] | None:
    """The maximiser of r@h − c·kl(r, p), which is in proportion to p·exp(h/c), if the form is such a one."""
    parts: list[list[tuple[Finite, Finite]]] = [[] for _ in form.corners]
    for atom, weight in form.terms.items():
        if type(atom) is not RelativeEntropy:
            return None
        u, v = atom.arguments
        if len(u.support) != 1 or v.offset is None:
            return None
        [(index, size)] = u.support
        parts[index].append((-weight * size, v.corners[0] / size))
    c, *others = (sum((c for c, _ in part), ZERO) for part in parts)
    if not c > 0 or any(other < c or other > c for other in others):
        return None
    top, weights = max(form.corners, key=lambda h: arb(h).mid()), []
    for h, part in zip(form.corners, parts, strict=True):
        weight = elementary.exp(_middle(maximum((h - top) / c, _LEAST_EXPONENT)))
        for share, p in part:
            weight *= p if len(part) == 1 else elementary.power(p, share / c)
        weights.append(_middle(weight))
    return weights


def _middle(x: Finite) -> Finite:
    return x.mid() if isinstance(x, arb) else x


class _State(NamedTuple):
    """The barrier function at a point, with its derivatives in the relative changes of the weights."""

    probe: Smoothed
    value: arb
    height: arb
    slopes: list[arb]
    bends: arb_mat
    # How far the tangent plane of the form itself rises above `value`.
    gap: arb


class _Path:
    """Follows the maximiser of form + softness·scale·Σ log(weight) by Newton's method, as softness falls."""

    def __init__(self, form: Form) -> None:
        self.form, self.size, self.steps = form, len(form.corners), 0
        self._scales: dict[Atom, arb] = {}
        self.scale, start = arb(0), list(map(arb, centre(self.size)))
        first = self._at(start, arb(1))
        self.scale = (first.gap + sum(map(abs, first.bends.entries()), arb(0)) / 64).mid() or arb(1)
        self.state = self._at(start, arb(1))

    def _at(self, weights: Sequence[arb], softness: arb) -> _State:
        self.steps += 1
        mass, push = sum(weights, arb(0)), softness * self.scale
        x = [(weight / mass).mid() for weight in weights]
        probe = Smoothed(x, softness, self._scales)
        jet, scaling = probe.jet(self.form), arb_mat(self.size, self.size)
        for index, weight in enumerate(x):
            scaling[index, index] = weight
        mean = sum((weight * slope for weight, slope in zip(x, jet.slopes, strict=True)), arb(0))
        rises = [(slope - mean).mid() for slope in jet.slopes]
        height = jet.value + push * reduce(arb.__mul__, x).log()
        slopes = [weight * (rise - push * self.size) + push for weight, rise in zip(x, rises, strict=True)]
        assert jet.bends is not None
        return _State(
            probe, arb(jet.value).mid(), height.mid(), slopes, scaling * jet.bends * scaling, max(rises)
        )

    def _newton(self, state: _State, slopes: Sequence[arb]) -> list[arb]:
        """The relative changes of the weights, which keep their sum."""
        x, rows = state.probe.point, (-state.bends).tolist()
        for index, row in enumerate(rows):
            row[index] += state.probe.softness * self.scale
            row.append(x[index] * self.scale)
        system, right = arb_mat([*rows, [*x, 0]]).mid(), arb_mat(self.size + 1, 1, [*slopes, 0]).mid()
        try:
            return [finite(entry) for entry in system.solve(right, algorithm="approx").entries()[:-1]]
        except ZeroDivisionError:
            raise Undecided("Newton's method met a singular matrix") from None

    def _moved(self, state: _State, changes: Sequence[arb], least: arb, softness: arb) -> _State:
        factors = (max((1 + change).mid(), least) for change in changes)
        return self._at([x * factor for x, factor in zip(state.probe.point, factors, strict=True)], softness)

    def _centred(self, state: _State, patience: int, closeness: arb) -> _State | None:
        """Where a step promises less than `closeness` times the weight of the barrier."""
        softness, stop = state.probe.softness, self.steps + patience
        push = softness * self.scale
        while self.steps < stop:
            changes = self._newton(state, state.slopes)
            promise = sum((a * b for a, b in zip(changes, state.slopes, strict=True)), arb(0)).mid()
            if promise < closeness * push:
                return state
            length = (arb(0.9) / max(arb(0.9), *(-change for change in changes))).mid()
            while self.steps < stop:
                trial = self._moved(state, [length * change for change in changes], arb(0), softness)
                if promise < push / 4096 or trial.height > state.height + length * promise / 8:
                    state = trial
                    break
                length /= 4
        return None

    def _predicted(self, ratio: arb) -> _State:
        """A step along the tangent of the path, to `ratio` times the softness."""
        state, nudge = self.state, arb(2) ** -(ctx.prec // 4)
        nearby = self._at(list(map(arb, state.probe.point)), state.probe.softness * (1 - nudge))
        slopes = [a + (b - a) * (1 - ratio) / nudge for a, b in zip(state.slopes, nearby.slopes, strict=True)]
        return self._moved(state, self._newton(state, slopes), ratio / 4, state.probe.softness * ratio)

    def follow(self, bits: int) -> None:
        """Until the barrier weighs less than 2^-bits of the value. `stride` is in bits of softness."""
        stride = 3
        self.state = self._centred(self.state, 60, arb(2) ** -12) or self.state
        while self.steps < _MOST_STEPS:
            goal = max(abs(self.state.value) / self.scale, arb(2) ** -32).mid() * arb(2) ** -bits
            left = int(float((self.state.probe.softness / goal).log_base(2).mid()))
            if left <= 0:
                break
            stride, before = min(stride, left + 1), self.steps
            ratio = arb(2) ** -stride
            found = self._centred(self._predicted(ratio), 8 if stride > 3 else 60, ratio * ratio / 64)
            if found is None and stride <= 3:
                break
            self.state = found or self.state
            stride = max(stride // 2, 3) if found is None else stride * (1 + (self.steps - before <= 7))
        softness = self.state.probe.softness
        self.state = self._centred(self.state, 16, softness * softness) or self.state


def _share(x: Finite) -> Finite:
    return min(max(arb(x).mid(), arb(0)), arb(1))


def _rounded(x: Finite, tolerance: fmpq) -> fmpq:
    value = ZERO if x < tolerance else arb(x).mid().fmpq()
    return min(simplest_between(value - tolerance, value + tolerance), ONE)


def _candidates(form: Form, bits: int) -> Iterator[Finite]:
    if weights := _gibbs(form):
        # A large c or h cancels digits.
        for factor in (1, 4, 16):
            with precision(factor * ctx.prec):
                found = enclosure(form, weights if factor == 1 else _gibbs(form) or weights)
            yield found
        return
    with suppress(Undecided, Undefined):
        yield enclosure(form, centre(len(form.corners)))
    with precision(2 * bits + 128):
        path = _Path(form)
        with suppress(Undecided, Undefined):
            path.follow(bits)
        probe = path.state.probe
        found = enclosure(form, probe.point, {atom: _share(x) for atom, x in probe.shares.items()})
        for tolerance in (fmpq(1, 2) ** (bits // 3), fmpq(1, 2) ** (bits - 12)):
            with suppress(Undecided, Undefined):
                shares: dict[Atom, Finite] = {a: _rounded(x, tolerance) for a, x in probe.shares.items()}
                simple = enclosure(form, [_rounded(x, tolerance) for x in probe.point], shares)
                if type(simple) is fmpq:
                    found = simple
                    break
    yield found


def concave_supremum(form: Form) -> Finite:
    """Exact if the maximiser and the value are simple rationals. Otherwise the narrowest ball found."""
    bits = min(ctx.prec - ctx.prec // 8, _MOST_GOOD_BITS)
    best: arb | None = None
    with precision(ctx.prec + _GUARD_BITS), suppress(Undecided, Undefined):
        for found in _candidates(form, bits):
            if not isinstance(found, arb) or found.rel_accuracy_bits() >= bits - 8:
                return found
            best = found if best is None or found.rad() < best.rad() else best
    if best is None:
        raise Undecided("the maximiser of a concave objective was not found")
    return best
