"""Reads a run back from its results.json."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from verify.errors import InputError, require_format
from verify.report.document import FORMAT, LeftOut, Run
from verify.run.baseline.gate import Comparison
from verify.run.claims import OpenStatement
from verify.run.paper.records import PaperSource
from verify.run.results import Result
from verify.search.settings import Settings


@dataclass
class _Budget:
    seed: int
    profile: str
    cases: int | None = None


@dataclass
class _Saved:
    run: _Budget
    claims: list[Result]
    open: tuple[OpenStatement, ...] = ()
    baseline: Comparison | None = None
    left_out: tuple[LeftOut, ...] = ()
    paper: PaperSource | None = None


def read_run(file: Path) -> Run:
    """The run that `file` records. Any other content raises `InputError`."""
    try:
        document = json.loads(file.read_bytes())
        if not isinstance(document, dict) or "run" not in document:
            raise InputError("it was not written by a run of verify")
        require_format(document.get("format"), FORMAT)
        saved = TypeAdapter(_Saved).validate_python(document)
        settings = Settings(saved.run.seed, saved.run.profile, saved.run.cases)
        return Run(settings, saved.claims, saved.open, saved.baseline, saved.left_out, saved.paper)
    except InputError as error:
        cause = str(error)
    except OSError as error:
        cause = f"it cannot be read: {error.strerror}"
    except ValidationError as error:
        first = error.errors()[0]
        cause = f"it is damaged at {'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (json.JSONDecodeError, UnicodeError, RecursionError) as error:
        cause = f"it is damaged, or not JSON: {error}"
    raise InputError(f"cannot use {file} as results: {cause}")
