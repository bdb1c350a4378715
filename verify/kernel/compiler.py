"""Turns a graph into nested closures, in any arithmetic."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, TypeAlias

from verify.kernel.graph import Expr, walk
from verify.kernel.numbers.truth import FALSE, TRUE, UNKNOWN, Truth, Undefined

# Gives the function that computes a node from the values of its arguments. Relations give a Truth.
# The compiler itself handles "variable", "call", "truth", "if", "and", "or" and "not".
Arithmetic: TypeAlias = Callable[[Expr], Callable[..., Any]]
Step: TypeAlias = Callable[[list[Any]], Any]


class Program:
    """Several expressions over the same inputs. At one point, what they share is computed once.

    `steps[i](program.start(point))` is the value of the i-th expression.
    """

    def __init__(self, roots: Sequence[Expr], inputs: Sequence[Expr], arithmetic: Arithmetic) -> None:
        steps: dict[Expr, Step] = {node: itemgetter(slot) for slot, node in enumerate(inputs)}
        nodes = [node for node in walk(*roots, stop=steps.__contains__) if node not in steps]
        uses = Counter(chain(roots, *(node.args for node in nodes)))
        self._blank: list[None] = []
        chains: dict[Expr, list[Step]] = {}
        for node in nodes:
            operands = list(map(steps.__getitem__, node.args))
            if node.op == "+" and node.args[0] in chains and uses[node.args[0]] == 1:
                # Python's sum() nests as deep as it is long, which recursion would not survive.
                chains[node] = chains.pop(node.args[0])
                chains[node].append(operands[1])
                step = _chain(arithmetic(node), chains[node])
            else:
                step = _step(node, operands, arithmetic)
                if node.op == "+":
                    chains[node] = operands
            if uses[node] > 1 and node.op != "number":
                step = _remembered(step, len(inputs) + len(self._blank))
                self._blank.append(None)
            steps[node] = step
        self.steps = [steps[root] for root in roots]

    def start(self, point: Sequence[Any]) -> list[Any]:
        return [*point, *self._blank]


def compile_graph(root: Expr, inputs: Sequence[Expr], arithmetic: Arithmetic) -> Callable[..., Any]:
    """`root` as a function of the values of `inputs`, which may be any nodes."""
    program = Program([root], inputs, arithmetic)
    step, start = program.steps[0], program.start
    return lambda *point: step(start(point))


def _step(node: Expr, operands: list[Step], arithmetic: Arithmetic) -> Step:
    match node.op:
        case "variable":
            raise ValueError(f"the variable {node.name} has no value")
        case "call":
            return operands[0]
        case "number" | "truth":
            value = node.data if node.op == "truth" else arithmetic(node)()
            return lambda memory: value
        case "if":
            condition, then, otherwise = operands
            return lambda memory: then(memory) if condition(memory) else otherwise(memory)
        case "not":
            return lambda memory: ~operands[0](memory)
        case "and" | "or":
            return _connective(FALSE if node.op == "and" else TRUE, *operands)
    function = arithmetic(node)
    match operands:
        case [a]:
            return lambda memory: function(a(memory))
        case [a, b]:
            return lambda memory: function(a(memory), b(memory))
    return lambda memory: function(*[operand(memory) for operand in operands])


def _connective(decisive: Truth, first: Step, second: Step) -> Step:
    """`and` if FALSE is decisive, `or` if TRUE is. As in Python, `first` guards `second`.

    A first operand that could not be evaluated may have no value, so the second cannot overrule it.
    """

    def step(memory: list[Any]) -> Any:
        if (truth := first(memory)) is not UNKNOWN:
            return truth if truth is decisive else second(memory)
        try:
            return decisive if second(memory) is decisive else UNKNOWN
        except Undefined:
            return UNKNOWN

    return step


def _chain(add: Callable[[Any, Any], Any], terms: list[Step]) -> Step:
    def step(memory: list[Any]) -> Any:
        remaining = iter(terms)
        result = next(remaining)(memory)
        for term in remaining:
            result = add(result, term(memory))
        return result

    return step


def _remembered(compute: Step, slot: int) -> Step:
    def step(memory: list[Any]) -> Any:
        value = memory[slot]
        if value is None:
            value = memory[slot] = compute(memory)
        return value

    return step
