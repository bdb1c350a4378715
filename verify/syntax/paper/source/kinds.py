"""What an environment is for, by its name or its title."""

from __future__ import annotations

import re
import unicodedata
from typing import Literal, TypeAlias

Kind: TypeAlias = Literal["claim", "definition", "assumption", "aside", "proof", "text", "section"]

# By kind, each title with the other names of its environments.
_NAMES: dict[Kind, str] = {
    "claim": "Theorem thm theo thrm satz theoreme teorema, Lemma lem lemme lema hilfssatz, Sublemma, "
    "Proposition prop propn proposicion proposizione, "
    "Corollary cor coro corol korollar corollaire corolario, "
    "Claim clm, Fact, Observation obs, Conjecture conj, Result, Inequality, Identity, Statement",
    "definition": "Definition def defn defi dfn definicion definizione, Notation",
    "assumption": "Assumption assump asm ass annahme, Hypothesis hyp hypothese, Condition cond, Convention, "
    "Setting setup, Axiom, Model",
    "aside": "Remark rem rmk bemerkung remarque, Example ex exm exmp beispiel exemple, Counterexample, Note, "
    "Exercise, Problem, Question, Solution, Algorithm algorithmic, Abstract, Figure, Table, Acknowledgement "
    "acknowledgment acknowledgements acknowledgments, Bibliography thebibliography, "
    "Picture tikzpicture tikzcd",
    "proof": "Proof pf prf IEEEproof proofof proofsketch beweis preuve demonstration",
}
STANDARD: dict[str, tuple[Kind, str]] = {
    name.lower(): (kind, group.split()[0])
    for kind, groups in _NAMES.items()
    for group in groups.split(",")
    for name in group.split()
}


def is_standard(environment: str) -> bool:
    return environment.rstrip("*").lower() in STANDARD


def kind_of(title: str) -> Kind | None:
    """The last known word decides, as in "Main theorem" and "Standing assumption"."""
    plain = unicodedata.normalize("NFKD", re.sub(r"\\[a-zA-Z]+|\\.|[{}]", "", title)).encode(
        "ascii", "ignore"
    )
    words = [
        word.removesuffix("s") if word not in STANDARD else word for word in plain.decode().lower().split()
    ]
    kinds = [STANDARD[word][0] for word in words if word in STANDARD]
    return "proof" if "proof" in kinds else kinds[-1] if kinds else None
