"""Says how a claim was read, because a refutation may be a slip in the typing."""

from __future__ import annotations

import ast
from dataclasses import dataclass

from verify.kernel.domains import Domain, Interval
from verify.syntax.typed import limits
from verify.syntax.typed.binders import CONVENTIONS
from verify.syntax.typed.functions import FUNCTIONS
from verify.syntax.typed.parser import DecimalLiteral
from verify.syntax.typed.reading import Reading


@dataclass(frozen=True)
class Echo:
    """A claim in standard spelling, with its domain and the conventions that it relies on."""

    statement: str
    definitions: list[str]
    conditions: list[str]
    domain: dict[str, str]
    conventions: list[str]

    def lines(self) -> list[tuple[str, str]]:
        """Each line to print, with its heading."""
        lines = [("claim", self.statement), *(("let", definition) for definition in self.definitions)]
        lines += [("where", " and ".join(self.conditions))]
        lines += [("domain", f"{name}: {words}") for name, words in self.domain.items()]
        return [line for line in (*lines, ("reading", "; ".join(self.conventions))) if line[1]]


def _numbers(interval: Interval) -> str:
    if interval.lower is interval.upper and interval.lower_closed and interval.upper_closed:
        return f"{'an integer ' * interval.integer}equal to {interval.lower}"
    return repr(interval) if interval.integer else f"reals in {interval}"


def _described(reading: Reading, name: str, domain: Domain) -> str:
    if isinstance(domain, Interval):
        return _numbers(domain)
    sizes = reading.sizes
    unbroken = len(sizes) > 1 and sizes[-1] - sizes[0] == len(sizes) - 1
    size = f"of size {sizes[0]}..{sizes[-1]}" if unbroken else f"of size {', '.join(map(str, sizes))}"
    if reading.shapes[name] == "vector":
        entries = {_numbers(interval) for interval in domain.coordinates}
        return f"vectors {size}" + (f", entries {entries.pop()}" if len(entries) == 1 else "")
    zeros = "zero entries included" if domain.coordinates[0].lower_closed else "no zero entries"
    if reading.shapes[name] == "simplex":
        return f"probability vectors {size}, {zeros}"
    return f"square matrices {size} whose rows sum to 1, {zeros}"


def _conventions(reading: Reading) -> list[str]:
    found = []
    for node in reading.nodes():
        match node:
            case ast.Constant(value=DecimalLiteral()):
                found.append("decimals are exact")
            case ast.Pow():
                found.append("0**0 is 1")
            case ast.Div():
                found.append("division by 0 is undefined")
            case ast.Subscript():
                found.append("entries count from 0")
            case ast.Call(func=ast.Name(id="range")):
                found.append("range(a, b) stops before b")
            case ast.Call(func=ast.Name(id=name)) if name in CONVENTIONS and name not in reading.definitions:
                found.append(CONVENTIONS[name])
            case ast.Call(func=ast.Name(id=name)) if name in FUNCTIONS and name not in reading.definitions:
                found += FUNCTIONS[name].convention.split("; ")
                found += [f"{name}(...) is the function"] * (name in reading.variables)
    names = {name for tree in (reading.relation, *reading.where) for name in reading.free_names(tree)}
    for name, value in (("e", "2.718..."), ("pi", "3.141...")):
        found += [f"{name} is {'a variable' if name in reading.variables else value}"] * (name in names)
    found += ["a relation between vectors holds in every entry"] * bool(reading.sizes)
    return list(dict.fromkeys(filter(None, found)))


def echo(reading: Reading) -> Echo:
    """How `reading` understood the claim."""
    region = reading.region(min(max(reading.sizes, default=0), limits.DIMENSION))
    domain = {name: _described(reading, name, domain) for name, domain in region.domains.items()}
    definitions = []
    for name, definition in reading.definitions.items():
        parameters = f"({', '.join(definition.parameters)})" if definition.parameters else ""
        definitions.append(f"{name}{parameters} = {ast.unparse(definition.body)}")
    return Echo(
        ast.unparse(reading.relation),
        definitions,
        [
            f"({ast.unparse(c)})" if isinstance(c, ast.BoolOp | ast.IfExp) else ast.unparse(c)
            for c in reading.where
        ],
        domain | {name: f"equal to {value}" for name, value in region.determined.items()},
        _conventions(reading),
    )
