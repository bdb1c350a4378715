import json
from pathlib import Path

import pytest

from verify import examine
from verify.run.typed_claims import claim_of

KNOWN = json.loads((Path(__file__).parents[1] / "known_claims.json").read_text(encoding="utf-8"))["claims"]
# A claim that holds uses up the whole search.
MARKED = [pytest.param(case, marks=[pytest.mark.slow] * ("tested" in case["verdicts"])) for case in KNOWN]


@pytest.mark.parametrize("case", MARKED, ids=lambda case: case["name"])
def test_a_known_claim_gets_its_verdict(case):
    verdict = examine(claim_of(case["typed"])).verdict
    assert verdict in case["verdicts"] or (verdict == "proved" and "tested" in case["verdicts"])
