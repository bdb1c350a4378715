import pytest
from hypothesis import strategies as st

import verify as v
from verify.run.baseline.digest import ranges_digest, statement_digest
from verify.run.loading import claims_in

FILES = {
    "__init__": "",
    "claims": """
from hypothesis import strategies as st
from verify import check, claim, reals, typed_claim
from verify.strategies import sizes
from . import shapes, under_test
from .plain import LIMIT, bound
from .shapes import small

WEIGHTS = {}
WEIGHTS["a"] = 1

def total(xs):
    return sum(xs[1:]) + xs[0]

@claim("formula", m=sizes(1, 8))
def formula(let, m):
    xs = let("x", reals(above=0), size=m)
    let.assume(xs[0] < 7)
    return total(xs) > bound(xs[0])

@check("check", n=small(), k=st.integers(0, LIMIT).filter(bool))
def checked(n, k):
    return under_test.f(n) * WEIGHTS["a"] >= shapes.least()

def make(id, most):
    @check(id, n=st.integers(0, most))
    def body(n):
        return n >= 0

make("made", 11)
typed_claim("y*y >= 0", id="typed", where="y > 2")
""",
    "shapes": """
from hypothesis import strategies as st
@st.composite
def small(draw):
    return draw(st.integers(0, 20))
def least():
    return -3
""",
    "plain": "LIMIT = 30\ndef bound(x):\n    return x / 2\n",
    "under_test": "def f(n):\n    return n + 100\n",
}


def digests(folder, old="", new=""):
    package = folder / f"package_{folder.name}"
    package.mkdir()
    assert any(old in text for text in FILES.values())
    for name, text in FILES.items():
        (package / f"{name}.py").write_text(text.replace(old, new))
    return {claim.id: statement_digest(claim) for claim in claims_in(package / "claims.py")}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return digests(tmp_path_factory.mktemp("original"))


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("total(xs) >", "total(xs) >=", {"formula"}),
        ("above=0", "above=1", {"formula"}),
        ("< 7", "< 6", {"formula"}),
        ("sizes(1, 8)", "sizes(1, 7)", {"formula"}),
        ("xs[1:]", "xs[2:]", {"formula"}),
        ("x / 2", "x / 3", {"formula"}),
        ("(0, 20)", "(0, 19)", {"check"}),
        ("-3", "-4", {"check"}),
        ("LIMIT = 30", "LIMIT = 3", {"check"}),
        ('["a"] = 1', '["a"] = 2', {"check"}),
        ('"made", 11', '"made", 10', {"made"}),
        ("y > 2", "y > 3", {"typed"}),
        ("y*y >= 0", "y * y>=0", set()),
        ("n + 100", "100 + n", set()),
        ("def total(xs):", '\n# A remark.\nn = 3\ndef total(\n    xs: list,\n):\n    """A sum."""', set()),
        ('"check", ', "'check', source='a book', ", set()),
    ],
)
def test_only_a_change_of_meaning_changes_a_digest(original, tmp_path_factory, old, new, changed):
    edited = digests(tmp_path_factory.mktemp("edited"), old, new)
    assert {id for id in original if original[id] != edited[id]} == changed


def test_a_huge_range_counts_by_its_ends():
    claims = (
        v.check("scratch", n=st.sampled_from(range(10**12 + more)))(lambda n: True) for more in (0, 0, 1)
    )
    first, same, longer = map(ranges_digest, claims)
    assert first == same != longer
