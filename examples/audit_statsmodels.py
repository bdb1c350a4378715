"""Audits of statsmodels. Run them with `verify examples/audit_statsmodels.py`.

The known faults are those of statsmodels 0.15.0. Once one is fixed, its audit asks for it to be removed.
"""

from importlib.util import find_spec

import numpy as np

from verify import InputError, audit_claim, divergence_suite, known_fault, reals

if find_spec("statsmodels") is None:
    raise InputError('this audit needs statsmodels: pip install "mdl-verify[examples]"')

from statsmodels.genmod.families import Gamma

CLIPPED = known_fault("y/m is clipped at 2.2e-16", "wrong-value")


def gamma_deviance(y, m):
    return Gamma().deviance(np.array([y]), np.array([m]))


audit_claim(
    "statsmodels-gamma-deviance",
    gamma_deviance,
    "2*(y/m - 1 - log(y/m))",
    args="y,m",
    where=["y > 0", "m > 0"],
    known=CLIPPED,
)

# The Bregman identity finds the same fault without the formula.
divergence_suite("statsmodels-gamma", gamma_deviance, means=reals(above=0), known={"bregman": CLIPPED})
