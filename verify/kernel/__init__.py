"""Numbers, operators, statements and verdicts. Every verdict rests on this package."""
