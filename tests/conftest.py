"""Runs the `verify` command and pytest as a user would, in a folder of their own."""

import json
import os
import subprocess
import sys
import textwrap

import pytest

# Coq takes seconds to start. The tests of certificates, and the examples of docs/proofs.md, unset this.
os.environ["VERIFY_EXACT_CHECKER_ONLY"] = "true"


class Project:
    def __init__(self, folder):
        self.folder = folder

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    def python(self, *arguments, **environment):
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        return subprocess.run(
            [sys.executable, *map(str, arguments)],
            cwd=self.folder,
            env=inherited | environment,
            capture_output=True,
            encoding="utf-8",
            timeout=180,
            check=False,
        )

    def verify(self, *arguments):
        return self.python("-m", "verify", *arguments)

    def results(self, out="reports/latest"):
        """The claims of results.json, by id."""
        document = json.loads((self.folder / out / "results.json").read_text(encoding="utf-8"))
        return {claim["id"]: claim for claim in document["claims"]}


@pytest.fixture(scope="session")
def new_project(tmp_path_factory):
    return lambda: Project(tmp_path_factory.mktemp("project"))


@pytest.fixture
def project(new_project):
    return new_project()
