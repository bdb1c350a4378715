"""Coq proofs over an abstract integral. They leave measure theory assumed, so none covers a whole claim."""

from __future__ import annotations

from verify import CoqProof

_ASSUMED = (
    "Assumed: the integral has the properties listed in Integral.v, as Lebesgue's does, "
    "and an absolutely continuous probability is given by its density (Radon–Nikodym)."
)
_FINITE = "Finite sums of any length, zero weights included. Nothing is assumed about the integral."


def abstract_proof(file: str, theorem: str, covers: str) -> CoqProof:
    """A theorem over the abstract integral, with what that leaves assumed added to its scope."""
    return CoqProof(file, theorem, f"{covers} {_ASSUMED}")


def abstract_and_finite_proofs(file: str, theorem: str, covers: str) -> list[CoqProof]:
    """The theorem, and its corollary for finite sums, which shows that its hypotheses can be met."""
    return [abstract_proof(file, theorem, covers), CoqProof(file, f"{theorem}_finite", _FINITE)]
