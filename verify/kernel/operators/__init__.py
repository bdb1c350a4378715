"""One record for each operator, and the functions that formulas are written with."""

# Importing a module registers its operators.
from verify.kernel.operators import arithmetic, elementary, special

__all__ = ["arithmetic", "elementary", "special"]
