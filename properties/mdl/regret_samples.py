"""Families and observations for the claims about regret."""

from __future__ import annotations

from fractions import Fraction

from hypothesis import strategies as st

from verify import (
    Atoms,
    Counting,
    Family,
    Gaussian,
    Kinds,
    Let,
    MultivariateGaussian,
    Tweedie,
    Value,
    families,
    integers,
    maximum,
    reals,
    sizes,
    total,
    where,
)
from verify.theory.prior_spaces import Samples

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


class Draws(Samples):
    """Sequences of variables that range over the support. The one named "start" has a length of its own."""

    start: int
    size: int

    def sequence(self, let: Let, name: str) -> list[Value]:
        family, size = self.family, self.start if name == "start" else self.size
        base = None if isinstance(family, MultivariateGaussian) else family.base
        if isinstance(base, Atoms):
            picks = let(name, integers(at_least=0, at_most=len(base.points) - 1), size=size)
            return [total(where(pick == k, 1, 0) * x for k, x in enumerate(base.points)) for pick in picks]
        if isinstance(family, Tweedie):
            # Half of the draws fall on the atom at 0.
            return [maximum(x, 0) for x in let(name, reals(), size=size)]
        if isinstance(base, Counting):
            return list(let(name, integers(at_least=base.start), size=size, near=[base.start]))
        return list(let(name, family.core, size=size))


def draws(over: Kinds, *, spanning: bool = False) -> Kinds:
    """A few observations of each family. With `spanning`, enough of them to average to an interior point."""

    def of(family: Family) -> st.SearchStrategy[Draws]:
        least = family.dimension + 1 if spanning else 1
        return st.builds(Draws, st.just(family), sizes(1, 4), sizes(least, least + 3))

    return Kinds(
        {
            name: option.flatmap(of) if isinstance(option, st.SearchStrategy) else of(option)
            for name, option in over.options.items()
        }
    )
