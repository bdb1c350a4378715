"""The suites clear textbook code, and find each planted fault by the identity that it breaks."""

import math
import re
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from scipy import special

from verify import (
    InputError,
    Settings,
    Simplex,
    divergence_suite,
    examine,
    exponential_family_suite,
    float64,
    known_fault,
    reals,
    update_suite,
)
from verify.audit.suites.inputs import format_of, means_of
from verify.report.plain_text import explanation

POSITIVE, NONNEGATIVE, UNIT = reals(above=0), reals(at_least=0), reals(at_least=0, at_most=1)


def binary_kl(x, y):
    return special.rel_entr(x, y) + special.rel_entr(1 - x, 1 - y)


def kl(p, q):
    return special.rel_entr(p, q).sum()


def geometric(x, y):
    return special.xlogy(x, x / y) - (x + 1) * np.log((x + 1) / (y + 1))


def gamma_deviance(x, y):
    return 2 * (x / y - 1 - np.log(x / y))


def wrong_series(x, y):
    u = (x - y) / y
    return y * (u**2 / 2 - u**3 / 3 + u**4 / 12) if abs(u) < 1e-3 else special.kl_div(x, y)


def softmax_update(prior, loss, w):
    return special.softmax(np.log(prior) - w * loss)


def log_update(log_prior, loss, w):
    return special.log_softmax(log_prior - w * loss)


def unshifted_update(prior, loss, w):
    weights = prior * np.exp(-w * loss)
    return weights / weights.sum()


def divergence(function, means=NONNEGATIVE, **options):
    return divergence_suite("it", function, means=means, **options)


def update(function, **options):
    return update_suite("it", function, **options)


def family(parts, **changes):
    return exponential_family_suite("it", **parts | changes)


def parts(log_partition, mean, variance, divergence, parameters, means):
    return dict(locals())


POISSON = parts(np.exp, np.exp, lambda m: m, special.kl_div, reals(), NONNEGATIVE)
BERNOULLI = parts(
    lambda t: np.log(1 + np.exp(t)), special.expit, lambda m: m * (1 - m), binary_kl, reals(), UNIT
)
EXPONENTIAL = parts(
    lambda t: -np.log(-t),
    lambda t: -1 / t,
    np.square,
    float64.exponential_divergence,
    reals(below=0),
    POSITIVE,
)
CATEGORICAL = parts(
    special.logsumexp, special.softmax, lambda p: np.diag(p) - np.outer(p, p), kl, reals(), Simplex(3)
)

GEOMETRIC = parts(
    lambda t: -np.log(1 - np.exp(t)),
    lambda t: 1 / (np.exp(-t) - 1),
    lambda m: m * (1 + m),
    geometric,
    reals(below=0),
    NONNEGATIVE,
)

SOUND = {
    "kl_div": divergence(special.kl_div),
    "kl_div in float32": divergence(special.kl_div, dtype="float32"),
    "binary": divergence(binary_kl, UNIT),
    "geometric": divergence(geometric),
    "expanded square": divergence(lambda x, y: x * x - 2 * x * y + y * y, reals()),
    "ours": divergence(float64.inverse_gaussian_divergence, POSITIVE),
    "simplex": divergence(kl, Simplex(3)),
    "bernoulli": family(BERNOULLI),
    "exponential": family(EXPONENTIAL),
    "poisson in float32": family(POISSON, dtype="float32"),
    "geometric family": family(GEOMETRIC),
    "categorical": family(CATEGORICAL),
    "softmax": update(softmax_update),
    "log_softmax in float32": update(log_update, log_space=True, dtype="float32"),
    "our update": update(lambda p, loss, w: float64.tempered_update(p, loss, temperature=w), log_space=True),
}
# Each with an identity that must find it.
FAULTY = {
    "clipped mean": ("grows", divergence(lambda x, y: special.kl_div(x, max(y, 1e-15)))),
    "clipped ratio": ("bregman", divergence(lambda x, y: x / y - 1 - np.log(max(x / y, 2e-16)), POSITIVE)),
    "clipped entries": ("bregman", divergence(lambda p, q: kl(p.clip(1e-8), q.clip(1e-8)), Simplex(3))),
    "cut-off": ("bregman", divergence(lambda x, y: special.kl_div(x, y) * (abs(x - y) > 1e-4 * y))),
    "series": ("bregman", divergence(wrong_series)),
    "single precision": ("bregman", divergence(lambda x, y: np.float32(special.kl_div(x, y)))),
    "swapped": ("bregman", divergence(lambda x, y: gamma_deviance(y, x), POSITIVE)),
    "swapped vectors": ("bregman", divergence(lambda p, q: kl(q, p), Simplex(3, interior=True))),
    "swapped in float32": (
        "bregman",
        divergence(lambda x, y: gamma_deviance(y, x), POSITIVE, dtype="float32"),
    ),
    "offset": ("diagonal", divergence(lambda x, y: special.kl_div(x, y) + 1e-10)),
    "missing terms": ("nonnegative", divergence(special.rel_entr)),
    "0 log 0": ("nonnegative", divergence(lambda x, y: x * np.log(x / y) - x + y)),
    "wrong variance": ("variance", family(BERNOULLI, variance=lambda m: m)),
    "variance in single precision": ("variance", family(EXPONENTIAL, variance=lambda m: np.float32(m * m))),
    "diagonal covariance": ("variance", family(CATEGORICAL, variance=lambda p: np.diag(p * (1 - p)))),
    "clipped parameter": ("mean", family(POISSON, mean=lambda t: np.exp(min(t, 20)))),
    "deviance for divergence": ("divergence", family(EXPONENTIAL, divergence=gamma_deviance)),
    "swapped in a family": ("divergence", family(POISSON, divergence=lambda x, y: special.kl_div(y, x))),
    "temperature twice": ("optimal", update(lambda p, loss, w: softmax_update(p, w * loss, w))),
    "tempered prior": ("sequential", update(lambda p, loss, w: softmax_update(p**0.999, loss, w))),
    "forgetful": ("order", update(lambda p, loss, w: softmax_update(p**0.999, loss, w))),
    "unnormalised": ("normalised", update(lambda p, loss, w: softmax_update(p, loss, w) * (1 + 1e-12))),
    "overflow": ("shift", update(unshifted_update)),
    "clipped loss": ("shift", update(lambda p, loss, w: softmax_update(p, loss.clip(-1e4, 1e4), w))),
    "clipped logarithm": (
        "optimal",
        update(lambda *a: np.where(np.isinf(a[0]), a[0], log_update(*a).clip(-700)), log_space=True),
    ),
    "update in single precision": ("optimal", update(lambda *a: np.float32(log_update(*a)), log_space=True)),
}
# These are the tests' subjects. Left listed, the plugin would run them as this module's own claims.
__claims__ = []


def judged(claims, name, cases=None):
    [claim] = (claim for claim in claims if claim.id == f"it-{name}")
    return examine(claim, Settings(cases=cases))


@pytest.mark.parametrize("name", SOUND)
def test_sound_code_raises_no_alarm(name):
    for claim in SOUND[name]:
        result = examine(claim, Settings(cases=20))
        assert result.verdict == "tested", explanation(result)


@pytest.mark.parametrize("name", FAULTY)
def test_a_planted_fault_is_found(name):
    identity, claims = FAULTY[name]
    assert judged(claims, identity).verdict == "refuted"


def test_a_failure_gives_the_inputs_and_both_sides():
    def D(x, y):
        return gamma_deviance(y, x)

    example = judged(divergence(D, POSITIVE), "bregman").counterexample
    a, b, y = (float(example.setting[name]) for name in "aby")
    c = (a + b) / 2
    assert float(example.left) == pytest.approx(D(a, y) + D(b, y), rel=1e-4)
    assert float(example.right) == pytest.approx(D(a, c) + D(b, c) + 2 * D(c, y), rel=1e-4)
    assert example.left != example.right


@pytest.mark.parametrize(
    ("function", "words"),
    [(lambda x, y: math.nan, "returned nan"), (lambda x, y: math.log(x - y), "raised ValueError")],
)
def test_no_value_is_a_failure(function, words):
    result = judged(divergence(function), "diagonal")
    assert result.verdict == "refuted"
    assert re.search(rf"divergence\(.+\) {words}", result.reason)


def test_a_function_that_says_nothing_does_not_pass():
    assert judged(divergence(lambda x, y: 0.0, reals()), "diagonal", cases=5).verdict == "undecided"


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(
    "domain", [reals(), NONNEGATIVE, UNIT, reals(above=-3, below=1000), Simplex(3)], ids=repr
)
def test_averages_are_exact(domain, dtype):
    space, random = means_of(domain, format_of(dtype)), Random(0)
    for _ in range(200):
        for a, b in zip(*map(np.ravel, space.spread(random, space.draw(random))), strict=True):
            for value in (Fraction(a), Fraction(b), (Fraction(a) + Fraction(b)) / 2):
                assert format_of(dtype).rounded(float(value)) == value


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: divergence(lambda x: x), r"function of \(x, y\)"),
        (lambda: divergence(np.exp), "exp takes 1"),
        (lambda: divergence(3), "not 3"),
        (lambda: divergence(kl, (0, 1)), "must be like reals"),
        (lambda: divergence(kl, reals(above=1, below=0)), "more than one number"),
        (lambda: divergence(kl, dtype="int8"), "float32"),
        (lambda: divergence(kl, roundings=math.inf), "roundings"),
        (lambda: divergence(kl, known=known_fault("why")), "must name each identity"),
        (
            lambda: divergence(kl, known={"bergman": known_fault("why")}),
            "identities are diagonal",
        ),
        (lambda: update(float64.tempered_update), r"function of \(prior, loss, temperature\)"),
    ],
)
def test_bad_arguments_are_named(make, words):
    with pytest.raises(InputError, match=words):
        make()


@pytest.mark.parametrize(
    ("function", "words"),
    [(special.rel_entr, "one number, not an array of shape (3,)"), (lambda p, q: None, "real numbers")],
)
def test_a_result_of_the_wrong_shape_is_an_error_even_if_a_fault_is_known(function, words):
    result = judged(divergence(function, Simplex(3), known={"diagonal": known_fault("why")}), "diagonal")
    assert (result.verdict, result.status) == ("error", 3)
    assert words in result.reason


def test_a_known_fault_is_accepted_until_it_is_fixed_or_joined_by_another_kind():
    def outcome(function):
        known = {"shift": known_fault("exp overflows", kind="non-finite")}
        result = judged(update(function, known=known), "shift", cases=25)
        return result.status, result.reason

    status, reason = outcome(lambda p, loss, w: softmax_update(p, loss, w) + 0 * np.exp(-w * loss))
    assert (status, reason.endswith("exp overflows")) == (0, True)
    status, reason = outcome(softmax_update)
    assert (status, "remove it" in reason) == (1, True)
    status, reason = outcome(lambda p, loss, w: unshifted_update(p, abs(loss), w))
    assert (status, reason.startswith("wrong-value")) == (1, True)


def test_the_reason_alone_accepts_a_fault():
    claims = divergence(special.rel_entr, known={"nonnegative": known_fault("it lacks y - x")})
    assert judged(claims, "nonnegative", cases=20).status == 0


def test_one_line_makes_pytest_tests(project):
    project.write(
        "test_mine.py",
        """
        import verify

        verify.divergence_suite("quartic", lambda x, y: (x - y) ** 4, means=verify.reals())
        """,
    )
    output = project.python("-m", "pytest", "--verify-cases=20").stdout
    assert "1 failed, 2 passed" in output
    assert re.search(r"quartic-bregman: refuted.*witness: +a = .*left: .*right: ", output, re.DOTALL)
