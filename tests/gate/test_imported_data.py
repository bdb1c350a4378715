import pytest

from verify.run.baseline.digest import ranges_digest
from verify.run.loading import claims_in

FILES = {
    "__init__": "",
    "claims": """
from verify import check
from . import library
from .library import CONFIG, FAR, GRID, MEMO, POWERS, SEEN, f

@check("grid")
def grid():
    return all(f(x) >= 0 for x in GRID + FAR)

@check("config")
def config():
    return CONFIG["f"](CONFIG["high"]) >= 0

@check("attribute")
def attribute():
    return library.f(1) > library.TOLERANCE and "a" in library.NAMES and library.__file__ != ""

@check("caches")
def caches():
    return library.remember(3) == MEMO[3] == SEEN[3] == POWERS[3] and library.calls > 0
""",
    "library": """
from collections import defaultdict
from fractions import Fraction
from .constants import *
GRID = [1, 2, 3]
CONFIG = {"high": 100, "f": lambda x: x * x}
TOLERANCE = Fraction(1, 1000)
NAMES = {"a", "b"}
UNREAD = [7]
MEMO, POWERS = {0: 0}, [None] * 5
SEEN = defaultdict(int)
calls = 0
def f(x):
    return x + x
def remember(n, seen=SEEN):
    global calls
    calls += 1
    MEMO[n] = POWERS[n] = seen[n] = n
    return n
""",
    "constants": "FAR = [10**k for k in range(9)]",
}


def claims(folder, old="", new=""):
    package = folder / f"data_{folder.name}"
    package.mkdir()
    assert any(old in text for text in FILES.values())
    for name, text in FILES.items():
        (package / f"{name}.py").write_text(text.replace(old, new))
    return claims_in(package / "claims.py")


@pytest.mark.parametrize(
    ("old", "new", "changed"),
    [
        ("[1, 2, 3]", "[]", {"grid"}),
        ("[1, 2, 3]", "[1, 2]", {"grid"}),
        ("range(9)", "range(8)", {"grid"}),
        ('"high": 100', '"high": 10', {"config"}),
        ("1, 1000", "1, 10", {"attribute"}),
        ('{"a", "b"}', '{"a"}', {"attribute"}),
        ('{"a", "b"}', '{"b", "a"}', set()),
        ("[1, 2, 3]", "list(range(1, 4))", set()),
        ("x + x", "2 * x", set()),
        ("x * x", "x**2", set()),
        ("[7]", "[8]", set()),
    ],
)
def test_imported_data_is_part_of_a_statement_and_functions_are_not(tmp_path_factory, old, new, changed):
    before, after = (
        claims(tmp_path_factory.mktemp("before")),
        claims(tmp_path_factory.mktemp("after"), old, new),
    )
    assert {
        a.id for a, b in zip(before, after, strict=True) if ranges_digest(a) != ranges_digest(b)
    } == changed


def test_a_cache_that_fills_changes_nothing(tmp_path):
    claim = claims(tmp_path)[-1]
    before = ranges_digest(claim)
    assert claim.body()
    assert ranges_digest(claim) == before
