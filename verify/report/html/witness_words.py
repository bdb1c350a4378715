"""The values of a witness as a reader would write them, where the run keeps them as Python."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from verify.kernel.evidence import Counterexample
from verify.report.plain_text import spelled

_SIGNS = {"<=": "≤", ">=": "≥", "==": "=", "!=": "≠"}
_WORDS = {"True": "yes", "False": "no", "None": "none", "inf": "∞"}
_PYTHON = re.compile(
    r"""(?P<quote>['"])(?P<text>.*?)(?<!\\)(?P=quote)
    | <function(?:\ (?P<function>\S+))?(?:\ at\ 0x\w+)?>
    | <(?:[\w<>]+\.)*(?P<object>\w+)\ object\ at\ 0x\w+>
    | \bFraction\((?P<fraction>-?\d+,\ \d+)\)
    | \b_?(?P<model>[A-Z]\w*)\((?P<empty>\))?
    | \b(?P<field>\w+)=(?!=)
    | \b(?P<word>True|False|None|inf)\b""",
    re.VERBOSE,
)


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name).strip()


def _in_words(match: re.Match[str]) -> str:
    if match["quote"]:
        return f"“{match['text']}”"
    if match["fraction"]:
        return match["fraction"].replace(", ", "/").removesuffix("/1")
    if match["model"] or match["object"]:
        return _spaced(match["model"] or match["object"]) + " (" * bool(match["model"] and not match["empty"])
    if match["field"]:
        return f"{_spaced(match['field'])} = "
    if match["word"]:
        return _WORDS[match["word"]]
    name = (match["function"] or "").rpartition(".")[2]
    return f"the function {name}" if name.isidentifier() else "a function"


def readable(value: Any) -> str:
    """Like "Inverse Gaussian (shape = 1)" for `InverseGaussian(shape=1)`."""
    return _PYTHON.sub(_in_words, spelled(value))


def values(*assigned: Mapping[str, Any]) -> list[str]:
    """Like "x = 1/2", for each name."""
    return [f"{name} = {readable(value)}" for mapping in assigned for name, value in mapping.items()]


def sides(example: Counterexample) -> str:
    """The relation that fails, as numbers. Fractions are hard to compare, so they also come as decimals."""
    if not (example.left and example.right and example.relation):
        return ""
    sign = _SIGNS.get(example.relation, example.relation)
    written = f"{readable(example.left)} {sign} {readable(example.right)}"
    if "/" in written:
        with suppress(ValueError, OverflowError):
            exact = [float(Fraction(side)) for side in (example.left, example.right)]
            for digits in range(4, 13):
                left, right = (f"{side:.{digits}g}" for side in exact)
                if left != right:
                    return f"{written} (about {left} {sign} {right})"
    return written


def failing_part(example: Counterexample) -> str:
    """The part of the conclusion that fails. Empty where a function has no name, as two would look alike."""
    part = example.part or ""
    return "" if "<function" in part or "lambda" in part else part
