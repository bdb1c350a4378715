"""The sets after \\in: intervals, lists, and the reals and integers with a bound."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from verify.syntax.latex.layout.boxes import Box, Row, Unread, label, operands, two_readings
from verify.syntax.latex.meaning import trees
from verify.syntax.latex.meaning.ellipses import progression

if TYPE_CHECKING:
    from verify.syntax.latex.meaning.reader import RowReader

USAGE = r"a set is read as an interval, a list such as \{1, \dots, n\}, \mathbb{R}, \mathbb{Z} or \mathbb{N}"


@dataclass(frozen=True)
class Members:
    low: ast.expr | None = None
    high: ast.expr | None = None
    is_low_open: bool = False
    is_high_open: bool = False
    are_integers: bool = False
    # If there are any, the set is just these.
    listed: tuple[ast.expr, ...] = ()
    excluded: tuple[ast.expr, ...] = ()
    # The n of a set of vectors such as [0,1]^n.
    size: Row | None = None

    def holding(self, reader: RowReader, subject: Callable[[], ast.expr]) -> ast.expr:
        """The condition that `subject` is a member. A part that only declares a variable is marked."""
        name = getattr(node := subject(), "id", "")
        if self.size:
            if reader.rank(node) != 1:
                raise Unread("this is a set of vectors: declare its member with --vector", self.size[0])
            size = reader.read(self.size, self.size[0])
            if not isinstance(size, ast.Name):
                raise Unread("write a letter for the size, and give a number with --dim", self.size[0])
            reader.take_as_size(size, node, 0, self.size[0])
        if reader.rank(node) and (self.listed[1:] or self.excluded):
            raise Unread("write this set for an entry x_i, and not for a vector", vars(node)["place"][1])
        if self.listed:
            return trees.joined([trees.compare(subject(), "=", own) for own in self.listed], ast.Or)
        is_variable = bool(name) and name != "inf" and name not in reader.symbols.defined
        low, high = (
            None if end and is_variable and trees.is_infinite(end) else end for end in (self.low, self.high)
        )
        lower, upper = "<" if self.is_low_open else "<=", "<" if self.is_high_open else "<="
        parts: list[ast.expr] = []
        if self.are_integers:
            whole = trees.compare(trees.call("floor", subject()), "=", subject())
            is_free = is_variable and name not in reader.symbols.random | reader.symbols.samples
            parts.append(trees.marked(whole, declares=is_free and (node, "integer")))
        if low and high:
            parts.append(
                ast.Compare(low, [trees.COMPARISONS[s]() for s in (lower, upper)], [subject(), high])
            )
        elif low:
            parts.append(trees.compare(subject(), lower.replace("<", ">"), low))
        elif high:
            parts.append(trees.compare(subject(), upper, high))
        elif not parts:
            finite = trees.compare(trees.call("abs", subject()), "<", trees.name("inf"))
            parts.append(trees.marked(finite, declares=is_variable and (node, "real")))
        parts += [trees.compare(subject(), "!=", own) for own in self.excluded]
        return trees.marked(trees.joined(parts), is_list=True)


def members(reader: RowReader, row: Row) -> Members | None:
    """None if `row` does not look like a set."""
    if (united := operands(row, ("cup",))[0])[1:]:
        return _union([members(reader, part) for part in united])
    (whole, *removed), marks = operands(row, ("minus",))
    if len(whole) != 1 or removed[1:] or (found := _plain(reader, whole[0])) is None:
        return None
    if removed:
        gaps = members(reader, removed[0])
        if not gaps or not gaps.listed or found.listed:
            raise Unread(r"only listed numbers can be taken out, as in \mathbb{R} \setminus \{0\}", marks[0])
        return replace(found, excluded=gaps.listed)
    return found


def _union(parts: list[Members | None]) -> Members | None:
    """Of intervals that meet, as (0, 1) and (1, ∞) do."""
    found, *rest = parts
    for part in rest:
        if not (found and part and found.high and part.low and trees.is_same(found.high, part.low)):
            return None
        if any(own.are_integers or own.size for own in (found, part)):
            return None
        gap = (part.low,) * (found.is_high_open and part.is_low_open)
        excluded = (*found.excluded, *gap, *part.excluded)
        found = replace(found, high=part.high, is_high_open=part.is_high_open, excluded=excluded)
    return found


def counted(reader: RowReader, row: Row) -> Members:
    """Those of a list such as 1, 2, 4 or 1, ..., n."""
    parts = operands(row, (",",))[0]
    dots = [at for at, part in enumerate(parts) if label(part) == "..."]
    values = [reader.read(part, row[0]) for at, part in enumerate(parts) if at not in dots[:1]]
    if not dots:
        return Members(listed=tuple(values))
    before, after, mark = values[: dots[0]], values[dots[0] :], parts[dots[0]][0]
    starts = [trees.offset(value) for value in before]
    steps = [(base and ast.dump(base), rest - at) for at, (base, rest) in enumerate(starts)]
    if len(set(steps)) != 1 or after[1:] or not (after or before[1:]):
        raise Unread(r"dots in a set are read in steps of 1, as in \{1, \dots, n\} or \{0, 1, \dots\}", mark)
    if after and before[1:] and starts[0][0] is None:
        # This refuses 1, 2, ..., 2^n, which may also double.
        progression(before, after[0], mark)
    return Members(before[0], after[0] if after else None, are_integers=True)


def _plain(reader: RowReader, box: Box) -> Members | None:
    if box.kind == "set":
        return _numbers(reader, box)
    if box.sub or box.primes or not box.is_fence("()", "[]", "(]", "[)", "{}") or not box.rows[0]:
        return None
    if any(own.is_sign("<", "<=", "=", "!=", ">=", ">", "in", ":", "mid", "|") for own in box.rows[0]):
        return None
    if box.text == "{}":
        return replace(counted(reader, box.rows[0]), size=box.sup)
    ends = [reader.read(part, box) for part in operands(box.rows[0], (",",))[0]]
    if len(ends) == 1 and box.text == "[]":
        reader.note("[n] is 1, ..., n")
        return Members(trees.integer(1), ends[0], are_integers=True, size=box.sup)
    if len(ends) != 2:
        return None
    return Members(ends[0], ends[1], box.text[0] == "(", box.text[1] == ")", size=box.sup)


def _numbers(reader: RowReader, box: Box) -> Members:
    scripts = [label(box.sub), label(box.sup)]
    has_size = box.sup is not None and box.sup[0].kind != "sign"
    bound, is_natural = scripts[0] + scripts[1] * (not has_size), box.text == "N"
    found = Members(are_integers=box.text != "R", size=box.sup if has_size else None)
    if is_natural and bound in ("", "0", "+", "*"):
        if not bound:
            reader.note(r"ℕ starts at 1; \mathbb{N}_0 has 0 too")
        return replace(found, low=trees.integer(0 if bound == "0" else 1))
    if bound == "+":
        name = rf"\mathbb{{{box.text}}}"
        raise two_readings(box, rf"{name}_{{\ge 0}}", f"{name}_{{> 0}}")
    if bound == "++":
        return replace(found, low=trees.integer(0), is_low_open=True)
    if box.sub and box.sub[0].is_sign(">", ">=") and bound == scripts[0]:
        return replace(found, low=reader.read(box.sub[1:], box), is_low_open=box.sub[0].text == ">")
    if bound or box.primes:
        raise Unread(USAGE, box)
    return found
