"""The classical axioms that a Coq proof may rest on."""

from __future__ import annotations

from pathlib import Path

# By the module that declares them.
_STANDARD_AXIOMS = {
    "ClassicalDedekindReals": ("sig_forall_dec", "sig_not_dec"),
    "FunctionalExtensionality": ("functional_extensionality_dep",),
    "Classical_Prop": ("classic",),
    "Description": ("constructive_definite_description",),
    "ClassicalEpsilon": ("constructive_indefinite_description",),
    "Epsilon": ("epsilon_statement",),
}
_MATHCOMP_AXIOMS = {
    "boolp": (
        "propositional_extensionality",
        "functional_extensionality_dep",
        "constructive_indefinite_description",
    )
}


def accepting_lines(*, with_mathcomp: bool = False) -> list[str]:
    """They stand before any file is read, so that none can change what is accepted."""
    axioms = _STANDARD_AXIOMS | (_MATHCOMP_AXIOMS if with_mathcomp else {})
    accepted = "".join(f"let axiom := @{module}.{name} in " for module in axioms for name in axioms[module])
    return [
        f"From Coq Require Reals {' '.join(_STANDARD_AXIOMS)}.",
        f"From mathcomp Require {' '.join(_MATHCOMP_AXIOMS)}." * with_mathcomp,
        f"Definition accepted := {accepted}tt.",
    ]


def printing_lines(folder: str) -> list[str]:
    """Print what `audited` rests on, and what is accepted. In one state, two axioms never print alike."""
    return [
        f'Redirect "{folder}/accepted" Print Assumptions accepted.',
        f'Redirect "{folder}/assumptions" Print Assumptions audited.',
    ]


def _assumptions(answer: Path) -> list[str]:
    """All that `Print Assumptions` lists. A line of unknown form is among it."""
    lines = answer.read_text(encoding="utf-8").splitlines()
    entries = [line.partition(" :")[0] for line in lines if line[:1].strip()]
    return [] if entries == ["Closed under the global context"] else entries or [f"nothing in {answer.name}"]


def fault_in_axioms(folder: Path) -> str:
    """What is wrong with the lists that Coq printed into `folder`, if anything."""
    accepted = _assumptions(folder / "accepted.out")
    others = [entry for entry in _assumptions(folder / "assumptions.out") if entry not in accepted]
    return f"it rests on what is admitted, assumed or unchecked: {'; '.join(others)}" * bool(others)
