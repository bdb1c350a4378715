"""Lists the Coq proofs of a claim in its result, and has them checked while other claims are judged."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from verify.kernel.statement import Formula
from verify.prove.attempts import goal_of, weigh_proofs
from verify.prove.coq import checker as coq
from verify.prove.coq import translation as coq_statement
from verify.run.claims import Claim, CoqProof, Kinds, Located
from verify.run.loading import catalogue_path
from verify.run.results import Proof, Result, Verdict
from verify.search.settings import Settings
from verify.search.structures import is_strategy

NO_COQ = "Coq is not installed; get it with `apt install coq` or `brew install coq`"
# A whole file may take as long as this many cases.
_PATIENCE = 4


def _is_generated(claim: Claim, proof: CoqProof) -> bool:
    """Whether `proof` has to prove the very formula of the claim, which then has only one."""
    varies = any(isinstance(value, Kinds) or is_strategy(value) for value in claim.parameters.values())
    return proof.whole and claim.is_formula and not varies


def listed_proofs(claim: Claim, formula: Formula | None) -> list[Proof]:
    """The Coq proofs of `claim` before Coq has run, with the statement that each has to prove, if any."""
    proofs = []
    for named in claim.proofs:
        proof = Proof("coq", "not-run", named.scope, named.whole, refutes=named.refutes)
        proof.file, proof.theorem, proof.generated = named.file, named.theorem, _is_generated(claim, named)
        if proof.generated and formula is not None:
            try:
                proof.statement = coq_statement.statement(goal_of(formula))
            except coq_statement.NotExpressible as reason:
                proof.status = "failed"
                proof.reason = f"whole=True needs a formula that can be stated in Coq, but {reason}"
        proofs.append(proof)
    return proofs


def _file(entry: Located, name: str) -> Path:
    folder = coq.proofs_path() if entry.path.is_relative_to(catalogue_path()) else entry.path.parent
    return (folder / name).parent.resolve() / Path(name).name


class CoqChecks:
    """Runs Coq in a thread of its own. Runs that share one compile nothing twice."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._obstacle = "proofs are switched off" if not settings.proofs else ""
        self._obstacle = self._obstacle or ("" if coq.is_installed() else NO_COQ)
        self._coq = coq.Coq(_PATIENCE * settings.timeout)
        self._thread = ThreadPoolExecutor(1)

    def close(self) -> None:
        self._coq.stop()
        self._thread.shutdown(cancel_futures=True)
        self._coq.clean_up()

    def start(self, entries: Iterable[Located]) -> None:
        """Begin with the proofs that need nothing from the claim's own process."""
        by_folder = defaultdict(list)
        for entry in () if self._obstacle else entries:
            for proof in entry.claim.proofs:
                if not _is_generated(entry.claim, proof):
                    file = _file(entry, proof.file)
                    by_folder[file.parent].append(coq.Theorem(file, proof.theorem))
        for theorems in by_folder.values():
            self._thread.submit(self._coq.prepare, theorems)

    def complete(self, entry: Located, result: Result) -> Future[Result]:
        """`result`, once its Coq proofs are checked and weighed."""
        return self._thread.submit(self._complete, entry, result)

    def _complete(self, entry: Located, result: Result) -> Result:
        for proof in result.proofs:
            if proof.method == "coq" and proof.status == "not-run":
                self._check(entry, proof, result)
        weigh_proofs(result)
        skipped = [proof for proof in result.proofs if proof.status == "not-run"]
        if skipped and result.status == 0 and (result.timed_out or self._settings.require_proofs):
            result.verdict = Verdict.UNDECIDED
            result.reason = f"its {skipped[0].method} proof was not run: {skipped[0].reason}"
        return result

    def _check(self, entry: Located, proof: Proof, result: Result) -> None:
        if self._obstacle or (proof.generated and not proof.statement):
            proof.reason = self._obstacle or "the claim gave no formula to prove"
            return
        try:
            theorem = coq.Theorem(_file(entry, proof.file), proof.theorem, proof.statement)
            proof.statement, proof.status = self._coq.statement_of(theorem), "checked"
        except coq.Rejected as reason:
            proof.status, proof.reason = "failed", str(reason)
        except coq.OutOfTime as reason:
            proof.reason, result.timed_out = str(reason), True
