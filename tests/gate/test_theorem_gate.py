"""The gate notices when a Coq theorem comes to state something else, and only then."""

import json
import shutil

import pytest

from verify.prove.coq.definitions import reached_source

BASE = """
Definition small (n : nat) : Prop := n < 5.
Definition unused := 0.
"""
MAIN = """
Require Import Base.
Definition fine (n : nat) : Prop := small n.
Record bounded := { value : nat; bound : value < 7 }.
Notation "a <<< b" := (a + 1 < b) (at level 70).
Definition apart := 1 <<< 3.
Definition scripted : Prop. exact (2 = 2). Defined.
Section Assuming.
  Variable k : nat.
  Hypothesis positive : 0 < k.
  Theorem in_section : 0 < k. Proof. exact positive. Qed.
End Assuming.
Theorem plain : 1 + 1 = 2. Proof. repeat constructor. Qed.
Theorem by_definition : fine 1. Proof. repeat constructor. Qed.
Theorem by_record : forall b : bounded, value b = value b. Proof. reflexivity. Qed.
Theorem by_notation : apart. Proof. repeat constructor. Qed.
Theorem by_script : scripted. Proof. repeat constructor. Qed.
Theorem untouched : 3 = 3. Proof. reflexivity. Qed.
"""
NAMES = ["in_section", "plain", "by_definition", "by_record", "by_notation", "by_script", "untouched"]
CLAIMS = f"""
from verify import CoqProof, check
for name in {NAMES}:
    check(name, proofs=[CoqProof("Main.v", name, "all")])(lambda: True)
"""


def edited(text, *edits):
    for old, new in edits:
        assert old in text
        text = text.replace(old, new)
    return text


@pytest.mark.skipif(not shutil.which("coqc"), reason="Coq is not installed")
@pytest.mark.slow
def test_statements_count_and_proofs_do_not(project):
    def changes(base, main):
        project.write("Base.v", base)
        project.write("Main.v", main)
        run = project.verify("claims.py", "--baseline", "b.json", "--json")
        return run.returncode, {(c["id"], c["sort"]) for c in json.loads(run.stdout)["baseline"]["changes"]}

    for name, text in {"Base.v": BASE, "Main.v": MAIN, "claims.py": CLAIMS}.items():
        project.write(name, text)
    assert project.verify("accept", "claims.py", "--baseline", "b.json").returncode == 0
    accepted = (project.folder / "b.json").read_bytes()
    assert project.verify("accept", "claims.py", "--baseline", "b.json", "--no-proofs").returncode == 0
    assert (project.folder / "b.json").read_bytes() == accepted

    reworked = edited(
        MAIN,
        ("Require Import Base.", "Require Import Lia Base.\nLemma more : 1 < 2. Proof. { lia. } Qed."),
        ("Definition fine", "Section S. Variable n : nat. Hypothesis h : n = 1. End S.\nDefinition fine"),
        (":= small n.", ':=\n  (* a (* nested *) "*)" remark. *) small  n.'),
        ("Proof. reflexivity. Qed.", "Proof. intros. lia. Defined."),
    )
    assert changes(edited(BASE, ("unused := 0", "unused := 1")), reworked) == (0, set())

    weakened = edited(
        MAIN,
        ("1 + 1 = 2", "True"),
        ("value < 7", "False"),
        ("(a + 1 < b)", "(a < b)"),
        ("(2 = 2)", "True"),
        ("positive : 0 < k", "positive : False"),
        ("exact positive", "destruct positive"),
    )
    assert changes(edited(BASE, ("n < 5", "True")), weakened) == (1, {(n, "proof") for n in NAMES[:-1]})


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        ("Inductive t := a | b : 1 = 2 -> t. Definition p := exists x, x = a.", "1 = 2", "True"),
        ("Fixpoint f n := g n with g n := 1 = 2. Definition p := g 0.", "1 = 2", "True"),
        ("Section S. Let q := 1 = 2. Definition p := q. End S.", "1 = 2", "True"),
        ("Section S. Variables (a b : nat) (h : a = b). Definition p := f h. End S.", "a = b", "a = a"),
        (
            "Class c := { q : Prop }. #[global] Instance : c := { q := 1 = 2 }. Definition p := q.",
            "1 = 2",
            "True",
        ),
        ("Coercion truth (b : bool) := b = true. Definition p : Prop := false.", "b = true", "True"),
        ("Open Scope Z_scope. Definition p := 1 - 2 = 0.", "Z_scope", "nat_scope"),
        ("Notation q := (1 = 2). Definition p := q.", "1 = 2", "True"),
        ('Infix "near" := lt (at level 70). Definition p := 1 near 1.', "lt", "le"),
        ("Program Definition p : Prop := _. Next Obligation. exact False. Defined.", "False", "True"),
        (
            "Module A. Definition q := False. End A. Module B. Definition q := True. End B. "
            "Import A. Definition p := q.",
            "Import A",
            "Import B",
        ),
        (
            "Module F (X : T). Definition r := X.q. End F. Module A. Definition q := False. End A. "
            "Module M := F A. Definition p := M.r.",
            "False",
            "True",
        ),
        (
            "Module F (X : T). Definition p := X.q. End F. Module A. Definition q := False. End A. "
            "Module B := A. Include F B.",
            "False",
            "True",
        ),
    ],
)
def test_each_way_to_give_a_name_its_meaning_counts(source, old, new):
    before = reached_source("Main.p", {"Main": source})
    assert reached_source("Main.p", {"Main": edited(source, (old, new))}) != before
    assert (
        reached_source("Main.p", {"Main": f"Lemma l : True. Proof. easy. Qed. {source} Open Scope s."})
        == before
    )


def test_an_instance_without_a_name_counts():
    source = "Class c := { q : Prop }. #[export] Instance : c := { q := 1 = 2 }."
    assert any("1 = 2" in text for text in reached_source("@Main.q Main.c_instance_0", {"Main": source}))
