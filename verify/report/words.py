"""A result in plain sentences, for the terminal, pytest and the reports."""

from __future__ import annotations

from typing import Any

from verify.engine.claims import ANY_KIND
from verify.engine.results import Counts, Result, Verdict


def spelled(value: Any) -> str:
    return f"[{', '.join(map(spelled, value))}]" if isinstance(value, list) else str(value)


def case_summary(counts: Counts) -> str:
    others = {name: getattr(counts, name) for name in ("undecided", "discarded", "trivial")}
    return ", ".join([f"{counts.decided} decided", *(f"{n} {name}" for name, n in others.items() if n)])


def agreement_summary(result: Result) -> str:
    phrases = []
    if result.agreement_bits:
        phrases.append(f"sides agree to {result.agreement_bits[0]} bits")
    if result.reference.digits is not None:
        phrases.append(f"mpmath to {result.reference.digits} digits")
    return ", ".join(phrases)


def details(result: Result) -> list[tuple[str, str]]:
    """Labelled lines that say why a claim is not `tested`: the witness, both sides, and how to replay it."""
    lines = [("statement", " ".join(result.statement.split())), ("reason", result.reason)]
    if result.status == 1 and result.verdict is not Verdict.REFUTED:
        lines.append(("reason", "a refutation was expected, and none was found"))
    if example := result.counterexample:
        values = {**example.setting, **example.point}
        lines += [
            ("kind", "" if example.kind == ANY_KIND else example.kind),
            ("witness", ", ".join(f"{name} = {spelled(value)}" for name, value in values.items())),
            ("fails", "" if example.part in (None, "False") else str(example.part)),
            ("left", example.left or ""),
            ("right", example.right or ""),
        ]
    if result.verdict is Verdict.REFUTED and len(result.kinds) > 1:
        lines.append(
            ("false in", ", ".join(k for k, kind in result.kinds.items() if kind.verdict is Verdict.REFUTED))
        )
    lines += [("cases", case_summary(result.cases))]
    lines += [("replay", command) for command in (*result.replay, result.rerun)]
    return [(name, words) for name, words in lines if words]


def explanation(result: Result) -> str:
    lines = [f"  {name + ':':<11}{words}" for name, words in details(result)]
    return "\n".join([f"{result.id}: {result.verdict.value}", *lines])
