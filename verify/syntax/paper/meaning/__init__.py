"""What the clauses mean together with the rest of the paper: a typed claim, and its doubts."""
