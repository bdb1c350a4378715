from fractions import Fraction
from itertools import product as pairs
from random import Random

import mpmath
import pytest
from fixed_precision import at_bits
from flint import arb, fmpq

from verify import (
    Settings,
    Simplex,
    Vector,
    claim,
    cos,
    enclose,
    entropy,
    examine,
    exp,
    kl,
    log,
    maximum,
    minimum,
    product,
    rational,
    reals,
    sin,
    sqrt,
    total,
    tv,
    where,
)
from verify.analysis.simplex_extrema import simplex_infimum, simplex_supremum
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.numbers.reals import INF, NEG_INF, precision
from verify.kernel.numbers.truth import Undecided, Undefined
from verify.probability.divergences import chi2, hellinger2, js, renyi

P, Q, H = Vector([3, 2, 1]) / 6, Vector([1, 0, 1]) / 2, Vector([1, 3, -2])
GAME = Vector([[3, -1, 0], [-2, 4, 1], [0, 1, -3]])
# A Z channel, and an input that is too noisy to use.
W = Vector([[4, 0], [2, 2], [3, 1]]) / 4
HUGE = rational("1e40")


KNOWN = {
    "entropy": (entropy, log(3)),
    "Gibbs": (lambda r: r @ H - kl(r, P), log(P @ exp(H))),
    "Gibbs on a face": (lambda r: r @ H - kl(r, Q) / 3, log(Q @ exp(3 * H)) / 3),
    "cold": (lambda r: r @ H * HUGE - kl(r, P), 3 * HUGE - log(3)),
    "hot": (lambda r: r @ H - HUGE * kl(r, P), HUGE * log(P @ exp(H / HUGE))),
    "capacity": (lambda r: entropy(r @ W) - r @ [entropy(row) for row in W], log(Fraction(5, 4))),
    "capacity by rows": (lambda r: r @ [kl(row, r @ W) for row in W], log(Fraction(5, 4))),
    "capacity by the joint law": (
        lambda r: kl([x * row for x, row in zip(r, W, strict=True)], [x * (r @ W) for x in r]),
        log(Fraction(5, 4)),
    ),
    "likelihood": (lambda r: P @ log(r), -entropy(P)),
    "roots": (lambda r: sqrt(r) @ [1, 2, 3], sqrt(14)),
    "convex": (lambda r: kl(r, P), log(6)),
    "log-sum-exp": (lambda r: -log(total(exp(r))), -log(3) - Fraction(1, 3)),
    "Rényi": (lambda r: -renyi(3, r, P) - 1, -1),
    "Hellinger": (lambda r: 1 - hellinger2(r, Q), 1),
}


@pytest.mark.parametrize("name", KNOWN)
def test_a_supremum_holds_its_closed_form(name):
    function, closed_form = KNOWN[name]
    value = at_bits(simplex_supremum(function, 3))
    with precision(600):
        assert arb(value).rel_accuracy_bits() >= 140
        assert arb(value).overlaps(arb(at_bits(rational(closed_form), 600)))


@pytest.mark.parametrize(
    ("function", "value"),
    [
        (lambda r: r @ H, 3),
        (lambda r: -kl(r, Q), 0),
        (lambda r: -kl(P, r), 0),
        (lambda r: minimum(r @ GAME), fmpq(1, 2)),
        (lambda r: r @ H - 3 * tv(r, P), fmpq(3, 2)),
        (product, fmpq(1, 27)),
        (total, 1),
        (lambda r: kl(r, Q), INF),
        (lambda r: -log(r[0]), INF),
        (lambda r: -kl(r, [1, 0, 0]) - kl(r, [0, 1, 0]), NEG_INF),
        (lambda r: maximum(r @ H - kl(r, [1, 0, 0]), r @ H - kl(r, [0, 1, 0])), 3),
        (lambda r: where(r[0] > 0, r @ H, 7 * r[2]), 7),
    ],
)
def test_a_simple_supremum_is_exact(function, value):
    found = at_bits(simplex_supremum(function, 3))
    assert type(found) is not arb
    assert found == value


def test_the_reversed_divergence_agrees_with_mpmath():
    with mpmath.workdps(60):
        p, h = [mpmath.mpf(k) / 6 for k in (3, 2, 1)], [1, 3, -2]
        level = mpmath.findroot(lambda t: sum(a / (t - b) for a, b in zip(p, h, strict=True)) - 1, 3.5)
        value = level - 1 - sum(a * mpmath.log(level - b) for a, b in zip(p, h, strict=True))
        gap = at_bits(simplex_supremum(lambda r: r @ H - kl(P, r), 3) - rational(mpmath.nstr(value, 55)))
    assert abs(gap) < 1e-45


def random_objective(random):
    def weights():
        counts = [random.choice([0, 1, 2, 5]) for _ in range(2)] + [random.randint(1, 4)]
        return Vector(random.sample(counts, 3)) / sum(counts)

    def term():
        p, h = weights(), Vector([random.randint(-3, 3) for _ in range(3)])
        choices = [
            *(lambda r, d=d: d(r, p) for d in (kl, tv, js, chi2, hellinger2)),
            lambda r: kl(p, r),
            lambda r: renyi(Fraction(1, 2), r, p),
            lambda r: entropy(r),
            lambda r: (r @ h) * (r @ p),
            lambda r: (r @ h) ** 3,
            lambda r: maximum(r @ h, 0) ** 2,
            lambda r: minimum(r * h),
            lambda r: sqrt(minimum(r) + r @ p),
            lambda r: log(total(exp(r * h))),
            lambda r: sin(r @ h) * cos(r[0]),
            lambda r: (r @ h) ** 2 / (1 + r @ p),
            lambda r: sqrt(r[0] * r[1]),
            lambda r: exp(-tv(r, p)),
        ]
        return random.choice([-5, -1, -1, 1]), random.choice(choices)

    terms = [term() for _ in range(random.randint(1, 3))]
    return lambda r: total(weight * part(r) for weight, part in terms)


@pytest.mark.parametrize("seed", range(40))
def test_no_point_lies_above_the_supremum_and_some_come_close(seed):
    node, steps = simplex_supremum(random_objective(Random(seed)), 3), 24
    function = node.data.function.compiled(real_arithmetic)
    try:
        top, values = at_bits(node, 64), []
    except (Undecided, Undefined):
        return
    for i, j in pairs(range(steps + 1), repeat=2):
        if i + j <= steps:
            point = fmpq(i, steps), fmpq(j, steps), fmpq(steps - i - j, steps)
            try:
                values.append(float(function(*point, *map(at_bits, node.args))))
            except Undefined:
                continue
    if top is INF or top is NEG_INF:
        assert max(values) == float(top)
    else:
        assert float(arb(top).lower()) - 0.5 < max(values) < float(arb(top).upper()) + 1e-12


def test_branch_and_bound_encloses_a_maximum_of_neither_kind():
    value = at_bits(simplex_supremum(lambda r: sin(5 * r[0]) + sin(4 * r[1]), 3))
    assert value.contains(2)
    assert value.rad() < 1e-4
    with pytest.raises(Undecided, match="concave or convex"):
        at_bits(simplex_supremum(lambda r: sin(5 * r[0]) + sin(4 * r[1]), 5))


def test_an_objective_needs_a_value_inside_the_simplex():
    with pytest.raises(Undefined):
        enclose(simplex_infimum(lambda r: log(r[0] - r[1]), 3))
    with pytest.raises(ValueError, match="size must be"):
        simplex_supremum(entropy, 0)


@pytest.mark.parametrize(
    ("divergence", "scale", "verdict"),
    [
        (kl, 1, "tested"),
        (kl, 1 + Fraction(1, 10**12), "refuted"),
        (lambda r, p: kl(p, r), 1, "refuted"),
    ],
)
def test_the_variational_formula_and_its_neighbours(divergence, scale, verdict):
    @claim("donsker-varadhan")
    def formula(let):
        p, h = let("p", Simplex(4)), let("h", reals(), size=4)
        return simplex_supremum(lambda r: r @ h - scale * divergence(r, p), 4) == log(p @ exp(h))

    assert examine(formula, Settings(cases=60)).verdict.value == verdict
