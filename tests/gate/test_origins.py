"""Accepting some files leaves the entries of the others alone."""

import json
import shutil

import pytest

BASELINE = "reports/baseline.json"


def claims(*ids):
    return "from verify import check\n" + "".join(f"check({id!r})(lambda: True)\n" for id in ids)


def accept(project, *arguments):
    """The origins afterwards, by id."""
    run = project.verify("accept", "--profile", "quick", *arguments)
    assert run.returncode == 0, run.stderr
    entries = json.loads((project.folder / BASELINE).read_bytes())["claims"]
    return {id: entry.get("origin") for id, entry in entries.items()}


@pytest.fixture(scope="module")
def accepted(new_project):
    project = new_project()
    project.write("claims/a.py", claims("a-one", "a-two"))
    project.write("claims/b.py", claims("b-and"))
    accept(project, "claims")
    return project


@pytest.fixture
def moved(accepted, project):
    shutil.copytree(
        accepted.folder, project.folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.pyc")
    )
    return project


def test_the_entries_of_other_files_stay(moved):
    before = (moved.folder / BASELINE).read_bytes()
    for arguments in (["claims/b.py"], ["claims/b.py", "-k", "a"], [moved.folder / "claims/b.py", "--prune"]):
        accept(moved, *arguments)
        assert (moved.folder / BASELINE).read_bytes() == before


@pytest.mark.slow
def test_an_entry_goes_with_its_claim_or_its_file(moved):
    moved.write("claims/a.py", claims("a-one"))
    assert "a-two" in accept(moved, "claims/b.py")
    assert "a-two" not in accept(moved, "claims/a.py")
    (moved.folder / "claims/a.py").unlink()
    assert moved.verify("claims/b.py", "-k", "a", "--baseline", BASELINE).returncode == 1
    assert "a-one" in accept(moved, "claims/b.py")
    assert accept(moved, "claims") == {"b-and": "../claims/b.py"}


def test_a_claim_moves_to_another_file_seen_from_another_folder(moved):
    (moved.folder / "claims/a.py").unlink()
    moved.write("claims/c.py", claims("a-one"))
    baseline, moved.folder = moved.folder / BASELINE, moved.folder / "claims"
    assert moved.verify("accept", ".", "--baseline", f"../{BASELINE}").returncode == 0
    origins = {id: entry["origin"] for id, entry in json.loads(baseline.read_bytes())["claims"].items()}
    assert origins == {"a-one": "../claims/c.py", "b-and": "../claims/b.py"}


def test_an_entry_goes_with_the_link_to_its_folder(moved):
    moved.write("common/s.py", claims("common"))
    (moved.folder / "claims/linked").symlink_to("../common")
    assert accept(moved, "claims", "-k", "common")["common"] == "../claims/linked/s.py"
    (moved.folder / "claims/linked").unlink()
    assert "common" not in accept(moved, "claims", "-k", "common")


def test_entries_of_unknown_origin_stay_until_pruned(moved):
    document = json.loads((moved.folder / BASELINE).read_bytes()) | {"format": 1}
    for entry in document["claims"].values():
        del entry["origin"]
    moved.write(BASELINE, json.dumps(document))
    moved.write("claims/a.py", claims("a-one"))
    assert accept(moved, "claims") == {"a-one": "../claims/a.py", "a-two": None, "b-and": "../claims/b.py"}
    assert "a-two: the claim is gone" in moved.verify("claims", "--baseline", BASELINE).stdout
    assert accept(moved, "claims/b.py", "--prune").keys() == {"a-one", "b-and"}


def test_a_run_answers_for_the_other_files_unless_it_selects(moved):
    run = moved.verify("claims/b.py", "--baseline", BASELINE)
    assert run.returncode == 1
    assert "a-one: its file ../claims/a.py was not run" in run.stdout
    assert moved.verify("claims/b.py", "-k", "a", "--baseline", BASELINE).returncode == 0


def test_built_in_claims_have_a_marker(moved):
    origins = accept(moved, "--catalogue", "-k", "log-lower-bound", "--no-proofs")
    assert origins["log-lower-bound"].startswith("<catalogue>/bayes/")
    assert accept(moved, "claims") == origins
