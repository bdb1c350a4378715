"""What a release stored must open, whole, in every later one. These tests use only the command line."""

import json
import shutil
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parent / "format-1"
CERTIFICATES = sorted(
    path.relative_to(SAMPLES).with_suffix("").as_posix() for path in SAMPLES.glob("*/witnesses/*.txt")
)
STANDALONE = "audit-claims-library.py-softplus"
AUDIT = ("audit", "claims/library.py:softplus", "--args", "x", "--baseline", "baselines/claims.json")
# Each folder has the baseline of its name.
FOLDERS = [
    pytest.param("claims", (), id="claims"),
    pytest.param("family", ("-k", "bregman-identity or divergence-is-kl or family-normalized"), id="family"),
    pytest.param(
        "coq", (), id="coq", marks=pytest.mark.skipif(not shutil.which("coqc"), reason="Coq is not installed")
    ),
]
# By file: the old text, the new text, and the claim whose statement that changes.
EDITS = {
    "claims/formulas.py": [
        ("v.log(t) <= t - 1", "v.log(t) <= t", "scalar"),
        ("above=a, at_most=4", "above=a, below=4", "dependent-ends"),
        ("n=sizes(2, 3)", "n=sizes(2, 2)", "vector"),
        ('let("p", Simplex(2))', 'let("p", Simplex(2, interior=True))', "simplex"),
        ("v.logdet(A) <= v.trace(A)", "v.logdet(A) <= 2 * v.trace(A)", "positive-definite"),
        ("at_most=12", "at_most=11", "integers"),
        ("let.assume(y <= 9,", "let.assume(y <= 8,", "assume"),
        ("implies(x >= 1,", "implies(x >= 2,", "implies"),
        ("~(x >= 2)", "~(x >= 3)", "not-or"),
        ("return iff(", "return implies(", "iff"),
        ("where(x < 0,", "where(x <= 0,", "where"),
        ("trivial_if(x == 0,", "trivial_if(x == 1,", "trivial-if"),
        ("weight=Fraction(1, 2)", "weight=Fraction(1, 3)", "fixed"),
        ("sizes(1, 5)", "sizes(1, 4)", "kinds"),
        ("[2, 4, 6]", "[2, 4]", "sampled-from"),
        ("v.lambertw", "v.atan", "every-function"),
    ],
    "claims/helpers.py": [("return 1 + x", "return x", "helper")],
    "claims/library.py": [
        ("return 2 * x", "return 3 * x", "library"),
        ("LIMIT = 3", "LIMIT = 4", "imported-number"),
    ],
    "claims/analysis.py": [
        ("at_most=10", "at_most=9", "finite-series"),
        ("x**k, 0, inf", "x**k, 1, inf", "infinite-series"),
        ("sqrt(sin(t)), 0, pi", "sqrt(sin(t)), 0, pi / 2", "integral-to-pi"),
        ("tanh(x - t) + sin(t - x)", "tanh(x - t)", "integral-to-variable"),
        ("1 / t, 0, 1", "1 / t, 0, 2", "converges"),
        ("sqrt(t), x, 2)", "sqrt(t) + t, x, 2)", "derivative"),
        ("exp(s * t), 0, s)", "exp(s * t), 0, 2 * s)", "derivative-of-integral"),
        ("(x - t), 0, 3)", "(x - t), 0, 2)", "supremum"),
        ("t**2 - x, 0, 5", "t**3 - x, 0, 5", "root"),
    ],
    "claims/checks.py": [
        ("sizes(0, 40)", "sizes(0, 30)", "row-sum"),
        ("== y**2\n", "== y**3\n", "variance-as-printed"),
    ],
    "claims/typed.py": [
        ('"b <= 5"', '"b <= 4"', "typed-where"),
        ("1 <= n <= 20", "1 <= n <= 19", "typed-int"),
        ('"c=1"', '"c=0"', "typed-let"),
        ("arcsin(x)", "arctan(x)", "typed-aliases"),
        ("0 <= lambda <= 1", "0 <= lambda < 1", "typed-greek"),
        ("not x >= 3", "not x >= 4", "typed-not-or"),
        ("y == x - 1", "y == x - 2", "typed-if"),
        ('dim="2", ', 'dim="3", ', "typed-dim"),
        ("+ 1/10", "+ 1/5", "typed-default-dim"),
        ("sech(x)", "cosh(x)", "typed-functions"),
        ("t, 0, pi)", "t, 0, 1)", "typed-calculus"),
    ],
    "claims/audits.py": [
        ('where="x >= 0"', 'where="x >= 1"', "audit-agrees"),
        ("0 <= x <= 1000", "0 <= x <= 900", "audit-accepted"),
        ('where="x > 0"', 'where="0 < x < 1"', "audit-known"),
    ],
}


@pytest.fixture
def project(project):
    for sample in filter(Path.is_file, SAMPLES.rglob("*")):
        name = sample.relative_to(SAMPLES).as_posix().removesuffix(".txt")
        project.write(name, "").write_bytes(sample.read_bytes())
    return project


def read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def mutants(entry):
    return {name for group in entry.get("mutants", ()) for name in group["refutes"]}


def edit(project, name, old, new):
    text = (project.folder / name).read_text(encoding="utf-8")
    assert text.count(old) == 1, old
    project.write(name, text.replace(old, new))


def gate(project, folder, *options):
    """The run, and its changes from the stored baseline."""
    run = project.verify(folder, "--baseline", f"baselines/{folder}.json", "--cases", 20, *options)
    assert run.returncode != 2, run.stderr
    return run, read(project.folder / "reports/latest/results.json")["baseline"]["changes"]


def changed_statements(changes):
    return {change["id"] for change in changes if change["sort"] == "statement" and change["status"] == 1}


def replayed(project, *arguments):
    run = project.verify("replay", *arguments, "--json")
    assert run.returncode == 1, run.stdout + run.stderr
    return {witness["id"]: witness["outcome"] for witness in json.loads(run.stdout)["witnesses"]}


@pytest.mark.parametrize(("folder", "options"), FOLDERS)
def test_unchanged_files_pass_their_baseline(project, folder, options):
    stored = read(SAMPLES / f"baselines/{folder}.json")["claims"]
    stored.pop(STANDALONE, None)
    run, changes = gate(project, folder, *options)
    # A stronger verdict is only a note.
    assert [change for change in changes if change["status"]] == []
    assert run.returncode == 0, run.stdout
    assert f"no regression (claims: {len(stored)}, " in run.stdout
    # The built-in claims of the family have been restated, and so have other mutants.
    count = sum(len(mutants(entry)) for entry in stored.values())
    assert f"mutants refuted again: {count})" in run.stdout or folder == "family"


@pytest.mark.slow
def test_what_format_1_lacks_is_noted_until_it_is_accepted_again(project):
    selection = ("-k", "audit-known or absolute-bregman")
    _, changes = gate(project, "claims", *selection)
    assert {(change["id"], change["sort"], change["status"]) for change in changes} == {
        ("audit-known", "format", 0),
        ("absolute-bregman", "format", 0),
    }
    project.verify("accept", "claims", "--baseline", "baselines/claims.json", *selection)
    assert gate(project, "claims", *selection)[1] == []


@pytest.mark.slow
def test_edited_statements_fail_their_baseline(project):
    edited = set()
    for name, edits in EDITS.items():
        for old, new, id in edits:
            edit(project, name, old, new)
            edited.add(id)
    # The id of a typed claim without one follows from its statement.
    edit(project, "claims/typed.py", "exp(x) >= 1 + x", "exp(x) >= x")
    run, changes = gate(project, "claims", "--no-proofs")
    assert run.returncode == 1
    assert changed_statements(changes) == edited
    assert [change["id"] for change in changes if change["sort"] == "gone"] == ["typed-582addca"]


def test_a_family_with_other_means_fails_its_baseline(project):
    selection = ("-k", "divergence-is-kl-for or family-normalized", "--no-proofs")
    run, changes = gate(project, "family", *selection)
    assert [(change["id"], change["sort"], change["status"]) for change in changes] == [
        ("divergence-is-kl-for-coin", "statement", 0)
    ]
    edit(project, "family/coin.py", "Atoms((0, 1),", "Atoms((0, 2),")
    edit(project, "family/coin.py", "exp(b)", "exp(2 * b)")
    run, changes = gate(project, "family", *selection)
    assert (run.returncode, changed_statements(changes)) == (1, {"family-normalized-for-coin"})


@pytest.mark.slow
def test_a_restated_built_in_claim_does_not_hide_a_changed_family(project):
    selection = ("-k", "divergence-is-kl-for", "--no-proofs")
    project.verify("accept", "family", "--baseline", "baselines/family.json", *selection)
    accepted = read(project.folder / "baselines/family.json")["claims"]["divergence-is-kl-for-coin"]
    edit(project, "baselines/family.json", accepted["built_in"], "another")
    assert gate(project, "family", *selection)[0].returncode == 0
    edit(project, "family/coin.py", "Atoms((0, 1),", "Atoms((0, 2),")
    edit(project, "family/coin.py", "exp(b)", "exp(2 * b)")
    assert changed_statements(gate(project, "family", *selection)[1]) == {"divergence-is-kl-for-coin"}


def test_edited_claims_with_coq_proofs_fail_their_baseline(project):
    edit(project, "coq/proved.py", "x * x >= 0", "x * x >= -1")
    edit(project, "coq/proved.py", "sizes(1, 3)", "sizes(1, 2)")
    run, changes = gate(project, "coq", "--no-proofs")
    assert run.returncode == 1
    assert changed_statements(changes) == {"coq-matched", "coq-unmatched"}


def test_a_standalone_audit_passes_its_baseline(project):
    run = project.verify(*AUDIT, "--as", "log(1 + exp(x))")
    assert run.returncode == 0, run.stdout + run.stderr
    assert "no regression (claims: 1," in run.stdout + run.stderr


def test_a_narrowed_standalone_audit_fails_its_baseline(project):
    run = project.verify(*AUDIT, "--as", "log(1 + exp(x))", "--where", "x >= 0")
    assert run.returncode == 1
    assert f"{STANDALONE}: its statement or its domain changed" in run.stdout + run.stderr


@pytest.mark.parametrize(
    ("folder", "options"),
    [
        # The entries that -k leaves out must be carried over, and must still pass afterwards.
        ("claims", ("-k", "accepted or printed or absolute or row or kinds or to-pi or typed-dim")),
        ("coq", ("--no-proofs",)),
    ],
    ids=["claims", "coq"],
)
@pytest.mark.slow
def test_accepting_again_keeps_every_entry(project, folder, options):
    name = f"baselines/{folder}.json"
    run = project.verify("accept", folder, "--baseline", name, "--profile", "quick", *options)
    assert run.returncode == 0, run.stderr
    assert "its statement or its domain changed" not in run.stderr
    before, after = read(SAMPLES / name)["claims"], read(project.folder / name)["claims"]
    assert after.keys() == before.keys()
    for id, old in before.items():
        new = after[id]
        assert new["verdict"] == old["verdict"] or (old["verdict"], new["verdict"]) == ("tested", "proved")
        assert mutants(new) >= mutants(old), id
        for field in ("families", "proofs", "witness", "audit", "standalone"):
            assert field not in old or new.get(field) == old[field], (id, field)
    run, changes = gate(project, folder, "--no-proofs", "-k", "row or not-or or to-half or coq-matched")
    assert [change for change in changes if change["status"] == 1] == []


@pytest.mark.parametrize("name", ["own/results.json", "catalogue/results.json"])
def test_the_witnesses_of_a_run_still_refute(project, name):
    refuted = [claim["id"] for claim in read(SAMPLES / name)["claims"] if claim["verdict"] == "refuted"]
    assert replayed(project, name) == dict.fromkeys(refuted, "refuted")


@pytest.mark.parametrize("id", ["row-sum", "variance"])
def test_the_witness_of_a_mutant_still_refutes(project, id):
    [claim] = [claim for claim in read(SAMPLES / "own/results.json")["claims"] if claim["id"] == id]
    name = claim["mutants"]["list"][0]["name"]
    assert replayed(project, "own/results.json", "-k", id, "--mutant", name) == {id: "refuted"}


def test_the_witness_of_a_typed_claim_still_refutes(project):
    assert replayed(project, "claim.json") == {read(SAMPLES / "claim.json")["id"]: "refuted"}


@pytest.mark.parametrize("name", CERTIFICATES)
def test_a_certificate_still_runs_and_replays(project, name):
    run = project.python(name)
    assert run.returncode == 0, run.stdout + run.stderr
    assert replayed(project, name) == {Path(name).stem: "refuted"}


@pytest.mark.parametrize("name", ["own/results.json", "catalogue/results.json"])
def test_findings_lists_every_claim_of_a_run(project, name):
    run = project.verify("findings", name, "--out", "findings.md")
    assert run.returncode == 0, run.stderr
    page = (project.folder / "findings.md").read_text(encoding="utf-8")
    for claim in read(SAMPLES / name)["claims"]:
        assert claim["id"] in page
