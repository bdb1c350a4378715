"""The texts and options of a typed claim, as they were given."""

from __future__ import annotations

import builtins
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from verify.errors import InputError
from verify.search.settings import Settings
from verify.shell import command_line

LISTS = ("where", "int", "vector", "simplex", "stochastic", "let", "matrix", "posdef", "random", "function")


@dataclass(frozen=True)
class Typed:
    """The arguments of `verify claim` that say what the claim is."""

    relation: str
    where: tuple[str, ...] = ()
    int: tuple[str, ...] = ()
    vector: tuple[str, ...] = ()
    simplex: tuple[str, ...] = ()
    stochastic: tuple[str, ...] = ()
    let: tuple[str, ...] = ()
    # Empty if no size was asked for.
    dim: str = ""
    matrix: tuple[str, ...] = ()
    posdef: tuple[str, ...] = ()
    random: tuple[str, ...] = ()
    function: tuple[str, ...] = ()

    @classmethod
    def from_dict(cls, record: Mapping[str, Any]) -> Typed:
        """Read and check a record. One text may stand for a list of one, and a number for `dim`."""
        names = [field.name for field in fields(cls)]
        if not isinstance(record, Mapping) or not isinstance(record.get("relation"), str):
            raise InputError('a typed claim needs its relation as text, as in "log(x) <= x - 1"')
        if unknown := [key for key in record if key not in names]:
            raise InputError(f"a typed claim has no option {unknown[0]!r}; it has {', '.join(names[1:])}")
        lists = {}
        for name in LISTS:
            texts = record.get(name, ())
            texts = [texts] if isinstance(texts, str) else texts
            if not isinstance(texts, list | tuple) or not all(isinstance(text, str) for text in texts):
                raise InputError(f"{name} must be a text or a list of texts")
            lists[name] = tuple(texts)
        dim = record.get("dim", cls.dim)
        if not isinstance(dim, str | builtins.int):
            raise InputError('dim must be a size or a text such as "2..8"')
        return cls(record["relation"], dim=str(dim), **lists)

    def to_dict(self) -> dict[str, Any]:
        """The record that `from_dict` reads."""
        return asdict(self) | {name: list(getattr(self, name)) for name in LISTS}

    def command(self, settings: Settings) -> str:
        """The shell line that judges this claim again, on the same cases."""
        words = ["verify", "claim", self.relation]
        words += [word for name in LISTS for text in getattr(self, name) for word in (f"--{name}", text)]
        words += ["--dim", self.dim] if self.dim != Typed.dim else []
        return command_line(words + settings.arguments())
