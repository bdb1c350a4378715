"""Makes an ordinary claim record of typed text, and judges it in a process of its own."""

from __future__ import annotations

import ast
import hashlib
from collections.abc import Generator, Mapping, Sequence
from concurrent.futures import wait
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from verify.kernel.graph import Expr
from verify.kernel.numbers import meter
from verify.kernel.statement import Expectation, Kinds, Let, expectation
from verify.run.claims import Claim, register
from verify.run.coq_checks import CoqChecks, awaits_coq
from verify.run.examine import gather
from verify.run.guard.process import PULSE_SECONDS, direct_start
from verify.run.guard.watch import is_interrupted
from verify.run.guard.worker import guarded
from verify.run.results import Examination, Result
from verify.search.mutants.mutation import WITHOUT
from verify.search.settings import Settings
from verify.syntax.typed.arguments import Typed
from verify.syntax.typed.echo import Echo, echo
from verify.syntax.typed.parser import written
from verify.syntax.typed.reading import Reading
from verify.syntax.typed.scene import Scene, region_of
from verify.syntax.typed.settings import Setting, settings_of
from verify.syntax.typed.sizes import Size
from verify.syntax.typed.tokens import spelled_out


@dataclass(frozen=True, eq=False)
class TypedBody:
    """The body of a typed claim. `tree` is its relation, which a mutant replaces."""

    reading: Reading
    tree: ast.expr
    echo: Echo

    def __call__(self, let: Let, dim: Size = 0, law: str = "", case: tuple[Size, str] | None = None) -> Expr:
        """A claim over both sizes and laws gets them as one `case`."""
        dim, law = case or (dim, law)
        region = region_of(self.reading, dim, law)
        for name, domain in region.domains.items():
            let(name, domain)
        for label, condition in region.hypotheses.items():
            let.assume(condition, label=label)
        return Scene(self.reading, dim, law, region.determined).conclusion(self.tree, let)

    def rewritten(self, tree: ast.AST) -> TypedBody:
        assert isinstance(tree, ast.expr)
        return replace(self, tree=tree)


def claim_of(record: Mapping[str, Any]) -> Claim:
    """The claim for `Typed.to_dict()`, which is also `origin["typed"]` of its result."""
    reading = Reading(Typed.from_dict(record))
    # Text without a meaning is bad input, to be refused now rather than judged an error.
    settings, is_whole = settings_of(reading)
    read = echo(reading, settings)
    body = TypedBody(reading, reading.relation, read)
    clauses = [
        ("with", read.definitions),
        ("where", [" and ".join(read.conditions)] if read.conditions else []),
        (
            "for",
            [
                f"{name}: {read.domain[name]}"
                for name in (*reading.integers, *reading.shapes)
                if name in read.domain
            ],
        ),
        (
            "random",
            [f"{name} ~ {written(law)}" if law else name for name, law in reading.random.laws.items()],
        ),
        ("with", [f"{name}: {shape}" for name, shape in reading.functions.items()]),
    ]
    statement = "; ".join(
        [read.statement, *(f"{word} {'; '.join(parts)}" for word, parts in clauses if parts)]
    )
    # The id seeds the search, so it must not depend on the spelling.
    id = "typed-" + hashlib.sha256(spelled_out(statement).encode()).hexdigest()[:8]
    # No hypothesis stands for what the laws are built to meet, so there is none to drop.
    variants = {
        WITHOUT + label: replace(body, reading=reading.without(label)) for label in reading.constructed
    }
    return Claim(
        id,
        statement,
        body,
        True,
        _parameters(reading, settings),
        has_default_sizes=not is_whole,
        syntax=body,
        variants=variants,
        made_at=("", 0),
    )


def _parameters(reading: Reading, settings: Sequence[Setting]) -> dict[str, Kinds]:
    if not (reading.sizes or reading.random.bare):
        return {}
    name = "dim" if not reading.random.bare else "case" if reading.sizes else "law"
    options = {s.name: {"dim": s.size, "law": s.law, "case": (s.size, s.law)}[name] for s in settings}
    optional = frozenset(setting.name for setting in settings if setting.is_optional)
    return {name: Kinds(options, optional, may_be_empty=bool(reading.random.bare))}


def typed_examinations(typed: Typed, settings: Settings) -> Generator[Examination, None, None]:
    yield gather(claim_of(typed.to_dict()), settings)


def examine_guarded(claim: Claim, typed: Typed, settings: Settings, *, fork: bool = False) -> Result:
    """The result for `claim`, which was made of `typed`. A `fork` saves importing everything twice."""
    task = partial(typed_examinations, typed, settings)
    found = guarded(task, settings.timeout, direct_start(fork=fork), otherwise=Examination.stopped)
    if awaits_coq(found, settings):
        with closing(CoqChecks(settings)) as coq:
            checking = coq.check_certificates({claim.id: found})
            while not (wait([checking], PULSE_SECONDS).done or is_interrupted()):
                meter.cases += 1
            # Ctrl-C also reaches Coq, which must not look like a proof that failed.
            found = found if is_interrupted() else checking.result()[claim.id]
    return Result.of(claim, found, {"typed": typed.to_dict()}, typed.command(settings))


def typed_claim(
    relation: str,
    *,
    id: str | None = None,
    source: str = "",
    expected: Expectation | None = None,
    **domain: Any,
) -> Claim:
    """Put a typed claim into a claim file. `domain` is as for `check_claim`."""
    claim = claim_of({"relation": relation, **domain})
    id = id or claim.id
    return register(replace(claim, id=id, source=source, covers=(id,), expected=expected or expectation(id)))


def claim_call(typed: Typed, **about: str) -> str:
    """The source of the call that makes `typed`. Its texts are string literals and nothing else."""
    defaults = Typed("").to_dict()
    options = {k: v for k, v in typed.to_dict().items() if k != "relation" and v != defaults[k]} | about
    arguments = [repr(typed.relation), *(f"{name}={value!r}" for name, value in options.items())]
    return "typed_claim(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")\n"


def claim_file(typed: Typed) -> str:
    return f"from verify import typed_claim\n\n{claim_call(typed)}"
