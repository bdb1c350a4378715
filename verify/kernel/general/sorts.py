"""The sorts of things in a general statement, and the record of what each model call means."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cache
from inspect import Signature
from typing import Any

from verify.kernel.graph import Condition, Expr, Routine


class NotGeneral(BaseException):
    """Why a claim has no general statement. A body that catches any `Exception` must not carry on from it."""


@dataclass(eq=False)
class Sort:
    """What a term stands for."""

    words: str
    _: KW_ONLY
    # Its type in Coq, if a parameter of a claim can be of this sort.
    type: str = ""
    # The sort of the entries of a list.
    entry: Sort | None = None
    # Any term of this sort. Coq asks for one to stand for the last entry of an empty list.
    filler: str = ""
    # Makes it a thing of a wider sort, as an update is a measure.
    widened: Meaning | None = None
    members: dict[str, Meaning] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Meaning(Routine):
    """A model call in both readings: its term in Coq, and how to make it in one case.

    In the Coq texts {0} stands for the first argument. The names in them are those of proofs/Definitions.v.
    """

    name: str
    takes: Sequence[Sort]
    gives: Sort
    coq: str
    # Makes the call on the arguments of one case.
    build: Callable[..., Any]
    _: KW_ONLY
    # Coq's functions are total. Under these conditions the term is the value of the call, and is finite.
    needs: Sequence[str] = ()
    # The term that says just when the call is below inf, and then what that term needs.
    finite: Sequence[str] = ()
    # Where a function among the arguments must have a value, as a quantifier that takes a predicate.
    within: str = ""
    # In Coq, the type of the points of a domain, or of the variable that the call declares.
    type: str = ""
    # Of a call that declares a variable: from the object and the value, what each case must be seen to meet.
    promise: Callable[[Any, Any], Condition] = lambda owner, value: True
    # Of a Python function or method. An attribute has none.
    signature: Signature | None = None

    def of(self, *arguments: Expr) -> Expr:
        """The node of this call."""
        return Expr("test" if self.gives is TRUTH else "routine", arguments, self)


REAL = Sort("a number", type="R", filler="0")
NATURAL = Sort("a size", type="nat")
TRUTH = Sort("a condition")
POINT = Sort("a point")
DOMAIN = Sort("a domain")
FUNCTION = Sort("a function")


@cache
def list_of(entry: Sort) -> Sort:
    """Lists of any length."""
    return Sort("a list", entry=entry)
