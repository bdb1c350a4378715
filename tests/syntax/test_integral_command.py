import json
from decimal import Decimal
from pathlib import Path

import pytest
from click.testing import CliRunner

from verify import InputError, check_integral, exp
from verify.cli.typed import integral

KNOWN = json.loads(Path(__file__).with_name("known_integrals.json").read_text(encoding="utf-8"))


def command(integrand, over, *options):
    done = CliRunner().invoke(
        integral,
        [integrand, "--over", over, "--json", *options],
        standalone_mode=False,
        catch_exceptions=False,
    )
    return done.return_value, json.loads(done.stdout)


@pytest.mark.parametrize("case", KNOWN, ids=lambda case: case["name"])
def test_a_known_integral(case):
    status, answer = command(case["integrand"], case["over"])
    assert (status, answer["grade"]) == (0, "enclosed")
    if case["value"] == "inf":
        assert (answer["verdict"], answer["value"]) == ("infinite", "inf")
        assert "behaves like" in answer["reason"]
    else:
        right = Decimal(case["value"])
        assert answer["verdict"] == "finite"
        assert abs(Decimal(answer["value"]) - right) <= Decimal(answer["radius"]) < right / 10**23


@pytest.mark.parametrize("over", ["λ > 0", "0 ≤ lambda < ∞", "inf>λ>=0", "-0 < λ and λ < oo", "sin(0) < λ"])
def test_spellings_of_a_range(over):
    assert Decimal(command("-e^(−λ)", over)[1]["value"]) == -1


@pytest.mark.parametrize(
    ("integrand", "over", "words"),
    [
        ("x*y", "0 < x < 1", "y has no value"),
        ("x", "0 < x < y", "one variable"),
        ("x", "0..1", "write"),
        ("x", "1 < x < 0", "empty"),
        ("x", "abs(x) < 1", "stands alone"),
        ("x", "x == 1", "write a range"),
        ("x", "0 < x < 1/0", "no value"),
        ("x < 1", "x > 0", "a number is needed"),
        ("[x, 1]", "x > 0", "not a vector"),
        ("log(1 - x)", "0 < x < 3", "undefined on a part of the range: log .* near"),
    ],
)
def test_bad_input_is_named(integrand, over, words):
    with pytest.raises(InputError, match=words):
        command(integrand, over)


def test_cancellation_costs_precision_and_not_digits():
    assert command("x + 1e-40", "-1 < x < 1")[1]["value"] == "2.000000000000000000000000e-40"


def test_a_long_likelihood_is_within_the_limits():
    assert command("t^900*(1-t)^900*(1+t)^900*(2-t)^900*(3+t)^900", "0<t<1")[1]["verdict"] == "finite"


def test_not_knowing_and_hanging_are_undecided():
    status, answer = command("sin(x)", "x > 0")
    assert (status, answer["verdict"], answer["value"]) == (3, "undecided", None)
    slow = "x*sum(integral(exp(-t^2*k)*sin(t + k), t, 0, 1) for k in range(1900))"
    status, answer = command(slow, "0 < x < 1", "--timeout", "1")
    assert (status, "took over 1 s" in answer["reason"]) == (3, True)


def test_the_command_is_installed(project):
    done = project.verify("integral", "tan(x)", "--over", "0 < x < pi/2")
    assert (done.returncode, "infinite" in done.stdout) == (0, True)


def test_python_takes_text_or_a_function():
    typed, traced = (check_integral(f, over="x > 10^4") for f in ("exp(-x)", lambda x: exp(-x)))
    assert typed == traced
    assert typed.value == "1.135483865314736098540939e-4343"
