"""Prints the terms of a certificate for Coq, with few brackets. They are those of translation.py."""

from __future__ import annotations

from collections.abc import Mapping

from flint import fmpz

from verify.kernel.general.sorts import NotGeneral
from verify.kernel.graph import RELATIONS, Expr, as_written, walk
from verify.kernel.numbers.truth import FALSE, TRUE
from verify.kernel.operators.record import operator_of
from verify.prove.checker.goals import REAL, integer_exponent

# Characters in the proofs of one claim.
LONGEST = 250_000
# Coq's levels. A lower one binds more tightly.
ATOM, CALL, POWER, PRODUCT, SUM, RELATION, AND, OR, ANY = 0, 10, 30, 40, 50, 70, 80, 85, 200
_ARITHMETIC = {"+": SUM, "-": SUM, "*": PRODUCT, "/": PRODUCT}


def _numeral(integer: fmpz) -> str:
    """Coq reads a decimal in quadratic time, and a hexadecimal in linear time."""
    return str(integer) if integer.bit_length() <= 40 else hex(int(integer))


class Printer:
    """Only `names` has the text of variables, so no name of a user's reaches Coq unchanged."""

    def __init__(self, names: Mapping[Expr, str]) -> None:
        self.names = names
        self._printed = {variable: (name, ATOM) for variable, name in names.items()}

    def __call__(self, term: Expr, level: int = ANY) -> str:
        """In brackets if it binds more loosely than `level`. Raises `NotGeneral`."""
        if term not in self._printed:
            for node in walk(term, stop=self._printed.__contains__):
                if node not in self._printed:
                    self._printed[node] = self._print(node)
        text, own = self._printed[term]
        if len(text) > LONGEST:
            raise NotGeneral("it is too long")
        return text if own <= level else f"({text})"

    def _print(self, node: Expr) -> tuple[str, int]:
        op, args = node.op, node.args
        if (number := node.number) is not None:
            text = "/".join(map(_numeral, (number.p, number.q) if number.q != 1 else (number.p,)))
            return text, ANY if number < 0 else ATOM if number.q == 1 else PRODUCT
        if node.data is TRUE or node.data is FALSE:
            return str(node.data is TRUE), ATOM
        if op in _ARITHMETIC:
            level = _ARITHMETIC[op]
            return f"{self(args[0], level)} {op} {self(args[1], level - 1)}", level
        if op in RELATIONS:
            left, symbol, right = as_written(node)
            symbol = {"==": "=", "!=": "<>"}.get(symbol, symbol)
            return f"{self(left, SUM)} {symbol} {self(right, SUM)}", RELATION
        if (power := integer_exponent(node)) is not None:
            text = f"{self(args[0], CALL)} ^ {abs(power)}"
            return (text, POWER) if power >= 0 else (f"/ {text}", ANY)
        match op:
            # Coq would read "- 3" as one literal.
            case "neg" if args[0].number is not None:
                return f"Ropp {self(args[0], ATOM)}", CALL
            case "neg":
                return f"- {self(args[0], CALL)}", ANY
            case "not":
                return f"~ {self(args[0], RELATION)}", ANY
            case "and":
                return f"{self(args[0], AND - 1)} /\\ {self(args[1], AND)}", AND
            case "or" if args[0].op == "not":
                return f"{self(args[0].args[0], OR)} -> {self(args[1], OR)}", ANY
            case "or":
                return f"{self(args[0], OR - 1)} \\/ {self(args[1], OR)}", OR
            case "variable":
                raise NotGeneral("it has a variable that nothing introduces")
        form = "(when {0} {1} {2})" if op == "if" else operator_of(node).coq
        form = "(Rpower {0} {1})" if node.data is REAL else form
        if not form or op == "log2":
            raise NotGeneral(f"Coq has no term for {node.name}")
        text = form.format(*(self(argument, ATOM) for argument in args))
        return (text[1:-1], CALL) if args else (text, ATOM)
