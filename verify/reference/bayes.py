"""The generalized Bayes update and its variational objective."""

from functools import partial

from mpmath import mp

from verify.reference.accuracy import GUARD_DIGITS, Function, OutOfReach, Point, Real
from verify.reference.measures import Measure, log_weight


class _NotAbsolutelyContinuous(Exception):
    pass


def normalizer(prior: Measure, loss: Function, temperature: Real) -> Real:
    """Z = ∫ exp(−temperature · loss) d prior"""
    return prior.reweighted(lambda point: -temperature * loss(point)).total_mass()


def update(prior: Measure, loss: Function, temperature: Real) -> Measure:
    """exp(−temperature · loss) · prior / Z"""
    total = normalizer(prior, loss, temperature)
    if not 0 < total < mp.inf:
        raise OutOfReach(f"there is no update: the normalizer is {total}")
    with mp.extradps(GUARD_DIGITS):
        log_total = mp.log(total)
    return prior.reweighted(lambda point: -temperature * loss(point) - log_total)


def kl(candidate: Measure, prior: Measure) -> Real:
    """∫ log(d candidate / d prior) d candidate, for two measures of one type on the same points."""
    return expected_log_ratio(candidate, partial(log_weight, candidate), partial(log_weight, prior))


def objective(candidate: Measure, prior: Measure, loss: Function, temperature: Real) -> Real:
    """temperature · E loss + KL(candidate ‖ prior)"""
    return temperature * candidate.integrate(loss) + kl(candidate, prior)


def expected_log_ratio(measure: Measure, log_p: Function, log_q: Function, mass: Real = None) -> Real:
    """∫ log(p/q) d measure; infinite if q vanishes on its support. A known `mass` checks the quadrature."""

    def integrands(point: Point) -> tuple[Real, Real]:
        denominator = log_q(point)
        if denominator == mp.ninf:
            raise _NotAbsolutelyContinuous
        return log_p(point) - denominator, 1

    try:
        value, found = measure.integrals(integrands) or (mp.zero, mp.zero)
    except _NotAbsolutelyContinuous:
        return mp.inf
    if mass is not None and not abs(found - mass) < mp.eps ** (mp.mpf(2) / 3):
        raise OutOfReach(f"the total mass came out as {found}, not {mass}")
    return +value
