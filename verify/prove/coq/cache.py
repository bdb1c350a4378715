"""Keeps what Coq made, under a digest of all that went into it. A cache that fails only costs time."""

from __future__ import annotations

import hashlib
import time
from contextlib import suppress
from pathlib import Path
from tempfile import NamedTemporaryFile

import platformdirs

_KEPT_SECONDS = 30 * 24 * 3600


def _checksum(content: bytes) -> bytes:
    return hashlib.sha256(content).digest()


class Cache:
    """The entries for one installation of Coq."""

    def __init__(self, fingerprint: str) -> None:
        self._folder = platformdirs.user_cache_path("mdl-verify") / "coq"
        self._fingerprint = _checksum(fingerprint.encode())

    def entry(self, *inputs: str | bytes) -> Path:
        """Where the result of these inputs is kept."""
        parts = (_checksum(part.encode() if isinstance(part, str) else part) for part in inputs)
        return self._folder / _checksum(b"".join([self._fingerprint, *parts])).hex()

    def read(self, entry: Path) -> bytes | None:
        """Its content, if it is there and whole."""
        with suppress(OSError):
            stored = entry.read_bytes()
            if stored[:32] == _checksum(stored[32:]):
                entry.touch()
                return stored[32:]
        return None

    def write(self, entry: Path, content: bytes) -> None:
        """Store it in one step, as another run may be reading."""
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            with NamedTemporaryFile(dir=self._folder, delete=False) as draft:
                draft.write(_checksum(content) + content)
            Path(draft.name).replace(entry)

    def prune(self) -> None:
        """Remove what no run has used for a month."""
        with suppress(OSError):
            for entry in self._folder.iterdir():
                if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    entry.unlink()
