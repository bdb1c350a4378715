"""The general statement of a claim: which parameters are left abstract, and which cases confirm it."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from verify.analysis.signs import is_evident
from verify.kernel.general.instances import difference
from verify.kernel.general.sorts import NATURAL, REAL, NotGeneral
from verify.kernel.general.tracing import Abstract, GeneralStatement, as_general, trace_in_general
from verify.kernel.statement import Formula, Kinds, Statement, trace
from verify.search.encoding import fingerprint
from verify.search.structures import Structure, every_structure, explore, is_strategy
from verify.search.trial import described, explain_exception

Case = tuple[Structure, Formula]
_MOST_DRAWN = 12
_MOST_LISTED = 64
_CONFIRMING = 3
_WIDEST_RANGE = 100_000


def _structures(claim: Statement, *, may_draw: bool) -> list[Structure]:
    """All structures of each kind that has few. Of the other kinds, a sample if `may_draw`."""
    found: list[Structure] = []

    def keep(structure: Structure) -> bool:
        found.append(structure)
        return False

    for parameters in claim.kinds.values():
        if (listed := every_structure(parameters, _MOST_LISTED)) is not None:
            found += listed
        elif may_draw:
            explore(parameters, keep, seed=claim.id, most=max(4, 4 * _MOST_DRAWN // len(claim.kinds)))
    return found


def _abstract(claim: Statement, name: str, drawn: Sequence[Any]) -> Abstract:
    sorts = {getattr(type(value), "general_sort", None) for value in drawn}
    if len(sorts) == 1 and (sort := sorts.pop()):
        return Abstract(sort)
    if not {type(value) for value in drawn} <= {int, Fraction}:
        raise NotGeneral(f"its parameter {name} is neither a number nor a model that has a definition in Coq")
    listed = [every_structure({name: kind[name]}, _WIDEST_RANGE) for kind in claim.kinds.values()]
    values = [structure[name] for structures in listed for structure in structures or ()]
    is_size = all(listed) and all(type(value) is int and value >= 0 for value in values)
    return Abstract(NATURAL, min(values)) if is_size else Abstract(REAL)


def varying_parameters(claim: Statement) -> list[str]:
    """The names of those that are drawn, or that range over kinds."""
    return [
        name for name, value in claim.parameters.items() if isinstance(value, Kinds) or is_strategy(value)
    ]


def general_statement(claim: Statement, tested: Sequence[Case] = ()) -> GeneralStatement:
    """The statement of which every case is an instance. Raises `NotGeneral`.

    It is checked against the `tested` cases, or else against some that are drawn here.
    """
    try:
        return _general_statement(claim, varying_parameters(claim), tested)
    except Exception as error:
        raise NotGeneral(f"left abstract, its parameters raise {explain_exception(error)}") from None


def _general_statement(claim: Statement, varying: Sequence[str], tested: Sequence[Case]) -> GeneralStatement:
    if claim.is_formula and not varying:
        return as_general(tested[0][1] if tested else trace(claim, claim.parameters))
    if not varying:
        raise NotGeneral("it is a check without parameters")
    cases = {fingerprint(structure): (structure, formula) for structure, formula in tested}
    for structure in _structures(claim, may_draw=not tested):
        if fingerprint(structure) not in cases:
            cases[fingerprint(structure)] = structure, trace(claim, structure)
    if not cases:
        raise NotGeneral("its strategies give no case")
    return _confirmed(claim, varying, [*cases.values()], [*cases.values()])


def statement_with_abstract(
    claim: Statement, names: Sequence[str], cases: Sequence[Case]
) -> GeneralStatement:
    """The statement with these parameters left abstract, to be shown. Only a few cases confirm it."""
    return _confirmed(claim, names, cases, cases[:_CONFIRMING])


def _confirmed(
    claim: Statement, names: Sequence[str], cases: Sequence[Case], confirming: Sequence[Case]
) -> GeneralStatement:
    abstract = {name: _abstract(claim, name, [structure[name] for structure, _ in cases]) for name in names}
    # The meanings of priors and of dot products take it that there is one family.
    if sum(value.sort not in (REAL, NATURAL) for value in abstract.values()) > 1:
        raise NotGeneral("more than one of its parameters is a family, a space or a code")
    general = trace_in_general(claim, {**claim.parameters, **abstract})
    for structure, formula in confirming:
        if fault := difference(general, structure, formula, is_evident):
            setting = ", ".join(f"{name} = {value}" for name, value in described(structure).items())
            raise NotGeneral(f"with {setting:.200}, {fault}")
    return general
