"""Different draws can make one case of a check."""

from hypothesis import strategies as st

from verify import check, examine


def test_a_repeated_case_is_judged_once():
    judged = []

    @check("remainders", n=st.integers(0, 1000).map(lambda n: n % 5))
    def remainders(n):
        judged.append(n)
        return n < 5

    assert examine(remainders).cases.decided == 5
    assert sorted(judged) == [0, 1, 2, 3, 4]
