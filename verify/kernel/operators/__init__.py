"""One record for each operator, and the functions that formulas are written with."""
