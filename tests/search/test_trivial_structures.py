"""A structure whose cases say nothing leaves its share to the others."""

import pytest

from verify import claim, erf, reals, sizes, trivial_if
from verify.run.examine import examine
from verify.search.settings import Settings


@pytest.mark.parametrize("telling", [1, 2, 3, 4])
def test_one_telling_structure_supplies_all_the_cases(telling):
    @claim("square", n=sizes(1, 4))
    def square(let, n):
        return trivial_if(n != telling, erf(let("x", reals())) < 1 + n)

    assert examine(square, Settings(cases=40, proofs=False)).verdict == "tested"
