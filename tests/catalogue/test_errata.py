"""What the words of an erratum say beyond its witness."""

from fractions import Fraction as F

import pytest

from verify import FiniteSupport, Settings, Vector, Verdict
from verify.report.html.matrix import by_family
from verify.run.examine import examine
from verify.run.loading import catalogue_path, load


@pytest.mark.parametrize(
    ("weights", "x0", "x1", "s", "expected"),
    [
        ({0: 1, 1: 10, 2: 1}, F(1, 2), F(3, 2), F(1, 2), [0.6356, 0.5301]),
        ({0: 1, 1: 1, 10: 1}, F(1, 4), F(1), F(1, 3), [0.0594, 0.0557]),
    ],
)
def test_the_jensen_gap_exceeds_the_chernoff_information_on_a_finite_support(weights, x0, x1, s, expected):
    family = FiniteSupport(tuple((point,) for point in weights), tuple(map(F, weights.values())))
    x0, x1, middle = (Vector([x]) for x in (x0, x1, (1 - s) * x0 + s * x1))
    gap = (1 - s) * family.divergence(x0, middle) + s * family.divergence(x1, middle)
    assert [round(float(side), 4) for side in (gap, family.chernoff_information(x0, x1))] == expected


def test_the_run_finds_that_too():
    [printed] = [e.claim for e in load([catalogue_path()]) if e.claim.id == "jensen-gap-bound-as-printed"]
    cells = by_family(examine(printed, Settings(proofs=False)))
    false = {name for name, cell in cells.items() if cell.verdict is Verdict.REFUTED}
    assert false == {"inverse-gaussian", "finite-support"}
