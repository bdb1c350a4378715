"""Macros, included files, numbering and bad input."""

import pytest
from papers import lemma, read

from verify.errors import InputError
from verify.syntax.paper.reading import read_paper

GOOD = lemma("For $x > 0$, $e^x > 1$.", "good")


def relations(paper):
    parts = [part for passage in paper.passages for part in passage.parts]
    return [part.draft.typed().relation if part.draft else None for part in parts]


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        (r"\newcommand{\sq}[1]{{#1}^2}", r"\sq{x}"),
        (r"\newcommand*\pow[2][2]{{#2}^{#1}}", r"\pow{x}"),
        (r"\newcommand*\pow[2][3]{{#2}^{#1}}", r"\pow[2]{x}"),
        (r"\def\pow#1#2{#1^#2}", r"\pow x2"),
        (r"\newcommand{\a}{x^2}\let\b\a\renewcommand{\a}{x^3}", r"\b"),
        (r"\newcommand{\a}{x^2}\providecommand{\a}{x^3}", r"\a"),
        (r"\NewDocumentCommand{\pow}{O{2} m}{#2^{#1}}", r"\pow{x}"),
        (r"\newif\iflong \longtrue", r"\iflong x^2 \else x^3 \fi"),
    ],
)
def test_macros_are_written_out(definition, use, tmp_path):
    plain = relations(read(tmp_path, lemma(r"For real $x$, $x^2 \ge 0$.")))
    assert relations(read(tmp_path, definition + lemma(rf"For real $x$, ${use} \ge 0$."))) == plain != [None]


def test_included_files_keep_their_own_places(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/one.tex").write_text("\n\n" + GOOD)
    [passage] = read(tmp_path, r"\input{parts/one}").passages
    assert (passage.place.file.endswith("parts/one.tex"), passage.place.line) == (True, 3)


def test_environments_have_the_titles_and_numbers_that_the_author_gave(tmp_path):
    text = r"""\newtheorem{satz}{Theorem}[section] \newtheorem{hs}[satz]{Proposition}
    \newtheorem{bem}[satz]{Remark}
    \section{A} \begin{satz} $1 < 2$ \end{satz} \begin{bem} $2 < 1$ \end{bem} \begin{hs} $1 < 2$ \end{hs}
    \section{B} \begin{hs} $1 < 2$ \end{hs}"""
    titles = [own.title for own in read(tmp_path, text).passages]
    assert titles == ["Theorem 1.1", "Proposition 1.3", "Proposition 2.1"]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (lemma(r"For $x > 0$, $\frac{x}{2 \le x$."), "this { is never closed"),
        (lemma(r"For $x > 0$, $x} \le x$."), "has no {"),
        (lemma(r"For $x > 0$, $x \le x."), "never closed"),
        (r"\begin{lemma} For $x > 0$, $x \le x$." + "\n", "never closed"),
        (r"\def\loop{\loop x}" + lemma(r"For $x > 0$, $\loop \le x$."), "for ever"),
        (r"\def\loop#1{\loop{#1#1}}" + lemma(r"For $x > 0$, $\loop{x} \le x$."), "for ever"),
        (lemma(r"\input{missing} For $x > 0$, $x \le x$."), "no such file"),
        (lemma(r"\input{main} For $x > 0$, $x \le x$."), "includes itself"),
        (lemma(r"\input{../outside} For $x > 0$, $x \le x$."), "outside the paper's folder"),
        (lemma(r"\input{link} For $x > 0$, $x \le x$."), "outside the paper's folder"),
        (lemma("$" + "{" * 5000 + "x" + "}" * 5000 + " > 0$"), "too deep"),
    ],
    ids=lambda value: value[:50],
)
def test_bad_input_costs_only_its_statement(bad, message, tmp_path):
    folder = tmp_path / "paper"
    folder.mkdir()
    (tmp_path / "outside.tex").write_text("Secret.")
    (folder / "link.tex").symlink_to(tmp_path / "outside.tex")
    paper = read(folder, GOOD + bad + GOOD)
    assert [own is None for own in relations(paper)] == [False, True, False]
    [problem] = paper.problems
    assert (problem.place.line, message in problem.message) == (3, True), problem
    assert "Secret" not in repr(paper)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("main.tex", b"%" * 10_000_001, "limit of 10 MB"),
        ("main.tex", "é".encode("latin-1"), "not in UTF-8"),
        ("main.pdf", b"%PDF", "main .tex file"),
    ],
    ids=["large", "latin-1", "pdf"],
)
def test_a_paper_that_cannot_be_used_is_refused(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_paper(tmp_path / name)


def test_a_file_saved_on_windows_reads_the_same(tmp_path):
    plain = read(tmp_path, "% comment\n" + GOOD)
    path = tmp_path / "main.tex"
    path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    saved = read_paper(path)
    assert (relations(saved), saved.passages[0].place) == (relations(plain), plain.passages[0].place)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (r"\begin{verbatim} code", "never closed"),
        (r"A group {\em that stays open.", "this { is never closed"),
        ("A stray }.", "this } has no {"),
        ("We have $x > 0.", "this $ is never closed"),
        (r"\end{lemma}", r"has no \begin"),
    ],
)
def test_bad_input_between_statements_is_told_and_costs_none(bad, message, tmp_path):
    paper = read(tmp_path, f"{GOOD}{bad}\n\n{GOOD}")
    [problem] = paper.problems
    assert (problem.place.line, message in problem.message, len([*filter(None, relations(paper))])) == (
        3,
        True,
        2,
    )


def test_statements_after_the_end_of_the_document_are_told_of(tmp_path):
    [problem] = read(tmp_path, GOOD + "\\end{document}\n" + GOOD).problems
    assert "left out" in problem.message


@pytest.mark.parametrize("before", ["```\n\n", "<!-- note\n\n", "- ", "> "])
def test_markdown_hides_no_statement(before, tmp_path):
    assert relations(read(tmp_path, before + "**Lemma 1.** We have $1 < 2$.", name="notes.md")) == ["1 < 2"]
