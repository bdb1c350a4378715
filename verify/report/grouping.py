"""How a report names and sorts the results of a run: by what they establish, and by their document."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Literal

from verify.kernel.verdict import Verdict
from verify.report.dependencies import ON_THE_BOUNDARY, Steps, document_of
from verify.report.document import Run
from verify.run.results import Result

MEANINGS = {
    Verdict.PROVED: "A checked proof covers the whole statement. "
    "A Coq theorem counts only if Coq matched it to the statement generated from the claim.",
    Verdict.TESTED: "Enough cases were decided in every family named, none breaks the claim, "
    "and no doubt is open. This is no proof.",
    Verdict.REFUTED: "An exact witness certainly lies in the domain and breaks the claim. "
    "Where there is a certificate, it has been run.",
    Verdict.UNDECIDED: "Too few cases were decided, a doubt is open, or a required proof was not run. "
    "The claim may be true or false.",
    Verdict.VACUOUS: "No case that was tried satisfies the hypotheses.",
    Verdict.ERROR: "The claim raised or has no value at a point of its domain, "
    "or the reference, a proof or a certificate failed.",
}
EXAMPLES = "Each drops a hypothesis of a theorem, to show that it is needed. None is a fault of a text."
UNNAMED = "Other claims"


def standing(result: Result) -> Literal["holds", "false", "example", "open"]:
    """Which part of a report a result belongs in."""
    if result.verdict is Verdict.REFUTED or result.faults:
        return "example" if result.example_for else "false"
    return "open" if result.status else "holds"


def with_standing(results: Iterable[Result], wanted: str) -> list[Result]:
    """The results whose `standing` is `wanted`."""
    return [result for result in results if standing(result) == wanted]


def shaky(run: Run) -> list[str]:
    """The claims whose proofs cite, directly or not, one that is false or has no answer."""
    weak = [result.id for result in run.results if standing(result) in ("false", "open")]
    return run.steps.users_of(weak)


def title(result: Result, steps: Steps) -> str:
    """What people call a claim. Without a name of its own, a companion takes that of its theorem."""
    leader = None if result.names or result.example_for else steps.leader(result)
    if leader and leader.names:
        return (
            f"{leader.names[0]}, {'on the boundary' if result.id.endswith(ON_THE_BOUNDARY) else 'as printed'}"
        )
    return result.names[0] if result.names else "The typed claim" if "typed" in result.origin else result.id


def place_of(result: Result) -> str:
    """The place in a source of the form "document: place"."""
    return result.source.split(": ", 1)[-1]


def documents(results: Iterable[Result]) -> dict[str, list[Result]]:
    """The results by document: the one with most claims first, and last the claims that name none."""
    groups = defaultdict(list)
    for result in results:
        groups[document_of(result.source)].append(result)
    return dict(sorted(groups.items(), key=lambda group: (not group[0], -len(group[1]), group[0])))


def in_reading_order(results: Sequence[Result], steps: Steps) -> list[Result]:
    """The main theorems first, and after each claim those that stand under it."""

    def with_followers(result: Result) -> list[Result]:
        return [result, *(each for follower in steps.followers(result) for each in with_followers(follower))]

    leaders = sorted((result for result in results if not steps.leader(result)), key=lambda r: not r.main)
    ordered = [each for leader in leaders for each in with_followers(leader)]
    own = {result.id for result in results}
    # One whose theorem is in another document comes last.
    return list({result.id: result for result in [*ordered, *results] if result.id in own}.values())


def attribution(run: Run) -> list[str]:
    """Sentences that say to which text the errata are attributed."""
    sentences = []
    for document, results in documents(run.results).items():
        if any(result.erratum for result in results):
            text = f"the text of “{document}”" if document else "the text"
            sentences.append(f"These errata are attributed to {text} that was checked, and to no other copy.")
            if any(result.reconstructed for result in results):
                sentences.append(
                    "Theorem statements are missing from that text, and were reconstructed from the proofs."
                )
    return sentences


def clusters(results: Sequence[Result], keys: Callable[[Result], Iterable[Hashable]]) -> list[list[Result]]:
    """The connected groups of results, where a shared key connects two. The largest comes first."""
    groups: list[set[Hashable]] = []
    for result in results:
        own = {("claim", result.id), *keys(result)}
        groups = [*(g for g in groups if not g & own), own.union(*(g for g in groups if g & own))]
    members = ([result for result in results if ("claim", result.id) in group] for group in groups)
    return sorted(members, key=len, reverse=True)
