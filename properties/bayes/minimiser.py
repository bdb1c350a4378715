"""The minimiser of J on a finite space, seen from close by, and by an optimiser that knows no formula."""

from __future__ import annotations

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from verify import (
    Atoms,
    Expr,
    Let,
    Model,
    TemperedUpdate,
    TrivialIf,
    Vector,
    check,
    claim,
    implies,
    reals,
    sizes,
    total,
    trivial_if,
    variational_objective,
)
from verify.strategies import shapes

from ..plots import objective_around_minimiser
from .spaces import Finite, setting
from .variational import OPTIMALITY

_USES = ("update-admissible", "variational-identity", "gibbs-inequality")


@claim(
    "variational-optimality-nearby",
    names="The update beats its near neighbours",
    plot=objective_around_minimiser,
    source=OPTIMALITY,
    covers=["variational-optimality"],
    uses=_USES,
    size=sizes(2, 6),
)
def variational_optimality_nearby(let: Let, size: int) -> Expr:
    """On a finite space, the update q and any other probability ν have J((1−ε)·q + ε·ν) > J(q) for 0 < ε ≤ 1,
    however small ε is.
    """
    space = Finite(size)
    prior, loss, w = setting(let, space)
    rival, share = space.probability(let, "rival"), let("epsilon", reals(above=0, at_most=1))
    update = TemperedUpdate(prior, loss, w)
    q, nu = (Vector(measure.density(k) for k in range(size)) for measure in (update, rival))
    nearby = Atoms(range(size), (1 - share) * q + share * nu)
    return implies(
        nu != q, variational_objective(nearby, prior, loss, w) > variational_objective(update, prior, loss, w)
    )


class Problem(Model):
    weights: tuple[int, ...]
    losses: tuple[Fraction, ...]
    temperature: Fraction


def _problem(atoms: list[tuple[int, Fraction]], temperature: Fraction) -> Problem:
    # The first two atoms have mass, so that there is something to minimise.
    weights = tuple(max(weight, int(index < 2)) for index, (weight, _) in enumerate(atoms))
    return Problem(weights, tuple(loss for _, loss in atoms), temperature / 4)


_ATOMS = st.tuples(st.integers(0, 20), st.builds(Fraction, st.integers(-20, 20), st.integers(4, 16)))


def _scipy_minimiser(problem: Problem) -> list[Fraction]:
    """Minimise J over the simplex by sequential quadratic programming, starting from the uniform law."""
    from scipy.optimize import minimize

    prior = np.array(problem.weights) / sum(problem.weights)
    support = prior > 0
    cost = np.array([float(problem.temperature * loss) for loss in problem.losses])[support] - np.log(
        prior[support]
    )

    def objective(nu: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        return nu @ (cost + np.log(nu)), cost + np.log(nu) + 1

    size = len(cost)
    found = np.zeros(len(prior))
    found[support] = minimize(
        objective,
        np.full(size, 1 / size),
        jac=True,
        method="SLSQP",
        bounds=[(1e-14, 1)] * size,
        constraints={"type": "eq", "fun": lambda nu: nu.sum() - 1, "jac": np.ones_like},
        options={"ftol": 1e-15, "maxiter": 200},
    ).x
    masses = list(map(Fraction, found))
    return [mass / sum(masses) for mass in masses]


@check(
    "variational-optimality-by-optimiser",
    names="A numerical optimiser finds nothing better than the update",
    source=OPTIMALITY,
    covers=["variational-optimality"],
    uses=_USES,
    problem=st.builds(_problem, st.lists(_ATOMS, min_size=2, max_size=6), shapes()),
    variants={"temperature 1% too high": {"overheat": Fraction(101, 100)}},
)
def variational_optimality_by_optimiser(problem: Problem, overheat: Fraction = Fraction(1)) -> TrivialIf:
    """A numerical search for the least J among the probabilities on a finite space ends no lower than J(q),
    where q is the update.

    The search is by sequential quadratic programming, and counts only if it ends within 10⁻⁶ of q. To stop
    short is no evidence for or against the theorem.
    """
    points, w = range(len(problem.weights)), problem.temperature
    prior = Atoms(points, Vector(problem.weights) / sum(problem.weights))
    loss, found = Atoms(points, problem.losses).density, Atoms(points, _scipy_minimiser(problem))
    update = TemperedUpdate(prior, loss, overheat * w)
    no_lower = variational_objective(found, prior, loss, w) >= variational_objective(update, prior, loss, w)
    distance = total(abs(found.density(k) - update.density(k)) for k in points)
    return trivial_if(distance >= Fraction(1, 10**6), no_lower)
