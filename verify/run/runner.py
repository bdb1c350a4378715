"""Runs many claims side by side."""

from __future__ import annotations

import os
import threading
import uuid
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from verify.run.claims import Located
from verify.run.coq_checks import CoqChecks, awaits_coq
from verify.run.guard.isolation import examine_isolated
from verify.run.guard.process import PULSE_SECONDS, Stopped
from verify.run.guard.watch import interrupts_deferred, is_interrupted
from verify.run.loading import catalogue_of, catalogue_path
from verify.run.results import Examination, Result
from verify.search.settings import Settings
from verify.shell import command_line

# This process imports a claim file once, and so do those that judge for it.
_READER = uuid.uuid4().hex
# Each start of Coq takes seconds, so it is given up to this many claims with certificates at once.
_BATCH = 40


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def origin_of(entry: Located) -> dict[str, Any]:
    if entry.typed:
        return {"typed": entry.typed.to_dict()}
    if entry.path.is_relative_to(catalogue_path()):
        return {"catalogue": True}
    inside = entry.path.is_relative_to(Path.cwd())
    origin = {"path": str(entry.path.relative_to(Path.cwd()) if inside else entry.path)}
    # A clone's own catalogue is found again by its path.
    return {**origin, "in_a_catalogue": True} if catalogue_of(entry.path) else origin


def rerun_command(entry: Located, settings: Settings) -> str:
    """The command that judges `entry` again, on the same cases."""
    if entry.typed:
        return entry.typed.command(settings)
    origin = origin_of(entry)
    words = ["verify", "run", origin["path"]] if "path" in origin else ["verify", "--catalogue"]
    return command_line([*words, "-k", entry.claim.id, *settings.arguments(always=("seed", "profile"))])


def _own_settings(id: str, settings: Settings) -> Settings:
    """Without what the baseline keeps of other claims, which would be sent again with each."""
    if settings.memories is None:
        return settings
    return replace(settings, memories={id: settings.memories[id]} if id in settings.memories else {})


def _outcome(future: Future[Examination]) -> Examination:
    if future.cancelled():
        return Examination.failed("its worker was shut down")
    failure = future.exception()
    return Examination.failed(f"its worker failed: {failure!r}") if failure else future.result()


def _examinations(
    claims: Sequence[Located], settings: Settings, jobs: int, executor: Executor | None
) -> Generator[tuple[Located, Examination] | None, None, None]:
    """Each as it comes, and None now and then. After an interrupt, what those under way had decided."""
    is_over = threading.Event()
    examine = examine_isolated if executor else partial(examine_isolated, is_cancelled=is_over.is_set)
    futures: dict[Future[Examination], Located] = {}
    done: SimpleQueue[Future[Examination]] = SimpleQueue()
    with ThreadPoolExecutor(jobs) as threads:
        try:
            for entry in claims:
                own = _own_settings(entry.claim.id, settings)
                future = (executor or threads).submit(
                    examine, entry.typed or entry.path, entry.claim.id, own, _READER
                )
                futures[future] = entry
                future.add_done_callback(done.put)
            while futures and not is_interrupted():
                with suppress(Empty):
                    future = done.get(timeout=PULSE_SECONDS)
                    yield futures.pop(future), _outcome(future)
                yield None
        finally:
            begun = [future for future in futures if not future.cancel()]
            is_over.set()
    yield from ((futures[future], _outcome(future)) for future in begun if future.done())


def run(
    claims: Sequence[Located],
    settings: Settings,
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    on_result: Callable[[Result], None] = lambda result: None,
    coq: CoqChecks | None = None,
) -> list[Result]:
    """The results in the order of `claims`. `on_result` gets each as soon as it is known.

    They are judged `jobs` at a time, or by `executor`, whose workers must see the same files at the same
    paths. Coq always runs here. Runs that are given the same `coq` share its compiled files.

    An interrupt stops the run, and is then raised. Within `interrupts_deferred` the results come first: a
    claim that was not finished has what it had decided, and does not pass.
    """
    results = {}

    def result_of(entry: Located, examination: Examination) -> Result:
        return Result.of(entry.claim, examination, origin_of(entry), rerun_command(entry, settings))

    def conclude(entry: Located, examination: Examination) -> None:
        results[entry.claim.id] = result_of(entry, examination)
        if not is_interrupted():
            on_result(results[entry.claim.id])

    # Coq checks the theorems of the first while the others are judged.
    have_proofs = [entry for entry in claims if entry.claim.proofs]
    ordered = [*have_proofs, *(entry for entry in claims if not entry.claim.proofs)]
    examined: list[tuple[Located, Examination]] = []
    with_coq: deque[tuple[Located, Future[Examination]]] = deque()
    entries = {entry.claim.id: entry for entry in claims}
    # The claims that the exact checker has proved, those not yet sent to Coq, and what it is working on.
    certified: dict[str, Examination] = {}
    unsent: dict[str, Examination] = {}
    batches: deque[Future[dict[str, Examination]]] = deque()

    def send_batch() -> None:
        batches.append(checks.check_certificates(dict(unsent)))
        unsent.clear()

    def conclude_checked(patience: float) -> None:
        # Ctrl-C also reaches Coq, which must not look like a proof that failed.
        while with_coq and wait([with_coq[0][1]], patience).done and not is_interrupted():
            entry, completed = with_coq.popleft()
            conclude(entry, completed.result())
        while batches and wait([batches[0]], patience).done and not is_interrupted():
            for id, found in batches.popleft().result().items():
                conclude(entries[id], found)

    with interrupts_deferred(), ExitStack() as stack:
        checks = coq or stack.enter_context(closing(CoqChecks(settings)))
        checks.start(claims)
        coming = _examinations(ordered, settings, jobs or usable_cores(), executor)
        for pair in stack.enter_context(closing(coming)):
            if pair and not pair[0].claim.proofs and awaits_coq(pair[1], settings):
                certified[pair[0].claim.id] = unsent[pair[0].claim.id] = pair[1]
                if len(unsent) == _BATCH:
                    send_batch()
            elif pair and not pair[0].claim.proofs:
                conclude(*pair)
            elif pair:
                examined.append(pair)
                if len(examined) == len(have_proofs) and not is_interrupted():
                    checks.prepare(examined)
                    with_coq += [(entry, checks.complete(entry, found)) for entry, found in examined]
            conclude_checked(0)
        if unsent and not is_interrupted():
            send_batch()
        while (with_coq or batches) and not is_interrupted():
            conclude_checked(PULSE_SECONDS)
        for id in certified.keys() - results.keys():
            conclude(entries[id], certified[id])

    so_far = {entry.claim.id: found for entry, found in examined}
    return [
        results.get(entry.claim.id)
        or result_of(entry, Examination.stopped(Stopped(), so_far.get(entry.claim.id)))
        for entry in claims
    ]
