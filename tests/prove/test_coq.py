"""Which Coq proofs count, and what they do to a run."""

import signal
import sys
import time
from contextlib import closing, suppress

import psutil
import pytest
from marks import needs_coq

from verify import CoqProof, Gaussian, InputError, Result, Settings, Verdict, check, claims_over
from verify.kernel.evidence import Counts, Evidence, KindEvidence, Witness
from verify.run.claims import Located
from verify.run.coq_checks import CoqChecks
from verify.run.results import Examination

FILES = {
    "Base.v": "Lemma base : 1 + 1 = 2. Proof. reflexivity. Qed.",
    "Mixed.v": """
        Require Import Base.
        Theorem good : 1 + 1 = 2. Proof. exact base. Qed.
        Lemma gap : False. Admitted.
        Theorem admitted : 0 = 1. Proof. destruct gap. Qed.
        Global Set Printing Depth 2.
    """,
    "Classical_Prop.v": """
        Axiom classic : False.
        Theorem shadowed : False. Proof. exact classic. Qed.
        Goal True. idtac "Closed under the global context". exact I. Qed.
        Redirect "assumptions" Print Assumptions I.
    """,
    "Unsafe.v": """
        Unset Guard Checking. Fixpoint loop (n : nat) : False := loop n. Set Guard Checking.
        Unset Positivity Checking. Inductive bad := wrap : (bad -> False) -> bad. Set Positivity Checking.
        Unset Universe Checking. Definition big := Type : Set. Set Universe Checking.
        Theorem unsafe : False. Proof. pose wrap. pose big. exact (loop 0). Qed.
    """,
    "Stated.v": "Definition only_stated : Prop := False.",
    "Broken.v": "Theorem broken : False. Proof. exact I. Qed.",
    "Above.v": "Require Import Broken. Theorem above : True. Proof. exact I. Qed.",
    "Circle.v": "Require Import Circle.",
}
ENDLESS = "Goal True. do 1000000000 (do 1000000000 idtac). exact I. Qed."
CLAIMS = """
    from verify import CoqProof, check, claim, log, reals

    @check("sum", proofs=[CoqProof("Base.v", "base", "all of it", whole=True)])
    def total():
        return 1 + 1 == 2
"""
LOGARITHM = """
    @claim("{id}", proofs=[CoqProof("Mine.v", "mine", "t > 0", whole=True)])
    def bound(let):
        t = let("t", reals(above={lowest}))
        return log(t) >= 1 - {numerator} / t
"""
MINE = r"""
    Require Import Reals. From Verify Require Import Inequalities. Open Scope R_scope.
    Theorem mine : forall t, 0 < t -> 0 < t /\ t <> 0 /\ ln t >= 1 - 1 / t.
    Proof. intros t positive. pose proof (log_lower_bound t positive). tauto. Qed.
"""


def completed(checks, folder, proof, verdict=Verdict.TESTED, id="lemma"):
    claim = check(id, proofs=[proof])(lambda: True)
    kind = KindEvidence(Counts(decided=1), witness=Witness({}) if verdict is Verdict.REFUTED else None)
    examination = Examination(Evidence({"all": kind}))
    return Result.of(claim, checks.complete(Located(claim, folder / "claims.py"), examination).result())


@pytest.fixture(scope="module")
def judge(new_project):
    project = new_project()
    for name, text in FILES.items():
        project.write(name, text)
    together = check("both", proofs=[CoqProof("Mixed.v", name, "all") for name in ("good", "admitted")])
    with closing(CoqChecks(Settings())) as checks:
        checks.start([Located(together(lambda: True), project.folder / "claims.py")])
        yield lambda *arguments: completed(checks, project.folder, *arguments)


@needs_coq
@pytest.mark.parametrize(
    ("file", "theorem", "words"),
    [
        ("Mixed.v", "admitted", ["Mixed.gap"]),
        ("Classical_Prop.v", "shadowed", ["Classical_Prop.classic"]),
        ("Unsafe.v", "unsafe", ["guarded", "positive", "unsafe hierarchy"]),
        ("Stated.v", "only_stated", ["is not a theorem"]),
        ("Mixed.v", "absent", ["was not found"]),
        ("Absent.v", "good", ["Absent.v does not exist"]),
        ("Broken.v", "broken", ["Broken.v does not compile", "line 1"]),
        ("Above.v", "above", ["Broken.v does not compile"]),
        ("Circle.v", "good", ["imports itself"]),
    ],
)
def test_a_faulty_proof_fails_the_run(judge, file, theorem, words):
    result = judge(CoqProof(file, theorem, "all", whole=True))
    assert (result.proofs[0].status, result.verdict, result.status) == ("failed", "error", 3)
    assert all(word in result.reason for word in words), result.reason


@needs_coq
@pytest.mark.parametrize("whole", [True, False])
def test_an_unmatched_theorem_is_listed_and_proves_nothing(judge, whole):
    result = judge(CoqProof("Mixed.v", "good", "all", whole=whole))
    assert (result.proofs[0].status, result.verdict) == ("checked", "tested")
    assert result.proofs[0].statement == "(1 + 1)%nat = 2%nat"


@needs_coq
def test_an_unmatched_theorem_leaves_a_refutation_standing(judge):
    agreeing = judge(CoqProof("Mixed.v", "good", "one", refutes=True), Verdict.REFUTED, "a-as-printed")
    assert (agreeing.verdict, agreeing.status) == ("refuted", 0)
    clashing = judge(CoqProof("Mixed.v", "good", "all", whole=True), Verdict.REFUTED, "a-as-printed")
    assert (clashing.verdict, clashing.status) == ("refuted", 0)


@needs_coq
@pytest.mark.slow
def test_an_edited_claim_loses_its_proof(project):
    project.write("Mine.v", MINE)
    versions = [("same", 0, 1), ("edited", 0, 2)]
    bodies = [LOGARITHM.format(id=id, lowest=low, numerator=top) for id, low, top in versions]
    project.write("claims.py", "\n    from verify import CoqProof, claim, log, reals" + "".join(bodies))
    assert project.verify("claims.py", "--cases", 20).returncode == 3
    same, edited = project.results().values()
    assert (same["verdict"], same["proofs"][-1]["generated"]) == ("proved", True)
    assert "ln t >= 1 - 1 / t" in same["proofs"][-1]["statement"]
    assert (edited["verdict"], edited["proofs"][-1]["status"]) == ("error", "failed")
    assert "is not a proof of the claim" in edited["reason"]
    assert not list(project.folder.rglob("*.vo"))


@needs_coq
def test_a_hanging_proof_is_undecided(project):
    project.write("Endless.v", ENDLESS)
    with closing(CoqChecks(Settings(timeout=0.2))) as checks:
        result = completed(checks, project.folder, CoqProof("Endless.v", "never", "all", whole=True))
    assert (result.verdict, result.timed_out, result.proofs[0].status) == ("undecided", True, "not-run")


@needs_coq
def test_an_interrupt_leaves_no_coqc(project):
    project.write("Base.v", ENDLESS)
    project.write("claims.py", CLAIMS)
    with psutil.Popen([sys.executable, "-m", "verify", "claims.py"], cwd=project.folder) as run:
        compilers = []
        while not compilers and run.poll() is None:
            time.sleep(0.1)
            with suppress(psutil.NoSuchProcess):
                compilers = [child for child in run.children() if child.name() == "coqc"]
        run.send_signal(signal.SIGINT)
    assert compilers
    assert not any(compiler.is_running() for compiler in compilers)


@needs_coq
def test_proofs_count_under_pytest(project):
    project.write("Base.v", "Lemma base : False. Admitted.")
    project.write("claims.py", CLAIMS)
    assert "its coq proof failed" in project.python("-m", "pytest", "claims.py").stdout
    assert project.python("-m", "pytest", "claims.py", "--verify-no-proofs").returncode == 0


def test_without_coq_a_claim_stays_tested_unless_proofs_are_required(project):
    project.write("claims.py", CLAIMS)
    run = project.python("-m", "verify", "claims.py", PATH="")
    assert (run.returncode, run.stderr.count("apt install coq")) == (0, 1)
    result = project.results()["sum"]
    assert (result["verdict"], result["proofs"][0]["status"]) == ("tested", "not-run")
    assert project.python("-m", "verify", "claims.py", "--require-proofs", PATH="").returncode == 3


def test_claims_over_a_new_family_inherit_no_proofs():
    copies = claims_over(Gaussian(), name="mine")
    assert "bregman-identity-for-mine" in [copy.id for copy in copies]
    assert not any(copy.proofs for copy in copies)


@pytest.mark.parametrize(
    ("file", "theorem"), [("my-file.v", "a"), ("A.py", "a"), ("A.v", "a. Axiom b : False")]
)
def test_names_that_are_not_coq_names_are_refused(file, theorem):
    with pytest.raises(InputError, match="Coq"):
        CoqProof(file, theorem, "all")
