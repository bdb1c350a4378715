"""The exact checker: what each step leaves to be proved, and what must be true for it to apply."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from verify.kernel.graph import Expr, free_variables, substitute
from verify.kernel.numbers import meter
from verify.kernel.numbers.truth import TRUE
from verify.kernel.statement import Formula
from verify.prove.checker import steps
from verify.prove.checker.derivatives import derivative_of
from verify.prove.checker.enclosures import is_enclosed
from verify.prove.checker.fractions import Fractions
from verify.prove.checker.goals import ZERO, Goal, Invalid, goal_of, normal
from verify.prove.checker.lemmas import LEMMAS
from verify.prove.checker.signs import OF_GAP, EvidentSigns, divisors
from verify.prove.checker.steps import Certificate, Lemma, Step


class Subgoal(NamedTuple):
    """For all values of new `variables` that meet what is `assumed`, `proof` is to show `target`."""

    proof: Step
    target: Expr
    assumed: tuple[Expr, ...] = ()
    variables: tuple[Expr, ...] = ()

    def within(self, goal: Goal) -> Goal:
        """With the facts of the goal that left it."""
        return goal.assuming(*self.assumed).towards(self.target)


def instance(lemma: Lemma, arguments: Iterable[Expr]) -> tuple[list[Expr], Expr]:
    """The premises and the conclusion of `lemma` at `arguments`."""
    values = dict(zip(lemma.parameters, arguments, strict=True))
    return [substitute(premise, values) for premise in lemma.premises], substitute(lemma.conclusion, values)


def statement_of(lemma: Lemma) -> Subgoal:
    """What a certificate's own lemma has to prove, from no facts."""
    assert lemma.proof
    return Subgoal(lemma.proof, lemma.conclusion, lemma.premises, lemma.parameters)


def _sides(condition: Expr, op: str) -> tuple[Expr, ...]:
    _require(condition.op == op, f"{condition!r:.100} is no `{op}`")
    return condition.args


def subgoals(step: Step, target: Expr) -> list[Subgoal]:
    """What `step` leaves of `target`."""
    match step:
        case steps.Known() | steps.Evident() | steps.Enclosure():
            return []
        case steps.Have(condition, proof, then):
            return [Subgoal(proof, condition), Subgoal(then, target, (condition,))]
        case steps.Both(first, second):
            a, b = _sides(target, "and")
            return [Subgoal(first, a), Subgoal(second, b, (a,))]
        case steps.Either(side, proof):
            return [Subgoal(proof, _sides(target, "or")[bool(side)])]
        case steps.Cases(condition, holds, fails):
            return [Subgoal(holds, target, (condition,)), Subgoal(fails, target, (~condition,))]
        case steps.Split(fact, first, second):
            a, b = _sides(fact, "or")
            return [Subgoal(first, target, (a,)), Subgoal(second, target, (b,))]
        case steps.Absurd(proof):
            return [Subgoal(proof, ZERO < ZERO)]
        case steps.Name(variable, term, then):
            return [Subgoal(then, target, (variable == term,), (variable,))]
        case steps.Rewrite(old, new, proof, then):
            return [Subgoal(proof, old == new), Subgoal(then, substitute(target, {old: new}))]
        case steps.Use(lemma, arguments, proofs, then):
            _require(len(arguments) == len(lemma.parameters), "a lemma has the wrong number of arguments")
            _require(len(proofs) == len(lemma.premises), "a lemma needs one proof for each premise")
            premises, conclusion = instance(lemma, arguments)
            return [*map(Subgoal, proofs, premises), Subgoal(then, target, (conclusion,))]
        case steps.MeanValue(function, point, share, start, end, slope, smooth, then):
            derivative, conditions = derivative_of(function, point)
            along, pair = point == start + share * (end - start), (share, point)
            rise = substitute(function, {point: end}) - substitute(function, {point: start})
            found = share > 0, share < 1, along, conditions, rise == (end - start) * slope
            return [
                Subgoal(smooth, conditions & (derivative == slope), (share >= 0, share <= 1, along), pair),
                Subgoal(then, target, found, pair),
            ]
    raise Invalid(f"{step!r:.100} is no step")


def _require(holds: bool, fault: str) -> None:
    if not holds:
        raise Invalid(fault)


def _require_new(variables: tuple[Expr, ...], *beside: Expr) -> None:
    taken = set(free_variables(*beside))
    are_new = all(variable.op == "variable" and variable not in taken for variable in variables)
    _require(are_new and len(set(variables)) == len(variables), "a variable is not new")


def _check_evident(goal: Goal, form: Expr) -> int:
    signs, difference = EvidentSigns(goal.facts), goal.gap - form
    for divisor in divisors(difference):
        if 0 in signs(divisor):
            raise Invalid(f"the divisor {divisor!r:.100} may be 0")
    if not signs(form) <= OF_GAP[goal.target.op]:
        raise Invalid(f"the form for {goal.target!r:.100} does not evidently have its sign")
    fractions = Fractions(difference)
    if not fractions(difference).above.is_zero():
        raise Invalid(f"the gap of {goal.target!r:.100} is not its form")
    return fractions.work


def check(goal: Goal, proof: Step) -> int:
    """Raises `Invalid` unless `proof` proves `goal`. Returns the work of its products of polynomials."""
    pending, lemmas, work = [(proof, goal)], set(LEMMAS.values()), 0
    while pending:
        step, goal = pending.pop()
        meter.cases += 1
        match step:
            case steps.Known() if goal.target not in goal.known and goal.target.data is not TRUE:
                raise Invalid(f"{goal.target!r:.100} is no fact")
            case steps.Evident(form):
                work += _check_evident(goal, form)
            case steps.Enclosure() if not is_enclosed(goal):
                raise Invalid(f"ranges do not show {goal.target!r:.100}")
            case steps.Split(fact):
                _require(normal(fact) in goal.known, "what is split is no fact")
            case steps.Name(variable, term):
                _require_new((variable,), term, goal.target, *goal.facts)
            case steps.Rewrite(old):
                _require(old.number is None, "a literal cannot be rewritten")
            case steps.MeanValue(function, point, share, start, end):
                _require_new((point, share), start, end, goal.target, *goal.facts)
                _require_new((share,), function, step.slope)
            case steps.Use(lemma) if lemma not in lemmas:
                _require(lemma.proof is not None, "a lemma is not of the library, and has no proof")
                _require_new(lemma.parameters)
                # It is frozen, and so was made before any step that uses it.
                lemmas.add(lemma)
                own = statement_of(lemma)
                pending.append((own.proof, own.within(Goal((), own.target))))
        pending += [(left.proof, left.within(goal)) for left in reversed(subgoals(step, goal.target))]
    return work


def replay(formula: Formula, certificate: Certificate) -> int:
    """`check`, on the goal that this checker derives from `formula`."""
    return check(goal_of(formula, certificate.positive_bases), certificate.proof)
