"""Every false claim that the project has goes straight to each search, with no tests before it."""

import json
from contextlib import suppress
from pathlib import Path

import pytest
from proof_cases import searched

from verify import InputError, Settings
from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.evidence import Counterexample
from verify.kernel.graph import Cost
from verify.kernel.statement import ANY_KIND, trace
from verify.prove.attempts import DIRECT_SEARCHES, SEARCHES
from verify.prove.searches.finding import find_certificate
from verify.run.loading import catalogue_path, load
from verify.run.typed_claims import claim_of
from verify.search.mutants.mutation import mutants_of
from verify.search.replay import structure_of
from verify.search.structures import is_strategy

pytestmark = pytest.mark.slow
ROOT, BUDGET = Path(__file__).parents[2], Settings().budget
NAMES = ["steps", *DIRECT_SEARCHES]


def read(path):
    return json.loads((ROOT / path).read_text(encoding="utf-8"))["claims"]


def any_search(goal, _):
    """Each gets the whole budget. Together they may prove more parts of a formula than any one."""
    for search in SEARCHES.values():
        with suppress(NotProved):
            return search(goal, Budget(BUDGET.certificate_work))
    raise NotProved


def passes(name, formula):
    """Whether a certificate is handed in. One that a checker would reject counts too."""
    if name in DIRECT_SEARCHES:
        with suppress(NotProved):
            return bool(DIRECT_SEARCHES[name](formula, BUDGET.proof_work))
        return False
    found = find_certificate(formula, {name: any_search}, BUDGET.certificate_work, reasons := {})
    assert "it raised" not in reasons.get(name, ""), formula.conclusion
    return bool(found)


def typed_formulas(claim):
    """Formulas of which at least one is false, or has no value somewhere."""
    if not any(is_strategy(value) for kind in claim.kinds.values() for value in kind.values()):
        return [trace(claim, structure) for structure in reversed(claim.kinds.values())]
    example = searched(claim).counterexample
    return [trace(claim, structure_of(claim, example))] if example else []


def at_witness(claim, stored):
    example = Counterexample(stored.get("kind", ANY_KIND), {}, stored.get("drawn", {}), {})
    return trace(claim, structure_of(claim, example))


@pytest.fixture(scope="module")
def false():
    """By source and name."""
    found = {"typed": {}, "as printed": {}, "mutants": {}}
    for case in read("tests/known_claims.json") + read("tests/search/hard_verdicts.json"):
        if not {"tested", "proved", "vacuous"} & set(case["verdicts"]):
            with suppress(InputError):
                if formulas := typed_formulas(claim_of(case["typed"])):
                    found["typed"][json.dumps(case["typed"])] = formulas
    accepted = read("reports/baseline.json")
    for claim in (entry.claim for entry in load([catalogue_path()]) if entry.claim.is_formula):
        entry = accepted.get(claim.id, {})
        if entry.get("witness") is not None:
            found["as printed"][claim.id] = [at_witness(claim, entry["witness"])]
        groups = [group for group in entry.get("mutants", ()) if group.get("at") is not None]
        mutants = mutants_of(claim) if groups else {}
        for name, stored in ((name, group["at"]) for group in groups for name in group["refutes"]):
            if name in mutants and (formula := at_witness(mutants[name], stored)).cost is Cost.CLOSED:
                found["mutants"][f"{claim.id}: {name}"] = [formula]
    return found


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("source", "least"), [("typed", 150), ("as printed", 10), ("mutants", 500)])
def test_no_search_finds_a_certificate(false, source, least, name):
    assert len(false[source]) >= least
    passed = [key for key, formulas in false[source].items() if all(passes(name, f) for f in formulas)]
    assert passed == []
