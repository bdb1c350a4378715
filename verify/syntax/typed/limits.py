"""How large a typed claim may be. Each limit is far above real use, and keeps a refusal quick."""

LENGTH = 5000  # characters of one text
TEXTS = 200  # conditions and definitions together
NESTING = 120  # operations inside one another, also through definitions
VARIABLES = 40
DIMENSION = 32
DIGITS = 1000  # of a number as typed
EXPONENT = 10_000  # of a number as typed, as in 1e-10000
OPERATIONS = 50_000  # at one size, with definitions and vectors written out
GRAPH_DEPTH = 250
DIVERGENCE_NESTING = 8  # named functions such as kl, inside one another
DEGREE = 500  # of the exact arithmetic; a constant counts 1 for each 1000 bits
