"""The pictures in the report. Each is computed by the code that the claims check."""

from __future__ import annotations

import math
from fractions import Fraction

from verify import (
    Atoms,
    Bernoulli,
    Curve,
    Density,
    Exponential,
    InverseGaussian,
    Plot,
    Poisson,
    Prior,
    TemperedUpdate,
    Truth,
    Vector,
    decide,
    float64,
    jeffreys_integral,
    log,
    normalizer,
    reals,
    regret_expansion,
    shtarkov_sum,
    variational_objective,
)


def growing_sets() -> Plot:
    prior = Prior(Exponential(), Density(lambda y: 3 / y - 2 * log(y), reals(above=0)))
    grid = [(Fraction(step, 4), m) for step in range(1, 17) for m in range(1, 7)]
    proper = {point: decide(prior.is_proper(*point)) for point in grid}
    labels = {Truth.TRUE: "in F_m: the posterior is proper", Truth.FALSE: "not in F_m"}
    return Plot(
        "F_m grows with m",
        "average x",
        "observations m",
        [
            Curve(label, [point for point in grid if proper[point] is truth], dots=True)
            for truth, label in labels.items()
        ],
        "Exponential data, and the improper prior of density exp(3/y)/y². Each row is one set F_m.",
    )


def regret_and_expansion() -> Plot:
    coin, lengths = Bernoulli(), [2**power for power in range(9)]
    volume = jeffreys_integral(coin)
    return Plot(
        "The minimax regret approaches its expansion",
        "observations n",
        "regret, in nats",
        [
            Curve("minimax regret", [(n, log(shtarkov_sum(coin, n))) for n in lengths]),
            Curve("½·ln(n/2π) + ln J", [(n, regret_expansion(coin, n, volume)) for n in lengths]),
        ],
        "The Bernoulli family over all its means. The regret is the logarithm of the Shtarkov sum.",
        log_x=True,
    )


def gap_and_chernoff_information() -> Plot:
    family, x0, x1 = InverseGaussian(Fraction(1)), 1, 4
    gaps = []
    for s in (Fraction(step, 40) for step in range(41)):
        middle = (1 - s) * x0 + s * x1
        gaps.append((s, (1 - s) * family.divergence(x0, middle) + s * family.divergence(x1, middle)))
    bound = family.chernoff_information(x0, x1)
    return Plot(
        "The Jensen gap crosses its printed bound",
        "share s",
        "nats",
        [Curve("Jensen gap G_s", gaps), Curve("Chernoff information C", [(0, bound), (1, bound)])],
        "The inverse Gaussian of shape 1, with x₀ = 1 and x₁ = 4. The printed bound fails where G_s > C.",
    )


def objective_around_minimiser() -> Plot:
    points, w = range(2), 1
    prior, loss = Atoms(points, Vector([1, 1]) / 2), Atoms(points, [0, 1]).density
    shares = [Fraction(step, 40) for step in range(41)]
    objective = [(p, variational_objective(Atoms(points, [p, 1 - p]), prior, loss, w)) for p in shares]
    update, least = TemperedUpdate(prior, loss, w), -log(normalizer(prior, loss, w))
    return Plot(
        "The objective is least at the tempered update",
        "mass of ν on the first point",
        "J(ν), in nats",
        [
            Curve("J(ν)", objective),
            Curve("−ln Z", [(0, least), (1, least)]),
            Curve("the update q", [(update.density(0), variational_objective(update, prior, loss, w))], True),
        ],
        "Two points of equal prior mass, with the losses 0 and 1, at temperature 1.",
    )


def error_against_input() -> Plot:
    naive, ours = [], []
    for step in range(1, 53):
        x = 1 + 1.7**-step
        true = Poisson().divergence(Fraction(x), Fraction(1))
        naive.append((x - 1, abs(Fraction(x * math.log(x) - x + 1) / true - 1)))
        ours.append((x - 1, abs(Fraction(float(float64.poisson_divergence(x, 1.0))) / true - 1)))
    return Plot(
        "Float error against input",
        "x − 1",
        "relative error",
        [Curve("verify.float64", ours, dots=True), Curve("x·ln x − x + 1 in floats", naive, dots=True)],
        "The Poisson divergence D(x‖1), against its enclosure. The plain formula cancels as x nears 1.",
        log_x=True,
        log_y=True,
    )
