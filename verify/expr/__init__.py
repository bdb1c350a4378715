"""The expression graph: building it, evaluating it in any arithmetic, and the domains of its variables."""
