"""The symbols that a page uses, and which of them the words of each claim may mean."""

from __future__ import annotations

from collections.abc import Sequence

from verify.report.grouping import documents
from verify.run.results import Result
from verify.syntax.typeset.glossary import GLOSSARY, Definition
from verify.syntax.typeset.prose import prose
from verify.syntax.typeset.templates import symbols_in


def _own_symbols(result: Result) -> list[str]:
    return [key for key in symbols_in(result.typeset.markup) if key in GLOSSARY] if result.typeset else []


class Mathematics:
    prose = staticmethod(prose)

    def __init__(self, results: Sequence[Result]) -> None:
        # Z and J are other things in another text, so a letter means what the formulas of its text say.
        self._symbols: dict[str, list[str]] = {}
        for document, members in documents(results).items():
            shared = [key for result in members for key in _own_symbols(result)] if document else []
            self._symbols |= {result.id: [*_own_symbols(result), *shared] for result in members}
        used = [*dict.fromkeys(key for keys in self._symbols.values() for key in keys)]
        for key in used:
            used += [other for other in symbols_in(GLOSSARY[key].markup) if other not in used]
        self.definitions: dict[str, Definition] = {key: GLOSSARY[key] for key in GLOSSARY if key in used}

    def symbols_of(self, result: Result) -> list[str]:
        return self._symbols.get(result.id, [])
