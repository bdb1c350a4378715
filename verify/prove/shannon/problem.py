"""What the search and the checker are both given, and what the one hands to the other."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from verify.kernel.graph import Expr, as_expr

Variables: TypeAlias = frozenset[Expr]
# The joint entropy of one or more random variables, or a finite number that is not random.
Term: TypeAlias = Variables | Expr
Linear: TypeAlias = Mapping[Term, Fraction]
ONE = as_expr(1)


class Fact(NamedTuple):
    """`form` is at least 0, or is 0."""

    form: Linear
    is_equation: bool
    # For the reader: the form in words, and why the fact holds.
    text: str = ""
    why: str = ""


class Problem(NamedTuple):
    """To show that `gap` is at least 0 for all `variables` with finitely many values that meet `facts`."""

    variables: Sequence[Expr]
    gap: Linear
    facts: Sequence[Fact]


class Information(NamedTuple):
    """I(first; second | given), which is never negative. With two equal groups it is an entropy."""

    first: Variables
    second: Variables
    given: Variables


class Certificate(NamedTuple):
    """The gap as a sum of multiples of informations and of facts, by their positions, and a constant."""

    informations: Sequence[tuple[Fraction, Information]] = ()
    facts: Sequence[tuple[Fraction, int]] = ()
    constant: Fraction = Fraction(0)
