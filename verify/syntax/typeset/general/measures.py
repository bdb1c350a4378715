"""Integrals against measures that are left abstract, and the measures that are made from others."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from verify.kernel.graph import Expr, as_expr
from verify.kernel.operators.elementary import exp
from verify.syntax.typeset import markup
from verify.syntax.typeset.formulas import NoNotation
from verify.syntax.typeset.general.letters import LetteringWriter, equation, meaning_of, unwrapped
from verify.syntax.typeset.general.lists import applied, length_of, runs_of
from verify.syntax.typeset.markup import RELATION, SUM, Written, fenced, infix, side_by_side
from verify.syntax.typeset.templates import filled

# A function of the variable of integration.
Integrand = Callable[[Expr], Written]


def _differential(writer: LetteringWriter, measure: Expr, point: Expr) -> Written:
    if meaning_of(measure := unwrapped(measure)) == ("posterior", 2):
        return filled(r"\,\op{d}\def{posterior}#0(#2 \,|\, #1)", *map(writer.write, (*measure.args, point)))
    return filled(r"\,\op{d}#0(#1)", writer.write(measure), writer.write(point))


def integral(writer: LetteringWriter, measure: Expr, integrand: Integrand) -> Written:
    def written(point: Expr) -> Written:
        return writer.big_operator(filled("∫"), integrand(point), _differential(writer, measure, point))

    return writer.with_bound(writer.declared.points, written)


def by_density(
    writer: LetteringWriter, measure: Expr, factor: Integrand
) -> Callable[[Written], list[Written]]:
    """The definition of a letter as the measure that has this density against `measure`."""

    def line(letter: Written, point: Expr) -> Written:
        right = side_by_side(factor(point), _differential(writer, measure, point))
        return equation(filled(r"\op{d}#0(#1)", letter, writer.write(point)), right)

    return lambda letter: [writer.with_bound(writer.declared.points, lambda point: line(letter, point))]


def _entries(writer: LetteringWriter, items: Expr) -> list[Expr]:
    entries = []
    for run in runs_of(writer, items):
        if run.length is not None and not run.length.name.isdigit():
            raise NoNotation
        entries += [
            run.at(as_expr(index + 1)) for index in range(1 if run.length is None else int(run.length.name))
        ]
    return entries


def _atoms(writer: LetteringWriter, node: Expr, points: Expr, masses: Expr) -> Written:
    """It takes the letter of its masses."""
    weights = _entries(writer, masses)

    def define(letter: Written) -> list[Written]:
        terms = []
        for weight, point in zip(weights, _entries(writer, points), strict=True):
            unit = filled("δ_{#0}", writer.write(point))
            terms.append(unit if weight.integer == 1 else writer.product(writer.write(weight), unit))
        return [equation(letter, reduce(lambda left, right: infix(left, "+", right, SUM), terms))]

    stem = writer.declared.names.get(weights[0], "ν").partition("[")[0]
    return writer.lettered([stem, "ν", "μ"], [node], define)


def write_measure(writer: LetteringWriter, node: Expr) -> Written | None:
    write, makers = writer.write, writer.declared.makers
    match meaning_of(node)[0], node.args:
        case "apply", (function, point):
            if (value := applied(function, point)) is not node:
                return write(value)
            template = "𝟙_{#0}(#1)" if makers.get(function) == "event" else "#0(#1)"
            return filled(template, write(function), write(point))
        case "integrate", (measure, function) if makers.get(function) == "event":
            return filled("#0(#1)", write(measure), write(function))
        case "integrate", (measure, function):
            return integral(writer, measure, lambda point: write(applied(function, point)))
        case "is_integrable", (measure, function):
            size = integral(writer, measure, lambda point: fenced(write(applied(function, point)), "||"))
            return infix(size, "<", markup.number("inf"), RELATION)
        case "reweighted", (measure, function):
            define = by_density(writer, measure, lambda point: write(exp(applied(function, point))))
            return writer.lettered("ηρζ", [node], define)
        case "recover_prior", (_, measure, data):
            if data not in writer.declared.names:
                raise NoNotation
            parts = write(length_of(writer, data)), writer.name_of(data)
            template = r"\op{exp}(#0\,\def{D}D(\bar#1 ∥ #2))"
            define = by_density(writer, measure, lambda point: filled(template, *parts, write(point)))
            return writer.lettered("ρηζ", [node], define)
        case "Atoms", (points, masses):
            return _atoms(writer, node, points, masses)
        case "posterior", (mixture, data):
            return filled(r"\def{posterior}#0(⋅ \,|\, #1)", write(mixture), write(data))
        case "likelihood", (_, _, given):
            template = r"\def{Q}Q%0(#1)" if meaning_of(given) == ("list", 0) else r"\def{Q}Q%0(#1 \,|\, #2)"
            return filled(writer.of_prior(template), *map(write, node.args))
    return None
