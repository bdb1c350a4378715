"""A Dask cluster as the executor of a run."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import click

from verify.errors import InputError

_CONNECT_SECONDS = 10
_LOOK_SECONDS = 0.5


class ClusterLost(Exception):
    """The cluster can judge nothing more."""


class _Cluster(Executor):
    """Its futures all come to an end. Dask's own are cancelled, or wait for ever, when the cluster goes."""

    def __init__(self, client: Any, patience: float) -> None:
        self._client, self._patience = client, patience
        self._futures: list[Future[Any]] = []
        self._loss = ""
        self._is_over = threading.Event()
        # Dask forgets a task that nobody refers to.
        self._tasks: list[Any] = []
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **named: Any) -> Future[Any]:
        future: Future[Any] = Future()
        self._futures.append(future)
        try:
            if self._loss:
                raise ClusterLost(self._loss)
            self._tasks.append(self._client.submit(function, *arguments, pure=False, **named))
            self._tasks[-1].add_done_callback(partial(_pass_on, future))
        except Exception as error:
            _fail(future, error)
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._is_over.set()

    def _has_workers(self) -> bool:
        with suppress(Exception):
            return bool(self._client.nthreads(callback_timeout=_CONNECT_SECONDS))
        return False

    def _watch(self) -> None:
        """Workers may come back, as when they are restarted, so they are waited for."""
        missed_since = None
        while not self._loss:
            has_workers = self._has_workers()
            if self._is_over.wait(_LOOK_SECONDS):
                return
            if has_workers:
                missed_since = None
            elif missed_since is None:
                missed_since = time.monotonic()
                click.echo(f"verify: the Dask cluster has no workers; waiting {self._patience:g} s", err=True)
            elif time.monotonic() - missed_since > self._patience:
                self._loss = f"the Dask cluster had no workers for {self._patience:g} s"
        for future in self._futures:
            _fail(future, ClusterLost(self._loss))


def _fail(future: Future[Any], error: BaseException) -> None:
    with suppress(InvalidStateError):
        future.set_exception(error)


def _pass_on(future: Future[Any], task: Any) -> None:
    try:
        future.set_result(task.result())
    except BaseException as error:
        _fail(future, ClusterLost("the Dask cluster closed") if task.cancelled() else error)


@contextmanager
def cluster(address: str | None, patience: float) -> Iterator[Executor | None]:
    """A cluster that has no workers for `patience` seconds is given up."""
    if address is None:
        yield None
        return
    try:
        from distributed import Client
    except ImportError:
        raise InputError('--scheduler needs Dask: pip install ".[dask]" in a clone of mdl-verify') from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            raise InputError(f"the Dask scheduler at {address} has no workers")
        with _Cluster(client, patience) as executor:
            yield executor
