"""The words and formulas of a block, and the clauses that they make."""
