"""The cases of the theorems on F_m are sharp enough to refute their near misses."""

from dataclasses import replace
from fractions import Fraction

import pytest

from properties.mdl import proper_posteriors as theorems
from verify import Settings, examine
from verify.search.mutants.mutation import mutants_of


@pytest.mark.parametrize(
    ("claim", "mutant"),
    [
        (theorems.fm_convex, "without the upper bound of s"),
        (theorems.fm_increasing, "sign: m + 1 → m - 1"),
        (theorems.fm_extension, "index: m + further → m + (further + 1)"),
        (theorems.prediction_prefix_closed, "index: rational(k) → rational(k + 1)"),
        (theorems.common_initial_sequence, "swap: between(x1, x2,"),
        (theorems.common_initial_sequence, "without nu1.is_proper(x1, m1)"),
    ],
    ids=lambda value: getattr(value, "id", value),
)
@pytest.mark.slow
def test_a_near_miss_is_refuted(claim, mutant):
    false = next(changed for name, changed in mutants_of(claim).items() if name.startswith(mutant))
    assert examine(replace(false, proofs=()), Settings(proofs=False)).verdict == "refuted"


@pytest.mark.parametrize("margin", [Fraction(0), Fraction(1, 10**29)])
def test_points_lie_on_the_edge_and_next_to_it(margin):
    def keeps_away(let, space):
        x, edge = space.point(let, "x"), space.improper.c / space.m
        return (x != edge) if not margin else (x <= edge) | (x > edge + margin)

    spaces = theorems.fm_increasing.kinds["exponential-closed-edge"]
    claim = replace(theorems.fm_increasing, body=keeps_away, parameters=spaces, proofs=())
    assert examine(claim, Settings(proofs=False)).verdict == "refuted"
