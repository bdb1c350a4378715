"""Small papers, read and judged in this process."""

from verify.kernel.verdict import Verdict
from verify.run.paper.judging import judge_paper
from verify.search.settings import Settings
from verify.syntax.paper.reading import read_paper

PREAMBLE = "\\newtheorem{lemma}{Lemma}\n"


def lemma(body, label="", proof=""):
    """On one line."""
    label = f"\\label{{{label}}}" * bool(label)
    return (
        f"\\begin{{lemma}}{label} {body} \\end{{lemma}}"
        + f" \\begin{{proof}} {proof} \\end{{proof}}" * bool(proof)
        + "\n"
    )


def read(folder, text, notation="", name="main.tex"):
    (folder / name).write_text(PREAMBLE * name.endswith(".tex") + text, encoding="utf-8")
    (folder / "notation.toml").write_text(notation, encoding="utf-8")
    return read_paper(folder / name, folder / "notation.toml")


def judged(paper):
    return judge_paper(paper.passages, Settings(proofs=False, cases=200), jobs=1)


def word(result):
    return "holds" if result.verdict in (Verdict.TESTED, Verdict.PROVED) else str(result.verdict)


def verdicts(folder, text, notation="", name="main.tex"):
    """Of the statements and the steps, in order."""
    return " ".join(map(word, judged(read(folder, text, notation, name))))
