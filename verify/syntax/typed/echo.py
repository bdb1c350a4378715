"""Says how a claim was read, because a refutation may be a slip in the typing."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass

from verify.kernel.domains import Domain, Interval
from verify.syntax.typed import limits
from verify.syntax.typed.binders import CONVENTIONS
from verify.syntax.typed.functions import FUNCTIONS
from verify.syntax.typed.parser import DecimalLiteral, written
from verify.syntax.typed.random.declarations import applied, split
from verify.syntax.typed.reading import Reading
from verify.syntax.typed.scene import region_of
from verify.syntax.typed.settings import Setting

CHANCE = {
    "bare": "any law means one under which each moment here is finite",
    "named": "a named law and a sample are independent of the rest",
    "condition": "a condition on a random variable holds almost surely",
    "bar": "a case where a given event has probability 0 is discarded",
    "entropy": "under H and I a variable of any law has a finite alphabet, and logarithms are natural",
}
LAW_CONVENTIONS = {
    "Normal": "Normal takes the mean and the standard deviation",
    "Exponential": "Exponential takes the rate",
    "Gamma": "Gamma takes the shape and the rate",
    "Geometric": "Geometric counts from 0",
    "Categorical": "Categorical counts from 0",
}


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
    if reading.shapes[name] == "posdef":
        return f"symmetric positive-definite matrices {size}"
    if reading.shapes[name] in ("vector", "matrix"):
        entries = {_numbers(interval) for interval in domain.coordinates}
        sort = "vectors" if reading.shapes[name] == "vector" else "matrices with sides"
        return f"{sort} {size}" + (f", entries {entries.pop()}" if len(entries) == 1 else "")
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
            case ast.Subscript() if not applied(node):
                found.append("entries count from 0")
            case ast.Call(func=ast.Name(id="range")):
                found.append("range(a, b) stops before b")
            case ast.Call(ast.Name("limit"), [_, _, _, _]) if "limit" not in reading.definitions:
                found.append("limit(E, x, a, 1) is from above, and with -1 from below")
            case ast.Call(func=ast.Name(id=name)) if name in CONVENTIONS and name not in reading.definitions:
                found.append(CONVENTIONS[name])
            case ast.Call(func=ast.Name(id=name)) if name in FUNCTIONS and name not in reading.definitions:
                found += FUNCTIONS[name].convention.split("; ")
                found += [f"{name}(...) is the function"] * (name in reading.variables)
    names = {name for tree in (reading.relation, *reading.where) for name in reading.free_names(tree)}
    for name, value in (("e", "2.718..."), ("pi", "3.141...")):
        found += [f"{name} is {'a variable' if name in reading.variables else value}"] * (name in names)
    found += ["a relation between vectors holds in every entry"] * bool(reading.sizes)
    found += ["sizes differ where the claim lets them"] * ("matrix" in reading.shapes.values())
    return list(dict.fromkeys(filter(None, found)))


def _conventions_of_chance(reading: Reading) -> list[str]:
    uses = [found for found in map(applied, reading.nodes()) if found]
    has_bare = bool(reading.random.bare)
    applies = {
        "bare": has_bare,
        "entropy": any(name in ("H", "I") for name, _ in uses),
        "bar": any(split(arguments)[1] for _, arguments in uses),
        "condition": bool(reading.random.laws),
        "named": len(reading.random.laws) > max(len(reading.random.bare), 1),
    }
    laws = (
        getattr(getattr(node, "func", None), "id", "")
        for law in reading.random.laws.values()
        if law
        for node in ast.walk(law)
    )
    return [
        *(words for key, words in CHANCE.items() if applies[key]),
        *(LAW_CONVENTIONS[name] for name in laws if name in LAW_CONVENTIONS),
    ]


def echo(reading: Reading, settings: Sequence[Setting] = ()) -> Echo:
    """How `reading` understood the claim."""
    laws = list(dict.fromkeys(setting.law for setting in settings)) or [""]
    size = settings[-1].size if settings else min(max(reading.sizes, default=0), limits.DIMENSION)
    region = region_of(reading, size, laws[0])
    domain = {
        name: _described(reading, name, own)
        for name, own in region.domains.items()
        if name in reading.variables
    }
    domain |= reading.random.described(laws)
    domain |= {
        name: f"any {shape} function".replace("any any", "any")
        + ", tried on sums of lines, hinges, steps and powers"
        for name, shape in reading.functions.items()
    }
    return Echo(
        written(reading.relation),
        reading.written_definitions(),
        [f"({written(c)})" if isinstance(c, ast.BoolOp | ast.IfExp) else written(c) for c in reading.where],
        domain | {name: f"equal to {value}" for name, value in region.determined.items()},
        [*reading.latex_conventions, *_conventions(reading), *dict.fromkeys(_conventions_of_chance(reading))],
    )
