"""The catalogue's theorems are matched to its claims, and the match can fail."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
from marks import needs_coq

from verify.kernel.general.sorts import NotGeneral
from verify.prove.coq.building import Rejected, proofs_path
from verify.prove.coq.checker import Coq, Theorem
from verify.run.coq_checks import coq_statement
from verify.run.loading import catalogue_path, load
from verify.search.abstraction import varying_parameters
from verify.search.mutants.mutation import WITHOUT, mutants_of

pytestmark = needs_coq
ROOT = Path(__file__).parents[2]
BASELINE = json.loads((ROOT / "reports/baseline.json").read_text(encoding="utf-8"))["claims"]
HEADLINES = [
    "bregman-identity",
    "posterior-factorization",
    "fm-convex",
    "fm-increasing",
    "fm-extension",
    "jensen-gap-bound",
    "update-normalized",
    "variational-identity",
    "variational-optimality",
    "sequential-coherence",
]
APPLIES = """
Ltac applies instance theorem :=
  lazymatch type of instance with forall _, _ => fail "a hypothesis is left in" instance | _ => idtac end;
  lazymatch eval red in instance with context [theorem] => idtac end.
"""


@pytest.fixture(scope="module")
def claims():
    return {entry.claim.id: entry.claim for entry in load([catalogue_path()])}


@pytest.fixture(scope="module")
def coq():
    checker = Coq(patience=240)
    yield checker
    checker.clean_up()


def theorem_of(claim, statement):
    [proof] = [proof for proof in claim.proofs if proof.whole]
    return Theorem(proofs_path() / proof.file, proof.theorem, statement, is_built_in=True)


def test_the_baseline_holds_the_proofs(claims):
    matched = {id for id, claim in claims.items() if any(proof.whole for proof in claim.proofs)}
    assert {id for id in matched if BASELINE[id]["verdict"] != "proved"} == set()
    assert matched >= set(HEADLINES)
    assert len(matched) >= 40


@pytest.mark.parametrize("id", HEADLINES)
@pytest.mark.slow
def test_a_refuted_mutant_is_not_proved_by_the_theorem(claims, coq, id):
    mutants, statements = mutants_of(claims[id]), []
    refuted = [name for group in BASELINE[id]["mutants"] for name in group["refutes"]]
    for name in (name for name in refuted if not name.startswith(WITHOUT)):
        with suppress(NotGeneral):
            statements += [] if statements else [coq_statement(mutants[name])]
    theorem = theorem_of(claims[id], statements[0])
    with pytest.raises(
        Rejected, match=rf'is not a proof of the claim.*The term "\S*{theorem.name}" has type'
    ):
        coq.check(theorem)


@pytest.mark.slow
def test_each_general_theorem_is_applied_to_a_concrete_case(claims, coq, tmp_path):
    general = [claim for claim in claims.values() if varying_parameters(claim)]
    names = {proof.theorem: Path(proof.file).stem for c in general for proof in c.proofs if proof.whole}
    plain = [file.stem for file in proofs_path().glob("*.v") if b"From mathcomp" not in file.read_bytes()]
    lines = [f"From Verify Require Import {' '.join(plain)}.", APPLIES]
    lines += [f"Goal True. applies @{name}_instance @{file}.{name}. Abort." for name, file in names.items()]
    # The check of this theorem reads the axioms of them all.
    lines += ["Theorem applied : True.", *(f"pose @{name}_instance." for name in names), "exact I. Qed."]
    (tmp_path / "Applied.v").write_text("\n".join(lines), encoding="utf-8")
    assert len(names) >= 35
    assert coq.check(Theorem(tmp_path / "Applied.v", "applied")).statement == "True"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("w * integrate nu loss + KL nu pi", "w * integrate nu loss - KL nu pi", "does not compile"),
        (
            "Prop := measurable (reference S) loss.",
            "Prop := measurable (reference S) (fun t => loss t).",
            "or a definition that it reaches",
        ),
    ],
)
@pytest.mark.slow
def test_a_changed_definition_fails_the_gate(project, old, new, words):
    # In a clone, `python -m verify` takes the package, and so the catalogue, from the working folder.
    for folder in ("proofs", "properties", "verify"):
        shutil.copytree(ROOT / folder, project.folder / folder)
    gate = ["-k", "variational-identity and not boundary"]
    assert project.verify("accept", *gate, "--baseline", "accepted.json").returncode == 0
    assert project.verify(*gate, "--baseline", "accepted.json").returncode == 0
    definitions = project.folder / "proofs/Definitions.v"
    text = definitions.read_text(encoding="utf-8")
    assert old in text
    definitions.write_text(text.replace(old, new), encoding="utf-8")
    run = project.verify(*gate, "--baseline", "accepted.json")
    assert (run.returncode, words in run.stdout) == (1, True), run.stdout
