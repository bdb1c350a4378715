"""The mean value theorem: a function that rises from an end, or is concave between two, keeps their sign."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.graph import Expr, conjuncts, depends, free_variables, fresh_variable, substitute, walk
from verify.prove.checker import steps
from verify.prove.checker.derivatives import derivative_of
from verify.prove.checker.goals import Invalid, gap_of
from verify.prove.checker.replay import subgoals
from verify.prove.checker.steps import Step
from verify.prove.searches.builder import atoms_of
from verify.prove.searches.calculus import lemmas
from verify.prove.searches.calculus.attempt import Attempt, Cases, Fails, Move
from verify.prove.searches.calculus.equality import guesses, zeros
from verify.prove.searches.calculus.lemmas import above_zero
from verify.prove.searches.calculus.polynomials import Powers, is_transcendental, product_of
from verify.prove.searches.calculus.regions import Bound

_MOST_TRIED, _LONGEST_DIVISOR = 3, 6


class _Function(NamedTuple):
    """A polynomial over positive factors, as a function of one variable."""

    polynomial: Expr
    divisor: Powers
    variable: Expr

    @property
    def term(self) -> Expr:
        return self.polynomial / product_of(self.divisor) if self.divisor else self.polynomial

    def at(self, point: Expr) -> Expr:
        return substitute(self.term, {self.variable: point})


class _End(NamedTuple):
    point: Expr
    # 1 if the variable lies above it.
    direction: int
    is_open: bool


class _Segment(NamedTuple):
    """What a mean value step leaves: its point, the facts there in terms of the variable, and the slope."""

    point: Expr
    share: Expr
    place: Expr
    premises: list[Expr]
    slope: Expr


def _derivative(proof: Attempt, term: Expr, variable: Expr) -> tuple[Expr, Expr]:
    if (term, variable) not in proof.shared.slopes:
        proof.budget.spend(20 * len(walk(term)))
        try:
            proof.shared.slopes[term, variable] = derivative_of(term, variable)
        except Invalid as reason:
            raise NotProved(str(reason)) from None
    return proof.shared.slopes[term, variable]


def _moved(proof: Attempt, term: Expr, variable: Expr, point: Expr) -> Expr:
    proof.budget.spend(6 * len(walk(term)))
    return substitute(term, {variable: point})


def _mean_value(
    proof: Attempt, function: Expr, x: Expr, start: Expr, end: Expr, bounds: Sequence[Bound]
) -> _Segment:
    """Each of `bounds` evidently holds at both ends, and so becomes a fact at the point between them."""
    point, share = fresh_variable(), fresh_variable()
    slope, conditions = _derivative(proof, function, x)
    place = point - (start + share * (end - start))
    fixed = [fact for fact in proof.region.facts if not depends(fact, x)]
    moved = partial(_moved, proof, variable=x, point=point)
    step = partial(steps.MeanValue, moved(function), point, share, start, end, moved(slope))

    def carry(inner: Attempt, *, is_inside: bool) -> list[Expr]:
        premises = list(fixed)
        for bound in bounds:
            a, b = (substitute(bound.gap, {x: side}) for side in (start, end))
            is_strict = (any if is_inside else all)(map(proof.is_positive, (a, b)))
            mean = (1 - share) * a + share * b
            if is_strict and not is_inside:
                # The same mean, in a form that is evidently positive at both ends.
                mean = (a * b + (1 - share) * a**2 + share * b**2) / (a + b)
            premises.append(above_zero(bound.gap, is_strict))
            inner.have_as(moved(premises[-1]), mean + bound.linear.slope * place)
        return premises

    smooth = proof.fork(subgoals(step(steps.Known(), steps.Known()), proof.goal.target)[0].within(proof.goal))
    if conjuncts(conditions):
        smooth.use_at(proof.lemma(carry(smooth, is_inside=False), conditions), x, point)
    smooth.use(lemmas.SAME, moved(slope))
    proof.take(partial(step, smooth.close()))
    return _Segment(point, share, place, carry(proof, is_inside=True), slope)


def _hold_at(proof: Attempt, x: Expr, point: Expr, bounds: Sequence[Bound]) -> list[Bound]:
    """Those of `bounds` that could be shown at `point`, strictly where possible."""
    held = []
    for bound in bounds:
        gap = substitute(bound.gap, {x: point})
        for is_strict in (True, False)[not proof.region.signs(gap) :] if proof.region.may_hold(gap) else ():
            with suppress(NotProved):
                proof.have(
                    above_zero(gap, is_strict),
                    lambda goal: proof.fork(goal, cost=max(proof.depth - 2, 0)).close(),
                )
                held.append(bound)
                break
    return held


def _value_at(
    proof: Attempt, function: _Function, point: Expr, bounds: Sequence[Bound], is_strict: bool
) -> Expr:
    """Show the sign of the function at `point`, in a region that no longer speaks of the variable."""
    x, target = function.variable, above_zero(function.at(point), is_strict)
    inner = proof.fork(proof.goal.towards(target))
    gaps = [substitute(bound.gap, {x: point}) for bound in bounds]
    kept = [fact for fact in proof.region.facts if not depends(fact, x)]
    inner.enter([above_zero(gap, proof.is_positive(gap)) for gap in gaps], kept=kept)
    proof.have(target, inner.close())
    return target.args[1]


def _finish(proof: Attempt, function: _Function) -> Step:
    for factor, _ in function.divisor:
        proof.need(factor, True)
    return proof.show(function.term * product_of(function.divisor))


def _by_rise(function: _Function, end: _End, strict: tuple[bool, bool], proof: Attempt) -> Step:
    """`strict` says whether the value at the end is to be positive, and whether the rise is."""
    x = function.variable
    bounds = _hold_at(proof, x, end.point, proof.region.bounds(x))
    start = _value_at(proof, function, end.point, bounds, strict[0])
    proof.have(above_zero(x - end.point if end.direction > 0 else -(x - end.point), strict[1]))
    point, _, _, premises, slope = _mean_value(proof, function.term, x, end.point, x, bounds)
    rises = above_zero(slope if end.direction > 0 else -slope, strict[1])
    proof.use_at(proof.lemma(premises, rises), x, point)
    proof.use(
        lemmas.rise(end.direction, *strict),
        start,
        function.term,
        x - end.point,
        _moved(proof, slope, x, point),
    )
    return _finish(proof, function)


def _by_concavity(function: _Function, low: Expr, high: Expr, is_strict: bool, proof: Attempt) -> Step:
    x, term = function.variable, function.term
    bounds = _hold_at(proof, x, high, _hold_at(proof, x, low, proof.region.bounds(x)))
    first, last = (_value_at(proof, function, end, bounds, False) for end in (low, high))
    left, right = (proof.have(above_zero(side, is_strict)).args[1] for side in (x - low, high - x))
    proof.have(above_zero(left + right, True))
    a, b = _mean_value(proof, term, x, low, x, bounds), _mean_value(proof, term, x, x, high, bounds)
    apart = b.point - a.point
    proof.have_as(above_zero(apart, is_strict), (1 - a.share) * left + b.share * right + b.place - a.place)
    between = _mean_value(proof, a.slope, x, a.point, b.point, bounds)
    proof.use_at(proof.lemma(between.premises, above_zero(-between.slope, is_strict)), x, between.point)
    slopes = [_moved(proof, segment.slope, x, segment.point) for segment in (a, b, between)]
    proof.use(lemmas.above_chord(is_strict), first, term, last, left, right, apart, *slopes)
    return _finish(proof, function)


def _divisors(proof: Attempt, polynomial: Expr, x: Expr, given: Powers) -> list[Powers]:
    """Positive terms to divide by, so that the derivative loses an atom or a degree."""
    found, atoms = [given, ()], atoms_of(polynomial)
    for atom in atoms:
        if atom.op == "variable" and (atom is not x or not any(map(is_transcendental, atoms))):
            continue
        coefficients = proof.ring.coefficients(polynomial, atom)
        top = len(coefficients) - 1
        if atom.op in ("exp", "sqrt", "cos", "sin"):
            parts = [coefficients[0], coefficients[top] * atom**top, atom**top]
        else:
            parts = [coefficients[top]]
        for part in parts:
            powers = proof.region.oriented(part).powers
            found.append(tuple((f, k) for f, k in powers if proof.ring.size(f) <= _LONGEST_DIVISOR))
    signs = proof.region.signs
    return list(
        dict.fromkeys(
            tuple((f, k) for f, k in powers if depends(f, x) and signs(f) == {1}) for powers in found
        )
    )


def _difficulty(proof: Attempt, slope: Expr) -> int:
    """A guess of how hard the sign of `slope` is to prove."""
    ring, total = proof.ring, 0
    for factor, power in ring.factored(slope).powers:
        if power > 0 and power % 2 and ring.size(factor) > 1:
            total += ring.size(factor)
            for atom in atoms_of(factor):
                if atom.args and not atom.is_constant:
                    total += (20 if atom.op in ("log", "atan") else 8) * min(
                        len(ring.coefficients(factor, atom)) - 1, 2
                    )
    return total


def _ends(proof: Attempt, polynomial: Expr, x: Expr) -> list[_End]:
    """The bounds of `x` at which `polynomial` seems smooth, and not negative."""
    region, ends = proof.region, []
    conditions = conjuncts(_derivative(proof, polynomial, x)[1])
    for bound in region.bounds(x):
        if len(signs := region.signs(bound.linear.slope)) == 1:
            point = proof.ring.root(bound.linear)
            is_smooth = all(region.signs(_moved(proof, gap_of(c), x, point)) for c in conditions)
            if is_smooth and region.may_hold(_moved(proof, polynomial, x, point)):
                ends.append(_End(point, min(signs), bound.fact.op == "<"))
    return ends


def _functions(proof: Attempt, polynomial: Expr, x: Expr, given: Powers, *points: Expr) -> list[_Function]:
    """Their divisors are positive at `points` too, and at the closed ends of the region."""
    closed = (b for b in proof.region.bounds(x) if b.fact.op == "<=" and b.linear.slope.is_constant)
    points += tuple(end for b in closed if _is_inside(proof, x, end := proof.ring.root(b.linear)))
    kept = (
        tuple(
            (f, k)
            for f, k in powers
            if all(proof.region.signs(_moved(proof, f, x, p)) == {1} for p in points)
        )
        for powers in _divisors(proof, polynomial, x, given)
    )
    return [_Function(polynomial, powers, x) for powers in dict.fromkeys(kept)]


def _variables(polynomial: Expr) -> list[Expr]:
    """Those inside atoms, if there are any. The bounds of another serve it better than its derivative."""
    return free_variables(*(atom for atom in atoms_of(polynomial) if atom.args)) or free_variables(polynomial)


def rising_moves(proof: Attempt, polynomial: Expr, is_strict: bool, given: Powers) -> Iterator[Move]:
    """From an end, or else with a cut where the function seems to be least. The easiest slope comes first."""
    region, options = proof.region, list[tuple[int, Move]]()
    for x in _variables(polynomial):
        for end in _ends(proof, polynomial, x):
            is_tight = not region.signs(value := _moved(proof, polynomial, x, end.point))
            if is_strict and is_tight and not end.is_open and _is_inside(proof, x, end.point):
                raise Fails("it is 0 at an end")
            extra = 0 if is_tight or value.is_constant else 15
            for function in _functions(proof, polynomial, x, given, end.point):
                with suppress(NotProved):
                    slope = _derivative(proof, function.term, x)[0]
                    if -end.direction not in region.signs(slope):
                        ways = [(True, False)] * (not is_tight) + [(False, True)] * end.is_open
                        for strict in ways if is_strict else [(False, False)]:
                            options.append(
                                (_difficulty(proof, slope) + extra, partial(_by_rise, function, end, strict))
                            )
        cuts: dict[Expr, int] = {}
        for function in _functions(proof, polynomial, x, given):
            with suppress(NotProved):
                slope = _derivative(proof, function.term, x)[0]
                if (cut := _valley(proof, function, slope)) is not None:
                    extra = 15 if region.signs(function.at(cut)) else 1
                    cuts[cut] = min(_difficulty(proof, slope) + extra, cuts.get(cut, 10**9))
        options += [(difficulty, Cases(partial(_by_cut, x, cut))) for cut, difficulty in cuts.items()]
    yield from (move for _, move in sorted(options, key=lambda option: option[0])[:_MOST_TRIED])


def _is_inside(proof: Attempt, x: Expr, point: Expr) -> bool:
    """Whether `point` seems to meet the bounds of `x`."""
    signs = ((b.fact.op, proof.region.signs(_moved(proof, b.gap, x, point))) for b in proof.region.bounds(x))
    return all(seen == {1} or (op == "<=" and not seen) for op, seen in signs)


def _by_cut(x: Expr, cut: Expr, proof: Attempt) -> Step:
    """The cut only prepares a step, and so costs no depth."""
    return proof.fork(cost=-1).split(cut <= x)


def _valley(proof: Attempt, function: _Function, slope: Expr) -> Expr | None:
    """A point towards which the function seems to fall from both sides."""
    region, x = proof.region, function.variable
    if len(region.signs(slope)) == 2:
        for cut in guesses(region, slope, x, proof.shared.hints):
            is_between = len(region.signs(x - cut)) == 2 and region.may_hold(slope * (x - cut))
            if is_between and not region.signs(_moved(proof, slope, x, cut)):
                return cut
    return None


def concave_moves(proof: Attempt, polynomial: Expr, is_strict: bool, given: Powers) -> Iterator[Move]:
    """Between two ends."""
    for x in _variables(polynomial):
        ends = _ends(proof, polynomial, x)
        for low, high in ((a, b) for a in ends for b in ends if a.direction > b.direction):
            for function in _functions(proof, polynomial, x, given, low.point, high.point):
                slope = _derivative(proof, function.term, x)[0]
                if proof.region.may_hold(-_derivative(proof, slope, x)[0]):
                    yield partial(_by_concavity, function, low.point, high.point, is_strict)


def turning_points(proof: Attempt, polynomial: Expr, given: Powers) -> Iterator[Expr]:
    """Conditions that cut the region where the function or its slope is 0."""
    region, seen = proof.region, set()
    for x in _variables(polynomial):
        for function in _functions(proof, polynomial, x, given)[:_MOST_TRIED]:
            slope = _derivative(proof, function.term, x)[0]
            exact = set(zeros(region, slope, x))
            for cut in guesses(region, slope, x, proof.shared.hints):
                if (x, cut) not in seen and len(region.signs(x - cut)) == 2:
                    seen.add((x, cut))
                    if cut in exact or region.may_hold(-_moved(proof, polynomial, x, cut)):
                        yield cut <= x
