"""The baseline file: what was accepted of each claim."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from verify.errors import InputError, require_format
from verify.kernel.verdict import Verdict
from verify.run.audit_findings import SuiteTerms
from verify.search.settings import PROFILES, Memory, Stored

FORMAT = 2
_MARK = "mdl-verify"


@dataclass(frozen=True)
class Accepted:
    """The entry of one claim. Format 1 has no origin, no terms of a suite and no digests of theorems."""

    verdict: Verdict
    memory: Memory
    families: list[str] = field(default_factory=list)
    # The checked Coq theorems. Where an automatic proof reaches depends on the seed, unless it is everywhere.
    proofs: list[str] = field(default_factory=list)
    # Whether it came from `verify audit`, and so is in no claim file.
    standalone: bool = False
    # The claim's file, as `Origins` names it.
    origin: str = ""
    # The digest of what each theorem in `proofs` states.
    theorems: dict[str, str] = field(default_factory=dict)
    suite: SuiteTerms | None = None


Baseline: TypeAlias = Mapping[str, Accepted]


def _fits(value: Any, shape: Any) -> bool:
    """A shape is a type, a list of the shape of all entries, a dict of the shape of each key, or a test."""
    match shape:
        case type():
            return type(value) is shape
        case [entry]:
            return type(value) is list and all(_fits(part, entry) for part in value)
        case dict():
            has_keys = type(value) is dict and value.keys() == shape.keys()
            return has_keys and all(_fits(value[key], shape[key]) for key in shape)
    return bool(shape(value))


def _by_name(shape: type) -> Callable[[Any], bool]:
    return lambda value: type(value) is dict and _fits([*value.values()], [shape])


def _is_witness(value: Any) -> bool:
    types = {"kind": str, "drawn": dict, "point": dict, "seed": int}
    return isinstance(value, dict) and all(type(part) is types.get(key) for key, part in value.items())


_SHAPES = {
    "verdict": lambda value: value in (Verdict.PROVED, Verdict.TESTED, Verdict.REFUTED),
    "statement": str,
    "ranges": str,
    "built_in": str,
    "families": [str],
    "proofs": [str],
    "witness": _is_witness,
    "mutants": [{"refutes": [str], "at": _is_witness}],
    "audit": {"seed": int, "profile": lambda value: value in list(PROFILES), "findings": _by_name(int)},
    "inputs": [{"of": str, "right": bool, "log2_ulps": lambda value: value in range(65), "at": [str]}],
    "standalone": bool,
    "origin": lambda value: isinstance(value, str) and "\0" not in value,
    "theorems": _by_name(str),
    "suite": {"domain": str, "known": [str]},
}


def _accepted(id: str, entry: Any) -> Accepted:
    if not isinstance(entry, dict) or not {"verdict", "statement"} <= entry.keys():
        raise InputError(f"it is damaged: {id} needs a verdict and a statement")
    for name, value in entry.items():
        if name not in _SHAPES or not _fits(value, _SHAPES[name]):
            raise InputError(f'it is damaged: {id} has no valid field "{name}"')
    mutants = {name: group["at"] for group in entry.pop("mutants", ()) for name in group["refutes"]}
    remembered = ("statement", "ranges", "built_in", "witness", "audit", "inputs")
    kept = {name: entry.pop(name) for name in remembered if name in entry}
    suite = SuiteTerms(**entry.pop("suite")) if "suite" in entry else None
    return Accepted(Verdict(entry.pop("verdict")), Memory(mutants=mutants, **kept), suite=suite, **entry)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """After a merge, the later of two entries would hide the other."""
    for key, times in Counter(key for key, _ in pairs).items():
        if times > 1:
            raise ValueError(f'"{key}" stands twice')
    return dict(pairs)


def _parsed(file: Path) -> Baseline:
    try:
        document = json.loads(file.read_bytes(), object_pairs_hook=_without_repeats)
    except FileNotFoundError:
        raise InputError("it does not exist; `verify accept` writes one") from None
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is damaged, or not JSON: {error}") from None
    if not isinstance(document, dict) or document.get("baseline") != _MARK:
        raise InputError("it was not written by `verify accept`")
    require_format(document.get("format"), FORMAT)
    if not isinstance(document.get("claims"), dict):
        raise InputError("it is damaged: it does not list claims by id")
    return {id: _accepted(id, entry) for id, entry in document["claims"].items()}


def read_baseline(file: Path) -> Baseline:
    """The entries of a baseline of any format so far, by id."""
    try:
        return _parsed(file)
    except InputError as error:
        raise InputError(f"cannot use {file} as a baseline: {error}") from None


def _line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, sort_keys=True)


def _block(brackets: str, lines: list[str], depth: int) -> str:
    inside = ",".join(f"\n{' ' * (depth + 1)}{line}" for line in lines)
    return f"{brackets[0]}{inside}\n{' ' * depth}{brackets[1]}"


def _groups(mutants: Mapping[str, Stored | None]) -> list[str]:
    by_witness = defaultdict(list)
    for name in sorted(mutants):
        by_witness[_line(mutants[name])].append(_line(name))
    return [f'{{"at": {at}, "refutes": {_block("[]", names, 4)}}}' for at, names in by_witness.items()]


def _entry_text(entry: Accepted) -> str:
    memory = entry.memory
    fields = {
        "verdict": _line(entry.verdict),
        "statement": _line(memory.statement),
        "ranges": memory.ranges and _line(memory.ranges),
        "built_in": memory.built_in and _line(memory.built_in),
        "origin": entry.origin and _line(entry.origin),
        "standalone": entry.standalone and "true",
        "families": entry.families and _line(sorted(entry.families)),
        "proofs": entry.proofs and _line(sorted(entry.proofs)),
        "theorems": entry.theorems and _line(entry.theorems),
        "suite": entry.suite and _line(asdict(entry.suite)),
        "witness": memory.witness is not None and _line(memory.witness),
        "mutants": memory.mutants and _block("[]", _groups(memory.mutants), 3),
        "audit": memory.audit and _line(memory.audit),
        "inputs": memory.inputs and _block("[]", list(map(_line, memory.inputs)), 3),
    }
    return _block("{}", [f'"{name}": {text}' for name, text in fields.items() if text], 2)


def baseline_text(baseline: Baseline) -> str:
    """JSON in a fixed order, with a line for each witness and each mutant."""
    claims = _block("{}", [f"{_line(id)}: {_entry_text(baseline[id])}" for id in sorted(baseline)], 1)
    return _block("{}", [f'"baseline": "{_MARK}"', f'"format": {FORMAT}', f'"claims": {claims}'], 0) + "\n"
