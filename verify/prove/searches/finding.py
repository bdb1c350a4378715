"""Finds a certificate for a formula with a list of searches."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import TypeAlias

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.kernel.numbers import meter
from verify.kernel.statement import Formula
from verify.prove.checker.goals import Goal, goal_of
from verify.prove.checker.steps import Both, Certificate, Step
from verify.prove.searches.builder import by_parts, evident

# Its goal's target is a relation. It spends about one unit of work a microsecond, and may raise `NotProved`.
Search: TypeAlias = Callable[[Goal, Budget], Step]


def find_certificate(
    formula: Formula, searches: Mapping[str, Search], work: int, reasons: dict[str, str]
) -> Certificate | None:
    """The first that is found within `work`. `reasons` gets why each search gave up."""
    budget = Budget(work)

    def searched(goal: Goal) -> Step:
        for index, (name, search) in enumerate(searches.items()):
            meter.cases += 1
            # What one search does not spend goes to the later ones.
            own = Budget(share := max(budget.left, 0) // (len(searches) - index))
            try:
                return search(goal, own)
            except NotProved as reason:
                reasons[name] = str(reason)
            except Exception as error:
                # A fault in a search can only miss a proof.
                reasons[name] = f"it raised {error!r:.200}"
            finally:
                budget.left -= share - own.left
        raise NotProved("no search found a proof")

    def has_value(goal: Goal) -> Step:
        with suppress(NotProved):
            return evident(goal, budget)
        return searched(goal)

    tried = set()
    for positive_bases in (True, False) if searches else ():
        try:
            goal = goal_of(formula, positive_bases)
            values, conclusion = goal.target.args
            if values in tried:
                break
            tried.add(values)
            defined = by_parts(goal.towards(values), has_value)
        except (NotProved, RecursionError) as reason:
            reasons.update(dict.fromkeys(searches, f"the sides were not shown to have values: {reason}"))
            continue
        with suppress(NotProved, RecursionError):
            shown = by_parts(goal.assuming(values).towards(conclusion), searched)
            return Certificate(Both(defined, shown), positive_bases)
        break
    return None
