"""The searches for identities and for cells with slack, whose proofs Coq can check."""

import pytest
from certificate_cases import certified, coq_problems
from marks import needs_coq
from proof_cases import last_goal, typed

from verify.analysis.algebra.ratios import Budget, NotProved
from verify.prove.checker.goals import goal_of
from verify.prove.checker.replay import replay
from verify.prove.coq.scripts import coq_file
from verify.prove.searches.builder import evident
from verify.prove.searches.cells import cells
from verify.prove.searches.finding import find_certificate
from verify.prove.searches.identities.search import identities

# Each true claim, and what to replace in it to get a false one.
IDENTITIES = {
    "log(x*y) == log(x) + log(y); x > 0; y > 0": ("; y > 0", ""),
    "log(x*y) == log(-x) + log(-y); x < 0; y < 0": ("+", "-"),
    "log(12/5) == 2*log(2) + log(3) - log(5)": ("12", "18"),
    "log(sqrt(x)) == log(x)/2; x > 0": ("x > 0", "x >= 0"),
    "log1p(exp(x)) - log1p(exp(-x)) == x": ("== x", "== -x"),
    "xlogy(x, x/y) == xlogy(x, x) - x*log(y); x >= 0; y > 0": ("y > 0", "y >= 0"),
    "binary_entropy(p) == binary_entropy(1 - p); 0 <= p <= 1": ("1 - p", "1 - p/2"),
    "exp(x/2)^2*exp(y) == exp(x + y)": ("x/2", "x/3"),
    "x^(1/2)*x^(1/3) == x^(5/6); x > 0": ("5/6", "1/6"),
    "x^(1/2)*sqrt(x) == x; x > 0": ("== x", "== 1"),
    "(x*y)^a == x^a*y^a; x > 0; y > 0": ("y^a", "y"),
    "sqrt(x^2) == abs(x)": ("abs(x)", "x"),
    "sqrt(8*x/y) == 2*sqrt(2)*sqrt(x)/sqrt(y); x >= 0; y > 0": ("8", "4"),
    "1/(sqrt(x + 1) + sqrt(x)) == sqrt(x + 1) - sqrt(x); x >= 0": ("x >= 0", "x >= -1"),
    "tanh(x) == (exp(2*x) - 1)/(exp(2*x) + 1)": ("tanh", "sinh"),
    "sin(2*x + pi/2) == 2*cos(x)^2 - 1": ("+ pi", "- pi"),
    "cos(x - y) == cos(x)*cos(y) + sin(x)*sin(y)": ("+", "-"),
    "max(x, y) - min(x, y) == abs(x - y)": ("abs", ""),
    "abs(x*y) == abs(x)*abs(y)": ("abs(y)", "y"),
    "abs(x + y) <= abs(x) + abs(y)": ("<=", "<"),
    "(log(x^2) if x > 0 else 0) == (2*log(x) if 0 < x else 0)": ("x > 0", "x >= 0"),
    "x^2 - y^2 == x - y; x + y == 1": ("== 1", "<= 1"),
}
WITH_SLACK = {
    "exp(x) + sin(3*x) > 0.1; 0 <= x <= 10": ("0.1", "1"),
    "sin(x)^2 + cos(x) < 1.26; -10 <= x <= 10": ("1.26", "1.25"),
    "x - sin(x) < 3.2; -1/2 <= x <= pi": ("3.2", "3.1415"),
    "y - x < 1.2; 0 <= x <= 1; 0 <= y <= sqrt(x)": ("1.2", "1/4"),
    "x^x > 0.6; 0.1 <= x <= 2": ("0.6", "0.6923"),
    "tanh(x) != cosh(x); -2 <= x <= 2": ("cosh", "cos"),
    "x*y*z <= x + y + z + 0.1; 0 <= x <= 1; 0 <= y <= 1; 0 <= z <= 1": ("+ 0.1", "- 1e-30"),
    "exp(pi) > pi^exp(1)": (">", "<"),
}
SEARCH_OF = dict.fromkeys(IDENTITIES, identities) | dict.fromkeys(WITH_SLACK, cells)


@pytest.mark.parametrize("text", SEARCH_OF)
def test_a_true_claim_gets_a_coq_file_and_its_false_neighbour_no_certificate(text):
    proof = certified(text, SEARCH_OF[text])
    replay(*proof)
    assert coq_file([proof], "proof.v")
    false, reasons = text.replace(*(IDENTITIES | WITH_SLACK)[text]), {}
    assert not find_certificate(last_goal(typed(false)), {"it": SEARCH_OF[text]}, 10**6, reasons)
    assert "raised" not in reasons["it"]


@needs_coq
@pytest.mark.slow
def test_coq_accepts_them():
    problems = coq_problems([certified(text, search) for text, search in SEARCH_OF.items()])
    assert dict(zip(SEARCH_OF, problems, strict=True)) == dict.fromkeys(SEARCH_OF)


@pytest.mark.parametrize(
    ("text", "search"),
    [
        ("x^4 - 4*x^2 + 4 >= 0; 1 <= x <= 2", cells),
        ("exp(x) >= 1 + x", cells),
        ("log(1 + x) <= sqrt(x); x >= 0", identities),
        ("(x + y + z + w + 1)^50 == (1 + z + y + x + w)^50", evident),
    ],
)
def test_a_search_gives_up_early_on_what_is_not_for_it(text, search):
    goal, budget = goal_of(last_goal(typed(text))), Budget(200_000)
    with pytest.raises(NotProved):
        search(goal.assuming(goal.target.args[0]).towards(goal.target.args[1]), budget)
    assert budget.left > 150_000
