"""Makes an ordinary claim record of typed text, and judges it in a process of its own."""

from __future__ import annotations

import ast
import hashlib
from collections.abc import Generator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from verify.kernel.graph import Expr
from verify.kernel.statement import Expectation, Kinds, Let, expectation
from verify.run.claims import Claim, register
from verify.run.examine import gather
from verify.run.guard.process import direct_start
from verify.run.guard.worker import guarded
from verify.run.results import Examination, Result
from verify.search.settings import Settings
from verify.syntax.typed.arguments import Typed
from verify.syntax.typed.echo import echo
from verify.syntax.typed.reading import Reading
from verify.syntax.typed.tokens import spelled_out


@dataclass(frozen=True, eq=False)
class TypedBody:
    """The body of a typed claim. `tree` is its relation, which a mutant replaces."""

    reading: Reading
    tree: ast.expr

    def __call__(self, let: Let, dim: int = 0) -> Expr:
        region = self.reading.region(dim)
        values = {name: let(name, domain) for name, domain in region.domains.items()}
        for label, condition in region.hypotheses.items():
            let.assume(condition, label=label)
        return self.reading.interpreter(values | region.determined).condition(self.tree)

    def rewritten(self, tree: ast.AST) -> TypedBody:
        assert isinstance(tree, ast.expr)
        return replace(self, tree=tree)


def claim_of(record: Mapping[str, Any]) -> Claim:
    """The claim for `Typed.to_dict()`, which is also `origin["typed"]` of its result."""
    reading = Reading(Typed.from_dict(record))
    body = TypedBody(reading, reading.relation)
    # Text without a meaning is bad input, to be refused now rather than judged an error.
    for size in reversed(reading.sizes or [0]):
        body(Let(), size)
    read = echo(reading)
    clauses = [
        ("with", read.definitions),
        ("where", [" and ".join(read.conditions)] if read.conditions else []),
        ("for", [f"{name}: {read.domain[name]}" for name in (*reading.integers, *reading.shapes)]),
    ]
    statement = "; ".join(
        [read.statement, *(f"{word} {'; '.join(parts)}" for word, parts in clauses if parts)]
    )
    # The id seeds the search, so it must not depend on the spelling.
    id = "typed-" + hashlib.sha256(spelled_out(statement).encode()).hexdigest()[:8]
    parameters = {"dim": Kinds({f"dim={size}": size for size in reading.sizes})} if reading.sizes else {}
    return Claim(
        id,
        statement,
        body,
        True,
        parameters,
        has_default_sizes=reading.has_default_sizes,
        syntax=body,
        made_at=("", 0),
    )


def _gathered(typed: Typed, settings: Settings) -> Generator[Examination, None, None]:
    yield gather(claim_of(typed.to_dict()), settings)


def examine_guarded(claim: Claim, typed: Typed, settings: Settings, *, fork: bool = False) -> Result:
    """The result for `claim`, which was made of `typed`. A `fork` saves importing everything twice."""
    task = partial(_gathered, typed, settings)
    found = guarded(task, settings.timeout, direct_start(fork=fork), otherwise=Examination.stopped)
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


def claim_file(typed: Typed) -> str:
    """The source of a claim file that holds `typed`. Its texts are string literals and nothing else."""
    defaults = Typed("").to_dict()
    options = [f"{k}={v!r}" for k, v in typed.to_dict().items() if k != "relation" and v != defaults[k]]
    arguments = "".join(f"    {argument},\n" for argument in (repr(typed.relation), *options))
    return f"from verify import typed_claim\n\ntyped_claim(\n{arguments})\n"
