"""Faults that an audit accepts for now."""

from __future__ import annotations

from dataclasses import dataclass

from verify.errors import InputError
from verify.run.audit_findings import KINDS, Finding


@dataclass(frozen=True)
class KnownFault:
    reason: str
    kind: str | None
    region: str | None

    def covers(self, finding: Finding) -> bool:
        return finding.kind == self.kind and self.region in (None, finding.region)

    def __str__(self) -> str:
        return f"known_fault({', '.join(map(repr, filter(None, (self.reason, self.kind, self.region))))})"


def known_fault(reason: str, kind: str | None = None, region: str | None = None) -> KnownFault:
    """Accept the findings of one kind, in one region or in all. Pass it to an audit as `known`.

    Any other finding still fails the audit, and so does this fault once it no longer shows. The reason
    alone is enough in a suite, where the identity names the fault.
    """
    if not isinstance(reason, str) or not reason.strip():
        raise InputError("a known fault needs its reason in words")
    if kind is not None and kind not in KINDS:
        raise InputError(f"the kind of a known fault is one of {', '.join(KINDS)}, not {kind!r}")
    return KnownFault(reason, kind, region)
