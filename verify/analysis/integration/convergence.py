"""Whether ∫|f| is finite, from the leading term of f at each end and each singularity."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass

from flint import fmpq

from verify.analysis.expansions.germs import Germ
from verify.analysis.expansions.tails import ORDERS, divergence, far_tail
from verify.analysis.integration.integrand import Integrand
from verify.analysis.integration.oscillating_tails import improper_divergence
from verify.analysis.integration.singularities import Approach, Place
from verify.analysis.integration.subdivision import approaches, uncovered
from verify.analysis.varying import Obstacle
from verify.kernel.numbers.digits import decimal_text
from verify.kernel.numbers.truth import Undecided, Undefined

_DEEPEST_LEVEL = 2048
_FINEST_RELATIVE_WIDTH = fmpq(1, 2**400)


@dataclass(frozen=True)
class Behaviour:
    """The integrand on one side of a place."""

    approach: Approach
    values: Germ
    # The sign of the infinity that the integral is there: 0 if it converges, None if that is not known.
    divergence: int | None
    # Whether `divergence` is known of the improper integral only, which oscillation may keep finite.
    is_improper: bool = False


def _behaviour(integrand: Integrand, approach: Approach) -> Behaviour:
    values, reason = None, ""
    for order in ORDERS:
        try:
            values = approach.values(integrand, far_tail(order))
            return Behaviour(approach, values, divergence(approach.density(values)))
        except Undecided as error:
            reason = str(error)
        except Undefined as error:
            raise Undefined(f"{error} near {decimal_text(approach.place.value)}") from None
    if values is None:
        raise Undecided(
            f"the integrand could not be expanded at {decimal_text(approach.place.value)}: {reason}"
        )
    with suppress(Undecided):
        limit = improper_divergence(integrand, approach, far_tail(ORDERS[1]))
        return Behaviour(approach, values, limit, is_improper=True)
    return Behaviour(approach, values, None)


def _close_enough(integrand: Integrand, behaviour: Behaviour) -> Approach:
    """An approach on all of which the integrand has an expansion, and so no other singularity."""
    approach = behaviour.approach
    while approach.level < behaviour.approach.level + _DEEPEST_LEVEL:
        try:
            approach.values(integrand, approach.tail(behaviour.values.tail.order))
        except Undecided:
            approach = approach.deeper(2 + (approach.level - behaviour.approach.level) // 2)
        else:
            return approach
    raise Undecided(f"the integrand settles too late at {decimal_text(approach.place.value)}")


def behaviours(integrand: Integrand, lower: Place, upper: Place) -> list[Behaviour]:
    """At every place where the integrand may be unbounded. Elsewhere it is proved to be defined.

    Unless ranges show that, the interval is covered by approaches and by discs on which it is analytic.
    """
    if integrand.is_plainly_continuous(lower.value, upper.value):
        sides = (lower, 1), (upper, -1)
        return [_behaviour(integrand, Approach(end, side)) for end, side in sides if end.singular]
    found, pending = [], [(lower, upper)]
    while pending:
        left, right = pending.pop()
        ends = [_behaviour(integrand, approach) for approach in approaches(left, right)]
        found += ends
        panel = uncovered(left, right, [_close_enough(integrand, end) for end in ends])
        try:
            with panel.precision():
                integrand.on_disc(panel.middle, panel.radius)
        except Undefined as error:
            raise Undefined(f"{error} near {decimal_text(panel.middle)}") from None
        except Obstacle as obstacle:
            if 2 * panel.radius < abs(panel.middle) * _FINEST_RELATIVE_WIDTH:
                where = decimal_text(panel.middle)
                raise Undecided(f"the integrand may be singular near {where}: {obstacle}") from None
            pending += reversed(panel.split(integrand, obstacle))
    return found
