"""Reads the witnesses in a saved file, and finds the claims that they belong to."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeAlias

from verify.errors import InputError, require_format
from verify.kernel.evidence import WITNESS_FORMAT, Counterexample
from verify.kernel.statement import Statement
from verify.prove.refutations.certificate import FIRST_LINE, stored_claim
from verify.report.document import FORMAT
from verify.run import typed_claims
from verify.run.claims import Claim
from verify.run.loading import catalogue_path, load
from verify.run.selection import matches
from verify.search.encoding import encode, numbers_of, read_number
from verify.search.equations.charts import ROOT
from verify.search.replay import structure_of
from verify.search.structures import is_strategy

# A claim as in results.json.
Entry: TypeAlias = dict[str, Any]


def _document(file: Path) -> Any:
    """The JSON in `file`, or the claim that a certificate holds. Decimals stay text, and so exact."""
    try:
        content = file.read_bytes()
        if file.suffix == ".py" or content.startswith(FIRST_LINE.encode()):
            return stored_claim(content)
        return json.loads(content, parse_float=str)
    except OSError as error:
        raise InputError(f"it cannot be read: {error.strerror}") from None
    except (KeyError, TypeError):
        raise InputError("it is not a certificate, which sets WITNESS, RECORD and ORIGIN") from None
    except (ValueError, SyntaxError, RecursionError, MemoryError) as error:
        raise InputError(f"it is damaged, or not from verify: {error}") from None


def read_entries(file: Path, keyword: str, mutant: str | None) -> list[Entry]:
    """The claims of the file that have a witness. With `mutant`, that mutant's takes its place."""
    match document := _document(file):
        case {"claims": entries}:
            require_format(document.get("format"), FORMAT)
        case {"id": _, "counterexample": _}:
            require_format(document.get("format", 1), FORMAT)
            entries = [document]
        case _:
            raise InputError("it is not a results.json, the JSON of one claim, or a certificate")
    if not isinstance(entries, list) or not all(
        isinstance(e, dict) and type(e.get("id")) is str for e in entries
    ):
        raise InputError("it is damaged: each of its claims needs an id")
    named = [entry for entry in entries if entry["id"] == keyword]
    entries = named or [entry for entry in entries if matches(keyword, entry["id"])]
    if mutant is not None:
        entries = [_with_witness_of(mutant, entry) for entry in entries]
    entries = [entry for entry in entries if entry.get("counterexample") or entry.get("witness")]
    if not entries:
        scope = f" for -k {keyword!r}" * bool(keyword) + f" for the mutant {mutant!r}" * (mutant is not None)
        raise InputError(f"it holds no witness{scope}")
    return entries


def _with_witness_of(mutant: str, entry: Entry) -> Entry:
    match entry:
        case {"mutants": {"list": list(mutants)}}:
            named = (m for m in mutants if isinstance(m, dict) and m.get("name") == mutant)
            return entry | {"witness": None, "counterexample": next(named, {}).get("counterexample")}
    return {}


def counterexample_of(entry: Entry) -> Counterexample:
    """The stored counterexample of a claim, with what is needed to judge it again."""
    match entry.get("counterexample"):
        case dict(stored):
            require_format(stored.get("format", 1), WITNESS_FORMAT)
            match stored:
                case {"kind": str(kind), "structure": dict(structure), "point": dict(point)}:
                    return Counterexample(kind, {}, structure, point)
    raise InputError("its counterexample needs a kind, a structure and a point")


def _claim_file(file: Path, path: Path) -> Path:
    """Where `path` is. It is relative to where the run started: here, or a folder above its reports."""
    above = file.resolve().parents
    if Path.cwd() in above and path.exists():
        return path
    found = {(folder / path).resolve() for folder in (Path.cwd(), *above) if (folder / path).exists()}
    if len(found) > 1:
        raise InputError(
            f"its claim file could be {' or '.join(sorted(map(str, found)))}; start where the run did"
        )
    return found.pop() if found else path


def claim_of(entry: Entry, file: Path) -> Claim:
    """The claim as it stands today. A claim file is imported, as by `verify run`."""
    match entry.get("origin"):
        case {"typed": typed}:
            return typed_claims.claim_of(typed)
        case {"catalogue": True}:
            place = catalogue_path()
        case {"path": str(path)}:
            place = _claim_file(file, Path(path))
        case _:
            raise InputError("its origin does not say where the claim is")
    for located in load([place]):
        if located.claim.id == entry["id"]:
            return located.claim
    raise InputError(f"{place} has no claim of this id")


def _values(name: str, stored: Any) -> Any:
    if isinstance(stored, list):
        return [_values(name, part) for part in stored]
    return str(stored).startswith(ROOT), read_number(name, str(stored).removeprefix(ROOT))


def require_agreement(claim: Statement, example: Counterexample, witness: Any) -> None:
    """`witness` repeats the numbers of the counterexample. If only one was edited, neither can be trusted."""
    if witness is None:
        return
    if not isinstance(witness, dict):
        raise InputError("its witness must give a value for each name")
    fixed = {name for name, value in claim.kinds.get(example.kind, {}).items() if not is_strategy(value)}
    numbers = numbers_of(structure_of(claim, example)) | example.point
    for name in numbers | witness:
        is_fixed = name not in example.point and name.partition(".")[0] in fixed
        in_both = name in numbers and name in witness
        if not (_values(name, numbers[name]) == _values(name, witness[name]) if in_both else is_fixed):
            other = "the claim" if is_fixed else '"counterexample"'
            raise InputError(
                f'{name} is {witness.get(name, "missing")} in "witness", but {numbers.get(name, "missing")} '
                f'in {other}; make them agree, or delete "witness"'
            )


def changed_parameters(claim: Statement, example: Counterexample) -> Iterator[str]:
    """The parameters that the claim fixes at another value than the stored one."""

    def portable(data: Any) -> Any:
        if isinstance(data, dict):
            return {key: portable(entry) for key, entry in data.items() if key not in ("opaque", "module")}
        return list(map(portable, data)) if isinstance(data, list) else data

    for name, value in claim.kinds[example.kind].items():
        if not is_strategy(value) and portable(example.structure.get(name)) != portable(encode(value)):
            yield name
