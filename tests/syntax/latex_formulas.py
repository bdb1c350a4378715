"""One LaTeX formula on its own."""

from verify.syntax.latex.formulas import Reader
from verify.syntax.typed.tokens import Source


def read_formula(text, symbols):
    reader = Reader(symbols)
    formula = reader.formula(Source(text, "the formula"))
    reader.settle()
    return formula
