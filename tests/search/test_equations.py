import json
import subprocess
import sys
from dataclasses import replace

import pytest
from flint import arb, fmpq

import verify as v
from verify.analysis.roots.systems import System
from verify.kernel.graph import variable
from verify.kernel.numbers.reals import precision
from verify.kernel.numbers.truth import Undefined
from verify.run.claims import Claim
from verify.run.typed_claims import claim_of
from verify.search.replay import replay
from verify.search.stored_witnesses import refuting, storable

X, Y = variable("x"), variable("y")
SETTINGS = v.Settings(proofs=False)


def run_verify(*arguments):
    return subprocess.run([sys.executable, "-m", "verify", *arguments], capture_output=True, text=True)


def test_a_solution_is_enclosed_to_the_working_precision():
    with precision(512):
        x, y = System([X**2 + Y**2 == 3, X * Y == 1], [X, Y]).solution(
            [fmpq(1618034, 10**6), fmpq(618034, 10**6)]
        )
        golden = (1 + arb(5).sqrt()) / 2
        assert x.overlaps(golden)
        assert y.overlaps(golden - 1)
        assert x.rel_accuracy_bits() > 490


@pytest.mark.parametrize(
    "equation",
    [
        -(v.rational(10) ** -80) == (X - 1) ** 2,
        abs(X - 1) == -(v.rational(10) ** -80),
        X - 1 + v.where(X < 1, -1, 1) * v.rational(10) ** -80 == 0,
        X - 1 + 0 * v.log(X - 1) == 0,
        1 / (X - 1) == 0,
    ],
    ids=repr,
)
@pytest.mark.parametrize("guess", [fmpq(1), 1 + fmpq(1, 10**9), 1 - fmpq(1, 10**9)], ids=str)
def test_what_only_nearly_has_a_root_gets_none(equation, guess):
    with precision(192), pytest.raises(Undefined):
        System([equation], [X]).solution([guess])


def test_a_rational_witness_is_preferred():
    result = v.examine(claim_of({"relation": "a + b <= 1.3", "where": "a^2 + b^2 == 1"}), SETTINGS)
    a, b = map(v.rational, result.witness.values())
    assert a**2 + b**2 == 1


@pytest.fixture(scope="module")
def refuted():
    def body(let):
        p = let("p", v.reals(above=0), size=2)
        let.assume(v.exp(p[0]) + p[1] * v.log(p[1]) == 3)
        return p[0] <= v.rational("1.2142")

    claim = Claim("on-a-curve", "", body, True, made_at=("", 0))
    return claim, v.examine(claim, SETTINGS).counterexample


def test_a_root_of_a_python_claim_is_stored_and_judged_again(refuted):
    claim, example = refuted
    assert sum(entry.startswith("root near ") for entry in example.point["p"]) == 1
    assert example.part == "p[0] <= 1.2142"
    assert refuting(claim, storable(claim, example))


@pytest.mark.parametrize(
    ("point", "outcome"),
    [
        (["root near 1.2", "3/8"], "broken"),
        (["root near 1.21428", "1"], "holds"),
        (["root near 1.21428", "10"], "undecided"),
    ],
)
def test_an_edited_witness_is_solved_anew_by_replay_and_by_its_certificate(refuted, point, outcome, tmp_path):
    claim, example = refuted
    assert replay(claim, replace(example, point={"p": point})).outcome == outcome
    script = example.script.replace(repr(example.point), repr({"p": point}))
    (path := tmp_path / "witness.py").write_text(script, encoding="utf-8")
    assert subprocess.run([sys.executable, path], capture_output=True).returncode == (outcome != "broken")


def test_the_digits_of_a_root_alone_are_outside_the_domain(refuted):
    claim, example = refuted
    assert replay(claim, replace(example, point={"p": ["1.21426296947", "3/8"]})).outcome == "discarded"


def test_a_witness_with_more_roots_than_equations_is_refused(refuted):
    claim, example = refuted
    with pytest.raises(v.InputError, match="one equation for each root"):
        replay(claim, replace(example, point={"p": ["root near 1.2", "root near 0.4"]}))


def test_a_solution_of_two_equations_replays_from_the_command_line(tmp_path):
    output = run_verify("claim", "x + y < 2", "--where", "x^2 + y^2 == 3 and x*y == 1", "--json").stdout
    assert "def certified_root" in json.loads(output)["counterexample"]["script"]
    (path := tmp_path / "claim.json").write_text(output, encoding="utf-8")
    assert "refuted: the witness refutes the claim" in run_verify("replay", str(path)).stdout
