"""`verify.float64` beside SciPy, on the Poisson divergence: values a second, and the worst error."""

import math

import numpy as np
import pytest
from flint import arb
from scipy.special import kl_div

from verify.float64 import poisson_divergence
from verify.kernel.numbers.reals import precision

VALUES, SAMPLE = 10**6, 3000
FUNCTIONS = {"scipy": kl_div, "verify.float64": poisson_divergence}


def pairs(kind):
    random = np.random.default_rng(0)
    if kind == "extreme":
        return 10 ** random.uniform(-290, 290, (2, VALUES))
    x, y = random.lognormal(size=(2, VALUES))
    gaps = random.choice([-1, 1], VALUES) * 10 ** random.uniform(-12, -1, VALUES)
    return x, y if kind == "ordinary" else x * (1 + gaps)


def worst_error(results, xs, ys):
    """Relative to the value that Arb encloses."""
    if not np.isfinite(results).all():
        return math.inf
    with precision(512):
        enclosed = (x * (x / y).log() - x + y for x, y in zip(map(arb, xs), map(arb, ys), strict=True))
        return max(float(abs(got / true - 1).upper()) for got, true in zip(results, enclosed, strict=True))


@pytest.mark.parametrize("label", FUNCTIONS)
@pytest.mark.parametrize("kind", ["ordinary", "nearly equal", "extreme"])
def test_poisson_divergence(throughput, capsys, kind, label):
    x, y = pairs(kind)
    results = throughput(f"Poisson divergence, {kind}", label, VALUES, lambda: FUNCTIONS[label](x, y))
    error = worst_error(*(values[:SAMPLE].tolist() for values in (results, x, y)))
    with capsys.disabled():
        print(f"\n{label}, {kind} pairs: worst relative error {error:.1e}")
    assert error <= 1e-12 or label == "scipy"
