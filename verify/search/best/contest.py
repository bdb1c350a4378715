"""All the kinds of a claim, searched together for the case with the highest threshold."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from flint import fmpq

from verify.kernel.graph import Cost
from verify.kernel.judge import BROKEN
from verify.kernel.numbers.digits import decimal_text
from verify.kernel.numbers.reals import ONE
from verify.kernel.numbers.truth import Undecided
from verify.kernel.statement import Point, Statement
from verify.search.best.climbing import VISIBLE, Case, Climber, exceeds
from verify.search.best.thresholds import NotMonotone, Span, Thresholds
from verify.search.encoding import fingerprint
from verify.search.equations.sweeps import sweeps_of
from verify.search.formula_trial import FormulaTrial, tightness_of
from verify.search.points.space import Coordinates
from verify.search.points.sweep import Sweep
from verify.search.settings import Settings
from verify.search.structures import Structure

# In units of the work of a profile's search, shared among the kinds.
_EXPLORING, _FIRST_CLIMB, _CLIMB, _CONFIRMING = 2, 2, 1, 48
_LEAST_EVALUATIONS = {Cost.CLOSED: 600, Cost.SOLVED: 600, Cost.INTEGRATED: 120}
_MOST_EVALUATIONS = 4000
_PROBES = {Cost.CLOSED: 60, Cost.SOLVED: 14, Cost.INTEGRATED: 3}
_MOST_ROUNDS, _MOST_RESTARTS = 8, 9
_NEAR = fmpq(1, 50)
_TINY = fmpq(1, 10**200)


class Entrant(NamedTuple):
    """One sweep of one kind."""

    kind: str
    structure: Structure
    climber: Climber

    @property
    def best(self) -> Case:
        return self.climber.cases[-1]

    @property
    def sweep(self) -> Sweep:
        return self.climber.thresholds.sweep

    def values(self, point: Point) -> dict[str, object]:
        """The point by variable, without the constant."""
        name = self.climber.thresholds.name
        return {key: value for key, value in self.sweep.formula.values(point).items() if key != name}


class Contest:
    """`claim` has the constant `name` as a variable. `span` is of constants at first, and then of levels."""

    def __init__(
        self, claim: Statement, name: str, span: Span, settings: Settings, *, has_slack: bool
    ) -> None:
        self._name, self.span, self._settings, self.direction = name, span, settings, 0
        self.entrants: list[Entrant] = []
        for trial in _prepared(claim, settings):
            for index, (structure, formula) in enumerate(trial.formulas):
                for sweep in sweeps_of(formula, f"{trial.seed}/{index}", 2):
                    thresholds = Thresholds(sweep, name, span)
                    thresholds.has_slack &= has_slack
                    climber = Climber(thresholds, f"{trial.seed}/{len(self.entrants)}")
                    self.entrants.append(Entrant(trial.kind, structure, climber))
        # Points at which the outcome depends on the constant, or the claim is always broken.
        self._telling: list[tuple[Entrant, Coordinates]] = []
        self._slopes: set[int] = set()
        self._shown = ""

    @property
    def ranking(self) -> list[Entrant]:
        """Those with a case, from the highest level down."""
        return sorted((e for e in self.entrants if e.climber.cases), key=lambda e: -e.best.level)

    def _evaluations(self, entrant: Entrant, units: int, shares: int = 1) -> int:
        formula, search = entrant.sweep.formula, self._settings.budget.search
        most = _MOST_EVALUATIONS * search // Settings().budget.search
        # Without a slack, a threshold takes a bisection.
        most *= 1 if entrant.climber.thresholds.has_slack else 4
        least = _LEAST_EVALUATIONS[formula.cost] * (5 if units == _CONFIRMING else 1)
        return max(min(units * search // formula.work, units * most), least) // shares

    def probe(self) -> None:
        """Learn the direction from drawn points, each judged over the whole span."""
        for entrant in self.entrants:
            count = -(-_PROBES[entrant.sweep.formula.cost] // len(self.entrants))
            thresholds, middle = entrant.climber.thresholds, self.span.nearest(ONE)
            for coordinates in entrant.climber.draws(4 * count):
                point = entrant.sweep.space.point(coordinates)
                if count and any(
                    entrant.sweep.judge.admits(thresholds.at(point, level))
                    for level in (middle, self.span.low, self.span.high)
                ):
                    count -= 1
                    self.learn(entrant, coordinates)
                    with suppress(Undecided):
                        self._slopes |= thresholds.zero_of_slack(point, middle)[1]

    def learn(self, entrant: Entrant, coordinates: Coordinates, near: fmpq | None = None) -> None:
        """Judge one case over the span. Raises `NotMonotone` if it goes against the direction so far."""
        thresholds, point = entrant.climber.thresholds, entrant.sweep.space.point(coordinates)
        levels = thresholds.span.grid if near is None else thresholds.span.beside(near)
        changes = thresholds.changes(point, levels)[:: thresholds.direction]
        if any(is_broken for is_broken, _ in changes):
            self._telling.append((entrant, coordinates))
        if len(changes) < 2:
            return
        place = ", ".join(f"{name} = {_short(value)}" for name, value in entrant.values(point).items())
        words = {True: f"fails for {self._name} = ", False: f"holds for {self._name} = "}
        steps = [words[fails] + decimal_text(thresholds.direction * level, 6) for fails, level in changes[:3]]
        shown = f"at {place}, " * bool(place) + "it " + ", then ".join(steps)
        direction = 1 if changes[0][0] else -1
        if len(changes) > 2:
            raise NotMonotone(shown)
        if direction == -self.direction:
            raise NotMonotone("; but ".join(filter(None, [self._shown, shown])))
        self.direction, self._shown = direction, self._shown or shown

    def orient(self) -> bool:
        """Go over from constants to levels. False if nothing shows which way the claim gets easier."""
        if not self.direction and len(self._slopes) == 1:
            [self.direction] = self._slopes
        if not self.direction and not self._telling:
            return False
        self.direction = self.direction or 1
        if self.direction < 0:
            self.span = -self.span
            for entrant in self.entrants:
                entrant.climber.thresholds.turn()
        for entrant, coordinates in self._telling:
            entrant.climber.offer(coordinates)
        self._check_slack()
        return True

    def _check_slack(self) -> None:
        """A slack that jumps with the constant, as a probability may, does not lead to the threshold."""
        for entrant in self.ranking:
            thresholds, (level, coordinates) = entrant.climber.thresholds, entrant.best
            if thresholds.has_slack and not entrant.climber.is_at_top and not self.span.integer:
                with suppress(Undecided):
                    zero = thresholds.zero_of_slack(entrant.sweep.space.point(coordinates), level)[0]
                    thresholds.has_slack = zero is not None and abs(zero - level) <= abs(level) / 1000 + _TINY

    def explore(self) -> None:
        """Search every kind afresh, and then near its best case."""
        for units, is_fresh in ((_EXPLORING, True), (_FIRST_CLIMB, False)):
            for entrant in self.entrants:
                leaders, climber = self.ranking, entrant.climber
                if leaders and leaders[0].climber.is_at_top:
                    return
                evaluations = self._evaluations(entrant, units, len(self.entrants))
                if is_fresh:
                    rival = entrant if climber.cases else leaders[0] if leaders else None
                    climber.explore(rival.best.level if rival else self.span.low, evaluations)
                elif climber.cases:
                    climber.improve(evaluations)

    def settle(self, entrant: Entrant) -> bool:
        """Climb until that gains nothing. False if the level is still rising at the end."""
        climber = entrant.climber
        for _ in range(_MOST_ROUNDS):
            has_gained = climber.improve(self._evaluations(entrant, _CLIMB))
            if climber.is_at_top or climber.is_at_frontier or not has_gained:
                self.learn(entrant, entrant.best.coordinates, entrant.best.level)
                return not (climber.is_at_top or climber.is_at_frontier)
        return False

    def confirm(self) -> bool:
        """On an edge, whether two searches that stray from their starts converge on the highest level."""
        leader = self.ranking[0]
        if leader.climber.is_at_top or leader.climber.is_at_frontier or not leader.climber.is_on_an_edge():
            return True
        reached: list[fmpq] = []
        left = float(self._evaluations(leader, _CONFIRMING))
        for turn in range(_MOST_RESTARTS):
            top = self.ranking[0]
            near = [e for e in self.ranking if not exceeds(top.best.level, e.best.level, _NEAR)]
            # Few coordinates converge soonest.
            entrant = top if turn % 3 == 2 else min(near, key=lambda e: len(e.best.coordinates))
            before = entrant.climber.thresholds.effort
            if (level := entrant.climber.evolve(int(left / 2))) is not None:
                reached.append(level)
            left -= entrant.climber.thresholds.effort - before
            if sum(not exceeds(self.ranking[0].best.level, level, 2 * VISIBLE) for level in reached) > 1:
                return True
        return False

    def failures(self, variant: Statement, kind: str) -> Iterator[tuple[Entrant, Coordinates]]:
        """The cases that the engine finds in a `kind` of `variant`, which is the claim at one constant."""
        trials = _prepared(variant, self._settings)
        [trial] = [trial for trial in trials if trial.kind == kind]
        trial.run(sum(other.cost is Cost.CLOSED for other in trials))
        if trial.failure is None:
            tightness_of([trial])
        for structure, sweep in trial.sweeps:
            if sweep.failure is None or sweep.outcome(sweep.failure) is not BROKEN:
                continue
            blocks = zip(sweep.formula.variables, sweep.space.blocks, strict=True)
            parts = {variable.name: sweep.failure[block.span] for variable, block in blocks}
            parts[self._name] = [ONE]
            for entrant in self.entrants:
                moved = [
                    x for variable in entrant.sweep.formula.variables for x in parts.get(variable.name, ())
                ]
                is_alike = entrant.kind == kind and fingerprint(entrant.structure) == fingerprint(structure)
                if is_alike and len(moved) == len(entrant.sweep.space.axes):
                    yield entrant, moved


def _prepared(claim: Statement, settings: Settings) -> list[FormulaTrial]:
    trials = [FormulaTrial(claim, kind, settings) for kind in claim.kinds]
    for trial in trials:
        trial.prepare()
    return trials


def _short(value: object) -> str:
    text = f"[{', '.join(map(_short, value))}]" if isinstance(value, list) else str(value)
    return text if len(text) <= 60 else text[:57] + "..."
