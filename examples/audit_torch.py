"""Audits of the divergences and entropies of `torch.distributions`, and of their gradients.

Run them with `verify examples/audit_torch.py`, or those of one family with `-k torch-poisson`. All take
about 15 minutes on one core. Set OMP_NUM_THREADS=1 if the cores are shared.

The known faults are those of PyTorch 2.13.0. Once one is fixed, its audit asks for it to be removed.
"""

from importlib.util import find_spec
from inspect import signature

from verify import InputError, audit_claim, known_fault

if find_spec("torch") is None:
    raise InputError('this audit needs PyTorch: pip install "mdl-verify[examples]"')

import torch
from torch import distributions


def law(family, **parameters):
    """Of plain numbers, PyTorch would make a law in single precision."""
    tensors = {name: torch.as_tensor(x, dtype=torch.float64) for name, x in parameters.items()}
    return getattr(distributions, family)(**tensors)


def kl(family, **pairs):
    """Each parameter is a pair: that of the first law, and that of the second."""
    p, q = (law(family, **{name: pair[i] for name, pair in pairs.items()}) for i in (0, 1))
    return distributions.kl_divergence(p, q)


def plane(*entries):
    """The normal law of mean (x, y) whose covariance has the Cholesky factor [[a, 0], [b, c]]."""
    x, y, a, b, c, zero = torch.broadcast_tensors(
        *(torch.as_tensor(x, dtype=torch.float64) for x in (*entries, 0))
    )
    factor = torch.stack([a, zero, b, c], -1).unflatten(-1, (2, 2))
    return distributions.MultivariateNormal(torch.stack([x, y], -1), scale_tril=factor)


SIGMOID = ["s(x) = 1/(1 + exp(-x))", "softplus(x) = log1p(exp(x))"]
LOGIT_KL = "s(a)*(softplus(-b) - softplus(-a)) + s(-a)*(softplus(b) - softplus(a))"
SOFTMAX = "softmax(z) = exp(z)/sum(exp(z))"

# The function, its formula and its domain.
AUDITS = {
    "bernoulli-probs-kl": (
        lambda p, q: kl("Bernoulli", probs=(p, q)),
        "binary_kl(p, q)",
        {"where": ["0 <= p <= 1", "0 <= q <= 1"]},
    ),
    "bernoulli-probs-entropy": (
        lambda p: law("Bernoulli", probs=p).entropy(),
        "binary_entropy(p)",
        {"where": "0 <= p <= 1"},
    ),
    "bernoulli-logits-kl": (
        lambda a, b: kl("Bernoulli", logits=(a, b)),
        LOGIT_KL,
        {"let": SIGMOID},
    ),
    "bernoulli-logits-entropy": (
        lambda a: law("Bernoulli", logits=a).entropy(),
        "s(a)*softplus(-a) + s(-a)*softplus(a)",
        {"let": SIGMOID},
    ),
    "binomial-probs-kl": (
        lambda n, p, q: kl("Binomial", total_count=(n, n), probs=(p, q)),
        "n*binary_kl(p, q)",
        {"int": "n", "where": ["n >= 1", "0 <= p <= 1", "0 <= q <= 1"]},
    ),
    "binomial-logits-kl": (
        lambda n, a, b: kl("Binomial", total_count=(n, n), logits=(a, b)),
        f"n*({LOGIT_KL})",
        {"int": "n", "where": "n >= 1", "let": SIGMOID},
    ),
    # PyTorch sums over the support, and takes one number of trials for a whole batch.
    "binomial-entropy": (
        lambda p: law("Binomial", total_count=5, probs=p).entropy(),
        "5*binary_entropy(p) - sum(c(k)*p^k*(1 - p)^(5 - k)*log(c(k)) for k in range(1, 5))",
        {"where": "0 <= p <= 1", "let": "c(k) = binomial(5, k)"},
    ),
    "categorical-probs-kl": (
        lambda p, q: kl("Categorical", probs=(p, q)),
        "kl(p, q)",
        {"simplex": ["p", "q"], "dim": "2..4"},
    ),
    "categorical-probs-entropy": (
        lambda p: law("Categorical", probs=p).entropy(),
        "entropy(p)",
        {"simplex": "p", "dim": "2..4"},
    ),
    "categorical-logits-kl": (
        lambda a, b: kl("Categorical", logits=(a, b)),
        "kl(softmax(a), softmax(b))",
        {"vector": ["a", "b"], "where": ["-inf <= a", "-inf <= b"], "let": SOFTMAX, "dim": "2..4"},
    ),
    "categorical-logits-entropy": (
        lambda a: law("Categorical", logits=a).entropy(),
        "entropy(softmax(a))",
        {"vector": "a", "where": "-inf <= a", "let": SOFTMAX, "dim": "2..4"},
    ),
    "poisson-kl": (
        lambda a, b: kl("Poisson", rate=(a, b)),
        "xlogy(a, a) - xlogy(a, b) - a + b",
        {"where": ["a >= 0", "b >= 0"]},
    ),
    "geometric-kl": (
        lambda p, q: kl("Geometric", probs=(p, q)),
        "binary_kl(p, q)/p",
        {"where": ["0 < p <= 1", "0 < q <= 1"]},
    ),
    "geometric-entropy": (
        lambda p: law("Geometric", probs=p).entropy(),
        "binary_entropy(p)/p",
        {"where": "0 < p <= 1"},
    ),
    "exponential-kl": (
        lambda a, b: kl("Exponential", rate=(a, b)),
        "log(a/b) + b/a - 1",
        {"where": ["a > 0", "b > 0"]},
    ),
    "exponential-entropy": (lambda a: law("Exponential", rate=a).entropy(), "1 - log(a)", {"where": "a > 0"}),
    "gamma-kl": (
        lambda j, k, a, b: kl("Gamma", concentration=(j, k), rate=(a, b)),
        "(j - k)*digamma(j) - loggamma(j) + loggamma(k) + k*log(a/b) + j*(b/a - 1)",
        {"where": ["j > 0", "k > 0", "a > 0", "b > 0"]},
    ),
    "gamma-entropy": (
        lambda k, a: law("Gamma", concentration=k, rate=a).entropy(),
        "k - log(a) + loggamma(k) + (1 - k)*digamma(k)",
        {"where": ["k > 0", "a > 0"]},
    ),
    "normal-kl": (
        lambda m, n, s, t: kl("Normal", loc=(m, n), scale=(s, t)),
        "log(t/s) + (s^2 + (m - n)^2)/(2*t^2) - 1/2",
        {"where": ["s > 0", "t > 0"]},
    ),
    "normal-entropy": (
        lambda m, s: law("Normal", loc=m, scale=s).entropy(),
        "log(2*pi*e*s^2)/2",
        {"where": "s > 0"},
    ),
    "bivariate-normal-kl": (
        lambda x, y, a, b, c, u, v, w: distributions.kl_divergence(
            plane(x, y, a, b, c), plane(0, 0, u, v, w)
        ),
        "log(u*w/(a*c)) + (norm2(x, y) + norm2(a, b) + norm2(0, c))/2 - 1",
        {"where": ["a > 0", "c > 0", "u > 0", "w > 0"], "let": "norm2(x, y) = (x/u)^2 + ((y - v*x/u)/w)^2"},
    ),
    "bivariate-normal-entropy": (
        lambda a, b, c: plane(0, 0, a, b, c).entropy(),
        "log(2*pi*e*a*c)",
        {"where": ["a > 0", "c > 0"]},
    ),
    "pareto-kl": (
        lambda s, t, a, b: kl("Pareto", scale=(s, t), alpha=(a, b)),
        "b*log(s/t) + log(a/b) + b/a - 1 if s >= t else inf",
        {"where": ["s > 0", "t > 0", "a > 0", "b > 0"]},
    ),
    "pareto-entropy": (
        lambda s, a: law("Pareto", scale=s, alpha=a).entropy(),
        "log(s/a) + 1/a + 1",
        {"where": ["s > 0", "a > 0"]},
    ),
}


def wrong(reason, *regions):
    return [known_fault(reason, "wrong-value", region) for region in regions or [None]]


def non_finite(reason, *regions):
    return [known_fault(reason, "non-finite", region) for region in regions or [None]]


MODERATE, EXTREME, INFINITE = "moderate inputs", "extreme inputs", "infinite inputs"
CLAMP = "probs_to_logits clamps a probability to [eps, 1 - eps]"
COMPLEMENT = "1 - probs cancels for a large logit"
CROSS_ENTROPY = "the terms of binary_cross_entropy_with_logits cancel for a probability near 0 or 1"
NORMALISING = "logits - logits.logsumexp() cancels for large logits"
MASK = "a term is overwritten with inf or 0 where probs is, or has rounded to, 0 or 1"
LOG1P = "it takes log1p(-probs), which is -inf at 1 and has lost its digits near 1"
RATIO = "a ratio of parameters, or its square, overflows or underflows"
BACKWARD = "the backward pass through a ratio of parameters overflows or underflows"
TRIGAMMA = "trigamma, the derivative of digamma, cuts its series at 9 digits"
LGAMMA = "lgamma(k) and k*digamma(k) cancel for a large concentration k"
SOLVE = "a product in solve_triangular or a sum of squares overflows or underflows"

KNOWN = {
    "bernoulli-probs-kl": wrong(CLAMP, EXTREME),
    "bernoulli-probs-kl-gradient": wrong(CLAMP),
    "bernoulli-probs-entropy": wrong(CROSS_ENTROPY, EXTREME),
    "bernoulli-probs-entropy-gradient": wrong(CLAMP, f"{EXTREME}, derivative in p"),
    "bernoulli-logits-kl": non_finite(MASK) + wrong(COMPLEMENT),
    "bernoulli-logits-kl-gradient": wrong(MASK),
    "bernoulli-logits-entropy": wrong(CROSS_ENTROPY),
    "bernoulli-logits-entropy-gradient": wrong(COMPLEMENT),
    "binomial-probs-kl": non_finite(LOG1P) + wrong(CLAMP),
    "binomial-probs-kl-gradient": wrong(CLAMP),
    "binomial-logits-kl": non_finite(LOG1P) + wrong(LOG1P),
    "binomial-logits-kl-gradient": non_finite(
        "n*(p.logits - q.logits) overflows", f"inf at {EXTREME}, derivative in a"
    )
    + non_finite(LOG1P)
    + wrong(LOG1P),
    "binomial-entropy": wrong(CLAMP),
    "binomial-entropy-gradient": wrong(CLAMP, f"{EXTREME}, derivative in p")
    + wrong("the three slopes of _clamp_by_zero cancel", f"{MODERATE}, derivative in p"),
    "categorical-probs-kl": wrong(CLAMP, EXTREME),
    "categorical-probs-kl-gradient": wrong(CLAMP),
    "categorical-probs-entropy-gradient": wrong(CLAMP, f"{EXTREME}, derivative in p"),
    "categorical-logits-kl": non_finite(MASK, f"inf at {MODERATE}", f"inf at {EXTREME}", f"inf at {INFINITE}")
    + wrong(MASK, INFINITE)
    + wrong(NORMALISING, MODERATE, EXTREME),
    "categorical-logits-kl-gradient": wrong(MASK)
    + non_finite(
        "the backward pass of an overwritten term takes 0*inf", f"nan at {INFINITE}, derivative in a"
    ),
    "categorical-logits-entropy": wrong(NORMALISING),
    "categorical-logits-entropy-gradient": wrong(NORMALISING),
    "poisson-kl": non_finite("it takes 0*log(0) at rate 0") + wrong("log(a) - log(b) cancels", EXTREME),
    "geometric-kl": non_finite(LOG1P) + wrong(CLAMP),
    "geometric-kl-gradient": non_finite("dividing by a subnormal probs overflows") + wrong(CLAMP),
    "geometric-entropy": wrong(f"{CLAMP}, and {CROSS_ENTROPY}", EXTREME),
    "geometric-entropy-gradient": non_finite(CLAMP) + wrong(CLAMP),
    "exponential-kl": non_finite(RATIO) + wrong(RATIO, EXTREME),
    "exponential-kl-gradient": non_finite(BACKWARD),
    "gamma-kl": non_finite("lgamma, digamma or a ratio overflows") + wrong(LGAMMA, EXTREME),
    "gamma-kl-gradient": non_finite("trigamma or the slope of a ratio overflows")
    + wrong("the two slopes of (q.rate - p.rate)/p.rate cancel", f"{EXTREME}, derivative in a")
    + wrong(TRIGAMMA),
    "gamma-entropy": non_finite("lgamma overflows") + wrong(LGAMMA, EXTREME),
    "gamma-entropy-gradient": wrong(TRIGAMMA),
    "normal-kl": non_finite(RATIO) + wrong(RATIO, EXTREME),
    "normal-kl-gradient": non_finite(BACKWARD),
    "bivariate-normal-kl": non_finite(SOLVE) + wrong(SOLVE, EXTREME),
    "bivariate-normal-kl-gradient": non_finite(SOLVE) + wrong(SOLVE),
    "bivariate-normal-entropy": wrong("the logarithms of a huge and a tiny diagonal entry cancel", EXTREME),
    "pareto-kl": non_finite(RATIO),
    "pareto-kl-gradient": non_finite(BACKWARD) + wrong(BACKWARD),
    "pareto-entropy": non_finite(RATIO) + wrong(RATIO, EXTREME),
    "pareto-entropy-gradient": non_finite(BACKWARD) + wrong(BACKWARD),
}

for name, (function, formula, domain) in AUDITS.items():
    args = list(signature(function).parameters)
    for id, gradient in ((name, False), (f"{name}-gradient", True)):
        known = KNOWN.get(id, [])
        audit_claim(f"torch-{id}", function, formula, args=args, gradient=gradient, known=known, **domain)
