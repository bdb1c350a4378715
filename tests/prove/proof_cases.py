"""Goals from typed text, and false claims that no prover may accept."""

import json
from fractions import Fraction
from pathlib import Path

from verify import examine
from verify.analysis.algebra.ratios import NotProved
from verify.kernel.statement import trace
from verify.prove.checker.direct.replay import replay_direct
from verify.run.typed_claims import claim_of
from verify.search.mutants.mutation import mutants_of
from verify.search.settings import Settings

WORK = Settings().budget.proof_work
_KNOWN = json.loads((Path(__file__).parents[1] / "known_claims.json").read_text(encoding="utf-8"))["claims"]
FALSE_CASES = {case["name"]: case["typed"] for case in _KNOWN if "refuted" in case["verdicts"]}


def typed(text, **options):
    """The claim for "relation; condition; condition"."""
    relation, *where = text.split("; ")
    return claim_of({"relation": relation, "where": where, **options})


def last_goal(claim):
    """The goal at the largest size, if the claim has vectors."""
    return trace(claim, list(claim.kinds.values())[-1])


def prove(prover, formula, work=WORK):
    """The direct certificate that `prover` finds, once the checker has accepted it."""
    certificate = prover.search(formula, work)
    replay_direct(formula, certificate)
    return certificate


def proves(prover, claim, work=WORK):
    try:
        prove(prover, last_goal(claim), work)
    except NotProved:
        return False
    return True


def searched(claim):
    return examine(claim, Settings(cases=100, proofs=False))


def around_witness(record):
    """The claim of `record` on a bounded domain that holds its witness. None if it has no scalar one."""
    witness = searched(claim_of(record)).witness
    if witness is None or any(isinstance(value, list) for value in witness.values()):
        return None
    reach = {name: abs(Fraction(value)) or 1 for name, value in witness.items()}
    box = [f"{x} - {reach[name]}/3 <= {name} <= {x} + {reach[name]}/2" for name, x in witness.items()]
    return claim_of({**record, "where": [*record["where"], *box]})


def refuted_mutants(claim):
    return {name: m for name, m in mutants_of(claim).items() if searched(m).verdict == "refuted"}
