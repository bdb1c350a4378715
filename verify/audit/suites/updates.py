"""The identities of the tempered update q ∝ prior·exp(−temperature·loss)."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np
from flint import arb

from verify.audit.formats import Format
from verify.audit.suites.identities import Case, Comparison, Draws, Known, suite
from verify.audit.suites.inputs import format_of, normalised, probabilities, short
from verify.audit.suites.measuring import Measured, NoValue, Subject
from verify.kernel.numbers.reals import as_fraction, precision
from verify.run.claims import Claim

Floats = list[float]

_SIZES = (1, 2, 2, 3, 3, 4, 5, 9)
_LOSS_BITS = 10
# At this precision the midpoint of a ball serves as its value.
_REFERENCE_BITS = 192


@dataclass(frozen=True)
class _Update:
    # By the number of atoms.
    subjects: Mapping[int, Subject]
    log_space: bool
    format: Format

    def _draw(self, random: Random, names: list[str], reach: float) -> tuple[Case, float]:
        """A case in which temperature·Σ|loss| is at most `reach`, and the unit that its losses are in."""
        prior = probabilities(random, random.choice(_SIZES), self.format)
        if len(prior) > 1 and random.random() < 0.15:
            prior[random.randrange(len(prior))] = 0.0
            prior = normalised(prior, self.format)
        if self.log_space:
            prior = [self.format.rounded(math.log(mass)) if mass else -math.inf for mass in prior]
        octaves = random.choice([1, 4, self.format.octaves // 2])
        temperature = 1.0 if random.random() < 0.1 else short(random, -octaves, octaves)
        octaves_below = random.choice([0, 0, random.randrange(12), random.randrange(self.format.bits // 2)])
        unit = math.ldexp(1, math.frexp(reach / len(names) / temperature)[1] - 1 - octaves_below - _LOSS_BITS)
        top = 2**_LOSS_BITS
        losses = {name: [unit * random.randint(-top, top) for _ in prior] for name in names}
        return {"prior": prior, **losses, "temperature": temperature}, unit

    def draw_one(self, random: Random) -> Case:
        # Code works in logarithms to survive odds that overflow a float, so some cases have such odds.
        far = self.log_space and random.random() < 0.2
        return self._draw(random, ["loss"], self.format.exponent * (64 if far else 1))[0]

    def draw_two(self, random: Random) -> Case:
        return self._draw(random, ["first", "second"], self.format.exponent)[0]

    def draw_shifted(self, random: Random) -> Case:
        case, unit = self._draw(random, ["loss"], self.format.exponent)
        most = min(self.format.bits - 2, _LOSS_BITS + self.format.bits // 4)
        return case | {"constant": random.choice([-1, 1]) * unit * short(random, _LOSS_BITS - 2, most)}

    def _posterior(self, prior: Floats, temperature: float, *losses: Floats) -> Floats:
        """The posterior after each loss in turn. It must be 0 where the prior is; in logs, only there."""
        subject, nothing = self.subjects[len(prior)], -math.inf if self.log_space else 0
        for loss in losses:
            result = subject(prior, loss, temperature, log_of_zero=self.log_space).tolist()
            for before, after in zip(prior, result, strict=True):
                if after < nothing or (after != nothing if before == nothing else after == -math.inf):
                    written = subject.written(prior, loss, temperature)
                    raise NoValue(f"{written} returned {result}, which turns {before} into {after}")
            prior = result
        return prior

    def _agree(
        self, left: Floats, right: Sequence[float | Fraction], prior: Floats, w: float, *losses: Floats
    ) -> list[Comparison]:
        """Compare atom by atom. A log posterior's error grows with the largest term of a log weight."""
        size = self._log_size(prior, w, *losses)
        comparisons = []
        for atom, (a, b) in enumerate(zip(left, right, strict=True)):
            if a != -math.inf:
                own = size if self.log_space else size * max(a, float(b))
                sides = Measured(Fraction(a), own), Measured(Fraction(b), own)
                comparisons.append(Comparison(sides[0], "==", sides[1], where=f"at atom {atom}"))
        return comparisons

    def _log_size(self, prior: Floats, w: float, *losses: Floats) -> float:
        logs = [mass if self.log_space else math.log(mass) if mass else -math.inf for mass in prior]
        largest_loss = sum(max(map(abs, loss)) for loss in losses)
        return len(prior) + max(-log for log in logs if log > -math.inf) + w * largest_loss

    def normalised(self, prior: Floats, loss: Floats, temperature: float) -> Comparison:
        """The posterior probabilities sum to 1."""
        with precision(_REFERENCE_BITS):
            mass = _midpoint(sum(map(self._mass, self._posterior(prior, temperature, loss)), arb(0)))
        size = self._log_size(prior, temperature, loss)
        return Comparison(Measured(mass, size), "==", Measured(Fraction(1)))

    def optimal(self, prior: Floats, loss: Floats, temperature: float) -> list[Comparison]:
        """update(prior, loss, temperature) = the q that minimises temperature·E_q[loss] + KL(q‖prior)"""
        # The objective is flat at its minimum, so comparing its values would miss half of the digits.
        with precision(_REFERENCE_BITS):
            weights = [
                self._mass(p) * (-arb(temperature) * x).exp() for p, x in zip(prior, loss, strict=True)
            ]
            mass = sum(weights, arb(0))
            best = [_midpoint((w / mass).log() if self.log_space and w != 0 else w / mass) for w in weights]
        return self._agree(self._posterior(prior, temperature, loss), best, prior, temperature, loss)

    def sequential(
        self, prior: Floats, first: Floats, second: Floats, temperature: float
    ) -> list[Comparison]:
        """The update by the first loss and then the second = the update by their sum"""
        in_turn = self._posterior(prior, temperature, first, second)
        at_once = self._posterior(prior, temperature, np.add(first, second).tolist())
        return self._agree(in_turn, at_once, prior, temperature, first, second)

    def order(self, prior: Floats, first: Floats, second: Floats, temperature: float) -> list[Comparison]:
        """The update by the first loss and then the second = the update in the other order"""
        forward = self._posterior(prior, temperature, first, second)
        backward = self._posterior(prior, temperature, second, first)
        return self._agree(forward, backward, prior, temperature, first, second)

    def shift(self, prior: Floats, loss: Floats, temperature: float, constant: float) -> list[Comparison]:
        """update(prior, loss + constant, temperature) = update(prior, loss, temperature)"""
        shifted = [entry + constant for entry in loss]
        after, before = (self._posterior(prior, temperature, losses) for losses in (shifted, loss))
        return self._agree(after, before, prior, temperature, shifted, loss)

    def _mass(self, entry: float) -> arb:
        return arb(0) if entry == -math.inf else arb(entry).exp() if self.log_space else arb(entry)


def _midpoint(ball: arb) -> Fraction:
    """The midpoint as a rational, clamped to 2^±4096 so that a wild result stays cheap to write."""
    limit = arb(2) ** 4096
    if not abs(ball) < limit:
        return Fraction(2**4096)
    return Fraction(0) if abs(ball) < 1 / limit else as_fraction(ball.mid().fmpq())


def update_suite(
    id: str,
    update: Callable[..., Any],
    /,
    *,
    log_space: bool = False,
    dtype: Any = "float64",
    roundings: float = 64,
    known: Known | None = None,
) -> list[Claim]:
    """Claims that `update(prior, loss, temperature)` is the posterior ∝ prior·exp(−temperature·loss).

    With `log_space`, the prior and the result are logarithms. The claims are `<id>-normalised`, `-optimal`,
    `-sequential`, `-order` and `-shift`.
    """
    format = format_of(dtype)
    subjects = {n: Subject("update", update, ("prior", "loss", "temperature"), (n,), format) for n in _SIZES}
    tested = _Update(subjects, log_space, format)
    draws: Draws = {
        tested.normalised: tested.draw_one,
        tested.optimal: tested.draw_one,
        tested.sequential: tested.draw_two,
        tested.order: tested.draw_two,
        tested.shift: tested.draw_shifted,
    }
    return suite(id, draws, subjects.values(), [], format, roundings, known)
