"""Makes each claim a pytest test. The engine is imported only when a file with claims is collected.

`_verify_pytest.py` loads this module and then forgets the package. So a class that must be the engine's own,
such as `InputError`, is imported where it is used.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any
from warnings import WarningMessage

import pytest

from verify.discovery import is_dangling, may_hold_claims, other_verify
from verify.search.settings import OPTIONS

if TYPE_CHECKING:
    from verify.run.claims import Located
    from verify.run.coq_checks import CoqChecks
    from verify.run.results import Result

_COQ: pytest.StashKey[CoqChecks] = pytest.StashKey()
_RESULTS = pytest.StashKey[list["Result"]]()
_SEEN = pytest.StashKey[dict[str, "Located"]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("verify", "mathematical claims")
    for name, option in OPTIONS.items():
        form: dict[str, Any] = {"action": "store_const", "const": not option.default}
        if option.type is not bool:
            form = {"type": option.type, "metavar": option.metavar or "|".join(option.choices)}
        flag = option.flag("verify-")
        group.addoption(flag, dest=f"verify_{name}", default=option.default, help=option.help, **form)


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


def _encodable(text: str) -> str:
    """xdist cannot send a lone surrogate."""
    return text.encode(errors="backslashreplace").decode()


def _add_marks(node: pytest.Item | pytest.Collector, holder: object) -> None:
    """Give `node` the marks of a module or a function: one or a list, with or without their decorators."""
    marks = getattr(holder, "pytestmark", [])
    for mark in marks if isinstance(marks, list | tuple) else [marks]:
        mark = getattr(mark, "mark", mark)
        if not isinstance(mark, pytest.Mark):
            raise pytest.Collector.CollectError(f"{node.path}: pytestmark holds {mark!r}, which is no mark")
        node.own_markers.append(mark)
        node.keywords[mark.name] = mark


class ClaimFile(pytest.File):
    """A file that makes claims."""

    def collect(self) -> Iterator[ClaimItem]:
        if other := other_verify(self.path):
            self._note(f"no claims are collected from this file, as its `verify` is {other}")
            return

        from verify.errors import InputError
        from verify.run.claims import Located
        from verify.run.loading import claims_in, module_of, require_known_uses, require_unique

        try:
            module = module_of(self.path)
            _add_marks(self, module)
            entries = [Located(claim, self.path.resolve()) for claim in claims_in(self.path)]
            require_known_uses(entries, [Path(argument.partition("::")[0]) for argument in self.config.args])
            for entry in entries:
                require_unique(entry, self.config.stash.setdefault(_SEEN, {}))
                yield ClaimItem.from_parent(self, name=entry.claim.id, entry=entry, names=vars(module))
        except InputError as error:
            if isinstance(error.__cause__, pytest.skip.Exception):
                raise error.__cause__ from None
            raise self.CollectError(_encodable(str(error))) from None

    def _note(self, message: str) -> None:
        """Show a warning that no filter makes an error, as the project may have nothing to do with us."""
        warning = WarningMessage(pytest.PytestWarning(message), pytest.PytestWarning, str(self.path), 1)
        self.ihook.pytest_warning_recorded.call_historic(
            kwargs={"warning_message": warning, "when": "collect", "nodeid": self.nodeid, "location": None}
        )


class ClaimItem(pytest.Item):
    """A test that passes if its claim comes out as expected."""

    def __init__(self, *, entry: Located, names: dict[str, Any], **arguments: Any) -> None:
        super().__init__(**arguments)
        self.entry = entry
        # Where pytest looks for the names in a condition that is given as text, as in skipif("SLOW").
        self.obj = SimpleNamespace(__globals__=names)
        self.add_marker("claim")
        _add_marks(self, entry.claim.body)

    def runtest(self) -> None:
        from verify.errors import InputError
        from verify.report.plain_text import explanation
        from verify.run.coq_checks import CoqChecks
        from verify.run.runner import run
        from verify.search.settings import Settings

        try:
            settings = Settings(**{name: self.config.getoption(f"verify_{name}") for name in OPTIONS})
        except InputError as error:
            pytest.exit(f"verify: {error}", returncode=pytest.ExitCode.USAGE_ERROR)
        if _COQ not in self.config.stash:
            self.config.stash[_COQ] = CoqChecks(settings)
            self.config.add_cleanup(self.config.stash[_COQ].close)
        [result] = run([self.entry], settings, jobs=1, coq=self.config.stash[_COQ])
        self.config.stash.setdefault(_RESULTS, []).append(result)
        if result.status:
            pytest.fail(_encodable(explanation(result)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name
