from typing import ClassVar

from hypothesis import strategies as st

import verify as v
from verify.search.mutants.mutation import mutants_of

CI = v.Settings(profile="ci", cases=200)


def statuses(claim):
    return {mutant["name"]: mutant["status"] for mutant in v.examine(claim, CI).mutants["list"]}


def test_each_sort_of_mutant():
    offset = 1

    @v.claim("scratch", n=v.sizes(1, 4))
    def claim(let, n):
        t = let("t", v.reals(above=0))
        return n * v.log(t) >= n * (offset - 1 / t)

    found = statuses(claim)
    assert found["sign: offset - 1 / t → offset + 1 / t"] == "refuted"
    assert found["constant: 1 / t → 2 / t"] == "survived"
    assert found["swap: 1 / t → t / 1"] == "refuted"
    assert found["index: n * v.log(t) → (n + 1) * v.log(t)"] == "refuted"
    assert (
        found["strict: n * v.log(t) >= n * (offset - 1 / t) → n * v.log(t) > n * (offset - 1 / t)"]
        == "refuted"
    )
    assert found["without the lower bound of t"] == "undefined"
    assert list(mutants_of(claim)) == list(found)


def test_undefined_mutants_do_not_count():
    mutants = v.examine(
        v.claim("scratch")(lambda let: v.log(x := let("x", v.reals(above=0))) < x), CI
    ).mutants
    assert "undefined" in [mutant["status"] for mutant in mutants["list"]]
    assert mutants["tried"] == sum(mutant["status"] != "undefined" for mutant in mutants["list"])


def test_a_dropped_hypothesis_keeps_a_short_witness():
    @v.claim("scratch")
    def claim(let):
        x, y = let("x", v.reals(above=0)), let("y", v.reals(above=0))
        let.assume(x < y)
        return x**2 < y**2

    by_name = {mutant["name"]: mutant for mutant in v.examine(claim, CI).mutants["list"]}
    assert by_name["without x < y"]["counterexample"]["point"] == {"x": "1", "y": "1"}
    assert by_name["without the lower bound of x"]["counterexample"]["point"]["x"].startswith("-")
    assert by_name["without the lower bound of y"]["status"] == "survived"


def test_the_variants_of_a_check_are_its_mutants():
    variants = {"false": lambda n: n < 5, "true": lambda n: n < 99, "raises": lambda n: n / 0}
    claim = v.check("scratch", n=v.sizes(0, 9), variants=variants)(lambda n: n < 10)
    assert statuses(claim) == {"false": "refuted", "true": "survived", "raises": "undefined"}


def test_the_quick_profile_makes_none():
    claim = v.claim("scratch")(lambda let: let("x", v.reals(above=0)) + 1 > 1)
    assert v.examine(claim).mutants == {"tried": 0, "refuted": 0}


def test_a_model_with_an_unset_class_variable():
    class Shape(v.Model):
        unset: ClassVar[int]
        size: int

    claim = v.check("scratch", shape=st.builds(Shape, st.integers(0, 9)))(lambda shape: shape.size < 5)
    assert v.examine(claim).witness == {"shape.size": "5"}
