"""Writes the commands that reports print, for the shell of this system."""

from __future__ import annotations

import re
import shlex
import sys
from collections.abc import Iterable

IS_WINDOWS = sys.platform == "win32"


def _double_quoted(text: str) -> str:
    """A quote is doubled, as cmd.exe takes \\" for the end. So are the backslashes before any quote."""
    return '"' + re.sub(r'(\\+)(?="|\Z)', r"\1\1", text).replace('"', '""') + '"'


def _for_cmd(word: str) -> str:
    if re.fullmatch(r"[\w./\\:+-]+", word):
        return word
    # %NAME% is replaced even between quotes, and a line break ends the command.
    parts = word.replace("\n", " ").split("%")
    return "^%".join(part and _double_quoted(part) for part in parts) or '""'


def command_line(words: Iterable[str], comment: str = "") -> str:
    """The line that passes `words` to a program: for cmd.exe on Windows, and for a POSIX shell elsewhere."""
    quote, remark = (_for_cmd, "& rem") if IS_WINDOWS else (shlex.quote, "#")
    return " ".join(map(quote, words)) + f"  {remark} {comment}" * bool(comment)
