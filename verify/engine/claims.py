"""The claim record, and the decorators that make one."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

from verify.discovery import REGISTRY
from verify.errors import InputError

Body: TypeAlias = Callable[..., Any]
Expectation: TypeAlias = Literal["holds", "refuted"]

# The one kind of a claim that names none.
ANY_KIND = "all"
_ID = re.compile(r"\w[\w.+-]*")


@dataclass(frozen=True)
class Kinds:
    """Named strategies or values for one parameter. A claim is `tested` only if it is so in each kind.

    The engine goes through the kinds itself, because a random choice among many tends to miss one.
    """

    options: Mapping[str, Any]

    def __post_init__(self) -> None:
        if not self.options:
            raise InputError("Kinds needs at least one option")

    def __or__(self, other: Kinds) -> Kinds:
        if shared := self.options.keys() & other.options.keys():
            raise InputError(f"two kinds are named {min(shared)}")
        return Kinds({**self.options, **other.options})


@dataclass(frozen=True, eq=False)
class Claim:
    id: str
    statement: str
    body: Body
    # A formula is traced into a graph and swept over many points. A check is called once for each case.
    is_formula: bool
    parameters: Mapping[str, Any] = field(default_factory=dict)
    expected: Expectation = "holds"
    source: str = ""
    covers: tuple[str, ...] = ()
    variants: Mapping[str, Body] = field(default_factory=dict)
    # In a mutant, the label of the hypothesis that it goes without.
    dropped: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.id, str) or not _ID.fullmatch(self.id):
            raise InputError(
                f'a claim needs an id of letters, digits and hyphens, as in "my-lemma"; got {self.id!r}'
            )
        if self.expected not in ("holds", "refuted"):
            raise InputError(f'{self.id}: expected must be "holds" or "refuted", not {self.expected!r}')
        if sum(isinstance(value, Kinds) for value in self.parameters.values()) > 1:
            raise InputError(f"{self.id}: only one parameter may range over Kinds")
        try:
            inspect.signature(self.body).bind(*["let"] * self.is_formula, **self.parameters)
        except TypeError as error:
            wanted = ", ".join(["let"] * self.is_formula + list(self.parameters))
            raise InputError(f"{self.id}: its function must take ({wanted}): {error}") from None

    @property
    def kinds(self) -> dict[str, dict[str, Any]]:
        """For each kind, the strategy or value of every parameter."""
        for name, value in self.parameters.items():
            if isinstance(value, Kinds):
                return {kind: {**self.parameters, name: option} for kind, option in value.options.items()}
        return {ANY_KIND: dict(self.parameters)}


@dataclass(frozen=True)
class Located:
    """A claim, and the file that a worker process loads it from."""

    claim: Claim
    path: Path


def register(claim: Claim) -> Claim:
    """List `claim` in the module being imported, where a reused function name cannot hide it."""
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    if frame is not None:
        frame.f_globals.setdefault(REGISTRY, []).append(claim)
    return claim


def _decorator(
    id: str,
    is_formula: bool,
    parameters: Mapping[str, Any],
    source: str,
    covers: Iterable[str] | None,
    expected: Expectation | None,
    variants: Mapping[str, Body],
) -> Callable[[Body], Claim]:
    if not isinstance(id, str):
        raise InputError('a claim needs an id, as in @claim("my-lemma")')
    expectation = expected or ("refuted" if id.endswith("-as-printed") else "holds")
    covered = (id,) if covers is None else tuple(covers)

    def decorate(body: Body) -> Claim:
        statement = inspect.getdoc(body) or ""
        return register(
            Claim(id, statement, body, is_formula, parameters, expectation, source, covered, variants)
        )

    return decorate


def claim(
    id: str,
    /,
    *,
    source: str = "",
    covers: Iterable[str] | None = None,
    expected: Expectation | None = None,
    **parameters: Any,
) -> Callable[[Body], Claim]:
    """Make a formula claim from `body(let, **parameters)`, which declares variables and returns a condition.

    Each parameter is a Hypothesis strategy, `Kinds` or a fixed value. The docstring is the statement.
    An id that ends in "-as-printed" is expected to be refuted.
    """
    return _decorator(id, True, parameters, source, covers, expected, {})


def check(
    id: str,
    /,
    *,
    source: str = "",
    covers: Iterable[str] | None = None,
    expected: Expectation | None = None,
    variants: Mapping[str, Body] | None = None,
    **parameters: Any,
) -> Callable[[Body], Claim]:
    """Make a claim from plain Python, `body(**parameters)`, that returns a bool, a `Truth` or a condition.

    `variants` names false versions of the body, which show that the check can fail.
    """
    return _decorator(id, False, parameters, source, covers, expected, variants or {})
