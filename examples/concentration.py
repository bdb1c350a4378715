"""Concentration inequalities, each with a false variant: `verify examples/concentration.py`."""

from verify import typed_claim


def lemma(id, statement, false_variant, **domain):
    typed_claim(statement, id=id, **domain)
    typed_claim(false_variant, id=f"{id}-false-variant", expected="refuted", **domain)


lemma("markov", "P(X >= t) <= E[X]/t", "P(X >= t) <= E[X]/t^2", random="X", where=["X >= 0", "t > 0"])
lemma(
    "chebyshev",
    "P(abs(X - E[X]) >= t) <= Var(X)/t^2",
    "P(abs(X - E[X]) >= t) <= 0.99*Var(X)/t^2",
    random="X",
    where="t > 0",
)
lemma(
    "cantelli",
    "P(X - E[X] >= t) <= Var(X)/(Var(X) + t^2)",
    "P(abs(X - E[X]) >= t) <= Var(X)/(Var(X) + t^2)",
    random="X",
    where="t > 0",
)
lemma(
    "paley-zygmund",
    "P(X > a*E[X]) >= (1 - a)^2*E[X]^2/E[X^2]",
    "P(X > a*E[X]) >= (1 - a)*E[X]^2/E[X^2]",
    random="X",
    where=["X >= 0", "E[X^2] > 0", "0 <= a <= 1"],
)
lemma("jensen", "f(E[X]) <= E[f(X)]", "f(E[X]) >= E[f(X)]", random="X", function="f: convex")
lemma(
    "hoeffding-lemma",
    "E[exp(t*X)] <= exp(t^2*(b - a)^2/8)",
    "E[exp(t*X)] <= exp(t^2*(b - a)^2/8.1)",
    random="X",
    where=["E[X] == 0", "a <= X <= b"],
)

BOUNDED_SAMPLE = {"random": ["X", "S ~ iid(X, n)"], "where": ["0 <= X <= 1", "t > 0"]}
# The variant holds for every sample of up to 500.
lemma(
    "hoeffding",
    "P(mean(S) - E[X] >= t) <= exp(-2*n*t^2)",
    "P(mean(S) - E[X] >= t) <= exp(-2.1*n*t^2)",
    **BOUNDED_SAMPLE,
)
lemma(
    "bernstein",
    "P(mean(S) - E[X] >= t) <= exp(-n*t^2/(2*Var(X) + 2*t/3))",
    "P(mean(S) - E[X] >= t) <= exp(-n*t^2/(2*Var(X) + t/3))",
    **BOUNDED_SAMPLE,
)
lemma(
    "chernoff",
    "P(X >= (1 + d)*n*p) <= exp(-d^2*n*p/3)",
    "P(X >= (1 + d)*n*p) <= exp(-d^2*n*p/2)",
    random="X ~ Binomial(n, p)",
    where="0 < d <= 1",
)
lemma(
    "gaussian-tail",
    "P(X > t) <= exp(-t^2/2)/2",
    "P(X > t) <= exp(-t^2/2)/3",
    random="X ~ Normal(0, 1)",
    where="t >= 0",
)
lemma(
    "chi-squared-tail",
    "P(sum(S^2) - n >= 2*sqrt(n*x) + 2*x) <= exp(-x)",
    "P(sum(S^2) - n >= 2*sqrt(n*x)) <= exp(-x)",
    random="S ~ iid(Normal(0, 1), n)",
    where="x > 0",
)
