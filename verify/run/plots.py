"""The data of a plot, which a claim supplies with `plot=`."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Curve:
    """Points (x, y), of numbers or of expressions without variables. A line joins them, unless `dots`."""

    label: str
    points: Sequence[tuple[Any, Any]]
    dots: bool = False


@dataclass(frozen=True)
class Plot:
    """A picture for the report, as data."""

    title: str
    x_label: str
    y_label: str
    curves: Sequence[Curve]
    caption: str = ""
    # A logarithmic axis also has a place for 0 and for negative values.
    log_x: bool = False
    log_y: bool = False


def _in_floats(curve: Curve) -> Curve:
    points = [(float(x), float(y)) for x, y in curve.points]
    finite = [point for point in points if all(map(math.isfinite, point))]
    return Curve(str(curve.label), finite, bool(curve.dots))


def computed(make: Callable[[], Plot]) -> Plot:
    """The plot as plain data, without the points that are not finite."""
    plot = make()
    if not isinstance(plot, Plot):
        raise TypeError(f"its function must return a Plot, not {type(plot).__name__}")
    curves = list(map(_in_floats, plot.curves))
    if not any(curve.points for curve in curves):
        raise ValueError("it has no finite point")
    title, x_label, y_label, caption = map(str, (plot.title, plot.x_label, plot.y_label, plot.caption))
    return Plot(title, x_label, y_label, curves, caption, bool(plot.log_x), bool(plot.log_y))
