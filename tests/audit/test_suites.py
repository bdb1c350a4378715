"""The suites clear textbook code, and find each planted fault by the identity that it breaks."""

import math
import os
import re
from fractions import Fraction
from functools import partial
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

GAUSSIAN = parts(lambda t: t * t / 2, lambda t: t, lambda m: 1, float64.gaussian_divergence, reals(), reals())
INVERSE_GAUSSIAN = parts(
    lambda t: -np.sqrt(-2 * t),
    lambda t: 1 / np.sqrt(-2 * t),
    lambda m: m**3,
    lambda x, y: (x - y) ** 2 / (2 * x * y * y),
    reals(below=0),
    POSITIVE,
)
TRIALS = reals(at_least=0, at_most=10)

# Each is run in both formats.
TEXTBOOK = {
    "kl_div": partial(divergence, special.kl_div),
    "mirrored": partial(divergence, lambda x, y: special.kl_div(-x, -y), reals(at_most=0)),
    "binary": partial(divergence, binary_kl, UNIT),
    "binomial": partial(divergence, lambda x, y: binary_kl(x / 10, y / 10) * 10, TRIALS),
    "gamma": partial(divergence, gamma_deviance, POSITIVE),
    "geometric": partial(divergence, geometric),
    "tweedie": partial(divergence, lambda x, y: -4 * x**0.5 + 2 * x / y**0.5 + 2 * y**0.5),
    "expanded square": partial(divergence, lambda x, y: x * x - 2 * x * y + y * y, reals()),
    "simplex": partial(divergence, kl, Simplex(3)),
    "cross-entropy": partial(divergence, lambda p, q: -p @ np.log(q) - special.entr(p).sum(), Simplex(2)),
    "squared distance": partial(divergence, lambda p, q: p @ p - 2 * p @ q + q @ q, Simplex(2)),
    "bernoulli": partial(family, BERNOULLI),
    "exponential": partial(family, EXPONENTIAL),
    "poisson": partial(family, POISSON),
    "gaussian": partial(family, GAUSSIAN),
    "inverse gaussian": partial(family, INVERSE_GAUSSIAN),
    "geometric family": partial(family, GEOMETRIC),
    "categorical": partial(family, CATEGORICAL),
    "softmax": partial(update, softmax_update),
    "log_softmax": partial(update, log_update, log_space=True),
}
SOUND = {
    f"{name} in {dtype}": make(dtype=dtype)
    for name, make in TEXTBOOK.items()
    for dtype in ("float64", "float32")
} | {
    "our gaussian": divergence(float64.gaussian_divergence, reals()),
    "our bernoulli": divergence(float64.bernoulli_divergence, UNIT),
    "our poisson": divergence(float64.poisson_divergence),
    "our exponential": divergence(float64.exponential_divergence, POSITIVE),
    "our geometric": divergence(float64.geometric_divergence),
    "our inverse gaussian": divergence(float64.inverse_gaussian_divergence, POSITIVE),
    "our tweedie": divergence(float64.tweedie_divergence),
    "our categorical": divergence(float64.categorical_divergence, Simplex(2)),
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


def times(factor, function, where):
    """`function`, but wrong by `factor` in a part of its domain."""
    return lambda *point: function(*point) * (factor if where(*point) else 1)


def gross_errors(dtype, large, tiny, near):
    """Errors beyond `large`, below `tiny` or `near` to a pole, each with an identity that must find it."""
    D, F, U = (partial(make, dtype=dtype) for make in (divergence, family, update))

    def gamma(factor, where):
        return "bregman", D(times(factor, gamma_deviance, where), POSITIVE)

    def at_the_pole(part, identity, factor):
        wrong = times(factor, EXPONENTIAL[part], lambda *means: min(means) > pole)
        return identity, F(EXPONENTIAL, **{part: wrong})

    def raised(log_prior, loss, w):
        return log_update(log_prior, loss, w) + 0.005 * (w * abs(loss).max() > 1000)

    pole, lax = 1e7 if dtype == "float64" else 1e3, 1 / np.finfo(dtype).eps.item()
    errors = {
        "constant": ("diagonal", D(lambda x, y: 40, reals())),
        "constant 0": ("grows", D(lambda x, y: 0)),
        "0 for large x": ("bregman", D(times(0, special.kl_div, lambda x, y: x > large), POSITIVE)),
        "0 for large x on the line": (
            "bregman",
            D(times(0, lambda x, y: (x - y) ** 2, lambda x, y: x > large), reals()),
        ),
        "0 for large y": gamma(0, lambda x, y: y > large),
        "factor for large x": gamma(1.1, lambda x, y: x > large),
        "factor for large y": gamma(1.1, lambda x, y: y > large),
        "factor for a large ratio": gamma(1.1, lambda x, y: x > large * y),
        "0 near 1": ("bregman", D(times(0, binary_kl, lambda x, y: y > 1 - near), UNIT)),
        "factor near 1": ("bregman", D(times(1.1, binary_kl, lambda x, y: y > 1 - near), UNIT)),
        "clip below 0": ("grows", D(lambda x, y: special.kl_div(-x, max(-y, tiny)), reals(at_most=0))),
        "clip on a simplex": ("grows", D(lambda p, q: kl(p, q.clip(tiny)), Simplex(3))),
        "epsilon on a simplex": ("grows", D(lambda p, q: kl(p, q + tiny), Simplex(3))),
        "mean at a pole": (
            "mean",
            F(EXPONENTIAL, mean=times(1.1, EXPONENTIAL["mean"], lambda t: -t * pole < 1)),
        ),
        "variance at a pole": at_the_pole("variance", "variance", 1.1),
        "divergence at a pole": at_the_pole("divergence", "divergence", 0),
        "constant mean": ("mean", F(POISSON, mean=lambda t: 1)),
        "no update": ("optimal", U(lambda prior, loss, w: prior)),
        "raised for large losses": ("normalised", U(raised, log_space=True)),
        "any roundings": ("bregman", D(lambda x, y: abs(x - y), reals(), roundings=lax)),
        "any roundings of an update": (
            "optimal",
            U(lambda p, loss, w: softmax_update(p, loss, 1.1 * w), roundings=lax),
        ),
    }
    return {f"{name} in {dtype}": error for name, error in errors.items()}


FAULTY |= gross_errors("float64", 1e20, 1e-20, 1e-12) | gross_errors("float32", 1e4, 1e-7, 2e-4)
FAULTY["cancelled in single precision"] = (
    "bregman",
    divergence(lambda x, y: float(geometric(np.float32(x), np.float32(y))) if y > 1e7 else geometric(x, y)),
)

# docs/suites.md gives the figures of a longer run.
SEEDS, CASES = range(int(os.environ.get("SUITE_SEEDS", 1))), int(os.environ.get("SUITE_CASES", 20))
# These are the tests' subjects. Left listed, the plugin would run them as this module's own claims.
__claims__ = []


def judged(claims, name, cases=None, seed=0):
    [claim] = (claim for claim in claims if claim.id == f"it-{name}")
    return examine(claim, Settings(cases=cases, seed=seed))


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", SOUND)
def test_sound_code_raises_no_alarm(name, seed):
    for claim in SOUND[name]:
        result = examine(claim, Settings(cases=CASES, seed=seed))
        assert result.verdict == "tested", explanation(result)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("name", FAULTY)
def test_a_planted_fault_is_found(name, seed):
    identity, claims = FAULTY[name]
    assert judged(claims, identity, seed=seed).verdict == "refuted"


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


@pytest.mark.parametrize(("dtype", "is_named"), [("float64", True), ("float32", False)])
def test_a_failure_names_a_result_that_is_narrower_than_the_dtype(dtype, is_named):
    result = judged(divergence(lambda x, y: np.float32(abs(x - y)), reals(), dtype=dtype), "bregman")
    assert result.verdict == "refuted"
    assert ('dtype="float32"' in result.reason) == is_named


def test_a_function_that_says_nothing_does_not_pass():
    assert judged(divergence(lambda x, y: 0.0, reals()), "diagonal", cases=5).verdict == "undecided"


@pytest.mark.parametrize("dtype", ["float64", "float32"])
@pytest.mark.parametrize(
    "domain", [reals(), NONNEGATIVE, UNIT, reals(above=-3, below=1000), Simplex(3)], ids=repr
)
def test_averages_are_exact(domain, dtype):
    space, random = means_of(domain, format_of(dtype)), Random(0)
    for wide in [False, True] * 200:
        for a, b in zip(*map(np.ravel, space.spread(random, space.draw(random), wide=wide)), strict=True):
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
