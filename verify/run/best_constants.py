"""The best constant of a typed claim: a witness just beyond it, and the verdict just inside it."""

from __future__ import annotations

import ast
from collections.abc import Generator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from functools import partial
from typing import Any

from flint import fmpq

from verify.errors import InputError
from verify.kernel.domains import Interval
from verify.kernel.evidence import Counterexample, Evidence, KindEvidence
from verify.kernel.graph import Expr
from verify.kernel.numbers.reals import ZERO, exact
from verify.kernel.statement import ANY_KIND, Point
from verify.kernel.verdict import Verdict, rule
from verify.prove.refutations.certificate import certified
from verify.run.claims import Claim
from verify.run.examine import gather
from verify.run.guard.process import Stopped, direct_start
from verify.run.guard.worker import guarded
from verify.run.results import Examination, Result
from verify.run.typed_claims import claim_of
from verify.search.best.climbing import NEGLIGIBLE, VISIBLE, Case, exceeds
from verify.search.best.contest import Contest, Entrant
from verify.search.best.thresholds import LARGEST, NotMonotone, Span
from verify.search.encoding import encode
from verify.search.points.space import approximation
from verify.search.replay import broken_case
from verify.search.settings import Settings
from verify.search.trial import Trial, described, explain_exception
from verify.syntax.typed.arguments import Typed
from verify.syntax.typed.reading import Reading
from verify.syntax.typed.scene import region_of
from verify.syntax.typed.settings import settings_of
from verify.syntax.typed.tokens import spelled_out

DIGITS = 6
_MOST_VERDICTS = 6
# Where drawn cases do not show the direction, the whole claim is judged this far out on each side.
_LARGE = fmpq(10**6)
_SHOWN_STEPS = 4
_SHRINK_WORK = 150_000
# A level that is still rising, and is negative and this small, is taken to tend to 0.
_VANISHING = fmpq(1, 10**30)


@dataclass(frozen=True)
class Step:
    """A constant, and a case that breaks the claim there."""

    constant: str
    witness: dict[str, Any]


@dataclass(frozen=True)
class Best:
    """What was found of the constant `name`. Numbers are decimal text."""

    name: str
    # To six digits. None if no best constant was found.
    value: str | None = None
    # "smallest" or "largest": which of the constants that the claim holds for is the best.
    sought: str = ""
    # The constant that the verdict is about.
    judged_at: str | None = None
    # The claim fails at `witness` for this constant, and so for any better one.
    refuted_at: str | None = None
    witness: dict[str, Any] | None = None
    # Why there is no value, or no witness.
    reason: str = ""
    growth: list[Step] = field(default_factory=list)


@dataclass(frozen=True)
class Finding:
    best: Best
    # The verdict of the answer, and the refutation at `best.refuted_at` if that is another.
    result: Result
    refutation: Result | None = None


def with_constant(typed: Typed, name: str, value: str) -> Typed:
    """The claim at one value of its constant."""
    integers = [word for text in typed.int for word in text.replace(",", " ").split()]
    others = tuple(word for word in integers if spelled_out(word) != spelled_out(name))
    return replace(typed, let=(*typed.let, f"{name}={value}"), int=others)


def _decimal(value: fmpq, digits: int, rounding: str) -> Decimal:
    return Context(digits, rounding).divide(Decimal(int(value.p)), Decimal(int(value.q)))


def _rounded(value: fmpq, digits: int, rounding: str) -> fmpq:
    return exact(_decimal(value, digits, rounding))


def _text(value: fmpq, digits: int = 0) -> str:
    """A terminating decimal. It is as short as can be, or else shows so many `digits`."""
    number = Context(400).normalize(_decimal(value, 400, ROUND_HALF_EVEN))
    places = max(digits, len(number.as_tuple().digits)) - 1
    if -5 <= number.adjusted() < max(DIGITS, places + 1):
        return f"{number:.{max(places - number.adjusted(), 0)}f}"
    return f"{number:.{places}e}".replace("e+", "e")


@dataclass(frozen=True)
class Constant:
    """The constant of a claim, with the range that its conditions give it."""

    name: str
    span: Span
    # Whether a condition on other variables mentions it.
    is_in_conditions: bool

    @classmethod
    def of(cls, typed: Typed, name: object) -> Constant:
        """Raises `InputError` unless `name` is a free number of the claim."""
        reading = Reading(typed)
        known = {spelled_out(variable): variable for variable in reading.variables}
        if not isinstance(name, str) or (found := known.get(spelled_out(name.strip()))) is None:
            theirs = f"its variables are {', '.join(reading.variables)}" if known else "it has none"
            raise InputError(f"--best needs the name of a variable of the claim, unlike {name!r}; {theirs}")
        own, is_shared = [], False
        for text, node in reading.conditions.items():
            names = reading.free_names(node).keys() & set(reading.variables)
            if found in names and isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.Eq):
                raise InputError(f"--best {found} cannot be in an equation, as in {text}; use --let")
            own += [text] * (names == {found})
            is_shared |= found in names and len(names) > 1
        setting = settings_of(reading)[0][0]
        domain = region_of(reading, setting.size, setting.law).domains.get(found)
        if not isinstance(domain, Interval):
            raise InputError(f"--best needs a number that is not random, which {found} is not")
        definitions = tuple(reading.written_definitions())
        alone = Typed(f"{found} > 0", tuple(own), (found,) * domain.integer, let=definitions)
        region = region_of(Reading(alone), 0)
        if region.hypotheses or not isinstance(interval := region.domains.get(found), Interval):
            raise InputError(f'give {found} one interval that is not empty, as in --where "{found} > 0"')
        low = _end(interval.lower, interval.lower_closed, interval.integer)
        high = -_end(-interval.upper, interval.upper_closed, interval.integer)
        if not low < high:
            raise InputError(f"the conditions leave no choice of {found} between -1e300 and 1e300")
        return cls(found, Span(low, high, interval.integer), is_shared)


def _end(end: Expr, is_closed: bool, is_integer: bool) -> fmpq:
    """The least short decimal to try in an interval with this lower end."""
    if (value := approximation(end, ())(())) is None or value < -LARGEST:
        return -LARGEST
    if is_integer:
        return fmpq(value.ceil() if is_closed else value.floor() + 1)
    if is_closed and _rounded(value, 14, ROUND_CEILING) == value:
        return value
    return _rounded(value + abs(value) / 10**14, 14, ROUND_CEILING) or 1 / LARGEST


class _Search:
    def __init__(self, typed: Typed, constant: Constant, settings: Settings) -> None:
        self._typed, self._name, self._settings = typed, constant.name, settings
        self._claim = claim_of(typed.to_dict())
        self._contest = Contest(
            self._claim, constant.name, constant.span, settings, has_slack=not constant.is_in_conditions
        )

    def _constant(self, level: fmpq, digits: int = 0) -> str:
        return _text(self._contest.direction * level, digits)

    def _variant(self, constant: str) -> tuple[Typed, Claim]:
        typed = with_constant(self._typed, self._name, constant)
        return typed, claim_of(typed.to_dict())

    def _judged(self, constant: str) -> tuple[Result, list[tuple[Entrant, list[fmpq]]]]:
        """The verdict at a constant, and the cases that refute it."""
        typed, claim = self._variant(constant)
        examination = gather(claim, self._settings)
        result = Result.of(claim, examination, {"typed": typed.to_dict()}, typed.command(self._settings))
        if result.verdict is not Verdict.REFUTED:
            return result, []
        return result, list(self._contest.failures(claim, rule(claim, examination.evidence).kind))

    def run(self) -> Finding:
        contest = self._contest
        contest.probe()
        for end in () if contest.direction else (contest.span.low, contest.span.high):
            result, failures = self._judged(_text(contest.span.nearest(min(max(end, -_LARGE), _LARGE))))
            for entrant, coordinates in failures:
                contest.learn(entrant, coordinates)
            if result.status == 3 and not contest.direction:
                return self._none("no case shows how the claim depends on it: " + result.reason)
        if not contest.orient():
            return self._none("the claim held at every value that was tried")
        contest.explore()
        for attempt in range(_MOST_VERDICTS):
            is_settled = not contest.ranking or contest.settle(contest.ranking[0])
            is_confirmed = not contest.ranking or contest.confirm()
            if is_confirmed and not is_settled and not contest.ranking[0].climber.is_at_frontier:
                is_settled = contest.settle(contest.ranking[0])
            level = contest.ranking[0].best.level if contest.ranking else None
            if level is not None and level >= contest.span.high:
                return self._always_refuted()
            is_zero = level is not None and self._tends_to_zero(
                level, is_rising=attempt > 0 or not is_settled
            )
            if is_confirmed and not (is_settled or is_zero):
                return self._none("it was still moving where the search ended", self._growth())
            if not (is_confirmed or is_zero):
                return self._none("searches along an edge did not agree to six digits", self._growth())
            if growth := self._growth_with_size():
                return self._none("it moves with the size; give the sizes with --dim", growth)
            inside = contest.span.low if level is None else self._inside(level, is_zero=is_zero)
            result, failures = self._judged(self._constant(inside))
            for entrant, coordinates in failures:
                contest.learn(entrant, coordinates, inside)
                entrant.climber.offer(coordinates, inside)
            if not contest.ranking or contest.ranking[0].best.level < inside:
                return self._concluded(result, level, inside, is_zero=is_zero)
        return self._none("each new search moved it further", self._growth())

    def _tends_to_zero(self, level: fmpq, *, is_rising: bool) -> bool:
        is_tiny = abs(level) <= 1 / LARGEST or (is_rising and -_VANISHING < level < 0)
        return is_tiny and self._contest.span.high >= 0 and not self._contest.span.integer

    def _inside(self, level: fmpq, *, is_zero: bool) -> fmpq:
        span = self._contest.span
        if span.integer:
            return level + 1
        if is_zero:
            return span.nearest(ZERO if level < 0 else 2 / LARGEST)
        return span.nearest(_rounded(level + abs(level) * VISIBLE / 4, DIGITS + 1, ROUND_CEILING))

    def _best(self, **found: Any) -> Best:
        sought = {1: "smallest", -1: "largest", 0: ""}[self._contest.direction]
        return Best(self._name, sought=sought, **found)

    def _concluded(self, result: Result, level: fmpq | None, inside: fmpq, *, is_zero: bool) -> Finding:
        span, judged_at = self._contest.span, self._constant(inside)
        best, refutation = self._best(judged_at=judged_at), None
        if level is not None:
            outside = level if span.integer else -NEGLIGIBLE if is_zero else level - abs(level) * VISIBLE / 4
            outside = outside if span.integer else _rounded(outside, DIGITS + 1, ROUND_FLOOR)
            best, refutation = self._refuted(best, span.nearest(min(outside, level)))
        if result.status:
            best = replace(best, reason=f"the claim was not confirmed at {judged_at}")
            return Finding(best, result, refutation)
        if level is None and span.low == -LARGEST:
            return self._none("the claim held at every value that was tried")
        if level is None:
            value = self._value(ZERO if abs(inside) == 1 / LARGEST else inside)
            return Finding(replace(best, value=value, reason="that is the end of its range"), result)
        if refutation is None:
            return self._none("its witness could not be confirmed")
        value = self._value(inside if span.integer else ZERO if is_zero else level)
        return Finding(replace(best, value=value), result, refutation)

    def _value(self, level: fmpq) -> str:
        """Zeros at its end are shown unless the value seems to end there."""
        value = level if self._contest.span.integer else _rounded(level, DIGITS, ROUND_HALF_EVEN)
        return self._constant(value, DIGITS * (abs(value - level) > abs(level) * VISIBLE / 4))

    def _simplified(self, entrant: Entrant, case: Case, level: fmpq, shares: int = 1) -> Point:
        attempts = max(20, min(1500, _SHRINK_WORK // entrant.sweep.formula.work) // shares)
        return entrant.climber.simplified(case, level, attempts)

    def _refuted(self, best: Best, level: fmpq) -> tuple[Best, Result | None]:
        """The claim itself is judged at the witness, and its certificate is run."""
        typed, claim = self._variant(self._constant(level))
        entrant = next(e for e in self._contest.entrants if e.climber.cases and e.best.level >= level)
        values = entrant.values(self._simplified(entrant, entrant.best, level))
        example = Counterexample(entrant.kind, {}, encode(entrant.structure)["dict"], values)
        case = None
        with suppress(InputError):
            case = broken_case(claim, example)
        if case is None:
            return best, None
        trial = Trial(claim, entrant.kind, self._settings)
        trial.adopt(entrant.structure, *case)
        assert trial.witness
        trial.witness = certified(claim, trial.witness, *(trial.failing_case or case), self._settings.timeout)
        examination = Examination(Evidence({trial.kind: trial.evidence()}), {"cases": trial.tally.counts})
        result = Result.of(claim, examination, {"typed": typed.to_dict()}, typed.command(self._settings))
        if result.verdict is not Verdict.REFUTED:
            return best, None
        return replace(best, refuted_at=self._constant(level), witness=result.witness), result

    def _none(self, reason: str, growth: list[Step] | None = None) -> Finding:
        best, refutation = self._best(reason=reason, growth=growth or []), None
        if ranking := self._contest.ranking:
            best, refutation = self._refuted(best, self._below(ranking[0].best.level))
        doubt = KindEvidence(doubt=f"no best {self._name} was found: {reason}")
        examination = Examination(Evidence({ANY_KIND: doubt}))
        return Finding(best, _unanswered(self._typed, self._name, self._settings, examination), refutation)

    def _below(self, level: fmpq) -> fmpq:
        return self._contest.span.nearest(_rounded(level, DIGITS, ROUND_FLOOR))

    def _always_refuted(self) -> Finding:
        span, leader = self._contest.span, self._contest.ranking[0]
        levels = [fmpq(10), _LARGE] if span.high > 0 else [fmpq(-1, 10), -1 / _LARGE]
        levels = [level for level in levels if span.low <= level < span.high]
        growth = [self._step(leader, leader.best, level) for level in (*levels, span.high)]
        constant = self._constant(span.high)
        reason = f"the claim fails at every value as far as {constant}"
        best, result = self._refuted(self._best(judged_at=constant, reason=reason, growth=growth), span.high)
        return Finding(best, result) if result else self._none(reason, growth)

    def _step(self, entrant: Entrant, case: Case, level: fmpq) -> Step:
        values = entrant.values(self._simplified(entrant, case, level, _SHOWN_STEPS))
        return Step(self._constant(level), described(entrant.structure) | values)

    def _growth(self) -> list[Step]:
        """Levels from the first that the leader reached to its last, each with a witness."""
        leader = self._contest.ranking[0]
        cases = leader.climber.cases
        first, last = cases[0].level, cases[-1].level
        shares = [fmpq(step, _SHOWN_STEPS - 1) for step in range(_SHOWN_STEPS)]
        levels = sorted({self._below(first + share * (last - first)) for share in shares})
        return [self._step(leader, next(c for c in cases if c.level >= level), level) for level in levels]

    def _growth_with_size(self) -> list[Step]:
        """If the claim is about all sizes, and the two largest that are tried need more than the others."""
        by_size = {e.structure.get("dim", 0): e for e in reversed(self._contest.ranking)}
        entrants = [by_size[size] for size in sorted(by_size)]
        if not self._claim.has_default_sizes or len(entrants) < 3:
            return []
        for is_settled in (False, True):
            rival = max(entrants[:-2], key=lambda entrant: entrant.best.level)
            if is_settled:
                self._contest.settle(rival)
            if not exceeds(max(e.best.level for e in entrants[-2:]), rival.best.level, 10 * VISIBLE):
                return []
        return [self._step(e, e.best, self._below(e.best.level)) for e in entrants[-_SHOWN_STEPS:]]


def _unanswered(typed: Typed, name: str, settings: Settings, examination: Examination) -> Result:
    rerun = f"{typed.command(settings)} --best {name}"
    return Result.of(claim_of(typed.to_dict()), examination, {"typed": typed.to_dict()}, rerun)


def search_best(typed: Typed, constant: Constant, settings: Settings) -> Finding:
    """In this process. Raises `InputError` if the claim is not monotone in the constant."""
    try:
        return _Search(typed, constant, settings).run()
    except NotMonotone as shown:
        name = constant.name
        raise InputError(
            f"the claim is not monotone in {name}: {shown}. Narrow the domain, or {name} as in "
            f'--where "{name} > 0"'
        ) from None


def _searched(
    typed: Typed, constant: Constant, settings: Settings
) -> Generator[Finding | Examination | str, None, None]:
    found: Finding | Examination | str
    try:
        found = search_best(typed, constant, settings)
    except InputError as refusal:
        found = str(refusal)
    except Exception as error:
        found = Examination.failed(explain_exception(error))
    yield found


def _stopped(why: Stopped, _so_far: object) -> Finding | Examination | str:
    return Examination.stopped(why)


def find_best(typed: Typed, constant: Constant, settings: Settings, *, fork: bool = False) -> Finding:
    """`search_best` in a guarded process."""
    task = partial(_searched, typed, constant, settings)
    found = guarded(task, settings.timeout, direct_start(fork=fork), otherwise=_stopped)
    if isinstance(found, str):
        raise InputError(found)
    if isinstance(found, Examination):
        best = Best(constant.name, reason="the search did not end")
        return Finding(best, _unanswered(typed, constant.name, settings, found))
    return found
