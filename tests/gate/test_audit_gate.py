import json

AUDIT = ("audit", "library:f", "--as", "x / 2", "--args", "x", "--int", "x", "--where", "0 <= x <= 9")
CLAIMS = """
from verify import audit_claim
audit_claim("thin", "library:f", "x / 2", args="x", where="7 <= x <= 7.000000000000005")
"""


def test_faults_are_accepted_until_they_change(project):
    project.write("library.py", "def f(x):\n    return 1.0 if x == 7 else x / 2\n")
    project.write("claims.py", CLAIMS)
    assert project.verify(*AUDIT, "--baseline", "b.json", "--accept").returncode == 0
    # Accepting its faults must not hide that an audit had too few cases.
    run = project.verify("accept", "claims.py", "--baseline", "b.json")
    assert run.returncode == 3
    assert "not accepted: thin is undecided" in run.stderr
    assert len(json.loads((project.folder / "b.json").read_bytes())["claims"]) == 1

    project.write("library.py", "def f(x):\n    return float('nan') if x == 7 else x / 2\n")
    run = project.verify(*AUDIT, "--baseline", "b.json", "--json")
    assert run.returncode == 1
    assert {change["sort"] for change in json.loads(run.stdout)["baseline"]["changes"]} == {
        "finding",
        "fixed",
    }
