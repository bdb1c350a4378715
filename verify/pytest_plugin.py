"""Makes each claim a pytest test. The engine is imported only when a file with claims is collected."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from verify.discovery import is_dangling, may_hold_claims
from verify.errors import InputError

if TYPE_CHECKING:
    from verify.run.claims import Located
    from verify.run.coq_checks import CoqChecks
    from verify.run.results import Result

_COQ: pytest.StashKey[CoqChecks] = pytest.StashKey()
_RESULTS = pytest.StashKey[list["Result"]]()
_SEEN = pytest.StashKey[dict[str, "Located"]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("verify", "mathematical claims")
    group.addoption("--verify-seed", type=int, help="seed for claims")
    group.addoption("--verify-profile", help="quick (the default), ci or deep")
    group.addoption("--verify-cases", type=int, help="decided cases to aim for in a claim")
    group.addoption("--verify-timeout", type=float, help="seconds that one case may take")
    group.addoption("--verify-no-proofs", dest="verify_proofs", action="store_false", help="only test claims")
    group.addoption(
        "--verify-require-proofs", action="store_true", help="fail a claim whose Coq proof cannot be run"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "claim: a claim that verify judges")


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if _RESULTS in config.stash:
        from verify.report.plain_text import missing_coq

        if advice := missing_coq(config.stash[_RESULTS]):
            terminalreporter.write_line(f"verify: {advice}")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> ClaimFile | None:
    return ClaimFile.from_parent(parent, path=file_path) if may_hold_claims(file_path) else None


def pytest_ignore_collect(collection_path: Path) -> bool | None:
    """Leave out a link back to a folder on the way to it, which pytest would follow round and round."""
    if collection_path.is_symlink() and collection_path.is_dir():
        return any(map(collection_path.samefile, collection_path.parents)) or None
    return None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(
    collector: pytest.Collector,
) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    """Collect the dangling links that pytest passes over, so that each is an error."""
    report = yield
    if isinstance(collector, pytest.Directory) and report.passed:
        for link in filter(is_dangling, sorted(collector.path.iterdir())):
            if not collector.ihook.pytest_ignore_collect(collection_path=link, config=collector.config):
                report.result.append(ClaimFile.from_parent(collector, path=link))
    return report


def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Keep one test for a claim whose file is also reached through a link."""
    first: dict[object, pytest.Item] = {}
    items[:] = [
        item
        for item in items
        if not isinstance(item, ClaimItem) or first.setdefault(item.entry.claim, item) is item
    ]


class ClaimFile(pytest.File):
    """A file that makes claims."""

    def collect(self) -> Iterator[ClaimItem]:
        from verify.run.claims import Located
        from verify.run.loading import claims_in, require_known_uses, require_unique

        try:
            entries = [Located(claim, self.path.resolve()) for claim in claims_in(self.path)]
            require_known_uses(entries, [Path(argument.partition("::")[0]) for argument in self.config.args])
            for entry in entries:
                require_unique(entry, self.config.stash.setdefault(_SEEN, {}))
                yield ClaimItem.from_parent(self, name=entry.claim.id, entry=entry)
        except InputError as error:
            if isinstance(error.__cause__, pytest.skip.Exception):
                raise error.__cause__ from None
            raise self.CollectError(str(error)) from None


class ClaimItem(pytest.Item):
    """A test that passes if its claim comes out as expected."""

    def __init__(self, *, entry: Located, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.entry = entry
        self.add_marker("claim")

    def runtest(self) -> None:
        from verify.report.plain_text import explanation
        from verify.run.coq_checks import CoqChecks
        from verify.run.runner import run
        from verify.search.settings import Settings

        names = ("seed", "profile", "cases", "timeout", "proofs", "require_proofs")
        given = {name: self.config.getoption(f"verify_{name}") for name in names}
        try:
            settings = Settings(**{name: value for name, value in given.items() if value is not None})
        except InputError as error:
            pytest.exit(f"verify: {error}", returncode=pytest.ExitCode.USAGE_ERROR)
        if _COQ not in self.config.stash:
            self.config.stash[_COQ] = CoqChecks(settings)
            self.config.add_cleanup(self.config.stash[_COQ].close)
        [result] = run([self.entry], settings, jobs=1, coq=self.config.stash[_COQ])
        self.config.stash.setdefault(_RESULTS, []).append(result)
        if result.status:
            pytest.fail(explanation(result), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
