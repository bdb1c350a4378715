"""The improper priors as cases of the theorems about any prior."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import Any

from flint import fmpq
from hypothesis import strategies as st

from verify import AbstractPrior, Domain, Expr, Kinds, Let, Value, reals
from verify.theory.prior_spaces import PriorSpace

from .aimed_cases import INDICES, ON_THE_LINE, PRIORS, Priors, chosen, mixed, named
from .improper_priors import ImproperPrior, Point

_ZERO = Fraction(0)
_SCALES = [Fraction(1, 10**places) for places in (0, 1, 2, 3, 6, 12, 30)]
# The search favours both ends of a list. Points outside F_m show that a hypothesis is needed.
_ABOUT_AN_EDGE = [_ZERO, *_SCALES, *(-scale for scale in _SCALES[::2]), _SCALES[-1]]
_AT_A_POINT = [_ZERO, _ZERO, _SCALES[1], _SCALES[-1], _ZERO, _ZERO]
# An extreme point may be 10⁴⁰ away.
_FAR_AND_NEAR = [_ZERO, *_SCALES, Fraction(1, 10**37), Fraction(1, 10**40), _ZERO]


@dataclass(frozen=True, eq=False)
class _AimedCore(Domain):
    """The convex core, searched along segments: from a tenth of a scale to all of it past the start."""

    improper: ImproperPrior
    segments: Sequence[tuple[Point, Point]]
    scales: Sequence[Fraction]

    @property
    def coordinates(self) -> Sequence[Any]:
        choice = reals(at_least=0, below=1)
        return choice, choice, reals(at_least=Fraction(1, 10), at_most=1)

    def place(self, coordinates: Sequence[fmpq]) -> Sequence[fmpq]:
        segment, scale, share = (Fraction(int(value.p), int(value.q)) for value in coordinates)
        start, end = chosen(self.segments, int(segment * len(self.segments)))
        depth = share * chosen(self.scales, int(scale * len(self.scales)))
        x = self.improper.into_core(mixed(start, end, depth))
        return [fmpq(entry.numerator, entry.denominator) for entry in (x if isinstance(x, tuple) else [x])]

    def declare(self, name: str) -> Value:
        return self.improper.prior.family.core.declare(name)

    def contains(self, value: Value) -> Expr:
        return self.improper.prior.family.core.contains(value)

    def __repr__(self) -> str:
        return repr(self.improper.prior.family.core)


class _OnePrior(PriorSpace):
    improper: ImproperPrior
    m: int

    def prior(self, let: Let, name: str) -> AbstractPrior:
        return self.improper.prior

    def sample_size(self, let: Let, name: str) -> int:
        return self.m

    def is_proper_everywhere(self) -> bool:
        return self.improper.is_proper_everywhere(self.m)


class AtTheEdge(_OnePrior):
    """Its points lie on the edge of F_m or as little as 10⁻³¹ from it. Its data reach the extreme points."""

    def point(self, let: Let, name: str) -> Value:
        scales = _AT_A_POINT if self.improper.has_one_point(self.m) else _ABOUT_AN_EDGE
        return let(name, _AimedCore(self.improper, self.improper.edges(self.m), scales))

    @property
    def data(self) -> Domain:
        edges = [edge for edge, _ in self.improper.edges(self.m)]
        inward = list(product(self.improper.extremes, edges))
        outward = [(edge, extreme) for extreme, edge in inward]
        # The theorems are tight at the extreme points that F_m lacks.
        tight = [segment for segment in inward if not self.improper.closed_form(segment[0], self.m)] * 3
        return _AimedCore(self.improper, [*tight, *inward, *outward, *tight], _FAR_AND_NEAR)


class NearTheEdge(_OnePrior):
    """Its points lie only as near to the edge of F_m as the search takes an integral."""

    def point(self, let: Let, name: str) -> Value:
        return let(name, self.family.core, near=[edge for edge, _ in self.improper.edges(self.m)])


class TwoPriors(PriorSpace):
    """The things whose names end in 1 come from `first`, and the others from `second`."""

    first: AtTheEdge
    second: AtTheEdge

    def _owner(self, name: str) -> AtTheEdge:
        return self.first if name.endswith("1") else self.second

    def prior(self, let: Let, name: str) -> AbstractPrior:
        return self._owner(name).prior(let, name)

    def sample_size(self, let: Let, name: str) -> int:
        return self._owner(name).sample_size(let, name)

    def point(self, let: Let, name: str) -> Value:
        return self._owner(name).point(let, name)

    def is_proper_everywhere(self) -> bool:
        return self.first.is_proper_everywhere() and self.second.is_proper_everywhere()


def _at_the_edge(improper: ImproperPrior, size: int) -> AtTheEdge:
    return AtTheEdge(improper.prior.family, improper, chosen(improper.sizes(), size))


def _near_the_edge(improper: ImproperPrior, size: int) -> NearTheEdge:
    m = chosen(improper.sizes(), size)
    # On a single point the bounds are equalities, which no enclosure confirms.
    return NearTheEdge(improper.prior.family, improper, m + improper.has_one_point(m))


def at_the_edge(priors: Priors = PRIORS) -> Kinds:
    """For claims on membership of F_m. Few priors of a kind are drawn, so each has to leave F_m an edge."""
    return Kinds(
        {
            name: st.builds(_at_the_edge, each, INDICES).filter(
                lambda space: not space.is_proper_everywhere()
            )
            for name, each in priors.items()
        }
    )


def near_the_edge(priors: Priors = ON_THE_LINE) -> Kinds:
    """For claims on the value of I_m."""
    return Kinds({name: st.builds(_near_the_edge, each, INDICES) for name, each in priors.items()})


def pairs_at_the_edge() -> Kinds:
    """For each family, two of its improper priors."""

    def pairs(family: str) -> st.SearchStrategy[TwoPriors]:
        one = st.one_of(*at_the_edge(named(family)).options.values())
        return st.builds(lambda first, second: TwoPriors(first.family, first, second), one, one)

    # Mutants are hunted in the first kinds, and for Gaussians any further observation makes F_m everything.
    families = "bernoulli", "exponential", "poisson", "triangle", "gaussian", "plane"
    return Kinds({family: pairs(family) for family in families})
