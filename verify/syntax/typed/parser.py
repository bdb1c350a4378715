"""Parses tokens into Python's syntax tree, of which only a few kinds of node are let through."""

from __future__ import annotations

import ast
import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import TypeVar

from verify.errors import InputError
from verify.syntax.latex import is_latex
from verify.syntax.typed import limits
from verify.syntax.typed.grouping import SEMICOLON, grouped
from verify.syntax.typed.tokens import Source, Token, spelled_out, tokens_of

Tree = TypeVar("Tree", bound=ast.expr)

_ALLOWED = (
    *(ast.Name, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.IfExp, ast.Call),
    *(ast.List, ast.GeneratorExp, ast.ListComp, ast.Subscript, ast.Slice, ast.Tuple, ast.Attribute),
)
_DECIMAL_COMMA = "write decimals with a point, as in 0.5; between arguments, put a space after the comma"


class DecimalLiteral(float):
    """A number with a point or an exponent. Only its `text` counts; it is a float for `ast`'s sake."""

    text: str

    def __repr__(self) -> str:
        return self.text


def refusal(node: ast.AST, message: str) -> InputError:
    """An error that points at `node`, if it came from typed text."""
    source, position = getattr(node, "place", (None, None))
    return source.error(message, position) if source else InputError(message)


def refuse_decimal_comma(node: ast.Call | ast.Tuple) -> None:
    """Raises if a comma among the operands of `node` stands between two digits, as in 0,5."""
    for operand in (node.args if isinstance(node, ast.Call) else node.elts)[1:]:
        source, start = getattr(operand, "place", (None, 0))
        if source and re.search("[0-9],[0-9]$", source.text[: start + 1]):
            raise source.error(_DECIMAL_COMMA, start - 1)


def _refuse_factorial(node: ast.Compare) -> None:
    """Raises for text such as 5!=120, which may mean that 5! is 120."""
    for link in links(node):
        match link:
            case ast.Compare(ast.Constant(int()) as left, [ast.NotEq()], [ast.Constant(int(right))]):
                source, start = vars(left)["place"]
                if re.match("[0-9_]+!=", source.text[start:]):
                    advice = f"write factorial({left.value!r}) == {right}, or put a space before !="
                    raise source.error(f"this has two readings: {advice}", start)


def links(node: ast.Compare) -> Iterator[ast.Compare]:
    """The single relations that a chain is made of."""
    for op, (left, right) in zip(node.ops, pairwise([node.left, *node.comparators]), strict=True):
        yield ast.copy_location(ast.Compare(left, [op], [right]), node)


def conjuncts(node: ast.expr) -> Iterator[ast.expr]:
    """The conditions that `and` and chains of relations join into `node`."""
    if isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And):
        for value in node.values:
            yield from conjuncts(value)
    else:
        yield from links(node) if isinstance(node, ast.Compare) else [node]


class Parser:
    """Parses the texts of one claim. A name keeps the spelling that it was first met in."""

    def __init__(self) -> None:
        self._spellings: dict[str, str] = {}
        self._letters: dict[str, str] = {}

    def expression(self, source: Source, start: int = 0) -> ast.expr:
        """The syntax tree of a text, from `start` on."""
        if is_latex(source.text):
            from verify.syntax.latex.claims import read_alone

            return self.adopted(read_alone(source))
        return self._parse(source, tokens_of(source, start))

    def adopted(self, tree: Tree) -> Tree:
        """A tree that was read from LaTeX, with its variables spelled as in the other texts."""
        called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
        for node in ast.walk(tree):
            if isinstance(node, ast.Name) and node not in called:
                node.id = self._spellings.setdefault(spelled_out(node.id), node.id)
        return tree

    def definition(self, source: Source) -> tuple[ast.expr, ast.expr]:
        """The two sides of NAME = EXPR or NAME(a, b) = EXPR."""
        tokens = tokens_of(source)
        at = next((index for index, token in enumerate(tokens) if token.text == "=="), 0)
        if not 0 < at < len(tokens) - 1:
            raise source.error('write a definition as "c = 1/2" or "f(x) = x^2"')
        head = tokens[: at - (at > 1 and tokens[at - 1].text == ":")]
        return self._parse(source, head), self._parse(source, tokens[at + 1 :])

    def _parse(self, source: Source, tokens: list[Token]) -> ast.expr:
        tokens = grouped(source, tokens)
        for token in (token for token in tokens if token.kind == "name"):
            if (first := self._letters.setdefault(token.text, token.letters)) != token.letters:
                advice = "spell them alike if they are one, and else rename one"
                raise source.error(
                    f"{first} and {token.letters} may be one name or two: {advice}", token.start
                )
        # Python sees placeholders, so `lambda` can be a name and no number is ever rounded.
        words = [token.text if token.kind == "symbol" else f"t{index}" for index, token in enumerate(tokens)]
        offsets = list(accumulate((len(word) + 1 for word in words[:-1]), initial=0))

        def position(column: int) -> int:
            return tokens[max(bisect_right(offsets, column) - 1, 0)].start

        too_deep = source.error(f"operations nest more than {limits.NESTING} deep")
        try:
            tree = ast.parse(" ".join(words), mode="eval").body
        except SyntaxError as error:
            advice = "write `A if COND else B`" if "else" in error.msg else "a value is missing or misplaced"
            at = position(error.offset - 1) if error.offset else len(source.text)
            raise source.error(f"this cannot be read: {advice}", at) from None
        except (RecursionError, MemoryError):
            raise too_deep from None

        def restored(node: ast.AST, parent: ast.AST | None, depth: int) -> ast.AST:
            if depth > limits.NESTING:
                raise too_deep
            if isinstance(node, ast.expr):
                place = source, position(node.col_offset)
                vars(node).update(place=place)
                _require_allowed(node, parent, tokens)
                if isinstance(node, ast.Name):
                    called = isinstance(parent, ast.Call) and parent.func is node
                    node = self._leaf(tokens[int(node.id[1:])], called)
                vars(node).update(place=place)
            for field, value in ast.iter_fields(node):
                if isinstance(value, list):
                    value[:] = [restored(child, node, depth + 1) for child in value]
                elif isinstance(value, ast.AST):
                    setattr(node, field, restored(value, node, depth + 1))
            if isinstance(node, ast.Compare):
                _refuse_factorial(node)
            if isinstance(node, ast.Tuple) and not _may_hold_tuple(parent):
                refuse_decimal_comma(node)
                raise refusal(node, 'a comma is not read here: write "0 < p < 1 and 0 < q < 1"')
            return node

        result = restored(tree, None, 0)
        assert isinstance(result, ast.expr)
        return result

    def _leaf(self, token: Token, called: bool) -> ast.expr:
        if token.kind == "number":
            if token.text.isdigit():
                return ast.Constant(int(token.text))
            literal = DecimalLiteral(token.text)
            literal.text = token.text
            return ast.Constant(literal)
        if called:
            return ast.Name(token.text, ast.Load())
        return ast.Name(self._spellings.setdefault(spelled_out(token.text), token.text), ast.Load())


def _may_hold_tuple(parent: ast.AST | None) -> bool:
    is_bar = isinstance(parent, ast.BinOp) and isinstance(parent.op, ast.BitOr | ast.BitAnd)
    return is_bar or isinstance(parent, ast.Subscript | ast.comprehension)


def written(node: ast.AST) -> str:
    """In standard spelling."""
    return ast.unparse(node).replace(f" {SEMICOLON} ", "; ")


def _require_allowed(node: ast.expr, parent: ast.AST | None, tokens: list[Token]) -> None:
    if not isinstance(node, _ALLOWED):
        raise refusal(node, "this cannot be read: a value is missing or misplaced")
    match node:
        # As in maximum(E, r in simplex).
        case ast.Compare(ast.Name(), [ast.In()]) if isinstance(parent, ast.Call) and parent.args[1:] == [
            node
        ]:
            pass
        case ast.Compare(ops=ops) if any(isinstance(op, ast.In | ast.NotIn) for op in ops):
            raise refusal(node, "`in` is not read in a condition: write a range as 0 <= x <= 1")
        case ast.Attribute(attr=placeholder):
            node.attr = tokens[int(placeholder[1:])].text
            if node.attr != "T":
                raise refusal(node, "a dot is read only in W.T: write log(x), not np.log(x), and p@q")
        case ast.Call(keywords=[_, *_]):
            raise refusal(node, "this cannot be read: a value is missing before the power")
        case ast.List(elts=[] | [_]):
            raise refusal(node, "square brackets make a vector: group with round brackets")
