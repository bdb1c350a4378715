"""Writes a statement in Coq. Coq's functions are total, so it adds that each side has a value."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache
from itertools import groupby
from typing import NamedTuple

from verify.kernel.general.sorts import REAL, TRUTH, Meaning, NotGeneral
from verify.kernel.general.terms import AS_REAL, CONTAINS
from verify.kernel.general.tracing import GeneralStatement
from verify.kernel.graph import RELATIONS, Expr, as_expr, as_written, conjuncts, inf, variable, walk
from verify.kernel.numbers.truth import FALSE, TRUE
from verify.kernel.operators.record import operator_of

# Guards, and last the condition that must hold under them for a term to have a value.
_Need = tuple[str, ...]
_LONGEST = 50_000
_HIGHEST_POWER = 1000
_AND = r" /\ "
_CONNECTIVES = {
    "call": "{0}",
    "not": "(~ {0})",
    "and": r"({0} /\ {1})",
    "or": r"({0} \/ {1})",
    "if": "(when {0} {1} {2})",
    "function": "(fun {0} => {1})",
}
_POWER = Meaning("power", (), REAL, "{0} ^ {1}", pow)
# A term is finite wherever it has what it needs.
_IS_FINITE = Meaning("is_finite", (), TRUTH, "True", bool)


def _small_integer(node: Expr) -> int | None:
    return node.integer if node.integer is not None and abs(node.integer) <= _HIGHEST_POWER else None


def _form(node: Expr) -> tuple[str, ...]:
    """The term for an operation, then the conditions under which that is its value."""
    if isinstance(meaning := node.data, Meaning):
        if not meaning.coq:
            raise NotGeneral(f"{meaning.name} has no definition in Coq")
        is_atom = re.fullmatch(r"\{\d\}|\[.*\]|\S+%nat|True", meaning.coq)
        return (meaning.coq if is_atom else f"({meaning.coq})", *meaning.needs)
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
        raise NotGeneral(f"{node!r:.100} has no translation")
    if not operator.domain or (node.op == "/" and node.args[1].number):
        return (operator.coq,)
    slots = {variable(f"_{index}"): f"{{{index}}}" for index in range(operator.arity)}
    for part in walk(domain := operator.domain(*slots), stop=slots.__contains__):
        if part not in slots:
            slots[part] = _form(part)[0].format(*(slots[argument] for argument in part.args))
    return operator.coq, slots[domain].removeprefix("(").removesuffix(")")


@cache
def _finiteness(meaning: Meaning) -> Meaning:
    return replace(meaning, gives=TRUTH, coq=meaning.finite[0], needs=meaning.finite[1:])


def _is_finite(node: Expr) -> Expr:
    if isinstance(node.data, Meaning) and node.data.finite:
        return _finiteness(node.data).of(*node.args)
    return _IS_FINITE.of(node)


def _defined(root: Expr) -> Expr:
    """`root` in terms that Coq has: with definitions for some operators, and without `inf`."""
    new: dict[Expr, Expr] = {}
    for node in walk(root):
        operator, args = operator_of(node), tuple(new[argument] for argument in node.args)
        if operator.definition and not operator.coq:
            new[node] = as_expr(operator.definition(*args))
        elif node.op == "**" and args[1].data is AS_REAL:
            new[node] = _POWER.of(args[0], *args[1].args)
        elif node.op == "<" and args[1] is inf:
            new[node] = _is_finite(args[0])
        else:
            new[node] = Expr(node.op, args, node.data)
    return new[root]


def _is_partial(node: Expr) -> bool:
    """Whether it can have a value where Coq's term lacks what it needs, and so is another."""
    is_power = node.op == "**" and _small_integer(node.args[1]) is None
    return is_power or node.op == "xlog_ratio" or isinstance(node.data, Meaning)


def _bare(term: str) -> str:
    """Without its outer brackets. Only an atom has none."""
    return term[1:-1] if term.startswith("(") and term.endswith(")") else term


def _sentence(need: _Need) -> str:
    return f"({' -> '.join(need)})" if len(need) > 1 else need[0]


class _Writer:
    """Translates nodes, and leaves out of their needs what a premise has already said."""

    def __init__(self, names: dict[Expr, str]) -> None:
        self._terms, self._known = dict(names), set[str]()
        self._needs: dict[Expr, list[_Need]] = {node: [] for node in names}

    def term(self, root: Expr) -> str:
        for node in walk(root, stop=self._terms.__contains__):
            if node not in self._terms:
                self._translate(node)
        return self._terms[root]

    def needs(self, root: Expr) -> list[str]:
        self.term(root)
        return [_sentence(need) for need in self._needs[root] if need[-1] not in self._known]

    def needs_of_parts(self, root: Expr) -> list[str]:
        """Each conjunct is to be proved, so it need not guard the next. What is said twice is left out."""
        self.term(root)
        needs = dict.fromkeys(need for part in conjuncts(root) for need in self._needs[part])
        return [
            _sentence((*guards, condition))
            for *guards, condition in needs
            if condition not in self._known
            and not (guards and ((condition,) in needs or condition in map(_bare, guards)))
        ]

    def premise(self, condition: Expr) -> str:
        """No stronger than `condition`, which leaves out the points where it has no value."""
        term = self.term(condition)
        if any(map(_is_partial, walk(condition))) and (needs := self.needs(condition)):
            return f"({' -> '.join([*needs, term])})"
        for part in conjuncts(condition):
            if isinstance(meaning := part.data, Meaning):
                arguments = [self._terms[argument] for argument in part.args]
                self._known.update(fact.format(*arguments) for fact in meaning.coq.split(_AND))
                self._known.add(_bare(self._terms[part]))
        return term

    def _translate(self, node: Expr) -> None:
        terms, needs = self._terms, self._needs
        if node.op == "variable":
            # That of a function. All others are declared.
            terms[node], needs[node] = node.name.replace("#", "t"), []
            return
        arguments = [terms[argument] for argument in node.args]
        if node.data is CONTAINS:
            arguments[0] = _bare(arguments[0])
        term, *own = (form.format(*arguments) for form in _form(node))
        operands = as_written(node)[::2] if node.op in RELATIONS else node.args
        inherited = [need for operand in operands for need in self._inherited(node, operand)]
        if node.op in ("and", "or"):
            first, second = node.args
            guard = terms[first] if node.op == "and" else f"~ {terms[first]}"
            if node.op == "or" and first.op == "not":
                guard = terms[first.args[0]]
                term = f"({guard} -> {terms[second]})"
            # As in Python, the second part needs a value only where the first does not decide.
            inherited = needs[first] + self._guarded(guard, second, first)
        if node.op == "if":
            condition, then, otherwise = node.args
            inherited = needs[condition] + self._guarded(terms[condition], then, condition)
            inherited += self._guarded(f"~ {terms[condition]}", otherwise, condition)
        terms[node], needs[node] = term, list(dict.fromkeys(inherited + [(condition,) for condition in own]))
        if len(term) + sum(len(part) for need in needs[node] for part in need) > _LONGEST:
            raise NotGeneral(f"it would take over {_LONGEST} characters")

    def _guarded(self, guard: str, part: Expr, earlier: Expr) -> list[_Need]:
        return [(guard, *need) for need in self._needs[part] if need[-1:] not in self._needs[earlier]]

    def _inherited(self, node: Expr, operand: Expr) -> list[_Need]:
        """What `node` needs of `operand`. The body of a function needs it at each point that counts."""
        if operand.op != "function":
            return self._needs[operand]
        assert isinstance(node.data, Meaning)
        within, bound = node.data.within.format(self._terms[node.args[0]]), self._terms[operand.args[0]]
        inherited: list[_Need] = []
        for need in self.needs(operand):
            mentioned = set(re.findall(r"\bt\d+\b", need))
            if bound in mentioned:
                name = "t1" if len(mentioned) == 1 else bound
                need = re.sub(rf"\b{bound}\b", name, need)
                need = f"{within} (fun {name} => ({need}))" if within else f"(forall {name}, {need})"
            inherited.append((need,))
        return inherited


class Translation(NamedTuple):
    text: str
    # The variables that it binds, in order, and how many premises follow them.
    names: dict[Expr, str]
    premises: int


def statement(general: GeneralStatement) -> str:
    """A Coq proposition that implies `general`. Raises `NotGeneral`."""
    return translated(general).text


def translated(general: GeneralStatement) -> Translation:
    """The `statement`, with what a proof of it has to introduce."""
    claimed, hypotheses = _defined(general.conclusion), list(map(_defined, general.hypotheses))
    # A parameter may only have chosen among the cases.
    mentioned = set(walk(claimed, *hypotheses))
    declarations = []
    for declaration in reversed(general.declarations):
        conditions = [_defined(part) for part in declaration.conditions if part.data is not TRUE]
        if declaration.variable in mentioned or (conditions and not declaration.is_parameter):
            declarations.append((declaration, conditions))
            mentioned.update(walk(*conditions, *declaration.arguments[:1]))
    declarations.reverse()
    bound = [declaration for declaration, _ in declarations if declaration.variable in mentioned]

    # The underscore keeps a variable from hiding a function or a keyword.
    names = {
        node: f"{node.name}_" if node.name.isascii() and node.name.isidentifier() else f"v{index}"
        for index, node in enumerate(declaration.variable for declaration in bound)
    }
    writer = _Writer(names)
    typed = [(d.type.format(*map(writer.term, d.arguments[:1])), names[d.variable]) for d in bound]
    groups = [f"{' '.join(n for _, n in group)} : {type}" for type, group in groupby(typed, lambda t: t[0])]
    binder = groups[0] if len(groups) == 1 else " ".join(f"({group})" for group in groups)
    domains = [condition for _, conditions in declarations for condition in conditions]
    premises = [writer.premise(part) for part in (*domains, *hypotheses) if part.data is not TRUE]
    is_general = any(isinstance(node.data, Meaning) for node in mentioned)
    needs = writer.needs_of_parts(claimed) if is_general else writer.needs(claimed)
    conclusion = _AND.join([*needs, writer.term(claimed)])
    text = f"forall {binder}, " * bool(groups) + " -> ".join([*premises, conclusion])
    return Translation(text, names, len(premises))
