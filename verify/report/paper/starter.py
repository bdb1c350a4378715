"""A notation file to start from, and a claim file of what was read."""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from verify.kernel.verdict import Verdict
from verify.report.document import Run
from verify.report.plain_text import counted
from verify.run.results import Result
from verify.run.typed_claims import claim_call
from verify.syntax.typed.arguments import Typed

# For each table: what its entries say, and one that shows how.
_TABLES = {
    "macros": ("What a macro stands for.", r"'\inner{#1}{#2}' = '\langle #1, #2 \rangle'"),
    "symbols": (
        "The sort of a symbol, where a statement does not give it.",
        r"'\mu, \nu' = 'finite measures'",
    ),
    "definitions": ("A function or a constant, in LaTeX or in typed text.", r"'h(u)' = '(1+u)\log(1+u) - u'"),
    "words": (
        "Other words for those of the paper. Nothing, if they restrict nothing.",
        "'small enough' = 'such that $x < 1$'",
    ),
    "assume": ("What a statement also assumes, by its label.", "'lem:bound' = ['x < 1', '$n$ is even']"),
}
_MOST_ENTRIES, _MOST_PLACES = 40, 3


def _quoted(key: str) -> str:
    """As a TOML key on one line."""
    key = " ".join(re.sub("[\x00-\x1f\x7f]", " ", key).split())
    return json.dumps(key, ensure_ascii=False) if "'" in key else f"'{key}'"


def ranked(run: Run) -> list[tuple[tuple[str, str], int, list[Result]]]:
    """Each unknown, in how many statements it is the only one, and all those that it stands in."""
    users: defaultdict[tuple[str, str], list[Result]] = defaultdict(list)
    alone: Counter[tuple[str, str]] = Counter()
    for result in (own for own in run.results if own.passage and not own.step):
        assert result.passage
        parts = [own for own in result.passage.parts if own.verdict in (Verdict.UNREAD, Verdict.SUSPECT)]
        unknowns = dict.fromkeys(own for part in parts for own in part.unknowns)
        for unknown in unknowns:
            users[unknown].append(result)
            alone[unknown] += len(unknowns) == 1 and all(part.unknowns for part in parts)
    order = sorted(users, key=lambda own: (-alone[own], -len(users[own])))
    return [(own, alone[own], users[own]) for own in order]


def starter(run: Run) -> str:
    """Every entry is a comment, so the file changes nothing until one is filled in."""
    lines = [
        "# Notation for `verify paper --notation`. Fill in an entry and remove its #.",
        "# In each table, the entry that may unlock the most statements comes first.",
    ]
    unknowns = ranked(run)
    for table in sorted(
        _TABLES,
        key=lambda name: next((at for at, own in enumerate(unknowns) if own[0][0] == name), len(unknowns)),
    ):
        purpose, example = _TABLES[table]
        lines += ["", f"[{table}]", f"# {purpose} For example: {example}"]
        for (_, key), alone, users in [own for own in unknowns if own[0][0] == table][:_MOST_ENTRIES]:
            places = ", ".join(_quoted(own.label) for own in users[:_MOST_PLACES]) + ", ..." * (
                len(users) > _MOST_PLACES
            )
            gain = f"unlocks up to {alone} of {counted(len(users), 'statement')}"
            lines.append(f"# {_quoted(key)} = ''  # {gain}: {places}")
    return "\n".join(lines) + "\n"


def _calls(result: Result) -> Iterator[str]:
    parts = result.passage.parts if result.passage else []
    for number, part in enumerate(parts, 1):
        if part.typed and part.verdict not in (Verdict.UNREAD, Verdict.SUSPECT):
            id = result.id + f".part-{number}" * (len(parts) > 1)
            yield claim_call(Typed.from_dict(part.typed), id=id, source=f"{result.label}, {part.place}")


def claims(run: Run) -> str:
    """Without the parts whose reading is in doubt."""
    calls = [call for result in run.results for call in _calls(result)]
    return "from verify import typed_claim\n" + "".join(f"\n{call}" for call in calls)
