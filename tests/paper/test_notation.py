"""Notation files, and the comments that say the same."""

import pytest
from papers import lemma, read, verdicts

from verify.errors import InputError

MASS = r"$\mu(\mathcal X) \le 1$."


@pytest.mark.parametrize(
    ("statement", "table", "entry", "before", "after"),
    [
        (r"For real $x$, $\sq{x} \ge 0$.", "macros", r"'\sq{#1}' = '{#1}^2'", "unread", "holds"),
        (r"For real $x$, $\rho(x, 1) \ge 0$.", "definitions", r"'\rho(a, b)' = 'a - b'", "unread", "refuted"),
        (r"For real $x$, $L_2(x) \ge 0$.", "definitions", r"'L_p(t)' = '|t|^p'", "unread", "holds"),
        (MASS, "symbols", r"'\mu' = 'probability measure'", "unread", "holds"),
        (MASS, "symbols", r"'\mu, \nu' = 'finite measures'", "unread", "refuted"),
        (r"Let $x > 0$ be tame. Then $x < 1$.", "words", "'be tame' = ''", "suspect", "refuted"),
        (r"Let $x > 0$. Then $x^2 < x$.", "assume", "'a' = 'x < 1'", "refuted", "holds"),
        (r"Let $x > 0$ be tame. Then $x < 1$.", "assume", "'a' = 'x < 2'", "suspect", "suspect"),
        (r"Let $x > 0$. Then $x^2 < x$.", "assume", "'a' = 'X < 1'", "refuted", "suspect"),
        (r"$C_0^2 \ge 0$.", "symbols", "'C_{0}' = 'real number'", "unread", "holds"),
        (r"$\log 2 = 1$.", "conventions", "log = '2'", "suspect", "holds"),
    ],
)
def test_an_entry_closes_a_gap_in_a_file_or_a_comment(statement, table, entry, before, after, tmp_path):
    text = lemma(statement, "a")
    assert verdicts(tmp_path, text) == before
    assert verdicts(tmp_path, text, f"[{table}]\n{entry}") == after
    assert verdicts(tmp_path, f"% verify: {table}.{entry}\n{text}") == after


def test_a_comment_in_a_statement_is_for_that_one_alone(tmp_path):
    statement = r"Let $x > 0$. Then $x^2 < x$."
    assert (
        verdicts(tmp_path, lemma(f"% verify: assume = 'x < 1'\n{statement}") + lemma(statement))
        == "holds refuted"
    )


def test_a_definition_keeps_the_domain_that_the_paper_gives(tmp_path):
    definition = r"\begin{definition} For $t \ge 0$, let $g(t) = \gain{t}$. \end{definition}"
    text = definition + lemma(r"For real $x$, $g(x) \ge 0$.") + lemma(r"For real $x$, $g(x) \ge 1$.")
    assert verdicts(tmp_path, text, "[definitions]\n'g(t)' = 't^3'") == "suspect refuted"


def test_a_definition_may_take_an_argument_in_its_subscript(tmp_path):
    notation = r"""[definitions]
    'S_\alpha(\mu)' = 'sum(mu^alpha)'
    [symbols]
    '\mu' = 'probability measure'"""
    text = lemma(r"For $\alpha \ge 1$, $S_\alpha(\mu) \le 1$.") + lemma(
        r"For $\alpha > 0$, $S_\alpha(\mu) \le 1$."
    )
    assert verdicts(tmp_path, text, notation) == "holds refuted"


@pytest.mark.parametrize(
    ("notation", "message"),
    [
        ("[symbol]\nn = 'integer'", ":1: symbol is not one of the tables"),
        ("[symbols]\nn = 'wombat'", ":2: .*wombat.* is not understood"),
        ('[symbols]\n"\\nu" = "measure"', "single quotes"),
        ('[symbols]\n"\\mu" = "measure"', "single quotes"),
        ("[assume]\nb = 'x < 1'", ":2: .*no statement has this label"),
        ("[definitions]\n'h(u)' = 'u +'", r":2: \[definitions\] h\(u\)"),
        ("[definitions]\n'h(u)' = 'exp(t)'", "has t, and none of its parameters"),
        ("[macros]\neps = 'x'", "write a macro as"),
        ("[conventions]\nlog = 10", "the only convention"),
    ],
)
def test_a_bad_entry_is_refused_with_its_place(notation, message, tmp_path):
    with pytest.raises(InputError, match=message):
        read(tmp_path, lemma("$1 < 2$", "a"), notation)


def test_a_phrase_that_the_paper_lacks_is_told(tmp_path):
    [problem] = read(tmp_path, lemma("Let $x$ be tame. Then $x < 1$."), "[words]\n'be lame' = ''").problems
    assert "no such phrase" in problem.message


def test_an_authors_note_is_no_entry(tmp_path):
    assert verdicts(tmp_path, "% verify: is this constant right?\n" + lemma("$1 < 2$.")) == "holds"


def test_in_markdown_a_comment_may_follow_its_statement(tmp_path):
    text = "**Lemma 1.** Let $x > 0$. Then $x^2 \\ge x$.\n<!-- verify: assume = 'x > 1' -->\n"
    assert verdicts(tmp_path, text, name="notes.md") == "holds"
