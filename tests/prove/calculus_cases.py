"""Textbook inequalities, each with the edit (old, new) that makes it false."""

UNIT = "0<p<1; 0<q<1"
CASES = {
    "log-quadratic": ("log(1+x) >= x - x^2/2; x >= 0", "/2", "/2.01"),
    "exp-quadratic": ("exp(x) >= 1 + x + x^2/2; x >= 0", "x >= 0", "x >= -0.001"),
    "bernstein": ("(1+x)*log(1+x) - x >= x^2/(2+2*x/3); x >= 0", "/3", "/3.001"),
    "pinsker": (f"binary_kl(p,q) >= 2*(p-q)^2; {UNIT}", "2*", "2.000001*"),
    "kl-below-chi2": (f"binary_kl(p,q) <= (p-q)^2/(q*(1-q)); {UNIT}", "<=", "<"),
    "log-sum": ("a*log(a/b) + c*log(c/d) >= (a+c)*log((a+c)/(b+d)); a>0; b>0; c>0; d>0", ">=", ">"),
    "hoeffding": ("log(1-p+p*exp(t)) <= p*t + t^2/8; 0<=p<=1", "/8", "/8.0001"),
    "entropy-below-log-2": ("binary_entropy(p) <= log(2); 0<p<1", "log(2)", "0.693147"),
    "log-tangent": ("log(x) <= x - 1; x > 0", "<=", "<"),
    "log-strict": ("x - 1 > log(x); x > 0; x != 1", "!= 1", "!= 2"),
    "topsoe-lower": ("2*x/(2+x) <= log1p(x); x >= 0", "x >= 0", "x > -1"),
    "topsoe-upper": ("log(1+x) <= x*(2+x)/(2*(1+x)); x >= 0", "<=", "<"),
    "pade-upper": ("log(1+x) <= x*(6+x)/(6+4*x); x > -1", "4*x", "4.001*x"),
    "pade-lower": ("log(1+x) >= 3*x*(2+x)/(6+6*x+x^2); x >= 0", "x^2", "0.999*x^2"),
    "log-root": ("log(1+x) <= x/sqrt(1+x); x >= 0", "x >= 0", "x >= -0.01"),
    "log-squared": ("log(x)^2 <= (x-1)^2/x; x > 0", "<=", "<"),
    "log-half": ("log(1-x) >= -x - x^2; 0 <= x <= 1/2", "1/2", "0.69"),
    "log-abs": ("abs(log(1+x) - x) <= x^2; abs(x) <= 1/2", "1/2", "0.69"),
    "log-at-infinity": ("log(1+1/n) > 2/(2*n+1); n > 0", "+1)", "+0.999)"),
    "log-scaled": ("log(y/3) <= (y-3)/3 - (y-3)^2/18 + (y-3)^3/81; y > 0", "/81", "/82"),
    "log-over-x": ("log(x)/x <= 1/exp(1); x > 0", "<=", "<"),
    "x-log-x": ("xlogy(x, x) >= x - 1; x >= 0", ">= x", "> x"),
    "exp-upper": ("exp(x) <= 1 + x + x^2; x <= 1", "<= 1", "<= 1.8"),
    "exp-pade": ("exp(x) <= (2+x)/(2-x); 0 <= x < 2", "0 <=", "-0.01 <="),
    "exp-cubic": ("exp(x) >= 1 + x + x^2/2 + x^3/6", "/6", "/6.001"),
    "exp-chord": ("exp(-x) <= 1 - x/2; 0 <= x <= 1", "x <= 1", "x <= 1.6"),
    "exp-convex": ("exp(t*x) <= 1 - t + t*exp(x); 0 <= t <= 1", "t <= 1", "t <= 1.001"),
    "exp-bernstein": ("exp(x) - 1 - x <= x^2/(2*(1-x/3)); 0 <= x < 3", "x/3", "x/3.001"),
    "exp-strict": ("exp(u) > 1 + u + u^2/2; u > 0", "u > 0", "u >= 0"),
    "exp-power": ("(1+x/n)^n <= exp(x); n > 0; x > -n", "<=", "<"),
    "cosh": ("cosh(x) <= exp(x^2/2)", "/2", "/2.001"),
    "hoeffding-exp": ("(1-p)*exp(-p*s) + p*exp((1-p)*s) <= exp(s^2/8); 0<p<1", "/8", "/8.001"),
    "tanh-upper": ("tanh(x) <= x; x >= 0", "x >= 0", "x >= -0.001"),
    "tanh-lower": ("tanh(x) >= x - x^3/3; x >= 0", "/3", "/3.001"),
    "sinh": ("sinh(x)/x > 1; x != 0", "> 1", "> 1.000001"),
    "sin-cubic": ("sin(x) >= x - x^3/6; x >= 0", "/6", "/6.001"),
    "sin-abs": ("abs(sin(x)) <= abs(x)", "<=", "<"),
    "sin-strict": ("sin(x) < x; x > 0", "x > 0", "x >= 0"),
    "cos-quartic": ("cos(x) <= 1 - x^2/2 + x^4/24", "/24", "/24.01"),
    "jordan": ("sin(x) >= 2*x/pi; 0 <= x <= pi/2", "pi/2", "1.571"),
    "tan": ("tan(x) >= x + x^3/3; 0 <= x < pi/2", "/3", "/2.999"),
    "cusa": ("sin(x)/x <= (2+cos(x))/3; 0 < x < pi/2", "/3", "/3.000001"),
    "atan-lower": ("atan(x) >= x/(1+x^2); x >= 0", ">= x", "> x"),
    "shafer": ("atan(x) >= 3*x/(1+2*sqrt(1+x^2)); x >= 0", "3*x", "3.000001*x"),
    "bennett": ("(1+u)*log(1+u) - u >= u*log(1+u)/2; u >= 0", "/2", "/1.99"),
    "chernoff-lower": ("(1-d)*log(1-d) + d >= d^2/2; 0 <= d < 1", "/2", "/1.999"),
    "chernoff-upper": ("exp(d)/(1+d)^(1+d) <= exp(-d^2/3); 0 <= d <= 1", "d <= 1", "d <= 2"),
    "fenchel": ("x*y <= exp(x) + y*log(y) - y; y > 0", "<=", "<"),
    "young": ("a*b <= a^p/p + b^q/q; a > 0; b > 0; p > 1; q > 1; 1/p + 1/q == 1", "<=", "<"),
    "weighted-means": ("a^t*b^(1-t) <= t*a + (1-t)*b; a > 0; b > 0; 0 <= t <= 1", "t <= 1", "t <= 1.01"),
    "bernoulli": ("(1+x)^r >= 1 + r*x; x > -1; r >= 1", "r >= 1", "r >= 0.999"),
    "bernoulli-concave": ("(1+x)^r <= 1 + r*x; x > -1; 0 <= r <= 1", "0 <=", "-0.001 <="),
    "log-mean-upper": ("(a-b)/(log(a)-log(b)) < (a+b)/2; a > b; b > 0", "/2", "/2.000001"),
    "log-mean-lower": ("sqrt(a*b) <= (b-a)/log(b/a); 0 < a < b", "sqrt(a*b)", "sqrt(1.000001*a*b)"),
    "gibbs": ("binary_kl(p,q) >= 0; 0<=p<=1; 0<q<1", ">= 0", "> 0"),
    "pinsker-closed": ("2*(b-a)^2 <= binary_kl(a,b); 0<=a<=1; 0<b<1", "2*", "2.001*"),
    "pinsker-strict": (f"binary_kl(p,q) > 2*(p-q)^2; {UNIT}; p != q", "p != q", "p != 1/2"),
    "kl-one-sided": ("binary_kl(p,q) >= (q-p)^2/(2*q); 0 < p <= q; q < 1", "2*q", "1.9*q"),
    "hellinger": (
        f"binary_kl(p,q) >= (sqrt(p)-sqrt(q))^2 + (sqrt(1-p)-sqrt(1-q))^2; {UNIT}",
        ">=",
        ">",
    ),
    "entropy-closed": ("binary_entropy(p) <= log(2) - 2*(p-1/2)^2; 0<=p<=1", "2*(", "2.001*("),
    "entropy-parabola": ("binary_entropy(p) >= 4*log(2)*p*(1-p); 0<p<1", "4*", "4.000001*"),
    "entropy-root": ("binary_entropy(p) <= 2*sqrt(p*(1-p)); 0<p<1", "2*", "1.386*"),
    "entropy-bits": ("-p*log2(p) - (1-p)*log2(1-p) <= 1; 0<p<1", "<= 1", "< 1"),
    "softplus-lower": ("log(1+exp(x)) >= max(x, 0)", "0)", "0.000001)"),
    "softplus-upper": ("log(1+exp(x)) <= log(2) + x/2 + x^2/8", "/8", "/8.001"),
    "softplus-max": ("log(1+exp(x)) <= max(x, 0) + log(2)", "<=", "<"),
    "softplus-tail": ("log(1+exp(-x)) >= exp(-x) - exp(-2*x)/2", "/2", "/2.01"),
    "compound-interest": ("(1+1/n)^n < e; n > 0", "< e", "< 2.718"),
    "power-at-zero": ("x^r - 1 >= r*(x-1); x >= 0; r > 1", "- 1 >=", "- 1 >"),
    "atan-chord": ("atan(x) >= pi*x/4; 0 <= x <= 1", "x <= 1", "x <= 1.001"),
    "atan-range": ("atan(x) < pi/2", "pi/2", "1.57"),
    "cos-arch": ("cos(x) <= 1 - 2*x/pi; pi/2 <= x <= pi", "pi/2 <=", "1.57 <="),
    "pinsker-root": (f"abs(p-q) <= sqrt(binary_kl(p,q)/2); {UNIT}", "/2", "/2.001"),
    "hoeffding-two-points": (
        "(b*exp(t*a) - a*exp(t*b))/(b-a) <= exp(t^2*(b-a)^2/8); a < 0; b > 0",
        "/8",
        "/8.001",
    ),
    "quadratic-domain": ("exp(x) <= 1 + x + x^2; x^2 <= 1", "<= 1", "<= 4"),
    "amplitude": ("sin(x) + cos(x) <= sqrt(2)", "<=", "<"),
    "tight-then-slack": ("exp(x) + sin(3*x) >= 1 + x; 0 <= x <= 10", "0 <=", "-0.001 <="),
    "log-sum-exp": ("log(exp(a)+exp(b)) >= (a+b)/2 + log(2)", ">=", ">"),
}


# Coq's real powers need a positive base.
NOT_IN_COQ = {"power-at-zero"}


def true_claim(name):
    return CASES[name][0]


def false_claim(name):
    """The edit is made at its last place."""
    text, old, new = CASES[name]
    before, found, after = text.rpartition(old)
    assert found
    return before + new + after
