"""Audits a function against a formula, from the first call to the verdict."""

from __future__ import annotations

import ast
import math
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from random import Random

from verify.audit.caller import Argument, Caller, Hung, Reply, misfit
from verify.audit.formats import FORMATS
from verify.audit.inputs import Inputs, constants_in
from verify.audit.judging import NON_FINITE, WRONG_VALUE, Case, Judge, Skipped
from verify.audit.known import KnownFault
from verify.audit.reference import Floats, Reference
from verify.audit.reproduction import reproduction
from verify.audit.search import Search
from verify.audit.target import Target
from verify.errors import InputError
from verify.kernel.evidence import Counts, Evidence, KindEvidence, Reach, Witness
from verify.kernel.graph import Cost
from verify.kernel.statement import ANY_KIND
from verify.kernel.verdict import Verdict, rule
from verify.run.audit_findings import KINDS, AuditResult, AuditVerdict, Finding, Sample
from verify.run.claims import Claim
from verify.run.guard.watch import is_interrupted, sharing
from verify.run.results import Examination
from verify.search.settings import Memory, Settings
from verify.syntax.typed.reading import Reading

_CASES = {Cost.CLOSED: 3600, Cost.SOLVED: 600, Cost.INTEGRATED: 90}
_DEEP = 20
_FIXED_SHARE = 2 / 3
_ENOUGH = 50
_PROBES = 8
_SAMPLES = 400
_WORDS: dict[Verdict, AuditVerdict] = {Verdict.TESTED: "agrees", Verdict.REFUTED: "faulty"}


def arguments_of(args: str | Sequence[str], variables: Sequence[str]) -> list[Argument]:
    """Reads "y,m,power=p", in which p is passed by keyword."""
    texts = [args] if isinstance(args, str) else args
    if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
        raise InputError('args must be a text such as "x,y", or a list of names')
    words = re.findall(r"[^,\s]+", re.sub(r"\s*=\s*", "=", ",".join(texts)))
    arguments = [Argument(name, keyword) for keyword, _, name in (word.rpartition("=") for word in words)]
    for argument in arguments:
        if argument.variable not in variables:
            theirs = f"its variables are {', '.join(variables)}" if variables else "it has no variables"
            raise InputError(f"--args names {argument.variable!r}, which is not in the formula; {theirs}")
        if argument.keyword and not argument.keyword.isidentifier():
            raise InputError(f"{argument.keyword!r} in --args is not the name of a parameter")
    if missing := [name for name in variables if name not in {a.variable for a in arguments}]:
        raise InputError(f"the formula has the variable {missing[0]}, which --args does not name")
    if not arguments:
        raise InputError("--args names no argument, so there is nothing to search")
    return arguments


@dataclass(frozen=True, eq=False)
class Audit:
    target: Target
    reading: Reading
    arguments: Sequence[Argument]
    strict: bool
    max_ulps: float | None
    dtype: str
    known: Sequence[KnownFault]

    def __post_init__(self) -> None:
        if self.dtype not in FORMATS:
            raise InputError(f"dtype must be {' or '.join(FORMATS)}, not {self.dtype!r}")
        ulps = self.max_ulps
        if ulps is not None and not (isinstance(ulps, int | float) and 0.5 <= ulps < 2.0**63):
            raise InputError(f"max-ulps must be from 0.5, which is correct rounding, to 2^63, not {ulps!r}")
        if not all(isinstance(fault, KnownFault) for fault in self.known):
            raise InputError("known takes what known_fault(reason, kind, region) returns, or a list of those")
        if not all(fault.kind for fault in self.known):
            raise InputError(
                "a known fault must name its kind, so that a new fault still fails: "
                "run the audit without it, and paste the line that each finding prints"
            )
        if why := misfit(self.target.function, self.arguments):
            raise InputError(f"--args does not fit {self.target.name}: {why}")
        # A formula without a meaning is bad input, to be refused before any search.
        assert self.references

    @cached_property
    def references(self) -> list[Reference]:
        return [Reference(self.reading, size, FORMATS[self.dtype]) for size in self.reading.sizes or [0]]

    def examine(self, claim: Claim, settings: Settings) -> Examination:
        """Raises `InputError` if the function does not fit the formula."""
        searches: list[Search] = []
        findings: list[Finding] = []
        hang = ""
        caller = Caller(self.target.function, self.arguments, self.dtype, settings.timeout)
        with closing(caller), sharing(lambda: _so_far(searches)):
            judges = [Judge(reference, caller, self.max_ulps) for reference in self.references]
            try:
                self._choose_convention(caller, judges[0])
                self._search(judges, settings, searches)
            except Hung as place:
                hang = f"the call at {place} took over {settings.timeout:g} s, so the search was stopped"
                hang = "the run was interrupted" if is_interrupted() else hang
            for search, case in self._examples(searches, settings).values():
                findings.append(self._finding(caller, search, case, searches, shrinks=not hang))
        findings.sort(
            key=lambda finding: (KINDS.index(finding.kind), "extreme" in finding.region, finding.region)
        )
        _excuse_by_baseline(findings, claim.id, settings)
        return self._examination(
            claim, searches, findings, hang, min(_ENOUGH, self._cases(settings) // 4 + 1)
        )

    @property
    def _usual_cases(self) -> int:
        return _CASES[max(reference.formula.cost for reference in self.references)]

    def _cases(self, settings: Settings) -> int:
        return settings.cases or self._usual_cases * (_DEEP if settings.profile == "deep" else 1)

    def _choose_convention(self, caller: Caller, judge: Judge) -> None:
        """Numbers are passed as they are, unless the function only works on arrays."""
        inputs = Inputs(judge.reference, (), Random(0))
        draws = filter(None, (inputs.moderate() for _ in range(10 * _PROBES)))
        probes = [floats for floats in draws if judge.reference.admits(judge.reference.point(floats)[0])]
        replies: list[Reply] = []
        for caller.wraps in (False, True):
            for floats in probes[:_PROBES]:
                replies.append(judge.reply(floats))
                if not replies[-1].raised:
                    return
        caller.wraps = False
        if replies and all(reply.raised == "TypeError" for reply in replies):
            raise InputError(
                f"{self.target.name} cannot be called with these arguments: {replies[0].message}"
            )

    def _search(self, judges: list[Judge], settings: Settings, searches: list[Search]) -> None:
        """A pass that is the same on every seed, then a seeded one. Small vectors get more of the work."""
        cases = self._cases(settings)
        # A known fault must get its usual chance to show, or it would pass for fixed.
        fixed = _FIXED_SHARE * (self._usual_cases if self.known else min(cases, self._usual_cases))
        weights = [1 / max(judge.reference.size, 1) for judge in judges]
        constants = constants_in(self.target.function)
        for seed, budget in (
            ("fixed", fixed),
            (settings.seed, max(cases - fixed, cases * (1 - _FIXED_SHARE))),
        ):
            for judge, weight in zip(judges, weights, strict=True):
                searches.append(Search(judge, constants, f"{seed} {judge.reference.size}"))
                searches[-1].run(budget * weight / sum(weights))

    def _examples(
        self, searches: list[Search], settings: Settings
    ) -> dict[tuple[str, str], tuple[Search, Case]]:
        """For each kind and region, the worst case of the first search that has one.

        A fault may barely reach into a second region, which only some seeds would find. So the seeded pass
        adds only kinds that the fixed one missed, unless more than the usual work was asked for.
        """
        examples: dict[tuple[str, str], tuple[Search, Case]] = {}
        settled: set[str] = set()
        for index, search in enumerate(searches):
            if index == len(self.references) and self._cases(settings) <= self._usual_cases:
                settled = {kind for kind, _ in examples}
            faulty = [case for case in search.cases if case.kind and case.kind not in settled]
            for case in sorted(faulty, key=lambda case: case.gravity, reverse=True):
                examples.setdefault((case.kind, case.region), (search, case))
        return examples

    def _finding(
        self, caller: Caller, search: Search, worst: Case, searches: list[Search], *, shrinks: bool
    ) -> Finding:
        try:
            case = search.shrunk(worst) if shrinks else worst
        except Hung:
            case = worst
        # The fixed pass alone, so that the seed does not make a fault look worse.
        alike = (c for s in searches[: len(self.references)] for c in s.cases if c.kind == case.kind)
        ulps = max([worst.ulps, 1, *(other.ulps for other in alike if other.region == case.region)])
        got = f"{case.got.raised}: {case.got.message}" if isinstance(case.got, Reply) else repr(case.got)
        finding = Finding(
            case.kind,
            case.region,
            search.judge.reference.texts(case.floats),
            got.removesuffix(": "),
            repr(case.expected),
            round(math.log2(ulps), 1),
            self.strict or self.max_ulps is not None or case.kind in (NON_FINITE, WRONG_VALUE),
        )
        finding.excuse = next((fault.reason for fault in self.known if fault.covers(finding)), "")
        finding.known = bool(finding.excuse)
        finding.reproduce, finding.test = reproduction(self.target, caller, search.judge, case)
        return finding

    def _examination(
        self, claim: Claim, searches: list[Search], findings: list[Finding], hang: str, enough: int
    ) -> Examination:
        outcomes = {
            floats: (s.judge.reference, found) for s in searches for floats, found in s.outcomes.items()
        }
        decided = [(reference, found) for reference, found in outcomes.values() if isinstance(found, Case)]
        skipped = Counter(found for _, found in outcomes.values() if isinstance(found, Skipped))
        counts = Counts(
            len(decided), undecided=skipped[Skipped.UNDECIDED], discarded=skipped[Skipped.DISCARDED]
        )
        counts.broken = sum(bool(case.kind) for _, case in decided)
        # A range of integers may hold only a few.
        enough = 1 if all(self.references[0].is_integer) else enough
        doubt = hang
        if not doubt and counts.decided < max(enough, counts.undecided):
            doubt = f"only {counts.decided} inputs lay in the domain and gave the formula a sharp value"
        gone = [] if doubt else [str(f) for f in self.known if not any(map(f.covers, findings))]
        new = [finding for finding in findings if finding.fails and not finding.known]
        reasons = [f"{len(new)} fault{'s' * (len(new) > 1)} found"] * bool(new)
        reasons += [f"{fault} no longer shows: remove it" for fault in gone] + [doubt] * bool(doubt)

        witness = Witness(new[0].inputs if new else None, remark="; ".join(reasons)) if new or gone else None
        reach = _reach([(r, floats, found) for floats, (r, found) in outcomes.items()])
        kind = KindEvidence(counts, reach, enough, witness=witness, doubt=doubt)
        evidence = Evidence({ANY_KIND: kind}, was_stopped=bool(hang))
        word = _WORDS.get(rule(claim, evidence).verdict, "undecided")
        formula = ast.unparse(self.reading.relation)
        audit = AuditResult(
            word, self.target.name, formula, self.dtype, findings, gone, doubt, _samples(decided)
        )
        return Examination(evidence, {"cases": counts, "reach": reach, "audit": audit})


def _so_far(searches: list[Search]) -> Examination:
    counts = Counts(sum(isinstance(found, Case) for s in searches for found in s.outcomes.copy().values()))
    return Examination(Evidence({ANY_KIND: KindEvidence(counts)}), {"cases": counts})


def _excuse_by_baseline(findings: list[Finding], id: str, settings: Settings) -> None:
    stored = (settings.memories or {}).get(id, Memory()).audit
    for finding in findings:
        limit = stored["findings"].get(finding.identity) if stored else None
        is_accepted = settings.accepting or (limit is not None and not finding.is_worse_than(limit))
        if finding.fails and not finding.known and is_accepted:
            finding.known, finding.in_baseline, finding.excuse = True, True, "it is in the baseline"


def _reach(outcomes: list[tuple[Reference, Floats, Case | Skipped]]) -> dict[str, Reach]:
    entries: dict[tuple[str, str], list[float]] = {}
    for reference, floats, found in outcomes:
        if found is not Skipped.DISCARDED:
            side = "undecided" if found is Skipped.UNDECIDED else "decided"
            for name, entry in zip(reference.names, floats, strict=True):
                entries.setdefault((name, side), []).append(entry)
    reach: dict[str, Reach] = {}
    for (name, side), values in entries.items():
        setattr(reach.setdefault(name, Reach()), side, (f"{min(values):.6g}", f"{max(values):.6g}"))
    return reach


def _samples(decided: list[tuple[Reference, Case]]) -> list[Sample]:
    """An even share of the cases, and one of each kind and region."""
    marked = {(case.kind, case.region): (reference, case) for reference, case in decided if case.kind}
    samples = []
    for reference, case in [*decided[:: len(decided) // _SAMPLES + 1], *marked.values()]:
        inputs = dict.fromkeys(reference.names, 0.0)
        for name, entry in zip(reference.names, case.floats, strict=True):
            if entry and (not inputs[name] or abs(entry) < abs(inputs[name])):
                inputs[name] = entry
        samples.append(Sample(inputs, float(f"{case.ulps:.3g}"), case.kind))
    return samples
