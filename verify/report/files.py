"""Writes reports so that a reader never sees half of one."""

from __future__ import annotations

import uuid
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile

from verify.errors import InputError
from verify.report.document import Run
from verify.report.junit import junit
from verify.report.markdown import summary
from verify.report.page import page


def _refusal(path: Path, error: OSError) -> InputError:
    return InputError(f"cannot write to {path}: {error.strerror}")


def require_writable(folder: Path) -> None:
    """Fail before a long run rather than after it."""
    try:
        with TemporaryFile(dir=next(path for path in (folder, *folder.absolute().parents) if path.exists())):
            pass
    except OSError as error:
        raise _refusal(folder, error) from None


def replace_files(contents: Mapping[Path, str]) -> None:
    """Write every file under a temporary name first, and only then move them all into place."""
    drafts = {path: path.with_name(f".{path.name}.{uuid.uuid4().hex}") for path in contents}
    try:
        for path, draft in drafts.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write_text(contents[path], encoding="utf-8", errors="backslashreplace", newline="\n")
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise _refusal(path, error) from None
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()


def write_reports(run: Run, folder: Path) -> None:
    reports = {
        "results.json": run.to_json(),
        "summary.md": summary(run),
        "junit.xml": junit(run),
        "index.html": page(run),
    }
    replace_files({folder / name: text for name, text in reports.items()})
