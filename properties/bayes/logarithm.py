"""The bounds on the logarithm behind Gibbs' inequality."""

from __future__ import annotations

from verify import CoqProof, Expr, Let, all_of, claim, derivative, iff, log, reals, xlogy

from ..sources import bayes

_PROOF = "proof that the update minimises J"


@claim(
    "log-gap-derivative",
    names=["The derivative of log t − 1 + 1/t simplifies", "The derivative of log t − 1 + 1/t"],
    source=bayes(_PROOF, "For t > 0, put"),
    proofs=[
        CoqProof(
            "LogGap.v",
            "log_gap_derivative",
            "the whole domain, once the rules of differentiation are applied",
            whole=True,
        ),
        CoqProof("LogGap.v", "log_gap_is_derivable", "the derivative as a limit of difference quotients"),
    ],
)
def log_gap_derivative(let: Let) -> Expr:
    """For t > 0, what the rules of differentiation give for log t − 1 + 1/t, namely 1/t − 1/t², equals
    (t − 1)/t².

    Only this algebra is matched to a proof. That it is the derivative, as a limit of difference quotients, is
    a Coq theorem of its own, which is not matched to a claim, and so does not count as proved here.
    """
    t = let("t", reals(above=0), near=[1])
    return derivative(lambda s: log(s) - 1 + 1 / s, t) == (t - 1) / t**2


@claim(
    "log-lower-bound",
    names=["The logarithm is at least 1 − 1/t", "fundamental inequality of the logarithm"],
    source=bayes(_PROOF, "the mean value theorem on"),
    uses=["log-gap-derivative"],
    proofs=[CoqProof("Inequalities.v", "log_lower_bound", "the whole domain", whole=True)],
)
def log_lower_bound(let: Let) -> Expr:
    """log t ≥ 1 − 1/t for t > 0, with equality only at t = 1."""
    t = let("t", reals(above=0), near=[1])
    return all_of([log(t) >= 1 - 1 / t, iff(log(t) > 1 - 1 / t, t != 1)])


@claim(
    "t-log-t-bound",
    names="t·log t is at least t − 1",
    source=bayes(_PROOF, "Multiplying by t > 0 gives"),
    uses=["log-lower-bound"],
    proofs=[CoqProof("Inequalities.v", "t_log_t_bound", "the whole domain", whole=True)],
)
def t_log_t_bound(let: Let) -> Expr:
    """t·log t ≥ t − 1 for t ≥ 0, where 0·log 0 = 0, with equality only at t = 1."""
    t = let("t", reals(at_least=0), near=[1])
    return all_of([xlogy(t, t) >= t - 1, iff(xlogy(t, t) > t - 1, t != 1)])
