import ast

from verify.search.mutants.edits import edits


def test_equal_arguments_are_not_swapped():
    names = [name for name, _ in edits(ast.parse("f(t, t) * f(s, t)"), ())]
    assert names == ["swap: f(s, t) → f(t, s)"]
