"""Evaluation at one precision, where `enclose` would try higher ones."""

from verify.kernel.compiler import compile_graph
from verify.kernel.evaluate import real_arithmetic
from verify.kernel.numbers.reals import precision


def at_bits(expression, bits=192):
    with precision(bits):
        return compile_graph(expression, (), real_arithmetic)()
