"""A typed claim checked in one call, with an answer for a terminal or a notebook."""

from __future__ import annotations

from dataclasses import asdict, dataclass, replace
from html import escape
from typing import Any, NoReturn

from verify.kernel.verdict import Verdict
from verify.report.plain_text import assignments, details, verdict_words
from verify.run.best_constants import DIGITS, Best, Constant, find_best
from verify.run.results import Result
from verify.run.typed_claims import TypedBody, claim_of, examine_guarded
from verify.search.settings import Settings
from verify.syntax.typed.arguments import Typed
from verify.syntax.typed.echo import Echo

_COLOURS = {0: "#1a7f37", 1: "#cf222e", 3: "#9a6700"}
_LONGEST_PLACE = 400


def aligned(lines: list[tuple[str, str]]) -> str:
    """Labelled lines, with their texts in one column."""
    return "\n".join(f"{name + ':':<10} {words}" for name, words in lines)


def _best_lines(best: Best) -> list[tuple[str, str]]:
    def place(constant: str | None, witness: dict[str, Any]) -> str:
        where = assignments(witness)
        where = where if len(where) <= _LONGEST_PLACE else where[:_LONGEST_PLACE] + "..."
        return f"{best.name} = {constant}" + f", at {where}" * bool(where)

    found = f"{best.name} = {best.value}, the {best.sought} constant to {DIGITS} digits"
    lines = [("best", ": ".join(filter(None, [found if best.value else "none found", best.reason])))]
    lines += [("growth", place(step.constant, step.witness)) for step in best.growth]
    if best.witness is not None and not best.growth:
        lines.append(("fails", place(best.refuted_at, best.witness)))
    return lines + [("judged", f"{best.name} = {best.judged_at}")] * bool(best.judged_at)


@dataclass(frozen=True, repr=False)
class Answer:
    """How a typed claim was read, and its result."""

    reading: Echo
    result: Result
    # If a best constant was asked for. `result` is then of the claim at `best.judged_at`.
    best: Best | None = None
    # Of the claim at `best.refuted_at`, unless that is `result`.
    refutation: Result | None = None

    @property
    def verdict(self) -> Verdict:
        """The verdict on the claim."""
        return self.result.verdict

    @property
    def witness(self) -> dict[str, Any] | None:
        """The value of each variable in a counterexample, if there is one."""
        return self.result.witness

    @property
    def holds(self) -> bool:
        """Whether the verdict is `tested` or `proved`. False does not mean refuted."""
        return self.result.status == 0

    @property
    def results(self) -> list[Result]:
        """What a report shows."""
        return [self.result, *([replace(self.refutation, expected="refuted")] if self.refutation else [])]

    def findings(self) -> list[tuple[str, str]]:
        """The verdict and its evidence, as labelled lines."""
        evidence = [line for line in details(self.result) if line[0] != "statement"]
        if (example := self.result.counterexample) and example.script and not self.result.replay:
            evidence.append(("script", "add --out DIR for a standalone script that confirms the witness"))
        best = _best_lines(self.best) if self.best else []
        best += [("replay", command) for command in (self.refutation.replay if self.refutation else ())]
        return [*best, ("verdict", verdict_words(self.result)), *evidence]

    def to_dict(self) -> dict[str, Any]:
        """What `verify claim --json` prints."""
        best = {"best": asdict(self.best)} if self.best else {}
        return asdict(self.result) | {"reading": asdict(self.reading)} | best

    def __bool__(self) -> NoReturn:
        raise TypeError(f"an answer is not true or false: use .holds, or .verdict, which is {self.verdict}")

    def __repr__(self) -> str:
        return aligned(self.reading.lines() + self.findings())

    def _repr_html_(self) -> str:
        verdict = f"color:{_COLOURS[self.result.status]};font-weight:bold"
        rows = "".join(
            f'<tr><th style="text-align:left">{escape(name)}</th><td style="text-align:left">'
            f'<code style="{verdict * (name == "verdict")}">{escape(words)}</code></td></tr>'
            for name, words in self.reading.lines() + self.findings()
        )
        return f"<table>{rows}</table>"


class Question:
    """A claim that has been read, and not yet judged."""

    def __init__(self, typed: Typed, best: str | None = None) -> None:
        self.typed, self.claim = typed, claim_of(typed.to_dict())
        assert isinstance(self.claim.body, TypedBody)
        self.reading = self.claim.body.echo
        self.constant = None if best is None else Constant.of(typed, best)

    def answer(self, settings: Settings, *, fork: bool = False) -> Answer:
        """Judge the claim in a guarded process."""
        if self.constant:
            found = find_best(self.typed, self.constant, settings, fork=fork)
            return Answer(self.reading, found.result, found.best, found.refutation)
        return Answer(self.reading, examine_guarded(self.claim, self.typed, settings, fork=fork))


def check_claim(
    relation: str,
    *,
    seed: int = Settings.seed,
    profile: str = Settings.profile,
    cases: int | None = None,
    timeout: float = Settings.timeout,
    proofs: bool = True,
    exact_checker_only: bool = False,
    best: str | None = None,
    **domain: Any,
) -> Answer:
    """What `verify claim` does. Text that cannot be read raises `InputError`.

    `domain` takes `where`, `int`, `vector`, `simplex`, `stochastic`, `matrix`, `posdef`, `random`, `function`
    and `let`, each a text or a list of texts, and `dim`. With `best`, the name of a constant, the
    answer's `best` has its best value.

    >>> check_claim("log(t) > 1 - 1/t", where="t > 0").witness
    {'t': '1'}
    """
    settings = Settings(
        seed=seed,
        profile=profile,
        cases=cases,
        timeout=timeout,
        proofs=proofs,
        exact_checker_only=exact_checker_only,
    )
    return Question(Typed.from_dict({"relation": relation, **domain}), best).answer(settings)
