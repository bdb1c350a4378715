"""What a run does where Coq falls short, and what it keeps for the next run."""

import os
import shutil

import pytest
from marks import needs_coq

from verify.prove.coq.installation import missing_library

pytestmark = needs_coq
CLAIMS = """
    from verify import CoqProof, claim, exp, reals

    @claim("positive", proofs=[CoqProof("Mine.v", "mine", "all x", whole=True)])
    def positive(let):
        return exp(let("x", reals())) > 0
"""
MINE = """
    Require Import Reals Base. Open Scope R_scope.
    Theorem mine : forall x, exp x > 0. Proof. exact base. Qed.
"""
BASE = "Require Import Reals. Lemma base : forall x, (0 < exp x)%R. Proof. exact exp_pos. Qed."


class Machine:
    """A project, with programs of its own in front of Coq's."""

    def __init__(self, project):
        self.project, self.cache, self.log = project, project.folder / "cache", project.folder / "log"
        for name, text in {"claims.py": CLAIMS, "Mine.v": MINE, "Base.v": BASE}.items():
            project.write(name, text)

    def program(self, name, script):
        real = {f"${{{tool}}}": shutil.which(tool) for tool in ("coqc", "coqdep")}
        for mark, path in real.items():
            script = script.replace(mark, path)
        self.project.write(f"bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    def run(self, *, with_coq=True):
        path = os.pathsep.join([str(self.project.folder / "bin"), *[os.environ["PATH"]] * with_coq])
        self.log.write_text("")
        self.output = self.project.python(
            "-m", "verify", "claims.py", "--cases", 20, PATH=path, XDG_CACHE_HOME=str(self.cache)
        )
        return self.project.results()["positive"]["proofs"][-1]


@pytest.fixture
def machine(project):
    return Machine(project)


@pytest.mark.slow
def test_a_second_run_compiles_only_what_has_changed(machine):
    machine.program("coqc", f'echo "$@" >> {machine.log}; exec ${{coqc}} "$@"')
    assert (machine.run()["status"], "Mine.v" in machine.log.read_text()) == ("checked", True)
    assert (machine.run()["status"], ".v" in machine.log.read_text()) == ("checked", False)
    machine.project.write("Base.v", BASE.replace("Proof. exact exp_pos. Qed.", "Admitted."))
    assert (machine.run()["status"], "Definitions.v" in machine.log.read_text()) == ("failed", False)

    machine.project.write("Base.v", BASE)
    for entry in machine.cache.rglob("coq/*"):
        entry.write_bytes(entry.read_bytes()[:-1])
    assert (machine.run()["status"], "Base.v" in machine.log.read_text()) == ("checked", True)


@pytest.mark.slow
def test_another_version_uses_no_cached_proof_and_is_not_blamed_for_ours(machine):
    assert machine.run()["status"] == "checked"
    machine.program(
        "coqc",
        'case "$*" in --version) echo "The Coq Proof Assistant, version 8.99.0";; '
        '*Verify/*.v) echo "Error: no" >&2; exit 1;; *) exec ${coqc} "$@";; esac',
    )
    proof = machine.run()
    assert (proof["status"], machine.output.returncode) == ("not-run", 0)
    assert all(words in proof["reason"] for words in ("8.99.0", "8.16", "apt install coq"))


@pytest.mark.slow
def test_rocq_is_found_by_its_own_commands(machine):
    machine.program(
        "rocq", 'c=$1; shift; case $c in compile) exec ${coqc} "$@";; dep) exec ${coqdep} "$@";; esac'
    )
    assert machine.run(with_coq=False)["status"] == "checked"


@pytest.mark.parametrize(
    "script",
    [
        "exit 127",
        'case "$*" in *.v) echo "Error: Cannot find plugin" >&2; exit 1;; *) exec ${coqc} "$@";; esac',
    ],
)
def test_a_coqc_that_does_not_work_runs_no_proof(machine, script):
    machine.program("coqc", script)
    assert (machine.run()["status"], machine.output.returncode) == ("not-run", 0)
    assert all(words in machine.output.stderr for words in ("A proof of positive", "apt install coq"))


@pytest.mark.parametrize(
    ("line", "status"),
    [("From Elsewhere Require Import Lemmas.", "not-run"), ("Require Import Bsae.", "failed")],
)
@pytest.mark.slow
def test_a_missing_library_is_no_error_but_a_missing_file_is(machine, line, status):
    machine.project.write("Mine.v", line + MINE)
    assert machine.run()["status"] == status


@pytest.mark.parametrize(
    ("message", "package"),
    [
        (
            "Cannot find a physical path bound to logical path\nmeasure with prefix mathcomp.analysis.",
            "analysis",
        ),
        ("Cannot find a physical path bound to logical path Coquelicot.Coquelicot.", "libcoq-coquelicot"),
        ("Unable to locate library Rbar with prefix Coquelicot.", "libcoq-coquelicot"),
    ],
)
def test_a_missing_library_names_its_package(message, package):
    assert package in missing_library(message)
