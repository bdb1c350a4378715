"""What the rest of a paper, and the words of a proof, do to a verdict."""

import pytest
from papers import judged, lemma, read, verdicts

SQUARE = lemma("We have $x^2 \\le x$.")
POSITIVE = "Let $x > 0$. Then $x + 1/x \\ge 2$."


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        ("", "refuted"),
        ("Throughout, $x \\in [0, 1]$.", "holds"),
        ("Throughout, $x \\in [0, 2]$.", "refuted"),
        ("Throughout, $x$ is an admissible weight.", "suspect"),
        ("The loss $x$ is clipped as usual.", "suspect"),
        ("\\section{A} Let $x \\in [0, 1]$. \\section{B}", "suspect"),
        ("\\section{The case $x < 1$}", "suspect"),
        ("\\begin{assumption} $0 \\le x \\le 1$. \\end{assumption}", "holds"),
        ("\\begin{assumption} All quantities are normalised. \\end{assumption}", "suspect"),
        ("\\input{missing}", "suspect"),
        ("% Throughout, $x \\in [0, 1]$.", "refuted"),
        ("\\iffalse Throughout, $x \\in [0, 1]$. \\fi", "refuted"),
    ],
)
def test_earlier_text_restricts_a_symbol_that_a_statement_does_not_bring_in(before, expected, tmp_path):
    assert verdicts(tmp_path, f"{before}\n\n{SQUARE}") == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Throughout, all measures are assumed to be $\\sigma$-finite.", "refuted"),
        ("Since we need densities, every measure will be supposed sigma-finite.", "refuted"),
        ("Throughout, all measures are assumed to be $\\sigma$-finite and tame.", "suspect"),
    ],
)
def test_an_assumption_that_every_finite_space_meets_is_no_doubt(sentence, expected, tmp_path):
    text = lemma("Let $\\mu$ be a finite measure on $\\mathcal X$. Then $\\mu(\\mathcal X) \\le 1$.")
    assert verdicts(tmp_path, f"{sentence}\n\n{text}") == expected


def test_an_earlier_statement_may_lend_its_hypotheses(tmp_path):
    assert verdicts(tmp_path, lemma("Let $0 < x < 1$. Then $x^3 < x$.") + SQUARE) == "holds suspect"


@pytest.mark.parametrize(
    ("definition", "expected"),
    [
        ("Let $g(t) := t^2$.", "holds"),
        ("Let $g(t) := t^3$.", "refuted"),
        ("\\begin{definition} For real $t$, $g(t) = |t|$. \\end{definition}", "holds"),
        (
            "Define \\[ g(t) = \\begin{cases} t & t > 0 \\\\ -1 & \\text{otherwise} \\end{cases} \\]",
            "refuted",
        ),
        ("Let $g(t) := t^3$. Now let $g(t) := t^4$.", "holds"),
        ("We write $g(t)$ for the gain.", "unread"),
    ],
)
def test_definitions_come_from_the_text(definition, expected, tmp_path):
    assert verdicts(tmp_path, definition + "\n\n" + lemma("For all real $x$, $g(x) \\ge 0$.")) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [("", "suspect"), ("All logarithms are to base 2.", "holds"), ("All logarithms are natural.", "refuted")],
)
def test_the_paper_may_fix_the_base_of_logarithms(sentence, expected, tmp_path):
    assert (
        verdicts(tmp_path, sentence + "\n\n" + lemma("For $0 \\le x \\le 1$, $\\log(1+x) \\ge x$."))
        == expected
    )


@pytest.mark.parametrize(
    ("proof", "expected"),
    [
        ("\\[ x + 1/x - 2 = (x-1)^2/x \\ge 0. \\]", "holds holds"),
        ("By the AM-GM inequality, \\[ x + 1/x \\ge 2 \\ge 3. \\]", "holds refuted"),
        ("\\begin{align*} x + 1/x &\\ge 2x \\\\ &> 0. \\end{align*}", "refuted holds"),
        ("\\[ x + 2 > x + 1 \\] \\[ > x + 3 \\]", "holds refuted"),
        ("Suppose that $x \\le 1$. Then \\[ x + 1/x \\ge 2x. \\]", "holds"),
        ("Let $y = 1/x$. Then \\[ xy = 1. \\]", "holds"),
        ("In the first case, \\[ x + 1/x \\ge 2x. \\]", "suspect"),
        ("By symmetry, \\[ x + 1/x \\ge 2x. \\]", "suspect"),
        ("Choose $\\lambda$ as above. Then \\[ \\lambda x \\ge 1. \\]", "suspect"),
        ("If $x \\le 1$, then \\[ x^2 \\le x. \\] Otherwise \\[ x^2 > x. \\]", "holds suspect"),
    ],
)
def test_each_link_of_a_proof_is_a_step(proof, expected, tmp_path):
    assert verdicts(tmp_path, lemma(POSITIVE, proof=proof)) == f"holds {expected}"


def test_a_proof_in_an_appendix_has_the_hypotheses_of_its_own_statement(tmp_path):
    proof = "\\begin{proof}[Proof of Lemma~\\ref{a}] \\[ x^3 > 0 \\] \\end{proof}"
    text = lemma(POSITIVE, "a") + lemma("Let $x < 0$. Then $x^3 < 0$.", "b") + proof
    step = judged(read(tmp_path, text))[-1]
    assert (step.label, step.step, step.status) == ("a", 1, 0)


def test_a_suspect_answer_quotes_the_words_and_their_place(tmp_path):
    [result] = judged(read(tmp_path, lemma("Let $x > 0$ be\nsufficiently tame. Then $x^2 \\le x$.")))
    assert 'sufficiently tame" (' in result.reason
    assert "main.tex:2" in result.reason


def test_markdown_is_read_with_its_lines(tmp_path):
    text = """# Notes

**Lemma 1.** For $x > 0$, $\\ln x \\le x - 1$.

*Proof.* We have
$$ \\ln x \\le x - 2 \\le x - 1. $$ ∎

```
**Lemma 7.** For $x > 0$, $x < 0$.
```

### Theorem 2
<!-- verify: assume = 'x < 1' -->
For $x > 0$, $x^2 < x$.
"""
    paper = read(tmp_path, text, name="notes.md")
    assert [(own.label, own.place.line, str(own.verdict)) for own in judged(paper)] == [
        ("Lemma 1", 3, "tested"),
        ("Lemma 1", 6, "refuted"),
        ("Lemma 1", 6, "tested"),
        ("Theorem 2", 14, "tested"),
    ]


def test_a_text_without_statements_has_its_formulas_checked(tmp_path):
    text = "Let $x > 0$. Then $e^x > 1$. Hence $x^2 > x$. Also $Z > 0$."
    assert verdicts(tmp_path, text, name="notes.txt") == "holds refuted unread"


EPSILON = r"For $\epsilon > 0$, $e^\epsilon - 1 \le 2\epsilon$."
CUBES = r"For all $x, y$, $x^3 + y^3 \ge x^2 y + x y^2$."
MARKOV = r"Let $X$ be a random variable and $t > 0$. Then $\Pr(X \ge t) \le \mathbb{E}[X]/t$."
NORM = r"For $x \in \mathbb{R}^n$, $\|x\| \le \max_i |x_i|$."
LOG = r"For $x > 0$, $\log x \le x - 1$."


@pytest.mark.parametrize(
    ("before", "statement", "expected"),
    [
        (r"We are interested in the regime $\epsilon \le 1$.", EPSILON, "suspect"),
        (r"Fix $\epsilon \in (0, 1)$.", EPSILON, "suspect"),
        (r"The step $\epsilon$ is at most 1.", EPSILON, "suspect"),
        (r"The step $\epsilon$ is at most 1. \section{Next}", EPSILON, "refuted"),
        (r"Fix $\epsilon \in (0, 9)$.", EPSILON, "refuted"),
        (r"Throughout, we assume $\epsilon \le 1.", EPSILON, "suspect"),
        (r"We use this for small $\epsilon$.", EPSILON.replace("For", "For all"), "refuted"),
        (r"The next lemma applies when $x$ is at most one.", r"Let $x > 0$. Then $x^2 \le x$.", "suspect"),
        (r"Let $\pi$ be the prior, and $e$ the number of edges.", r"We have $e \le 3$.", "unread"),
        (
            r"We write $g(t) = t^2$ for the square, and $h(t) = t$ for the drift.",
            r"For real $x$, $g(x) \ge 0$.",
            "holds",
        ),
        (r"Let $g(t) = t$ for the positive reals.", r"For real $x$, $g(x) \ge 0$.", "suspect"),
        ("All variables in these notes are positive.", CUBES, "suspect"),
        ("All proofs are in the appendix, for lack of space.", CUBES, "refuted"),
        ("We consider only nonnegative random variables.", MARKOV, "suspect"),
        (r"\section{Nonnegative random variables}", MARKOV, "suspect"),
        (r"Throughout, $\|\cdot\|$ denotes the supremum norm.", NORM, "suspect"),
        (r"We write $\|\cdot\|$ for the Euclidean norm.", NORM, "refuted"),
        (r"We write $a * b = a(1-b) + b(1-a)$.", r"For $a, b \in (0, 1/2)$, $a * b \le a$.", "unread"),
        (r"Let $\pi$ denote the prior probability of the null.", r"We have $\pi(1-\pi) \ge 0$.", "doubted"),
        (r"The potential $\Phi$ is the softplus function.", r"For real $x$, $\Phi(x) \le 1$.", "unread"),
        (
            r"Let $\Phi$ be the standard normal distribution function.",
            r"For real $x$, $\Phi(x) \ge 0$.",
            "holds",
        ),
        (r"Let $f(t) := t^2$. Now $f$ is the exponential function.", r"We have $f(0) = 1$.", "unread"),
        (r"Here $\log$ denotes $\max(1, \ln)$.", LOG, "unread"),
        (r"We use $\log$ for $\log_2$ and $\ln$ for the natural logarithm.", LOG, "refuted"),
        ("We bound the binary entropy by logarithms.", LOG, "holds"),
        ("Logarithms are binary.", LOG, "refuted"),
        ("Each message has 8 bits, and the cost is measured in bits.", LOG, "holds"),
    ],
)
def test_running_text_may_bear_on_a_statement_that_seems_complete(before, statement, expected, tmp_path):
    found = verdicts(tmp_path, f"{before}\n\n{lemma(statement)}")
    assert found in (("suspect", "unread") if expected == "doubted" else (expected,))


def test_a_sentence_right_after_a_statement_may_restrict_it(tmp_path):
    assert verdicts(tmp_path, lemma(EPSILON) + r"Here, as always, $\epsilon$ is at most $1$.") == "suspect"


@pytest.mark.parametrize(
    ("proof", "expected"),
    [
        (r"We have \[ a^2 > 0, \qquad b > 0. \]", "holds holds"),
        (r"We have \[ -a < a, \qquad -b < 0. \]", "holds holds"),
        (
            r"We have \[ \min(a, b) = a. \] Here we assumed, without loss of generality, that $a \le b$.",
            "suspect",
        ),
        (r"We have \[ \min(a, b) = a. \] This proves it. The case $b < a$ is symmetric.", "suspect"),
        (r"WLOG $a \le b$. Then \[ \min(a, b) = a \ge b. \]", "holds refuted"),
        (r"We have \[ e^{-a} = 1/u. \] Here $u = e^a$.", "holds"),
        (r"We have \[ a^2 \le a. \] This holds whenever $a \le 1$.", "suspect"),
        (r"We have \[ a^2 \le a. \] Here we used Jensen's inequality.", "refuted"),
        (r"We have \[ a^2 \le a. \tag{if $a \le 1$} \]", "holds"),
        (r"\begin{itemize} \item[$a \le 1$:] \[ a^2 \le a. \] \end{itemize}", "holds"),
        (r"By Taylor's theorem, \[ e^a = 1 + a e^{\xi}. \]", "suspect"),
        (r"By Fermat's rule, \[ 2a - 1 = 0. \]", "suspect"),
        (r"We have \[ a \le b, \] where (a) is the chain rule and (b) follows from convexity.", "refuted"),
    ],
)
def test_words_around_a_step_bear_on_it(proof, expected, tmp_path):
    assert (
        verdicts(tmp_path, lemma(r"For $a, b > 0$, $\min(a, b) \le a$.", proof=proof)) == f"holds {expected}"
    )


def test_a_section_may_be_a_proof(tmp_path):
    text = (
        lemma(POSITIVE, "a")
        + "\\section{Proof of Lemma~\\ref{a}}\nWe have\n\n\\[ x > 0, \\] and \\[ x^2 > x. \\]"
    )
    assert verdicts(tmp_path, text) == "holds holds refuted"


def aligned(body):
    return rf"\begin{{align*}} {body} \end{{align*}}"


@pytest.mark.parametrize(
    ("proof", "expected"),
    [
        (aligned(r"x^2 &\ge x && \text{since } x \ge 1 \\ &\ge \sqrt x"), "holds holds holds"),
        (aligned(r"x^2 &\ge x && x \ge 1 \\ &\ge \sqrt 2"), "holds holds"),
        (aligned(r"\ln x &\le x - 1 \\ -\ln x &\le 1/x - 1"), "holds holds"),
        (aligned(r"x &= x + 1 \\ &\quad - 1 \le x^2"), "holds holds"),
        (r"\begin{gather*} \ln x \le x - 1 \\ -\ln x \le 1/x - 1 \end{gather*}", "holds holds"),
        (r"\begin{multline*} x = x + 1 \\ - 1 \le x^2 \end{multline*}", "holds holds"),
        (aligned(r"\cos 2x &= 1 - 2\sin^2 x & \sin 2x &= 2 \sin x \cos x"), "holds holds"),
        (aligned(r"\ln x &\le x - 1 && (2)"), "holds"),
        (aligned(r"3x &\le x^2 \\ &\le x^3/3 && \text{if } x \ge 3"), "suspect holds"),
        (r"\[ 3x \le x^2 \le x^3/3 \quad \text{if } x \ge 3. \]", "holds holds"),
        (aligned(r"x^2 - 1 &= (x+1) \\ &\qquad (x-1) \\ &\le x^2"), "holds holds"),
        (aligned(r"(x+1)^2 &= x^2 + 1 \\ &\mathrel{\hphantom{=}} + 2x \\ &\ge 4x"), "holds holds"),
        (r"\begin{multline*} (x-1)^2 = x^2 + 1 - \\ - 2x = \\ = (1-x)^2 \end{multline*}", "holds holds"),
        (aligned(r"2x &= x & 3x &= x \\ &\quad + x & &\quad + 2x"), "suspect suspect"),
        (r"\[ (x+1)^2 = x^2 + 1 \] \[ + 2x \ge x^2. \]", "holds holds"),
        (aligned(r"x^2 &\ge 2x \qquad e^x \ge x \\ &\ge 3x/2"), "holds holds holds"),
        (r"\[ \boxed{x^2 + 1 \ge 3x}. \]", "refuted"),
        (r"\[ \begin{array}{rcl} x^2 + 1 &\ge& 2x \\ &\ge& 5x. \end{array} \]", "holds refuted"),
        (r"\[ \begin{cases} x^2 + 1 \ge 2x, \\ x^2 + 4 \ge 5x. \end{cases} \]", "unread"),
        (r"\begin{numcases}{} x^2 + 4 \ge 5x \end{numcases}", "unread"),
        (r"\[ \underbrace{x^2}_{\ge 4} + 1 \ge 6 \]", "refuted"),
        (aligned(r"x &\le x^2 & 1 &\le x^2 \\ &\le x^3 & &\le 2x^2"), "holds holds holds unread"),
        (aligned(r"x^2 ={}& x \cdot x \\ \ge{}& 2x"), "holds holds"),
        (r"$$ \ln x \le x - 1 \qquad (2.1) $$", "holds"),
        (aligned(r"& (x+1)^2 \\ &= x^2 + 2x + 1 \\ & (x-1)^2 \\ &= x^2 - 2x + 1"), "holds holds"),
        (aligned(r"3x &\le x^2 \\ \intertext{and if $x \ge 3$,} &\le x^3/3."), "refuted holds"),
        (r"We have \[ 3x \le x^2, \] where we used $x \ge 3$.", "suspect"),
        (r"Assuming the claim for $x$, \[ x + 1 \ge x \ge x^2. \]", "holds suspect"),
        (r"Suppose that \[ x^2 \ge 3x \ge x + 6. \]", "unread unread"),
        (r"\begin{description} \item[Large case.] \[ x^2 \ge 9x. \] \end{description}", "suspect"),
        (r"We have \[ 3x \stackrel{x \ge 3}{\le} x^2. \]", "unread"),
        (aligned(r"3x &\le x^2 \tag{Case 1}"), "suspect"),
    ],
)
def test_the_rows_and_cells_of_a_display_stay_apart(proof, expected, tmp_path):
    assert verdicts(tmp_path, lemma(r"For $x \ge 2$, $x^2 > x$.", proof=proof)) == f"holds {expected}"


@pytest.mark.parametrize(
    ("before", "statement", "expected"),
    [
        (r"Let $g(x) = x^2$. \section{Hinge} Here $g$ denotes the hinge loss.", "$g(1) = 1$.", "unread"),
        (r"Let $g(x) = x^2$. \section{Next} Recall that $g$ is the square.", "$g(1) = 1$.", "holds"),
        (r"Let $f(x) = x^2$.", r"If $f$ is convex, then $f(0) \ge 0$.", "unread"),
        (r"For example, take $f(x) = x^2$.", r"We have $f(0) \ge 0$.", "unread"),
        (r"We now turn to the logistic loss $g(z) = \ln(1 + e^{-z})$.", "$g(0) > 1$.", "refuted"),
        ("Random variables are centered.", r"For any random variable $X$, $\mathbb{E}[X] = 0$.", "suspect"),
        ("So every number below lies between zero and one.", r"For all $p, q$, $pq \le p$.", "suspect"),
        ("Angles are measured in degrees.", r"For all real $x$, $\sin(x + 360) = \sin x$.", "suspect"),
        (
            "Our variables $X$ and $Y$ are independent.",
            r"For random variables $X, Y$, $\mathbb{E}[XY] = \mathbb{E}[X] \mathbb{E}[Y]$.",
            "suspect",
        ),
    ],
)
def test_words_may_replace_a_definition_or_restrict_a_whole_sort(before, statement, expected, tmp_path):
    assert verdicts(tmp_path, f"{before}\n\n{lemma(statement)}") == expected
