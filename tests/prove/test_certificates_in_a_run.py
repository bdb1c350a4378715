"""What a run makes of a certificate: the checker that it names, the Coq file, and a disagreement."""

import json
import re
import subprocess
from contextlib import closing
from dataclasses import replace

import pytest
from marks import needs_coq
from proof_cases import typed

from verify import Settings, examine
from verify.kernel.graph import as_expr
from verify.prove import attempts
from verify.prove.checker.steps import Evident
from verify.prove.searches.builder import evident
from verify.run.coq_checks import CoqChecks
from verify.run.examine import gather
from verify.run.results import Result

FEW = Settings(cases=20)
CLAIMS = """
from verify import typed_claim
typed_claim("exp(x) + y^2 > 0", id="plain-sum")
typed_claim("dot(v, v)^2 >= 0", id="Sizes", vector="v", dim="2..3")
"""


@pytest.fixture
def searching(monkeypatch):
    return lambda search: monkeypatch.setattr(attempts, "SEARCHES", {"test": search})


@needs_coq
@pytest.mark.slow
def test_coq_checks_a_file_of_claims_and_a_reader_can_too(project):
    project.write("a.py", CLAIMS)
    with_coq = {"VERIFY_EXACT_CHECKER_ONLY": ""}
    run = project.python("-m", "verify", "a.py", "--cases=20", **with_coq)
    assert run.returncode == 0, run.stdout
    for result in project.results().values():
        [proof] = result["proofs"]
        assert (result["verdict"], result["checker"]) == ("proved", "Coq")
        assert (proof["method"], proof["status"], proof["generated"]) == ("coq", "checked", True)
    folder = project.folder / "reports/latest"
    assert 'href="witnesses/plain_sum.v"' in (folder / "index.html").read_text(encoding="utf-8")
    source = (folder / "witnesses/plain_sum.v").read_text(encoding="utf-8")
    command = re.search(r"for file in .* done", source)[0]
    subprocess.run(command, shell=True, cwd=folder / "witnesses", check=True, timeout=180)
    assert (folder / "witnesses/plain_sum.vo").is_file()

    # Only the checker differs, which is no regression, and no proof that is required.
    assert (
        project.python(
            "-m", "verify", "accept", "a.py", "--profile=quick", "-k", "plain", **with_coq
        ).returncode
        == 0
    )
    gate = ["-k", "plain", "--baseline", "reports/baseline.json", "--require-proofs"]
    run = project.python("-m", "verify", "a.py", *gate, PATH="", **with_coq)
    assert run.returncode == 0, run.stdout
    result = project.results()["plain-sum"]
    assert result["checker"] == "the exact checker"
    assert "Coq is not installed" in result["proofs"][0]["reason"]


@needs_coq
@pytest.mark.slow
def test_a_typed_claim_is_checked_by_coq(project):
    run = project.python(
        "-m", "verify", "claim", "exp(x) + y^2 > 0", "--json", "--out=out", VERIFY_EXACT_CHECKER_ONLY=""
    )
    result = json.loads(run.stdout)
    assert result["checker"] == "Coq"
    assert (project.folder / "out/witnesses" / result["proofs"][0]["file"]).is_file()


@needs_coq
def test_only_a_rejection_by_coq_is_an_error(searching):
    searching(evident)
    found = gather(claim := typed("exp(x) > 0"), FEW)

    def with_tactic(tactic):
        [proof] = found.evidence.proofs
        proof = replace(proof, source=proof.source.replace("restate", f"{tactic}; restate"))
        return replace(found, evidence=replace(found.evidence, proofs=(proof,)))

    with closing(CoqChecks(FEW)) as coq:
        sent = {"wrong": with_tactic("fail"), "slow": with_tactic('fail "Timeout!"')}
        wrong, slow = (Result.of(claim, found) for found in coq.check_certificates(sent).result().values())
    assert (wrong.verdict, "Coq does not" in wrong.reason) == ("error", True)
    assert (slow.verdict, slow.checker, slow.timed_out) == ("proved", "the exact checker", False)


def test_a_certificate_that_the_exact_checker_rejects_is_an_error(searching):
    searching(lambda goal, budget: Evident(as_expr(1)))
    result = examine(typed("exp(x) > 0"), FEW)
    assert (result.verdict, "the exact checker rejects" in result.reason) == ("error", True)


def test_a_search_that_raises_only_misses(searching):
    searching(lambda goal, budget: 1 / 0)
    result = examine(typed("log(1 + x) >= x - x^2/2; x >= 0"), FEW)
    assert result.status == 0
    assert "ZeroDivisionError" in result.proof_attempts["test"]


def test_a_proof_for_the_default_sizes_gets_no_coq_file():
    result = examine(typed("dot(v, v)^2 >= 0", vector="v"), FEW)
    assert (result.verdict, [(proof.method, proof.source) for proof in result.proofs]) == (
        "tested",
        [("symbolic", "")],
    )
