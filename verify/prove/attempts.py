"""Seeks a certificate for each formula of a claim, and has the exact checker replay what is found."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.domains import Domain, Interval, Simplex, Vectors
from verify.kernel.evidence import EXACT, Proof
from verify.kernel.general.sorts import NotGeneral
from verify.kernel.numbers import meter
from verify.kernel.statement import ANY_KIND, Formula, trace
from verify.probability.model import Model
from verify.prove.checker.direct.replay import Direct, replay_direct
from verify.prove.checker.goals import Invalid
from verify.prove.checker.replay import replay
from verify.prove.checker.steps import Certificate
from verify.prove.coq.scripts import MOST_WORK, THEOREM, coq_file, file_name
from verify.prove.searches.algebra import algebraic
from verify.prove.searches.builder import evident
from verify.prove.searches.calculus import calculus
from verify.prove.searches.cells import cells
from verify.prove.searches.direct import exhaustive, interval, symbolic
from verify.prove.searches.finding import Search, find_certificate
from verify.prove.searches.identities.search import identities
from verify.prove.shannon import prover as shannon
from verify.search.formula_trial import FormulaTrial
from verify.search.settings import Profile
from verify.search.structures import Structure
from verify.search.trial import described

# Each is given a share of the work, and what the earlier ones left. So the cheapest come first.
SEARCHES: dict[str, Search] = {
    "signs": evident,
    "identities": identities,
    "cells": cells,
    "algebraic": algebraic,
    "calculus": calculus,
}
# These reach little that a direct certificate does not. They are there because Coq can check their proofs.
_ONLY_FOR_COQ = ("signs", "identities", "cells")
# By the `method` of their proofs, the cheapest first.
DIRECT_SEARCHES: dict[str, Callable[[Formula, int], Direct]] = {
    "exhaustive": exhaustive.search,
    "symbolic": symbolic.search,
    "interval": interval.search,
}


def _share(method: str, work: int, kinds: int) -> int:
    """The work for one kind. A reduction mostly ends early, so the kinds need not split it all."""
    return work // (min(kinds, 2) if method == "symbolic" else kinds)


class _Prover:
    """Seeks and replays the certificates of one claim. Raises `Invalid` if the checker rejects one."""

    def __init__(self, kinds: int, reasons: dict[str, str], *, is_for_coq: bool) -> None:
        self._kinds, self._reasons, self._is_for_coq = kinds, reasons, is_for_coq
        self.certified: list[tuple[Formula, Certificate]] = []
        self.coq_work = 0

    def method(self, formula: Formula, work: int, search_work: int) -> str | None:
        """That of the proof. Direct certificates cost less, and so come first unless Coq would be asked."""
        if self._is_for_coq:
            return self._by_steps(formula, search_work) or self.directly(formula, work)
        return self.directly(formula, work) or self._by_steps(formula, search_work)

    def _by_steps(self, formula: Formula, work: int) -> str | None:
        searches = {name: s for name, s in SEARCHES.items() if self._is_for_coq or name not in _ONLY_FOR_COQ}
        if not (found := find_certificate(formula, searches, work, self._reasons)):
            return None
        try:
            self.coq_work += replay(formula, found)
        except (TypeError, AttributeError) as fault:
            raise Invalid(str(fault)) from None
        self.certified.append((formula, found))
        return EXACT

    def directly(self, formula: Formula, work: int, only: str = "") -> str | None:
        for method in [only] if only else DIRECT_SEARCHES:
            meter.cases += 1
            try:
                found = DIRECT_SEARCHES[method](formula, _share(method, work, self._kinds))
            except NotProved as reason:
                self._reasons.setdefault(method, str(reason))
            else:
                meter.cases += 1
                replay_direct(formula, found)
                return method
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


def _is_proved_inside(formula: Formula, work: int, prover: _Prover) -> bool:
    """Whether it reduces away from the boundary, where a divergence may be infinite."""
    inside = tuple(replace(variable, domain=_interior(variable.domain)) for variable in formula.variables)
    if all(new.domain is old.domain for new, old in zip(inside, formula.variables, strict=True)):
        return False
    return bool(prover.directly(replace(formula, variables=inside), work, only="symbolic"))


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


class Attempts(NamedTuple):
    proofs: list[Proof]
    # The kinds that are proved at every structure.
    kinds: set[str]
    # Why each search that proved nothing gave up.
    reasons: dict[str, str]


def _for_coq(proof: Proof, id: str, certified: Sequence[tuple[Formula, Certificate]], work: int) -> Proof:
    """`proof` with its Coq file, or with why it has none."""
    try:
        if work > MOST_WORK:
            raise NotGeneral("it would take Coq too long")
        statement, source = coq_file(certified, file_name(id))
    except NotGeneral as reason:
        return replace(proof, reason=f"Coq did not check it: {reason}")
    return replace(proof, file=file_name(id), theorem=THEOREM, statement=statement, source=source)


def attempt_proofs(
    trials: Sequence[FormulaTrial], budget: Profile, *, has_own_proof: bool = False
) -> Attempts:
    """Try each kind at one simple structure, or at all of them where there are no others.

    The searches get their full work only where a certificate could make the verdict `proved`.
    """
    proved: defaultdict[str, list[str]] = defaultdict(list)
    inside: list[str] = []
    kinds: set[str] = set()
    reasons: dict[str, str] = {}
    if proof := shannon.attempt(trials, budget.proof_work, reasons):
        return Attempts([proof], {trial.kind for trial in trials if proof.whole}, {})
    is_refuted = any(trial.failure for trial in trials)
    # The laws and the functions that a search ranges over are not all that the claim is about.
    is_sampled = any(formula.exhibits for trial in trials for _, formula in trial.formulas)
    is_partial = is_sampled or any(trial.claim.has_default_sizes for trial in trials)
    may_decide = all(t.has_all_structures for t in trials) and not (is_partial or is_refuted or has_own_proof)
    work, search_work = budget.proof_work, budget.certificate_work if may_decide else budget.proof_work // 3
    prover = _Prover(len(trials), reasons, is_for_coq=may_decide)
    for trial in trials:
        tried = _telling(trial, trials)
        is_whole = trial.has_all_structures and bool(tried)
        for structure, formula in tried:
            share, setting = work // len(tried), _setting(structure) or trial.kind
            try:
                method = prover.method(formula, share, search_work // (len(tried) * len(trials)))
                is_inside = not (method or is_refuted) and _is_proved_inside(formula, share, prover)
            except Invalid as fault:
                reason = f"INTERNAL ERROR: the exact checker rejects the certificate that was found: {fault}"
                return Attempts([Proof(EXACT, "failed", _scope([setting], []), reason=reason)], set(), {})
            if method:
                proved[method].append(setting)
                continue
            is_whole = False
            if not is_inside:
                break
            inside.append(setting)
            proved.setdefault("symbolic", [])
        kinds |= {trial.kind} if is_whole else set()
    is_whole = len(kinds) == len(trials) and not is_partial
    proofs = []
    for method, settings in proved.items():
        scope = _scope(
            [ANY_KIND] if is_whole and len(proved) == 1 else settings, inside * (method == "symbolic")
        )
        proofs.append(Proof(method, "checked", scope, whole=is_whole))
    if is_whole and list(proved) == [EXACT]:
        if may_decide:
            proofs = [_for_coq(proofs[0], trials[0].claim.id, prover.certified, prover.coq_work)]
        reasons.clear()
    return Attempts(
        proofs, kinds, {method: reason for method, reason in reasons.items() if method not in proved}
    )
