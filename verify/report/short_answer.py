"""The short answer of a run: for each text, what is wrong, whether its main theorems stand, what is proved.

The page, the Markdown files and the terminal only lay it out. It holds nothing that varies with the seed.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from verify.kernel.statement import AS_PRINTED
from verify.kernel.verdict import Verdict
from verify.report.dependencies import ON_THE_BOUNDARY, RankedErratum, document_of
from verify.report.document import LeftOut, Run
from verify.report.grouping import UNNAMED, documents, shaky, standing, title, with_standing
from verify.report.plain_text import counted
from verify.run.claims import ERRATUM_SORTS, OpenStatement
from verify.run.results import Result

MODEL_DERIVED = (
    "A language model read the texts and derived the catalogue's statements. "
    "Compare a statement with its source before you rely on it."
)
Tone: TypeAlias = Literal["false", "open", "proved", "tested"]
# In the order in which theorems are listed.
_FATES: dict[Tone, str] = {
    "false": "false",
    "open": "not established",
    "proved": "proved",
    "tested": "only tested",
}
_UNCHECKED = "Not checked"
_CHECKERS = {"Coq": "the proof assistant Coq", "": "a checker that was not recorded"}
# So many of the gravest errata are told in words. The others go by their labels.
_MOST_TOLD = 2
_MOST_ITEMS = 20


@dataclass(frozen=True)
class Item:
    """A claim, an erratum or an open statement, as the answer mentions it."""

    name: str
    remark: str = ""
    # The id of the claim, if it is in the run.
    id: str = ""
    erratum: RankedErratum | None = None
    unchecked: OpenStatement | None = None

    def __str__(self) -> str:
        return self.name + f" ({self.remark})" * bool(self.remark)


@dataclass(frozen=True)
class Point:
    """One line: a heading, and then items or a sentence."""

    heading: str
    tone: Tone
    items: list[Item] = field(default_factory=list)
    sentence: str = ""
    # The erratum that the heading names.
    erratum: RankedErratum | None = None
    # Whether each item deserves a line of its own.
    is_list: bool = False

    @property
    def separator(self) -> str:
        """What stands between two items. A title may have a comma of its own."""
        return ", " if all(item.erratum for item in self.items) else "; "

    @property
    def shown(self) -> list[Item]:
        """The items. A long list is cut, and says so."""
        rest = len(self.items[_MOST_ITEMS:])
        return self.items[:_MOST_ITEMS] + [Item(f"and {rest} more")] * bool(rest)

    @property
    def lines(self) -> list[str]:
        """As plain text: the line of the heading, and any that stand beneath it."""
        if self.is_list:
            return [f"{self.heading}:", *map(str, self.shown)]
        return [f"{self.heading}: {self.sentence or self.separator.join(map(str, self.shown))}"]


@dataclass(frozen=True)
class Reply:
    question: str
    sentence: str
    points: list[Point]


@dataclass(frozen=True)
class TextAnswer:
    name: str
    replies: list[Reply]
    notes: list[str]


@dataclass(frozen=True)
class ShortAnswer:
    # What makes the run fail, which comes before all else.
    alarms: list[Point]
    texts: list[TextAnswer]
    notes: list[str]

    def paragraphs(self) -> list[str]:
        """As plain text, with a line for each reply and each point."""
        paragraphs = [[line for alarm in self.alarms for line in alarm.lines]]
        for text in self.texts:
            lines = [text.name]
            for reply in text.replies:
                lines.append(f"  {reply.question} {reply.sentence}")
                lines += ["    " + "\n      ".join(point.lines) for point in reply.points]
            paragraphs.append(lines + [f"  {note}" for note in text.notes])
        return ["\n".join(lines) for lines in [*paragraphs, self.notes] if lines]


class _Theorem(NamedTuple):
    tone: Tone
    state: str
    item: Item


def _item(run: Run, result: Result, *remarks: str) -> Item:
    return Item(title(result, run.steps), "; ".join(filter(None, remarks)), result.id)


def _unchecked_item(statement: OpenStatement) -> Item:
    return Item(" ".join(statement.statement.split()).removesuffix("."), unchecked=statement)


def _listing(run: Run, heading: str, tone: Tone, results: Iterable[Result]) -> list[Point]:
    items = [_item(run, result) for result in sorted(results, key=lambda result: result.id)]
    return [Point(heading, tone, items)] if items else []


def _plural(sort: str) -> str:
    return sort.removesuffix("is") + ("es" if sort.endswith("is") else "s")


def _labels(errata: Iterable[RankedErratum]) -> list[Item]:
    return [Item(e.label, erratum=e) for e in sorted(errata, key=lambda e: (len(e.label), e.label))]


def _errata_points(errata: Sequence[RankedErratum]) -> Iterator[Point]:
    for erratum in errata[:_MOST_TOLD]:
        yield Point(f"{erratum.label}, a {erratum.sort}", "false", sentence=erratum.fault, erratum=erratum)
    for sort in ERRATUM_SORTS:
        if rest := [erratum for erratum in errata[_MOST_TOLD:] if erratum.sort == sort]:
            other = "other " * any(erratum.sort == sort for erratum in errata[:_MOST_TOLD])
            yield Point((other + _plural(sort)).capitalize(), "false", _labels(rest))


def _what_is_wrong(run: Run, results: Sequence[Result], errata: Sequence[RankedErratum]) -> Reply:
    confirmed = [erratum for erratum in errata if erratum.confirmed]
    printed = {id for erratum in confirmed for id in erratum.printed}
    wrong = [result for result in with_standing(results, "false") if result.id not in printed]
    faulty, false = [r for r in wrong if r.audit], [r for r in wrong if not r.audit]
    unanswered = with_standing(results, "open")
    found = []
    if confirmed:
        sorts = Counter(erratum.sort for erratum in confirmed)
        parts = ", ".join(counted(number, sort, _plural(sort)) for sort, number in sorts.items())
        found.append(f"{counted(len(confirmed), 'erratum', 'errata')}: {parts}.")
    if false:
        other = "other " * bool(confirmed)
        found.append(f"{counted(len(false), other + 'statement is', other + 'statements are')} false.")
    if faulty:
        found.append(f"{counted(len(faulty), 'audit fails or has', 'audits fail or have')} faults.")
    if not found:
        found.append(f"No error was found in the {counted(len(results), 'claim')} of this run.")
    if unanswered:
        found.append(f"{counted(len(unanswered), 'claim has', 'claims have')} no clear answer.")
    unconfirmed = _labels(erratum for erratum in errata if not erratum.confirmed)
    points = [
        *_listing(run, "False, which was not expected", "false", (r for r in false if r.status)),
        *_listing(run, "Failing audits", "false", (r for r in faulty if r.status)),
        *_errata_points(confirmed),
        *_listing(run, "False, as expected", "false", (r for r in false if not r.status)),
        *_listing(run, "With accepted faults", "false", (r for r in faulty if not r.status)),
        *[Point("Errata that this run does not confirm", "open", unconfirmed)] * bool(unconfirmed),
        *_listing(run, "No clear answer", "open", unanswered),
    ]
    return Reply("What is wrong?", " ".join(found), points)


def _awaits_proof(result: Result) -> bool:
    return any(proof.status == "not-run" and not proof.refutes for proof in result.proofs)


def _state(result: Result, boundary: Result | LeftOut | None, is_shaky: bool) -> tuple[Tone, str]:
    """The weakest thing that is known of a theorem decides."""
    if standing(result) in ("false", "example"):
        return "false", "False"
    if isinstance(boundary, Result) and standing(boundary) == "false":
        return "false", "False on the boundary"
    if standing(result) == "open":
        return "open", "No clear answer"
    if isinstance(boundary, LeftOut) or (boundary and standing(boundary) == "open"):
        return "open", "No answer on the boundary"
    if result.verdict is Verdict.PROVED:
        return "proved", f"Proved by {result.checker}" if result.checker else "Proved"
    if is_shaky:
        return "open", "Only tested, and the proof cites a step that is not established"
    return "tested", "Only tested, as the proof was not run" if _awaits_proof(result) else "Only tested"


def _theorems(run: Run, results: Sequence[Result], left_out: Sequence[LeftOut]) -> Iterator[_Theorem]:
    absent, weak = {claim.id: claim for claim in run.left_out}, shaky(run)
    for result in sorted((result for result in results if result.main), key=lambda result: result.id):
        boundary = run.steps.boundary(result) or absent.get(result.id + ON_THE_BOUNDARY)
        tone, state = _state(result, boundary, result.id in weak)
        labels = [erratum.label for erratum in run.errata if result.id in erratum.corrected]
        if (printed := absent.get(result.id + AS_PRINTED)) and printed.erratum:
            labels.append(printed.erratum)
        item = _item(
            run,
            result,
            f"corrected in {', '.join(labels)}" * bool(labels),
            "boundary cases only tested" * _is_tested_on(boundary, tone),
            "it uses a step that is not established" * (tone == "proved" and result.id in weak),
        )
        yield _Theorem(tone, state, item)
    for claim in sorted((claim for claim in left_out if claim.main), key=lambda claim: claim.id):
        yield _Theorem("open", "Not in this run", Item(claim.title))


def _is_tested_on(boundary: Result | LeftOut | None, tone: Tone) -> bool:
    """Boundary cases that cover no statement of the text are no part of its theorem."""
    if tone != "proved" or not isinstance(boundary, Result):
        return False
    return boundary.verdict is Verdict.TESTED and bool(boundary.covers)


def _tally(tones: Counter[Tone], unchecked: int) -> str:
    fates = Counter({words: tones[tone] for tone, words in _FATES.items()} | {"not checked": unchecked})
    parts = [f"{counted(number, 'is', 'are')} {words}" for words, number in fates.items() if number]
    if fates.total() == 1:
        return f"The one named here {parts[0].removeprefix('1 ')}."
    if len(parts) == 1:
        return f"All {fates.total()} named here {parts[0].partition(' ')[2]}."
    return f"Of the {fates.total()} named here, {_joined(parts)}."


def _joined(parts: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _whether_they_stand(run: Run, theorems: Sequence[_Theorem], unchecked: Sequence[OpenStatement]) -> Reply:
    tones = Counter(theorem.tone for theorem in theorems)
    repaired = {id for erratum in run.errata for id in erratum.corrected + erratum.touches}
    if tones["false"]:
        opening = "No."
    elif tones["open"] or not theorems:
        opening = "This run cannot say."
    else:
        conditions = ["once the errata are repaired"] * any(t.item.id in repaired for t in theorems)
        conditions += ["as far as tests can tell"] * bool(tones["tested"])
        yes = "Those that were checked do" if unchecked else "Yes"
        opening = ", ".join([yes, *filter(None, [", and ".join(conditions)])]) + "."
    groups = defaultdict(list)
    for theorem in sorted(theorems, key=lambda theorem: ([*_FATES].index(theorem.tone), theorem.state)):
        groups[theorem.state, theorem.tone].append(theorem.item)
    points = [Point(state, tone, items, is_list=True) for (state, tone), items in groups.items()]
    if unchecked:
        points.append(Point(_UNCHECKED, "open", list(map(_unchecked_item, unchecked)), is_list=True))
    return Reply("Do the main theorems stand?", f"{opening} {_tally(tones, len(unchecked))}", points)


def _what_is_proved(results: Sequence[Result], unchecked: Sequence[OpenStatement]) -> Reply:
    holding = with_standing(results, "holds")
    checkers = Counter(result.checker for result in holding if result.verdict is Verdict.PROVED)
    tested = [result for result in holding if result.verdict is Verdict.TESTED]
    by = [
        f"{counted(number, 'statement')} by {_CHECKERS.get(checker, checker)}"
        for checker, number in sorted(checkers.items(), key=lambda pair: (-pair[1], pair[0]))
    ]
    parts = [f"{_joined(by)}." if by else "Nothing in this run."]
    if tested:
        others = (
            counted(len(tested), "more is", "more are")
            if by
            else counted(len(tested), "claim is", "claims are")
        )
        parts.append(f"{others} only tested, which is evidence and no proof.")
    if waiting := sum(map(_awaits_proof, tested)):
        parts.append(f"For {waiting} of these a proof was not run.")
    steps = [_unchecked_item(statement) for statement in unchecked if not statement.main]
    return Reply("What is proved?", " ".join(parts), [Point(_UNCHECKED, "open", steps)] * bool(steps))


def _text_answer(run: Run, document: str, results: Sequence[Result]) -> TextAnswer:
    left_out = [claim for claim in run.left_out if document_of(claim.source) == document]
    unchecked = sorted((s for s in run.open if document_of(s.source) == document), key=lambda s: s.id)
    main_unchecked = [statement for statement in unchecked if statement.main]
    replies = []
    notes = sorted({result.erratum.convention for result in results if result.erratum} - {""})
    if results:
        replies.append(_what_is_wrong(run, results, [e for e in run.errata if e.document == document]))
    if (theorems := list(_theorems(run, results, left_out))) or main_unchecked:
        replies.append(_whether_they_stand(run, theorems, main_unchecked))
    if results:
        replies.append(_what_is_proved(results, unchecked))
    if left_out:
        errata = len({claim.erratum for claim in left_out} - {""})
        among = f", which bear on {counted(errata, 'erratum', 'errata')}" * bool(errata)
        notes.append(f"This run leaves out {counted(len(left_out), 'claim')}{among}.")
    if examples := len(with_standing(results, "example")):
        shown = counted(examples, "example shows", "examples show")
        notes.append(f"{shown} why a hypothesis is needed, which is no fault of the text.")
    if any(result.reconstructed for result in results):
        notes.append("Some statements are missing from the text, and were reconstructed from its proofs.")
    is_alone = len(results) == len(run.results) and len(left_out) == len(run.left_out)
    return TextAnswer(document or ("The claims" if is_alone else UNNAMED), replies, notes)


def _alarms(run: Run) -> Iterator[Point]:
    if run.baseline and run.baseline.status:
        ids = sorted({change.id for change in run.baseline.changes if change.status})
        heading = "Worse than the baseline, or not compared"
        yield Point(heading, "false" if run.baseline.status == 1 else "open", [Item(id) for id in ids])
    failed = [result for result in run.results if result.status]
    yield from _listing(run, "Not as expected", "false" if run.status == 1 else "open", failed)


def short_answer(run: Run) -> ShortAnswer:
    """The answer for each text that has a claim in `run`, or a main theorem that `run` does not check."""
    texts = documents(run.results)
    absent: list[LeftOut | OpenStatement] = [*run.left_out, *run.open]
    for document in sorted({document_of(theorem.source) for theorem in absent if theorem.main}):
        texts.setdefault(document, [])
    # A few claims of no named text are their own answer.
    if run.is_short and list(texts) == [""] and not run.errata:
        is_about_theorems = any(r.main for r in run.results) or any(theorem.main for theorem in absent)
        texts = texts if is_about_theorems else {}
    is_derived = any(r.origin.get("catalogue") or r.origin.get("in_a_catalogue") for r in run.results)
    answers = [_text_answer(run, document, results) for document, results in texts.items()]
    return ShortAnswer(list(_alarms(run)), answers, [MODEL_DERIVED] * is_derived)
