"""Gives a syntax tree its meaning, as a graph."""

from verify.syntax.typed.interpreter.calls import Interpreter
from verify.syntax.typed.interpreter.expressions import ARITHMETIC, CONSTANTS, Context, Definition

__all__ = ["ARITHMETIC", "CONSTANTS", "Context", "Definition", "Interpreter"]
