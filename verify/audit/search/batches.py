"""Calls the function on batches of inputs at which it is right alone, and judges each entry."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from random import Random
from typing import TypeGuard

from verify.audit.calls.call import CRASH, Reply
from verify.audit.calls.libraries import NUMPY
from verify.audit.calls.subject import Batch
from verify.audit.judging import Case, Judge, Skipped
from verify.audit.search.passes import Pass, Stage
from verify.audit.truth.layout import Floats
from verify.errors import InputError

# Kernels change with the length: vector registers and their remainders, blocks, and threads.
_LENGTHS = (2, 2, 3, 3, 5, 8, 17, 33, 64, 129, 257, 1025, 4099, 33_001, 70_001)
_MOST_ENTRIES = 80_000
_MOST_DISTINCT, _MOST_DISTINCT_ENTRIES = 200, 2000
# Where some arguments stay single numbers: how many values of those are tried, and with how many others.
_GROUPS, _GROUP_SIZE = 4, 50
# Later groups and later sizes get only so many of the lengths.
_SHORT_LENGTHS = 6
_MOST_WORSE, _SHRINK_STEPS = 12, 40


def _moderate(cases: Sequence[Case]) -> Sequence[Case]:
    return [case for case in cases if case.scale == "moderate inputs"] or cases


class Batches(Pass):
    """Its outcomes are the inputs that are worse in a batch than alone."""

    def __init__(self, judge: Judge, cases: Sequence[Case]) -> None:
        super().__init__(judge, Stage.BATCHES)
        self._layout, self._random = judge.reference.layout, Random(0)
        self._usable = list(filter(self._is_usable, cases))
        self._most_distinct = max(2, min(_MOST_DISTINCT, _MOST_DISTINCT_ENTRIES // len(self._layout.names)))
        # Of each batch that was tried.
        self.lengths: list[int] = []

    def _is_usable(self, case: Case | Skipped) -> TypeGuard[Case]:
        if not isinstance(case, Case) or case.is_gross or case.reply.raised:
            return False
        return not any(0 < abs(entry) < self._layout.format.normal for entry in case.floats)

    def run(self, *, is_brief: bool) -> None:
        stacked = self._stacked() if self._usable else None
        lengths = [n for n in _LENGTHS if n * len(self._layout.names) <= _MOST_ENTRIES or n == _LENGTHS[0]]
        for index, pool in enumerate(self._pools(stacked) if stacked else ()):
            # In a square batch, the wrong axis fits too.
            square = [size] if 1 < (size := self.judge.reference.size) <= _MOST_DISTINCT else []
            own_lengths = [*square, *lengths[: _SHORT_LENGTHS if index or is_brief else None]]
            for length, source in product(own_lengths, (_moderate(pool), pool)):
                members = self._random.choices(source, k=min(length, self._most_distinct))
                members += self._random.choices(members, k=length - len(members))
                self.lengths.append(length)
                batch = Batch([member.floats for member in members], stacked or ())
                for case in islice(self._worse(batch, members), _MOST_WORSE):
                    self.outcomes.setdefault(case.floats, case)
                    if case.reply.raised == CRASH:
                        return

    def _worse(self, batch: Batch, alone: Sequence[Case]) -> Iterator[Case]:
        judged: set[tuple[int, int]] = set()
        replies = self.judge.subject.replies(batch)
        for position, (single, reply) in enumerate(zip(alone, replies, strict=True)):
            if (pair := (id(single), id(reply))) in judged or reply.values == single.reply.values:
                continue
            judged.add(pair)
            case = self.judge(single.floats, reply)
            if isinstance(case, Case) and case.gravity[0] > single.gravity[0]:
                yield replace(case, batch=batch, position=position)
                if reply.raised:
                    return

    def _choices(self) -> list[frozenset[str]]:
        """The variables that the function may take in a batch, the most first."""
        layout, variable = self._layout, self.judge.reference.variable
        named = [a.variable for a in self.judge.subject.caller.arguments if a.variable and not a.keyword]
        everything, positional = set(layout.shapes), set(named)
        choices = [everything, positional, everything - layout.integers, positional - layout.integers]
        choices += [set(named[:1]), set(named[-1:]), set()]
        with_vectors = dict.fromkeys(frozenset({*choice, *layout.vectors}) for choice in choices)
        return [choice for choice in with_vectors if choice and variable in {"", *choice}]

    def _stacked(self) -> frozenset[str] | None:
        """The variables that it takes in a batch, if there are any. The judge gets their convention."""
        subject, reference = self.judge.subject, self.judge.reference
        if subject.batch_axis is None and (self._layout.vectors or reference.shape):
            return None
        probes, failure = _moderate(self._usable)[:2], Reply()
        # With as many copies as a vector has entries, a number could be spread along the wrong axis.
        count = 4 if reference.size == 3 else 3
        # A function that takes plain numbers may still want the arrays of its library.
        libraries = {subject.convention.library: None, probes[0].reply.library: None}
        for library, stacked in product(sorted(libraries, key=NUMPY.__eq__), self._choices()):
            self.judge.subject = replace(subject, convention=replace(subject.convention, library=library))
            replies = [self.judge.subject.replies(Batch([c.floats] * count, stacked))[0] for c in probes]
            if all(self._is_batched(*pair, stacked) for pair in zip(probes, replies, strict=True)):
                return stacked
            failure = replies[0] if replies[0].raised else replies[-1]
        if subject.batch_axis is not None and failure.raised:
            name, cause = subject.caller.target.name, failure.message or failure.raised
            raise InputError(f"{name} takes no batch along axis {subject.batch_axis}: {cause}")
        return None

    def _is_batched(self, single: Case, reply: Reply, stacked: frozenset[str]) -> bool:
        """`f([x, y])[0]` packs its arguments, and so gives an array for arrays by accident.

        A function of batches gets copies of one input right, or takes a number beside an array.
        """
        subject = self.judge.subject
        if reply.raised:
            return reply.raised == CRASH
        if subject.batch_axis is not None or len(stacked) == 1:
            return True
        if isinstance(case := self.judge(single.floats, reply), Case) and not case.is_gross:
            return True
        one = subject.reference.variable or min(stacked)
        return not subject.replies(Batch([single.floats] * 3, {one}))[0].raised

    def _pools(self, stacked: frozenset[str]) -> Iterator[list[Case]]:
        """Sets of cases that agree in all that is not stacked."""
        if len(stacked) == len(self._layout.shapes):
            yield self._usable
            return
        for shared in self._random.choices(_moderate(self._usable), k=_GROUPS):
            pool = [shared]
            for own in self._random.choices(self._usable, k=min(_GROUP_SIZE, self._most_distinct)):
                entries = zip(self._layout.names, own.floats, shared.floats, strict=True)
                merged = self.judge(tuple(a if name in stacked else b for name, a, b in entries))
                pool += [merged] if self._is_usable(merged) else []
            yield pool

    def shrunk(self, case: Case) -> Case:
        """The same fault in a shorter batch, or in one of fewer different inputs."""
        for _ in range(2 if case.reply.raised == CRASH else _SHRINK_STEPS):
            candidates = (self._judged(case, *smaller) for smaller in _smaller(case))
            alike = (c for c in candidates if c and (c.kind, c.region) == (case.kind, case.region))
            if (found := next(alike, None)) is None:
                break
            case = found
        return case

    def _judged(self, case: Case, inputs: list[Floats], position: int) -> Case | None:
        assert case.batch
        batch = Batch(inputs, case.batch.stacked)
        found = self.judge(case.floats, self.judge.subject.replies(batch)[position])
        return replace(found, batch=batch, position=position) if isinstance(found, Case) else None


def _smaller(case: Case) -> Iterator[tuple[list[Floats], int]]:
    """Batches that still hold the faulty input, each with its position there."""
    assert case.batch
    inputs, at = list(case.batch.inputs), case.position
    others = [*inputs[:at], *inputs[at + 1 :]]
    half, distinct = len(others) // 2, list(dict.fromkeys(others))
    if half:
        yield from (([*kept, case.floats], len(kept)) for kept in (others[:half], others[half:]))
        yield [case.floats, *others[:half]], 0
    if len(set(inputs)) > 1:
        yield [case.floats] * len(inputs), at
    if middle := len(distinct) // 2:
        for kept in (distinct[:middle], distinct[middle:]):
            staying = set(kept)
            yield [x if x in staying or index == at else kept[0] for index, x in enumerate(inputs)], at
