"""The entry to the meaning of a row. Each kind of notation has a module of its own."""

from __future__ import annotations

import ast

from verify.syntax.latex.layout.boxes import Box, Row, Unread
from verify.syntax.latex.layout.pairing import paired
from verify.syntax.latex.meaning import arithmetic, statements
from verify.syntax.latex.meaning.context import Context, Symbols

# Factors read in one formula. Some notation, such as a norm, reads its part more than once.
_MOST_WORK = 4000


class RowReader(Context):
    def __init__(self, symbols: Symbols) -> None:
        super().__init__(symbols)
        self.work = 0
        # The binders of the term that is being read, whose variables a later term must not have.
        self.reaching: list[tuple[str, Box]] = []
        # The indices of entries that nothing binds.
        self.free_indices: dict[str, Box] = {}
        # The indices under a sum such as that over i ≠ j, which is wrong if one of them is also free.
        self.pairs: dict[str, Unread] = {}
        # Inside an integral against a measure, the point at which a function without an argument is taken.
        self.point = ""

    def read(self, row: Row, around: Box) -> ast.expr:
        """A statement or a number. An empty row is refused at `around`."""
        if not row:
            raise Unread("a value is missing here", around)
        return self.placed(statements.statement(self, paired(row)), row[0])

    def factor(self, row: Row, at: int, *, is_operand: bool = False) -> tuple[ast.expr, int]:
        """The factor that starts at `at`, and where it ends. An operand is a divisor or an argument."""
        if at >= len(row):
            raise Unread("a value is missing after this", row[-1])
        self.work += 1
        if self.work > _MOST_WORK:
            raise Unread("written out, the formula is too long", row[at])
        node, end = arithmetic.factor(self, row, at, is_operand)
        return self.placed(node, row[at]), end

    def factors(self, row: Row, at: int) -> list[arithmetic.Factor]:
        return arithmetic.factors(self, row, at)

    def product(self, factors: list[arithmetic.Factor], row: Row) -> ast.expr:
        return arithmetic.product(self, factors, row)

    def scripted(self, node: ast.expr, box: Box) -> ast.expr:
        """`node` with the superscript of `box`."""
        return arithmetic.scripted(self, node, box)

    def placed(self, node: ast.expr, box: Box) -> ast.expr:
        """Gives the place of `box` to the nodes that have none."""
        pending: list[ast.AST] = [node]
        while pending:
            if not vars(part := pending.pop()).get("place"):
                vars(part).update({"place": (self.source, box.start)} if isinstance(part, ast.expr) else {})
                pending += ast.iter_child_nodes(part)
        return node
