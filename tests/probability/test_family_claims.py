"""The claims about families notice a family that misstates a piece of itself."""

from dataclasses import replace

import pytest

from verify import Exponential, Poisson, Verdict, examine, exp, reals
from verify.run.loading import catalogue_path, load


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
