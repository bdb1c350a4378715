"""Audits of scikit-learn. Run them with `verify examples/audit_sklearn.py`.

The known faults are those of scikit-learn 1.9.1. Once one is fixed, its audit asks for it to be removed.
"""

from importlib.util import find_spec

from verify import InputError, audit_claim, divergence_suite, known_fault, reals

if find_spec("sklearn") is None:
    raise InputError('this audit needs scikit-learn: pip install "mdl-verify[examples]"')

from sklearn.metrics import mean_tweedie_deviance

audit_claim(
    "sklearn-tweedie-deviance",
    lambda y, m, p: mean_tweedie_deviance([y], [m], power=p),
    "2*(y**(2-p)/((1-p)*(2-p)) - y*m**(1-p)/(1-p) + m**(2-p)/(2-p))",
    args="y,m,p",
    where=["y > 0", "m > 0", "1 < p < 2"],
    known=[
        known_fault("the terms cancel, and are huge for a large y or a power near 1 or 2", "wrong-value"),
        known_fault("a term overflows where the sum does not", "non-finite"),
    ],
)

divergence_suite(
    "sklearn-tweedie", lambda y, m: mean_tweedie_deviance([y], [m], power=1.5), means=reals(at_least=0)
)
