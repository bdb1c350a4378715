"""The values of a witness as a reader would write them, where the run keeps them as Python."""

from __future__ import annotations

import re
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import takewhile
from typing import Any

from verify.kernel.evidence import Counterexample
from verify.report.plain_text import spelled
from verify.run.results import Result

# A paragraph of a statement that begins so stands beside the witness.
LEGEND = "In the counterexample"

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


def lettered(result: Result, assigned: Mapping[str, Any]) -> dict[str, Any]:
    """Each value under the letter that it has in the formula of `result`, unless two would then share one."""
    letters = result.typeset.letters if result.typeset else {}
    renamed = {letters.get(name, name): value for name, value in assigned.items()}
    return renamed if len(renamed) == len(assigned) else dict(assigned)


def legend(result: Result) -> list[str]:
    """The paragraphs of the statement that say how to read its witness, if it has one."""
    paragraphs = result.statement.split("\n\n")[1:] if result.counterexample else []
    return [paragraph for paragraph in paragraphs if paragraph.startswith(LEGEND)]


def reservations(script: str) -> str:
    """What a certificate says that it does not check rigorously: its opening comments after the first two."""
    comments = list(takewhile(lambda line: line.startswith("# "), script.splitlines()))
    return " ".join(line.removeprefix("# ") for line in comments[2:])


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
