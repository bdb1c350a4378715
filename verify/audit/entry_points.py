"""The two ways to audit a function against a formula: as a claim, or for an answer at once."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from html import escape
from pathlib import Path
from typing import Any, NoReturn

from verify.audit.auditor import Audit
from verify.audit.calls.arguments import arguments_of
from verify.audit.calls.target import target_of
from verify.audit.known import KnownFault
from verify.audit.terms import Terms
from verify.errors import InputError
from verify.kernel.statement import expectation
from verify.report.answer import aligned
from verify.report.plain_text import details
from verify.run.audit_findings import AuditResult, AuditVerdict, Finding
from verify.run.claims import Claim, register
from verify.run.examine import examine
from verify.run.results import Examination, Result
from verify.search.settings import Settings
from verify.syntax.typed.arguments import Typed
from verify.syntax.typed.reading import Reading


@dataclass(frozen=True, repr=False)
class AuditAnswer:
    """What an audit found."""

    result: Result

    @property
    def audit(self) -> AuditResult:
        assert self.result.audit
        return self.result.audit

    @property
    def verdict(self) -> AuditVerdict:
        return self.audit.verdict

    @property
    def findings(self) -> list[Finding]:
        return self.audit.findings

    def to_dict(self) -> dict[str, Any]:
        whole = asdict(self.result)
        return asdict(self.audit) | {name: whole[name] for name in ("statement", "reason", "cases", "reach")}

    def __bool__(self) -> NoReturn:
        raise TypeError(f"an answer is not true or false: use .verdict, which is {self.verdict!r}")

    def __repr__(self) -> str:
        statement, *evidence = details(self.result)
        return aligned([statement, ("verdict", self.verdict), *evidence])

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"


def claim_for(
    function: Callable[..., Any] | str,
    formula: str,
    folder: Path,
    args: str | Sequence[str],
    known: KnownFault | Sequence[KnownFault],
    domain: dict[str, Any],
    **options: Any,
) -> Claim:
    """`options` are the further fields of `Terms`."""
    arguments = arguments_of(args)
    variables = [argument.variable for argument in arguments if argument.variable]
    reading = Reading(Typed.from_dict({"relation": formula, **domain}), variables)
    faults: Any = known if isinstance(known, list | tuple) else [known]
    terms = Terms(target_of(function, folder), reading, arguments, faults, **options)

    def examiner(claim: Claim, settings: Settings) -> Examination:
        return Audit(terms, claim, settings).examination()

    def agrees() -> bool:
        return examine(claim).status == 0

    id = "audit-" + re.sub(r"[^\w.]+", "-", terms.target.name).strip("-")[:60] + "-gradient" * terms.gradient
    claim = Claim(id, terms.statement(terms.dtype or "float64"), agrees, False, examiner=examiner)
    return claim


def audit_claim(
    id: str,
    function: Callable[..., Any] | str,
    formula: str,
    *,
    args: str | Sequence[str],
    strict: bool = False,
    max_ulps: float | None = None,
    dtype: str | None = None,
    gradient: bool = False,
    batch_axis: int | None = None,
    known: KnownFault | Sequence[KnownFault] = (),
    source: str = "",
    **domain: Any,
) -> Claim:
    """Put an audit into a claim file or a test module. The arguments are as for `audit_function`.

    A "file.py:function" is looked for beside the calling file first.
    """
    folder = Path(inspect.stack(0)[1].filename).parent
    options = {"strict": strict, "max_ulps": max_ulps, "dtype": dtype, "gradient": gradient}
    claim = claim_for(function, formula, folder, args, known, domain, batch_axis=batch_axis, **options)

    def examiner(registered: Claim, settings: Settings) -> Examination:
        assert claim.examiner
        try:
            return claim.examiner(registered, settings)
        except InputError as error:
            return Examination.failed(str(error))

    return register(
        replace(claim, id=id, source=source, covers=(id,), expected=expectation(id), examiner=examiner)
    )


def audit_function(
    function: Callable[..., Any] | str,
    formula: str,
    *,
    args: str | Sequence[str],
    strict: bool = False,
    max_ulps: float | None = None,
    dtype: str | None = None,
    gradient: bool = False,
    batch_axis: int | None = None,
    known: KnownFault | Sequence[KnownFault] = (),
    seed: int = Settings.seed,
    profile: str = Settings.profile,
    cases: int | None = None,
    timeout: float = Settings.timeout,
    **domain: Any,
) -> AuditAnswer:
    """What `verify audit` does. `function` is a callable, "module:function" or "file.py:function".

    `args` names the variables of `formula` in the order of the call, and `domain` is as for `check_claim`.

    >>> audit_function("math:log1p", "log(1 + x)", args="x", where="x > -1", cases=300).verdict
    'agrees'
    """
    settings = Settings(seed=seed, profile=profile, cases=cases, timeout=timeout)
    options = {"strict": strict, "max_ulps": max_ulps, "dtype": dtype, "gradient": gradient}
    claim = claim_for(function, formula, Path(), args, known, domain, batch_axis=batch_axis, **options)
    return AuditAnswer(examine(claim, settings))
