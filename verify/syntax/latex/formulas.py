"""Reads whole formulas: claims, conditions, definitions and laws that share their symbols."""

from __future__ import annotations

import ast
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from verify.syntax.latex.layout.boxes import Row, Unread, operands, split, two_readings, within
from verify.syntax.latex.layout.grammar import boxes_of, without_punctuation
from verify.syntax.latex.layout.vocabulary import QUAD
from verify.syntax.latex.meaning import binders, laws, names, trees
from verify.syntax.latex.meaning.context import LatexError, Symbols
from verify.syntax.latex.meaning.reader import RowReader
from verify.syntax.latex.meaning.statements import is_statement
from verify.syntax.typed import limits
from verify.syntax.typed.binders import mentions
from verify.syntax.typed.tokens import Source

__all__ = ["Formula", "LatexError", "Reader", "Symbols"]

_DEFINITION = r"write a definition as c = \frac{1}{2} or f(x) := x^2"


@dataclass
class Formula:
    """Each node has a `place`: the `Source`, and the position in its text."""

    tree: ast.expr
    # What it assumes itself, as in "for all x > 0".
    conditions: list[ast.expr] = field(default_factory=list)


class Reader:
    """Read the formulas of one statement, and then call `settle`. Each method raises only `LatexError`."""

    def __init__(self, symbols: Symbols | None = None) -> None:
        self.symbols = symbols or Symbols()
        self._rows = RowReader(self.symbols)
        # The variables that a condition such as n ∈ ℕ declares, and the ends of sums.
        self.integers: list[ast.Name] = []

    @property
    def sizes(self) -> dict[str, ast.expr]:
        """The names that stand for a size, each with its definition such as len(x)."""
        return self._rows.sizes

    @property
    def conventions(self) -> list[str]:
        return [*self._rows.conventions]

    def settle(self, numbers: Collection[str] = ()) -> None:
        """Refuses what all formulas together leave open, as a(b + c) is if `a` stands nowhere as a number."""
        for doubt in self._rows.doubts(numbers):
            raise LatexError.of(*doubt)
        self.integers = [*{name.id: name for name in self.integers if name.id not in self.sizes}.values()]

    def absorb(self, other: Reader, hidden: Collection[str]) -> None:
        """Takes over what the reader of a definition found, except of its `hidden` parameters."""
        self._rows.conventions |= other._rows.conventions
        self._rows.sizes |= {name: size for name, size in other.sizes.items() if name not in hidden}

    def formula(self, source: Source) -> Formula:
        """A statement or a value. A free index stands for every entry."""
        with self._reading(source) as row:
            _refuse_bare_condition(_clauses(row)[0])
            tree, clauses = self._quantified(row)
            stated = [self._rows.read(clause, clause[0]) for clause in clauses if is_statement(clause)]
            for clause in (clause for clause in clauses if not is_statement(clause)):
                own = operands(clause, (",",))[0]
                self._rows.numbers |= {names.variable(self._rows, part, clause[0]) for part in own}
            parts = [part for node in stated for part in self._assumed(node)]
            self._declare_ends(tree)
            return Formula(self._checked(tree, row), [self._checked(part, row) for part in parts])

    def conditions(self, source: Source) -> list[ast.expr]:
        """The parts of a hypothesis. Those that only declare a variable go to `integers`, or are left out."""
        with self._reading(source) as row:
            tree, clauses = self._quantified(row)
            if clauses:
                raise Unread("in a condition, `for` is read only with the index of a vector", clauses[0][0])
            return [self._checked(part, row) for part in self._assumed(tree)]

    def declare(self, source: Source) -> None:
        """Adds the name that a definition gives to `symbols`, so that it can be used before it is read."""
        with self._reading(source) as row:
            name, parameters, _ = self._head(row)
            self.symbols.defined.setdefault(name, None)
            self.symbols.functions |= {name} if parameters else set()

    def definition(self, source: Source) -> tuple[ast.expr, ast.expr]:
        """The two sides of NAME = VALUE or NAME(a, b) = VALUE. The name is added to `symbols`."""
        self.declare(source)
        with self._reading(source) as row:
            rows, (name, parameters, right) = self._rows, self._head(row)
            indexed = {box.text for box in within(right) if box.kind == "letter" and box.sub}
            with rows.binding({own: rows.axes(own) or int(own in indexed) for own in parameters}):
                body = rows.read(right, row[0])
            for index, box in rows.free_indices.items():
                raise Unread(f"nothing binds the index {index}: make it a parameter, or sum over it", box)
            self.define(name, body, is_function=bool(parameters))
            head = trees.call(name, *map(trees.name, parameters)) if parameters else trees.name(name)
            return self._checked(head, row), self._checked(body, row)

    def define(self, name: str, body: ast.expr, *, is_function: bool) -> None:
        """Adds a definition to `symbols`, with what its body shows."""
        own = self.symbols
        own.defined[name] = body
        sorts = own.numbers, own.vectors, own.matrices
        (own.functions if is_function else sorts[min(self._rows.rank(body), 2)]).add(name)
        if trees.free_names(body) & (own.random | own.samples):
            own.random.add(name)

    def laws(self, source: Source) -> list[tuple[ast.Name, ast.expr | None]]:
        """The names in X, Y or in X \\sim LAW, each with its typed law. They are added to `symbols`."""
        with self._reading(source) as row:
            heads, size, law = laws.declared(self._rows, row)
            (self.symbols.samples if size else self.symbols.random).update(name for name, _ in heads)
            found: list[tuple[ast.Name, ast.expr | None]] = []
            for name, box in heads:
                tree = laws.law_of(self._rows, law) if law else None
                tree = trees.call("iid", tree, self._rows.read(size, box)) if tree and size else tree
                self._rows.placed(head := trees.name(name), box)
                found.append((head, tree and self._checked(tree, law)))
            return found

    @contextmanager
    def _reading(self, source: Source) -> Iterator[Row]:
        rows = self._rows
        rows.source, rows.work, rows.reaching, rows.free_indices, rows.pairs = source, 0, [], {}, {}
        try:
            if len(source.text) > limits.LENGTH:
                raise Unread(f"the text is longer than {limits.LENGTH} characters", limits.LENGTH)
            yield boxes_of(source.text, self.symbols)
        except Unread as why:
            raise LatexError.of(source, why) from None
        except RecursionError:
            raise LatexError.of(source, Unread("operations nest too deep", 0)) from None

    def _checked(self, tree: ast.expr, row: Row) -> ast.expr:
        """A tree of which no two parts share a node, within the limit on nesting."""
        level: list[ast.AST] = [self._rows.placed(tree, row[0])]
        for _ in range(limits.NESTING + 1):
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise Unread(f"operations nest more than {limits.NESTING} deep", row[0])
        return trees.rewritten(tree, lambda _: None)

    def _declare_ends(self, tree: ast.expr) -> None:
        """A sum from 1 to n makes n an integer, unless the formula may have a value without that sum."""
        nodes, own = list(ast.walk(tree)), self.symbols
        if any(isinstance(n, ast.IfExp | ast.BoolOp) or getattr(n, "id", "") == "implies" for n in nodes):
            return
        free = {name for name, _ in mentions(tree)}
        counts = {*"dijklmnKMNT"} - {*own.defined, *own.random, *self.sizes}
        for node in nodes:
            match node:
                case ast.comprehension(iter=ast.Call(args=[first, stop])):
                    ends = [end for end in (trees.offset(first)[0], trees.offset(stop)[0]) if end]
                    ends = [end for end in ends if not trees.is_infinite(end)]
                    match ends:
                        case [ast.Name(name) as end] if end in free and name in counts:
                            self.integers.append(trees.name(name))

    def _head(self, row: Row) -> tuple[str, list[str], Row]:
        at = next((at for at, box in enumerate(row) if box.is_sign("=", ":=")), 0)
        if at not in (1, 2) or not row[at + 1 :] or (at == 2 and not row[1].is_fence("()")):
            raise Unread(_DEFINITION, row[0])
        head = replace(row[0], kind="letter") if row[0].kind == "operator" else row[0]
        if at == 2 and row[1].has_scripts:
            raise Unread(_DEFINITION, row[1])
        parts = operands(row[1].rows[0], (",", ";", "‖"))[0] if at == 2 else []
        parameters = [names.variable(self._rows, part, row[1]) for part in parts]
        return names.variable(self._rows, [head], head), parameters, row[at + 1 :]

    def _assumed(self, node: ast.expr) -> Iterator[ast.expr]:
        declares = vars(node).get("declares")
        if declares:
            self.integers += [declares[0]] * (declares[1] == "integer")
        elif isinstance(node, ast.BoolOp) and isinstance(node.op, ast.And) and _is_list(node):
            for part in node.values:
                yield from self._assumed(part)
        else:
            yield node

    def _quantified(self, row: Row) -> tuple[ast.expr, list[Row]]:
        """The tree, with its indices bound, and the other clauses after a `for` or an `if`."""
        rows, (body, clauses) = self._rows, _clauses(row)
        tree, others = rows.read(body, row[0]), []
        for clause in clauses:
            if any(box.kind == "letter" and box.text in rows.free_indices for box in clause):
                ranges = binders.ranges_of(rows, clause, None, clause[0])
                tree = trees.call("all", binders.over_integers(rows, tree, ranges, clause[0]))
                rows.free_indices = {
                    i: at for i, at in rows.free_indices.items() if i not in ranges.variables
                }
            else:
                others.append(clause)
        if any(
            box.kind == "letter" and box.sub and rows.axes(box.text) for own in others for box in within(own)
        ):
            raise Unread("give a condition on entries with --where", others[0][0])
        return self._over_entries(tree), others

    def _over_entries(self, tree: ast.expr) -> ast.expr:
        rows = self._rows
        free = {index: box for index, box in rows.free_indices.items() if index in trees.free_names(tree)}
        if not free:
            return tree
        for index, box in free.items():
            if index in rows.pairs:
                raise rows.pairs[index]
            why = Unread(rf"{index} is both an index and a variable: add \forall {index} = 1, \dots, n", box)
            rows.reserved.setdefault(index, rows.doubt(why))
        rows.note("a free index stands for every entry")
        if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And):
            tree.values = [self._over_entries(part) for part in tree.values]
            return tree
        if whole := _entrywise(tree, [*free]):
            return whole
        at = next(iter(free.values()))
        terms = binders.over_integers(rows, tree, binders.Ranges(dict.fromkeys(free)), at)
        if trees.is_condition(tree):
            return trees.call("all", terms)
        if len(free) > 1:
            raise Unread("a value may have one free index", at)
        return ast.ListComp(terms.elt, terms.generators)


def _refuse_bare_condition(row: Row) -> None:
    """After a comma, authors give a second claim, and just as often a condition of the first."""
    parts, commas = split(split(row, ("implies",))[0][-1], (",",))
    for at, comma in enumerate(commas):
        is_linked = bool(parts[at + 1]) and parts[at + 1][0].is_sign("and", "or", "iff")
        if (
            is_statement(parts[at])
            and any(map(is_statement, parts[at + 1 :]))
            and not is_linked
            and not comma.style
        ):
            raise two_readings(comma, r"\text{for} before a condition", r"\land between two claims")


def _is_list(node: ast.BoolOp) -> bool:
    return any(
        trees.has_mark(part, mark) for part in (node, *node.values) for mark in ("is_list", "declares")
    )


def _entrywise(tree: ast.expr, free: list[str]) -> ast.expr | None:
    """x > 0 for x_i > 0, which then becomes the range of x."""
    if not isinstance(tree, ast.Compare) or any(isinstance(op, ast.NotEq) for op in tree.ops):
        return None
    sides = []
    for side in (tree.left, *tree.comparators):
        places = [trees.offset(place) for place in trees.places_of(side)]
        if isinstance(side, ast.Subscript) and [(getattr(b, "id", ""), n) for b, n in places] == [
            (index, -1) for index in free
        ]:
            sides.append(side.value)
        elif trees.free_names(side).isdisjoint(free):
            sides.append(side)
        else:
            return None
    return ast.Compare(sides[0], tree.ops, sides[1:])


def _clauses(row: Row) -> tuple[Row, list[Row]]:
    """The statement, and what a `for all` before it or a `for` or an `if` after it says."""
    leading: list[Row] = []
    if row[0].is_sign("for"):
        cuts = [at for at, box in enumerate(row) if box.is_sign(":")][:1]
        cuts = cuts or [at for at, box in enumerate(row) if at > 1 and box.space == QUAD][:1]
        commas = [at for at, box in enumerate(row) if box.is_sign(",")]
        if not cuts and not (commas and not is_statement(row[: max([0, *commas[:-1]])])):
            raise Unread(r"put a colon after the variables, as in \forall x > 0: x^3 > 0", row[0])
        cut = (cuts or commas)[-1]
        leading, row = split(row[1:cut], ("for",))[0], row[cut + row[cut].is_sign(":", ",") :]
    (body, *trailing), marks = split(row, ("for", "if"))
    if marks and any(box.is_sign("iff", "implies", "or", "not") for box in body):
        raise two_readings(marks[0], "the clause before the whole claim", "give it with --where")
    if marks and sum(map(is_statement, split(body, (",", "and"))[0])) > 1:
        raise two_readings(marks[0], "the clause before the whole claim", "a claim for each relation")
    clauses = [without_punctuation(clause) for clause in (*leading, *trailing)]
    if not all(clauses) or (marks[1:] and any(box.is_sign(",", "and") for box in trailing[0][:-1])):
        raise Unread(r"write one clause such as \forall x > 0 after the claim", marks[0] if marks else 0)
    return without_punctuation(body), clauses
