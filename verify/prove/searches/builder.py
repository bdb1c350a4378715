"""Writes a certificate forwards, and proves the signs that are plain to see."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial, reduce

from flint import fmpq, fmpq_mpoly

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.graph import RELATIONS, Expr, ExprLike, as_expr, fresh_variable, walk
from verify.kernel.numbers import meter
from verify.kernel.numbers.truth import TRUE
from verify.kernel.vectors import product, total
from verify.prove.checker import steps
from verify.prove.checker.fractions import Fractions
from verify.prove.checker.goals import REAL, ZERO, Goal, Invalid, gap_of, integer_exponent, normal
from verify.prove.checker.lemmas import LEMMAS
from verify.prove.checker.replay import instance, subgoals
from verify.prove.checker.signs import OF_GAP, EvidentSigns, Signs, divisors, is_atom
from verify.prove.checker.steps import Lemma, Step

# A proof, or what makes one of a goal.
Tactic = Step | Callable[[Goal], Step]
# For an atom, the lemmas that may give its sign, the strongest first.
_SIGN_LEMMAS = {
    "exp": ("exp_positive",),
    "cosh": ("cosh_positive",),
    "sqrt": ("sqrt_positive", "sqrt_not_negative"),
    "abs": ("abs_not_negative",),
    "log": ("log_positive", "log_negative"),
    "**": ("power_positive",),
}
_MOST_TERMS = 60


def atoms_of(*terms: Expr) -> list[Expr]:
    """The variables and function values that `terms` are rational in."""
    return [node for node in walk(*terms, stop=is_atom) if is_atom(node)]


def content_of(polynomial: fmpq_mpoly) -> fmpq:
    """The positive number that leaves coprime integers as coefficients."""
    return reduce(fmpq.gcd, polynomial.coeffs(), fmpq(0)) or fmpq(1)


def term_of(polynomial: fmpq_mpoly, atoms: Sequence[Expr]) -> Expr:
    """A sum of monomials, in which `atoms` stand for the variables."""
    terms = []
    for powers, coefficient in zip(polynomial.monoms(), polynomial.coeffs(), strict=True):
        factors = [atom if n == 1 else atom ** int(n) for atom, n in zip(atoms, powers, strict=False) if n]
        terms.append(product([as_expr(coefficient)] * (coefficient != 1) + factors))
    return total(terms)


class BoundedFractions(Fractions):
    """Raises `NotProved` before a product that `budget` could not pay for. The caller spends the work."""

    def __init__(self, budget: Budget, *terms: Expr) -> None:
        super().__init__(*terms)
        self._budget = budget

    def _times(self, p: fmpq_mpoly, q: fmpq_mpoly) -> fmpq_mpoly:
        if (self.work + len(p) * len(q)) // 10 > self._budget.left:
            raise NotProved("the expression is too large to multiply out")
        return super()._times(p, q)


class Builder:
    """`goal` is what is left to prove. A method that cannot prove what it needs raises `NotProved`."""

    def __init__(self, goal: Goal, budget: Budget) -> None:
        self.goal, self.budget = goal, budget
        self._steps: list[Callable[[Step], Step]] = []
        self._examined: set[Expr] = set()
        self._signs: EvidentSigns | None = None

    def signs(self, term: Expr) -> Signs:
        """Those that are evident to the checker now."""
        if self._signs is None:
            self.budget.spend(10 * len(self.goal.facts))
            self._signs = EvidentSigns(self.goal.facts)
        return self._signs(term)

    def _proof(self, tactic: Tactic | None, goal: Goal) -> Step:
        if isinstance(tactic, Step):
            return tactic
        return tactic(goal) if tactic else evident(goal, self.budget)

    def _add(self, step: Callable[[Step], Step]) -> None:
        meter.cases += 1
        self.budget.spend(100 + 2 * len(self.goal.facts))
        self.goal = subgoals(step(steps.Known()), self.goal.target)[-1].within(self.goal)
        self._steps.append(step)
        self._signs = None

    def have(self, condition: Expr, proof: Tactic | None = None) -> Expr:
        """Make `condition` a fact, by default with `evident`. Returns it in normal form."""
        if (condition := normal(condition)) not in self.goal.known:
            self._add(partial(steps.Have, condition, self._proof(proof, self.goal.towards(condition))))
        return condition

    def use(self, lemma: str | Lemma, *arguments: ExprLike, proofs: Sequence[Tactic | None] = ()) -> Expr:
        """Make the conclusion of a lemma a fact, and return it. A premise without a proof must be evident."""
        lemma = LEMMAS[lemma] if isinstance(lemma, str) else lemma
        terms = tuple(a if isinstance(a, Expr) else as_expr(a) for a in arguments)
        premises, conclusion = instance(lemma, terms)
        if (conclusion := normal(conclusion)) not in self.goal.known:
            tactics = [*proofs, *[None] * (len(premises) - len(proofs))]
            shown = (self._proof(t, self.goal.towards(p)) for t, p in zip(tactics, premises, strict=True))
            self._add(partial(steps.Use, lemma, terms, tuple(shown)))
        return conclusion

    def name(self, term: Expr) -> Expr:
        """A new variable, with the fact `variable == term`."""
        self._add(partial(steps.Name, variable := fresh_variable(), term))
        return variable

    def rewrite(self, old: Expr, new: ExprLike, proof: Tactic | None = None) -> None:
        """Put `new` for `old` in the target."""
        equation = self.goal.towards(old == as_expr(new))
        self._add(partial(steps.Rewrite, old, as_expr(new), self._proof(proof, equation)))

    def examine(self, *terms: Expr) -> None:
        """Add facts on the signs of the atoms and the sums in `terms`, as far as they are plain."""
        for node in walk(*terms, stop=lambda node: is_atom(node) or node in self._examined):
            if node in self._examined:
                continue
            self.budget.spend(15)
            self._examined.add(node)
            if len(self.signs(node)) <= 1:
                continue
            if node.op == "pi":
                self.use("pi_bounds")
                self.have(node > 0, steps.Evident((node - 3) + 3))
            elif is_atom(node) and node.op != "variable":
                self._examine_atom(node)
            elif node.op in ("+", "-", "variable"):
                self._examine_sum(node)

    def _examine_atom(self, atom: Expr) -> None:
        for name in _SIGN_LEMMAS.get(atom.op, ()) if atom.op != "**" or atom.data is REAL else ():
            with suppress(NotProved):
                self.use(name, *atom.args, proofs=[self._directly] * len(LEMMAS[name].premises))
                return

    def _directly(self, goal: Goal) -> Step:
        if goal.target in goal.known:
            return steps.Known()
        inner = Builder(goal, self.budget)
        inner._examined = set(self._examined)
        return inner._plainly()

    def _examine_sum(self, node: Expr) -> None:
        if any(0 in self.signs(divisor) for divisor in divisors(node)):
            return
        for form in self._forms(node):
            signs = self.signs(form)
            if (shared := signs & self.signs(node)) < self.signs(node):
                told = {(1,): node > 0, (-1,): node < 0, (0, 1): node >= 0, (-1, 0): node <= 0}
                told |= {(0,): ZERO == node, (-1, 1): ZERO != node}  # noqa: SIM300
                if (relation := told.get(tuple(sorted(signs)))) is not None:
                    self.have(relation, steps.Evident(form if normal(relation).args[1] is node else -form))
                if len(shared) <= 1:
                    return

    def _forms(self, term: Expr) -> Iterator[Expr]:
        """`term` multiplied out, and then less a multiple of the gap of one fact."""
        own = {node for node in walk(term, stop=is_atom) if is_atom(node)}
        gaps = [
            gap
            for gap in (gap_of(fact) for fact in self.goal.facts if fact.op in RELATIONS)
            if not own.isdisjoint(nodes := walk(gap, stop=is_atom))
            and len(nodes) <= _MOST_TERMS
            and not any(0 in self.signs(divisor) for divisor in divisors(gap))
        ]
        if (size := len(walk(term, stop=is_atom))) > 4 * _MOST_TERMS or _degree(term) > _MOST_TERMS // 2:
            return
        fractions = BoundedFractions(self.budget, term, *gaps)
        try:
            above, below = fractions(term)
            divided = [(gap, fractions(gap)) for gap in gaps]
        except Invalid:
            return
        self.budget.spend(20 * (size + 3 * len(gaps) + len(self.goal.facts)) + fractions.work)
        if len(above) > _MOST_TERMS:
            return
        if above.is_zero():
            yield ZERO
        if below.is_one() or 0 not in self.signs(term_of(below, fractions.atoms)):
            expanded = term_of(above, fractions.atoms)
            yield expanded if below.is_one() else expanded / term_of(below, fractions.atoms)
        coefficients = dict(zip(above.monoms(), above.coeffs(), strict=True))
        for gap, fraction in divided:
            if fraction.below == below:
                pairs = zip(fraction.above.monoms(), fraction.above.coeffs(), strict=True)
                for multiple in dict.fromkeys(coefficients[m] / c for m, c in pairs if m in coefficients):
                    rest = above - multiple * fraction.above
                    self.budget.spend(40 * (1 + len(rest)))
                    form = gap if multiple == 1 else as_expr(multiple) * gap
                    if rest.is_zero() or below.is_one():
                        yield form if rest.is_zero() else form + term_of(rest, fractions.atoms)

    def _plainly(self) -> Step:
        if self.goal.target.op in ("==", "<=") and self.goal.target.args[0] is self.goal.target.args[1]:
            return self.show(0)
        if self.goal.target.op == "==" and _degree(self.goal.gap) <= _MOST_TERMS:
            with suppress(NotProved):
                return self.show(0)
        if not self.signs(gap := self.goal.gap) <= OF_GAP[self.goal.target.op]:
            self.examine(gap)
        return self.show(gap)

    def show(self, form: ExprLike) -> Step:
        """The whole proof, if the gap of the target is `form`. See `steps.Evident`."""
        form, wanted = as_expr(form), OF_GAP[self.goal.target.op]
        for divisor in divisors(self.goal.gap, form):
            if 0 in self.signs(divisor):
                self.examine(divisor)
            if 0 in self.signs(divisor):
                self.have(divisor != 0)
        if not self.signs(form) <= wanted:
            self.examine(form)
        if not self.signs(form) <= wanted:
            raise NotProved("the gap has no evident sign")
        if form is not self.goal.gap:
            fractions = BoundedFractions(self.budget, difference := self.goal.gap - form)
            try:
                is_same = fractions(difference).above.is_zero()
            except Invalid as reason:
                raise NotProved(str(reason)) from None
            self.budget.spend(10 * len(walk(difference)) + fractions.work // 10)
            if not is_same:
                raise NotProved("the gap is not the form that was found for it")
        elif any(Fractions(d)(d).above.is_zero() for d in divisors(form)):
            raise NotProved("a divisor is 0")
        return self.close(steps.Evident(form))

    def by_cases(self, tactic: Callable[[Goal], Step], term: Expr) -> Step:
        """The whole proof by `tactic`: at once, or else where `term` is positive and where it is not."""
        with suppress(NotProved):
            return self.close(tactic)
        return self.cases(term > 0, tactic, tactic)

    def cases(self, condition: Expr, holds: Tactic | None = None, fails: Tactic | None = None) -> Step:
        """The whole proof, from one where `condition` holds and one where it fails."""
        first = self._proof(holds, self.goal.assuming(condition))
        return self.close(steps.Cases(condition, first, self._proof(fails, self.goal.assuming(~condition))))

    def close(self, proof: Tactic | None = None) -> Step:
        """The whole proof, given one of what is left."""
        step = self._proof(proof, self.goal)
        for earlier in reversed(self._steps):
            step = earlier(step)
        return step


def _degree(term: Expr) -> int:
    """A bound on the degree of its dividend and its divisor."""
    degrees: dict[Expr, int] = {}
    for node in walk(term, stop=is_atom):
        parts = [1] if is_atom(node) else [degrees[argument] for argument in node.args] or [0]
        power = integer_exponent(node)
        degrees[node] = abs(power) * parts[0] if power else sum(parts) if node.op in "*/" else max(parts)
    return degrees[term]


def shown_as(form: Expr, budget: Budget, goal: Goal) -> Step:
    """`Builder.show` as a tactic, once it is given the form and the budget."""
    return Builder(goal, budget).show(form)


def by_parts(goal: Goal, prove: Callable[[Goal], Step]) -> Step:
    """Takes conjunctions and disjunctions apart. `prove` is given the goals whose target is a relation."""
    target = goal.target
    if target in goal.known or target.data is TRUE:
        return steps.Known()
    if target.op in RELATIONS:
        return prove(goal)
    if target.op not in ("and", "or"):
        return steps.Absurd(prove(goal.towards(ZERO < ZERO)))
    first, second = target.args
    if target.op == "and":
        shown = by_parts(goal.towards(first), prove)
        return steps.Both(shown, by_parts(goal.assuming(first).towards(second), prove))
    with suppress(NotProved):
        return steps.Either(0, by_parts(goal.towards(first), prove))
    otherwise = steps.Either(1, by_parts(goal.assuming(~first).towards(second), prove))
    assumed = steps.Either(0, by_parts(goal.assuming(first).towards(first), prove))
    return steps.Cases(first, assumed, otherwise)


def evident(goal: Goal, budget: Budget) -> Step:
    """A proof by signs alone, with at most one split on whether a variable is 0. Raises `NotProved`."""

    def plainly(goal: Goal) -> Step:
        meter.cases += 1
        return Builder(goal, budget)._plainly()

    def prove(goal: Goal) -> Step:
        with suppress(NotProved):
            return plainly(goal)
        signs = EvidentSigns(goal.facts)
        for node in walk(goal.gap, stop=is_atom):
            if node.op == "variable" and signs(node) == OF_GAP["<="]:
                with suppress(NotProved):
                    return Builder(goal, budget).cases(node > 0, plainly, plainly)
        raise NotProved("the gap has no evident sign")

    return by_parts(goal, prove)
