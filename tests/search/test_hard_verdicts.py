import json
from pathlib import Path

import pytest

from verify import InputError, Settings, examine
from verify.run.typed_claims import claim_of

CASES = json.loads(Path(__file__).with_name("hard_verdicts.json").read_text(encoding="utf-8"))["claims"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["typed"]["relation"])
def test_a_claim_gets_one_of_its_right_verdicts(case):
    try:
        verdict = examine(claim_of(case["typed"]), Settings(proofs=case.get("proofs", True))).verdict
    except InputError:
        verdict = "refused"
    assert verdict in case["verdicts"]


@pytest.mark.parametrize(
    ("relation", "where", "words"),
    [
        ("tan(x) >= x", "0 <= x <= pi/2", ["at x = pi/2", "x != pi/2"]),
        ("gamma(x + 1) > x*gamma(x) or y > 0 or x != 1/2", "0 < x < 1", ["x = 1/2", "x != 1/2"]),
        ("1/(x^2 - 2) != 0", "x > 0", ["at x = 1.41421356237", "x**2 - 2 != 0"]),
    ],
)
def test_a_doubt_names_its_place_and_a_condition_that_removes_it(relation, where, words):
    result = examine(claim_of({"relation": relation, "where": where}))
    assert result.verdict == "undecided"
    assert all(part in result.reason for part in words), result.reason
    if " or " not in relation:
        condition = result.reason.rpartition("add the condition ")[2]
        assert examine(claim_of({"relation": relation, "where": [where, condition]})).status == 0
