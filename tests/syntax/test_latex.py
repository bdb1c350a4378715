"""LaTeX has the meaning of its typed spelling, or is refused at its place."""

# ruff: noqa: E501

import subprocess
import sys

import pytest
from latex_formulas import read_formula

from verify import InputError, audit_function, decide
from verify.kernel.numbers.truth import TRUE
from verify.kernel.statement import Let
from verify.run.typed_claims import claim_of
from verify.syntax.latex.formulas import LatexError, Reader, Symbols
from verify.syntax.typed.parser import Parser, written
from verify.syntax.typed.tokens import Source


def symbols():
    return Symbols({"f"}, {"c"}, {"u", "v", "p", "q"}, {"A"}, {"X", "Y", "Z"}, {"S"})


def table(text):
    return [[cell.strip() for cell in line.split(" # ")] for line in text.strip().splitlines()]


READ = r"""
$2xy - \frac12 x^2 \leqslant \tfrac{a}{b}\,.$ # 2*x*y - 1/2*x^2 <= a/b
\[ -\frac{x^2}{2} < \sqrt[3]{x} \sqrt2 \]. # -x^2/2 < x^(1/3)*sqrt(2)
x(1-x) \cdot c\bigl(y+1\bigr)^{-1} f(y)^2 # x*(1 - x)*c*(y + 1)^-1*f(y)^2
|a| - 2|b| \le \left| |a| - |b| \right| + ||a| - |b|| + |a||b| # abs(a) - 2*abs(b) <= abs(abs(a) - abs(b)) + abs(abs(a) - abs(b)) + abs(a)*abs(b)
\lfloor x \rfloor \lceil y \rceil + \binom{n}{k} 2n! + {n \choose 2} # floor(x)*ceil(y) + binomial(n, k)*2*factorial(n) + binomial(n, 2)
\log 2x + \sin^2 x \cos \pi y + \log_2 x^2 + \log\log n # log(2*x) + sin(x)^2*cos(pi*y) + log2(x^2) + log(log(n))
\log x / \log 2 + \log_b n! + \ln(1+x)/x + \exp\{-x\} # log(x)/log(2) + log(factorial(n), b) + ln(1 + x)/x + exp(-x)
\mathrm{e}^{-x} \Gamma(x) \Phi(x) \operatorname{erf} x # e^-x*Gamma(x)*normal_cdf(x)*erf(x)
\hat\theta_n + \varepsilon x_{\max} + x' + x^* + \ell_{1,2} # theta_hat_n + epsilon*x_max + x_prime + x_star + ell_1_2
\lambda^2 (b-a)^2 + \lambda(a - 1) # lambda^2*(b - a)^2 + lambda*(a - 1)
\sum_{k=1}^n \frac1k - \log n # sum(1/k for k in range(1, n + 1)) - log(n)
\sum_{k \ge 0} x^k/k! # sum(x^k/factorial(k) for k in range(0, inf))
\sum_{i=1}^n u_i v_i + \sum_i i u_i # sum(u[i]*v[i] for i in range(n)) + sum(i*u[i - 1] for i in range(1, len(u) + 1))
\prod_i u_i / \prod_j v_j # prod(u[i] for i in range(len(u)))/prod(v[j] for j in range(len(v)))
\sum_{1 \le i < j \le n} u_i u_j # sum(u[i - 1]*u[j] for i in range(1, n + 1) for j in range(i, n))
\sum_x p(x) \log q(x) # sum(p[x]*log(q[x]) for x in range(len(p)))
u_1 + \cdots + u_n - \max(u_1, \dots, u_n) # sum(u[i] for i in range(n)) - max(u)
(u_1 u_2 \cdots u_n)^{1/n} # prod(u[i] for i in range(n))^(1/n)
1 + 3 + \dots + (2n-1) # sum(2*k - 1 for k in range(1, n + 1))
1 + x + \dots + x^n # sum(x^k for k in range(0, n + 1))
1 + \frac12 + \dots + \frac1n # sum(1/k for k in range(1, n + 1))
0 \le u_1 \le \dots \le u_n # 0 <= u[0] and all(u[i] <= u[i + 1] for i in range(n - 1))
u_i^2 \le v_i \quad \forall i = 1, \dots, n # all(u[i]^2 <= v[i] for i in range(n))
0 < u_i \le 1 # 0 < u <= 1
\int_0^1 x + 1 \, dx + \int_{\mathbb R} \frac{\mathrm{d}t}{1+t^2} # integral(x + 1, x, 0, 1) + integral(1/(1 + t^2), t, -inf, inf)
\int_0^1\int_0^x xy\,dy\,dx # integral(integral(x*y, y, 0, x), x, 0, 1)
\lim_{x \to 0^+} x \log x + \lim_{y \uparrow 1} y # limit(x*log(x), x, 0, 1) + limit(y, y, 1, -1)
\sup_{t > 0} \{tx - t^2\} - \min_{y \in [0,1]} y^2 # maximum(t*x - t^2, t, 0, inf) - minimum(y^2, y, 0, 1)
\max_{1 \le i \le n} |u_i| # max(abs(u[i]) for i in range(n))
\frac{d^2}{dx^2} f(x) # diff(f(x), x, 2)
\begin{cases} x, & \text{if } x \ge 0 \\ -x & \text{otherwise.} \end{cases} # x if x >= 0 else -x
\begin{cases} 1 & x > 0 \\ 2 & \text{if $x < 0$} \end{cases} # 1 if x > 0 else 2 if x < 0 else 0/0
\mathbb{1}\{x > 0\} \mathbf 1_{[0,1)}(y) + (x)_+ # (1 if x > 0 else 0)*(1 if 0 <= y < 1 else 0) + max(x, 0)
x, y \in (0,1] \implies \neg (x \wedge y > 1) # 0 < x <= 1 and 0 < y <= 1 implies not min(x, y) > 1
\|u\|^2 \le \|u\|_1 \|v\|_\infty + \langle u, v\rangle # sum(u^2) <= sum(abs(u))*max(abs(v)) + u@v
u^\top A^{-1} u + \log\det A + \operatorname{tr}(A A^T) + A_{12} # u@inv(A)@u + log(det(A)) + trace(A@A.T) + A[0, 1]
\mathbb{E}X^2 - (\mathbb E X)^2 + \mathbb{E}[X]^2 + \mathrm{Var}(X) # E[X^2] - E[X]^2 + E[X]^2 + Var(X)
\Pr(|X| > t | Y > 0) + \mathbb{P}\{X > 0, Y > 0\} + E[|X| \mid Y] # P(abs(X) > t | Y > 0) + P(X > 0, Y > 0) + E[abs(X) | Y]
H(X,Y|Z) + I(X;Y \mid Z) + H(p) # H(X, Y | Z) + I(X; Y | Z) + entropy(p)
X \perp\!\!\!\perp Y \land X \to Y \to Z # independent(X, Y) and markov(X, Y, Z)
D(p||q) + D_{\mathrm{KL}}(p \,\|\, q) + D_\alpha(p\|q) + \chi^2(p\|q) # kl(p, q) + kl(p, q) + renyi(alpha, p, q) + chi2(p, q)
\|p - q\|_{TV} + \operatorname{TV}(p,q)^2 + \mathrm{kl}(a,b) # tv(p, q) + tv(p, q)^2 + binary_kl(a, b)
\frac1n \sum_{i=1}^n S_i - \bar S_n # 1/n*sum(S[i] for i in range(n)) - mean(S)
\begin{align*} a &= b && \text{since $b$ is small} \\ &\le c . \end{align*} # a == b <= c
(t-1{)}^{2}\mathrm{/}{t}^2 + D\left(\left.p\right\|q\right) # (t - 1)^2/t^2 + kl(p, q)
"""


@pytest.mark.parametrize(("latex", "typed"), table(READ))
def test_latex_gives_the_tree_of_typed_text(latex, typed):
    assert written(read_formula(latex, symbols()).tree) == written(Parser().expression(Source(typed, "")))


# Each with the text from the marked place on.
AMBIGUOUS = r"""
\log x y # y
\log x/2 # /2
\log 2\,x # x
\log(1+x)^2 # (1+x)^2
\sin^{-1} x # -1} x
1/2x # x
a(b+c) # a(b+c)
x(y) + x # x(y) + x
f^2(x) # f^2(x)
x^23 # 23
x_max # max
x^{(k)} # {(k)}
2\frac12 # \frac12
1e-3 # e-3
2{a+b} # {a+b}
\sum_{k=1}^n k + k^2 # + k^2
\sum_i u_i - v_i # - v_i
\sup_t xt - f(t) # - f(t)
\prod_i u_i c # c
\log \sum_i u_i c # c
\max_{0 \le k \le n} f(k) # \max_{0 \le k \le n} f(k)
u_i \le \sum_{j \ne i} u_i u_j # \sum_{j \ne i} u_i u_j
|a|b|c| # |a|b|c|
\mathbb{E}(X-c)^2 # (X-c)^2
\mathbb{E}(X-a)(Y-b) # (Y-b)
\mathbb{E} X \log X # \log X
1 + 2 + \dots + 2^n # \dots + 2^n
1 + \dots + n^2 # \dots + n^2
(0 < x, y < 1) # y < 1)
0 \le a \wedge b \le 1 # \wedge b \le 1
x \in \mathbb{R}_+ # \mathbb{R}_+
sin x # sin x
\log x \le x - 1, \quad x > 0 # , \quad x > 0
\log x \le x - 1 \quad x > 0 # x > 0
x^2 < 1 \; -1 < x < 1 # -1 < x < 1
x^2 &< 1 & y &> 0 # y &> 0
\mathrm{rank}\, x # \mathrm{rank}\, x
frac{1}{2} # frac{1}{2}
n a_n - a_m # a_n - a_m
"""


@pytest.mark.parametrize(("latex", "rest"), table(AMBIGUOUS))
def test_two_readings_are_refused_with_both(latex, rest):
    with pytest.raises(LatexError, match="two readings") as raised:
        read_formula(latex, symbols())
    assert len(set(raised.value.readings)) == 2
    assert latex[raised.value.position :] == rest


REFUSED = r"""
\frac{1}{x # never closed
x} # no partner
\left( x # no \\right
$x # needs its
x^(n+1) # argument is missing
x \approx 1 # exact relation
\foo x # foo is not read
x % 2 # comment
x > 0 \text{ almost surely} # words
\frac{d\mu}{d\nu} # density
\int_0^1 x # no differential
\int_0^1 x \, d\mu(x) # plain differential
\sum_{i=1}^n x_i # --vector x
x_1 + \dots + x_n # --vector
u_1 + u_3 + \dots + u_n # no progression
1 - x + \dots + x^n # dots
u_0 # count from 1
\sum_{i=1}^k u_i \le \sum_{i=1}^n u_i # size
u v # product of vectors
|u| # norm
A + 1 # matrix
e^A # matrix
\epsilon + \varepsilon # two ways
\sup_{0 < x < 1} \lfloor x \rfloor # jump
\mathbb{E}_{X} Y # script
n!! # double
\|X\|_{\psi_2} # order
D_H(p \| q) # two readings
f_n(x + 1) # all arguments
x \ge 0 \text{always} # word
a \wedge b \le a \lor x, y > 0 # two readings
"""


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        *table(REFUSED),
        ("{" * 999 + "x" + "}" * 999, "nest"),
        (r"\log" * 1200 + " x", "nest"),
        (r"\sqrt" * 900 + " x", "nest"),
        ("x+" * 2000 + "x", "nest"),
        (r"\," * 2501, "longer than"),
        (r"\operatorname{sgn}(" * 30 + "x" + ")" * 30, "too long"),
    ],
    ids=lambda text: text[:30],
)
def test_refusals_name_their_cause(latex, cause):
    with pytest.raises(LatexError, match=cause):
        read_formula(latex, symbols())


@pytest.mark.parametrize(
    ("record", "command"),
    [
        ({"relation": "\frac{1}{x} > 0"}, "frac"),
        ({"relation": "\beta > 0"}, "beta"),
        ({"relation": "x \times y > x^{2}"}, "times"),
        ({"relation": "x^{2} \ne 1"}, "ne"),
        ({"relation": r"\theta > 0", "where": "\theta > 1"}, "theta"),
    ],
)
def test_an_eaten_backslash_is_named(record, command):
    with pytest.raises(InputError, match=rf"\\{command} seems to have arrived with the control character"):
        claim_of(record)


@pytest.mark.parametrize(
    ("latex", "typed"),
    [
        (
            {"relation": r"\forall \lambda > 0: \ln \lambda \le \lambda(\lambda - 1)"},
            {"relation": "log(λ) <= λ*(λ - 1)", "where": "λ > 0"},
        ),
        (
            {"relation": r"a(x + \varepsilon) \ge 0", "where": ["ε > 0", r"a, x \in [0,1]"]},
            {"relation": "a*(x + epsilon) >= 0", "where": ["epsilon > 0", "0 <= a <= 1", "0 <= x <= 1"]},
        ),
        (
            {"relation": r"h(n) \le n", "let": r"h(u) := \log(1+u)", "where": r"n \in \mathbb{N}"},
            {"relation": "h(n) <= n", "let": "h(u) = log(1 + u)", "where": "n >= 1", "int": "n"},
        ),
        (
            {"relation": r"\sum_{k=1}^n k \ge n", "where": r"n \ge 1"},
            {"relation": "sum(k for k in range(1, n + 1)) >= n", "where": "n >= 1", "int": "n"},
        ),
        (
            {"relation": r"\log_2 x \le \log x", "let": "log(x) = log10(x)"},
            {"relation": "log2(x) <= log(x)", "let": "log(x) = log10(x)"},
        ),
        (
            {"relation": r"\phi(x) \ge x", "let": "φ(t) = t", "where": r"x \in \mathbb{R}"},
            {"relation": "φ(x) >= x", "let": "φ(t) = t"},
        ),
        (
            {"relation": r"\mathbb{E} X^2 \ge \mu^2", "random": r"X \sim \mathcal{N}(\mu, \sigma^2)"},
            {"relation": "E[X^2] >= mu^2", "random": "X ~ Normal(mu, sigma)"},
        ),
        (
            {"relation": "Var(X) == 2", "random": r"X ~ \mathcal N(0, 2)"},
            {"relation": "Var(X) == 2", "random": "X ~ Normal(0, sqrt(2))"},
        ),
        (
            {"relation": r"\mathbb{E}[\bar X] = p", "random": r"X_1, \dots, X_n \sim \mathrm{Ber}(p)"},
            {"relation": "E[mean(X)] == p", "random": "X ~ iid(Bernoulli(p), n)"},
        ),
        (
            {"relation": r"\mu_1 + \dots + \mu_n \le n", "simplex": r"\mu", "int": "n", "dim": 2},
            {"relation": "sum(μ[i] for i in range(n)) <= n", "simplex": "μ", "let": "n=len(μ)", "dim": 2},
        ),
    ],
)
def test_a_claim_has_one_id_in_either_spelling(latex, typed):
    assert claim_of(latex).id == claim_of(typed).id


def test_a_subscript_never_counts_from_the_end():
    with pytest.raises(InputError, match="no entry 0"):
        claim_of({"relation": r"\sum_{i=1}^n (x_i - x_{i-1}) = 0", "vector": "x"})


@pytest.mark.parametrize(("side", "holds"), [("+", True), ("-", False)])
def test_a_limit_comes_from_its_side(side, holds):
    condition = claim_of({"relation": rf"\lim_{{x \to 0^{side}}} \arctan \frac1x > 0"}).body(Let())
    assert decide(condition if holds else ~condition) is TRUE


def test_an_audit_takes_latex():
    assert (
        audit_function("math:log1p", r"\ln(1 + x)", args="x", where=r"x \in (0, 1)", cases=20).verdict
        == "agrees"
    )


def test_a_later_formula_settles_a_factor():
    reader = Reader()
    tree = reader.formula(Source(r"x \le a(b + 1)", "")).tree
    assert list(map(written, reader.conditions(Source(r"a \in \mathbb{N}", "")))) == ["a >= 1"]
    reader.settle()
    assert [name.id for name in reader.integers] == ["a"]
    assert "starts at 1" in reader.conventions[0]
    assert tree.comparators[0].right.place[1] == 8


def test_typed_text_does_not_load_the_reader():
    script = (
        "import sys, verify.run.typed_claims as t; t.claim_of({'relation': 'x > 0'}); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert [name for name in loaded.split() if "latex" in name or name == "lark"] == ["verify.syntax.latex"]
