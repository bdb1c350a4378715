"""Shtarkov sums, taken over the law of the sum of the observations and not over their sequences."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass
from typing import Any

from flint import fmpq

from verify.analysis.approximation import Converter
from verify.analysis.series import series
from verify.kernel.binders import Lambda, bind
from verify.kernel.domains import Interval
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.graph import Expr, Routine, as_expr, inf, model_call
from verify.kernel.numbers.reals import ZERO, Real, exact
from verify.kernel.operators.elementary import exp, log, xlogy
from verify.kernel.operators.logic import where
from verify.kernel.operators.special import binomial, hyp0f1, loggamma
from verify.kernel.vectors import Vector
from verify.probability.families import Categorical, Family, FiniteSupport
from verify.probability.families.continuous import Gamma, Gaussian, InverseGaussian, Tweedie
from verify.probability.families.discrete import Binomial, NegativeBinomial, Poisson
from verify.probability.field_checks import integer
from verify.probability.measures import Atoms, Density, Measure
from verify.reference import regret as reference
from verify.theory.sequences import best_density, best_mean, check_restriction, log_best_density

# Of n, and in a binomial family of n·trials.
MAX_HORIZON = 100_000
# Up to this many trials in all, a sum is an exact rational. Past it, a ball is much quicker.
MAX_EXACT_TRIALS = 200
# Each distinct sum in a `FiniteSupport` family costs a certified root.
MAX_SUMS, MAX_FINITE_HORIZON = 2000, 100


def shtarkov_sum(family: Family, n: int, *, over: Interval | None = None) -> Expr:
    """Σ over all xⁿ of the greatest Pʸ(xⁿ) with y in `over`; for continuous data, the integral.

    Its logarithm is the minimax regret. It is inf where it diverges.

    >>> from verify import Bernoulli, enclose
    >>> enclose(shtarkov_sum(Bernoulli(), 3))
    26/9
    """
    n = integer("n", n, 1, MAX_HORIZON)
    check_restriction(family, over)

    def twin(convert: Converter) -> Any:
        ends = None if over is None else convert([over.lower, over.upper])
        return reference.shtarkov_sum(convert(family), convert(family.base), n, ends)

    arguments = (as_expr(n),) if over is None else (as_expr(n), over.lower, over.upper)
    return model_call("shtarkov_sum", arguments, _formula(family, n, over), twin, model=(family,))


def _formula(family: Family, n: int, over: Interval | None) -> Expr:
    match family:
        case Binomial():
            return _binomial(family, n, over)
        case Categorical():
            # The recurrence in the number of cells is Kontkanen and Myllymäki's (2007).
            fewer, current = as_expr(1), _binomial(Binomial(1), n, None)
            for cells in range(1, family.cells - 1):
                fewer, current = current, current + n * fewer / cells
            return current
        case FiniteSupport():
            _check_sums(family, n)
            term, parameters = bind(lambda *s: best_density(family, Vector(s), n), family.dimension)
            return Expr("routine", parameters, _OverSums(family, n, term))
    result = _convolved_base(family, n).reweighted(lambda s: log_best_density(family, s, n, over)).mass
    if n > 1 and over is None:
        # The sum grows with n, and at n = 1 its tails are the easiest to read.
        return where(_formula(family, 1, None) < inf, result, inf)
    return result


def _binomial(family: Binomial, n: int, over: Interval | None) -> Expr:
    trials = integer("n·trials", n * family.trials, 1, MAX_HORIZON)

    def term(k: Expr) -> Any:
        if trials <= MAX_EXACT_TRIALS:
            return binomial(trials, k) * best_density(family, k, n, over)
        p = best_mean(k / n, over) / family.trials
        ways = loggamma(trials + 1) - loggamma(k + 1) - loggamma(trials - k + 1)
        return exp(ways + xlogy(k, p) + xlogy(trials - k, 1 - p))

    return series(term, 0, trials + 1)


def _convolved_base(family: Family, n: int) -> Measure:
    """The measure whose log partition function is n·A."""
    if n == 1:
        return family.base
    match family:
        case Gaussian():
            return Gaussian(n * family.known_variance).base
        case Gamma():
            return Gamma(n * family.shape).base
        case InverseGaussian():
            return InverseGaussian(n**2 * family.shape).base
        case NegativeBinomial():
            return NegativeBinomial(n * family.successes).base
        case Poisson():
            return family.base.reweighted(lambda s: s * log(n))
        case Tweedie():
            return Atoms([0], [1]) + Density(lambda s: log(4 * n * hyp0f1(2, 4 * n * s)), family.means)
    raise ValueError(f"n must be 1 in the {family.name} family, as the law of its sums is not known; got {n}")


def _check_sums(family: FiniteSupport, n: int) -> None:
    integer("n", n, 1, MAX_FINITE_HORIZON)
    in_box = math.prod(n * (max(axis) - min(axis)) + 1 for axis in zip(*family.points, strict=True))
    sums = min(in_box, math.comb(n + len(family.points) - 1, n))
    if sums > MAX_SUMS:
        raise ValueError(f"n = {n} gives up to {sums} distinct sums, and the limit is {MAX_SUMS}")


@dataclass(frozen=True)
class _OverSums(Routine):
    """Σ term(s) against the n-fold convolution of the base measure."""

    family: FiniteSupport
    n: int
    term: Lambda
    name = "shtarkov_sum"

    def enclose(self, *parameters: Real) -> Real:
        atoms = list(zip(self.family.points, map(exact, self.family.weights), strict=True))
        masses: dict[tuple[int, ...], Any] = {(0,) * self.family.dimension: 1}
        for _ in range(self.n):
            earlier, masses = masses, Counter()
            for summed, mass in earlier.items():
                for point, weight in atoms:
                    masses[tuple(a + b for a, b in zip(summed, point, strict=True))] += mass * weight
        term = self.term.compiled(real_arithmetic)
        return sum((mass * term(*map(fmpq, summed), *parameters) for summed, mass in masses.items()), ZERO)
