"""The claim record, and the decorators that make one."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, TypeVar

from verify.discovery import REGISTRY
from verify.errors import InputError
from verify.kernel.statement import Body, Statement, expectation
from verify.run.plots import Plot
from verify.search.settings import Settings

if TYPE_CHECKING:
    from verify.probability.family import Family
    from verify.run.results import Examination
    from verify.syntax.typed.arguments import Typed

# From the gravest to the slightest.
ERRATUM_SORTS = ("proof gap", "missing hypothesis", "misprint")
ABOUT = (
    "expected",
    "source",
    "covers",
    "uses",
    "erratum",
    "reconstructed",
    "asymptotic",
    "costly",
    "variants",
    "proofs",
    "plot",
)
# These too, unless the body has a parameter of that name.
FOR_READERS = ("names", "main", "example_for")
_COQ_NAME = r"[^\W\d][\w']*"


@dataclass(frozen=True)
class Erratum:
    """What is wrong with a printed statement. Its correct form has the same id without "-as-printed"."""

    label: str
    sort: str
    repair: str
    # Whether the hypothesis may well stand in a part of the source that was not seen.
    may_stand_in_original: bool = False
    # What is wrong, in a sentence or two. A report says it before the repair.
    fault: str = ""
    # How the repair changes the meaning of other statements. The short answer says it.
    convention: str = ""

    def __post_init__(self) -> None:
        if self.sort not in ERRATUM_SORTS:
            raise InputError(
                f"the sort of an erratum is one of {', '.join(ERRATUM_SORTS)}, not {self.sort!r}"
            )


@dataclass(frozen=True)
class CoqProof:
    """A theorem about a claim, in a Coq file that is named relative to the claim's own file.

    The built-in claims name a file of `proofs/`, as in "Inequalities.v".
    """

    file: str
    theorem: str
    # What the theorem covers and what it assumes, in words.
    scope: str
    # Whether Coq is to match it to the claim. Only a theorem that matches makes the verdict `proved`.
    whole: bool = False
    # Whether it proves a counterexample, to a claim that is expected to be refuted.
    refutes: bool = False

    def __post_init__(self) -> None:
        file = Path(self.file)
        if file.suffix != ".v" or not re.fullmatch(_COQ_NAME, file.stem):
            raise InputError(f'a Coq file has a name like "My_lemma.v", not {self.file!r}')
        if not re.fullmatch(rf"{_COQ_NAME}(\.{_COQ_NAME})*", self.theorem):
            raise InputError(f"{self.theorem!r} is not the name of a Coq theorem")
        if not isinstance(self.scope, str) or not self.scope.strip():
            raise InputError(f"the scope of {self.theorem} must say in words what it covers")
        if self.whole and self.refutes:
            raise InputError(f"{self.theorem} cannot both prove the whole claim and refute it")


def _module_frame() -> FrameType | None:
    frame = inspect.currentframe()
    while frame is not None and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame


def _current_place() -> tuple[str, int]:
    frame = _module_frame()
    return (frame.f_globals.get("__name__", ""), frame.f_lineno) if frame else ("", 0)


@dataclass(frozen=True, eq=False, kw_only=True)
class Claim(Statement):
    """A statement, with where it comes from and what else is known of it."""

    source: str = ""
    covers: tuple[str, ...] = ()
    # The ids of the statements that its proof rests on.
    uses: tuple[str, ...] = ()
    erratum: Erratum | None = None
    # What people call it. The first is its title, and a report's search knows them all.
    names: tuple[str, ...] = ()
    # Whether it is a main theorem of its source.
    main: bool = False
    # Of a false claim that is no fault of the source: the theorem whose hypothesis it shows to be needed.
    example_for: str = ""
    # Whether the source lacks the statement, which is inferred from a proof or a hint.
    reconstructed: bool = False
    # For a claim about a limit: the remainder bound or rate that is really checked.
    asymptotic: str = ""
    proofs: Sequence[CoqProof] = ()
    # Computes a picture for the report, after the verdict.
    plot: Callable[[], Plot] | None = None
    # The module and the line of the Python that states it. A typed claim has none.
    made_at: tuple[str, int] = field(default_factory=_current_place)
    # The user's family, in a copy of a built-in claim.
    copied_for: Family | None = None
    # An audit gathers its own evidence.
    examiner: Callable[[Claim, Settings], Examination] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.proofs, Sequence) or not all(isinstance(p, CoqProof) for p in self.proofs):
            raise InputError(
                f'{self.id}: proofs must be a list, as in [CoqProof("Lemma.v", "lemma", "x > 0")]'
            )
        if not all(isinstance(text, str) for text in (*self.names, self.example_for)):
            raise InputError(f"{self.id}: names must be texts, and example_for an id")
        if self.example_for and (self.expected == "holds" or self.erratum):
            raise InputError(f'{self.id}: example_for needs expected="refuted", and no erratum')
        if self.expected == "holds" and any(proof.refutes for proof in self.proofs):
            raise InputError(f'{self.id}: a claim with a proof that refutes it needs expected="refuted"')


@dataclass(frozen=True)
class Located:
    """A claim, and the file that a worker process loads it from."""

    claim: Claim
    path: Path
    # If there is no file, the texts that the worker makes the claim of.
    typed: Typed | None = None


@dataclass(frozen=True)
class OpenStatement:
    """A statement of the source that no claim checks."""

    id: str
    statement: str
    source: str
    reason: str
    # Whether it is a main theorem of its source.
    main: bool = False


Entry = TypeVar("Entry", Claim, OpenStatement)


def leave_open(
    id: str, /, *, statement: str, reason: str, source: str = "", main: bool = False
) -> OpenStatement:
    """List a statement in the report as not checked, with the reason."""
    return register(OpenStatement(id, statement, source, reason, main))


def register(entry: Entry) -> Entry:
    """List `entry` in the module being imported, where a reused function name cannot hide it."""
    if frame := _module_frame():
        frame.f_globals.setdefault(REGISTRY, []).append(entry)
    return entry


def _decorator(id: str, is_formula: bool, arguments: dict[str, Any]) -> Callable[[Body], Claim]:
    if not isinstance(id, str):
        raise InputError('a claim needs an id, as in @claim("my-lemma")')
    about: dict[str, Any] = {"expected": expectation(id), "covers": (id,)}
    about |= {name: arguments.pop(name) for name in ABOUT if name in arguments}

    def decorate(body: Body) -> Claim:
        own = inspect.signature(body).parameters
        about.update({name: arguments.pop(name) for name in FOR_READERS if name in arguments.keys() - own})
        for name in {"covers", "uses", "names"} & about.keys():
            about[name] = (about[name],) if isinstance(about[name], str) else tuple(about[name])
        variants = {
            name: partial(body, **variant) if isinstance(variant, Mapping) else variant
            for name, variant in about.get("variants", {}).items()
        }
        fields: dict[str, Any] = about | {"variants": variants}
        return register(Claim(id, inspect.getdoc(body) or "", body, is_formula, arguments, **fields))

    return decorate


def claim(id: str, /, **arguments: Any) -> Callable[[Body], Claim]:
    """Make a formula from `body(let, **parameters)`, which declares variables and returns a condition.

    The docstring is the statement. An argument that is named like a field of `Claim` from `expected` on sets
    that field. Any other is a parameter of the body: a Hypothesis strategy, `Kinds` or a fixed value.
    """
    return _decorator(id, True, arguments)


def check(id: str, /, **arguments: Any) -> Callable[[Body], Claim]:
    """Make a claim from plain Python, `body(**parameters)`, that returns a bool, a `Truth` or a condition.

    It takes the same arguments as `claim`.
    """
    return _decorator(id, False, arguments)
