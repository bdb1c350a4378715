"""Measures, kernels and events on a finite space, where they are vectors, matrices and vectors of 0 and 1."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING

from verify.syntax.latex.layout.boxes import Box, Row, Unread, label, operands, split, two_readings
from verify.syntax.latex.layout.vocabulary import BRACKETS
from verify.syntax.latex.meaning import trees
from verify.syntax.latex.meaning.names import spelled

if TYPE_CHECKING:
    from verify.syntax.latex.meaning.reader import RowReader

# No formula can spell these names, so they hide none of the author's.
_POINT = "x_"
_PRODUCTS = {
    ("kernel", "circ", "measure"): ("RIGHT @ LEFT", "measure"),
    ("kernel", "circ", "kernel"): ("RIGHT @ LEFT", "kernel"),
    ("measure", "otimes", "kernel"): ("[a_ * b_ for a_, r_ in zip(LEFT, RIGHT) for b_ in r_]", "measure"),
    ("measure", "otimes", "measure"): ("[a_ * b_ for a_ in LEFT for b_ in RIGHT]", "measure"),
    ("measure", "times", "measure"): ("[a_ * b_ for a_ in LEFT for b_ in RIGHT]", "measure"),
    ("event", "cap", "event"): ("LEFT * RIGHT", "event"),
    ("event", "cup", "event"): ("1 - (1 - LEFT) * (1 - RIGHT)", "event"),
}
_RELATIONS = {
    "ll": "all(a_ == 0 or b_ > 0 for a_, b_ in zip(LEFT, RIGHT))",
    "perp": "all(a_ == 0 or b_ == 0 for a_, b_ in zip(LEFT, RIGHT))",
}
_SINGULAR_PART = "[a_ if b_ == 0 else 0 for a_, b_ in zip(LEFT, RIGHT)]"
_ALL_EVENTS = "[[m_ // 2**i_ % 2 for i_ in range(len(LEFT))] for m_ in range(2 ** len(LEFT))]"


def _filled(template: str, left: ast.expr, right: ast.expr | None = None) -> ast.expr:
    return trees.substituted(ast.parse(template, mode="eval").body, {"LEFT": left, "RIGHT": right or left})


def sort_of(reader: RowReader, node: ast.expr) -> str:
    """One of measure, kernel and event, or empty."""
    if sort := vars(node).get("sort"):
        return str(sort)
    own = reader.symbols
    match node:
        case ast.Name(name):
            sorts = {"measure": own.measures, "kernel": own.kernels, "event": own.events}
            is_hidden = reader.scope.get(name) == 0
            return next((sort for sort, names in sorts.items() if name in names and not is_hidden), "")
        case ast.BinOp(left, ast.Add(), right) if (
            sort_of(reader, left) == sort_of(reader, right) == "measure"
        ):
            return "measure"
        case ast.BinOp(left, ast.Mult() | ast.Div(), right):
            sorts_found = {sort_of(reader, left), sort_of(reader, right)}
            return "measure" if sorts_found == {"", "measure"} and reader.rank(node) == 1 else ""
    return ""


def product(reader: RowReader, left: ast.expr, sign: str, right: ast.expr, at: Box) -> ast.expr | None:
    """None for a product of numbers, vectors or matrices."""
    sorts = sort_of(reader, left), sort_of(reader, right)
    if found := _PRODUCTS.get((sorts[0], sign, sorts[1])):
        before = vars(left).get("made_by", sign)
        if before != sign and not trees.has_mark(left, "is_bracketed"):
            raise two_readings(at, "brackets around the first two factors", "the last two")
        return trees.marked(_filled(found[0], left, right), sort=found[1], made_by=sign)
    if sign in ("circ", "otimes", "cap", "cup") or (any(sorts) and reader.rank(left) and reader.rank(right)):
        raise Unread(
            r"this product is not read: those of a paper's measures, kernels and events are "
            r"\kappa \circ \mu, \mu \otimes \kappa, \mu \times \nu, A \cap B and A \cup B",
            at,
        )
    return None


def relation(reader: RowReader, sign: str, left: ast.expr, right: ast.expr) -> ast.expr | None:
    """Absolute continuity or singularity."""
    are_measures = sort_of(reader, left) == sort_of(reader, right) == "measure"
    return _filled(_RELATIONS[sign], left, right) if are_measures else None


def is_space(reader: RowReader, row: Row) -> bool:
    return label(row) in reader.symbols.spaces


def factor(reader: RowReader, row: Row, at: int) -> tuple[ast.expr, int] | None:
    """None unless the factor at `at` has a meaning of its own here."""
    box, own = row[at], reader.symbols
    bracket = row[at + 1] if row[at + 1 :] and row[at + 1].is_fence(*BRACKETS) else None
    if box.kind == "fraction" and (density := _density(reader, box, bracket)):
        return density[0], at + 1 + density[1]
    if box.is_fence("||") and is_space(reader, box.rows[0]) and len(own.spaces) == 1:
        return reader.scripted(trees.call("len", _any_measure(reader, box)), box), at + 1
    if bracket and box.sub and box.text in ("E", "Pr") and (found := _under(reader, box.sub)):
        return _integral_of(reader, found[0], bracket, found[1], is_event=box.text == "Pr"), at + 2
    if box.kind == "indicator" and reader.point and (event := _event_of(reader, box, bracket)):
        return _at(event, reader.point), at + 1 + (not box.sub)
    if box.kind == "letter" and box.text in own.pairs and label(box.sub) in ("0", "1"):
        entry = ast.Subscript(trees.name(box.text), trees.integer(int(label(box.sub))), ast.Load())
        return reader.scripted(entry, replace(box, sub=None)), at + 1
    node = _named(reader, box)
    if node is None and bracket and box.is_fence("()") and not box.has_scripts and _joins(box.rows[0]):
        node = reader.read(box.rows[0], box)
    if node is None:
        return None
    if sort_of(reader, node) == "measure" and bracket:
        return _applied(reader, node, bracket), at + 2
    if sort_of(reader, node):
        return node, at + 1
    is_function = isinstance(node, ast.Name) and reader.point and not (bracket or box.sub)
    return (reader.scripted(_at(node, reader.point), box), at + 1) if is_function else None


def _joins(row: Row) -> bool:
    return any(box.is_sign("circ", "otimes", "times") for box in row)


def _named(reader: RowReader, box: Box) -> ast.expr | None:
    """A measure, a kernel, an event or a function on the space, with the scripts that only these have."""
    if box.kind != "letter":
        return None
    name, stem = spelled(box), trees.name(box.text)
    if name and reader.axes(name):
        node = trees.name(name)
        if box.sup is None or name.endswith("_star") or not sort_of(reader, node):
            return node if reader.rank(node) == 1 or sort_of(reader, node) else None
        if sort_of(reader, node) == "event" and label(box.sup) in ("c", "C", "complement"):
            return trees.marked(_filled("1 - LEFT", node), sort="event")
    elif not sort_of(reader, stem) or (reader.scope.get(label(box.sub)) == 0 and not box.primes):
        return None
    elif box.sub and box.sub[0].is_sign("perp") and box.sup is None and sort_of(reader, stem) == "measure":
        other = reader.read(box.sub[1:], box)
        if sort_of(reader, other) == "measure":
            return trees.marked(_filled(_SINGULAR_PART, stem, other), sort="measure")
    elif label(box.sub) in ("i", "j", "k") and not box.primes:
        return None
    raise Unread(f"this script on {reader.text([box])} is not read", box)


def _any_measure(reader: RowReader, at: Box) -> ast.expr:
    """All have the size of the space."""
    own = reader.symbols
    if not (names := sorted(own.measures - own.pairs - reader.scope.keys())):
        raise Unread("no measure on this space is given", at)
    return trees.name(names[0])


def _at(vector: ast.expr, point: str) -> ast.expr:
    return trees.entry(vector, [trees.plus(trees.name(point), -1)])


def _point_in(reader: RowReader, bracket: Box | None) -> str:
    name = label(bracket.rows[0]) if bracket and bracket.text == "()" else ""
    return name if reader.scope.get(name) == 0 else ""


def _density(reader: RowReader, box: Box, bracket: Box | None) -> tuple[ast.expr, bool] | None:
    """dμ/dν at a point, and whether `bracket` gives the point. It has no value where ν has no mass."""
    if not all(part[1:] and label(part[:1]) in ("d", "partial") for part in box.rows):
        return None
    if not all(part[1].is_fence("()") or reader.axes(part[1].text) for part in box.rows):
        return None
    above, below = (reader.read(part[1:], box) for part in box.rows)
    if not sort_of(reader, above) == sort_of(reader, below) == "measure":
        return None
    if not (point := _point_in(reader, bracket) or reader.point):
        raise Unread("a density is read only inside an integral against a measure", box)
    node = reader.scripted(trees.over(_at(above, point), _at(below, point)), box)
    return (reader.scripted(node, bracket), True) if bracket and _point_in(reader, bracket) else (node, False)


def _event_of(reader: RowReader, indicator: Box, bracket: Box | None) -> ast.expr | None:
    row = indicator.sub or (bracket.rows[0] if bracket else [])
    if not row or row[0].text not in reader.symbols.events or (indicator.sub and bracket):
        return None
    return node if sort_of(reader, node := reader.read(row, indicator)) == "event" else None


def _under(reader: RowReader, sub: Row) -> tuple[ast.expr, str] | None:
    """The measure and the point of a subscript such as P or x ∼ P."""
    *point, law = split(sub, ("sim",))[0]
    if not law or not (reader.axes(law[0].text) or law[0].is_fence("()")) or point[1:]:
        return None
    node = reader.read(law, sub[0])
    return (node, label(point[0]) if point else "") if sort_of(reader, node) == "measure" else None


def _applied(reader: RowReader, measure: ast.expr, bracket: Box) -> ast.expr:
    inside = bracket.rows[0]
    if point := _point_in(reader, bracket):
        return reader.scripted(_at(measure, point), bracket)
    if is_space(reader, inside):
        return reader.scripted(trees.call("sum", measure), bracket)
    if bracket.text == "()" and len(inside) == 1 and inside[0].is_fence("{}"):
        return reader.scripted(_applied(reader, measure, inside[0]), bracket)
    if bracket.text != "()":
        return _integral_of(reader, measure, bracket, "", is_event=bracket.text == "{}")
    if sort_of(reader, event := reader.read(inside, bracket)) != "event":
        raise Unread("a measure is read of an event, of the whole space, or of the point of a sum", bracket)
    return reader.scripted(trees.call("dot", measure, event), bracket)


def _integral_of(
    reader: RowReader, measure: ast.expr, bracket: Box, point: str, *, is_event: bool
) -> ast.expr:
    """Of μ[f], μ[x ↦ f(x)], μ{f > 0} and μ{x | f(x) > 0}."""
    inside = bracket.rows[0]
    if inside[2:] and inside[0].kind == "letter" and inside[1].is_sign("mapsto", "mid", ":"):
        point, inside = label(inside[:1]), inside[2:]

    def integrand() -> ast.expr:
        node = reader.read(inside, bracket)
        if trees.is_condition(node) != is_event:
            raise Unread(r"write \mu[f] for an integral, and \mu\{f > 0\} for a measure", bracket)
        return ast.IfExp(node, trees.integer(1), trees.integer(0)) if is_event else node

    return reader.scripted(_summed(reader, measure, point, integrand, bracket), bracket)


def integral(reader: RowReader, box: Box) -> ast.expr | None:
    """None unless the differential is that of a measure."""
    (against, *argument), own = box.rows[1], reader.symbols
    if not (against.is_fence("()") or against.text in own.measures):
        return None
    if sort_of(reader, measure := reader.read([against], box)) != "measure" or box.sup:
        raise Unread("this integral is not read", box)
    point, sub = label(argument[0].rows[0]) if argument else "", box.sub or []
    if len(sub) == 1 and label(sub) in own.events:
        measure = ast.BinOp(measure, ast.Mult(), trees.name(label(sub)))
    elif len(sub) == 1 and sub[0].kind == "letter" and label(sub).islower() and point in ("", label(sub)):
        point = label(sub)
    elif sub and not is_space(reader, sub):
        raise Unread("an integral against a measure is read over the whole space, or over an event", box)
    return _summed(reader, measure, point, lambda: reader.read(box.rows[0], box), box)


def _summed(
    reader: RowReader, measure: ast.expr, point: str, integrand: Callable[[], ast.expr], at: Box
) -> ast.expr:
    """A point without mass adds nothing, whatever the integrand is there."""
    before, point = reader.point, point or _POINT
    if not point.isidentifier():
        raise Unread("the name of a point is needed here", at)
    reader.point = point
    try:
        with reader.binding({point: 0}):
            term = integrand()
    finally:
        reader.point = before
    without_entries = trees.rewritten(term, lambda node: trees.integer(0) if trees.places_of(node) else None)
    if reader.rank(term) or point in trees.free_names(without_entries):
        raise Unread(f"the points of a space are no numbers, so {point} is read only as an argument", at)
    mass = _at(measure, point)
    weighted = ast.IfExp(
        trees.compare(mass, ">", trees.integer(0)), ast.BinOp(mass, ast.Mult(), term), trees.integer(0)
    )
    loop = trees.loop(point, trees.integer(1), trees.size_of(measure, 0))
    return trees.call("sum", trees.looped(trees.rewritten(weighted, lambda _: None), [loop]))


def bound_sort(reader: RowReader, sub: Row) -> tuple[str, str] | None:
    """The name and the sort under an extremum over all events, or over all probability measures."""
    if not (sub and sub[0].kind == "letter" and reader.symbols.measures) or sub[0].has_scripts:
        return None
    name, (*_, rest) = sub[0].text, operands(sub, ("in", "subset"))[0]
    is_subset = sub[1:] and sub[1].is_sign("subset") and is_space(reader, rest)
    if is_subset or label(sub[1:]) in ("event", "measurable") or (not sub[1:] and name in ("A", "B", "E")):
        return name, "event"
    is_simplex = label(rest[:1]) in ("P_cal", "Delta") and len(rest) == 2 and rest[1].is_fence("()")
    return (name, "measure") if is_simplex and is_space(reader, rest[1].rows[0]) else None


@contextmanager
def binding(reader: RowReader, name: str, sort: str) -> Iterator[None]:
    own = reader.symbols
    before = own.measures, own.events, own.pairs
    own.measures, own.events, own.pairs = (names - {name} for names in before)
    (own.events if sort == "event" else own.measures).add(name)
    try:
        with reader.binding({name: 1}):
            yield
    finally:
        own.measures, own.events, own.pairs = before


def over_events(reader: RowReader, function: str, term: ast.expr, name: str, at: Box) -> ast.expr:
    loop = ast.comprehension(trees.name(name), _filled(_ALL_EVENTS, _any_measure(reader, at)), [], 0)
    return trees.marked(trees.call(function, ast.GeneratorExp(term, [loop])), is_over_events=True)
