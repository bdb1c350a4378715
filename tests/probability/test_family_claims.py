"""The claims about families notice a family that misstates a piece of itself."""

from dataclasses import replace

import pytest
from flint import fmpq
from hypothesis import find

from verify import (
    Binomial,
    Categorical,
    Exponential,
    Family,
    FiniteSupport,
    InverseGaussian,
    Poisson,
    Verdict,
    claims_over,
    decide,
    examine,
    exp,
    families,
    reals,
)
from verify.probability.boundary import FavouringBoundary
from verify.run.loading import catalogue_path, load
from verify.strategies import families_with_boundary


class OpenCore(Poisson):
    core = reals(above=0)


class NarrowParameters(Exponential):
    parameters = reals(below=-1)


class Unnormalized(Poisson):
    def log_partition(self, b):
        return exp(b) - 1


class WrongVariance(Exponential):
    def variance(self, y):
        return y


@pytest.mark.parametrize(
    ("id", "family"),
    [
        ("core-extreme-point", OpenCore()),
        ("family-normalized", NarrowParameters()),
        ("family-normalized", Unnormalized()),
        ("fisher-mean", WrongVariance()),
        ("variance-determines-family", WrongVariance()),
    ],
)
def test_a_misstated_family_is_refuted(id, family):
    [claim] = [entry.claim for entry in load([catalogue_path()]) if entry.claim.id == id]
    assert examine(replace(claim, parameters={"family": family})).verdict is Verdict.REFUTED


@pytest.mark.parametrize(("kind", "option"), families().options.items(), ids=families().options)
def test_the_families_with_boundary_are_those_with_an_extreme_point_in_the_core(kind, option):
    family = option if isinstance(option, Family) else find(option, lambda _: True)
    has_boundary = any(decide(family.core.contains(point)) for point in family.extreme_points)
    assert has_boundary == (kind in families_with_boundary().options)


@pytest.mark.parametrize(("family", "has_boundary"), [(Poisson(), True), (Exponential(), False)])
def test_only_a_family_with_a_boundary_gets_the_claims_about_it(family, has_boundary):
    ids = {claim.id for claim in claims_over(family, name="own")}
    assert "bregman-identity-for-own" in ids
    assert ("bregman-identity-on-the-boundary-for-own" in ids) == has_boundary


@pytest.mark.parametrize(
    ("family", "own", "places"),
    [
        (Binomial(3), [1], [[1], [3], [0]]),
        (Exponential(), [1], [[1], [1], [1]]),
        (Categorical(2), [1, 1], [[fmpq(1, 2)] * 2, [1, 0], [0, 1]]),
        (FiniteSupport(((0,), (1,), (5,)), (1, 1, 1)), [1, 1, 1], [[2], [5], [0]]),
    ],
)
def test_a_draw_stays_or_moves_to_the_last_or_the_first_face(family, own, places):
    domain = FavouringBoundary(family.core)
    assert [list(domain.place([*map(fmpq, own), fmpq(choice)])) for choice in range(3)] == places


def test_only_a_finite_mean_counts_as_one():
    assert decide(InverseGaussian(1).has_mean(-1))
    assert decide(~InverseGaussian(1).has_mean(0))
    assert decide(Categorical(2).has_mean([1, 0]))
