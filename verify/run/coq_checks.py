"""Lists the Coq proofs of a claim in its result, and has them checked while other claims are judged."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace

from verify.kernel.evidence import Proof
from verify.kernel.general.sorts import NotGeneral
from verify.prove.coq import checker, translation
from verify.run.baseline.digest import digest
from verify.run.claims import Claim, Located
from verify.run.loading import catalogue_of
from verify.run.results import Examination
from verify.search.abstraction import Case, general_statement, varying_parameters
from verify.search.settings import Settings

NO_COQ = "Coq is not installed; get it with `apt install coq` or `brew install coq`"
# A whole file may take as long as this many cases.
_PATIENCE = 4


def coq_statement(claim: Claim, tested: Sequence[Case] = ()) -> str:
    """What a theorem has to state to prove `claim`. Raises `NotGeneral`."""
    return translation.statement(general_statement(claim, tested))


def listed_proofs(claim: Claim, tested: Sequence[Case] | None) -> list[Proof]:
    """The Coq proofs of `claim` before Coq has run. One of the whole claim is given its statement.

    If `tested` is None, the body of the claim is not called.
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
        elif named.whole:
            proof = replace(proof, whole=True, generated=True, statement=wanted)
        proofs.append(proof)
    return proofs


def _theorem(entry: Located, file: str, name: str, statement: str = "") -> checker.Theorem:
    """A catalogue keeps its proofs in the folder beside it. Any other claim names them from its own file."""
    catalogue = catalogue_of(entry.path)
    path = (catalogue.with_name("proofs") if catalogue else entry.path.parent) / file
    folder = path.parent.resolve()
    is_built_in = catalogue is not None or folder == checker.proofs_path()
    return checker.Theorem(folder / path.name, name, statement, is_built_in)


class CoqChecks:
    """Runs Coq in a thread of its own. Runs that share one compile nothing twice."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._can_run = settings.proofs and checker.is_installed()
        self._coq = checker.Coq(_PATIENCE * settings.timeout)
        self._thread = ThreadPoolExecutor(1)

    def close(self) -> None:
        """Stop Coq, and remove what it compiled."""
        self._coq.stop()
        self._thread.shutdown(cancel_futures=True)
        self._coq.clean_up()

    def start(self, entries: Iterable[Located]) -> None:
        """Begin with the proofs that need nothing from the claim's own process."""
        by_folder = defaultdict(list)
        for entry in entries if self._can_run else ():
            for proof in entry.claim.proofs:
                if not proof.whole:
                    theorem = _theorem(entry, proof.file, proof.theorem)
                    by_folder[theorem.file.parent, theorem.is_built_in].append(theorem)
        for theorems in by_folder.values():
            self._thread.submit(self._coq.prepare, theorems)

    def complete(self, entry: Located, examination: Examination) -> Future[Examination]:
        """`examination`, once its Coq proofs are checked."""

        def completed() -> Examination:
            # A claim whose process gave no evidence has not listed them.
            proofs = examination.evidence.proofs or listed_proofs(entry.claim, None)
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
        if not self._can_run:
            return replace(proof, obstacle="no Coq", reason=NO_COQ)
        if proof.generated and not proof.statement:
            return replace(proof, reason="the claim gave no formula to prove")
        try:
            checked = self._coq.check(_theorem(entry, proof.file, proof.theorem, proof.statement))
            return replace(
                proof, status="checked", statement=checked.statement, digest=digest(checked.meaning)
            )
        except checker.Rejected as reason:
            return replace(proof, status="failed", reason=str(reason))
        except checker.OutOfTime as reason:
            return replace(proof, obstacle="time", reason=str(reason))
