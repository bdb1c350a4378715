"""Lays out which claims rest on which, in columns from the first lemmas to the last theorems."""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean

from verify.report.dependencies import Steps
from verify.report.grouping import clusters, standing, title
from verify.run.results import Result

_WIDTH, _GAP, _LINE, _LANE, _MARGIN = 128, 20, 13, 5, 10
_LETTERS = 17
_SUBSCRIPTS = dict(zip("0123456789kmnst", "₀₁₂₃₄₅₆₇₈₉ₖₘₙₛₜ", strict=True))
_SWEEPS = 12


@dataclass(eq=False)
class Node:
    """The box of a claim or, without a result, the gap where a long edge crosses a column."""

    column: int
    result: Result | None = None
    # Its title, wrapped to the box.
    lines: Sequence[str] = ()
    y: float = 0
    neighbours: list[Node] = field(default_factory=list)

    @property
    def x(self) -> int:
        """The left edge, in pixels."""
        return _MARGIN + self.column * (_WIDTH + _GAP)

    @property
    def room(self) -> int:
        """The height that it takes in its column, in pixels."""
        return _LINE * len(self.lines) + 24 if self.result else _LANE


@dataclass(frozen=True)
class Edge:
    """An arrow from a claim to one that rests on it, or from a false step to its correction."""

    used: str
    user: str
    route: list[Node]

    @property
    def path(self) -> str:
        """The route as SVG path data."""
        steps = []
        for before, after in pairwise(self.route):
            bend = before.x + _WIDTH + _GAP // 2
            steps.append(f"C{bend} {before.y:.0f} {bend} {after.y:.0f} {after.x} {after.y:.0f}")
            steps.append("" if after.result else f"h{_WIDTH}")
        return f"M{self.route[0].x + _WIDTH} {self.route[0].y:.0f}{''.join(steps)}"


@dataclass(frozen=True)
class Graph:
    """A connected group of claims, laid out in pixels."""

    nodes: list[Node]
    edges: list[Edge]
    width: int
    height: int
    node_width: int = _WIDTH
    line_height: int = _LINE


def _columns(used: dict[str, list[str]]) -> dict[str, int]:
    """Each claim stands right of all that it uses. In a cycle, one edge has to point back."""
    columns: dict[str, int] = {}
    while waiting := [id for id in used if id not in columns]:
        for id in [id for id in waiting if columns.keys() >= set(used[id])] or waiting[:1]:
            columns[id] = max((columns[step] + 1 for step in used[id] if step in columns), default=0)
    for id in reversed(list(columns)):
        if users := [columns[user] for user in used if id in used[user]]:
            columns[id] = max(columns[id], min(users) - 1)
    return columns


def _settle(column: list[Node]) -> None:
    """Move the nodes as near to the mean height of their neighbours as they can get without overlap."""
    wishes = {node: fmean(other.y for other in node.neighbours) for node in column}
    column.sort(key=wishes.__getitem__)
    # Isotonic regression: each node asks for a height of the column's top, and touching nodes take the mean.
    runs: list[list[float]] = []
    offsets, filled = [], 0
    for node in column:
        offsets.append(filled + node.room / 2)
        filled += node.room
        runs.append([wishes[node] - offsets[-1]])
        while len(runs) > 1 and fmean(runs[-2]) > fmean(runs[-1]):
            runs[-2:] = [runs[-2] + runs[-1]]
    tops = [top for run in runs for top in [fmean(run)] * len(run)]
    for node, top, offset in zip(column, tops, offsets, strict=True):
        node.y = top + offset


def _lines(name: str) -> list[str]:
    """Wrapped to a box, which has no markup for the subscript of F_m."""
    return textwrap.wrap(re.sub(r"(?<=\b\w)_(\w)\b", lambda m: _SUBSCRIPTS.get(m[1], m[0]), name), _LETTERS)


def _targets(result: Result, steps: Steps) -> list[Result]:
    """Where the arrows from a claim lead. A false step that nothing rests on points at its correction."""
    return steps.users(result) or list(filter(None, [steps.corrected(result)]))


def _graph(results: Sequence[Result], steps: Steps) -> Graph:
    used: dict[str, list[str]] = {result.id: [] for result in results}
    for result in results:
        for target in _targets(result, steps):
            used.get(target.id, []).append(result.id)
    columns = _columns(used)
    nodes = {r.id: Node(columns[r.id], r, _lines(title(r, steps))) for r in results}
    lanes: dict[tuple[str, int], Node] = {}
    edges = []
    for user in used:
        for id in used[user]:
            between = [lanes.setdefault((id, c), Node(c)) for c in range(columns[id] + 1, columns[user])]
            edges.append(Edge(id, user, [nodes[id], *between, nodes[user]]))
            for before, after in pairwise(edges[-1].route):
                before.neighbours.append(after)
                after.neighbours.append(before)
    everything = [*nodes.values(), *lanes.values()]
    stacks = defaultdict(list)
    for node in everything:
        stacks[node.column].append(node)
    for sweep in range(_SWEEPS):
        for index in sorted(stacks, reverse=sweep % 2 == 1):
            _settle(stacks[index])
    top = min(node.y - node.room / 2 for node in everything)
    for node in everything:
        node.y = round(node.y - top + _MARGIN)
    height = round(max(node.y + node.room / 2 for node in everything)) + _MARGIN
    return Graph(list(nodes.values()), edges, max(node.x for node in everything) + _WIDTH + _MARGIN, height)


def graphs(results: Sequence[Result], steps: Steps) -> tuple[list[Graph], list[Result]]:
    """The connected parts among `results` and their direct neighbours, and the claims that have none."""
    shown = {
        step.id: step
        for result in results
        for step in (result, *steps.uses(result), *_targets(result, steps))
    }
    groups = clusters(
        list(shown.values()),
        lambda result: [step.id for step in (result, *_targets(result, steps)) if step.id in shown],
    )
    alone = [group[0] for group in groups if not group[1:] and standing(group[0]) != "example"]
    return [_graph(group, steps) for group in groups if group[1:]], alone
