"""Families and observations for the claims about regret."""

from __future__ import annotations

from fractions import Fraction

from verify import Atoms, Counting, Family, Gaussian, Kinds, Tweedie, Value, families

FAMILIES = families().options


def kinds(*names: str) -> Kinds:
    return Kinds({name: FAMILIES[name] for name in names})


def observed(family: Family, picks: list[int]) -> list[Value | Fraction | int]:
    """A point of the support for each whole number. Pick 0 gives the atom at an end, where there is one."""
    base = family.base
    if isinstance(base, Atoms):
        return [base.points[pick % len(base.points)] for pick in picks]
    if isinstance(base, Counting):
        return list(picks)
    shift = -5 if isinstance(family, Gaussian) else 0 if isinstance(family, Tweedie) else 1
    return [Fraction(pick + shift, 4) for pick in picks]
