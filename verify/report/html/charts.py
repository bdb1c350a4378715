"""Places the points and ticks of a plot."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from verify.run.plots import Curve, Plot

# The frame inside a picture of 480 by 290.
_LEFT, _RIGHT, _TOP, _BOTTOM = 66, 462, 10, 244
_TICKS = 6
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")

Scale = tuple[Callable[[float], float], list[tuple[float, str]]]


def _multiples(low: float, high: float, least_step: float, most: int = _TICKS) -> list[float]:
    """Round numbers between `low` and `high`."""
    wanted = max(high / most - low / most, least_step)
    unit = 10.0 ** math.floor(math.log10(wanted))
    step = next(factor * unit for factor in (1, 2, 5, 10) if factor * unit >= wanted)
    return [index * step for index in range(math.ceil(low / step), math.floor(high / step) + 1)]


def _linear(values: Sequence[float]) -> Scale:
    low, high = min(values), max(values)
    ticks = _multiples(low, high, 1e-300) if low < high else [low]
    digits = next((n for n in range(6, 17) if len({f"{tick:.{n}g}" for tick in ticks}) == len(ticks)), 17)
    # Halved, so that the span of any two floats is finite.
    return lambda value: value / 2, [(t / 2, f"{t:.{digits}g}".replace("-", "−")) for t in ticks]


def _logarithmic(values: Sequence[float]) -> Scale:
    """Negative values mirror the positive ones, with 0 in the gap between."""
    powers = [math.log10(abs(value)) for value in values if value] or [0]
    low, high = math.floor(min(powers)), max(*powers, math.floor(min(powers)) + 1)
    signs = {math.copysign(1, value) for value in values if value}
    origin = low - (high - low) / 3
    ticks = [(0.0, "0")] * (0 in values or len(signs) > 1)
    for sign in signs:
        for power in _multiples(low, high, 1, _TICKS + 1 if len(signs) == 1 else _TICKS // 2):
            words = f"10{str(round(power)).translate(_SUPERSCRIPTS)}" if power else "1"
            ticks.append((sign * (power - origin), "−" * (sign < 0) + words))
    return lambda value: value and math.copysign(math.log10(abs(value)) - origin, value), ticks


def _axis(values: Sequence[float], is_logarithmic: bool, start: int, end: int) -> Scale:
    position, ticks = (_logarithmic if is_logarithmic else _linear)(values)
    positions = [*map(position, values), *(at for at, _ in ticks)]
    low, high = min(positions), max(positions)

    def pixel(at: float) -> float:
        share = (at - low) / (high - low) if low < high else 0.5
        return round(start + (end - start) * (0.04 + 0.92 * share), 1)

    return lambda value: pixel(position(value)), [(pixel(at), words) for at, words in sorted(ticks)]


@dataclass(frozen=True)
class Chart:
    """A plot in pixels."""

    plot: Plot
    curves: list[Curve]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    # Where a vertical line stands.
    marked: float | None = None
    frame: tuple[int, int, int, int] = (_LEFT, _RIGHT, _TOP, _BOTTOM)


def chart(plot: Plot, marked: float | None = None) -> Chart:
    """`plot` with its points and ticks placed in the frame."""
    xs, ys = zip(*(point for curve in plot.curves for point in curve.points), strict=True)
    across, x_ticks = _axis(xs, plot.log_x, _LEFT, _RIGHT)
    up, y_ticks = _axis(ys, plot.log_y, _BOTTOM, _TOP)
    curves = [Curve(c.label, [(across(x), up(y)) for x, y in c.points], c.dots) for c in plot.curves]
    return Chart(plot, curves, x_ticks, y_ticks, None if marked is None else across(marked))
