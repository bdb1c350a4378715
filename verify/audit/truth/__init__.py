"""What the function should give: the value of the formula, and the error that rounding explains."""
