"""Audits of SciPy. Run them with `verify examples/audit_scipy.py`.

The known faults are those of SciPy 1.17.1. Once one is fixed, its audit asks for it to be removed.
"""

import numpy as np
from scipy import special, stats
from scipy.spatial.distance import jensenshannon

from verify import (
    Simplex,
    audit_claim,
    divergence_suite,
    exponential_family_suite,
    known_fault,
    reals,
    update_suite,
)

POSITIVE = ["x > 0", "y > 0"]

audit_claim(
    "scipy-kl-div",
    special.kl_div,
    "x*log(x/y) - x + y",
    args="x,y",
    where=POSITIVE,
    strict=True,
    known=[
        known_fault("x/y overflows or underflows", "non-finite"),
        known_fault("huge terms cancel and leave their rounding error", "wrong-value", "extreme inputs"),
        known_fault("nearly equal arguments give a negative divergence", "wrong-sign"),
        known_fault("the terms cancel for nearly equal arguments", "cancellation"),
    ],
)
audit_claim(
    "scipy-jensenshannon",
    jensenshannon,
    "sqrt((kl(p, (p+q)/2) + kl(q, (p+q)/2))/2)",
    args="p,q",
    simplex=["p", "q"],
    known=[
        known_fault("it takes the root of a rounding error that is negative", "non-finite"),
        known_fault("it takes the root of a rounding error that is positive", "wrong-value"),
    ],
)
audit_claim(
    "scipy-log-softmax",
    lambda x, y: special.log_softmax([x, y])[0],
    "x - log(exp(x) + exp(y))",
    args="x,y",
    strict=True,
    known=known_fault("it takes log(1 + t) for a tiny t", "cancellation"),
)
audit_claim(
    "scipy-entropy",
    stats.entropy,
    "entropy(w/sum(w))",
    args="w",
    vector="w",
    where="w > 0",
    known=known_fault("the sum of the weights overflows", "wrong-value"),
)

# These have no fault.
audit_claim("scipy-rel-entr", special.rel_entr, "x*log(x/y)", args="x,y", where=POSITIVE)
audit_claim("scipy-xlogy", special.xlogy, "xlogy(x, y)", args="x,y", where="y > 0")
audit_claim("scipy-log-expit", special.log_expit, "-log1p(exp(-x))", args="x")
audit_claim("numpy-logaddexp", np.logaddexp, "log(exp(x) + exp(y))", args="x,y")

divergence_suite("scipy-poisson", special.kl_div, means=reals(at_least=0))
exponential_family_suite(
    "scipy-categorical",
    log_partition=special.logsumexp,
    mean=special.softmax,
    variance=lambda p: np.diag(p) - np.outer(p, p),
    divergence=lambda p, q: special.rel_entr(p, q).sum(),
    parameters=reals(),
    means=Simplex(2),
)
update_suite("scipy-update", lambda prior, loss, w: special.log_softmax(prior - w * loss), log_space=True)
