"""A result in plain sentences, for the terminal, pytest and the reports."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from verify.kernel.evidence import EXACT, Counts, Proof
from verify.kernel.statement import ANY_KIND
from verify.kernel.verdict import Verdict
from verify.report.dependencies import RankedErratum
from verify.run.audit_findings import AuditResult, Finding
from verify.run.results import Result
from verify.search.mutants.mutation import WITHOUT

MATCHED = "matched to the claim by Coq"
UNMATCHED = "unmatched, so it is no evidence for the verdict"
MAY_STAND = "The hypothesis may well stand in the original."

_LONGEST_LIST, _LONGEST_LINE = 64, 2000


def spelled(value: Any) -> str:
    """A value as text, with the entries of a list unquoted. Of a very long list, only the ends are shown."""
    if not isinstance(value, list):
        return str(value)
    if len(value) > _LONGEST_LIST:
        value = [*value[:4], f"… {len(value) - 6} more", *value[-2:]]
    return f"[{', '.join(map(spelled, value))}]"


def counted(number: int, singular: str, plural: str = "") -> str:
    """Like "1 claim" and "1,200 claims"."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def verdict_words(result: Result) -> str:
    """The verdict, and for `proved` its checker, which older results do not record."""
    if result.verdict is not Verdict.PROVED:
        return result.verdict.value
    return f"proved, checked by {result.checker}" if result.checker else "proved, checker not recorded"


def is_unmatched(proof: Proof) -> bool:
    """Whether it is a Coq theorem that may say anything, because it is not compared with the claim."""
    return proof.method == "coq" and not proof.generated


def theorem_lines(result: Result) -> list[str]:
    """Each theorem that Coq accepted: whether it was matched to the claim, and its printed statement."""
    return [
        f"{proof.theorem} in {proof.file}, {UNMATCHED if is_unmatched(proof) else MATCHED}: "
        + " ".join(proof.statement.split())
        + f". {proof.reason}" * bool(proof.reason)
        for proof in result.proofs
        if proof.method == "coq" and proof.theorem and proof.status == "checked"
    ]


def proved_lines(results: Iterable[Result]) -> list[str]:
    """The verdict line of each proved claim."""
    return [f"{result.id}: {verdict_words(result)}" for result in results if result.verdict is Verdict.PROVED]


def coq_lines(results: Iterable[Result]) -> list[str]:
    """The `theorem_lines` of all results, each after the id of its claim."""
    return [f"{result.id}: {line}" for result in results for line in theorem_lines(result)]


def scope_words(proof: Proof) -> str:
    """What a proof covers. Of an unmatched theorem, that is only its author's description."""
    if not is_unmatched(proof):
        return proof.scope
    return f"its author's unchecked description{', as a counterexample' * proof.refutes}: {proof.scope}"


def status_words(proof: Proof) -> str:
    """The status of a proof, where "checked" is kept for a proof of the claim itself."""
    return "unmatched" if proof.status == "checked" and is_unmatched(proof) else proof.status


def case_summary(counts: Counts) -> str:
    """Like "200 decided, 3 discarded"."""
    others = {name: getattr(counts, name) for name in ("undecided", "discarded", "trivial")}
    return ", ".join([f"{counts.decided} decided", *(f"{n} {name}" for name, n in others.items() if n)])


def agreement_summary(result: Result) -> str:
    """How closely the two sides agree with each other, and the model with the reference."""
    phrases = []
    if result.agreement_bits:
        phrases.append(f"sides agree to {result.agreement_bits[0]} bits")
    if result.reference.digits is not None:
        phrases.append(f"mpmath to {result.reference.digits} digits")
    return ", ".join(phrases)


def mutant_summary(result: Result) -> str:
    """How many mutants were refuted. Empty if none was tried."""
    return "{refuted} of {tried} refuted".format_map(result.mutants) if result.mutants["tried"] else ""


def assignments(values: Mapping[str, Any]) -> str:
    """Like "x = 1, p = [0, 1]"."""
    return ", ".join(f"{name} = {spelled(value)}" for name, value in values.items())


def _extent(result: Result) -> list[tuple[str, str]]:
    """How far the evidence reaches, how tight the claim is, and which of its mutants the test would catch."""
    lines = []
    for outcome in ("decided", "undecided"):
        ranges = {name: getattr(reach, outcome) for name, reach in result.reach.items()}
        lines += [(outcome, f"{name} from {ends[0]} to {ends[1]}") for name, ends in ranges.items() if ends]
    if tightness := result.tightness:
        place = assignments({**tightness.setting, **tightness.point})
        lines.append(("tightest", f"slack {tightness.slack}" + f" at {place}" * bool(place)))
    lines += [("agreement", agreement_summary(result)), ("mutants", mutant_summary(result))]
    for mutant in result.mutants.get("list", ()):
        example = mutant["counterexample"]
        if example and mutant["name"].startswith(WITHOUT):
            place = assignments(example["setting"] | example["point"])
            lines.append(("refuted", f"{mutant['name']}, at {place}"))
        elif mutant["status"] != "undefined":
            lines.append((mutant["status"], mutant["name"]))
    return lines


def erratum_summary(erratum: RankedErratum) -> str:
    """What is wrong, then the repair, and whether the results that rest on it survive."""
    doubt = f" {MAY_STAND}" * erratum.may_stand_in_original
    return f"{erratum.fault}{doubt} Repair: {erratum.repair} {erratum.consequence.capitalize()}."


def missing_coq(results: Iterable[Result]) -> str:
    """Which claims have a proof that this machine could not check, and what to install."""
    ids: dict[str, dict[str, None]] = {}
    for result in results:
        for proof in result.proofs:
            if proof.obstacle == "no Coq":
                ids.setdefault(proof.reason, {})[result.id] = None
    return " ".join(
        f"A proof of {', '.join(claims)} was not checked here: {reason}."
        if len(claims) == 1
        else f"Proofs of {len(claims)} claims were not checked here: {reason}. They are {', '.join(claims)}."
        for reason, claims in ids.items()
    )


def finding_words(finding: Finding) -> str:
    """The kind and region of a finding, and why it does not fail the audit, if it does not."""
    status = f"known: {finding.excuse}" if finding.known else "" if finding.fails else "fails only if strict"
    return finding.identity + f" ({status})" * bool(status)


def accepting_line(finding: Finding) -> str:
    """The Python that accepts a finding. Empty if it does not fail the audit."""
    line = f'known_fault("REASON", "{finding.kind}", "{finding.region}")'
    return line if finding.fails and not finding.known else ""


def _audit_lines(audit: AuditResult) -> list[tuple[str, str]]:
    lines = []
    for finding in audit.findings:
        lines += [
            ("finding", finding_words(finding)),
            ("  at", assignments(finding.inputs)),
            ("  got", finding.got),
            ("  true", finding.expected),
            ("  python", finding.reproduce if len(finding.reproduce) < _LONGEST_LINE else "see --json"),
            ("  accept", accepting_line(finding)),
        ]
    return lines + [("note", note) for note in audit.notes]


def _table_lines(table: list[list[str]]) -> list[tuple[str, str]]:
    if len(table[0]) == 1:
        return [("function", f"{table[0][0]} = {table[1][0]}")]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    return [("law", "  ".join(map(str.ljust, row, widths)).rstrip()) for row in table]


def details(result: Result) -> list[tuple[str, str]]:
    """The evidence for a verdict as labelled lines: the witness, both sides, the proofs and the cases."""
    lines = [("statement", " ".join(result.statement.split())), ("reason", result.reason)]
    if result.status == 1 and result.verdict is not Verdict.REFUTED:
        lines.append(("reason", "a refutation was expected, and none was found"))
    lines.append(("checked", result.asymptotic and f"as a limit, through this: {result.asymptotic}"))
    if erratum := result.erratum:
        lines += [("erratum", f"{erratum.label}, a {erratum.sort}"), ("fault", erratum.fault)]
        lines.append(("repair", erratum.repair))
    lines.append(("example", result.example_for and f"it shows why {result.example_for} needs a hypothesis"))
    lines += _audit_lines(result.audit) if result.audit else []
    if example := result.counterexample:
        lines += [
            ("kind", "" if example.kind == ANY_KIND else example.kind),
            ("witness", assignments(example.setting | example.point)),
            *(line for table in example.tables for line in _table_lines(table)),
            # Written out over a law, the part is no longer what was typed.
            ("fails", "" if example.tables else example.part or ""),
            ("left", example.left or ""),
            ("right", example.right or ""),
        ]
    if result.verdict is not Verdict.REFUTED:
        lines += _extent(result)
    elif len(result.kinds) > 1:
        false = [name for name, kind in result.kinds.items() if kind.verdict is Verdict.REFUTED]
        lines.append(("false in", ", ".join(false)))
    for proof in result.proofs:
        remark = proof.reason or scope_words(proof)
        if proof.method == EXACT and proof.status == "checked" and proof.reason:
            remark = f"{proof.scope}. {proof.reason}"
        lines.append(("proof", f"{proof.method}, {status_words(proof)}: {remark}"))
        lines += [("step", step) for step in proof.steps]
    lines += [("theorem", line) for line in theorem_lines(result)]
    lines += [("cases", case_summary(result.cases))]
    lines += [("replay", command) for command in (*result.replay, result.rerun)]
    return [(name, words) for name, words in lines if words]


def headed(heading: str, lines: Iterable[tuple[str, str | None]]) -> str:
    """A heading, and beneath it those of the labelled lines that have a text."""
    return "\n".join([heading, *(f"  {name + ':':<11}{words}" for name, words in lines if words)])


def explanation(result: Result) -> str:
    """The verdict line of a claim, and its details beneath."""
    return headed(f"{result.id}: {verdict_words(result)}", details(result))
