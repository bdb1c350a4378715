"""Writes a formula as a Coq proposition. Coq's ln and / are total, so it adds that each side has a value."""

from __future__ import annotations

from verify.kernel.graph import RELATIONS, Expr, as_expr, as_written, free_variables, variable, walk
from verify.kernel.numbers.truth import FALSE, TRUE
from verify.kernel.operators.record import operator_of
from verify.kernel.statement import Formula

# Guards, and last the condition that must hold under them for a term to have a value.
_Need = tuple[str, ...]
_LONGEST = 50_000
_HIGHEST_POWER = 1000
_CONNECTIVES = {"call": "{0}", "not": "(~ {0})", "and": r"({0} /\ {1})", "or": r"({0} \/ {1})"}


class NotExpressible(Exception):
    """The formula uses something that has no translation."""


def _small_integer(node: Expr) -> int | None:
    return node.integer if node.integer is not None and abs(node.integer) <= _HIGHEST_POWER else None


def _form(node: Expr) -> tuple[str, ...]:
    """The term for an operation, then the conditions under which that is its value."""
    if (number := node.number) is not None:
        return (str(number) if number.q == 1 and number >= 0 else f"({number})",)
    if node.data is TRUE or node.data is FALSE:
        return ("True" if node.data is TRUE else "False",)
    if node.op in RELATIONS:
        symbol = {"==": "=", "!=": "<>"}.get(node.op, as_written(node)[1])
        return (f"({{1}} {symbol} {{0}})" if node.data else f"({{0}} {symbol} {{1}})",)
    if node.op in _CONNECTIVES:
        return (_CONNECTIVES[node.op],)
    # Coq's terms for these two are right on a part of the domain only.
    if node.op == "**":
        if (power := _small_integer(node.args[1])) is None:
            return "(Rpower {0} {1})", "0 < {0}"
        return (f"({{0}} ^ {power})",) if power >= 0 else (f"(/ {{0}} ^ {-power})", "{0} <> 0")
    if node.op == "xlog_ratio":
        has_value = r"(0 < {1} \/ {0} = 0 /\ {1} = 0)"
        is_plain = node.args[2].integer == 1
        return ("({0} * ln {1})", has_value) if is_plain else ("({0} * ln ({1} / {2}))", "0 < {2}", has_value)
    operator = operator_of(node)
    if not operator.coq:
        raise NotExpressible(f"{node} has no translation")
    if not operator.domain or (node.op == "/" and node.args[1].number):
        return (operator.coq,)
    slots = {variable(f"_{index}"): f"{{{index}}}" for index in range(operator.arity)}
    for part in walk(domain := operator.domain(*slots), stop=slots.__contains__):
        if part not in slots:
            slots[part] = _form(part)[0].format(*(slots[argument] for argument in part.args))
    return operator.coq, slots[domain].removeprefix("(").removesuffix(")")


def _defined(root: Expr) -> Expr:
    """`root`, with each operator that has no term in Coq replaced by its definition."""
    new: dict[Expr, Expr] = {}
    for node in walk(root):
        operator, args = operator_of(node), tuple(new[argument] for argument in node.args)
        if operator.definition and not operator.coq:
            new[node] = as_expr(operator.definition(*args))
        else:
            new[node] = Expr(node.op, args, node.data)
    return new[root]


def statement(formula: Formula) -> str:
    """A proposition over Coq's reals that implies `formula`."""
    memberships = [declared.domain.contains(declared.value) for declared in formula.variables]
    premises = [
        _defined(premise) for premise in (*memberships, *formula.assumptions) if premise.data is not TRUE
    ]
    claimed = _defined(formula.conclusion)
    for node in walk(*premises):
        # These have values outside their conditions, where Coq's term could wrongly make a premise false.
        if node.op == "xlog_ratio" or (node.op == "**" and _small_integer(node.args[1]) is None):
            raise NotExpressible(f"{node} has no translation in a hypothesis")

    used = free_variables(*premises, claimed)
    order = [entry for entry in formula.inputs if entry in set(used)]
    # The underscore keeps a variable from hiding a function or a keyword.
    terms = {
        node: f"{node.name}_" if node.name.isascii() and node.name.isidentifier() else f"v{index}"
        for index, node in enumerate(order)
    }
    binder = f"forall {' '.join(terms.values())} : R, " if terms else ""
    needs: dict[Expr, list[_Need]] = {node: [] for node in terms}
    for node in walk(*premises, claimed):
        if node.op != "variable":
            _translate(node, terms, needs)
    defined = [f"({' -> '.join(need)})" if len(need) > 1 else need[0] for need in needs[claimed]]
    conclusion = r" /\ ".join([*defined, terms[claimed]])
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
