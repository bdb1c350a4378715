"""The whole path from text to verdict, on random claims that are each spelled in four ways."""

import operator
from fractions import Fraction
from random import Random

import mpmath
import pytest

import verify as v
from verify.run.typed_claims import claim_of

# Two spellings of each operation. The first is also Python.
SPELLINGS = {
    "+": ("({0} + {1})", "({1} + {0})"),
    "-": ("({0} - {1})", "(-{1} + {0})"),
    "*": ("({0} * {1})", "({1}·{0})"),
    "/": ("({0} / {1})", "({0} * {1}^(-1))"),
    "square": ("({0}**2)", "({0}*{0})"),
    "sqrt": ("sqrt({0})", "({0}^(1/2))"),
    "exp": ("exp({0})", "(e^{0})"),
    "log": ("log({0})", "log1p({0} - 1)"),
    "log2": ("log2({0})", "(ln({0})/ln(2))"),
    "abs": ("abs({0})", "max({0}, -{0})"),
    "tanh": ("tanh({0})", "(sinh({0})/cosh({0}))"),
    "erfc": ("erfc({0})", "(1 - erf({0}))"),
    "sin": ("sin({0})", "cos({0} - pi/2)"),
}
RELATIONS = {
    "<": (">", operator.lt),
    "<=": (">=", operator.le),
    "==": ("==", operator.eq),
    "!=": ("!=", operator.ne),
}
RANGES = [(0, 1), (-2, 3), (1, 4), (-3, -1)]


def term(random, depth):
    if depth == 0:
        return random.choice(["x", "x", "y", "one", "two"])
    name = random.choice(list(SPELLINGS))
    return name, *(term(random, random.randrange(depth)) for _ in range(1 + ("{1}" in SPELLINGS[name][0])))


def sides(random):
    """Often equal or nearly so, since that is where verdicts go wrong."""
    a, b = term(random, 2), term(random, 2)
    return random.choice(
        [(a, b), (a, ("+", a, ("square", b))), (("log", ("exp", a)), a), (a, ("abs", a)), (a, ("exp", a))]
    )


def spelled(node, way, constants=("1", "2")):
    if isinstance(node, str):
        return {"one": constants[0], "two": constants[1]}.get(node, node)
    return SPELLINGS[node[0]][way].format(*(spelled(part, way, constants) for part in node[1:]))


def claims(left, symbol, right, ranges, is_closed):
    sign = "<=" if is_closed else "<"
    where = [f"{low} {sign} {name} {sign} {high}" for name, (low, high) in zip("xy", ranges, strict=True)]
    # The term that vanishes keeps both variables in every claim.
    rest = " + 0*x*y"
    yield claim_of({"relation": f"{spelled(left, 0)} {symbol} {spelled(right, 0)}{rest}", "where": where})
    yield claim_of(
        {
            "relation": f"{spelled(right, 1)}{rest} {RELATIONS[symbol][0]} {spelled(left, 1)}",
            "where": where[::-1],
        }
    )
    definitions = [f"f(y, x) = {spelled(left, 0)}", f"c = {spelled(right, 1)}{rest}"]
    yield claim_of({"relation": f"f(y, x) {symbol} c", "where": where, "let": definitions})

    def body(let):
        ends = ("at_least", "at_most") if is_closed else ("above", "below")
        names = {
            n: let(n, v.reals(**dict(zip(ends, r, strict=True)))) for n, r in zip("xy", ranges, strict=True)
        }
        return RELATIONS[symbol][1](*(in_python(side, v, v.rational, names) for side in (left, right)))

    yield v.claim("in-python")(body)


def in_python(node, library, number, names):
    functions = {name: getattr(library, name) for name in ("sqrt", "exp", "log", "tanh", "erfc", "sin")}
    functions["log2"] = lambda x: library.log(x) / library.log(number(2))
    return eval(spelled(node, 0, ("number(1)", "number(2)")), functions | {"number": number}, names)


def mpmath_refutes(left, symbol, right, ranges, is_closed):
    shares = [Fraction(k, 12) for k in range(1 - is_closed, 12 + is_closed)]
    with mpmath.workdps(120):
        for s in shares:
            for t in shares:
                values = (
                    low + (high - low) * share for (low, high), share in zip(ranges, (s, t), strict=True)
                )
                names = {
                    n: mpmath.mpf(x.numerator) / x.denominator for n, x in zip("xy", values, strict=True)
                }
                try:
                    gap = in_python(left, mpmath, mpmath.mpf, names) - in_python(
                        right, mpmath, mpmath.mpf, names
                    )
                except ZeroDivisionError:
                    return True
                if not isinstance(gap, mpmath.mpf) or not mpmath.isfinite(gap):
                    return True
                if not RELATIONS[symbol][1](mpmath.chop(gap, 1e-100), 0):
                    return True
    return False


@pytest.mark.parametrize("batch", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_equal_spellings_agree_and_nothing_false_is_proved(batch):
    random, seen = Random(batch), set()
    for _ in range(10):
        left, right = sides(random)
        case = (
            left,
            random.choice(["<", "<=", "<=", "==", "!="]),
            right,
            random.choices(RANGES, k=2),
            random.random() < 0.5,
        )
        verdicts = {v.examine(claim, v.Settings(cases=200)).verdict for claim in claims(*case)}
        assert not (verdicts & {"proved", "tested"} and verdicts & {"refuted", "error", "vacuous"}), (
            case,
            verdicts,
        )
        assert not ("proved" in verdicts and mpmath_refutes(*case)), case
        seen |= verdicts
    assert "proved" in seen
    assert seen & {"refuted", "error"}
