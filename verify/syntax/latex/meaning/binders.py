"""Sums, products, extrema, limits, integrals and derivatives: their ranges, and how far they reach."""

from __future__ import annotations

import ast
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from verify.syntax.latex.layout.boxes import Box, Row, Unread, label, operands, two_readings, within
from verify.syntax.latex.layout.pairing import PLAIN_DIFFERENTIAL
from verify.syntax.latex.layout.vocabulary import BINDERS, RELATIONS
from verify.syntax.latex.meaning import measures, names, sets, trees
from verify.syntax.latex.meaning.sets import Members

if TYPE_CHECKING:
    from verify.syntax.latex.meaning.reader import RowReader

_RANGE = r"write a range as _{k=1}^n, _{0 < x \le 1}, _{x \in [0,1]} or _{1 \le i < j \le n}"


@dataclass
class Ranges:
    """The variables under a binder, from the outermost in. One without `Members` runs over all it can."""

    variables: dict[str, Members | None]
    tests: list[ast.expr] = field(default_factory=list)
    # Whether the range says that they are integers or reals, which inequalities do not.
    has_sort: bool = True
    is_simplex: bool = False


def ranges_of(reader: RowReader, sub: Row, sup: Row | None, at: Box) -> Ranges:
    parts, marks = operands(sub, (*RELATIONS, "in"))
    signs = [mark.text for mark in marks]

    def variables(row: Row) -> list[str]:
        return [names.variable(reader, part, at) for part in operands(row, (",",))[0]]

    if signs == ["="]:
        if sup:
            found = Members(reader.read(parts[1], at), reader.read(sup, at), are_integers=True)
        elif not any(box.is_sign(",") for box in parts[1]):
            raise Unread(f"this range has no upper end: {_RANGE}", at)
        else:
            found = sets.counted(reader, parts[1])
        return Ranges(dict.fromkeys(variables(parts[0]), found))
    if sup:
        raise Unread(_RANGE, at)
    if not signs:
        return Ranges(dict.fromkeys(variables(sub)), has_sort=False)
    if signs == ["in"]:
        if measures.is_space(reader, parts[1]):
            return Ranges(dict.fromkeys(variables(parts[0])), has_sort=False)
        is_delta = len(parts[1]) == 1 and parts[1][0].text == "Delta" and not parts[1][0].sup
        if is_delta and (all(box.kind == "letter" for box in parts[1][0].sub or [])):
            return Ranges(dict.fromkeys(variables(parts[0])), is_simplex=True)
        if (members := sets.members(reader, parts[1])) is None or members.size or members.excluded:
            raise Unread(sets.USAGE, parts[1][0])
        return Ranges(dict.fromkeys(variables(parts[0]), members))
    if len(signs) == 1:
        return _one_relation(reader, parts, marks[0], variables(parts[0]))
    if not {*signs} <= {"<", "<="}:
        raise Unread(_RANGE, marks[0])
    low, high, result = reader.read(parts[0], at), reader.read(parts[-1], at), Ranges({}, has_sort=False)
    for part, sign in zip(parts[1:-1], signs, strict=False):
        if len(own := variables(part)) > 1 and parts[3:]:
            raise Unread(_RANGE, part[0])
        result.variables |= dict.fromkeys(own, Members(low, high, sign == "<", signs[-1] == "<"))
        low = trees.name(own[0])
    return result


def _one_relation(reader: RowReader, parts: list[Row], mark: Box, variables: list[str]) -> Ranges:
    """As in x > 0, or in i < j and j ≠ i, which run over entries."""
    other = label(parts[1])
    if variables[0] in names.INDICES and other in names.INDICES and not variables[1:]:
        pair = [variables[0], other]
        if own := [name for name in pair if name not in reader.scope]:
            test = trees.compare(trees.name(pair[0]), mark.text, trees.name(other))
            return Ranges(dict.fromkeys(own), [test])
    if mark.text not in ("<", "<=", ">", ">="):
        raise Unread(_RANGE, mark)
    end, is_open = reader.read(parts[1], mark), "=" not in mark.text
    found = Members(low=end, is_low_open=is_open) if ">" in mark.text else Members(None, end, False, is_open)
    return Ranges(dict.fromkeys(variables, found), has_sort=False)


def over_integers(reader: RowReader, term: ast.expr, ranges: Ranges, at: Box) -> ast.GeneratorExp:
    loops = []
    for index, own in ranges.variables.items():
        indexed = next(trees.indexed_by(index, term), None)
        if own is None:
            if indexed is None:
                raise Unread(f"{index} has no range, and is the index of no vector: {_RANGE}", at)
            loops.append(trees.loop(index, trees.integer(1), trees.size_of(*indexed)))
        elif own.listed:
            loops.append(ast.comprehension(trees.name(index), ast.List([*own.listed], ast.Load()), [], 0))
        elif own.low is None or trees.is_infinite(own.low) or (ranges.has_sort and not own.are_integers):
            raise Unread(f"this needs integers from a first one on: {_RANGE}", at)
        else:
            last = trees.size_of(*indexed) if indexed and not own.high else own.high or trees.name("inf")
            if indexed and own.high:
                with reader.binding(dict.fromkeys(ranges.variables, 0)):
                    reader.take_as_size(own.high, *indexed, at)
            loops.append(
                trees.loop(index, trees.plus(own.low, own.is_low_open), trees.plus(last, -own.is_high_open))
            )
    loops[-1].ifs = ranges.tests
    return trees.looped(term, loops)


def _reach(
    reader: RowReader, row: Row, at: int, variables: list[str], is_linear: bool
) -> tuple[ast.expr, int]:
    """The term of the binder at `at`: the rest of the product, as far as that has its variables."""
    factors = reader.factors(row, at + 1)
    uses = [n for n, own in enumerate(factors) if own.node and trees.free_names(own.node) & {*variables}]
    if outside := factors[max(uses, default=0) + 1 :]:
        start = outside[0].start
        first = row[start + bool(outside[0].sign)]
        if first.kind == "integral" or (first.kind == "operator" and first.text in BINDERS):
            factors = factors[: -len(outside)]
        elif not is_linear:
            head, term, rest = (
                reader.text([row[at]]),
                reader.text(row[at + 1 : start]),
                reader.text(row[start:]),
            )
            raise two_readings(row[start], f"{head} ({term} {rest})", f"({head} {term}) {rest}")
    reader.reaching += [(name, row[at]) for name in variables]
    return reader.product(factors, row), factors[-1].end


def bound(reader: RowReader, row: Row, at: int, is_operand: bool) -> tuple[ast.expr, int]:
    box = row[at]
    if box.primes or box.style == "bare":
        raise Unread(f"write \\{box.text}, with its backslash and without a prime", box)
    if box.text == "lim":
        return _limit(reader, row, at, is_operand)
    if box.text not in ("sum", "prod") and (found := measures.bound_sort(reader, box.sub or [])):
        with measures.binding(reader, *found):
            term, end = _reach(reader, row, at, [found[0]], is_linear=False)
        if found[1] == "event":
            function = "max" if box.text in ("sup", "max") else "min"
            return measures.over_events(reader, function, term, found[0], box), end
        return _extremum(reader, term, Ranges({found[0]: None}, is_simplex=True), box), end
    ranges = ranges_of(reader, box.sub or _implied_index(reader, row, at), box.sup, box)
    with reader.binding(dict.fromkeys(ranges.variables, int(ranges.is_simplex))):
        term, end = _reach(reader, row, at, [*ranges.variables], box.text == "sum" and not is_operand)
    if ranges.tests and len(ranges.variables) == 2:
        for index in ranges.variables:
            why = two_readings(
                box, "both indices under a sum of their own", "another letter for the free one"
            )
            reader.pairs.setdefault(index, why)
    if box.text in ("sum", "prod"):
        if ranges.is_simplex:
            raise Unread(_RANGE, box)
        return trees.call(box.text, over_integers(reader, term, ranges, box)), end
    return _extremum(reader, term, ranges, box), end


def _implied_index(reader: RowReader, row: Row, at: int) -> Row:
    """That of a sum without a range, as in ∑ x_i y_i."""
    scripts = [own for box in within(row[at + 1 :]) if box.kind == "letter" for own in box.sub or []]
    found = {own.text: own for own in scripts if own.text in names.INDICES and own.text not in reader.scope}
    if len(found) != 1:
        raise Unread(f"this has no index: {_RANGE}", row[at])
    return [*found.values()]


def _may_jump(reader: RowReader, node: ast.expr, seen: set[str]) -> bool:
    for part in ast.walk(node):
        name = getattr(part, "id", "")
        if isinstance(part, ast.IfExp | ast.Mod | ast.FloorDiv) or name in ("floor", "ceil"):
            return True
        if name == "P" and not reader.is_known(name):
            return True
        if (body := reader.symbols.defined.get(name)) and name not in seen:
            seen.add(name)
            if _may_jump(reader, body, seen):
                return True
    return False


def _extremum(reader: RowReader, term: ast.expr, ranges: Ranges, box: Box) -> ast.expr:
    is_largest = box.text in ("sup", "max")
    function = "maximum" if is_largest else "minimum"
    are_integers = [
        bool(own and (own.are_integers or own.listed))
        or (not ranges.is_simplex and any(trees.indexed_by(name, term)))
        for name, own in ranges.variables.items()
    ]
    if any(are_integers) or ranges.tests:
        return trees.call(function[:3], over_integers(reader, term, ranges, box))
    for name, own in reversed(ranges.variables.items()):
        if ranges.is_simplex:
            reader.note("Δ is the set of probability vectors")
            term = trees.call(
                function, term, ast.Compare(trees.name(name), [ast.In()], [trees.name("simplex")])
            )
            continue
        if name in set("ijklmnN") and not ranges.has_sort:
            raise two_readings(
                box, rf"{name} \in \{{a, \dots, b\}} for integers", rf"{name} \in [a, b] for reals"
            )
        if own is None:
            reader.note("an extremum without a range is over all reals")
        own = own or Members()
        ends = (own.low, own.is_low_open), (own.high, own.is_high_open)
        has_open_end = any(end and is_open and not trees.is_infinite(end) for end, is_open in ends)
        if has_open_end and _may_jump(reader, term, set()):
            raise Unread("an extremum includes its ends, where this term may jump: close the range", box)
        low = own.low or trees.negated(trees.name("inf"))
        term = trees.call(function, term, trees.name(name), low, own.high or trees.name("inf"))
    return term


def _limit(reader: RowReader, row: Row, at: int, is_operand: bool) -> tuple[ast.expr, int]:
    box = row[at]
    parts, arrows = operands(box.sub or [], ("to", "up", "down"))
    if len(arrows) != 1 or box.sup:
        raise Unread(r"write a limit as \lim_{x \to a}, with a^+ or a^- for one side", box)
    name, place = names.variable(reader, parts[0], box), parts[1]
    side = {"down": "+", "up": "-"}.get(arrows[0].text, "")
    last = place[-1]
    if label(last.sup) in ("+", "-"):
        side, place = label(last.sup), [*place[:-1], replace(last, sup=None)]
    elif label(last.sub) in ("+", "-"):
        side, place = label(last.sub), [*place[:-1], replace(last, sub=None)]
    elif last.is_sign("+", "-"):
        side, place = last.text, place[:-1]
    elif label(place) in ("+0", "-0"):
        side, place = place[0].text, place[1:]
    elif label(place[-2:]) in ("+0", "-0"):
        side, place = place[-2].text, place[:-2]
    target = reader.read(place, box)
    with reader.binding({name: 0}):
        term, end = _reach(reader, row, at, [name], not is_operand)
    sides = [trees.integer(int(f"{side}1"))] if side and not trees.is_infinite(target) else []
    return trees.call("limit", term, trees.name(name), target, *sides), end


def integral(reader: RowReader, box: Box) -> ast.expr:
    if box.rows[1][1:]:
        raise Unread(PLAIN_DIFFERENTIAL, box.rows[1][0])
    name = names.variable(reader, box.rows[1], box)
    low: ast.expr | None
    high: ast.expr | None
    if box.sub and box.sup:
        is_named = label(box.sub[:2]) == f"{name}="
        low, high = reader.read(box.sub[2 * is_named :], box), reader.read(box.sup, box)
    else:
        found = sets.members(reader, box.sub) if box.sub else None
        if not found or found.are_integers or found.listed or found.size:
            raise Unread(r"an integral needs its ends, as in \int_0^1 or \int_{\mathbb{R}}", box)
        low, high = found.low, found.high
    if reader.axes(name) or name in reader.symbols.random or box.primes:
        raise Unread("an integral is read only over a real variable", box.rows[1][0])
    with reader.binding({name: 0}):
        term = reader.read(box.rows[0], box)
    ends = low or trees.negated(trees.name("inf")), high or trees.name("inf")
    return trees.call("integral", term, trees.name(name), *ends)


def derivative(reader: RowReader, row: Row, at: int) -> tuple[ast.expr, int] | None:
    """None unless the fraction at `at` is made of differentials."""
    box = row[at]
    above, below = box.rows
    if not (
        all(part and part[0].text in ("d", "partial") for part in box.rows)
        and below[1:]
        and below[1].kind != "sign"
    ):
        return None
    order = label(above[0].sup)
    if len(below) != 2 or box.has_scripts or label(below[1].sup) != order or not (order or "1").isdigit():
        raise Unread(r"write a derivative as \frac{d}{dx} or \frac{d^2}{dx^2} before its term", box)
    name = names.variable(reader, [replace(below[1], sup=None)], box)
    if above[1:]:
        raise Unread(r"write a derivative as \frac{d}{dx} before its term; a density dP/dQ is not read", box)
    term, end = reader.factor(row, at + 1, is_operand=True)
    if row[end:]:
        head, first, rest = reader.text([box]), reader.text(row[at + 1 : end]), reader.text(row[end:])
        raise two_readings(row[end], f"{head} ({first} {rest})", f"({head} {first}) {rest}")
    orders = [reader.read(above[0].sup, box)] if above[0].sup else []
    return trees.call("diff", term, trees.name(name), *orders), end
