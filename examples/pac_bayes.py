"""PAC-Bayes bounds and their lemmas, each with a false variant: `verify examples/pac_bayes.py`."""

from verify import typed_claim


def lemma(id, statement, false_variant, **domain):
    typed_claim(statement, id=id, **domain)
    typed_claim(false_variant, id=f"{id}-false-variant", expected="refuted", **domain)


lemma(
    "donsker-varadhan",
    "maximum(r@h - kl(r, p), r in simplex) == log(p@exp(h))",
    "maximum(r@h - kl(p, r), r in simplex) == log(p@exp(h))",
    simplex="p",
    vector="h",
)
lemma(
    "change-of-measure",
    "r@h <= kl(r, p) + log(p@exp(h))",
    "r@h <= kl(r, p)/2 + log(p@exp(h))",
    simplex="r,p",
    vector="h",
    where="p > 0",
)
lemma(
    "maurer",
    "E[exp(n*binary_kl(mean(S), p))] <= 2*sqrt(n)",
    "E[exp(n*binary_kl(mean(S), p))] <= 1.9*sqrt(n)",
    random="S ~ iid(Bernoulli(p), n)",
    where="0 < p < 1",
)
# L[z, h] is the loss of the hypothesis h on the example z. R is its risk, and r its mean on the sample.
lemma(
    "catoni",
    "P(maximum(rho@(R - r) - kl(rho, prior)/lam, rho in simplex) > lam/(8*n) + log(1/eps)/lam) <= eps",
    "P(maximum(rho@(R - r) - kl(rho, prior)/lam, rho in simplex) > lam/(16*n) + log(1/eps)/lam) <= eps",
    simplex="mu,prior",
    matrix="L",
    dim="2..3",
    random=["Z ~ Categorical(mu)", "S ~ iid(Z, n)"],
    let=["R = mu@L", "r = mean(L[z] for z in S)"],
    where=["0 <= L <= 1", "1 <= n <= 6", "lam > 0", "0 < eps < 1"],
)
