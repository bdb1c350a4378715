"""Proves a claim about entropies: it reads the claim, has certificates sought, and has them checked."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.evidence import Proof
from verify.kernel.numbers import meter
from verify.kernel.statement import Formula, Kinds, Statement, trace
from verify.probability.random.any_law import is_kind
from verify.prove.shannon import search
from verify.prove.shannon.checker import fault_of
from verify.prove.shannon.derivation import derivation
from verify.prove.shannon.general import general_statement, quantities, traced_for_all_laws
from verify.prove.shannon.problem import Certificate, Problem
from verify.prove.shannon.reading import goals_of
from verify.search.abstraction import Case, varying_parameters
from verify.search.formula_trial import FormulaTrial
from verify.search.structures import Structure, every_structure, is_strategy
from verify.search.trial import described, explain_exception

METHOD = "shannon"
_MOST_STRUCTURES = 16


def _is_about_entropies(claim: Statement, structure: Structure, formula: Formula) -> bool:
    """`formula` is the claim at `structure`."""
    if not any(node.op == "xlog_ratio" for node in formula.nodes):
        return False
    with suppress(NotProved):
        return bool(quantities(traced_for_all_laws(claim, structure).conclusion))
    return bool(formula.exhibits)


def _cases(claim: Statement) -> Iterator[Case]:
    """All of them, but for a further try that has no meaning, as a continuous law has none under H."""
    kinds = [value for value in claim.parameters.values() if isinstance(value, Kinds)]
    optional = kinds[0].optional if kinds and kinds[0].options.keys() - kinds[0].optional else frozenset()
    for kind, parameters in claim.kinds.items():
        is_drawn = any(map(is_strategy, parameters.values()))
        if not (listed := every_structure(parameters, _MOST_STRUCTURES) if is_drawn else [parameters]):
            raise NotProved(f"its strategies do not list {_MOST_STRUCTURES} values or fewer")
        for structure in listed:
            try:
                yield structure, trace(claim, structure)
            except Exception as error:
                if not (kind in optional and is_kind(kinds[0].options[kind])):
                    raise NotProved(f"it raises {explain_exception(error)}") from None


def _key(problem: Problem) -> Hashable:
    facts = tuple((frozenset(fact.form.items()), fact.is_equation) for fact in problem.facts)
    return tuple(map(id, problem.variables)), frozenset(problem.gap.items()), facts


class _Search:
    """All kinds of law give the same problems, and each is paid for once."""

    def __init__(self, work: int) -> None:
        self._work = work
        self._found: dict[Hashable, Certificate] = {}

    def __call__(self, problem: Problem) -> Certificate:
        if (key := _key(problem)) not in self._found:
            meter.cases += 1
            self._work -= search.work_for(len(problem.variables), len(problem.facts)) if problem.gap else 0
            if self._work < 0:
                raise NotProved(f"with {len(problem.variables)} random variables, it ran out of work")
            self._found[key] = search.certificate_for(problem)
        return self._found[key]


def prove(claim: Statement, work: int) -> Proof:
    """A proof of the whole claim, which has failed if the checker rejects it. Raises `NotProved`."""
    if claim.has_default_sizes:
        raise NotProved("it is about more sizes or laws than can be read at once")
    certificate_for, varying = _Search(work), varying_parameters(claim)
    parts: dict[tuple[str, ...], None] = {}
    scope = "the whole domain"
    for structure, tested in _cases(claim):
        general = general_statement(claim, structure, tested)
        if general.declared.bare:
            scope = "every joint law, on all finite alphabets"
        others = described({name: structure[name] for name in varying if not is_kind(structure[name])})
        setting = [f"for {name} = {value}" for name, value in others.items()]
        for goal in goals_of(general):
            certificate = certificate_for(goal.problem)
            if fault := fault_of(goal.problem, certificate):
                reason = f"INTERNAL ERROR: the exact checker rejects the certificate, as {fault}"
                return Proof(METHOD, "failed", scope, reason=reason)
            parts[tuple(derivation(general, goal._replace(case=[*setting, *goal.case]), certificate))] = None
    return Proof(METHOD, "checked", scope, whole=True, steps=[line for lines in parts for line in lines])


def attempt(trials: Sequence[FormulaTrial], work: int, reasons: dict[str, str]) -> Proof | None:
    """`prove`, for a claim about entropies that has withstood some cases. `reasons` learns why it gave up."""
    # Anything follows from conditions that nothing meets.
    tested = next((trial for trial in trials if trial.tally.counts.decided), None)
    if tested is None or any(trial.failure for trial in trials):
        return None
    try:
        return prove(tested.claim, work) if _is_about_entropies(tested.claim, *tested.formulas[0]) else None
    except (NotProved, RecursionError) as reason:
        reasons[METHOD] = str(reason)
    return None
