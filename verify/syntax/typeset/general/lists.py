"""Lists of any length, and their sums, products and averages."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from verify.kernel.general.sorts import REAL, Meaning
from verify.kernel.general.terms import APPLY, LENGTH
from verify.kernel.graph import Expr, as_expr, substitute
from verify.syntax.typeset import markup
from verify.syntax.typeset.formulas import NoNotation
from verify.syntax.typeset.general.letters import LetteringWriter, equation, meaning_of
from verify.syntax.typeset.markup import ATOM, IF, SUM, Written, fenced, infix
from verify.syntax.typeset.templates import filled

INDICES = "ijk"
# Nodes that are only written: an entry of a list, counted from 1, and the sum of functions at a point.
ENTRY = Meaning("entry", (), REAL, "", lambda items, index: items[index - 1])
_SUM_AT = Meaning("sum_at", (), REAL, "", lambda functions, point: sum(f(point) for f in functions))
_SIGNS = {"total": "∑", "product": "∏", "all_of": "∧"}


@dataclass(frozen=True)
class Run:
    """A stretch of a list: `at(i)` for i from 1 to `length` or, without a length, one entry."""

    at: Callable[[Expr], Expr]
    length: Expr | None = None

    def mapped(self, function: Callable[[Expr], Expr]) -> Run:
        return replace(self, at=lambda index: function(self.at(index)))


def _single(entry: Expr) -> Run:
    return Run(lambda _: entry)


def applied(function: Expr, point: Expr) -> Expr:
    if function.op == "function":
        return substitute(function.args[1], {function.args[0]: point})
    if meaning_of(function) == ("cumulative_loss", 1):
        return _SUM_AT.of(function.args[0], point)
    return APPLY.of(function, point)


def length_of(writer: LetteringWriter, items: Expr) -> Expr:
    match meaning_of(items)[0], items.args:
        case "sequential_updates" | "predictions", (_, source, *_):
            return length_of(writer, source)
        case "block_lengths", (source, size):
            return length_of(writer, source) ** size
        case "join", (first, second):
            return length_of(writer, first) + length_of(writer, second)
        case "list", entries:
            return as_expr(len(entries))
        case "all_but_last", (source,):
            return length_of(writer, source) - 1
    return writer.declared.lengths.get(items, LENGTH.of(items))


def runs_of(writer: LetteringWriter, items: Expr) -> list[Run]:
    match meaning_of(items)[0], items.args:
        case "list", entries:
            return list(map(_single, entries))
        case "join", (first, second):
            return runs_of(writer, first) + runs_of(writer, second)
        case "over", (source, function):
            if getattr(items.data, "coq", "").startswith("concat"):
                raise NoNotation
            return [run.mapped(partial(applied, function)) for run in runs_of(writer, source)]
        case "all_but_last", (source,):
            *runs, last = runs_of(writer, source)
            return runs if last.length is None else [*runs, replace(last, length=last.length - 1)]
    return [Run(partial(ENTRY.of, items), length_of(writer, items))]


def _over_run(writer: LetteringWriter, sign: str, run: Run) -> Written:
    if (length := run.length) is None:
        return writer.write(run.at(as_expr(1)))

    def written(index: Expr) -> Written:
        i, n, term = map(writer.write, (index, length, run.at(index)))
        if sign in "∑∏":
            return writer.big_operator(filled(sign + "_{#0=1}^{#1}", i, n), term)
        template = r"(#2\text{ for }#0 = 1,…,#1)" if sign == "∧" else "(#2)_{#0≤#1}"
        return filled(template, i, n, term)

    return writer.with_bound(INDICES, written)


def _folded(writer: LetteringWriter, sign: str, runs: list[Run]) -> Written:
    result, *rest = [_over_run(writer, sign, run) for run in runs] or [markup.number(str(int(sign != "∑")))]
    for part in rest:
        if sign == "∏":
            result = writer.product(result, part)
        else:
            left, right = (p if p.binding > SUM else fenced(p) for p in (result, part))
            result = infix(left, "+" if sign == "∑" else "and", right, SUM if sign == "∑" else IF)
    return result


def _average(writer: LetteringWriter, node: Expr, items: Expr) -> Written:
    if items in writer.declared.names:
        return filled(r"\bar#0", writer.name_of(items))
    share = writer.quotient(markup.number("1"), writer.write(length_of(writer, items)))
    mean = writer.product(share, _folded(writer, "∑", runs_of(writer, items)))
    return writer.lettered("auc", [node], lambda a: [equation(a, mean)]) if writer.is_closed(node) else mean


def _entry(writer: LetteringWriter, items: Expr, index: Expr) -> Written:
    if meaning_of(items) == ("predictions", 2):
        mixture, data = items.args
        whole = writer.lettered("suc", [data], lambda s: [equation(s, fenced(writer.write(data)))])
        template = writer.of_prior(r"\def{Q}Q%0(#1_{#2} \,|\, #1_1,…,#1_{#2−1})")
        return filled(template, writer.write(mixture), whole, writer.write(index))
    name = writer.name_of(items) if items in writer.declared.names else writer.write(items)
    return filled("#0_{#1}", name if name.binding == ATOM else fenced(name), writer.write(index))


def _joined(items: Expr) -> list[Expr]:
    is_joined = meaning_of(items)[0] in ("list", "join")
    return [part for argument in items.args for part in _joined(argument)] if is_joined else [items]


def write_list(writer: LetteringWriter, node: Expr) -> Written | None:
    match meaning_of(node)[0], node.args:
        case name, (items,) if name in _SIGNS:
            return _folded(writer, _SIGNS[name], runs_of(writer, items))
        case "sum_at", (functions, point):
            runs = [run.mapped(lambda f: applied(f, point)) for run in runs_of(writer, functions)]
            return _folded(writer, "∑", runs)
        case "mean", (items,):
            return _average(writer, node, items)
        case "last", (items,):
            run = runs_of(writer, items)[-1]
            return writer.write(run.at(as_expr(1) if run.length is None else run.length))
        case "len", (items,):
            length = length_of(writer, items)
            return fenced(writer.write(items), "||") if length is node else writer.write(length)
        case "entry", (items, index):
            return _entry(writer, items, index)
        case "list" | "join", _:
            return markup.listed(list(map(writer.write, _joined(node))))
        case "over" | "all_but_last", _:
            return markup.listed([_over_run(writer, ",", run) for run in runs_of(writer, node)])
    return None
