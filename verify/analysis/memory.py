"""Remembers the latest results of costly routines, which a claim often asks for again."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import lru_cache, wraps
from operator import add, sub
from typing import Any, TypeVar, cast

from flint import arb, ctx

from verify.kernel.numbers import meter
from verify.kernel.numbers.lengths import repeated

_Function = TypeVar("_Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class _Call:
    key: Hashable
    arguments: tuple[Any, ...] = field(compare=False)


def _identity(x: Any) -> object:
    """A ball does not equal itself, and one of radius 0 equals a rational."""
    if not isinstance(x, arb):
        return type(x), x
    return (x.mid().man_exp(), x.rad().man_exp()) if x.is_finite() else object()


def remembered(function: _Function) -> _Function:
    """For a function of its arguments and the precision alone, whose result is never changed.

    Each call is metered alike, so that no budget depends on what is remembered.
    """

    @lru_cache(maxsize=256)
    def measured(call: _Call) -> tuple[Any, list[int]]:
        before = meter.terms, meter.work, meter.roundings
        result = function(*call.arguments)
        return result, list(map(sub, (meter.terms, meter.work, meter.roundings), before))

    @wraps(function)
    def recall(*arguments: Any) -> Any:
        before = meter.terms, meter.work, meter.roundings
        # The sums around a call decide which rationals stay exact.
        with repeated(1) as repeats:
            result, spent = measured(_Call((ctx.prec, repeats, *map(_identity, arguments)), arguments))
        meter.terms, meter.work, meter.roundings = map(add, before, spent)
        return result

    return cast(_Function, recall)
