"""What a typeset statement says, read back as text."""

import re
from fractions import Fraction
from xml.etree import ElementTree

import pytest
from hypothesis import strategies as st

from verify import (
    Bernoulli,
    Kinds,
    Poisson,
    Settings,
    claim,
    derivative,
    exp,
    families,
    iff,
    implies,
    integral,
    jeffreys_integral,
    log,
    product,
    reals,
    series,
    sizes,
    sqrt,
    total,
)
from verify.kernel.graph import rational, variable
from verify.run.loading import catalogue_path, load
from verify.run.typed_claims import claim_of
from verify.search.formula_trial import FormulaTrial
from verify.syntax.typed.functions import FUNCTIONS
from verify.syntax.typeset.formulas import Writer
from verify.syntax.typeset.glossary import GLOSSARY
from verify.syntax.typeset.markup import TooLongToShow
from verify.syntax.typeset.prose import prose
from verify.syntax.typeset.statements import typeset
from verify.syntax.typeset.templates import symbols_in

x, y, z = map(variable, "xyz")
LAYOUTS = {"mfrac": "{}/{}", "msub": "{}_{}", "munder": "{}_{}", "msup": "{}^{}", "msqrt": "√{}"}
LAYOUTS |= dict.fromkeys(["msubsup", "munderover"], "{}_{}^{}")


def read(markup):
    """MathML as a line of text, with braces where the layout groups."""

    def text(element):
        parts = list(map(text, element))
        if element.tag not in LAYOUTS:
            return (element.text or "") + "".join(parts)
        kept = element.tag not in ("mfrac", "msqrt")
        return LAYOUTS[element.tag].format(
            *parts[:kept], *(p if len(p) < 2 else f"{{{p}}}" for p in parts[kept:])
        )

    return text(ElementTree.fromstring(f"<p>{markup}</p>")).replace("\xa0", " ")


def shown(statement):
    trials = [FormulaTrial(statement, kind, Settings()) for kind in list(statement.kinds)[:2]]
    for trial in trials:
        trial.prepare()
    return typeset(statement, trials, is_for_all=any(proof.whole for proof in statement.proofs))


def lines(formula, *parts):
    return ["; ".join(map(read, getattr(formula, part))) for part in parts]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        (x - (y - z), "x−(y−z)"),
        (x - y - z, "x−y−z"),
        (x * -y, "x⋅(−y)"),
        (x * 2, "x⋅2"),
        (2 * (x + y), "2(x+y)"),
        (-(x + y), "−(x+y)"),
        (x + -(y + z), "x−(y+z)"),
        (-1 * (x + y) * z, "−(x+y)z"),
        ((-x) ** 2, "(−x)^2"),
        (-(x**2), "−x^2"),
        ((x**y) ** z, "(x^y)^z"),
        (exp(x) ** y, "(e^x)^y"),
        (rational("1/3") ** x, "(1/3)^x"),
        (rational(-2) ** x, "(−2)^x"),
        ((x + y) / sqrt(z) >= log(x), "{x+y}/{√z}≥ln(x)"),
        (((x < y) | (y < z)) & (x != z), "(x<y or y<z) and x≠z"),
        (((x < y) & (y < z)) | (x != z), "(x<y and y<z) or x≠z"),
        (implies(x > 0, y > 0), "x>0⇒y>0"),
        (integral(lambda t: t + x, 0, 1), "∫_0^1(t+x)dt"),
        (series(lambda k: k * x, 1, 4) * y, "(∑_{k=1}^3kx)y"),
        (derivative(log, x), "1/x"),
    ],
)
def test_a_formula_keeps_its_meaning(formula, expected):
    assert read(Writer("xyz").write(formula).markup) == expected


def test_opposite_implications_are_one_line():
    assert [read(line.markup) for line in Writer().lines(iff(x > 0, y > 0))] == ["x>0⇔y>0"]


def test_a_domain_shows_which_ends_it_holds():
    assert read(Writer().membership("s", x, reals(above=0, at_most=1)).markup) == "s∈(0,1]"


def test_a_formula_that_doubles_at_each_level_is_refused():
    formula = x
    for _ in range(100):
        formula = formula + formula
    with pytest.raises(TooLongToShow):
        Writer().write(formula)


def test_no_function_shows_its_name_in_python():
    for name, function in FUNCTIONS.items():
        if function.usage not in ("p, q", "a, p, q", "p", "v", "u, v", "A") or name.startswith("binary"):
            text = read(Writer().write(function.build(*(x, y, x)[: (function.counts or [2])[0]])).markup)
            assert not re.search(
                r"[a-z]_[a-z]{2}|log1p|expm1|xlog|hyp|gamma|factorial|binomial|lambert", text
            )


def test_two_families_do_not_share_a_divergence():
    text = read(Writer().write(Bernoulli().divergence(x, y) >= Poisson().divergence(x, y)).markup)
    assert text == "D(x∥y)≥D′(x∥y)"


def test_a_jeffreys_integral_over_some_means_names_them():
    part = reals(at_least=1, at_most=2)
    integrals = [
        jeffreys_integral(Poisson(), *given, over=over) for given in ((), (x, 3)) for over in (None, part)
    ]
    assert [read(Writer().write(J).markup) for J in integrals] == [
        "J",
        "J_{[1,2]}",
        "J_3(x)",
        "J_3^{[1,2]}(x)",
    ]


def test_a_check_that_coq_matches_is_typeset_and_a_dump_of_derivatives_is_not():
    claims = {entry.claim.id: entry.claim for entry in load([catalogue_path()])}
    assert lines(typeset(claims["kraft-mcmillan"], [], is_for_all=True), "conclusions") == ["k_{β_κ}(ℓ_κ)≤1"]
    for id in ("jeffreys-density-invariance", "variance-determines-family-by-integral"):
        trial = FormulaTrial(claims[id], "categorical", Settings())
        trial.prepare()
        assert typeset(claims[id], [trial], is_for_all=False) is None


def test_a_general_statement_has_its_quantifiers_sums_and_links():
    @claim("summed", family=families(), m=sizes(1, 4))
    def summed(let, family, m):
        xs, D = let("x", family.core, size=m), let("D", family.means)
        return total(family.divergence(x, D) for x in xs) >= log(
            product(exp(-family.divergence(x, D)) for x in xs)
        )

    formula = shown(summed)
    assert lines(formula, "domains", "conclusions") == [
        "exponential family; m∈{1,2,3,4}; x_1,…,x_m∈cc; D′∈M",
        "∑_{i=1}^mD(x_i∥D′)≥ln(∏_{i=1}^me^{−D(x_i∥D′)})",
    ]
    assert set(symbols_in(formula.markup)) == {"core", "means", "D"}


def test_a_statement_claims_no_more_than_the_claim():
    @claim("some", family=Kinds({"a": Poisson(), "b": Bernoulli()}), s=st.fractions(Fraction(1, 2), 1))
    def some(let, family, s):
        return s * family.divergence(let("x", family.means), let("y", family.means)) >= 0

    assert lines(shown(some), "domains") == ["exponential family that was tried; s that was tried; x∈M; y∈M"]


@pytest.fixture(scope="module")
def catalogue():
    claims = [entry.claim for entry in load([catalogue_path()])]
    return {
        c.id: shown(c)
        for c in claims
        if c.is_formula and (c.main or c.erratum or re.search("gibbs|normalizer|mean-range", c.id))
    }


@pytest.mark.parametrize(
    ("id", "hypotheses", "conclusions"),
    [
        ("bregman-identity", "x‾∈M", "∑_{i=1}^mD(x_i∥y)=∑_{i=1}^mD(x_i∥x‾)+mKL(P^{x‾}∥P^y)"),
        ("fm-convex", "x_0∈F_m; x_1∈F_m", "(1−s)x_0+sx_1∈F_m"),
        ("mean-range-in-core", "E_b|T|<∞", "E_b[T]∈ricc"),
        ("gibbs-inequality", "KL(ν∥q)<∞", "KL(ν∥q)≥0; KL(ν∥q)>0⇔ν≠q"),
        ("normalizer-product", "z_i<∞ for each i", "z_n={c_n}/{c_{n−1}}; c_n=∏_{i=1}^nz_i"),
        ("regret-direction-as-printed", "Q^μ(x^n)<Q^ν(x^n)", "−ln(I_n^ν(x‾))>−ln(I_n^μ(x‾))"),
        ("jensen-gap-bound-as-printed", "", "(1−s)D(x_0∥x_s)+sD(x_1∥x_s)≤C(x_0,x_1)"),
    ],
)
def test_the_catalogue_reads_as_the_texts_do(catalogue, id, hypotheses, conclusions):
    assert lines(catalogue[id], "hypotheses", "conclusions") == [hypotheses, conclusions]


def test_the_catalogue_shows_no_python_and_links_only_to_definitions(catalogue):
    markup = "".join(formula.markup for formula in catalogue.values() if formula)
    markup += "".join(definition.markup for definition in GLOSSARY.values())
    assert set(symbols_in(markup)) <= GLOSSARY.keys()
    words = set(re.findall(r"<mi[^>]*>(?:<a[^>]*>)?([^<]{3,})", markup))
    assert words <= {"exp", "arg", "max", "min", "sup", "det", "REG"}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x ∈ F_{m+1}, x_s", 'x ∈ <a href="#def:F">F</a><sub>m+1</sub>, x<sub>s</sub>'),
        ("Data: m·D(x‖y), e^{<b>}", 'Data: m·<a href="#def:D">D</a>(x‖y), e<sup>&lt;b&gt;</sup>'),
        ("2^{−a}, (2π)^{d/2}, ∫_B", "2<sup>−a</sup>, (2π)<sup>d/2</sup>, ∫<sub>B</sub>"),
        ("dη_x", "dη<sub>x</sub>"),
        ("KL and Z", '<a href="#def:KL">KL</a> and Z'),
        ("log_softmax, x_value and a_b_c", "log_softmax, x_value and a_b_c"),
    ],
)
def test_running_text_gets_scripts_and_links(text, expected):
    assert prose(text, ["D", "F", "KL"]) == expected


@pytest.mark.parametrize(
    ("typed", "conclusion"),
    [
        (
            {"relation": "P(mean(S) <= E[X] - t) <= exp(-2*n*t^2)", "random": ["X", "S ~ iid(X, n)"]},
            "P(mean(S)≤E[X]−t)≤exp(−2nt^2)",
        ),
        ({"relation": "I(X; Y | Z) <= H(X, Y)", "random": "X,Y,Z"}, "I(X;Y∣Z)≤H(X,Y)"),
        ({"relation": "markov(X, Y, Z) implies independent(X, Z)", "random": "X,Y,Z"}, "X→Y→Z⇒X⊥Z"),
        ({"relation": "f(E[X]) <= E[f(X)]", "random": "X", "function": "f: convex"}, "f(E[X])≤E[f(X)]"),
        (
            {
                "relation": "maximum(r@h - kl(r, p), r in simplex) == log(p@exp(h))",
                "simplex": "p",
                "vector": "h",
            },
            "sup_{r∈Δ}(r⋅h−KL(r∥p))=ln(p⋅e^h)",
        ),
        (
            {"relation": "sum(p[i]^2 for i in range(len(p))) <= max(p)", "simplex": "p"},
            "∑_{i=0}^{len(p)−1}p_i^2≤max_ip_i",
        ),
        ({"relation": "limit(sin(x)/x, x, 0) == 1"}, "lim_{t→0}{sin(t)}/t=1"),
    ],
)
def test_a_typed_claim_is_shown_as_it_was_typed(typed, conclusion):
    assert lines(shown(claim_of(typed)), "conclusions") == [conclusion]
