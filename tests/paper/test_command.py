"""`verify paper` as a user runs it."""

import json
import tomllib
from xml.etree import ElementTree

import pytest
from papers import PREAMBLE, lemma

MARKUP = "<script>alert(1)</script> [x](javascript:y)"
DRAFT = PREAMBLE + "".join(
    [
        lemma(r"For $x > 0$, $e^x > 1$.", "lem:true", r"\[ e^x \ge 1 + x \ge 2 \]"),
        lemma(r"For $x > 0$, $x^2 \ge x$.", "lem:false"),
        lemma(rf"Let $x > 0$ be {MARKUP}. Then $x < 1$.", "lem:suspect"),
        lemma(r"For $x > 0$, $\gain{x} \ge 0$.", "lem:\"'''<b>"),
        lemma(r"For $x > 1$, $\gain{x} \ge 1$."),
        lemma(r"For $x > 1$, $\loss{x} \ge 1$."),
    ]
)


@pytest.fixture(scope="module")
def draft(new_project):
    project = new_project()
    project.write("main.tex", DRAFT)
    run = project.verify("paper", "main.tex", "--json", "--starter", "starter.toml", "--save", "claims.py")
    return project, run


def test_the_json_gives_each_claim_its_label_place_and_step(draft):
    _, run = draft
    claims = json.loads(run.stdout)["claims"]
    assert [(own["label"], own["step"], own["place"]["line"], own["verdict"]) for own in claims[:5]] == [
        ("lem:true", None, 2, "proved"),
        ("lem:true", 1, 2, "proved"),
        ("lem:true", 2, 2, "refuted"),
        ("lem:false", None, 3, "refuted"),
        ("lem:suspect", None, 4, "suspect"),
    ]
    assert {own["place"]["file"] for own in claims} == {"main.tex"}
    assert run.returncode == 1
    assert "main.tex:2: step 2 in the proof of Lemma 1 fails at x = " in run.stderr
    assert "6 statements: 1 holds, 1 false, 1 suspect, 3 not read. Report:" in run.stderr.splitlines()[-1]


def test_the_authors_text_stays_text(draft):
    folder = draft[0].folder / "reports/latest"
    page, summary = (
        folder.joinpath(name).read_text(encoding="utf-8") for name in ("index.html", "summary.md")
    )
    assert "&lt;script&gt;alert(1)" in page
    assert "<script>alert" not in page
    assert "'''<b>" not in page
    assert "<script" not in summary.replace("\\<", "")
    assert ElementTree.parse(folder / "junit.xml").find(".//failure") is not None


def test_a_witness_replays(draft):
    project, _ = draft
    replayed = project.verify("replay", "reports/latest/results.json", "-k", "lem-false")
    assert (replayed.returncode, "the witness refutes" in replayed.stdout) == (1, True)
    assert project.verify("replay", "reports/latest/results.json", "-k", "lem-suspect").returncode == 3
    assert project.python("reports/latest/witnesses/lem-false.py").returncode == 0


def test_the_starter_ranks_the_unknowns_and_changes_nothing(draft):
    text = (draft[0].folder / "starter.toml").read_text(encoding="utf-8")
    assert 0 < text.index(r"'\gain' = ''  # unlocks up to 2") < text.index(r"'\loss' = ''  # unlocks up to 1")
    assert not any(tomllib.loads(text).values())


def test_the_saved_claims_run_and_leave_out_what_is_in_doubt(draft):
    project, _ = draft
    project.verify("claims.py", "--no-proofs", "--out", "saved")
    assert {id: own["verdict"] for id, own in project.results("saved").items()} == {
        "lem-true": "tested",
        "lem-true.step-1": "tested",
        "lem-true.step-2": "refuted",
        "lem-false": "refuted",
    }


def test_a_paper_has_no_page_of_findings_but_its_summary(draft):
    run = draft[0].verify("findings")
    assert (run.returncode, "summary.md" in run.stderr) == (2, True)


def test_a_file_that_exists_is_not_overwritten(draft):
    run = draft[0].verify("paper", "main.tex", "--starter", "main.tex")
    assert (run.returncode, (draft[0].folder / "main.tex").read_text()) == (2, DRAFT)


@pytest.mark.parametrize(
    ("statements", "status"),
    [
        (["$1 < 2$.", "It is compact."], 0),
        (["It is compact."], 3),
        ([], 3),
        (["If $x$ is tame, $x < 1$."], 3),
    ],
)
def test_the_exit_status(statements, status, project):
    project.write("main.tex", PREAMBLE + "".join(map(lemma, statements)))
    assert project.verify("paper", "main.tex", "--no-proofs").returncode == status


def test_a_baseline_gates_a_draft(project):
    def run(statements, *options):
        project.write(
            "main.tex", PREAMBLE + "".join(lemma(text, label) for label, text in statements.items())
        )
        return project.verify("paper", "main.tex", "--no-proofs", "--baseline", "paper.json", *options)

    first = {label: f"For $x > {at}$, $x > 0$." for at, label in enumerate("abcd")} | {"e": "It is compact."}
    assert run(first, "--accept").returncode == 0
    assert run({"e": first["e"], "new": "$1 < 2$."} | first).returncode == 0
    assert run(first | {"a": "For $x > {0$, $x > 0$."}, "--accept").returncode == 3
    narrowed = {"a": "Let $x > 0$ be small enough. Then $x > 0$.", "c": "For $x > 9$, $x > 0$."}
    changed = run(narrowed | {"b": "It is compact."})
    regressed = {line.split(": ")[1] for line in changed.stdout.splitlines() if line.startswith("regressed")}
    assert (changed.returncode, regressed) == (1, {*"abcd"})
