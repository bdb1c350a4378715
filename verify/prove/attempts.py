"""Tries the automatic provers on a formula, and weighs proofs against the verdict of the tests."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from verify.kernel import heartbeat
from verify.kernel.domains import Domain, Interval, Simplex, Vectors
from verify.kernel.statement import Formula, trace
from verify.probability.model import Model
from verify.prove import exhaustive, interval, symbolic
from verify.prove.goal import Goal, NotProved
from verify.run.claims import ANY_KIND
from verify.run.results import Proof, Result, Verdict
from verify.search.formula_trial import FormulaTrial
from verify.search.structures import Structure
from verify.search.trial import described

# The cheapest first.
PROVERS: dict[str, Callable[[Goal, int], None]] = {
    "exhaustive": exhaustive.prove,
    "symbolic": symbolic.prove,
    "interval": interval.prove,
}


def goal_of(formula: Formula) -> Goal:
    variables = [(variable.value, variable.domain) for variable in formula.variables]
    return Goal(variables, formula.assumptions, formula.conclusion)


def _share(method: str, work: int, kinds: int) -> int:
    """The work for one kind. A reduction mostly ends early, so the kinds need not split it all."""
    return work // (min(kinds, 2) if method == "symbolic" else kinds)


def _first_to_prove(formula: Formula, work: int, kinds: int, reasons: dict[str, str]) -> str | None:
    for method, prove in PROVERS.items():
        heartbeat.count += 1
        try:
            prove(goal_of(formula), _share(method, work, kinds))
            return method
        except NotProved as reason:
            reasons.setdefault(method, str(reason))
    return None


def _interior(domain: Domain) -> Domain:
    """`domain` without its boundary. It is the same object if there is nothing to take away."""
    match domain:
        case Interval(integer=False) if domain.lower_closed or domain.upper_closed:
            return replace(domain, lower_closed=False, upper_closed=False)
        case Simplex(interior=False):
            return replace(domain, interior=True)
        case Vectors() if _interior(domain.entry) is not domain.entry:
            return replace(domain, entry=_interior(domain.entry))
    return domain


def _is_proved_inside(formula: Formula, work: int, kinds: int) -> bool:
    """Whether it reduces away from the boundary, where a divergence may be infinite."""
    inside = [(variable.value, _interior(variable.domain)) for variable in formula.variables]
    if all(
        domain is variable.domain for (_, domain), variable in zip(inside, formula.variables, strict=True)
    ):
        return False
    try:
        symbolic.prove(replace(goal_of(formula), variables=inside), _share("symbolic", work, kinds))
    except NotProved:
        return False
    return True


def _telling(trial: FormulaTrial, trials: Sequence[FormulaTrial]) -> list[tuple[Structure, Formula]]:
    """The simplest structure, but with the least drawn sizes above 1: a sum of one term says little."""
    if trial.has_all_structures or not trial.formulas:
        return trial.formulas
    simplest = trial.formulas[0][0]
    drawn = [structure for other in trials for structure, _ in other.formulas]
    larger = {
        name: min(sizes)
        for name, value in simplest.items()
        if type(value) is int
        and value < 2
        and (sizes := [other[name] for other in drawn if type(other.get(name)) is int and other[name] > 1])
    }
    if larger:
        # The claim may refuse a combination that was never drawn.
        with suppress(Exception):
            return [({**simplest, **larger}, trace(trial.claim, {**simplest, **larger}))]
    return trial.formulas[:1]


def _setting(structure: Structure) -> str:
    return ", ".join(
        text if isinstance(structure[name], Model) else f"{name} = {text}"
        for name, text in described(structure).items()
    )


def _scope(settings: Sequence[str], inside: Sequence[str]) -> str:
    parts = []
    if settings:
        parts.append("the whole domain" if settings == [ANY_KIND] else "for " + "; ".join(settings))
    if inside:
        parts.append(
            "the interior of the domain" + ("" if inside == [ANY_KIND] else " for " + "; ".join(inside))
        )
    return "; and ".join(parts)


def attempt_proofs(result: Result, trials: Sequence[FormulaTrial], work: int) -> None:
    """Try each kind at one simple structure, or at all of them where there are no others."""
    proved: defaultdict[str, list[str]] = defaultdict(list)
    inside: list[str] = []
    is_whole = bool(trials)
    for trial in trials:
        tried = _telling(trial, trials)
        is_whole &= trial.has_all_structures and bool(tried)
        for structure, formula in tried:
            share, kinds = work // len(tried), len(trials)
            setting = _setting(structure)
            if method := _first_to_prove(formula, share, kinds, result.proof_attempts):
                proved[method].append(setting or trial.kind)
                continue
            is_whole = False
            if result.verdict is Verdict.REFUTED or not _is_proved_inside(formula, share, kinds):
                break
            inside.append(setting or trial.kind)
            proved.setdefault("symbolic", [])
    for method, settings in proved.items():
        result.proof_attempts.pop(method, None)
        alone = is_whole and len(proved) == 1
        scope = "the whole domain" if alone else _scope(settings, inside if method == "symbolic" else [])
        result.proofs.append(Proof(method, "checked", scope, whole=is_whole))


def weigh_proofs(result: Result) -> None:
    """Let a proof of the whole claim decide the verdict, and a failed or contradicted one be an error."""
    failed = [proof for proof in result.proofs if proof.status == "failed"]
    whole = [proof for proof in result.proofs if proof.status == "checked" and proof.whole]
    has_no_value = result.verdict is Verdict.ERROR and result.reason.startswith("a side is undefined")
    is_disproved = any(proof.status == "checked" and proof.refutes for proof in result.proofs)
    # Anything follows from hypotheses that nothing satisfies.
    is_in_doubt = result.timed_out or any(kind.verdict is Verdict.VACUOUS for kind in result.kinds.values())
    if whole and (result.verdict is Verdict.REFUTED or has_no_value or is_disproved):
        result.verdict = Verdict.ERROR
        result.reason = (
            f"INTERNAL ERROR: this claim has both a {whole[0].method} proof and a counterexample. "
            "Trust neither, and please report it."
        )
    elif failed and (result.status == 0 or result.verdict is Verdict.UNDECIDED):
        result.verdict, result.reason = (
            Verdict.ERROR,
            f"its {failed[0].method} proof failed: {failed[0].reason}",
        )
    elif whole and result.verdict in (Verdict.TESTED, Verdict.UNDECIDED) and not is_in_doubt:
        result.verdict, result.reason = Verdict.PROVED, ""
