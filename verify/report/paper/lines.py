"""The findings on a paper in plain sentences, each after its place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from verify.kernel.evidence import Counterexample
from verify.kernel.verdict import Verdict
from verify.report.document import Run, is_few
from verify.report.plain_text import assignments, counted
from verify.run.results import Result

_WORDS = {
    Verdict.PROVED: "hold",
    Verdict.TESTED: "hold",
    Verdict.REFUTED: "false",
    Verdict.SUSPECT: "suspect",
    Verdict.UNDECIDED: "undecided",
    Verdict.VACUOUS: "vacuous",
    Verdict.ERROR: "in error",
    Verdict.UNREAD: "not read",
}
_LONGEST_CASE, _MOST_OUTCOMES = 300, 6
_NEGATIONS = {"<=": "above", "<": "not below", ">=": "below", ">": "not above", "==": "not", "!=": "equal to"}


def name_of(result: Result) -> str:
    assert result.passage
    title = result.passage.title
    return f"step {result.step} in the proof of {title}" if result.step else title


def _law(table: list[list[str]]) -> str:
    """As in "X = 0 or 1 with equal mass"."""
    (*names, _), *rows = table
    if not names or len(rows) > _MOST_OUTCOMES:
        return f"the law of {', '.join(names)} in the report" if names else f"{table[0][0]} = {rows[0][0]}"

    def joined(cells: Sequence[str]) -> str:
        return f"({', '.join(cells)})" if cells[1:] else cells[0]

    masses = [row[-1] for row in rows]
    weights = "equal mass" if len({*masses}) == 1 else f"masses {', '.join(masses)}"
    return f"{joined(names)} = {' or '.join(joined(row[:-1]) for row in rows)}" + f" with {weights}" * bool(
        rows[1:]
    )


def case_of(example: Counterexample, variables: Sequence[str]) -> str:
    """Where it fails. The numbers that only build a law or a function are left to their tables."""
    values = {name: value for name, value in example.point.items() if not example.tables or name in variables}
    words = " and ".join(filter(None, [*map(_law, example.tables), assignments(values)]))
    words = words if len(words) <= _LONGEST_CASE else words[:_LONGEST_CASE] + "…"
    return f" {'for' if example.tables else 'at'} {words}" * bool(words)


def _failure(result: Result) -> str:
    example = result.counterexample
    if not example:
        return ""
    typed = result.origin["typed"]
    texts = " ".join(
        [
            typed["relation"],
            *typed["where"],
            *typed["let"],
            *(own.partition("~")[2] for own in typed["random"]),
        ]
    )
    words = {*"".join(own if own.isalnum() or own == "_" else " " for own in texts).split()}
    own = {name.partition(" ")[0].rstrip(":") for name in (*typed["random"], *typed["function"])}
    sides = example.left and example.right and example.relation in _NEGATIONS
    return case_of(example, sorted(words - own)) + (
        f": the left side is {example.left}, and the right side {example.right}" if sides else ""
    )


def sentence(result: Result) -> str:
    """What was found, without the place."""
    name, reason = name_of(result), f": {result.reason}" * bool(result.reason)
    match result.verdict:
        case Verdict.REFUTED:
            return f"{name} {'fails' if result.step else 'is false'}{_failure(result)}"
        case Verdict.SUSPECT:
            return f"{name} is suspect. As read, it fails{_failure(result)}. But {result.reason}"
        case Verdict.UNREAD:
            return f"{name} is not read{reason}"
        case Verdict.ERROR if result.counterexample:
            return f"{name} has no value{_failure(result)}{reason}"
        case Verdict.PROVED:
            return f"{name} holds: it is proved, and {result.checker} checked the proof"
        case Verdict.TESTED:
            return f"{name} holds in all {counted(result.cases.decided, 'case')} that were decided"
    return f"{name} is {_WORDS[result.verdict]}{reason}"


def line(result: Result) -> str:
    return f"{result.place}: {sentence(result)}"


def _totals(results: Sequence[Result], noun: str, plural: str = "") -> str:
    counts = Counter(_WORDS[result.verdict] for result in results)
    words = [f"{counts[own]} {own}" for own in dict.fromkeys(_WORDS.values()) if counts[own]]
    found = ", ".join("1 holds" if own == "1 hold" else own for own in words)
    return f"{counted(len(results), noun, plural)}{': ' * bool(words)}{found}."


def statements(run: Run) -> list[Result]:
    return [result for result in run.results if not result.step]


def headline(run: Run) -> str:
    """Like "9 statements: 5 hold, 2 false, 1 suspect, 1 not read." """
    problems = len(run.paper.problems) if run.paper else 0
    bad_input = f" The source has {counted(problems, 'fault')}." * bool(problems)
    return (
        _totals(statements(run), "statement")
        + bad_input
        + (f" {run.baseline.headline}" if run.baseline else "")
    )


def step_totals(run: Run) -> str:
    steps = [result for result in run.results if result.step]
    return _totals(steps, "step of a proof", "steps of proofs") if steps else ""


def findings(run: Run) -> list[Result]:
    """What a reviewer must look at, in the order of the paper."""
    return [result for result in run.results if result.status and result.verdict is not Verdict.UNREAD]


def terminal_lines(run: Run) -> Iterator[str]:
    """Unread statements are listed only while they are few."""
    assert run.paper
    unread = [result for result in statements(run) if result.verdict is Verdict.UNREAD]
    shown = {result.id for result in (*findings(run), *(unread if is_few(len(unread)) else ()))}
    told = {(result.place, result.reason) for result in run.results if result.id in shown}
    yield from (str(own) for own in run.paper.problems if (own.place, own.message) not in told)
    yield from (line(result) for result in run.results if result.id in shown)
    yield from map(str, run.baseline.changes if run.baseline else ())
    if not is_few(len(unread)):
        yield "The report says why statements were not read; --starter FILE ranks the notation they lack."
    yield from filter(None, [step_totals(run)])
