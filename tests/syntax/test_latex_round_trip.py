"""A random formula, printed as LaTeX in varied styles and read back, has the value that Python gives it."""

# ruff: noqa: E501

import math
from random import Random
from typing import NamedTuple

import pytest
from latex_formulas import read_formula

from verify import InputError, enclose
from verify.kernel.graph import rational
from verify.kernel.vectors import Vector
from verify.run.typed_claims import claim_of
from verify.syntax.latex.formulas import Symbols
from verify.syntax.typed.interpreter import Interpreter

NUMBERS = {"x": 0.75, "y": -1.25, "alpha": 2.5, "theta_hat": 0.375, "z_1": 1.5}
SPELLED = {
    "alpha": [r"\alpha ", "α"],
    "theta_hat": [r"\hat\theta ", r"\widehat{\theta}"],
    "z_1": ["z_1 ", "z_{1}"],
}
ENTRIES = [0.5, -2.0, 1.25]
BRACKETS = [("(", ")"), (r"\left(", r"\right)"), (r"\bigl[", r"\bigr]"), (r"\Big(", r"\Big)")]
BARS = [("|", "|"), (r"\lvert ", r"\rvert "), (r"\left|", r"\right|"), (r"\big\vert ", r"\big\vert ")]
SUM, OPEN, PRODUCT, POWER, ATOM = range(5)


class Printed(NamedTuple):
    text: str
    # How tightly it binds. What is OPEN would take in a factor after it.
    level: int
    value: object


def formula(random, depth, indices=()):
    def part(level=SUM, more=()):
        own = formula(random, random.randrange(depth), (*indices, *more))
        left, right = random.choice(BRACKETS)
        is_bare = own.level >= level and random.random() < 0.9
        return (own.text if is_bare else left + own.text + right), own.value

    if not depth:
        if indices and random.random() < 0.6:
            i = random.choice(indices)
            return random.choice(
                [
                    Printed(f"{i} ", ATOM, lambda s: s[i]),
                    Printed(f"v_{i} ", ATOM, lambda s: ENTRIES[s[i] - 1]),
                ]
            )
        name = random.choice([*NUMBERS, "2", "13", "0.5"])
        value = NUMBERS.get(name) or float(name)
        return Printed(random.choice(SPELLED.get(name, [f"{name} "])), ATOM, lambda _: value)
    kind = random.randrange(13)
    if kind < 2:
        (a, f), (b, g), sign = part(), part(OPEN), random.choice([1, -1])
        return Printed(f"{a}{' + ' if sign > 0 else '-'}{b}", SUM, lambda s: f(s) + sign * g(s))
    if kind < 5:
        (a, f), (b, g) = part(PRODUCT), part(POWER)
        return Printed(
            a + random.choice(["", "", r"\,", r"\cdot ", r"\times "]) + b, PRODUCT, lambda s: f(s) * g(s)
        )
    if kind == 5:
        (a, f), (b, g) = part(PRODUCT), part(POWER)
        return Printed(f"{a}/{b}", random.choice([OPEN, PRODUCT]), lambda s: f(s) / g(s))
    if kind == 6:
        (a, f), (b, g) = part(), part()
        form = random.choice([r"\frac{%s}{%s}", r"\dfrac {%s} {%s}", r"{%s \over %s}"])
        return Printed(form % (a, b), POWER, lambda s: f(s) / g(s))
    if kind == 7:
        (a, f), (raised, n) = part(ATOM), random.choice([("2 ", 2), ("{3}", 3), ("{-1}", -1)])
        return Printed(f"{a}^{raised}", POWER, lambda s: f(s) ** n)
    if kind == 8:
        a, f = part(OPEN)
        return Printed(f"-{a}", SUM, lambda s: -f(s))
    if kind == 9:
        (a, f), (left, right) = part(), random.choice(BARS)
        if random.random() < 0.5:
            return Printed(rf"\sqrt{{{left}{a}{right}}}", ATOM, lambda s: abs(f(s)) ** 0.5)
        return Printed(left + a + right, ATOM, lambda s: abs(f(s)))
    if kind == 10:
        (a, f), (name, function) = part(POWER), random.choice([("sin", math.sin), ("arctan", math.atan)])
        raised, n = random.choice([("", 1), ("^2", 2)])
        is_closed = a.startswith(tuple(left for left, _ in BRACKETS))
        return Printed(rf"\{name}{raised} {a}", POWER if is_closed else OPEN, lambda s: function(f(s)) ** n)
    if kind == 11:
        (a, f), (b, g) = part(), part()
        form = random.choice([r"\max(%s, %s)", r"\max\left\{%s,\; %s\right\}"])
        return Printed(form % (a, b), ATOM, lambda s: max(f(s), g(s)))
    i = "ijkl"[len(indices)]
    (a, f), (name, gather) = part(OPEN, [i]), random.choice([("sum", sum), ("prod", math.prod)])
    ends = random.choice(
        [f"_{{{i}=1}}^3 ", rf"\limits^{{3}}_{{{i} = 1}}", rf"_{{1 \le {i} < 4}}", rf"_{{{i} \in [3]}}"]
    )
    return Printed(f"\\{name}{ends}{a}", OPEN, lambda s: gather(f({**s, i: n}) for n in (1, 2, 3)))


def test_a_printed_formula_keeps_its_value_or_has_two_readings():
    random, read = Random(0), 0
    point = {name: rational(str(value)) for name, value in NUMBERS.items()}
    point["v"] = Vector(rational(str(value)) for value in ENTRIES)
    for _ in range(600):
        printed = formula(random, 4)
        text = (
            random.choice(["%s", "$%s$.", r"\[ %s \,, \]", r"\begin{equation}%s\end{equation}"])
            % printed.text
        )
        try:
            expected = printed.value({})
            tree = read_formula(text, Symbols(numbers={*NUMBERS}, vectors={"v"})).tree
        except ZeroDivisionError:
            continue
        except InputError as error:
            refused = str(error)
        else:
            found = float(enclose(Interpreter(point, {}).number(tree)))
            assert found == pytest.approx(expected, rel=1e-6, abs=1e-9), text
            read += 1
            continue
        # ||x|| is a norm, which a number does not have.
        assert "two readings" in refused or "a norm is read" in refused
    assert read > 450


PIECES = r"""x y v X f 1 2 0.5 { } ( ) [ ] ^ _ | \| + - / , . ; : ! ' = < \in \le \frac \sqrt \log \sum \max \sup \lim
\to \int d \dots \left \right \{ \} \mathbb{E} \mathbb{R} \mathbb{1} \mathrm \hat \text{if} \forall \mid & \\ $
\begin{cases} \end{cases} \sim \land \wedge \partial \over {} i n H D \quad"""
SOUND = [
    r"\sum _ { i = 1 } ^ n v _ i \le \max ( v _ 1 , \dots , v _ n ) \quad \forall x > 0",
    r"\lim _ { x \to 0 ^ + } \int _ 0 ^ 1 \frac { d y } { 1 + x } = \sup _ { y \in [ 0 , 1 ] } f ( y )",
    r"\mathbb{E} [ X \mid X > 0 ] < \begin{cases} \| v \| & x < 1 \\ \mathbb{1} \{ x \in \mathbb{R} \} & x > 1 \end{cases}",
    r"X _ 1 , \dots , X _ n \sim \mathcal N ( 0 , 2 )",
    r"g ( x ) = \frac { d } { d x } \log _ 2 x",
]


def test_junk_is_read_or_refused_as_bad_input():
    random, pieces, read = Random(1), PIECES.split(), 0
    for turn in range(600):
        words = random.choice(SOUND).split() if turn % 2 else random.choices(pieces, k=random.randrange(1, 7))
        at = random.randrange(len(words))
        words[at : at + random.randrange(3)] = random.choices(pieces, k=random.randrange(2))
        text = " ".join(words) + r"\,"
        option = (
            "random" if r"\sim" in text else "let" if "g" in words else random.choice(["relation", "where"])
        )
        try:
            claim_of({"relation": "sum(v) < f(x)", "vector": "v", "dim": 2, "function": "f", option: text})
            read += 1
        except InputError:
            pass
    assert 0 < read < 300
