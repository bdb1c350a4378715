"""What a prover is asked, and what it answers."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from verify.kernel.domains import Domain
from verify.kernel.graph import Expr
from verify.kernel.vectors import Value


@dataclass(frozen=True, eq=False)
class Goal:
    """Wherever the variables lie in their domains and the hypotheses hold, the conclusion is true.

    It must have a value there. A domain may depend on earlier variables. A point at which a hypothesis is
    undefined does not count.
    """

    variables: Sequence[tuple[Value, Domain]]
    hypotheses: Sequence[Expr]
    conclusion: Expr


class NotProved(Exception):
    """Why an automatic prover gave up. It says nothing about whether the goal is true."""
