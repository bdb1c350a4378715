"""Writes a goal as a Coq proposition. Coq's ln and / are total, so it adds that each side has a value."""

from __future__ import annotations

from flint import fmpq

from verify.kernel.graph import RELATIONS, Expr, as_written, free_variables, walk
from verify.kernel.numbers.truth import FALSE, TRUE
from verify.kernel.vectors import flatten
from verify.prove.goal import Goal

# Guards, and last the condition that must hold under them for a term to have a value.
_Need = tuple[str, ...]
_LONGEST = 50_000
_HIGHEST_POWER = 1000
# For each operation, its term and the conditions under which that is its value.
_FORMS: dict[str, tuple[str, ...]] = {
    **{op: (f"({{0}} {op} {{1}})",) for op in "+-*"},
    "/": ("({0} / {1})", "{1} <> 0"),
    "**": ("(Rpower {0} {1})", "0 < {0}"),
    "neg": ("(- {0})",),
    "abs": ("(Rabs {0})",),
    "min": ("(Rmin {0} {1})",),
    "max": ("(Rmax {0} {1})",),
    "floor": ("(IZR (Int_part {0}))",),
    "ceil": ("(- IZR (Int_part (- {0})))",),
    "pi": ("PI",),
    **{op: (f"({op} {{0}})",) for op in ("exp", "sin", "cos", "atan", "sinh", "cosh", "tanh")},
    "expm1": ("(exp {0} - 1)",),
    "log": ("(ln {0})", "0 < {0}"),
    "log1p": ("(ln (1 + {0}))", "0 < 1 + {0}"),
    "log2": ("(ln {0} / ln 2)", "0 < {0}"),
    "sqrt": ("(sqrt {0})", "0 <= {0}"),
    "xlog_ratio": ("({0} * ln ({1} / {2}))", "0 < {2}", r"(0 < {1} \/ {0} = 0 /\ {1} = 0)"),
    "call": ("{0}",),
    "not": ("(~ {0})",),
    "and": (r"({0} /\ {1})",),
    "or": (r"({0} \/ {1})",),
}


class NotExpressible(Exception):
    """The goal uses something that has no translation."""


def _small_integer(node: Expr) -> int | None:
    is_small = type(node.data) is fmpq and node.data.q == 1 and abs(node.data) <= _HIGHEST_POWER
    return int(node.data.p) if is_small else None


def _form(node: Expr) -> tuple[str, ...]:
    if node.op == "number" and type(node.data) is fmpq:
        return (str(node.data) if node.data.q == 1 and node.data >= 0 else f"({node.data})",)
    if node.op == "truth" and (node.data is TRUE or node.data is FALSE):
        return ("True" if node.data is TRUE else "False",)
    if node.op in RELATIONS:
        symbol = {"==": "=", "!=": "<>"}.get(node.op, as_written(node)[1])
        return (f"({{1}} {symbol} {{0}})" if node.data else f"({{0}} {symbol} {{1}})",)
    if node.op == "**" and (power := _small_integer(node.args[1])) is not None:
        return (f"({{0}} ^ {power})",) if power >= 0 else (f"(/ {{0}} ^ {-power})", "{0} <> 0")
    if node.op == "/" and type(node.args[1].data) is fmpq and node.args[1].data != 0:
        return _FORMS["/"][:1]
    if node.op == "xlog_ratio" and _small_integer(node.args[2]) == 1:
        return "({0} * ln {1})", _FORMS["xlog_ratio"][2]
    if node.op not in _FORMS:
        raise NotExpressible(f"{node} has no translation")
    return _FORMS[node.op]


def statement(goal: Goal) -> str:
    """A proposition over Coq's reals that implies `goal`."""
    memberships = [domain.contains(value) for value, domain in goal.variables]
    premises = [premise for premise in (*memberships, *goal.hypotheses) if premise.data is not TRUE]
    for node in walk(*premises):
        # These have values outside their conditions, where Coq's term could wrongly make a premise false.
        if node.op == "xlog_ratio" or (node.op == "**" and _small_integer(node.args[1]) is None):
            raise NotExpressible(f"{node} has no translation in a hypothesis")

    used = free_variables(*premises, goal.conclusion)
    order = [entry for value, _ in goal.variables for entry in flatten(value) if entry in set(used)]
    # The underscore keeps a variable from hiding a function or a keyword.
    terms = {
        node: f"{node.data}_" if node.data.isascii() and node.data.isidentifier() else f"v{index}"
        for index, node in enumerate(order)
    }
    binder = f"forall {' '.join(terms.values())} : R, " if terms else ""
    needs: dict[Expr, list[_Need]] = {node: [] for node in terms}
    for node in walk(*premises, goal.conclusion):
        if node.op != "variable":
            _translate(node, terms, needs)
    defined = [f"({' -> '.join(need)})" if len(need) > 1 else need[0] for need in needs[goal.conclusion]]
    conclusion = r" /\ ".join([*defined, terms[goal.conclusion]])
    return binder + " -> ".join([*(terms[premise] for premise in premises), conclusion])


def _translate(node: Expr, terms: dict[Expr, str], needs: dict[Expr, list[_Need]]) -> None:
    term, *own = (form.format(*(terms[argument] for argument in node.args)) for form in _form(node))
    operands = as_written(node)[::2] if node.op in RELATIONS else node.args
    inherited = [need for operand in operands for need in needs[operand]]
    if node.op in ("and", "or"):
        first, second = node.args
        guard = terms[first] if node.op == "and" else f"~ {terms[first]}"
        if node.op == "or" and first.op == "not":
            guard = terms[first.args[0]]
            term = f"({guard} -> {terms[second]})"
        # As in Python, the second part needs a value only where the first does not decide.
        guarded = [(guard, *need) for need in needs[second] if need[-1:] not in needs[first]]
        inherited = needs[first] + guarded
    terms[node], needs[node] = term, list(dict.fromkeys(inherited + [(condition,) for condition in own]))
    if len(term) + sum(len(part) for need in needs[node] for part in need) > _LONGEST:
        raise NotExpressible(f"it would take over {_LONGEST} characters")
