"""How tightly Python's operators bind, from the loosest up."""

IF, OR, AND, NOT, RELATION, SUM, PRODUCT, SIGN, POWER, ATOM = range(10)
