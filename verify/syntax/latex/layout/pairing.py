"""Finds what a row encloses without brackets: between two bars, and from an integral to its differential."""

from __future__ import annotations

from dataclasses import replace

from verify.syntax.latex.layout.boxes import Box, Row, Unread, two_readings
from verify.syntax.latex.layout.vocabulary import STATING

PLAIN_DIFFERENTIAL = r"an integral ends with a plain differential, as in \int_0^1 f(x) \, dx"
_DEEPEST_BARS = 4
# The bars that are open, whether the last box ended a value, and whether a bar has stood for "given".
_State = tuple[str, bool, bool]


def paired(row: Row, *, may_condition: bool = False) -> Row:
    """The row with fences for its bars, and one box for each integral."""
    return _with_integrals(_with_bars(row, may_condition))


def _ways(row: Row, may_condition: bool, is_strict: bool) -> list[str]:
    """Up to two ways to give each bar a role: ( opens, ) closes and : separates.

    If `is_strict`, a bar between a value and a sign does not open, as in |a| - 2|b|.
    """
    states: dict[_State, list[str]] = {("", False, False): [""]}
    for box, following in zip(row, [*row[1:], None], strict=True):
        reached: dict[_State, list[str]] = {}
        is_before_sign = following is not None and following.is_sign("+", "-")
        is_before_value = following is not None and (following.kind != "sign" or following.is_sign("|", "‖"))
        for (opened, is_after_value, is_given), ways in states.items():
            steps: list[tuple[str, _State]] = []
            if not box.is_sign("|", "‖"):
                if not (opened and box.is_sign(*STATING, ",", "mid")):
                    steps.append(("", (opened, box.ends_value, is_given)))
            else:
                if is_after_value and opened.endswith(box.text):
                    steps.append((")", (opened[:-1], True, is_given)))
                may_start = is_before_value or (is_before_sign and not (is_strict and is_after_value))
                if may_start and not box.has_scripts and len(opened) < _DEEPEST_BARS:
                    steps.append(("(", (opened + box.text, False, is_given)))
                may_part = may_condition and box.text == "|" and not (opened or is_given or box.has_scripts)
                if may_part and is_after_value and may_start:
                    steps.append((":", ("", False, True)))
            for role, state in steps:
                reached[state] = [*reached.get(state, []), *(way + role for way in ways)][:2]
        states = reached
    return [way for (opened, *_), ways in states.items() if not opened for way in ways][:2]


def _with_bars(row: Row, may_condition: bool) -> Row:
    bars = [box for box in row if box.is_sign("|", "‖")]
    if not bars:
        return row
    ways = _ways(row, may_condition, is_strict=True) or _ways(row, may_condition, is_strict=False)
    if not ways:
        raise Unread(r"these bars do not pair up: write \lvert x \rvert or \lVert x \rVert", bars[0])
    if ways[1:]:
        names = {"(": r"\lvert", ")": r"\rvert", ":": r"\mid"}
        first, second = (" … ".join(names[role] for role in way) for way in ways)
        raise two_readings(bars[0], first, second)
    rows: list[Row] = [[]]
    roles = iter(ways[0])
    for box in row:
        role = next(roles) if box.is_sign("|", "‖") else ""
        if role == "(":
            rows.append([box])
        elif role == ")":
            left, *inside = rows.pop()
            fence = replace(box, kind="fence", text=box.text * 2, start=left.start, space=left.space)
            if (
                box.text == "|"
                and len(inside) == 1
                and inside[0].is_fence("||")
                and inside[0].style == "paired"
                and not inside[0].has_scripts
            ):
                # ||x|| is a norm.
                fence, inside = replace(fence, text="‖‖"), inside[0].rows[0]
            rows[-1].append(replace(fence, rows=(inside,), style="paired"))
        else:
            rows[-1].append(replace(box, text="mid") if role else box)
    return rows[0]


def _is_differential(pair: Row) -> bool:
    return [box.kind for box in pair] == ["letter"] * 2 and pair[0].text == "d" and not pair[0].has_scripts


def _with_integrals(row: Row) -> Row:
    if not any(box.kind == "operator" and box.text == "int" for box in row):
        return row
    rows: list[Row] = [[]]
    pending = row[::-1]
    while pending:
        box = pending.pop()
        if box.kind == "operator" and box.text == "int":
            rows.append([box])
        elif _is_differential([box, *pending[-1:]]) or (box.is_sign("partial") and pending and rows[1:]):
            if not rows[1:]:
                raise Unread("this differential belongs to no integral", box)
            (sign, *integrand), against = rows.pop(), [pending.pop()]
            # As in dμ(x).
            against += [pending.pop()] if pending and pending[-1].is_fence("()") else []
            if pending and not (integrand or pending[-1].kind == "sign"):
                raise Unread(PLAIN_DIFFERENTIAL, box)
            integrand = integrand or [Box("number", "1", box.start, box.start)]
            rows[-1].append(replace(sign, kind="integral", end=against[-1].end, rows=(integrand, against)))
        elif rows[1:] and box.kind == "fraction" and not box.has_scripts and _ends_in_differential(box):
            *above, d, variable = box.rows[0]
            above = above or [Box("number", "1", d.start, d.start)]
            pending += [replace(variable, end=box.end), d, replace(box, rows=(above, box.rows[1]))]
        else:
            rows[-1].append(box)
    if rows[1:]:
        raise Unread(r"this integral has no differential: write \int_0^1 f(x) \, dx", rows[-1][0])
    return rows[0]


def _ends_in_differential(fraction: Box) -> bool:
    above, below = fraction.rows
    is_sum = any(box.is_sign("+", "-") for box in above[1:])
    return _is_differential(above[-2:]) and not (is_sum or _is_differential(below[:2]))
