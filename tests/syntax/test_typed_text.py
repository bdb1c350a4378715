import ast
import copy
from random import Random

import pytest

from verify import InputError, decide
from verify.kernel.statement import Let
from verify.run.typed_claims import claim_of
from verify.syntax.typed.echo import echo


def graph(relation, **domain):
    return claim_of({"relation": relation, **domain}).body(Let(), 3)


SPELLINGS = {
    "**": ["^"],
    "-": ["−", "–"],
    "*": ["×", "·"],
    "/": ["÷"],
    "<=": ["≤", "⩽"],
    ">=": ["≥"],
    "==": ["="],
    "!=": ["≠"],
    "pi": ["π"],
    "log": ["ln"],
    "sqrt": ["√"],
    "1000": ["1_000", "1e3", "1000.0"],
    "0.001": ["1e-3", ".001", "1E−3"],
}


def random_tokens(random, depth):
    if depth == 0:
        return [random.choice(["x", "y", "lambda", "E", "pi", "1000", "0.001"])]
    left, right = random_tokens(random, depth - 1), random_tokens(random, random.randrange(depth))
    if random.random() < 0.3:
        return [random.choice(["log", "sqrt", "-"]), "(", *left, ")"]
    return [*left, random.choice(["+", "-", "*", "/", "**"]), *right]


def test_every_spelling_gives_the_same_graph():
    random = Random(0)
    for _ in range(200):
        tokens = [
            *random_tokens(random, 3),
            random.choice(["<=", ">=", "==", "!="]),
            *random_tokens(random, 2),
        ]
        typed = "".join(
            random.choice(SPELLINGS.get(token, [token])) + random.choice(["", " ", "\xa0", "\n", "\u200b"])
            for token in tokens
        )
        assert graph(typed) is graph(" ".join(tokens)), typed


def test_junk_is_read_or_refused_as_bad_input():
    random = Random(1)
    pieces = [
        *"xyve120.,()[]+-*/^<>=@%:!|'\\_²√∞λ½\0\udc80",
        " ",
        "<=",
        "**",
        ".T",
        " if ",
        " else ",
        " not ",
    ]
    pieces += [" for k in ", " and ", "sum(", "range(", "log(", "kl(", "min(", "zip(", "all(", "len(", "inf"]
    sound = [
        "sum(",
        "v",
        "[",
        "k",
        "]",
        "*",
        "x",
        " for k in ",
        "range(",
        "len(",
        "v",
        ")",
        ")",
        ")",
        "<=",
        "1",
    ]
    read = 0
    for turn in range(3000):
        words = list(sound) if turn % 2 else random.choices(pieces, k=random.randrange(1, 9))
        words[random.randrange(len(words))] = random.choice(pieces)
        text = "".join(words)
        for record in ({"relation": text}, {"relation": "sum(v) < x", random.choice(["where", "let"]): text}):
            try:
                claim_of({"vector": "v", "dim": 2, **record})
                read += 1
            except InputError:
                pass
    assert 20 < read < 3000


@pytest.mark.parametrize(
    "relation",
    [
        "0.1 + 0.2 == 0.3",
        "-2^2 == -4 and 2^3^2 == 512 and 2⁻¹ == 0.5 and 3² == 9",
        "7 // 2 == 3 and -7 % 3 == 2",
        "log(8, 2) == 3 and 2.99 < log10(1000) < 3.01",
        "2.71 < e < 2.72",
        "factorial(5) == 120 and beta(2, 3) == 1/12",
        "0.841 < normal_cdf(1) < 0.842",
        "0.693 < binary_entropy(1/2) < 0.694 and binary_entropy(0) == 0",
        "binary_kl(1/2, 0) == inf and binary_kl(1, 1) == 0",
        "tv([1, 0], [1/4, 3/4]) == 3/4 and entropy([1, 0]) == 0",
        "0.642 < cot(1) < 0.643 and 1.85 < sec(1) < 1.86 and 1.18 < csc(1) < 1.19",
        "1.31 < coth(1) < 1.32 and 0.648 < sech(1) < 0.649 and 0.85 < csch(1) < 0.851",
        "sum(k for k in range(1001)) == 500500 and sum(k for k in range(3, 3)) == 0",
        "11.3970 < sum(1/k for k in range(1, 50001)) < 11.3971",
        "sum(j for k in range(100) if k % 2 == 0 for j in range(k)) == 79625",
        "sum(a*b for a, b in zip([1, 2], [3, 4])) == 11 and prod(k for k in range(1, 5)) == 24",
        "max(k*(4 - k) for k in range(5)) == 4 and [[1, 2], [3, 4]].T[0, 1] == 3",
        "all(k < 3 for k in range(3)) and not any(k > 2 for k in range(3))",
        "sum([1, 2, 3][i + 1] for i in range(3) if i < 2) == 5",
    ],
)
def test_text_has_its_usual_meaning(relation):
    assert decide(graph(relation))


@pytest.mark.parametrize(
    ("relation", "advice", "marked"),
    [
        ("1 < 2x", "2*x", "x"),
        ("x < 1,5", "point", ","),
        ("log(1,5) < x", "point", ","),
        ("1 < sqr(x)", "did you mean sqrt", "s"),
        ("1 < x(x + 1)", "x*(...)", "x"),
        ("|x| > 0", "abs(x)", "|"),
        ("n! > 0", "factorial(n)", "!"),
        ("log x < 1", "log(x)", "x"),
        ("√x > 0", "√(x)", "x"),
        ("eˣ > 0", "powers with ^", "ˣ"),
        ("x + y > xy", "x*y", "x"),
        ("“x > 0”", "quotes", "“"),
        ("(x > 0", "never closed", "("),
        ("x + 1", "a relation is needed", "x"),
        ("kl(p, q) >= 0", "binary_kl", "k"),
        ("x < 1e999999999", "exponent", "1"),
    ],
)
def test_a_message_points_at_the_place_and_says_what_to_type(relation, advice, marked):
    with pytest.raises(InputError) as raised:
        graph(relation)
    message, text, mark = str(raised.value).split("\n")
    assert advice in message
    assert text[mark.index("^")] == marked


def doubling(step):
    return {
        "relation": "f40(x) > 0",
        "let": ["f0(x) = x", *(f"f{n + 1}(x) = {step.format(f'f{n}')}" for n in range(40))],
    }


@pytest.mark.parametrize(
    ("record", "cause"),
    [
        ({"relation": "x" + " " * 5000 + "> 0"}, "longer than"),
        ({"relation": "(" * 1000 + "x" + ")" * 1000 + "> 0"}, "nest"),
        ({"relation": "-" * 4000 + "x > 0"}, "nest"),
        ({"relation": "+".join(f"x{n}" for n in range(41)) + "> 0"}, "limit is 40"),
        ({"relation": "sum(j*k for j in range(1000) for k in range(1000)) > 0"}, "terms"),
        ({"relation": "prod(k for k in range(10**30)) > 0"}, "operations"),
        ({"relation": "sum(v) > 0", "vector": "v", "dim": "2..999"}, "sizes from 1 to"),
        ({"relation": "v[2] > 0", "vector": "v"}, "no such entry at size 2"),
        ({"relation": "f(" * 30 + "3" + ")" * 30 + "> 0", "let": "f(x) = x*x"}, "grow too long"),
        ({"relation": "f(f(f(f(factorial(9999))))) > x", "let": "f(x) = x*x"}, "grow too long"),
        (doubling("max({0}(x), {0}(x))"), "operations"),
        ({"relation": "f(x) > 0", "let": "f(x) = f(x)"}, "itself"),
        ({"relation": "log(p) < p", "where": "P > 0"}, "P does not occur"),
        ({"relation": "n > 0", "int": "m"}, "m does not occur"),
        ({"relation": "n > 0", "were": "n > 1"}, "no option 'were'"),
    ],
)
def test_refusals_name_their_cause(record, cause):
    with pytest.raises(InputError, match=cause):
        claim_of(record)


@pytest.mark.parametrize(
    ("relation", "where", "variables"),
    [
        ("e^x > 0", "x > e", ["x"]),
        ("e^2 < e", "0 < e < 1", ["e"]),
        ("gamma(gamma) > E*I", "gamma > 0", ["E", "I", "gamma"]),
        ("λ > 0", "lambda > 1", ["λ"]),
        ("x < 1", "x < y < 1", ["x", "y"]),
    ],
)
def test_which_names_are_variables(relation, where, variables):
    assert sorted(echo(claim_of({"relation": relation, "where": where}).body.reading).domain) == variables


def test_a_body_takes_a_changed_copy_of_its_syntax():
    body = claim_of({"relation": "0.10*λ ≤ 1e400"}).body
    tree = copy.deepcopy(body.tree)
    tree.left.left = ast.BinOp(tree.left.left, ast.Add(), ast.Constant(1))
    assert ast.unparse(tree) == "(0.10 + 1) * λ <= 1e400"
    assert body.rewritten(tree)(Let()) is graph("(0.1 + 1)*λ <= 1e400")
    tree.left = ast.Constant(0.1)
    with pytest.raises(InputError):
        body.rewritten(tree)(Let())
