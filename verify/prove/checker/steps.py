"""The language of proof certificates. A step proves a goal, given proofs of the goals that it leaves."""

from __future__ import annotations

from dataclasses import dataclass

from verify.kernel.graph import Expr


class Step:
    """A proof. Its fields are terms and further proofs."""


@dataclass(frozen=True, eq=False)
class Known(Step):
    """The target is a fact, or True."""


@dataclass(frozen=True, eq=False)
class Evident(Step):
    """The gap of the target is `form`, as a rational function of atoms, and `form` evidently has its sign.

    Each divisor in either must evidently differ from 0. signs.py says what is evident.
    """

    form: Expr


@dataclass(frozen=True, eq=False)
class Enclosure(Step):
    """Interval arithmetic keeps the gap away from 0, within the rational bounds that facts give variables."""


@dataclass(frozen=True, eq=False)
class Have(Step):
    """`proof` shows `condition`, which is then a fact."""

    condition: Expr
    proof: Step
    then: Step


@dataclass(frozen=True, eq=False)
class Both(Step):
    """Proves `a & b`. For `second`, a is a fact."""

    first: Step
    second: Step


@dataclass(frozen=True, eq=False)
class Either(Step):
    """Proves `a | b` by a if `side` is 0, and by b if it is 1."""

    side: int
    proof: Step


@dataclass(frozen=True, eq=False)
class Cases(Step):
    """Proves the target where `condition` holds, and where it fails."""

    condition: Expr
    holds: Step
    fails: Step


@dataclass(frozen=True, eq=False)
class Split(Step):
    """Proves the target from each side of `fact`, which is `a | b`."""

    fact: Expr
    first: Step
    second: Step


@dataclass(frozen=True, eq=False)
class Absurd(Step):
    """Any target follows from `proof`, which shows 0 < 0."""

    proof: Step


@dataclass(frozen=True, eq=False)
class Name(Step):
    """`variable` is new, and `variable == term` becomes a fact."""

    variable: Expr
    term: Expr
    then: Step


@dataclass(frozen=True, eq=False)
class Rewrite(Step):
    """`proof` shows `old == new`, and `then` the target with `new` for each `old`, even inside atoms."""

    old: Expr
    new: Expr
    proof: Step
    then: Step


@dataclass(frozen=True, eq=False)
class Lemma:
    """For all values of the parameters, the premises imply the conclusion.

    One of the library has a name. A certificate's own has a proof, which sees no facts but the premises.
    It is checked once, so one ordering of the variables can serve for all.
    """

    parameters: tuple[Expr, ...]
    premises: tuple[Expr, ...]
    conclusion: Expr
    proof: Step | None = None
    name: str = ""
    is_in_coq: bool = True


@dataclass(frozen=True, eq=False)
class Use(Step):
    """`proofs` show the premises of `lemma` at `arguments`. Its conclusion there is then a fact."""

    lemma: Lemma
    arguments: tuple[Expr, ...]
    proofs: tuple[Step, ...]
    then: Step


@dataclass(frozen=True, eq=False)
class MeanValue(Step):
    """The mean value theorem for `function`, a term in the new variable `point`, from `start` to `end`.

    Both proofs know that `point == start + share*(end − start)`, where `share` is new too. With
    0 <= share <= 1, `smooth` shows `conditions & (derivative == slope)`, for what `derivative_of` gives.
    `then` knows that 0 < share < 1, the conditions, and `f(end) − f(start) == (end − start)*slope`.
    """

    function: Expr
    point: Expr
    share: Expr
    start: Expr
    end: Expr
    slope: Expr
    smooth: Step
    then: Step


@dataclass(frozen=True, eq=False)
class Certificate:
    """A proof of `goal_of(formula, positive_bases)`."""

    proof: Step
    positive_bases: bool = True
