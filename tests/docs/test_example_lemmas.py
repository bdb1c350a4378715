import pytest

FILES = ["concentration.py", "information_theory.py", "pac_bayes.py"]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.slow
def test_each_lemma_holds_and_its_variant_is_refuted(project, pytestconfig, name):
    run = project.verify(pytestconfig.rootpath / "examples" / name, "--no-proofs", "--jobs", "1")
    verdicts = {id: result["verdict"] for id, result in project.results().items()}
    assert verdicts == {id: "refuted" if id.endswith("-false-variant") else "tested" for id in verdicts}
    assert run.returncode == 0
