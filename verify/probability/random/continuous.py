"""A random variable with a density. An event that is an interval takes no integral."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from verify.analysis.derivatives import line
from verify.analysis.integrals import integral
from verify.kernel.graph import Expr, as_expr, conjuncts, depends, negated
from verify.kernel.numbers.reals import Infinity
from verify.kernel.operators.arithmetic import maximum, minimum
from verify.kernel.operators.logic import all_of, where
from verify.probability.random.folding import at, only_if, weighted
from verify.probability.random.sources import Source

_ZERO, _ONE = as_expr(0), as_expr(1)
_MOST_ALTERNATIVES = 3


class Shape:
    """A standard density on the interval from `lower` to `upper`."""

    lower: Expr
    upper: Expr

    @abstractmethod
    def density(self, z: Expr) -> Expr: ...

    @abstractmethod
    def below(self, z: Expr) -> Expr:
        """P(Z ≤ z), for z in the interval."""

    @abstractmethod
    def above(self, z: Expr) -> Expr:
        """P(Z > z), with its own digits where it is small."""


def _without_bars(event: Expr) -> Expr:
    """With |u| ≤ t and t ≤ |u| written by u, and with `not` moved into a relation."""
    match event.op, event.args:
        case "not", (inner,) if inner.op in ("<", "<=", "==", "!="):
            return _without_bars(negated(inner))
        case "not", (inner,) if inner.op in ("and", "or"):
            first, second = (_without_bars(~part) for part in inner.args)
            return first | second if inner.op == "and" else first & second
        case "and" | "or", parts:
            return Expr(event.op, tuple(map(_without_bars, parts)))
        case "<" | "<=", (left, right) if left.op == "abs":
            return Expr(event.op, (left.args[0], right)) & Expr(event.op, (-left.args[0], right))
        case "<" | "<=", (left, right) if right.op == "abs":
            return Expr(event.op, (left, right.args[0])) | Expr(event.op, (left, -right.args[0]))
    return event


@dataclass(frozen=True, eq=False)
class Continuous(Source):
    """location + scale·Z, where Z has the `shape`."""

    variable: Expr
    shape: Shape
    location: Expr
    scale: Expr
    # Whether the scale is negative. Otherwise it is positive.
    is_mirrored: bool = False
    is_discrete = False

    @property
    def variables(self) -> Sequence[Expr]:  # type: ignore[override]
        return [self.variable]

    def _standard(self, body: Expr, z: Expr) -> Expr:
        scaled = z if self.scale.integer == 1 else self.scale * z
        return at(body, {self.variable: scaled if self.location.integer == 0 else self.location + scaled})

    def _standardised(self, value: Expr) -> Expr:
        centred = value if self.location.integer == 0 else value - self.location
        return centred if self.scale.integer == 1 else centred / self.scale

    def _integral(self, body: Expr, lower: Expr, upper: Expr) -> Expr:
        return integral(lambda z: self.shape.density(z) * self._standard(body, z), lower, upper)

    def expectation(self, body: Expr) -> Expr:
        if body.op == "if" and body.args[2].integer == 0:
            event, value = _without_bars(body.args[0]), body.args[1]

            def over(lower: Expr, upper: Expr) -> Expr:
                if depends(value, self.variable):
                    return self._integral(value, lower, upper)
                return weighted(self._between(lower, upper), value, may_vanish=False)

            if (found := self._on_event(conjuncts(event), over, _MOST_ALTERNATIVES)) is not None:
                return found
        return self._integral(body, self.shape.lower, self.shape.upper)

    def _on_event(
        self, events: list[Expr], over: Callable[[Expr, Expr], Expr], alternatives: int
    ) -> Expr | None:
        """`over` the set where all `events` happen, if they are bounds. Its ends are standardised."""
        z, lowers, uppers, sure = self.variable, [self.shape.lower], [self.shape.upper], []
        for index, event in enumerate(events):
            if not depends(event, z):
                sure.append(event)
            elif event.op == "or" and alternatives:
                rest, (a, b) = [*events[:index], *events[index + 1 :]], event.args
                parts = [
                    self._on_event(rest + conjuncts(*own), over, alternatives - 1)
                    for own in ([a], [b], [a, b])
                ]
                first, second, both = parts
                return None if first is None or second is None or both is None else first + second - both
            elif event.args[1:] and event.op != "or" and (form := line(event.args[0] - event.args[1], z)):
                rate, offset = form
                # Where the slope is 0, the event does not depend on z.
                is_flat = (rate == 0) & Expr(event.op, (offset, _ZERO))
                if event.op == "==" or not (rate.is_constant and rate):
                    sure.append(is_flat if event.op == "==" else is_flat | (rate != 0))
                if event.op in ("<", "<="):
                    end, rise = self._standardised(-offset / rate), -rate if self.is_mirrored else rate
                    for ends, is_end in ((lowers, rise < 0), (uppers, rise > 0)):
                        if not is_end.is_constant:
                            ends.append(as_expr(where(is_end, end, ends[0])))
                        elif is_end:
                            ends.append(end)
            else:
                return None
        lower, upper = maximum(*lowers), minimum(*uppers)
        return only_if(all_of([*sure, lower < upper]), over(lower, upper))

    def _between(self, lower: Expr, upper: Expr) -> Expr:
        shape = self.shape
        if lower is shape.lower or upper is shape.upper:
            return (
                shape.above(lower)
                if lower is not shape.lower
                else shape.below(upper)
                if upper is not shape.upper
                else _ONE
            )
        return as_expr(
            where(
                upper >= shape.upper,
                where(lower <= shape.lower, _ONE, shape.above(lower)),
                where(lower <= shape.lower, shape.below(upper), self._by_tails(lower, upper)),
            )
        )

    def _by_tails(self, lower: Expr, upper: Expr) -> Expr:
        """The mass between the ends, as a difference of the smaller tails, so that less cancels."""
        below, above = self.shape.below, self.shape.above
        return as_expr(where(lower > 1, above(lower) - above(upper), below(upper) - below(lower)))

    def almost_surely(self, condition: Expr) -> Expr:
        """A bound that is linear is asked of the ends alone."""
        parts = []
        for part in conjuncts(_without_bars(condition)):
            form = line(part.args[0] - part.args[1], self.variable) if part.op in ("<", "<=") else None
            if form is None or not form[0].is_constant or not form[0]:
                parts.append(super().almost_surely(part))
                continue
            end = self.shape.upper if bool(form[0] > 0) != self.is_mirrored else self.shape.lower
            is_unbounded = isinstance(end.data, Infinity)
            parts.append(all_of([False]) if is_unbounded else self._standard(Expr("<=", part.args), end))
        return all_of(parts)
