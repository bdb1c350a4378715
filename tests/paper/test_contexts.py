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
