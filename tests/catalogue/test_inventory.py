from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from verify.run.loading import catalogue_path, load, open_statements

STATEMENTS = set(Path(__file__).with_name("statements.txt").read_text(encoding="utf-8").splitlines()[1:])


@pytest.fixture(scope="module")
def claims():
    return {entry.claim.id: entry.claim for entry in load([catalogue_path()])}


def test_every_statement_is_checked_or_listed_as_open(claims):
    covered = {statement for claim in claims.values() for statement in claim.covers}
    left_open = {statement.id for statement in open_statements([catalogue_path()])}
    assert STATEMENTS - covered == left_open
    assert len(left_open) <= 5


def test_each_erratum_stands_beside_its_correction(claims):
    covered = {
        statement for claim in claims.values() if claim.expected == "holds" for statement in claim.covers
    }
    for printed in (id for id in STATEMENTS if id.endswith("-as-printed")):
        assert claims[printed].erratum
        assert printed.removesuffix("-as-printed") in covered
    assert {claim.erratum.label for claim in claims.values() if claim.erratum} >= {
        f"E{n}" for n in range(1, 17)
    }


def test_proofs_rest_on_known_statements_and_not_on_themselves(claims):
    steps = {id: claim.uses for id, claim in claims.items()}
    assert set(TopologicalSorter(steps).static_order()) <= STATEMENTS | claims.keys()


def test_every_claim_is_stated_and_placed(claims):
    assert [id for id, claim in claims.items() if not (claim.statement and claim.source)] == []


def test_a_reader_can_name_each_claim_and_tell_why_it_is_false(claims):
    assert [id for id, claim in claims.items() if not claim.names] == []
    titles = Counter(claim.names[0] for claim in claims.values())
    assert [title for title, times in titles.items() if times > 1 or title in claims] == []
    true = {id for id, claim in claims.items() if claim.expected == "holds"}
    false = [claim for id, claim in claims.items() if id not in true]
    assert [claim.id for claim in false if not (claim.erratum or claim.example_for in true)] == []
    assert [claim.id for claim in false if claim.erratum and not claim.erratum.fault] == []
