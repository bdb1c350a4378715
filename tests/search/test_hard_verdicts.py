import json
from pathlib import Path

import pytest

from verify import InputError, Settings, examine
from verify.run.typed_claims import claim_of

CASES = json.loads(Path(__file__).with_name("hard_verdicts.json").read_text(encoding="utf-8"))["claims"]
# A claim that holds uses up the whole search.
MARKED = [pytest.param(case, marks=[pytest.mark.slow] * ("tested" in case["verdicts"])) for case in CASES]


@pytest.mark.parametrize("case", MARKED, ids=lambda case: case["typed"]["relation"])
def test_a_claim_gets_one_of_its_right_verdicts(case):
    try:
        verdict = examine(claim_of(case["typed"]), Settings(proofs=case.get("proofs", True))).verdict
    except InputError:
        verdict = "refused"
    assert verdict in case["verdicts"]


@pytest.mark.parametrize(
    ("relation", "where", "words"),
    [
        ("tan(x) >= x", "0 <= x <= pi/2", ["at x = 1.5707963"]),
        ("integral((t - x)^2, t, 0, 1) > 1/12", "x > 0", ["at x = 1/2", "x != 1/2"]),
        ("x^3 > 2", "x^3 >= 2", ["at x = 1.259921", "x**3 != 2"]),
        ("1/(x^2 - 2) != 0", "x > 0", ["at x = 1.41421356237", "x**2 - 2 != 0"]),
    ],
)
def test_a_doubt_names_its_place_and_a_condition_that_removes_it(relation, where, words):
    result = examine(claim_of({"relation": relation, "where": where}))
    assert result.verdict == "undecided"
    assert all(part in result.reason for part in words), result.reason
    condition = result.reason.rpartition("add the condition ")[2]
    assert examine(claim_of({"relation": relation, "where": [where, condition]})).status == 0


def test_a_doubt_on_a_whole_region_offers_no_single_point_to_leave_out():
    result = examine(claim_of({"relation": "atan(x) + atan(1/x) < pi/2", "where": "x != 0"}))
    assert (result.verdict, "Cases around it are undecided too" in result.reason) == ("undecided", True)
