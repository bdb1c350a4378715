"""Lemmas of information theory, each with a false variant: `verify examples/information_theory.py`."""

from verify import typed_claim


def lemma(id, statement, false_variant, **domain):
    typed_claim(statement, id=id, **domain)
    typed_claim(false_variant, id=f"{id}-false-variant", expected="refuted", **domain)


lemma("chain-rule", "H(X, Y) == H(Y) + H(X | Y)", "H(X, Y) == H(X) + H(X | Y)", random="X,Y")
lemma("conditioning", "H(X | Y, Z) <= H(X | Y)", "I(X; Y | Z) <= I(X; Y)", random="X,Y,Z")
lemma("data-processing", "I(X; Z) <= I(X; Y)", "I(X; Y) <= I(Y; Z)", random="X,Y,Z", where="markov(X, Y, Z)")
lemma(
    "han",
    "2*H(X, Y, Z) <= H(X, Y) + H(Y, Z) + H(X, Z)",
    "3*H(X, Y, Z) <= H(X, Y) + H(Y, Z) + H(X, Z)",
    random="X,Y,Z",
)
lemma(
    "entropy-of-a-sum",
    "H(X + Y) >= H(X)",
    "H(X + Y) == H(X) + H(Y)",
    random="X,Y",
    where="independent(X, Y)",
)
lemma("pinsker", "kl(p, q) >= 2*tv(p, q)^2", "kl(p, q) >= 2.01*tv(p, q)^2", simplex="p,q")
lemma(
    "renyi-data-processing",
    "renyi(a, p@W, q@W) <= renyi(a, p, q)",
    "renyi(a, p@W, q@W) <= renyi(a, q, p)",
    simplex="p,q",
    stochastic="W",
    dim="2..3",
    where="a >= 0",
)
lemma(
    "renyi-tends-to-kl",
    "limit(renyi(a, p, q), a, 1) == kl(p, q)",
    "limit(renyi(a, p, q), a, 1) == kl(q, p)",
    simplex="p,q",
    dim="2..3",
    where=["p > 0", "q > 0"],
)
# Twice the KL between normal laws with the covariances A and B, whose means differ by m.
lemma(
    "gaussian-kl",
    "trace(inv(B)@A) - len(A) + m@inv(B)@m + logdet(B) - logdet(A) >= 0",
    "trace(inv(B)@A) - len(A) + m@inv(B)@m + logdet(A) - logdet(B) >= 0",
    posdef="A,B",
    vector="m",
    dim="2..3",
)
