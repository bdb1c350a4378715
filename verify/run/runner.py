"""Runs many claims side by side."""

from __future__ import annotations

import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor, as_completed, wait
from contextlib import closing, nullcontext
from multiprocessing import resource_tracker
from pathlib import Path
from typing import Any

from verify.run.claims import Located
from verify.run.coq_checks import CoqChecks
from verify.run.guard.isolation import examine_isolated
from verify.run.loading import catalogue_path
from verify.run.results import Examination, Result
from verify.search.settings import Settings
from verify.shell import command_line


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def origin_of(entry: Located) -> dict[str, Any]:
    if entry.path.is_relative_to(catalogue_path()):
        return {"catalogue": True}
    inside = entry.path.is_relative_to(Path.cwd())
    return {"path": str(entry.path.relative_to(Path.cwd()) if inside else entry.path)}


def rerun_command(entry: Located, settings: Settings) -> str:
    """The command that judges `entry` again, on the same cases."""
    origin = origin_of(entry)
    words = ["verify", "run", origin["path"]] if "path" in origin else ["verify", "--catalogue"]
    return command_line([*words, "-k", entry.claim.id, *settings.arguments(always=("seed", "profile"))])


def _block_interrupts() -> None:
    """Keep Ctrl-C from the processes that this thread starts, even while they are still importing."""
    if hasattr(signal, "pthread_sigmask"):
        # Starting the tracker lifts the block, so it goes first.
        resource_tracker.ensure_running()
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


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
    """
    results = {}

    def conclude(entry: Located, examination: Examination) -> None:
        results[entry.claim.id] = Result.of(
            entry.claim, examination, origin_of(entry), rerun_command(entry, settings)
        )
        on_result(results[entry.claim.id])

    others = set(multiprocessing.active_children())
    threads = ThreadPoolExecutor(jobs or usable_cores(), initializer=_block_interrupts)
    own_or_shared = nullcontext(coq) if coq else closing(CoqChecks(settings))
    with own_or_shared as checks, threads:
        futures, with_coq = {}, []
        examined: list[tuple[Located, Examination]] = []
        have_proofs = [entry for entry in claims if entry.claim.proofs]
        try:
            checks.start(claims)
            # Coq checks the theorems of the first while the others are judged.
            for entry in [*have_proofs, *(entry for entry in claims if not entry.claim.proofs)]:
                futures[
                    (executor or threads).submit(examine_isolated, entry.path, entry.claim.id, settings)
                ] = entry
            for future in as_completed(futures):
                entry, failure = futures[future], future.exception()
                examination = (
                    Examination.failed(f"its worker failed: {failure!r}") if failure else future.result()
                )
                if not entry.claim.proofs:
                    conclude(entry, examination)
                elif len(examined := [*examined, (entry, examination)]) == len(have_proofs):
                    checks.prepare(examined)
                    with_coq = [(pair[0], checks.complete(*pair)) for pair in examined]
                while with_coq and with_coq[0][1].done():
                    conclude(with_coq[0][0], with_coq.pop(0)[1].result())
            for entry, completed in with_coq:
                conclude(entry, completed.result())
        finally:
            running = {future for future in futures if not future.cancel() and executor is None}
            while running := wait(running, timeout=0.05).not_done:
                for worker in set(multiprocessing.active_children()) - others:
                    worker.kill()
    return [results[entry.claim.id] for entry in claims]
