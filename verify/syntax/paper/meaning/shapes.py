"""Statements that a function is convex or monotone, as relations between its values."""

from __future__ import annotations

import ast

from verify.syntax.latex.meaning import trees
from verify.syntax.paper.meaning.drafts import Draft
from verify.syntax.paper.meaning.gathering import Gathering, defines
from verify.syntax.paper.meaning.records import Hypothesis, NotRead
from verify.syntax.paper.prose.clauses import Clause, Shape
from verify.syntax.paper.prose.displays import cut
from verify.syntax.paper.prose.heads import definition_in
from verify.syntax.paper.prose.names import names_in, subjects_of
from verify.syntax.paper.prose.outermost import sides_of
from verify.syntax.paper.source.text import Place


def _hypothesis(latex: str, mode: str, place: Place) -> Hypothesis:
    return Hypothesis(Clause(mode, tuple(cut(latex, 0, is_display=False))[:1]), place)


def function_of(
    latex: str, shape: Shape, place: Place, gathered: Gathering
) -> tuple[str, list[str], list[Hypothesis]]:
    """The term, its variables, and the hypotheses on these."""
    sides, signs = sides_of(latex)
    heads = [own.head for own in gathered.definitions.values()]
    heads += [
        found[0]
        for own in gathered.hypotheses
        if defines(own) and (found := definition_in(own.clause.formulas[0].text))
    ]
    named = [
        own for own in heads if own.parameters and (own.stem,) == tuple(name.name for name in names_in(latex))
    ]
    term, variables = latex, shape.variable
    if signs == ["mapsto"]:
        term, variables = sides[1], sides[0].removeprefix("(").removesuffix(")")
    elif (found := definition_in(latex)) or named:
        head, term = found or (named[-1], named[-1].latex)
        variables = variables or head.latex.partition("(")[2].rpartition(")")[0]
    elif signs:
        raise NotRead("a relation is no function")
    elif not variables and latex.endswith(")") and any(own.latex == latex for own in heads):
        variables = latex.partition("(")[2][:-1]
    subjects = subjects_of(variables)
    if not subjects or (subjects[1:] and (shape.range or shape.name.endswith("creasing"))):
        raise NotRead(f"in which variable it is {shape.name} was not read")
    texts = [variables] * bool(sides_of(variables)[1]) + [rf"{subjects[0].latex} \in {shape.range}"] * bool(
        shape.range
    )
    return term, [own.name for own in subjects], [_hypothesis(own, "for", place) for own in texts]


def state(draft: Draft, variables: list[str], shape: Shape) -> None:
    """Turns the draft of a term into that of the statement."""
    term, others = draft.relation, {name: trees.name(f"{name}_other") for name in variables}
    hidden = (trees.free_names(own.body) - {*own.parameters} for own in draft.definitions.values())
    is_monotone = shape.name.endswith("creasing")
    sorts = {draft.sorts.get(name, "") for name in variables}
    allowed = {"", "integer"} if is_monotone else {"", "vector", "measure", "probability", "markov", "posdef"}
    if (
        any(own & others.keys() for own in hidden)
        or not sorts <= allowed
        or others.keys() & {*draft.laws, *draft.definitions}
    ):
        raise NotRead(f"that it is {shape.name} is read only of variables that stand in the term itself")
    for conditions in (draft.conditions, draft.possible):
        conditions += [
            trees.substituted(own, others) for own in conditions if trees.free_names(own) & others.keys()
        ]
    draft.sorts |= {own.id: draft.sorts[name] for name, own in others.items() if name in draft.sorts}
    if is_monotone:
        draft.conditions.append(trees.compare(trees.name(variables[0]), "<", others[variables[0]]))
        left, right = term, trees.substituted(term, others)
        if shape.name in ("increasing", "decreasing") and not shape.is_strict:
            draft.conventions.append(f"{shape.name} allows equal values")
    else:
        t = trees.name("t_")

        def mixed(a: ast.expr, b: ast.expr) -> ast.expr:
            rest = ast.BinOp(trees.integer(1), ast.Sub(), t)
            return ast.BinOp(ast.BinOp(t, ast.Mult(), a), ast.Add(), ast.BinOp(rest, ast.Mult(), b))

        draft.conditions.append(ast.Compare(trees.integer(0), [ast.Lt(), ast.Lt()], [t, trees.integer(1)]))
        if shape.is_strict:
            draft.conditions.append(
                trees.joined([trees.compare(trees.name(n), "!=", own) for n, own in others.items()], ast.Or)
            )
        left = trees.substituted(term, {name: mixed(trees.name(name), own) for name, own in others.items()})
        right = mixed(term, trees.substituted(term, others))
    sign = "<" if shape.name in ("convex", "increasing", "nondecreasing") else ">"
    draft.relation = trees.compare(left, sign + "=" * (not shape.is_strict), right)
