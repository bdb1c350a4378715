"""A proof under way: its region, and the steps that change the region."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeAlias

from verify.analysis.algebra.ratios import NotProved
from verify.kernel.graph import Expr, as_expr, depends, free_variables, substitute
from verify.kernel.vectors import total
from verify.prove.checker import steps
from verify.prove.checker.goals import ZERO, Goal, gap_of, normal
from verify.prove.checker.signs import OF_GAP
from verify.prove.checker.steps import Lemma, Step
from verify.prove.searches.algebra import algebraic
from verify.prove.searches.builder import Builder, Tactic, atoms_of, by_parts
from verify.prove.searches.calculus import lemmas
from verify.prove.searches.calculus.lemmas import above_zero
from verify.prove.searches.calculus.polynomials import Factored, Ring
from verify.prove.searches.calculus.regions import Region
from verify.prove.searches.calculus.rewriting import Rule, rules_for

# One way to go on. It returns the whole proof, or raises `NotProved`.
Move: TypeAlias = Callable[["Attempt"], Step]


class Fails(NotProved):
    """The target itself seems false, so no other move is worth a try."""


@dataclass(frozen=True)
class Cases:
    """A move into cases. If one of them is false, so is the target."""

    split: Move

    def __call__(self, proof: Attempt) -> Step:
        return self.split(proof)


def cut(condition: Expr) -> Cases:
    """The move to each side of `condition`."""
    return Cases(lambda proof: proof.split(condition))


@dataclass
class Shared:
    """What all attempts of one search have in common."""

    ring: Ring
    # Proves a relation.
    prove: Move
    # Terms of the claim as it was written. Their zeros are likely points of equality.
    hints: list[Expr] = field(default_factory=list)
    # The arguments of its logarithms and exponentials.
    arguments: dict[str, list[Expr]] = field(default_factory=dict)
    # The variables that stand for a reciprocal or a root.
    named: set[Expr] = field(default_factory=set)
    regions: dict[frozenset[Expr], Region] = field(default_factory=dict)
    lemmas: dict[tuple[Region, Expr], Lemma] = field(default_factory=dict)
    slopes: dict[tuple[Expr, Expr], tuple[Expr, Expr]] = field(default_factory=dict)

    def region(self, facts: Iterable[Expr]) -> Region:
        """One object for the same facts."""
        listed = tuple(dict.fromkeys(facts))
        if (key := frozenset(listed)) not in self.regions:
            self.regions[key] = Region(listed, self.ring)
        return self.regions[key]


class Attempt(Builder):
    """A step that is given no proof gets one from the whole search, within `depth` further moves."""

    def __init__(self, goal: Goal, shared: Shared, region: Region, depth: int) -> None:
        super().__init__(goal, shared.ring.budget)
        self.shared, self.ring, self.region, self.depth = shared, shared.ring, region, depth

    def fork(self, goal: Goal | None = None, *, cost: int = 0) -> Attempt:
        """A new attempt in the same region, by default at what is left of this one."""
        return Attempt(goal or self.goal, self.shared, self.region, self.depth - cost)

    def _proof(self, tactic: Tactic | None, goal: Goal) -> Step:
        if tactic is None:
            return by_parts(goal, lambda part: self.shared.prove(self.fork(part)))
        return super()._proof(tactic, goal)

    def examine(self, *terms: Expr) -> None:
        """Signs are proved only when a step asks for them."""

    def take(self, step: Callable[[Step], Step]) -> None:
        """Add a step that lacks only the proof of what it leaves."""
        self._add(step)

    def need(self, term: Expr, is_strict: bool = False) -> Expr:
        """Make it evident that `term` is positive, or not negative. Returns `term`."""
        if not self.signs(term) <= OF_GAP["<" if is_strict else "<="]:
            self.have(above_zero(term, is_strict))
        return term

    def is_positive(self, term: Expr) -> bool:
        """Whether that is evident by now."""
        return self.signs(term) == {1}

    def have_as(self, condition: Expr, form: Expr) -> Expr:
        """`have`, where the gap of `condition` is `form`."""
        return self.have(condition, lambda goal: self.fork(goal).show(form))

    def simplify(self) -> None:
        """Put the atoms of the target in order."""
        for rule in rules_for(self.region, self.goal.gap)[0]:
            for factor in rule.positive:
                self.need(factor, True)
            self.rewrite(rule.atom, rule.new, self._equation(rule))

    def _equation(self, rule: Rule) -> Step:
        inner = self.fork(self.goal.towards(rule.atom == rule.new))
        if rule.shaped is not rule.atom:
            arguments = *rule.atom.args, *rule.shaped.args
            inner.use(lemmas.congruence(rule.atom.op), *arguments, proofs=[lambda g: self.fork(g).show(0)])
            if rule.lemma:
                inner.rewrite(rule.atom, rule.shaped, steps.Known())
        if rule.lemma:
            inner.use(rule.lemma, *rule.arguments)
        return inner.close(steps.Known())

    def lemma(self, premises: Sequence[Expr], conclusion: Expr) -> Lemma:
        """Proved from `premises` alone, which are in order. Its parameters are their variables."""
        region = self.shared.region(premises)
        if (region, conclusion) not in self.shared.lemmas:
            goal = Goal((), normal(conclusion)).assuming(*premises)
            proof = Attempt(goal, self.shared, region, self.depth).close()
            parameters = tuple(free_variables(*premises, conclusion))
            self.shared.lemmas[region, conclusion] = Lemma(parameters, tuple(premises), conclusion, proof)
        return self.shared.lemmas[region, conclusion]

    def enter(self, facts: Iterable[Expr], *, kept: Iterable[Expr] | None = None) -> None:
        """Narrow the region, or the part `kept` of its facts, by some facts of the goal."""
        ordered = list(self.region.facts if kept is None else kept)
        pending = [fact for fact in facts if fact.op != "=="]
        for fact in sorted(pending, key=lambda fact: not self._is_simple(fact)):
            if not self._is_simple(fact):
                self.region = self.shared.region(ordered)
            ordered += self._restated(fact)
        self.region = self.shared.region(self._strongest(ordered))

    def _is_simple(self, fact: Expr) -> bool:
        """Whether it bounds a variable."""
        powers = self.ring.factored(gap_of(fact)).powers
        is_plain = all(atom.op == "variable" or atom.is_constant for atom in atoms_of(gap_of(fact)))
        if not is_plain or [power for _, power in powers] not in ([], [1]):
            return False
        return all(any(self.ring.linear(factor, x) for x in free_variables(factor)) for factor, _ in powers)

    def _restated(self, fact: Expr) -> list[Expr]:
        """As the sign of one irreducible polynomial if it can be, and not at all if it seems implied."""
        gap = gap_of(fact)
        content, powers = self.ring.factored(gap)
        if not powers:
            return [] if self.signs(as_expr(content)) <= OF_GAP[fact.op] else [fact]
        if not self._is_simple(fact):
            if len(self.region.signs(gap)) < 2 and self.region.may_hold(gap if fact.op != "!=" else gap**2):
                return []
            if both := self._without_abs(fact):
                return [restated for side in both for restated in self._restated(side)]
            content, powers = self.region.oriented(gap)
        changing = [pair for pair in powers if len(powers) == 1 or len(self.region.signs(pair[0])) > 1]
        if len(changing) == 1 and changing[0][1] == 1:
            factor, others = changing[0][0], [pair for pair in powers if pair[0] is not changing[0][0]]
            if content < 0 and fact.op != "!=":
                factor, content = self.ring.opposite(factor), -content
            with suppress(NotProved):
                for other, _ in others:
                    self.need(other, True)
                scale = Factored(1 / content, [(other, -power) for other, power in others]).term
                return [self.have_as(Expr(fact.op, (ZERO, factor)), gap * scale)]
        return [] if fact.op == "!=" else self._signs_of_factors(fact) or [fact]

    def _signs_of_factors(self, fact: Expr) -> list[Expr]:
        """Those that a fact such as x² <= 1 comes to, if each of its factors bounds a variable."""
        region = self.shared.region([*self.region.facts, fact])
        found = [Expr(fact.op, (ZERO, factor)) for factor, _ in region.oriented(gap_of(fact)).powers]
        if found[1:] and all(self._is_simple(f) and region.signs(f.args[1]) == {1} for f in found):
            with suppress(NotProved):
                return [self.have(f, algebraic(Goal(region.facts, f), self.budget)) for f in found]
        return []

    def _without_abs(self, fact: Expr) -> list[Expr]:
        """The two facts that a bound on an absolute value comes to."""
        gap = gap_of(fact)
        for atom in atoms_of(gap) if fact.op != "!=" and self.ring(gap).below.is_one() else ():
            linear = self.ring.linear(gap, atom) if atom.op == "abs" else None
            if linear and self.signs(linear.slope) == {-1}:
                return [
                    self.have_as(
                        Expr(fact.op, (ZERO, linear.rest + linear.slope * (sign * atom.args[0]))),
                        gap - linear.slope * gap_of(self.use(lemmas.below_abs(sign), *atom.args)),
                    )
                    for sign in (1, -1)
                ]
        return []

    def _strongest(self, facts: list[Expr]) -> list[Expr]:
        """Without a bound that another of the same kind implies, and with p >= 0 and p != 0 as p > 0."""
        known, best, others = set(facts), dict[Expr, tuple[tuple[float, bool], Expr]](), []
        for fact in facts:
            if fact.op == "!=" or fact.args[0] is not ZERO or not self.ring(fact.args[1]).below.is_one():
                others.append(fact)
                continue
            gap = fact.args[1]
            if fact.op == "<=" and any(f.op == "!=" for f in facts):
                opposite = self.ring.opposite(gap)
                if Expr("!=", (ZERO, opposite)) in known:
                    self.have_as(Expr("!=", (ZERO, gap)), -opposite)
                if self.is_positive(gap):
                    fact = self.have_as(above_zero(gap, True), gap)
            varying, constant = self.ring.apart(gap)
            rank = float(self.shared.region(()).values(constant)[0]), fact.op == "<="
            if varying not in best or rank < best[varying][0]:
                best[varying] = rank, fact
        return [fact for _, fact in best.values()] + others

    def split(self, condition: Expr) -> Step:
        """The whole proof, by the search on each side of `condition`."""

        def side(fact: Expr) -> Tactic:
            def tactic(goal: Goal) -> Step:
                inner = self.fork(goal)
                inner.enter([fact])
                return inner.close()

            return tactic

        return self.cases(condition, side(normal(condition)), side(normal(condition, False)))

    def split_boundary(self, gap: Expr) -> Step:
        """The whole proof, where `gap` is positive and where it is 0. It is not negative."""
        inside = self.fork(self.goal.assuming(positive := above_zero(gap, True)))
        inside.enter([positive])
        edge = self.fork(self.goal.assuming(~positive))
        edge.eliminate(gap)
        on_edge = edge.close()
        return self.cases(positive, inside.close(), on_edge)

    def eliminate(self, zero: Expr, variables: Sequence[Expr] = ()) -> tuple[Expr, Expr]:
        """Solve for one of the variables of a term that is evidently 0. Returns it, and what replaces it."""
        ring, options = self.ring, []
        for factor, power in ring.factored(zero).powers:
            for variable in variables or free_variables(factor):
                if power == 1 and (linear := ring.linear(factor, variable)):
                    options.append((variable, linear))
        for variable, linear in sorted(options, key=lambda pair: not pair[1].slope.is_constant):
            with suppress(NotProved):
                value = ring.root(linear)
                self.have_as(variable == value, zero * ring.factored((value - variable) / zero).term)
                break
        else:
            raise NotProved("an equation is linear in no variable")
        kept = [fact for fact in self.region.facts if not depends(fact, variable)]
        moved = [self.moved(fact, variable, value) for fact in self.region.facts if depends(fact, variable)]
        self.enter([fact for fact in moved if fact is not None], kept=kept)
        if depends(self.goal.target, variable):
            self.rewrite(variable, value, steps.Known())
        return variable, value

    def moved(self, fact: Expr, variable: Expr, value: Expr) -> Expr | None:
        """`fact` with `value` for `variable`, which are equal. None if the variable is inside an atom."""
        gap = gap_of(fact)
        if any(atom is not variable and depends(atom, variable) for atom in atoms_of(gap)):
            return None
        above, below = (self.ring.term(part) for part in self.ring.lowest_terms(gap))
        if below.number is None and fact.op != "==":
            return None
        rest, quotient = divided(self.ring.coefficients(above, variable), variable, value)
        return self.have_as(Expr(fact.op, (ZERO, rest)), gap * below + (value - variable) * quotient)

    def use_at(self, lemma: Lemma, variable: Expr, point: Expr) -> Expr:
        """Use what the method `lemma` gave, with `point` for `variable`. Its premises there are facts."""
        arguments = [substitute(parameter, {variable: point}) for parameter in lemma.parameters]
        return self.use(lemma, *arguments, proofs=[steps.Known()] * len(lemma.premises))


def divided(coefficients: Sequence[Expr], atom: Expr, value: Expr) -> tuple[Expr, Expr]:
    """The r and q with p(atom) == r + (atom − value)*q, by Horner's rule."""
    rest, partial = coefficients[-1] if coefficients else ZERO, []
    for power in reversed(range(len(coefficients) - 1)):
        partial.append(rest * atom**power if power else rest)
        rest = coefficients[power] + value * rest
    return rest, total(partial)
