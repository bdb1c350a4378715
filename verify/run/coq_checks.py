"""Lists the Coq proofs of a claim in its result, and has them checked while other claims are judged."""

from __future__ import annotations

import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from verify.kernel.evidence import Proof
from verify.kernel.general.sorts import NotGeneral
from verify.prove.coq import checker, translation
from verify.prove.coq.building import OutOfTime, Rejected, proofs_path
from verify.prove.coq.installation import Unavailable
from verify.run.baseline.digest import digest
from verify.run.claims import Claim, Located
from verify.run.guard import watch
from verify.run.loading import catalogue_of
from verify.run.results import Examination
from verify.search.abstraction import Case, general_statement, varying_parameters
from verify.search.settings import Settings

# A whole file may take as long as this many cases.
_PATIENCE = 4
_MOST_SHOWN = 3


def coq_statement(claim: Claim, tested: Sequence[Case] = ()) -> str:
    """What a theorem has to state to prove `claim`. Raises `NotGeneral`."""
    return translation.statement(general_statement(claim, tested))


def listed_proofs(claim: Claim, tested: Sequence[Case] | None) -> list[Proof]:
    """The Coq proofs of `claim` before Coq has run. One of the whole claim is given its statement.

    If `tested` is None, the body of the claim is not called, and nothing is matched.
    """
    wanted, fault = "", ""
    if tested is not None and any(named.whole for named in claim.proofs):
        try:
            wanted = coq_statement(claim, tested)
        except NotGeneral as reason:
            fault = str(reason)
    is_fatal = bool(fault) and claim.is_formula and not varying_parameters(claim)
    proofs = []
    for named in claim.proofs:
        proof = Proof("coq", "not-run", named.scope, False, "", named.refutes, named.file, named.theorem)
        if named.whole and is_fatal:
            cause = f"whole=True needs a formula that can be stated in Coq, but {fault}"
            proof = replace(proof, status="failed", reason=cause)
        elif named.whole and fault:
            proof = replace(proof, reason=f"Coq cannot match it to the claim: {fault}")
        elif named.whole and wanted:
            proof = replace(proof, whole=True, generated=True, statement=wanted)
        proofs.append(proof)
    return proofs


def _theorem(entry: Located, file: str, name: str, statement: str = "") -> checker.Theorem:
    """A catalogue keeps its proofs in the folder beside it. Any other claim names them from its own file."""
    catalogue = catalogue_of(entry.path)
    path = (catalogue.with_name("proofs") if catalogue else entry.path.parent) / file
    folder = path.parent.resolve()
    is_built_in = catalogue is not None or folder == proofs_path()
    return checker.Theorem(folder / path.name, name, statement, is_built_in)


def awaits_coq(examination: Examination, settings: Settings) -> bool:
    """Whether it has a proof from certificates that Coq is to check too."""
    return settings.sends_certificates_to_coq and any(proof.source for proof in examination.evidence.proofs)


@contextmanager
def _shown_as_checking(name: str, examination: Examination) -> Iterator[None]:
    """The terminal says meanwhile how far the claim has come."""
    account = replace(examination, stage="tested, and Coq is checking a proof")
    watch.running[name] = time.monotonic() - examination.details.get("seconds", 0), lambda: account
    try:
        yield
    finally:
        watch.running.pop(name, None)


def _after_coq(proof: Proof, problem: Exception | None) -> Proof:
    """A proof that the exact checker accepted. Only a rejection by Coq counts against it."""
    if problem is None:
        return replace(proof, method="coq", generated=True)
    if isinstance(problem, Rejected):
        reason = f"INTERNAL ERROR: the exact checker accepts its certificate, and Coq does not: {problem}"
        return replace(proof, method="coq", generated=True, status="failed", reason=reason)
    return replace(proof, reason=f"Coq did not check it: {problem}")


class CoqChecks:
    """Runs Coq in a thread of its own. Runs that share one compile nothing twice."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._coq = checker.Coq(_PATIENCE * settings.timeout)
        self._thread = ThreadPoolExecutor(1)

    def close(self) -> None:
        """Stop Coq, and remove what it compiled."""
        self._coq.stop()
        self._thread.shutdown(cancel_futures=True)
        self._coq.clean_up()

    def start(self, entries: Iterable[Located]) -> None:
        """Compile the files, which needs nothing from the claims' own processes."""
        theorems = [_theorem(entry, p.file, p.theorem) for entry in entries for p in entry.claim.proofs]
        if self._settings.proofs:
            self._thread.submit(self._coq.compile, theorems)

    def prepare(self, examined: Iterable[tuple[Located, Examination]]) -> None:
        """Check their theorems together, which is far quicker than one by one."""
        theorems = [
            _theorem(entry, proof.file, proof.theorem, proof.statement)
            for entry, examination in examined
            for proof in examination.evidence.proofs
            if proof.method == "coq" and proof.status == "not-run"
        ]
        if self._settings.proofs:
            self._thread.submit(self._coq.prepare, theorems)

    def check_certificates(self, examined: Mapping[str, Examination]) -> Future[dict[str, Examination]]:
        """The same examinations by id, once Coq has checked all their proofs from certificates together."""

        def checked() -> dict[str, Examination]:
            proofs = {id: found.evidence.proofs for id, found in examined.items()}
            with ExitStack() as stack:
                for id in list(examined)[:_MOST_SHOWN]:
                    stack.enter_context(_shown_as_checking(id, examined[id]))
                problems = self._coq.check_generated(
                    p.source for own in proofs.values() for p in own if p.source
                )
            for id, own in proofs.items():
                proofs[id] = tuple(_after_coq(p, problems[p.source]) if p.source else p for p in own)
            return {
                id: replace(found, evidence=replace(found.evidence, proofs=proofs[id]))
                for id, found in examined.items()
            }

        return self._thread.submit(checked)

    def complete(self, entry: Located, examination: Examination) -> Future[Examination]:
        """`examination`, once its Coq proofs are checked."""

        def completed() -> Examination:
            # A claim whose process gave no evidence has not listed them.
            proofs = examination.evidence.proofs or listed_proofs(entry.claim, None)
            if awaits_coq(examination, self._settings):
                problems = self._coq.check_generated(proof.source for proof in proofs if proof.source)
                proofs = [_after_coq(p, problems[p.source]) if p.source else p for p in proofs]
            checked = tuple(
                self._checked(entry, proof) if proof.status == "not-run" else proof for proof in proofs
            )
            evidence = replace(
                examination.evidence, proofs=checked, requires_proofs=self._settings.require_proofs
            )
            return replace(examination, evidence=evidence)

        return self._thread.submit(completed)

    def _checked(self, entry: Located, proof: Proof) -> Proof:
        if not self._settings.proofs:
            return replace(proof, obstacle="switched off", reason="proofs are switched off")
        try:
            checked = self._coq.check(_theorem(entry, proof.file, proof.theorem, proof.statement))
            return replace(
                proof, status="checked", statement=checked.statement, digest=digest(checked.meaning)
            )
        except Rejected as reason:
            if proof.generated and varying_parameters(entry.claim):
                # It may be a sound theorem about the claim, in other terms than those of Definitions.v.
                unmatched = replace(proof, whole=False, generated=False, statement="", reason=str(reason))
                return self._checked(entry, unmatched)
            return replace(proof, status="failed", reason=str(reason))
        except OutOfTime as reason:
            return replace(proof, obstacle="time", reason=str(reason))
        except Unavailable as reason:
            return replace(proof, obstacle="no Coq", reason=str(reason))
