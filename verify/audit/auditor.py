"""Audits a function against a formula, from the first call to the verdict."""

from __future__ import annotations

import ast
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from random import Random
from typing import Any

from verify.audit.accepted_inputs import Decline, declines, graded_inputs
from verify.audit.calls.call import Convention
from verify.audit.calls.caller import Caller, Hung
from verify.audit.calls.libraries import NUMPY
from verify.audit.calls.probing import probed
from verify.audit.calls.subject import Subject
from verify.audit.findings import findings_of
from verify.audit.formats import FORMATS
from verify.audit.judging import Case, Judge, Skipped
from verify.audit.search.batches import Batches
from verify.audit.search.inputs import Inputs
from verify.audit.search.long_inputs import long_draws
from verify.audit.search.passes import Stage
from verify.audit.search.plan import Plan
from verify.audit.terms import Terms
from verify.audit.truth.layout import Floats
from verify.audit.truth.reference import Reference
from verify.kernel.evidence import Counts, Evidence, KindEvidence, Reach, Witness
from verify.kernel.statement import ANY_KIND
from verify.kernel.verdict import Verdict, rule
from verify.report.onset import worth_keeping
from verify.run.audit_findings import AuditResult, AuditVerdict, Finding, Sample
from verify.run.baseline.digest import digest
from verify.run.claims import Claim
from verify.run.guard.watch import is_interrupted, sharing
from verify.run.results import Examination
from verify.search.settings import Memory, Settings

_ENOUGH = 50
_PROBES = 8
_SAMPLES = 400
_WORDS: dict[Verdict, AuditVerdict] = {Verdict.TESTED: "agrees", Verdict.REFUTED: "faulty"}


class Audit:
    """One run of an audit."""

    def __init__(self, terms: Terms, claim: Claim, settings: Settings) -> None:
        self._terms, self._claim, self._settings = terms, claim, settings
        self._plan = Plan(terms.references, settings, has_known=bool(terms.known))
        self._caller = Caller(terms.target, terms.arguments, settings.timeout)
        self._convention = Convention(dtype=terms.dtype or "float64", enables_x64=terms.dtype == "float64")
        self._accepted = (settings.memories or {}).get(claim.id, Memory())
        self._graded: list[dict[str, Any]] = []
        self._declines: list[Decline] = []
        self._hang = ""

    def examination(self) -> Examination:
        """Raises `InputError` if the function does not fit the formula."""
        terms, library = self._terms, NUMPY
        with closing(self._caller), sharing(self._so_far):
            try:
                first = terms.references[0]
                self._convention, library = probed(self._subject(first), _probes(first), terms.dtype)
                judges = [Judge(self._subject(reference), terms.max_ulps) for reference in terms.references]
                self._plan.run(judges)
                self._meet_baseline()
            except Hung as place:
                self._hang = (
                    f"the call at {place} took over {self._settings.timeout:g} s, so the search was stopped"
                )
                self._hang = "the run was interrupted" if is_interrupted() else self._hang
            findings = findings_of(terms, self._plan, self._declines, library, shrinks=not self._hang)
        self._excuse_by_baseline(findings)
        return self._concluded(findings)

    @property
    def _statement(self) -> str:
        return self._terms.statement(self._convention.dtype)

    def _subject(self, reference: Reference) -> Subject:
        reference = reference.in_format(FORMATS[self._convention.dtype])
        return Subject(self._caller, reference, self._convention, self._terms.batch_axis)

    def _so_far(self) -> Examination:
        outcomes = (found for own in self._plan.passes for found in own.outcomes.copy().values())
        counts = Counts(sum(isinstance(found, Case) for found in outcomes))
        return Examination(Evidence({ANY_KIND: KindEvidence(counts)}), {"cases": counts})

    def _meet_baseline(self) -> None:
        if self._settings.accepting:
            self._graded = graded_inputs(self._plan.passes)
        elif self._accepted.inputs and self._accepted.statement == digest(self._statement):
            found = declines(self._plan.passes, self._accepted.inputs)
            self._declines = sorted(found, key=lambda d: (d.case.scale != "moderate inputs", -d.case.ulps))

    def _excuse_by_baseline(self, findings: Sequence[Finding]) -> None:
        limits = self._accepted.audit["findings"] if self._accepted.audit else {}
        new = {(d.case.kind, d.case.region) for d in self._declines if d.is_new_fault}
        for finding in findings:
            limit = None if (finding.kind, finding.region) in new else limits.get(finding.identity)
            is_accepted = self._settings.accepting or (limit is not None and not finding.is_worse_than(limit))
            if finding.fails and not finding.known and is_accepted:
                finding.known, finding.in_baseline, finding.excuse = True, True, "it is in the baseline"

    def _doubt(self, outcomes: Sequence[tuple[Reference, Floats, Case | Skipped]], enough: int) -> str:
        """Each argument of a gradient, each long size and the infinite inputs need evidence of their own."""
        parts: dict[str, Counter[object]] = {}
        for reference, floats, found in outcomes:
            of = f" for the derivative in {reference.variable}" * bool(reference.variable)
            sized = f" of size {reference.size}" * reference.is_long
            for part in {
                f"inputs{of}",
                f"inputs{sized}{of}",
                *[f"infinite inputs{of}"] * (math.inf in map(abs, floats)),
            }:
                parts.setdefault(part, Counter())[Case if isinstance(found, Case) else found] += 1
        for part, counts in sorted(parts.items(), key=lambda pair: len(pair[0])) or [("inputs", Counter())]:
            least = 0 if part.startswith("infinite") else 1 if "size" in part else enough
            if counts[Case] < max(least, counts[Skipped.UNDECIDED]):
                return f"only {counts[Case]} {part} lay in the domain and gave the formula a sharp value"
        return ""

    def _concluded(self, findings: list[Finding]) -> Examination:
        terms, passes = (
            self._terms,
            [found for found in self._plan.passes if found.stage is not Stage.BATCHES],
        )
        distinct = {
            (p.judge.reference, floats): found for p in passes for floats, found in p.outcomes.items()
        }
        outcomes = [(reference, floats, found) for (reference, floats), found in distinct.items()]
        decided = [(reference, found) for reference, _, found in outcomes if isinstance(found, Case)]
        skipped = Counter(found for _, _, found in outcomes if isinstance(found, Skipped))
        counts = Counts(
            len(decided), undecided=skipped[Skipped.UNDECIDED], discarded=skipped[Skipped.DISCARDED]
        )
        counts.broken = sum(bool(case.kind) for _, case in decided)
        enough = min(_ENOUGH, self._plan.cases // 4 + 1)
        # A range of integers may hold only a few, and long vectors are dear.
        if all(terms.references[0].layout.is_integer) or terms.references[0].is_long:
            enough = 1 if all(terms.references[0].layout.is_integer) else min(enough, 10)
        doubt = self._hang or self._doubt(outcomes, enough)
        gone = [] if doubt else [str(f) for f in terms.known if not any(map(f.covers, findings))]
        new = [finding for finding in findings if finding.fails and not finding.known]
        reasons = [f"{len(new)} fault{'s' * (len(new) > 1)} found"] * bool(new)
        reasons += [f"{fault} no longer shows: remove it" for fault in gone] + [doubt] * bool(doubt)

        witness = Witness(new[0].inputs if new else None, remark="; ".join(reasons)) if new or gone else None
        reach = _reach(outcomes)
        kind = KindEvidence(counts, reach, enough, witness=witness, doubt=doubt)
        evidence = Evidence({ANY_KIND: kind}, was_stopped=bool(self._hang))
        word = _WORDS.get(rule(self._claim, evidence).verdict, "undecided")
        formula, dtype = ast.unparse(terms.reading.relation), self._convention.dtype
        audit = AuditResult(word, terms.target.name, formula, dtype, findings, gone, doubt, _samples(decided))
        audit.notes = list(self._notes())
        if count := len(self._declines):
            audit.decline = (
                f"it is worse than accepted at {count} input{'s' * (count > 1)}; {self._declines[0]}"
            )
        details = {"cases": counts, "reach": reach, "audit": audit}
        return Examination(evidence, details, statement=self._statement, graded_inputs=self._graded)

    def _notes(self) -> Iterator[str]:
        if self._terms.dtype is None and self._convention.dtype != "float64":
            yield "judged in float32, the precision that the function returns; --dtype float64 demands more"
        if lengths := [n for found in self._plan.passes if isinstance(found, Batches) for n in found.lengths]:
            yield f"also called on {len(lengths)} batches of up to {max(lengths):,} inputs"
        if why := self._caller.unguarded:
            yield f"called without a guard against crashes and hangs, as no other process can load it: {why}"


def _probes(reference: Reference) -> list[Floats]:
    """Inputs of the domain, which are ordinary if it has such."""
    inputs = Inputs(reference, (), random := Random(0))
    draws = (draw() for draw in (inputs.moderate, inputs.draw) for _ in range(10 * _PROBES))
    if reference.is_long:
        draws = (floats for floats in islice(long_draws(inputs, reference.layout, random), 3 * _PROBES))
    admitted = (floats for floats in draws if floats and reference.admits(reference.layout.point(floats)[0]))
    return list(islice(admitted, _PROBES))


def _reach(outcomes: Sequence[tuple[Reference, Floats, Case | Skipped]]) -> dict[str, Reach]:
    entries: dict[tuple[str, str], list[float]] = {}
    for reference, floats, found in outcomes:
        if found is not Skipped.DISCARDED:
            side = "undecided" if found is Skipped.UNDECIDED else "decided"
            for name, entry in zip(reference.layout.names, floats, strict=True):
                entries.setdefault((name, side), []).append(entry)
    reach: dict[str, Reach] = {}
    for (name, side), values in entries.items():
        setattr(reach.setdefault(name, Reach()), side, (f"{min(values):.6g}", f"{max(values):.6g}"))
    return reach


def _samples(decided: Sequence[tuple[Reference, Case]]) -> list[Sample]:
    """The cases around the place where each fault begins, and an even share of the others."""
    samples = []
    for reference, case in decided:
        inputs: dict[str, float] = {}
        for name, entry in zip(reference.layout.names, case.floats, strict=True):
            if math.isfinite(entry) and (not inputs.get(name) or 0 < abs(entry) < abs(inputs[name])):
                inputs[name] = entry
        samples.append(Sample(inputs, float(f"{case.ulps:.3g}"), case.kind))
    return worth_keeping(samples, _SAMPLES)
