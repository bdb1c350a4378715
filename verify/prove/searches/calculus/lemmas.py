"""Small general lemmas. A certificate that uses one carries its proof, so none of them is trusted."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from verify.analysis.algebra.ratios import Budget
from verify.kernel.graph import Expr, variable
from verify.kernel.operators.elementary import exp, log, sqrt
from verify.prove.checker import steps
from verify.prove.checker.goals import ZERO, Goal, gap_of
from verify.prove.checker.steps import Lemma
from verify.prove.searches.builder import Builder

u, v = variable("u"), variable("v")
_SAME = steps.Evident(ZERO)
SAME = Lemma((u,), (), u == u, _SAME)


def above_zero(term: Expr, is_strict: bool) -> Expr:
    """0 < term, or 0 <= term."""
    return Expr("<" if is_strict else "<=", (ZERO, term))


def _variables(names: str) -> tuple[Expr, ...]:
    return tuple(map(variable, names.split()))


def _builder(premises: Sequence[Expr], conclusion: Expr) -> Builder:
    return Builder(Goal((), conclusion).assuming(*premises), Budget(10**6))


@cache
def congruence(op: str) -> Lemma:
    """A function has equal values at equal arguments."""
    same = Expr(op, (u,)) == Expr(op, (v,))
    return Lemma((u, v), (u == v,), same, steps.Rewrite(u, v, steps.Known(), _SAME))


@cache
def root_by_exp() -> Lemma:
    """sqrt(u) == exp(log(u)/2)."""
    root, half = sqrt(u), log(u) / 2
    proof = _builder([u > 0], root == exp(half))
    squares = (
        gap_of(proof.use("exp_multiple", half, 2))
        - gap_of(proof.use(congruence("exp"), 2 * half, log(u)))
        - gap_of(proof.use("exp_of_log", u))
        + gap_of(proof.use("sqrt_squared", u))
    )
    return Lemma((u,), (u > 0,), root == exp(half), proof.show(squares / (exp(half) + root)))


@cache
def exp_as_root() -> Lemma:
    """exp(log(u)/2) == sqrt(u)."""
    proof = _builder([u > 0], same := exp(log(u) / 2) == sqrt(u))
    return Lemma((u,), (u > 0,), same, proof.show(-gap_of(proof.use(root_by_exp(), u))))


@cache
def log_of_root() -> Lemma:
    """log(sqrt(u)) == log(u)/2."""
    proof = _builder([u > 0], same := log(sqrt(u)) == log(u) / 2)
    proof.use(root_by_exp(), u)
    proof.rewrite(sqrt(u), exp(log(u) / 2))
    proof.use("log_of_exp", log(u) / 2)
    return Lemma((u,), (u > 0,), same, proof.close())


@cache
def root_of_zero() -> Lemma:
    """sqrt(0) == 0."""
    proof = _builder([], same := sqrt(ZERO) == 0)
    absurd = steps.Absurd(steps.Evident(sqrt(ZERO) ** 2 + gap_of(proof.use("sqrt_squared", 0))))
    return Lemma((), (), same, proof.cases(same, steps.Known(), absurd))


@cache
def below_abs(sign: int) -> Lemma:
    """sign*u <= abs(u)."""

    def side(lemma: str, own: int) -> steps.Step:
        proof = _builder([u >= 0 if own > 0 else u < 0], sign * u <= abs(u))
        return proof.show((own - sign) * u - gap_of(proof.use(lemma, u)))

    return Lemma(
        (u,), (), sign * u <= abs(u), steps.Cases(u >= 0, side("abs_above", 1), side("abs_below", -1))
    )


@cache
def by_squares(is_strict: bool) -> Lemma:
    """If u is not negative and has the greater square, it is the greater."""
    order, squares = above_zero(u - v, is_strict), u**2 - v**2
    absurd = steps.Absurd(steps.Evident(squares - (u - v) * (2 * u - (u - v))))
    return Lemma(
        (u, v), (u >= 0, above_zero(squares, is_strict)), order, steps.Cases(order, steps.Known(), absurd)
    )


@cache
def by_logarithms(is_strict: bool) -> Lemma:
    """Of two positive numbers, the one with the greater logarithm is the greater."""
    order, logs = above_zero(u - v, is_strict), above_zero(log(u) - log(v), is_strict)
    proof = _builder([u > 0, v > 0, logs, ~order], ZERO < ZERO)
    reverse = proof.use("log_monotone" if is_strict else "log_rises", u, v)
    absurd = steps.Absurd(proof.show(logs.args[1] + gap_of(reverse)))
    return Lemma((u, v), (u > 0, v > 0, logs), order, steps.Cases(order, steps.Known(), absurd))


@cache
def rise(direction: int, starts_above: bool, rises_strictly: bool) -> Lemma:
    """A function that starts at 0 or above, and rises in the direction of the step, ends there too."""
    start, end, step, slope = parameters = _variables("start end step slope")
    equation = end - start == step * slope
    signs = [above_zero(term if direction > 0 else -term, rises_strictly) for term in (step, slope)]
    form = start + signs[0].args[1] * signs[1].args[1] - gap_of(equation)
    premises = equation, above_zero(start, starts_above), *signs
    return Lemma(parameters, premises, above_zero(end, starts_above or rises_strictly), steps.Evident(form))


@cache
def above_chord(is_strict: bool) -> Lemma:
    """From three mean value steps: a concave function that is not negative at two ends, between them."""
    parameters = _variables("first middle last left right apart before after bend")
    first, middle, last, left, right, apart, before, after, bend = parameters
    equations = (
        middle - first == left * before,
        last - middle == right * after,
        after - before == apart * bend,
    )
    one, two, three = map(gap_of, equations)
    signs = [above_zero(term, is_strict) for term in (left, right, apart, -bend)]
    bulge = left * right * (apart * -bend + three)
    form = (right * (first - one) + left * (last + two) + bulge) / (left + right)
    premises = *equations, first >= 0, last >= 0, *signs, left + right > 0
    return Lemma(parameters, premises, above_zero(middle, is_strict), steps.Evident(form))
