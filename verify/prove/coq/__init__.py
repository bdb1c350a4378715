"""States a formula in Coq, and has Coq check a theorem against it."""
