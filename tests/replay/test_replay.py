"""`verify replay`, and the certificates that a run leaves."""

import copy
import json
from collections import namedtuple
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import pytest
from click.testing import CliRunner

from verify.cli import verify as command
from verify.errors import InputError
from verify.probability.model import Model
from verify.search.encoding import decode, encode
from verify.search.structures import explore
from verify.strategies import families

SAMPLES = Path(__file__).parent / "samples"
CLAIMS = """
    from hypothesis import strategies as st
    from verify import Kinds, check, claim, exp, log, reals

    @claim("fractions", f=Kinds({"log": log}), n=st.integers(2, 4))
    def wrong(let, f, n):
        x = let("x", reals(above=-1))
        let.assume(x != 0)
        return n * f(x + 1) < 10

    @claim("nearly")
    def nearly(let):
        x = let("x", reals(at_least=0))
        return log(1 + exp(x)) == x

    @check("small", n=st.integers(0, 50))
    def small(n):
        return n < 7

    @check("opaque", f=st.sampled_from([abs, str]))
    def opaque(f):
        return f is None

    @claim("true")
    def true(let):
        x = let("x", reals(above=0))
        return log(x) <= x - 1
"""
WITHOUT_PACKAGE = "import runpy, sys; sys.modules['verify'] = None; runpy.run_path(sys.argv[1])"


def replay(*arguments):
    result = CliRunner().invoke(
        command, ["replay", *map(str, arguments), "--json"], standalone_mode=False, catch_exceptions=False
    )
    return result.return_value, {report["id"]: report for report in json.loads(result.stdout)["witnesses"]}


@pytest.fixture(scope="module")
def finished(new_project):
    project = new_project()
    project.write("replayed_claims.py", CLAIMS)
    project.write("out/witnesses/nearly.py", "mine")
    for stale in ("true", "unrelated"):
        project.write(f"out/witnesses/{stale}.py", (SAMPLES / "format-1.txt").read_text(encoding="utf-8"))
    project.output = project.verify("replayed_claims.py", "--out", "out", "--profile", "ci").stdout
    return project


def edited(project, id, *, point=None, **changes):
    entry = copy.deepcopy(project.results("out")[id])
    if point is not None:
        entry["counterexample"]["point"], entry["witness"] = point, None
    entry["counterexample"] |= changes
    return project.write("out/edited.json", json.dumps(entry))


def test_a_run_keeps_its_own_certificates_up_to_date_and_names_them(finished):
    folder = finished.folder / "out/witnesses"
    assert {path.name for path in folder.glob("*.py")} == {"fractions.py", "nearly.py", "unrelated.py"}
    assert (folder / "nearly.py").read_text() == "mine"
    assert "python out/witnesses/fractions.py" in finished.output
    assert "nearly.py" not in finished.output
    assert "verify replay out/results.json -k small  # no standalone script" in finished.output
    # Its name is that of a module which it imports.
    assert finished.python("out/witnesses/fractions.py").returncode == 0


def test_every_witness_of_a_run_is_replayed(finished):
    status, reports = replay(finished.folder / "out/results.json")
    outcomes = {id: report["outcome"] for id, report in reports.items()}
    assert status == 1
    assert outcomes == {
        "fractions": "refuted",
        "nearly": "refuted",
        "small": "refuted",
        "opaque": "unreadable",
    }
    assert "use Kinds" in reports["opaque"]["reason"]


def test_a_certificate_is_read_and_not_run(finished):
    script = (finished.folder / "out/witnesses/fractions.py").read_text(encoding="utf-8")
    assert replay(finished.write("out/copy.py", f"{script}\nraise SystemExit(9)"))[0] == 1
    assert replay(finished.write("out/copy.py", f"{script}\nWITNESS = {{'x': '1'}}"))[0] == 0


@pytest.mark.parametrize(
    ("id", "changes", "status", "outcome"),
    [
        ("fractions", {"point": {"x": 0.1}}, 0, "holds"),
        ("fractions", {"point": {"x": "1e9"}, "left": "0"}, 1, "refuted"),
        ("fractions", {"point": {"x": "-2"}}, 0, "outside"),
        ("fractions", {"point": {"x": 0}}, 0, "outside"),
        ("fractions", {"point": {"x": "1e9"}, "structure": {"n": 5}}, 0, "outside"),
        ("nearly", {"point": {"x": "9000"}}, 1, "refuted"),
        ("nearly", {"point": {"x": "1e9"}}, 0, "tie"),
        ("small", {"point": {}, "structure": {"n": None}}, 3, "undefined"),
    ],
)
def test_an_edited_witness_is_judged_afresh(finished, id, changes, status, outcome):
    found, reports = replay(edited(finished, id, **changes))
    assert (found, reports[id]["outcome"]) == (status, outcome)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"point": {"x": "1/0"}}, "x must be a number"),
        ({"point": {"x": ["1"]}}, "x must be a number"),
        ({"point": {"x": "1e999999999"}}, "exponent"),
        ({"point": {"y": "1"}}, "those of the claim are x"),
        ({"structure": {"n": 77}}, 'but 77 in "counterexample"'),
        ({"structure": {}}, "no value for the parameter n"),
        ({"structure": 3}, "needs a kind"),
        ({"kind": "exp"}, "no kind 'exp'"),
        ({"format": 2}, "upgrade"),
    ],
)
def test_a_damaged_witness_is_refused(finished, changes, message):
    with pytest.raises(InputError, match=message):
        replay(edited(finished, "fractions", **changes))


def test_neither_copy_of_the_numbers_is_preferred(finished):
    entry = finished.results("out")["fractions"]
    entry["witness"]["x"] = "1/7"
    with pytest.raises(InputError, match='x is 1/7 in "witness"'):
        replay(finished.write("out/edited.json", json.dumps(entry)))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", '{"format": 1, "claims": [', "damaged"),
        ("a.json", "[1]", "not a results.json"),
        ("a.json", '{"format": 2, "claims": {}}', "upgrade"),
        ("a.json", '{"format": 1, "claims": [3]}', "damaged"),
        ("a.json", '{"format": 1, "claims": [{"id": "a", "witness": null}]}', "no witness"),
        ("a.py", "print(1)", "not a certificate"),
    ],
)
def test_other_files_are_refused(project, name, text, message):
    with pytest.raises(InputError, match=message):
        replay(project.write(name, text))


def test_the_witness_of_a_mutant_refutes_that_mutant(finished):
    mutants = [m for m in finished.results("out")["true"]["mutants"]["list"] if m["status"] == "refuted"]
    assert mutants
    for mutant in mutants:
        assert replay(finished.folder / "out/results.json", "-k", "true", "--mutant", mutant["name"])[0] == 1


def test_the_errata_of_the_catalogue_have_certificates(project):
    project.verify("--catalogue", "-k", "jensen-gap-bound-as-printed or posterior-factorization-as-printed")
    scripts = list((project.folder / "reports/latest/witnesses").iterdir())
    assert len(scripts) == 2
    for script in scripts:
        assert project.python("-c", WITHOUT_PACKAGE, script).returncode == 0
        assert replay(script)[0] == 1


# These files were written by an earlier release. Never write them again: add new ones.
@pytest.mark.parametrize("name", ["format-1.json", "format-1.txt"])
def test_stored_files_of_every_format_still_open(name):
    status, reports = replay(SAMPLES / name)
    assert status == 1
    assert {report["outcome"] for report in reports.values()} == {"refuted"}
    assert reports["jensen-gap-bound-as-printed"]["left"] == "3/35"


def test_a_stored_typed_claim_still_opens():
    status, reports = replay(SAMPLES / "format-1-typed.json")
    assert (status, [report["right"] for report in reports.values()]) == (1, ["9/22"])


def test_a_typed_claim_names_a_certificate_that_replays(project):
    run = project.verify("claim", "log(lambda) > 1 - 1/lambda", "--where", "lambda > 0", "--out", "out")
    (script,) = (project.folder / "out/witnesses").iterdir()
    assert f"python out/witnesses/{script.name}" in run.stdout
    assert project.python("-c", WITHOUT_PACKAGE, script).returncode == 0
    assert replay(script)[0] == 1


def test_what_is_encoded_is_decoded():
    values = [None, True, "é", 10**30, Fraction(-1, 3), -0.0, float("inf"), Decimal("0.10"), {"a": [(1, 2)]}]
    for strategy in families().options.values():
        explore({"family": strategy}, lambda drawn: bool(values.append(drawn)), seed="", most=3)
    assert repr(decode(json.loads(json.dumps(encode(values))))) == repr(values)
    assert decode(encode(namedtuple("Case", "x m")(1, 2))).m == 2


def test_models_of_one_name_are_told_apart():
    first, second = (type("Twin", (Model,), {"__module__": module}) for module in ("one", "two"))
    assert type(decode(encode(first()))) is first
    moved = encode(first()) | {"module": "gone"}
    assert type(decode(moved, home="two")) is second
    with pytest.raises(InputError, match="could be any of"):
        decode(moved)
    with pytest.raises(InputError, match="no model is named Poisson"):
        decode({"model": "Poisson", "module": "gone", "fields": {}})
