"""Chooses one example of each fault that the search met, and writes it up."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from verify.audit.accepted_inputs import Decline
from verify.audit.calls.caller import Hung
from verify.audit.calls.reproduction import reproduction
from verify.audit.judging import Case, Judge
from verify.audit.search.batches import Batches
from verify.audit.search.passes import Pass, Stage
from verify.audit.search.plan import Plan
from verify.audit.search.shrinking import shrunk
from verify.audit.terms import Terms
from verify.run.audit_findings import KINDS, Finding


def _examples(plan: Plan) -> dict[tuple[str, str], tuple[Pass, Case]]:
    """For each kind and region, the worst case of the first pass that has one.

    A fault may barely reach into a second region, which only some seeds would find. So the seeded passes
    add only kinds that the others missed, unless more than the usual work was asked for.
    """
    examples: dict[tuple[str, str], tuple[Pass, Case]] = {}
    for stage in Stage:
        settled = {kind for kind, _ in examples if stage is Stage.SEEDED and not plan.is_thorough}
        for found in (found for found in plan.passes if found.stage is stage):
            faulty = [case for case in found.cases if case.kind and case.kind not in settled]
            for case in sorted(faulty, key=lambda case: case.gravity, reverse=True):
                examples.setdefault((case.kind, case.region), (found, case))
    return examples


def _inputs(judge: Judge, case: Case) -> dict[str, Any]:
    """The inputs of a case as they were passed. For a case in a batch, that is the whole batch."""
    layout = judge.reference.layout
    texts = layout.texts(case.floats)
    if case.batch:
        rows = {floats: layout.texts(floats) for floats in set(case.batch.inputs)}
        for name in case.batch.stacked:
            stack = np.array([rows[floats][name] for floats in case.batch.inputs])
            texts[name] = np.moveaxis(stack, 0, judge.subject.axis_of(name)).tolist()
    return texts


def _finding(terms: Terms, judge: Judge, case: Case, ulps: float, result_library: str) -> Finding:
    reply = case.reply
    finding = Finding(
        case.kind,
        case.region,
        _inputs(judge, case),
        f"{reply.raised}: {reply.message}".removesuffix(": ") if reply.raised else repr(case.got),
        repr(case.expected),
        round(math.log2(max(ulps, 1)), 1),
        terms.strict or terms.max_ulps is not None or case.is_gross,
    )
    finding.excuse = next((fault.reason for fault in terms.known if fault.covers(finding)), "")
    finding.known = bool(finding.excuse)
    finding.reproduce, finding.test = reproduction(judge.subject, case, judge.tolerance(case), result_library)
    return finding


def findings_of(
    terms: Terms, plan: Plan, declines: Sequence[Decline], result_library: str, *, shrinks: bool
) -> list[Finding]:
    """A fault where the baseline has the function right is the example of its region."""
    examples, findings = _examples(plan), []
    new = {(d.case.kind, d.case.region): d for d in reversed(declines) if d.is_new_fault}
    # The fixed passes alone give a fault its size, so that the seed does not make it look worse.
    fixed = [case for found in plan.passes if found.stage is Stage.FIXED for case in found.cases if case.kind]
    for identity in {**examples, **new}:
        if identity in new:
            judge, case = new[identity].judge, new[identity].case
            worst = case
        else:
            found, worst = examples[identity]
            judge, case = found.judge, worst
            with suppress(Hung):
                if shrinks:
                    case = found.shrunk(worst) if isinstance(found, Batches) else shrunk(judge, worst)
        ulps = max([worst.ulps, *(c.ulps for c in fixed if c.kind == case.kind and c.region == case.region)])
        findings.append(_finding(terms, judge, case, ulps, result_library))
    return sorted(findings, key=lambda f: (KINDS.index(f.kind), "extreme" in f.region, f.region))
