"""Replays a direct certificate of any kind."""

from __future__ import annotations

from typing import TypeAlias

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.statement import Formula
from verify.prove.checker.direct.covers import Cover, check_cover
from verify.prove.checker.direct.points import EachPoint, check_points
from verify.prove.checker.direct.reductions import Reductions, check_reductions
from verify.prove.checker.goals import Invalid

Direct: TypeAlias = EachPoint | Reductions | Cover


def replay_direct(formula: Formula, certificate: Direct) -> None:
    """Raises `Invalid` unless `certificate` shows that `formula` holds all over its domain."""
    try:
        match certificate:
            case EachPoint():
                check_points(formula, certificate)
            case Reductions():
                check_reductions(formula, certificate)
            case Cover():
                check_cover(formula, certificate)
            case _:
                raise Invalid(f"{certificate!r:.100} is no certificate")
    except NotProved as reason:
        raise Invalid(str(reason)) from None
