"""The package works once installed, away from the checkout."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest


@pytest.fixture
def source(pytestconfig, tmp_path):
    for name in ("verify", "properties", "proofs", "tests"):
        shutil.copytree(
            pytestconfig.rootpath / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__")
        )
    for name in ("pyproject.toml", "_verify_pytest.py", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(pytestconfig.rootpath / name, tmp_path)
    (tmp_path / "reports").mkdir()
    shutil.copy(pytestconfig.rootpath / "reports/baseline.json", tmp_path / "reports")
    return tmp_path


def install_and_run(project, requirement):
    target = project.folder / "installed"
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--no-compile"]
    install = project.python("-m", "pip", "install", *offline, "--target", target, requirement)
    assert install.returncode == 0, install.stderr
    command, selection = target / "bin/verify", ["-k", "fm-increasing and not integral", "--json"]
    listing = project.python(command, "list", *selection, PYTHONPATH=str(target))
    assert Path(json.loads(listing.stdout)["claims"][0]["file"]).is_relative_to(target / "verify")
    run = project.python(command, *selection, "--cases", 8, "--no-proofs", PYTHONPATH=str(target))
    assert run.returncode == 0, run.stderr
    assert project.results()["fm-increasing"]["verdict"] == "tested"


def run_in_clone(target, clone, program, *arguments):
    """As the installed script, which unlike `python -m` does not import from the working folder."""
    command = [sys.executable, "-PS", "-m", program, *arguments, "-k", "weighted-bregman-identity"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    # An editable install of this checkout must stay out of sight.
    libraries = [entry for entry in sys.path if not Path(entry, "properties").exists()]
    environment["PYTHONPATH"] = os.pathsep.join([str(target), *libraries])
    run = subprocess.run(command, cwd=clone, env=environment, capture_output=True, text=True, check=False)
    return run.returncode, run.stdout + run.stderr


def check_the_clone(target, clone):
    gate = ["--baseline", "reports/baseline.json", "--require-proofs", "--cases", "20"]
    for command in (
        ["verify", *gate],
        ["verify", "properties", *gate],
        ["pytest", "properties", "--verify-require-proofs", "--verify-cases=20"],
    ):
        status, output = run_in_clone(target, clone, *command)
        assert status == 0, output
    # Bregman.v imports this file, and must get the clone's.
    (clone / "proofs/Sums.v").write_text("Broken.")
    status, output = run_in_clone(target, clone, "verify", "properties", "--cases", "20")
    assert (status, "Sums.v does not compile" in output) == (3, True), output


@pytest.mark.slow
def test_the_wheel_is_complete_and_runs(project, source):
    build = project.python("-m", "build", "--wheel", "--no-isolation", "--outdir", "dist", source)
    assert build.returncode == 0, build.stderr
    [wheel] = project.folder.glob("dist/*.whl")
    with ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    assert {name.partition("/")[0] for name in names} == {"verify", "_verify_pytest.py"}
    needed = ("py.typed", "__init__.pyi", "report/templates/index.html", "properties/mdl/divergence.py")
    assert {f"verify/{name}" for name in needed} <= names
    assert {f"verify/proofs/{file.name}" for file in source.glob("proofs/*.v")} <= names
    assert "verify/proofs/Inequalities.v" in names
    install_and_run(project, wheel)
    if shutil.which("coqc"):
        check_the_clone(project.folder / "installed", source)


@pytest.mark.slow
def test_it_installs_from_a_git_url(project, source):
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "All"]):
        subprocess.run(["git", *step], cwd=source, check=True, capture_output=True)
    install_and_run(project, f"git+{source.as_uri()}")
